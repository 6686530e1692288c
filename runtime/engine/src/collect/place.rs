//! Interns the places that make records, and the sites of each. All of it is leaked, up to a limit.
//!
//! There is no lock. Threads that race may each intern the same thing, which does no harm.

use super::fields::FieldList;
use std::hash::BuildHasher;
use std::ptr;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use tracegate_core::severity::Severity;
use tracegate_core::site::collected::Origin;
use tracegate_core::site::{CategorySet, Location, Metadata, Site, SiteKind, Subsystem};
use tracegate_core::sync::LeakedList;
use tracegate_core::value::Type;
use tracegate_spec::Subject;

/// The most places whose strings are the program's constants, and the most whose strings are copied.
/// They are counted apart, so that targets made at run time cannot crowd out the others.
const MOST_PLACES: usize = 4096;
/// The most bytes of a copied string, and of the names of a record's fields.
const LONGEST_TEXT: usize = 1024;
/// The most lists of fields that one place has, and the most that all have beyond their first.
const MOST_VARIANTS: usize = 32;
const MOST_FURTHER_VARIANTS: usize = 4096;

/// What tells one place from another.
#[derive(Clone, Copy)]
pub(super) struct Key<'a> {
    pub origin: Origin,
    pub is_span: bool,
    pub level: Severity,
    pub line: u32,
    pub target: &'a str,
    pub module: &'a str,
    pub file: &'a str,
    /// The name of a span, or of an event that was given one. Others have an empty name.
    pub name: &'a str,
}

/// One call of a macro of `log` or `tracing`, with one target and one level.
pub(super) struct Place {
    pub key: Key<'static>,
    /// A spec is tested against these two. The module of the metadata's location is the target.
    pub metadata: Metadata,
    pub location: Location,
    /// Whether it stands for all the places that found no room.
    pub is_shared: bool,
    /// The last generation of the configuration in which the place was found to be off, and on.
    pub off_in: AtomicUsize,
    pub on_in: AtomicUsize,
    variants: LeakedList<Variant>,
}

/// The site for the records of a place that have the same names and types of fields.
struct Variant {
    signature: Box<[u8]>,
    site: Site,
    schema: &'static Type,
}

static PLACES: [LeakedList<Place>; MOST_PLACES] = [const { LeakedList::new() }; MOST_PLACES];

impl Key<'_> {
    #[inline]
    fn bucket(&self) -> &'static LeakedList<Place> {
        let hash = foldhash::fast::FixedState::default().hash_one((self.target, self.line));
        &PLACES[hash as usize % MOST_PLACES]
    }

    #[inline(always)]
    fn is(&self, other: &Key<'_>) -> bool {
        let same = |left: &str, right: &str| ptr::eq(left, right) || left == right;
        (self.line, self.level, self.origin) == (other.line, other.level, other.origin)
            && same(self.target, other.target)
            && same(self.file, other.file)
            && same(self.module, other.module)
            && (self.origin == Origin::Log
                || self.is_span == other.is_span && same(self.name, other.name))
    }
}

impl Place {
    /// Finds the place or interns it. Past the limit, it returns one that is shared. A string of
    /// the key is copied unless it is among the `constants`.
    #[inline]
    pub fn of(key: &Key<'_>, constants: &[&'static str]) -> &'static Self {
        let found = key.bucket().iter().find(|place| key.is(&place.key));
        found.or_else(|| Self::add(key, constants)).unwrap_or_else(|| Self::shared(key))
    }

    #[cold]
    fn add(key: &Key<'_>, constants: &[&'static str]) -> Option<&'static Self> {
        static COUNTS: [AtomicUsize; 2] = [const { AtomicUsize::new(0) }; 2];
        let constant =
            |text: &str| constants.iter().chain(&[""]).copied().find(|constant| *constant == text);
        let texts = [key.target, key.module, key.file, key.name];
        let longest_copy =
            texts.iter().filter(|text| constant(text).is_none()).map(|text| text.len()).max();
        let count = &COUNTS[usize::from(longest_copy.is_some())];
        (longest_copy <= Some(LONGEST_TEXT) && take_one(count, MOST_PLACES)).then(|| {
            let [target, module, file, name] =
                texts.map(|text| constant(text).unwrap_or_else(|| String::from(text).leak()));
            key.bucket().push(Self::new(Key { target, module, file, name, ..*key }, false))
        })
    }

    fn new(key: Key<'static>, is_shared: bool) -> Self {
        static LEVELS: [u64; 5] = [0, 1, 2, 3, 4];
        let Key { origin, level, line, target, module, file, name, .. } = key;
        let subsystem =
            target.split("::").next().filter(|first| !first.is_empty()).unwrap_or("unnamed");
        let category_set = CategorySet {
            subsystem: Some(subsystem_named(subsystem, origin)),
            discriminants: std::slice::from_ref(&LEVELS[level as usize]),
            kept: true,
        };
        let unnamed = Metadata::unnamed(category_set, Location { file, line, module: target });
        Self {
            key,
            metadata: Metadata { name: (!name.is_empty()).then_some(name), ..unnamed },
            location: Location {
                file,
                line,
                module: if module.is_empty() { target } else { module },
            },
            is_shared,
            off_in: AtomicUsize::new(0),
            on_in: AtomicUsize::new(0),
            variants: LeakedList::new(),
        }
    }

    /// What a spec's directives are tested against.
    pub fn subject(&'static self) -> Subject {
        Subject { metadata: &self.metadata, location: &self.location, is_span: self.key.is_span }
    }

    /// The place for all those of the key's origin, kind and level that found no room.
    #[cold]
    fn shared(&Key { origin, is_span, level, .. }: &Key<'_>) -> &'static Self {
        static SHARED: [[[OnceLock<Place>; 5]; 2]; 2] =
            [const { [const { [const { OnceLock::new() }; 5] }; 2] }; 2];
        let (target, module, file, name) = ("overflow", "", "", "");
        SHARED[origin as usize][usize::from(is_span)][level as usize].get_or_init(|| {
            Self::new(Key { origin, is_span, level, line: 0, target, module, file, name }, true)
        })
    }

    /// The site and the schema for these fields, or `None` if there is no room for another list.
    #[inline]
    pub fn site(&'static self, fields: &FieldList) -> Option<(&'static Site, &'static Type)> {
        let found = self.variants.iter().find(|variant| *variant.signature == *fields.signature());
        found.or_else(|| self.add_variant(fields)).map(|variant| (&variant.site, variant.schema))
    }

    #[cold]
    fn add_variant(&'static self, fields: &FieldList) -> Option<&'static Variant> {
        static FURTHER: AtomicUsize = AtomicUsize::new(0);
        let count = self.variants.iter().count();
        // There is always room for a message, because other fields can be printed into one.
        let has_room = fields.is_a_message()
            || fields.signature().len() <= LONGEST_TEXT
                && count < MOST_VARIANTS
                && (count == 0 || take_one(&FURTHER, MOST_FURTHER_VARIANTS));
        if !has_room {
            return None;
        }
        let (kind, schema, declared) = match self.key {
            // A span of `tracing` can be entered many times, on any thread.
            Key { is_span: true, .. } => (SiteKind::DetachedSpan, fields.schema(), None),
            Key { name: "", .. } if fields.is_a_message() => {
                (SiteKind::Message, &Type::Text, Some(&Type::Absent))
            }
            _ => (SiteKind::Event, fields.schema(), None),
        };
        let metadata = Metadata { fields: declared.unwrap_or(schema), ..self.metadata };
        let site = Site::described(kind, Some(Box::leak(Box::new(metadata))), self.location, "");
        Some(self.variants.push(Variant { signature: fields.signature().into(), site, schema }))
    }
}

/// Adds one to `count`, unless it has reached `most`.
fn take_one(count: &AtomicUsize, most: usize) -> bool {
    count.fetch_update(Relaxed, Relaxed, |count| (count < most).then_some(count + 1)).is_ok()
}

fn subsystem_named(name: &'static str, origin: Origin) -> &'static Subsystem {
    static ALL: LeakedList<(Origin, Subsystem)> = LeakedList::new();
    let found = ALL.iter().find(|(of, subsystem)| *of == origin && subsystem.name == name);
    &found.unwrap_or_else(|| ALL.push((origin, origin.subsystem(name)))).1
}
