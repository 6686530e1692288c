//! The options of `ring` and `ctf` that decide what a record's bytes are.

#[derive(Clone, Copy)]
pub struct RecorderOptions {
    /// Records are stamped with their cycle, and no clock is read for them.
    pub by_cycle: bool,
    /// A message is stored as its arguments, not as text.
    pub deferred: bool,
}
