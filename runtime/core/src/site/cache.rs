//! What the engine keeps for each site.

use super::bounds::Bounds;
use crate::sync::LeakedList;
use crate::value::{Schema, Signature, Type};
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

pub struct SiteCache {
    index: AtomicU32,
    /// Counts the records dropped on re-entry while the gate was stale. They are lost if the site
    /// turns out to be on.
    pub missed: AtomicU32,
    pub bounds: Bounds,
    /// For a `trace!`, the schema of each list of argument types that it has run with.
    messages: LeakedList<(Signature, Type)>,
}

impl SiteCache {
    pub(super) const fn new() -> Self {
        Self {
            index: AtomicU32::new(0),
            missed: AtomicU32::new(0),
            bounds: Bounds::new(),
            messages: LeakedList::new(),
        }
    }

    /// A small number that no other site has, for use as an index into tables.
    #[inline(always)]
    pub fn index(&self) -> usize {
        match self.index.load(Relaxed) {
            0 => self.take_index(),
            index => index as usize,
        }
    }

    /// The site's index if it has been given one, and otherwise zero, which no site has.
    #[inline(always)]
    pub fn index_or_zero(&self) -> usize {
        self.index.load(Relaxed) as usize
    }

    #[cold]
    fn take_index(&self) -> usize {
        static NEXT: AtomicU32 = AtomicU32::new(1);
        let _first_wins =
            self.index.compare_exchange(0, NEXT.fetch_add(1, Relaxed), Relaxed, Relaxed);
        self.index.load(Relaxed) as usize
    }

    /// The type that `schema` stands for, at a site with this format. A message's is made once.
    #[inline(always)]
    pub fn type_of(&self, schema: Schema, format: &str) -> &'static Type {
        match schema {
            Schema::Constant(ty) => ty,
            Schema::Arguments(signature) => {
                let found = self.messages.iter().find(|(cached, _)| *cached == signature);
                &found.unwrap_or_else(|| self.add_message(signature, format)).1
            }
        }
    }

    #[cold]
    fn add_message(&self, signature: Signature, format: &str) -> &'static (Signature, Type) {
        self.messages.push((signature, signature.schema(format)))
    }

    /// The `Schema` from which the site got `ty`. This is the reverse of `type_of`.
    pub fn schema_of(&self, ty: &'static Type) -> Schema {
        let message = self.messages.iter().find(|(_, cached)| core::ptr::eq(cached, ty));
        message.map_or(Schema::Constant(ty), |(signature, _)| Schema::Arguments(*signature))
    }
}
