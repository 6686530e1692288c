//! The static that describes one place in the source that can make records.

use super::gate::Gate;
use super::{Location, Metadata, TRACING};
use crate::sync::atomic::AtomicBool;
use crate::sync::{Linked, StaticRef};

/// Which macro made a site.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SiteKind {
    Message,
    Event,
    Span,
    /// A span that need not nest on one thread: an async function's, or one timed elsewhere.
    DetachedSpan,
    /// `enabled!`, which makes no record.
    Query,
    Output,
    Error,
}

impl SiteKind {
    #[inline]
    pub fn is_span(self) -> bool {
        matches!(self, Self::Span | Self::DetachedSpan)
    }
}

pub struct Site {
    pub gate: Gate,
    pub kind: SiteKind,
    pub(super) is_registered: AtomicBool,
    /// `emit!` and `enabled!` get their metadata from a type, when they first run.
    metadata: StaticRef<Metadata>,
    pub location: Location,
    function: Function,
    link: StaticRef<Self>,
    #[cfg(feature = "hosted")]
    pub cache: super::cache::SiteCache,
}

/// The function that contains a site.
enum Function {
    Named(&'static str),
    /// Returns the path of a type that is declared in the function, which no constant can do.
    Marked(fn() -> &'static str),
}

impl Site {
    /// A site that was compiled out, and keeps no reference to its strings.
    #[expect(clippy::declare_interior_mutable_const, reason = "it is copied to each site")]
    const BLANK: Self = Self {
        gate: Gate::new(),
        kind: SiteKind::Message,
        is_registered: AtomicBool::new(false),
        metadata: StaticRef::new(None),
        location: Location::NOWHERE,
        function: Function::Named(""),
        link: StaticRef::new(None),
        #[cfg(feature = "hosted")]
        cache: super::cache::SiteCache::new(),
    };

    /// Makes a site at the location in its metadata. `marker` is `type_name` of a type that is
    /// declared beside it.
    pub const fn new(
        kind: SiteKind,
        about: &'static Metadata,
        marker: fn() -> &'static str,
    ) -> Self {
        if !about.category_set.kept {
            return Self::BLANK;
        }
        let (metadata, function) = (StaticRef::new(Some(about)), Function::Marked(marker));
        Self { kind, metadata, location: about.location, function, ..Self::BLANK }
    }

    /// Makes a site that gets its metadata when it first runs.
    pub const fn unbound(kind: SiteKind, location: Location, marker: fn() -> &'static str) -> Self {
        if TRACING {
            Self { kind, location, function: Function::Marked(marker), ..Self::BLANK }
        } else {
            Self::BLANK
        }
    }

    /// Makes a site that no macro made, such as one of a stored trace.
    pub const fn described(
        kind: SiteKind,
        metadata: Option<&'static Metadata>,
        location: Location,
        function: &'static str,
    ) -> Self {
        let (metadata, function) = (StaticRef::new(metadata), Function::Named(function));
        Self { kind, metadata, location, function, ..Self::BLANK }
    }

    /// Returns false when the site is known to be off. This is all that such a site runs.
    #[inline(always)]
    pub fn may_be_on(&self) -> bool {
        self.gate.get() != 0
    }

    /// Gives an unbound site its metadata.
    pub fn bind(&self, metadata: fn() -> &'static Metadata) {
        if self.metadata.get().is_none() {
            self.metadata.set(Some(metadata()));
        }
    }

    #[inline]
    pub fn metadata(&self) -> &'static Metadata {
        self.metadata.get().unwrap_or(&Metadata::BLANK)
    }

    /// Whether the site prints whatever the spec says.
    #[inline]
    pub fn is_always_on(&self) -> bool {
        matches!(self.kind, SiteKind::Output | SiteKind::Error)
    }

    /// The bare name of the function that contains the site.
    pub fn function(&self) -> &'static str {
        match self.function {
            Function::Named(name) => name,
            Function::Marked(marker) => {
                let name = marker().rsplit("::").skip(1).find(|step| !step.starts_with(['{', '<']));
                name.unwrap_or_default().trim_start_matches("r#")
            }
        }
    }
}

impl Linked for Site {
    fn link(&self) -> &StaticRef<Self> {
        &self.link
    }
}
