//! What `#[derive(Categories)]` knows of an enum.

use crate::layout::Layout;
use crate::severity::Severity;
use crate::sync::Wide;
use alloc::vec::Vec;
use core::sync::atomic::{AtomicBool, AtomicUsize};

/// Whether trace sites exist. This is the one place that reads the feature and the cfg.
pub const TRACING: bool = cfg!(all(feature = "trace", not(tracegate_off)));

pub struct Category {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    pub label: &'static str,
    pub help: &'static str,
    /// What the variant casts to.
    pub discriminant: u64,
    /// Its bit in the mask. On a ladder, the bits go by position.
    pub bit: u64,
    /// What a spec writes for it: the bit, or on a ladder the threshold.
    pub number: u64,
    pub default: bool,
    pub kept: bool,
    pub severity: Severity,
    pub line: Option<Layout>,
}

pub struct Subsystem {
    pub name: &'static str,
    pub help: &'static str,
    pub env: Option<&'static str>,
    pub ladder: bool,
    pub kept: bool,
    pub line: Option<Layout>,
    pub categories: &'static [Category],
    pub mask: MaskCache,
}

/// The mask, as of some generation of the configuration. Zero means never.
pub struct MaskCache {
    pub(crate) bits: Wide,
    pub(crate) generation: AtomicUsize,
    /// Whether the subsystem's `env` variable has been read.
    #[cfg_attr(not(feature = "std"), expect(dead_code))]
    pub(crate) is_met: AtomicBool,
}

impl MaskCache {
    pub const fn empty() -> Self {
        Self { bits: Wide::new(0), generation: AtomicUsize::new(0), is_met: AtomicBool::new(false) }
    }
}

/// The bits that have a name.
pub(crate) const fn all_bits(mut categories: &[Category]) -> u64 {
    let mut bits = 0;
    while let [category, others @ ..] = categories {
        bits |= category.bit;
        categories = others;
    }
    bits
}

impl Subsystem {
    pub(crate) fn bits_where(&self, wanted: &dyn Fn(&Category) -> bool) -> u64 {
        let mut bits = 0;
        for category in self.categories {
            bits |= if wanted(category) { category.bit } else { 0 };
        }
        bits
    }

    pub(crate) fn default_bits(&self) -> u64 {
        self.with_lower_rungs(self.bits_where(&|category| category.default))
    }

    /// What is on when `bits` are turned on.
    pub(crate) fn with_lower_rungs(&self, bits: u64) -> u64 {
        match self.rungs(bits) {
            Some((_, top)) => self.bits_where(&|category| category.number <= top),
            None => bits,
        }
    }

    /// What is off when `bits` are turned off.
    #[cfg(feature = "std")]
    pub(crate) fn with_higher_rungs(&self, bits: u64) -> u64 {
        match self.rungs(bits) {
            Some((bottom, _)) => self.bits_where(&|category| category.number >= bottom),
            None => bits,
        }
    }

    /// The lowest and the highest threshold among `bits`, if this is a ladder.
    fn rungs(&self, bits: u64) -> Option<(u64, u64)> {
        let mut range = None;
        for &Category { bit, number, .. } in self.categories {
            if self.ladder && bit & bits != 0 {
                let (bottom, top) = range.unwrap_or((number, number));
                range = Some((bottom.min(number), top.max(number)));
            }
        }
        range
    }

    /// The names and aliases of all the categories.
    pub(crate) fn names(&self) -> Vec<&'static str> {
        let mut names = Vec::new();
        for category in self.categories {
            names.push(category.name);
            names.extend_from_slice(category.aliases);
        }
        names
    }

    /// The categories that a number in a spec stands for.
    pub(crate) fn bits_of_number(&self, number: u64) -> u64 {
        if self.ladder {
            self.bits_where(&|category| category.number <= number)
        } else {
            number & all_bits(self.categories)
        }
    }
}

impl Category {
    /// Whether `typed` `matches` its name or an alias.
    pub(crate) fn answers_to(&self, typed: &str, matches: fn(&str, &str) -> bool) -> bool {
        matches(typed, self.name) || self.aliases.iter().any(|alias| matches(typed, alias))
    }
}
