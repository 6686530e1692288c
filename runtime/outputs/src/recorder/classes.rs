//! Gives each [`Class`] of record a number, the first time that one is recorded.

use std::ptr;
use std::sync::{Mutex, MutexGuard};
use tracegate_core::record::Record;
use tracegate_core::site::Site;
use tracegate_ctf::{Class, has_optional_strings, shape};
use tracegate_os as os;

/// All the classes of the process.
pub(crate) struct Classes {
    /// A class's position here is its id.
    pub by_id: Vec<&'static Class>,
    by_site: ClassTable,
}

pub(crate) fn lock_classes() -> MutexGuard<'static, Classes> {
    static CLASSES: Mutex<Classes> =
        Mutex::new(Classes { by_id: Vec::new(), by_site: ClassTable::new() });
    os::lock(&CLASSES)
}

impl Classes {
    /// Finds the class of a record that has this shape, or makes it.
    pub(super) fn intern(&mut self, record: &Record<'_>, shape: u64) -> &'static Class {
        self.by_site.find(record, shape).unwrap_or_else(|| {
            let &Record { site, schema, category, severity, code, .. } = record;
            let id = self.by_id.len() as u32;
            let class =
                Box::leak(Box::new(Class { id, site, shape, schema, category, severity, code }));
            self.by_id.push(class);
            self.by_site.insert(class);
            class
        })
    }
}

/// Some classes, by the index of their site.
pub(super) struct ClassTable(Vec<Vec<KeyedClass>>);

/// A class, with copies of what a record that is written in place needs of it.
struct KeyedClass {
    /// The key of the `Schema` that the site gives for the class's records.
    key: u64,
    /// The class's shape, without the bits that the key and the recorder imply.
    shape: u64,
    id: u32,
    class: &'static Class,
}

impl ClassTable {
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    #[inline(always)]
    fn of_site(&self, site: &Site) -> &[KeyedClass] {
        self.0.get(site.cache.index_or_zero()).map_or(&[], Vec::as_slice)
    }

    #[inline(always)]
    pub fn find(&self, record: &Record<'_>, shape: u64) -> Option<&'static Class> {
        self.of_site(record.site).iter().map(|keyed| keyed.class).find(|class| {
            class.shape == shape
                && ptr::eq(class.schema, record.schema)
                && class.category.map(ptr::from_ref) == record.category.map(ptr::from_ref)
                && class.severity == record.severity
                && class.code == record.code
        })
    }

    /// The id of the site's class that has this schema and shape.
    #[inline(always)]
    pub fn id_by_key(&self, site: &Site, key: u64, shape: u64) -> Option<u32> {
        Some(self.of_site(site).iter().find(|keyed| keyed.key == key && keyed.shape == shape)?.id)
    }

    pub fn insert(&mut self, class: &'static Class) {
        let cache = &class.site.cache;
        self.0.resize_with(self.0.len().max(cache.index() + 1), Vec::new);
        let key = cache.schema_of(class.schema).key();
        // An encoder counts only the strings that are there, so its blank bits could mean another class.
        let is_ambiguous =
            class.shape >> shape::FIRST_BLANK != 0 && has_optional_strings(class.schema);
        let shape = if is_ambiguous {
            u64::MAX
        } else {
            class.shape & !(shape::ARGUMENTS | shape::BY_CYCLE)
        };
        self.0[cache.index()].push(KeyedClass { key, shape, id: class.id, class });
    }
}
