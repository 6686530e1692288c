//! A map from a record's site to what an output has worked out for it.

use crate::output::RecordType;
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

/// What can differ between the records of one site: their type, as addresses, and their kind.
type Variant = ((usize, usize), Kind);

#[inline(always)]
fn addresses(RecordType { schema, category }: RecordType) -> (usize, usize) {
    (ptr::from_ref(schema).addr(), category.map_or(0, |category| ptr::from_ref(category).addr()))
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
        let ty = RecordType { schema: record.schema, category: record.category };
        let variant = (addresses(ty), record.kind);
        let mut link = &mut self.sites[index];
        while link.as_ref().is_some_and(|entry| entry.variant != variant) {
            let Some(entry) = link else { unreachable!() };
            link = &mut entry.next;
        }
        &mut link.get_or_insert_with(|| new_entry(variant, make)).value
    }

    /// The value for an event's or a message's records of this type, if that is the first that `get`
    /// made for the site.
    #[cfg(feature = "recorders")]
    #[inline(always)]
    pub fn first(&mut self, site: &tracegate_core::site::Site, ty: RecordType) -> Option<&mut T> {
        let entry = self.sites.get_mut(site.cache.index_or_zero())?.as_mut()?;
        (entry.variant.0 == addresses(ty)).then_some(&mut entry.value)
    }

    #[cfg(feature = "recorders")]
    pub fn values(&self) -> impl Iterator<Item = &T> {
        let entries = |first| std::iter::successors(first, |it: &&Entry<T>| it.next.as_deref());
        self.sites.iter().flat_map(move |first| entries(first.as_deref())).map(|it| &it.value)
    }
}

#[cold]
fn new_entry<T>(variant: Variant, make: impl FnOnce() -> T) -> Box<Entry<T>> {
    Box::new(Entry { variant, value: make(), next: None })
}
