//! Subsystems, as the user's code sees them.

mod mask;

pub use mask::{Mask, MaskIter};

use crate::engine;
use crate::site::subsystem::all_bits;
use crate::site::{Category, CategorySet, Location, Metadata, Subsystem};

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
pub const fn category_set<C: Categories>(
    _variants: &[C],
    discriminants: &'static [u64],
) -> CategorySet {
    let (mut kept, mut categories) = (false, C::TABLE);
    while let [category, others @ ..] = categories {
        let mut at = 0;
        while at < discriminants.len() {
            kept |= category.kept && category.discriminant == discriminants[at];
            at += 1;
        }
        categories = others;
    }
    CategorySet { subsystem: Some(C::subsystem), discriminants, kept }
}

/// The choice of a site that is always on, in a subsystem.
pub const fn always_in<C: Categories>() -> CategorySet {
    CategorySet { subsystem: Some(C::subsystem), ..ALWAYS }
}

/// The same, in none.
pub const ALWAYS: CategorySet = CategorySet { kept: true, ..CategorySet::NONE };

/// A metadata for each category, for `enabled!` to ask about.
pub const fn category_metadata<C: Categories, const N: usize>() -> [Metadata; N] {
    let mut category_metadata = [Metadata::BLANK; N];
    let mut at = 0;
    while at < N {
        let Category { discriminant, kept, .. } = &C::TABLE[at];
        let discriminants = core::slice::from_ref(discriminant);
        let choice = CategorySet { subsystem: Some(C::subsystem), discriminants, kept: *kept };
        category_metadata[at] = Metadata::unnamed(choice, Location::NOWHERE);
        at += 1;
    }
    category_metadata
}
