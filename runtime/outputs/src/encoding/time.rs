//! Durations, as text.

use std::fmt::{self, Display};

/// Nanoseconds, in the unit that suits them: `850ns`, `1.250us`, `3.000ms`, `12.500s`.
pub struct Elapsed(pub u128);

impl Display for Elapsed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (thousandths, unit) = match self.0 {
            0..1000 => return f.pad(&format!("{}ns", self.0)),
            1000..1_000_000 => (self.0, "us"),
            1_000_000..1_000_000_000 => (self.0 / 1000, "ms"),
            _ => (self.0 / 1_000_000, "s"),
        };
        f.pad(&format!("{}.{:03}{unit}", thousandths / 1000, thousandths % 1000))
    }
}
