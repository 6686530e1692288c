//! Gives each class of record a number, the first time that one is recorded.

use super::entry::{self, SiteClass};
use crate::os;
use std::ptr;
use std::sync::{Mutex, MutexGuard};
use tracegate_core::record::Record;
use tracegate_core::site::Class;
use tracegate_core::sync::StaticRef;

/// Locks the list of all the process's classes, in which a class's position is its id.
pub(crate) fn lock_classes() -> MutexGuard<'static, Vec<SiteClass>> {
    static CLASSES: Mutex<Vec<SiteClass>> = Mutex::new(Vec::new());
    os::lock(&CLASSES)
}

/// Finds the record's class, or makes it.
pub(super) fn class_of(record: &Record<'_>, recorder_shape: u64) -> &'static Class {
    let (&Record { site, schema, category, severity, code, .. }, shape) =
        (record, entry::shape_of(record) | recorder_shape);
    let find = || {
        site.cache.classes.find(|class| {
            class.shape == shape
                && ptr::eq(class.schema, schema)
                && class.category.map(ptr::from_ref) == category.map(ptr::from_ref)
                && (class.severity, class.code) == (severity, code)
        })
    };
    find().unwrap_or_else(|| {
        let mut classes = lock_classes();
        find().unwrap_or_else(|| {
            let (id, link) = (classes.len() as u32, StaticRef::new(None));
            let class = Box::leak(Box::new(Class {
                id,
                shape,
                schema,
                key: site.cache.schema_of(schema).key(),
                category,
                severity,
                code,
                link,
            }));
            classes.push(SiteClass { site, class });
            site.cache.classes.push(class);
            class
        })
    })
}
