//! A map from a record's site to what an output has worked out for it.

use std::ptr;
use tracegate_core::record::{Kind, Record};

pub struct SiteMap<T> {
    /// The entries of each site, by the site's index. Most sites have one.
    sites: Vec<Vec<(Variant, T)>>,
}

/// What can differ between the records of one site, as in generic code. The first two are addresses.
#[derive(PartialEq)]
struct Variant {
    schema: usize,
    category: usize,
    kind: Kind,
}

impl<T> SiteMap<T> {
    pub fn new() -> Self {
        Self { sites: Vec::new() }
    }

    /// The value for records like this one, which `make` gives the first time.
    #[inline(always)]
    pub fn get(&mut self, record: &Record<'_>, make: impl FnOnce() -> T) -> &mut T {
        let (index, variant) = (record.site.cache.index_or_zero(), Variant::of(record));
        let entries = self.sites.get(index).map_or(&[][..], Vec::as_slice);
        match entries.iter().position(|(other, _)| *other == variant) {
            Some(at) => &mut self.sites[index][at].1,
            None => self.insert(record, make),
        }
    }

    #[cold]
    fn insert(&mut self, record: &Record<'_>, make: impl FnOnce() -> T) -> &mut T {
        let index = record.site.cache.index();
        self.sites.resize_with(self.sites.len().max(index + 1), Vec::new);
        let at = self.sites[index].len();
        self.sites[index].push((Variant::of(record), make()));
        &mut self.sites[index][at].1
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.sites.iter().flatten().map(|(_, value)| value)
    }
}

impl Variant {
    #[inline(always)]
    fn of(record: &Record<'_>) -> Self {
        let category = record.category.map_or(0, |category| ptr::from_ref(category).addr());
        Self { schema: ptr::from_ref(record.schema).addr(), category, kind: record.kind }
    }
}

/// The position of a name in `names`, to which it is added if it is new. This is done once for a site.
pub fn intern<T: PartialEq>(names: &mut Vec<T>, name: T) -> usize {
    names.iter().position(|other| *other == name).unwrap_or_else(|| {
        names.push(name);
        names.len() - 1
    })
}
