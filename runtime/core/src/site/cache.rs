//! What the engine and the recorders keep for each site.

use super::bounds::Bounds;
use super::class::{Class, MessageSchema};
use crate::sync::{List, StaticRef};
use crate::value::{Schema, Signature, Type};
use alloc::boxed::Box;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

pub struct SiteCache {
    index: AtomicU32,
    /// Counts the records dropped on re-entry while the gate was stale. They are lost if the site
    /// turns out to be on.
    pub missed: AtomicU32,
    pub bounds: Bounds,
    pub classes: List<Class>,
    messages: List<MessageSchema>,
}

impl SiteCache {
    pub(super) const fn new() -> Self {
        let (index, missed) = (AtomicU32::new(0), AtomicU32::new(0));
        Self { index, missed, bounds: Bounds::new(), classes: List::new(), messages: List::new() }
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
    pub fn type_of(&self, schema: Schema, format: impl FnOnce() -> &'static str) -> &'static Type {
        match schema {
            Schema::Constant(ty) => ty,
            Schema::Arguments(signature) => {
                match self.messages.find(|it| it.signature == signature) {
                    Some(message) => &message.schema,
                    None => self.add_message(signature, format()),
                }
            }
        }
    }

    /// The same, unless it has yet to be made.
    #[inline(always)]
    pub fn known_type(&self, schema: Schema) -> Option<&'static Type> {
        match schema {
            Schema::Constant(ty) => Some(ty),
            Schema::Arguments(signature) => {
                self.messages.find(|it| it.signature == signature).map(|it| &it.schema)
            }
        }
    }

    #[cold]
    fn add_message(&self, signature: Signature, format: &str) -> &'static Type {
        let (schema, link) = (signature.schema(format), StaticRef::new(None));
        let message = Box::leak(Box::new(MessageSchema { signature, schema, link }));
        self.messages.push(message);
        &message.schema
    }

    /// The `Schema` by which the site knows `ty`. This is the reverse of `type_of`.
    pub fn schema_of(&self, ty: &'static Type) -> Schema {
        let message = self.messages.find(|it| core::ptr::eq(&it.schema, ty));
        message.map_or(Schema::Constant(ty), |message| Schema::Arguments(message.signature))
    }
}
