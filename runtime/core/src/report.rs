//! How the parts of a reported error are stored, and how they are read back.
//!
//! The payload holds the lines of the record's message: the heading with the error's text, a line
//! for each cause, and the error's own help. The rest is in the schema, as [`ReportDetails`].

use crate::sync::{Linked, List, StaticRef};
use crate::value::{Encoded, Encoder, ReportDetails, TraceValue, Type, Value};
use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

const CAUSE: &str = "  caused by: ";
const HELP: &str = "  help: ";

/// Schemas are never freed, so only this many hold the help of a cause, whose text can vary without
/// end. Any further one, or a longer one than this, is stored as a line.
const MOST_CAUSE_HELPS: usize = 1024;
const LONGEST_CAUSE_HELP: usize = 4096;

/// A reported error in its parts, whose texts are of type `T`.
pub struct Report<T> {
    /// The severity and the code, as in `warning[OFF0010]`.
    pub heading: T,
    pub message: T,
    pub causes: Vec<Cause<T>>,
    pub help: Option<T>,
    /// Whether the help is that of a cause, which the record's message leaves out.
    pub is_help_of_cause: bool,
    pub url: Option<&'static str>,
    pub exit_code: Option<u8>,
}

pub struct Cause<T> {
    pub code: Option<&'static str>,
    pub message: T,
}

impl Report<String> {
    /// Returns the schema and the payload of the report's record.
    pub fn into_stored(self) -> (&'static Type, Lines) {
        let mut codes: Vec<_> = self.causes.iter().map(|cause| cause.code).collect();
        codes.truncate(codes.iter().rposition(Option::is_some).map_or(0, |last| last + 1));
        let cause_help = self.help.as_deref().filter(|_| self.is_help_of_cause);
        let (schema, details) = self.schema(&codes, cause_help);

        let mut lines = alloc::vec![format!("{}: {}", self.heading, self.message)];
        lines.extend(self.causes.iter().map(|cause| format!("{CAUSE}{}", cause.message)));
        let help = self.help.filter(|_| details.cause_help.is_none());
        lines.extend(help.map(|help| format!("{HELP}{help}")));
        (schema, Lines(lines))
    }

    /// Removes what the record's message does not show, so that every such report has one schema.
    pub fn drop_details(&mut self) {
        (self.url, self.exit_code) = (None, None);
        self.help.take_if(|_| self.is_help_of_cause);
        self.causes.iter_mut().for_each(|cause| cause.code = None);
    }

    /// Finds or makes the schema with these details.
    fn schema(
        &self,
        cause_codes: &[Option<&'static str>],
        cause_help: Option<&str>,
    ) -> (&'static Type, &'static ReportDetails) {
        static SCHEMAS: List<Interned> = List::new();
        let Self { exit_code, url, .. } = *self;
        let found = SCHEMAS.iter().find(|Interned { details: it, .. }| {
            (it.exit_code, it.url, it.cause_codes, it.cause_help)
                == (exit_code, url, cause_codes, cause_help)
        });
        if let Some(found) = found {
            return (&found.schema, found.details);
        }
        let helps = SCHEMAS.iter().filter(|it| it.details.cause_help.is_some()).count();
        if cause_help.is_some_and(|it| it.len() > LONGEST_CAUSE_HELP || helps >= MOST_CAUSE_HELPS) {
            return self.schema(cause_codes, None);
        }
        let cause_codes = cause_codes.to_vec().leak();
        let cause_help = cause_help.map(|help| &*String::from(help).leak());
        let details =
            Box::leak(Box::new(ReportDetails { exit_code, url, cause_codes, cause_help }));
        let (schema, link) = (Type::Report(details), StaticRef::new(None));
        let made = Box::leak(Box::new(Interned { schema, details, link }));
        SCHEMAS.push(made);
        (&made.schema, made.details)
    }
}

impl<'a> Report<&'a str> {
    /// Reads the parts from a record's payload, if that is a report.
    pub fn from_stored(payload: Value<'a>) -> Option<Self> {
        let Type::Report(details) = payload.ty else { return None };
        let mut lines = payload.items().filter_map(Value::as_str);
        let (heading, message) = lines.next()?.split_once(": ")?;
        let (mut causes, mut help) = (Vec::new(), details.cause_help);
        for line in lines {
            if let Some(message) = line.strip_prefix(CAUSE) {
                let code = details.cause_codes.get(causes.len()).copied().flatten();
                causes.push(Cause { code, message });
            }
            help = line.strip_prefix(HELP).or(help);
        }
        let ReportDetails { url, exit_code, cause_help, .. } = **details;
        let is_help_of_cause = cause_help.is_some();
        Some(Self { heading, message, causes, help, is_help_of_cause, url, exit_code })
    }
}

/// The payload of a report. A line end inside one of its lines comes from a value.
pub struct Lines(Vec<String>);

impl TraceValue for Lines {
    const TYPE: &'static Type = &Type::Report(&ReportDetails::UNKNOWN);

    fn encode<E: Encoder>(&self, out: &mut E) -> Encoded {
        (self.0.len() as u32).encode(out)?;
        self.0.iter().try_for_each(|line| line.encode(out))
    }
}

struct Interned {
    schema: Type,
    details: &'static ReportDetails,
    link: StaticRef<Self>,
}

impl Linked for Interned {
    fn link(&self) -> &StaticRef<Self> {
        &self.link
    }
}
