//! A map from a record's site to what an output has worked out for it.

use std::ptr;
use tracegate_core::record::{Kind, Record};

pub struct SiteMap<T> {
    /// The first entry of each site, by the site's index.
    sites: Vec<Option<Box<Entry<T>>>>,
}

struct Entry<T> {
    variant: Variant,
    value: T,
    next: Option<Box<Entry<T>>>,
}

/// What can differ between the records of one site, as in generic code. The first two are addresses.
#[derive(PartialEq)]
struct Variant {
    schema: usize,
    category: usize,
    kind: Kind,
}

impl<T> Default for SiteMap<T> {
    fn default() -> Self {
        Self { sites: Vec::new() }
    }
}

impl<T> SiteMap<T> {
    /// The value for records like this one, which `make` gives the first time.
    #[inline(always)]
    pub fn get(&mut self, record: &Record<'_>, make: impl FnOnce() -> T) -> &mut T {
        let index = record.site.cache.index();
        if self.sites.len() <= index {
            self.sites.resize_with(index + 1, || None);
        }
        let variant = Variant {
            schema: ptr::from_ref(record.schema).addr(),
            category: record.category.map_or(0, |category| ptr::from_ref(category).addr()),
            kind: record.kind,
        };
        let mut link = &mut self.sites[index];
        while link.as_ref().is_some_and(|entry| entry.variant != variant) {
            let Some(entry) = link else { unreachable!() };
            link = &mut entry.next;
        }
        &mut link.get_or_insert_with(|| new_entry(variant, make)).value
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        let entries =
            |first| std::iter::successors(first, |entry: &&Entry<T>| entry.next.as_deref());
        self.sites.iter().flat_map(move |first| entries(first.as_deref())).map(|entry| &entry.value)
    }
}

#[cold]
fn new_entry<T>(variant: Variant, make: impl FnOnce() -> T) -> Box<Entry<T>> {
    Box::new(Entry { variant, value: make(), next: None })
}
