//! A lock-free linked list of statics.

use super::StaticRef;

/// A static that has room for its place in one [`List`].
pub trait Linked: Sized + Sync + 'static {
    fn link(&self) -> &StaticRef<Self>;
}

/// A list of statics that only grows, newest first. It never allocates.
pub struct List<T: Linked>(StaticRef<T>);

impl<T: Linked> List<T> {
    #[expect(clippy::new_without_default, reason = "lists are made only in constants")]
    pub const fn new() -> Self {
        Self(StaticRef::new(None))
    }

    /// Adds an item, which must be in no list yet.
    pub fn push(&self, item: &'static T) {
        loop {
            let head = self.0.get();
            item.link().set(head);
            if self.0.replace(head, item) {
                return;
            }
        }
    }

    /// The newest item that `is_wanted` is true of. Unlike `iter`, it loads no link after that.
    #[inline(always)]
    pub fn find(&self, is_wanted: impl Fn(&T) -> bool) -> Option<&'static T> {
        let mut item = self.0.get()?;
        while !is_wanted(item) {
            crate::hint::unlikely();
            item = item.link().get()?;
        }
        Some(item)
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = &'static T> + use<T> {
        let mut next = self.0.get();
        core::iter::from_fn(move || next.inspect(|item| next = item.link().get()))
    }
}
