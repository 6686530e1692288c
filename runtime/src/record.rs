//! What a sink receives.

use crate::severity::Severity;
use crate::site::{Category, Place, Site, SiteKind};
use crate::value::{Type, Value};
use alloc::borrow::Cow;
use alloc::string::ToString;
use core::fmt::{self, Display};
use core::time::Duration;

/// What made a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// [`trace!`](crate::trace) or [`output!`](crate::output).
    Message,
    /// [`emit!`](crate::emit).
    Event,
    /// The start of a span.
    Enter,
    /// The end of a span.
    Exit,
    /// [`error!`](crate::error) or [`report!`](crate::report).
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

impl Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["message", "event", "enter", "exit", "error", "lost"][*self as usize])
    }
}

impl Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["returned", "panicked", "cancelled", "failed"][*self as usize])
    }
}

/// One message, event or end of a span.
///
/// The accessors are the keys of the `jsonl` output. Nothing is formatted until
/// [`message`](Self::message) is called.
#[derive(Clone)]
pub struct Record<'a> {
    pub(crate) site: &'static Site,
    pub(crate) kind: Kind,
    pub(crate) category: Option<&'static Category>,
    pub(crate) severity: Severity,
    pub(crate) place: Place,
    pub(crate) suppressed: u64,
    /// The span that this record begins, ends or stands in. Ids start at 1.
    pub(crate) span: u64,
    pub(crate) parent: u64,
    /// In nanoseconds, on an exit.
    pub(crate) elapsed: Option<u64>,
    pub(crate) outcome: Option<Outcome>,
    pub(crate) code: Option<&'static str>,
    pub(crate) stamp: Option<Stamp<'a>>,
    pub(crate) schema: &'static Type,
    pub(crate) bytes: Cow<'a, [u8]>,
}

/// When and by whom a record was made. Without `std` there is none.
#[derive(Clone)]
pub(crate) struct Stamp<'a> {
    /// The system's monotonic clock, in nanoseconds.
    pub uptime: u64,
    /// The wall clock when that one read zero, in nanoseconds since 1970.
    pub boot: u64,
    pub thread: Cow<'a, str>,
    #[cfg(feature = "std")]
    pub tid: u64,
    pub rank: Option<u64>,
}

impl Stamp<'_> {
    /// In nanoseconds since 1970.
    #[inline(always)]
    pub(crate) fn wall_time(&self) -> u64 {
        self.boot.wrapping_add(self.uptime)
    }
}

impl<'a> Record<'a> {
    #[inline(always)]
    pub(crate) fn new(site: &'static Site, kind: Kind, value: Value<'a>) -> Self {
        Self {
            site,
            kind,
            category: None,
            severity: match site.form {
                SiteKind::Output => Severity::Info,
                SiteKind::Error => Severity::Error,
                _ => Severity::Debug,
            },
            place: Place::NONE,
            suppressed: 0,
            span: 0,
            parent: 0,
            elapsed: None,
            outcome: None,
            code: None,
            stamp: None,
            schema: value.ty,
            bytes: Cow::Borrowed(value.bytes()),
        }
    }

    pub(crate) fn set_category(&mut self, category: Option<&'static Category>) {
        self.category = category;
        self.severity = category.map_or(self.severity, |category| category.severity);
    }

    /// The wall-clock time, since 1970. `None` without `std`.
    pub fn time(&self) -> Option<Duration> {
        self.stamp.as_ref().map(|stamp| Duration::from_nanos(stamp.wall_time()))
    }

    /// What made the record.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// The subsystem's name; for a site with none, the crate's.
    pub fn subsystem(&self) -> &'static str {
        self.site.metadata().subsystem_name()
    }

    /// The category's name. Of several, the first that is on.
    pub fn category(&self) -> Option<&'static str> {
        self.category.map(|category| category.name)
    }

    /// The name of the event or span.
    pub fn name(&self) -> Option<&'static str> {
        self.site.metadata().name.or(self.category().filter(|_| self.is_of_a_span()))
    }

    /// The category's severity, or a reported error's.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// The text, with nothing escaped. A report's has a line for each cause and for the help.
    pub fn message(&self) -> Cow<'_, str> {
        match self.value().as_str().filter(|_| !self.is_of_a_span()) {
            Some(text) => Cow::Borrowed(text),
            None => Cow::Owned(self.text().to_string()),
        }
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
    pub fn file(&self) -> &'static str {
        self.site.location.file
    }

    /// The line of the site.
    pub fn line(&self) -> u32 {
        self.site.location.line
    }

    /// The bare name of the function that the site stands in.
    pub fn function(&self) -> &'static str {
        self.site.function()
    }

    /// The thread's name, or its number if it has none. `None` without `std`.
    pub fn thread(&self) -> Option<&str> {
        self.stamp.as_ref().map(|stamp| &*stamp.thread)
    }

    /// The rank of this process in its job.
    pub fn rank(&self) -> Option<u64> {
        self.stamp.as_ref()?.rank
    }

    /// Which core, port or partition the record is about.
    pub fn unit(&self) -> Option<i128> {
        self.place.unit()
    }

    /// The simulated time.
    pub fn cycle(&self) -> Option<i128> {
        self.place.cycle()
    }

    /// The id of the span that this record begins or ends, or else of the one that it stands in.
    pub fn span(&self) -> Option<u64> {
        (self.span != 0).then_some(self.span)
    }

    /// On an `enter` or `exit`, the id of the span around this one.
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
    pub fn suppressed(&self) -> Option<u64> {
        (self.suppressed != 0).then_some(self.suppressed)
    }

    pub(crate) fn is_of_a_span(&self) -> bool {
        matches!(self.kind, Kind::Enter | Kind::Exit)
    }

    #[inline]
    pub(crate) fn value(&self) -> Value<'_> {
        Value::new(self.schema, &self.bytes)
    }

    /// The numbers that a record may have beside its fields, by their keys.
    #[cfg(feature = "std")]
    pub(crate) fn numbers(&self) -> [(&'static str, Option<i128>); 7] {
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

    /// The message, to be written with no copy.
    pub(crate) fn text(&self) -> impl Display {
        Text(self)
    }

    #[cfg(feature = "std")]
    pub(crate) fn to_owned(&self) -> Record<'static> {
        let stamp = self.stamp.as_ref();
        Record {
            stamp: stamp.map(|stamp| Stamp { thread: stamp.thread.to_string().into(), ..*stamp }),
            bytes: self.bytes.to_vec().into(),
            ..*self
        }
    }
}

struct Text<'r, 'a>(&'r Record<'a>);

impl Display for Text<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (record, value) = (self.0, self.0.value());
        if let Type::List(_) = value.ty {
            for (at, line) in value.items().enumerate() {
                write!(f, "{}{line}", if at == 0 { "" } else { "\n" })?;
            }
            return Ok(());
        }
        if !record.is_of_a_span() {
            return value.fmt(f);
        }
        write!(f, "{} {}", record.kind, record.name().unwrap_or(record.function()))?;
        if let Some(outcome) = record.outcome {
            write!(f, " {outcome}")?;
        }
        if let Some(code) = record.code {
            write!(f, " [{code}]")?;
        }
        if value.as_str().is_some() || value.fields().next().is_some() {
            write!(f, " {value}")?;
        }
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
            .field("message", &self.message())
            .finish_non_exhaustive()
    }
}
