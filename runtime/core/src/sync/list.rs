//! Lock-free linked lists that only grow.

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

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = &'static T> + use<T> {
        let mut next = self.0.get();
        core::iter::from_fn(move || next.inspect(|item| next = item.link().get()))
    }
}

/// A [`List`] of values that are leaked as they are added.
#[cfg(feature = "alloc")]
pub struct LeakedList<T: Sync + 'static>(List<Node<T>>);

#[cfg(feature = "alloc")]
struct Node<T: Sync + 'static>(T, StaticRef<Self>);

#[cfg(feature = "alloc")]
impl<T: Sync> Linked for Node<T> {
    fn link(&self) -> &StaticRef<Self> {
        &self.1
    }
}

#[cfg(feature = "alloc")]
impl<T: Sync> LeakedList<T> {
    #[expect(clippy::new_without_default, reason = "lists are made only in constants")]
    pub const fn new() -> Self {
        Self(List::new())
    }

    pub fn push(&self, value: T) -> &'static T {
        let node = alloc::boxed::Box::leak(Node(value, StaticRef::new(None)).into());
        self.0.push(node);
        &node.0
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = &'static T> + use<T> {
        self.0.iter().map(|node| &node.0)
    }
}
