//! Trace sites: the statics that the macros leave in the user's code.

#[cfg(feature = "std")]
mod bounds;
#[cfg(feature = "recorders")]
mod class;
pub(crate) mod gate;
pub(crate) mod limiter;
pub(crate) mod place;
pub(crate) mod subsystem;
mod ticket;
mod topic;

#[cfg(feature = "recorders")]
pub(crate) use class::Class;
pub(crate) use place::Place;
pub use subsystem::{Category, Subsystem};
pub use ticket::Hit;
pub use topic::{CategorySet, Location, Metadata};

use crate::registry::declare;
use crate::sync::{Linked, List, StaticRef};
use core::sync::atomic::{AtomicBool, Ordering};
use gate::Gate;

// An entry is `None` where the site was compiled out.
declare!(TRACEGATE_0_1_SITES: Option<&'static Site>);
declare!(TRACEGATE_0_1_EVENTS: Option<&'static Metadata>);
declare!(TRACEGATE_0_1_SUBSYSTEMS: &'static Subsystem);

/// An entry for one of those lists.
pub const fn listed<T>(kept: bool, item: &'static T) -> Option<&'static T> {
    if kept { Some(item) } else { None }
}

/// The sites that have run. Only their gates can hold an answer that is out of date.
static AWOKEN: List<Site> = List::new();

/// Which macro made a site.
#[derive(Clone, Copy, PartialEq)]
pub enum SiteKind {
    Message,
    Event,
    Span,
    /// A span that need not nest on one thread: an async function's, or one timed elsewhere.
    DetachedSpan,
    Query,
    Output,
    Error,
}

pub struct Site {
    pub(crate) gate: Gate,
    pub(crate) form: SiteKind,
    awoken: AtomicBool,
    /// `emit!` and `enabled!` learn theirs from a type, when they first run.
    metadata: StaticRef<Metadata>,
    pub(crate) location: Location,
    /// Gives the path of a type that is declared in the site's function.
    marker: Option<fn() -> &'static str>,
    link: StaticRef<Self>,
    #[cfg(feature = "std")]
    pub(crate) counters: Counters,
    #[cfg(feature = "std")]
    pub(crate) bounds: bounds::Bounds,
    #[cfg(feature = "recorders")]
    pub(crate) classes: List<Class>,
}

#[cfg(feature = "std")]
pub(crate) struct Counters {
    /// The site's place in each thread's table of plans. Zero until it has one.
    pub index: core::sync::atomic::AtomicU32,
    /// Records dropped on re-entry while the gate was stale. They are lost if it turns out on.
    pub missed: core::sync::atomic::AtomicU32,
}

impl Site {
    /// What a site that was compiled out is: it keeps no reference to its strings.
    #[expect(
        clippy::declare_interior_mutable_const,
        reason = "evaluated once, and copied to each site"
    )]
    const BLANK: Self = Self {
        gate: Gate::new(),
        form: SiteKind::Message,
        awoken: AtomicBool::new(false),
        metadata: StaticRef::new(None),
        location: Location::NOWHERE,
        marker: None,
        link: StaticRef::new(None),
        #[cfg(feature = "std")]
        counters: Counters {
            index: core::sync::atomic::AtomicU32::new(0),
            missed: core::sync::atomic::AtomicU32::new(0),
        },
        #[cfg(feature = "std")]
        bounds: bounds::Bounds::new(),
        #[cfg(feature = "recorders")]
        classes: List::new(),
    };

    pub const fn new(
        form: SiteKind,
        metadata: &'static Metadata,
        marker: fn() -> &'static str,
    ) -> Self {
        if !metadata.category_set.kept {
            return Self::BLANK;
        }
        Self {
            form,
            metadata: StaticRef::new(Some(metadata)),
            location: metadata.location,
            marker: Some(marker),
            ..Self::BLANK
        }
    }

    /// A site that learns its metadata later.
    pub const fn unbound(form: SiteKind, location: Location, marker: fn() -> &'static str) -> Self {
        if subsystem::TRACING {
            Self { form, location, marker: Some(marker), ..Self::BLANK }
        } else {
            Self::BLANK
        }
    }

    /// False when the site is known to be off. This is all that an idle site runs.
    #[inline(always)]
    pub fn may_be_on(&self) -> bool {
        self.gate.get() != 0
    }

    pub(crate) fn bind(&self, metadata: fn() -> &'static Metadata) {
        if self.metadata.get().is_none() {
            self.metadata.set(Some(metadata()));
        }
    }

    #[inline]
    pub(crate) fn metadata(&self) -> &'static Metadata {
        self.metadata.get().unwrap_or(&Metadata::BLANK)
    }

    /// Whether the site prints whatever the spec says.
    #[cfg(feature = "std")]
    pub(crate) fn is_always_on(&self) -> bool {
        matches!(self.form, SiteKind::Output | SiteKind::Error)
    }

    /// The bare name of the function that the site stands in.
    pub(crate) fn function(&self) -> &'static str {
        let path = self.marker.map_or("", |marker| marker());
        let mut outer = path.rsplit("::");
        outer.next();
        let name = outer.find(|name| !name.starts_with(['{', '<'])).unwrap_or_default();
        name.strip_prefix("r#").unwrap_or(name)
    }

    /// Enters the site in the list that [`mark_all_stale`] walks.
    pub(crate) fn awaken(&'static self) {
        if !self.awoken.load(Ordering::Relaxed) && !self.awoken.swap(true, Ordering::Relaxed) {
            AWOKEN.push(self);
            // Another thread may have cached an answer while no change could reach it.
            self.gate.mark_stale();
        }
    }
}

impl Linked for Site {
    fn link(&self) -> &StaticRef<Self> {
        &self.link
    }
}

pub(crate) fn awoken() -> impl Iterator<Item = &'static Site> {
    // With the fence in `List::push`'s exchange: either this walk finds a site, or the site's
    // thread finds the change that came before the walk.
    core::sync::atomic::fence(Ordering::SeqCst);
    AWOKEN.iter()
}

/// Makes every site look at the configuration again. Call it after the change.
pub(crate) fn mark_all_stale() {
    for site in awoken() {
        site.gate.mark_stale();
    }
}
