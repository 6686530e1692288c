//! Sets of categories.

use super::Categories;
use core::marker::PhantomData;
use core::{fmt, hash, ops, str::FromStr};
use tracegate_core::format::{Spec, Style, primitives};
use tracegate_core::mask;
use tracegate_core::spec_error::SpecError;

/// A set of the categories of one subsystem.
///
/// It prints and parses as in a spec, so it can be a command-line argument.
///
/// ```
/// use tracegate::{Categories, Mask};
///
/// #[derive(Categories, Debug, PartialEq)]
/// enum Nic { Info = 0x1, Dbg = 0x2, Pkt = 0x80 }
///
/// let mask: Mask<Nic> = "info|0x80".parse()?;
/// assert_eq!(mask, Nic::Info | Nic::Pkt);
/// assert_eq!((mask.bits(), mask.to_string()), (0x81, "info|pkt".into()));
/// assert_eq!((!mask).into_iter().collect::<Vec<_>>(), [Nic::Dbg]);
/// # Ok::<(), tracegate::SpecError>(())
/// ```
pub struct Mask<C>(u64, PhantomData<fn() -> C>);

impl<C: Categories> Mask<C> {
    pub(crate) const fn from_known_bits(bits: u64) -> Self {
        Self(bits, PhantomData)
    }

    /// No category.
    pub const fn empty() -> Self {
        Self::from_known_bits(0)
    }

    /// The categories with these bits, or `None` if some bit has no category.
    pub const fn from_bits(bits: u64) -> Option<Self> {
        if bits & !C::ALL.0 == 0 { Some(Self::from_known_bits(bits)) } else { None }
    }

    /// The bits. With `verbosity`, bit `n` is the variant at position `n`.
    pub const fn bits(self) -> u64 {
        self.0
    }

    /// Whether no category is in the set.
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether all of `other` is in the set.
    pub fn contains(self, other: impl Into<Self>) -> bool {
        (other.into() - self).is_empty()
    }

    /// The categories, in the order of the enum.
    pub fn iter(self) -> MaskIter<C> {
        MaskIter { mask: self, positions: 0..C::TABLE.len() }
    }
}

/// The categories in a [`Mask`].
#[derive(Debug)]
pub struct MaskIter<C: Categories> {
    mask: Mask<C>,
    positions: ops::Range<usize>,
}

impl<C: Categories> Iterator for MaskIter<C> {
    type Item = C;

    fn next(&mut self) -> Option<C> {
        self.positions.find(|at| C::TABLE[*at].bit & self.mask.0 != 0).and_then(C::from_index)
    }
}

impl<C: Categories> IntoIterator for Mask<C> {
    type Item = C;
    type IntoIter = MaskIter<C>;

    fn into_iter(self) -> MaskIter<C> {
        self.iter()
    }
}

impl<C: Categories> FromIterator<C> for Mask<C> {
    fn from_iter<I: IntoIterator<Item = C>>(categories: I) -> Self {
        categories.into_iter().fold(Self::empty(), ops::BitOr::bitor)
    }
}

impl<C: Categories> From<C> for Mask<C> {
    fn from(category: C) -> Self {
        Self::from_known_bits(C::TABLE[category.index()].bit)
    }
}

macro_rules! operators {
    ($($Op:ident $op:ident $Assign:ident $assign:ident |$a:ident, $b:ident| $bits:expr;)*) => {$(
        impl<C: Categories, M: Into<Self>> ops::$Op<M> for Mask<C> {
            type Output = Self;

            fn $op(self, other: M) -> Self {
                let ($a, $b) = (self.0, other.into().0);
                Self::from_known_bits($bits)
            }
        }

        impl<C: Categories, M: Into<Self>> ops::$Assign<M> for Mask<C> {
            fn $assign(&mut self, other: M) {
                *self = ops::$Op::$op(*self, other);
            }
        }
    )*};
}
operators! {
    BitOr bitor BitOrAssign bitor_assign |a, b| a | b;
    BitAnd bitand BitAndAssign bitand_assign |a, b| a & b;
    BitXor bitxor BitXorAssign bitxor_assign |a, b| a ^ b;
    Sub sub SubAssign sub_assign |a, b| a & !b;
}

impl<C: Categories> ops::Not for Mask<C> {
    type Output = Self;

    fn not(self) -> Self {
        C::ALL - self
    }
}

impl<C: Categories> FromStr for Mask<C> {
    type Err = SpecError;

    fn from_str(text: &str) -> Result<Self, SpecError> {
        mask::parse(text, C::SUBSYSTEM).map(Self::from_known_bits)
    }
}

impl<C: Categories> fmt::Display for Mask<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        primitives::composite(&Spec::of_formatter(f, Style::Display), f, &|out| {
            let mut names = self.iter().map(|category| category.name());
            out.write_str(names.next().unwrap_or("none"))?;
            names.try_for_each(|name| write!(out, "|{name}"))
        })
    }
}

impl<C: Categories> fmt::Debug for Mask<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Mask({self})")
    }
}

// These are not derived, because a derive would ask the same traits of `C`.
impl<C> Copy for Mask<C> {}
impl<C> Eq for Mask<C> {}

impl<C> Clone for Mask<C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<C> PartialEq for Mask<C> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<C> hash::Hash for Mask<C> {
    fn hash<H: hash::Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<C: Categories> Default for Mask<C> {
    fn default() -> Self {
        Self::empty()
    }
}
