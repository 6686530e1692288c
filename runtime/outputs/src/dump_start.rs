//! Where a dump of the ring begins.

/// A place in a stream: the sequence number of a packet, and an offset into its entries.
pub(crate) type Position = (u64, usize);

/// Some records before an earlier moment.
#[cfg_attr(not(feature = "recorders"), expect(dead_code))]
pub struct DumpStart {
    /// The address of the recorder that this is about, because a ring may be replaced.
    pub(crate) recorder: usize,
    /// Where each of its streams ended at that moment.
    pub(crate) ends: Vec<Position>,
    /// How many records before that moment are printed, of all streams together.
    pub(crate) before: usize,
}
