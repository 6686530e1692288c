//! The trait that `#[derive(Categories)]` implements, and what sites make of it.

use super::Mask;
use crate::engine::{self, MaskCache};
use tracegate_core::site::{Category, CategorySet, Location, Metadata, Subsystem, all_bits};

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
        Mask::from_known_bits(engine::mask(Self::SUBSYSTEM, Self::mask_cache()))
    }

    /// Turns on exactly these categories, in all threads, as `name=mask` in a spec does. On a
    /// verbosity scale the lower levels come on too.
    fn set_mask(mask: impl Into<Mask<Self>>) {
        let bits = Self::SUBSYSTEM.with_lower_levels(mask.into().bits());
        engine::set_mask(Self::SUBSYSTEM, Self::mask_cache(), bits);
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
    const SUBSYSTEM: &'static Subsystem;

    #[doc(hidden)]
    fn mask_cache() -> &'static MaskCache;
}

/// The set of `variants`, which cast to `discriminants`.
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
    CategorySet { subsystem: Some(C::SUBSYSTEM), discriminants, kept }
}

/// The set of a site that is always on, and belongs to a subsystem.
pub const fn always_in<C: Categories>() -> CategorySet {
    CategorySet { subsystem: Some(C::SUBSYSTEM), ..CategorySet::ALWAYS }
}

/// The metadata of each category, for `enabled!` to ask about.
pub const fn category_metadata<C: Categories, const N: usize>() -> [Metadata; N] {
    let mut category_metadata = [Metadata::BLANK; N];
    let mut at = 0;
    while at < N {
        let Category { discriminant, kept, .. } = &C::TABLE[at];
        let discriminants = core::slice::from_ref(discriminant);
        let set = CategorySet { subsystem: Some(C::SUBSYSTEM), discriminants, kept: *kept };
        category_metadata[at] = Metadata::unnamed(set, Location::NOWHERE);
        at += 1;
    }
    category_metadata
}
