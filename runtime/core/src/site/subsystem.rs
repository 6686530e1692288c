//! The description of an enum that `#[derive(Categories)]` generates.

use crate::layout::Layout;
use crate::severity::Severity;

/// Whether trace sites exist. This is the one place that reads the feature and the cfg.
pub const TRACING: bool = cfg!(all(feature = "trace", not(tracegate_off)));

pub struct Category {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    pub label: &'static str,
    pub help: &'static str,
    /// What the variant casts to.
    pub discriminant: u64,
    /// Its bit in the mask. With levels, the bits go by position.
    pub bit: u64,
    /// What a spec writes for it: the bit, or with levels the threshold.
    pub number: u64,
    pub default: bool,
    /// False if the category was compiled out.
    pub kept: bool,
    pub severity: Severity,
    pub line: Option<Layout>,
}

pub struct Subsystem {
    pub name: &'static str,
    pub help: &'static str,
    pub env: Option<&'static str>,
    pub has_levels: bool,
    pub kept: bool,
    pub line: Option<Layout>,
    pub categories: &'static [Category],
}

/// The bits that have a name.
pub const fn all_bits(mut categories: &[Category]) -> u64 {
    let mut bits = 0;
    while let [category, others @ ..] = categories {
        bits |= category.bit;
        categories = others;
    }
    bits
}

impl Subsystem {
    /// A placeholder for the subsystem of an enum that failed to compile.
    pub const EMPTY: Self = Self {
        name: "",
        help: "",
        env: None,
        has_levels: false,
        kept: false,
        line: None,
        categories: &[],
    };

    pub fn bits_where(&self, wanted: &dyn Fn(&Category) -> bool) -> u64 {
        let chosen = self.categories.iter().filter(|category| wanted(category));
        chosen.fold(0, |bits, category| bits | category.bit)
    }

    pub fn default_bits(&self) -> u64 {
        self.with_lower_levels(self.bits_where(&|category| category.default))
    }

    /// The bits that come on with `bits`: with levels, the lower levels too.
    pub fn with_lower_levels(&self, bits: u64) -> u64 {
        match self.thresholds(bits) {
            Some((_, top)) => self.bits_where(&|category| category.number <= top),
            None => bits,
        }
    }

    /// The bits that go off with `bits`: with levels, the higher levels too.
    pub fn with_higher_levels(&self, bits: u64) -> u64 {
        match self.thresholds(bits) {
            Some((bottom, _)) => self.bits_where(&|category| category.number >= bottom),
            None => bits,
        }
    }

    /// The lowest and the highest threshold among `bits`, if the categories are levels.
    fn thresholds(&self, bits: u64) -> Option<(u64, u64)> {
        let chosen =
            self.categories.iter().filter(|category| self.has_levels && category.bit & bits != 0);
        let thresholds = chosen.map(|category| category.number);
        thresholds.clone().min().zip(thresholds.max())
    }

    /// The names and aliases of all the categories.
    pub fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.categories.iter().flat_map(|category| {
            [category.name].into_iter().chain(category.aliases.iter().copied())
        })
    }

    /// The categories that a number in a spec stands for.
    pub(crate) fn bits_of_number(&self, number: u64) -> u64 {
        if self.has_levels {
            self.bits_where(&|category| category.number <= number)
        } else {
            number & all_bits(self.categories)
        }
    }
}

impl Category {
    /// Whether its name or an alias is equal to `typed`, by the comparison `matches`.
    pub fn answers_to(&self, typed: &str, matches: fn(&str, &str) -> bool) -> bool {
        matches(typed, self.name) || self.aliases.iter().any(|alias| matches(typed, alias))
    }
}
