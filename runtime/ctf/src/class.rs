//! Classes of records.

use tracegate_core::record::{Kind, Record};
use tracegate_core::severity::Severity;
use tracegate_core::site::{Category, Site, SiteKind};
use tracegate_core::value::Type;

/// A *class* is all that is the same in many records of a site, so that each stores only the class's
/// id. CTF calls it an event class.
#[derive(Clone, Copy)]
pub struct Class {
    pub id: u32,
    pub site: &'static Site,
    /// The bits in [`shape`].
    pub shape: u64,
    pub schema: &'static Type,
    pub category: Option<&'static Category>,
    pub severity: Severity,
    pub code: Option<&'static str>,
}

impl Class {
    /// The kind of its records.
    #[inline]
    pub fn kind(&self) -> Kind {
        match self.site.kind {
            _ if self.shape & shape::LOST != 0 => Kind::Lost,
            _ if self.shape & shape::ENTER != 0 => Kind::Enter,
            _ if self.shape & shape::EXIT != 0 => Kind::Exit,
            SiteKind::Event => Kind::Event,
            SiteKind::Error => Kind::Error,
            _ => Kind::Message,
        }
    }

    /// The bits of the shape that a record decides, apart from those for its blank strings.
    #[inline(always)]
    pub fn shape_of(record: &Record<'_>) -> u64 {
        let bit = |bit, is_set| if is_set { bit } else { 0 };
        let of_kind = match record.kind {
            Kind::Enter => shape::ENTER,
            Kind::Exit => shape::EXIT,
            Kind::Lost => shape::LOST,
            Kind::Message => bit(shape::ARGUMENTS, matches!(record.schema, Type::Group(..))),
            _ => 0,
        };
        let is_first_category = record.site.metadata().is_first_category(record.category);
        record.unit_cycle.shape
            | of_kind
            | bit(shape::SUPPRESSED, record.suppressed != 0)
            | bit(shape::IN_SPAN, record.span != 0)
            | bit(shape::CODE, record.code.is_some())
            | bit(shape::OTHER_CATEGORY, !is_first_category)
    }
}

/// The bits of a class's shape, which says which optional parts its records have. The low four are those
/// of their `UnitCycle`, and the high 32 are [`blank_bits`](crate::blank_bits), which are not stored.
pub mod shape {
    pub const UNIT_CYCLE: u64 = 0xf;
    pub const SUPPRESSED: u64 = 1 << 4;
    pub const IN_SPAN: u64 = 1 << 5;
    pub const ENTER: u64 = 1 << 6;
    pub const EXIT: u64 = 1 << 7;
    pub const CODE: u64 = 1 << 8;
    /// The category is not the site's first. This bit keeps a look-up by shape and
    /// schema alone from finding the class.
    pub const OTHER_CATEGORY: u64 = 1 << 9;
    pub const LOST: u64 = 1 << 10;
    /// The record's timestamp is the running maximum of its stream's cycles, and an exit has no
    /// elapsed time.
    pub const BY_CYCLE: u64 = 1 << 11;
    /// The fields are a message's arguments.
    pub const ARGUMENTS: u64 = 1 << 12;
    /// The position of the first of the blank bits.
    pub const FIRST_BLANK: u32 = 32;
}
