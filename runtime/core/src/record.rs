//! What a sink receives.
#![cfg_attr(
    not(feature = "alloc"),
    allow(clippy::borrow_deref_ref, clippy::needless_borrow, reason = "`Cow` is then a reference")
)]

use crate::format::{Spec, Style, TextSink, primitives};
use crate::severity::Severity;
use crate::site::{Category, Site, SiteKind, UnitCycle};
use crate::text::text_of;
use crate::value::{Type, Value, print, print_group};
#[cfg(feature = "alloc")]
use alloc::{borrow::Cow, string::ToString};
use core::fmt::{self, Display};
use core::time::Duration;

/// With no allocator, a record can only borrow.
#[cfg(not(feature = "alloc"))]
type Cow<'a, T> = &'a T;

/// What made a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// `trace!` or `output!`.
    Message,
    /// `emit!`.
    Event,
    /// The start of a span.
    Enter,
    /// The end of a span.
    Exit,
    /// `error!` or `report!`.
    Error,
    /// An output marks the place where it failed to write some records.
    Lost,
}

/// How a span ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Outcome {
    /// The function returned, or the guard was dropped.
    Returned,
    /// A panic unwound through it.
    Panicked,
    /// The future was dropped before it finished.
    Cancelled,
    /// A function with `ret` or `err` returned an `Err`.
    Failed,
}

impl Kind {
    #[doc(hidden)]
    pub fn name(self) -> &'static str {
        ["message", "event", "enter", "exit", "error", "lost"][self as usize]
    }
}

impl Outcome {
    /// Every outcome with its name. A recorder stores an outcome as its position here.
    #[doc(hidden)]
    pub const ALL: [(Self, &str); 4] = [
        (Self::Returned, "returned"),
        (Self::Panicked, "panicked"),
        (Self::Cancelled, "cancelled"),
        (Self::Failed, "failed"),
    ];

    #[doc(hidden)]
    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }
}

impl Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// One message, event or end of a span.
///
/// The accessors are the keys of the `jsonl` output. Nothing is formatted until the record is
/// displayed, which prints its message.
///
/// Without the feature `alloc`, a record's values take at most 256 bytes. Longer texts and lists are
/// cut, and the message then ends in ` [cut]`.
// The hidden fields and methods are for tracegate's other crates.
#[derive(Clone)]
pub struct Record<'a> {
    #[doc(hidden)]
    pub site: &'static Site,
    #[doc(hidden)]
    pub kind: Kind,
    #[doc(hidden)]
    pub category: Option<&'static Category>,
    #[doc(hidden)]
    pub severity: Severity,
    #[doc(hidden)]
    pub unit_cycle: UnitCycle,
    #[doc(hidden)]
    pub suppressed: u64,
    /// The span that this record begins, ends or stands in. Zero is none.
    #[doc(hidden)]
    pub span: u64,
    #[doc(hidden)]
    pub parent: u64,
    #[doc(hidden)]
    pub elapsed: Option<u64>,
    #[doc(hidden)]
    pub outcome: Option<Outcome>,
    #[doc(hidden)]
    pub code: Option<&'static str>,
    #[doc(hidden)]
    pub stamp: Option<Stamp<'a>>,
    #[doc(hidden)]
    pub schema: &'static Type,
    #[doc(hidden)]
    pub bytes: Cow<'a, [u8]>,
    #[cfg(not(feature = "hosted"))]
    pub(crate) is_cut: bool,
}

/// When and by whom a record was made. Without `std` a record has none.
#[derive(Clone)]
pub struct Stamp<'a> {
    /// This is false if no clock was read, because the record's outputs measure in cycles.
    pub has_time: bool,
    /// The system's monotonic clock, in nanoseconds.
    pub uptime: u64,
    /// The wall clock minus the monotonic clock at this record, in nanoseconds. It wraps if negative.
    pub boot: u64,
    /// The same as of one moment, so that it is constant for all records on one monotonic clock.
    pub steady_offset: u64,
    pub thread: Cow<'a, str>,
    pub tid: u64,
    pub rank: Option<u64>,
}

impl Stamp<'_> {
    /// The wall clock, in nanoseconds since 1970.
    #[inline(always)]
    pub fn wall_time(&self) -> Option<u64> {
        self.has_time.then(|| self.boot.wrapping_add(self.uptime))
    }

    /// The wall clock as if it had never stepped, which is what durations are measured on.
    #[inline(always)]
    pub fn steady_time(&self) -> Option<u64> {
        self.has_time.then(|| self.steady_offset.wrapping_add(self.uptime))
    }
}

impl<'a> Record<'a> {
    #[inline(always)]
    #[doc(hidden)]
    pub fn new(site: &'static Site, kind: Kind, value: Value<'a>) -> Self {
        Self {
            site,
            kind,
            category: None,
            severity: match site.kind {
                SiteKind::Output => Severity::Info,
                SiteKind::Error => Severity::Error,
                _ => Severity::Debug,
            },
            unit_cycle: UnitCycle::NONE,
            suppressed: 0,
            span: 0,
            parent: 0,
            elapsed: None,
            outcome: None,
            code: None,
            stamp: None,
            schema: value.ty,
            bytes: Cow::from(value.bytes()),
            #[cfg(not(feature = "hosted"))]
            is_cut: false,
        }
    }

    #[doc(hidden)]
    #[inline]
    pub fn set_category(&mut self, category: Option<&'static Category>) {
        self.category = category;
        self.severity = category.map_or(self.severity, |category| category.severity);
    }

    /// The wall-clock time, since 1970. `None` without `std`, and for a record that was stored with
    /// `[clock=cycle]`.
    #[inline]
    pub fn time(&self) -> Option<Duration> {
        self.wall_time().map(Duration::from_nanos)
    }

    /// What made the record.
    #[inline]
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// The subsystem's name; for a site with none, the crate's.
    #[inline]
    pub fn subsystem(&self) -> &'static str {
        self.site.metadata().subsystem_name()
    }

    /// The category's name. Of several, the first that is on.
    #[inline]
    pub fn category(&self) -> Option<&'static str> {
        self.category.map(|category| category.name)
    }

    /// The name of the event or span.
    #[inline]
    pub fn name(&self) -> Option<&'static str> {
        self.site.metadata().name.or(self.category().filter(|_| self.is_of_a_span()))
    }

    /// The category's severity, or a reported error's.
    #[inline]
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// The text, with nothing escaped. A report's has a line for each cause and for the help.
    #[cfg(feature = "alloc")]
    pub fn message(&self) -> Cow<'_, str> {
        let text = self.payload().as_str().filter(|_| !self.is_of_a_span());
        text.map_or_else(|| self.to_string().into(), Cow::Borrowed)
    }

    /// The fields of an event or an `enter`, and the `ret` or `err` of an `exit`.
    pub fn fields(&self) -> impl Iterator<Item = (&'static str, Value<'_>)> {
        self.value().fields()
    }

    /// The field of this name; `dev.name` reaches into a group.
    pub fn field(&self, name: &str) -> Option<Value<'_>> {
        name.split('.').try_fold(self.value(), Value::child)
    }

    /// The source file of the site.
    #[inline]
    pub fn file(&self) -> &'static str {
        self.site.location.file
    }

    /// The line of the site.
    #[inline]
    pub fn line(&self) -> u32 {
        self.site.location.line
    }

    /// The bare name of the function that the site stands in.
    pub fn function(&self) -> &'static str {
        self.site.function()
    }

    /// The thread's name, or its number if it has none. `None` without `std`.
    #[inline]
    pub fn thread(&self) -> Option<&str> {
        self.stamp.as_ref().map(|stamp| &*stamp.thread)
    }

    /// The rank of this process in its job.
    #[inline]
    pub fn rank(&self) -> Option<u64> {
        self.stamp.as_ref()?.rank
    }

    /// Which core, port or partition the record is about.
    #[inline]
    pub fn unit(&self) -> Option<i128> {
        self.unit_cycle.unit()
    }

    /// The simulated time.
    #[inline]
    pub fn cycle(&self) -> Option<i128> {
        self.unit_cycle.cycle()
    }

    /// The id of the span that this record begins or ends, or else of the one that it stands in.
    #[inline]
    pub fn span(&self) -> Option<u64> {
        (self.span != 0).then_some(self.span)
    }

    /// On an `enter` or `exit`, the id of the span around this one.
    #[inline]
    pub fn parent(&self) -> Option<u64> {
        (self.parent != 0).then_some(self.parent)
    }

    /// On an `exit`, the nanoseconds that the span took. `None` without `std`.
    pub fn elapsed_ns(&self) -> Option<u64> {
        self.elapsed
    }

    /// On an `exit`, how the span ended.
    pub fn outcome(&self) -> Option<Outcome> {
        self.outcome
    }

    /// The catalog code of a reported or returned error.
    pub fn code(&self) -> Option<&'static str> {
        self.code
    }

    /// How many of the site's records a limiter held back since its last one, if any.
    #[inline]
    pub fn suppressed(&self) -> Option<u64> {
        (self.suppressed != 0).then_some(self.suppressed)
    }

    #[doc(hidden)]
    #[inline]
    pub fn is_of_a_span(&self) -> bool {
        matches!(self.kind, Kind::Enter | Kind::Exit)
    }

    /// The wall clock, in nanoseconds since 1970.
    #[doc(hidden)]
    #[inline]
    pub fn wall_time(&self) -> Option<u64> {
        self.stamp.as_ref()?.wall_time()
    }

    /// The system's id of the thread, or zero if the record has no stamp.
    #[doc(hidden)]
    #[inline]
    pub fn thread_id(&self) -> u64 {
        self.stamp.as_ref().map_or(0, |stamp| stamp.tid)
    }

    /// The fields as one value. A message has none, even if its arguments are stored.
    #[doc(hidden)]
    #[inline]
    pub fn value(&self) -> Value<'_> {
        if self.kind == Kind::Message { Value::ABSENT } else { self.payload() }
    }

    /// What the site encoded: the fields, a text, or a message's arguments.
    #[doc(hidden)]
    #[inline]
    pub fn payload(&self) -> Value<'_> {
        Value::new(self.schema, &self.bytes)
    }

    /// The numbers that a record may have beside its fields, by their keys.
    #[doc(hidden)]
    #[inline]
    pub fn numbers(&self) -> [(&'static str, Option<i128>); 7] {
        [
            ("rank", self.rank().map(i128::from)),
            ("unit", self.unit()),
            ("cycle", self.cycle()),
            ("span", self.span().map(i128::from)),
            ("parent", self.parent().map(i128::from)),
            ("elapsed_ns", self.elapsed.map(i128::from)),
            ("suppressed", self.suppressed().map(i128::from)),
        ]
    }

    /// Writes the message, without making a `String` of it.
    #[doc(hidden)]
    pub fn write_message(&self, out: &mut impl TextSink) -> fmt::Result {
        let value = self.payload();
        if self.is_of_a_span() {
            let name = self.name().unwrap_or_else(|| self.function());
            [self.kind.name(), " ", name].into_iter().try_for_each(|part| out.write_str(part))?;
            if let Some(outcome) = self.outcome {
                out.write_str(" ").and_then(|()| out.write_str(outcome.name()))?;
            }
            if let Some(code) = self.code {
                write!(out, " [{code}]")?;
            }
            if value.as_str().is_none() && value.fields().next().is_none() {
                return Ok(());
            }
            out.write_str(" ")?;
        }
        match value.ty {
            Type::Group(..) => print_group(value, out),
            _ => print(value, &Spec::DEFAULT, out),
        }
    }

    /// Copies what the record borrows, so that a sink can keep it: `record.clone().into_owned()`.
    #[cfg(feature = "alloc")]
    pub fn into_owned(self) -> Record<'static> {
        let stamp =
            self.stamp.map(|stamp| Stamp { thread: stamp.thread.to_string().into(), ..stamp });
        Record { stamp, bytes: self.bytes.into_owned().into(), ..self }
    }
}

/// Prints the message, with nothing escaped.
impl Display for Record<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spec = Spec::of_formatter(f, Style::Display);
        primitives::composite(&spec, f, &|mut out| self.write_message(&mut out))?;
        #[cfg(not(feature = "hosted"))]
        f.write_str(if self.is_cut { " [cut]" } else { "" })?;
        Ok(())
    }
}

impl fmt::Debug for Record<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Record")
            .field("kind", &self.kind)
            .field("subsystem", &self.subsystem())
            .field("category", &self.category())
            .field("name", &self.name())
            .field("message", &text_of(self))
            .finish_non_exhaustive()
    }
}
