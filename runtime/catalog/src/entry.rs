//! The static description of one error or message.

use core::fmt;
use tracegate_core::severity::Severity;
use tracegate_core::text::{Text, text_of};

/// What a catalog knows of one variant, or of a struct, without having a value of it.
#[derive(PartialEq, Eq, Hash)]
pub struct Entry(EntryFields);

/// The content of an [`Entry`], with public fields so that generated code can build it.
#[doc(hidden)]
#[derive(PartialEq, Eq, Hash)]
pub struct EntryFields {
    pub code: Option<&'static str>,
    pub number: Option<u32>,
    pub name: &'static str,
    pub template: &'static str,
    pub help: Option<&'static str>,
    pub explanation: Option<&'static str>,
    pub url: Option<&'static str>,
    pub severity: Severity,
    pub exit_code: u8,
    /// Whether `#[catalog]` gave any of the above.
    pub annotated: bool,
}

impl EntryFields {
    pub const fn into_entry(self) -> Entry {
        Entry(self)
    }
}

impl Entry {
    /// The prefix and the number in at least four digits, as in `OFF0038`.
    pub const fn code(&self) -> Option<&'static str> {
        self.0.code
    }

    /// The number that `code = …` gave. In a message catalog with no codes, the discriminant.
    pub const fn number(&self) -> Option<u32> {
        self.0.number
    }

    /// The name of the variant or struct.
    pub const fn name(&self) -> &'static str {
        self.0.name
    }

    /// The message as written, with its placeholders. Empty if a function writes the message.
    pub const fn template(&self) -> &'static str {
        self.0.template
    }

    /// The help as written. [`Catalog::help`](super::Catalog::help) fills its placeholders in.
    pub const fn help(&self) -> Option<&'static str> {
        self.0.help
    }

    /// The doc comment.
    pub const fn explanation(&self) -> Option<&'static str> {
        self.0.explanation
    }

    /// What `url = …` gave on the variant or else on its type, with the code filled in.
    pub const fn url(&self) -> Option<&'static str> {
        self.0.url
    }

    /// What `severity = …` gave; otherwise `Error` for an error and `Info` for a message.
    pub const fn severity(&self) -> Severity {
        self.0.severity
    }

    /// The exit status that `exit_code = …` gave; otherwise 1.
    pub const fn exit_code(&self) -> u8 {
        self.0.exit_code
    }

    pub(super) const fn is_annotated(&self) -> bool {
        self.0.annotated
    }

    /// The entry's code, or its name if it has no code.
    pub(super) fn key(&self) -> &'static str {
        self.code().unwrap_or(self.name())
    }

    /// The text that a report prints before the message, as in `warning[OFF0010]`.
    pub(super) fn heading(&self) -> Text {
        let label = match self.severity() {
            Severity::Warn => "warning",
            other => other.name(),
        };
        self.code().map_or_else(|| text_of(label), |code| text_of(format_args!("{label}[{code}]")))
    }
}

impl fmt::Debug for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Entry")
            .field("code", &self.code())
            .field("name", &self.name())
            .field("template", &self.template())
            .finish_non_exhaustive()
    }
}
