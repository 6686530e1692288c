//! How the parts of a reported error are stored, and how they are read back.
//!
//! The payload holds the lines of the record's message: the heading with the error's text, a line for
//! each cause, the origin after each of those that has one, and the error's own help. The rest is in the
//! schema, as [`ReportDetails`]. Only the console and the outputs read those, so without `std` they are
//! not kept.

use crate::value::{Buffer, Encoder, ReportDetails, Type, Value};
use core::fmt::{self, Display};
use core::panic::Location;

const CAUSE: &str = "  caused by";
const ORIGIN: &str = "    at ";
const HELP: &str = "  help: ";

static WITHOUT_DETAILS: Type = Type::Report(&ReportDetails::UNKNOWN);

/// A reported error, as a record's payload holds it.
#[derive(Clone, Copy)]
pub struct Report<'a> {
    payload: Value<'a>,
    pub details: &'static ReportDetails,
}

pub struct Cause<'a> {
    pub code: Option<&'a str>,
    pub message: &'a str,
    pub origin: Option<&'a str>,
}

impl<'a> Report<'a> {
    /// The report in a record's payload, if that is one.
    pub fn of(payload: Value<'a>) -> Option<Self> {
        if let Type::Report(details) = payload.ty { Some(Self { payload, details }) } else { None }
    }

    /// The severity with the code, as in `warning[OFF0010]`, and the error's own text.
    pub fn heading_and_message(self) -> (&'a str, &'a str) {
        let first = self.lines().next().unwrap_or_default();
        first.split_once(": ").unwrap_or(("error", first))
    }

    /// Where the error arose, as `FILE:LINE`.
    pub fn origin(self) -> Option<&'a str> {
        self.lines().nth(1)?.strip_prefix(ORIGIN)
    }

    pub fn causes(self) -> impl Iterator<Item = Cause<'a>> {
        let mut lines = self.lines().skip(1).peekable();
        // Traces of earlier releases have the codes in the schema.
        let mut stored_codes = self.details.cause_codes.iter();
        core::iter::from_fn(move || {
            let (label, message) =
                lines.find_map(|line| line.strip_prefix(CAUSE)?.split_once(": "))?;
            let code = label.strip_prefix(" [").and_then(|code| code.strip_suffix(']'));
            let stored_code = stored_codes.next().copied().flatten();
            let origin = lines.peek().and_then(|next| next.strip_prefix(ORIGIN));
            Some(Cause { code: code.or(stored_code), message, origin })
        })
    }

    /// The error's own help, or else that of a cause.
    pub fn help(self) -> Option<&'a str> {
        self.lines().skip(1).find_map(|line| line.strip_prefix(HELP)).or(self.details.cause_help)
    }

    fn lines(self) -> impl Iterator<Item = &'a str> {
        self.payload.items().filter_map(Value::as_str)
    }
}

/// Encodes a report, line by line.
pub struct ReportBuilder {
    buffer: Buffer,
    lines: u32,
    schema: &'static Type,
}

impl ReportBuilder {
    pub fn new(heading: &dyn Display, message: &str) -> Self {
        let mut builder =
            Self { buffer: Buffer::for_type(&WITHOUT_DETAILS), lines: 0, schema: &WITHOUT_DETAILS };
        let _never_refused = builder.buffer.put(&0_u32.to_le_bytes());
        builder.add_line(format_args!("{heading}: {message}"));
        builder
    }

    fn add_line(&mut self, line: fmt::Arguments<'_>) {
        self.lines += u32::from(self.buffer.put_text(line).is_ok());
        self.buffer.set_u32(0, self.lines);
    }

    pub fn add_cause(&mut self, code: Option<&str>, message: &str) {
        match code {
            Some(code) => self.add_line(format_args!("{CAUSE} [{code}]: {message}")),
            None => self.add_line(format_args!("{CAUSE}: {message}")),
        }
    }

    /// Adds the origin of the error or the cause that was added last.
    pub fn add_origin(&mut self, origin: &Location<'_>) {
        self.add_line(format_args!("{ORIGIN}{}:{}", origin.file(), origin.line()));
    }

    pub fn add_help(&mut self, help: &str) {
        self.add_line(format_args!("{HELP}{help}"));
    }

    /// Puts what the record's message does not show into the schema.
    #[cfg(feature = "std")]
    pub fn add_details(
        &mut self,
        exit_code: u8,
        url: Option<&'static str>,
        cause_help: Option<&str>,
    ) {
        use crate::sync::LeakedList;
        /// Schemas are never freed, so only this many hold the help of a cause, whose text can vary
        /// without end. Any further one, or a longer one than this, is stored as a line.
        const MOST_CAUSE_HELPS: usize = 1024;
        const LONGEST_CAUSE_HELP: usize = 4096;
        static DETAILS: LeakedList<(&ReportDetails, Type)> = LeakedList::new();

        let wanted = (Some(exit_code), url, cause_help);
        let found = DETAILS
            .iter()
            .find(|(cached, _)| (cached.exit_code, cached.url, cached.cause_help) == wanted);
        let helps = || DETAILS.iter().filter(|(cached, _)| cached.cause_help.is_some()).count();
        match (found, cause_help) {
            (Some((_, schema)), _) => self.schema = schema,
            (None, Some(help))
                if help.len() > LONGEST_CAUSE_HELP || helps() >= MOST_CAUSE_HELPS =>
            {
                self.add_help(help);
                self.add_details(exit_code, url, None);
            }
            (None, _) => {
                let cause_help = cause_help.map(|help| &*alloc::string::String::from(help).leak());
                let details =
                    ReportDetails { exit_code: Some(exit_code), url, cause_codes: &[], cause_help };
                let details = alloc::boxed::Box::leak(details.into());
                self.schema = &DETAILS.push((details, Type::Report(details))).1;
            }
        }
    }

    pub fn payload(&self) -> Value<'_> {
        self.buffer.value(self.schema)
    }
}
