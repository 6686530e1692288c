//! Giving each class of record a number, the first time that one is recorded.

use super::entry;
use crate::os;
use crate::record::Record;
use crate::site::Class;
use crate::sync::StaticRef;
use core::ptr;
use std::boxed::Box;
use std::sync::{Mutex, MutexGuard};
use std::vec::Vec;

/// By id.
static CLASSES: Mutex<Vec<&'static Class>> = Mutex::new(Vec::new());

pub(crate) type Classes = MutexGuard<'static, Vec<&'static Class>>;

pub(crate) fn lock_classes() -> Classes {
    os::lock(&CLASSES)
}

pub(crate) fn class_of(record: &Record<'_>) -> &'static Class {
    let shape = entry::shape_of(record);
    let find = || {
        record.site.classes.iter().find(|class| {
            class.shape == shape
                && ptr::eq(class.schema, record.schema)
                && class.category.map(ptr::from_ref) == record.category.map(ptr::from_ref)
                && (class.severity, class.code) == (record.severity, record.code)
        })
    };
    find().unwrap_or_else(|| {
        let mut classes = lock_classes();
        find().unwrap_or_else(|| {
            let &Record { site, schema, category, severity, code, .. } = record;
            let (id, link) = (classes.len() as u32, StaticRef::new(None));
            let class = Class { id, shape, site, schema, category, severity, code, link };
            let class = Box::leak(Box::new(class));
            classes.push(class);
            site.classes.push(class);
            class
        })
    })
}
