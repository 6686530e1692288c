//! The parts of a record as JSON.

use super::LineBuffer;
use tracegate_core::format::Spec;
use tracegate_core::record::Record;
use tracegate_core::report::Report;
use tracegate_core::text::number::Number;
use tracegate_core::value::{Decoded, Value, print};

/// Appends JSON to a line.
pub struct Json<'a> {
    pub out: &'a mut LineBuffer,
    /// The largest integer that the file's readers hold exactly. Larger ones become strings.
    pub largest_number: u128,
}

impl<'a> Json<'a> {
    /// Writes every integer as a number.
    pub fn exact(out: &'a mut LineBuffer) -> Self {
        Self { out, largest_number: u128::MAX }
    }

    /// Appends the record's message, as a string.
    pub fn message(&mut self, record: &Record<'_>) {
        self.out.push_quoted_with(|out| _ = record.write_message(out));
    }

    /// Appends the fields of a group, as an object.
    pub fn fields(&mut self, group: Value<'_>) {
        self.out.push("{");
        for (index, (name, value)) in group.fields().enumerate() {
            self.out.push(if index == 0 { "" } else { "," });
            self.out.push_quoted(name);
            self.out.push(":");
            self.value(value);
        }
        self.out.push("}");
    }

    /// Appends a comma, a key that needs no escapes, and its text.
    pub fn text(&mut self, key: &str, text: Option<&str>) {
        self.key(key);
        self.optional_text(text);
    }

    fn optional_text(&mut self, text: Option<&str>) {
        match text {
            Some(text) => self.out.push_quoted(text),
            None => self.out.push("null"),
        }
    }

    fn texts(&mut self, key: &str, texts: &mut dyn Iterator<Item = Option<&str>>) {
        self.key(key);
        self.out.push("[");
        for (index, text) in texts.enumerate() {
            self.out.push(if index == 0 { "" } else { "," });
            self.optional_text(text);
        }
        self.out.push("]");
    }

    /// Appends the keys that only some records have, each with a comma before it.
    pub fn optional_keys(&mut self, record: &Record<'_>) {
        for (key, number) in &record.numbers() {
            if let Some(number) = *number {
                self.key(key);
                self.integer(number.into());
            }
        }
        if let Some(outcome) = record.outcome {
            self.text("outcome", Some(outcome.name()));
        }
        if record.code.is_some() {
            self.text("code", record.code);
        }
    }

    /// Appends the keys of an error, each with a comma before it. Only a report has values for them.
    #[cold]
    pub fn error_keys(&mut self, record: &Record<'_>) {
        let report = Report::of(record.payload());
        self.text("origin", report.and_then(Report::origin));
        let causes = || report.into_iter().flat_map(Report::causes);
        self.texts("causes", &mut causes().map(|cause| Some(cause.message)));
        self.texts("cause_codes", &mut causes().map(|cause| cause.code));
        self.texts("cause_origins", &mut causes().map(|cause| cause.origin));
        self.text("help", report.and_then(Report::help));
        self.text("url", report.and_then(|report| report.details.url));
        self.key("exit_code");
        match report.and_then(|report| report.details.exit_code) {
            Some(status) => self.out.push_integer(status),
            None => self.out.push("null"),
        }
    }

    /// Appends a comma and a key that needs no escapes.
    pub fn key(&mut self, key: &str) {
        self.out.push(",\"");
        self.out.push(key);
        self.out.push("\":");
    }

    pub fn value(&mut self, value: Value<'_>) {
        match value.decode() {
            Decoded::Absent | Decoded::Option(None) => self.out.push("null"),
            Decoded::Option(Some(inner)) => self.value(inner),
            Decoded::Bool(truth) => self.out.push(if truth { "true" } else { "false" }),
            Decoded::Int(number, _) => self.integer(number),
            Decoded::Pointer(address) => self.integer(Number::Natural(address.into())),
            Decoded::Duration(time) => self.integer(Number::Natural(time.as_nanos())),
            Decoded::F32(number) if number.is_finite() => {
                self.out.print(format_args!("{number:?}"))
            }
            Decoded::F64(number) if number.is_finite() => {
                self.out.print(format_args!("{number:?}"))
            }
            Decoded::Str(text) | Decoded::Text(text) => self.out.push_quoted(text),
            Decoded::Symbol(number, _, names) => match names.of(number) {
                Some(name) => self.out.push_quoted(name),
                None => self.printed(value),
            },
            Decoded::Group => self.fields(value),
            Decoded::List => {
                self.out.push("[");
                for (index, item) in value.items().enumerate() {
                    self.out.push(if index == 0 { "" } else { "," });
                    self.value(item);
                }
                self.out.push("]");
            }
            _ => self.printed(value),
        }
    }

    /// Appends the value as a text line has it, in a string.
    fn printed(&mut self, value: Value<'_>) {
        self.out.push_quoted_with(|out| _ = print(value, &Spec::DEFAULT, out));
    }

    fn integer(&mut self, number: Number) {
        match number.to::<i128>() {
            _ if number.magnitude() > self.largest_number => {
                self.out.print(format_args!("\"{number}\""));
            }
            Some(number) => self.out.push_integer(number),
            None => self.out.print(number),
        }
    }
}
