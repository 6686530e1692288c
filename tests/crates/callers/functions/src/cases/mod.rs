use super::{fallible, traced, unprintable, unwatched};

pub mod drops;
pub mod exits;
pub mod futures;
pub mod returns;
pub mod signatures;
