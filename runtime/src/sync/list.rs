use super::StaticRef;

/// A static that has room for its place in one [`List`].
pub(crate) trait Linked: Sized + Sync + 'static {
    fn link(&self) -> &StaticRef<Self>;
}

/// A list of statics that only grows, newest first. It never allocates.
pub(crate) struct List<T: Linked>(StaticRef<T>);

impl<T: Linked> List<T> {
    pub(crate) const fn new() -> Self {
        Self(StaticRef::new(None))
    }

    /// Adds an item, which must be in no list yet.
    pub(crate) fn push(&self, item: &'static T) {
        loop {
            let head = self.0.get();
            item.link().set(head);
            if self.0.replace(head, item) {
                return;
            }
        }
    }

    #[inline]
    pub(crate) fn iter(&self) -> impl Iterator<Item = &'static T> + use<T> {
        let mut next = self.0.get();
        core::iter::from_fn(move || next.inspect(|item| next = item.link().get()))
    }
}
