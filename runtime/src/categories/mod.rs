//! Subsystems, as the user's code sees them.

mod mask;

pub use mask::{Mask, MaskIter};

use crate::engine;
use crate::site::subsystem::all_bits;
use crate::site::{Category, Choice, Location, Subsystem, Topic};

/// An enum whose variants are the categories of one subsystem.
/// [Derive it](macro@crate::Categories).
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an enum of categories",
    label = "put `#[derive(tracegate::Categories)]` on its definition"
)]
pub trait Categories: Sized + 'static {
    /// Every category. Iterate over it for the variants in order.
    const ALL: Mask<Self> = Mask::from_known_bits(all_bits(Self::TABLE));

    /// The categories that are on.
    fn mask() -> Mask<Self> {
        Mask::from_known_bits(engine::mask(Self::subsystem()))
    }

    /// Turns on exactly these categories, in all threads, as `name=mask` in a spec does. On a
    /// verbosity ladder the lower rungs come on too.
    fn set_mask(mask: impl Into<Mask<Self>>) {
        let subsystem = Self::subsystem();
        engine::set_mask(subsystem, subsystem.with_lower_rungs(mask.into().bits()));
    }

    /// The category's name in specs and output.
    fn name(&self) -> &'static str {
        Self::TABLE[self.index()].name
    }

    /// The category's `label`, or else its name.
    fn label(&self) -> &'static str {
        Self::TABLE[self.index()].label
    }

    /// The variant at this position in the enum, counting from 0.
    fn from_index(index: usize) -> Option<Self>;

    #[doc(hidden)]
    const TABLE: &'static [Category];

    #[doc(hidden)]
    fn index(&self) -> usize;

    #[doc(hidden)]
    fn subsystem() -> &'static Subsystem;
}

/// The choice of `variants`, which cast to `discriminants`.
pub const fn choose<C: Categories>(_variants: &[C], discriminants: &'static [u64]) -> Choice {
    let (mut kept, mut categories) = (false, C::TABLE);
    while let [category, others @ ..] = categories {
        let mut at = 0;
        while at < discriminants.len() {
            kept |= category.kept && category.discriminant == discriminants[at];
            at += 1;
        }
        categories = others;
    }
    Choice { subsystem: Some(C::subsystem), discriminants, kept }
}

/// The choice of a site that is always on, in a subsystem.
pub const fn always_in<C: Categories>() -> Choice {
    Choice { subsystem: Some(C::subsystem), ..ALWAYS }
}

/// The same, in none.
pub const ALWAYS: Choice = Choice { kept: true, ..Choice::NONE };

/// A topic for each category, for `enabled!` to ask about.
pub const fn topics<C: Categories, const N: usize>() -> [Topic; N] {
    let mut topics = [Topic::BLANK; N];
    let mut at = 0;
    while at < N {
        let Category { discriminant, kept, .. } = &C::TABLE[at];
        let discriminants = core::slice::from_ref(discriminant);
        let choice = Choice { subsystem: Some(C::subsystem), discriminants, kept: *kept };
        topics[at] = Topic::unnamed(choice, Location::NOWHERE);
        at += 1;
    }
    topics
}
