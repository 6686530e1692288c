//! The declaration of an event or a span, as a trace describes it.

use std::fmt;
use tracegate_core::site::Metadata;
use tracegate_core::value::Type;

/// An event or a span that a traced program has.
#[derive(Clone, Copy)]
pub struct Event {
    #[doc(hidden)]
    pub metadata: &'static Metadata,
}

impl Event {
    /// The name of its subsystem.
    pub fn subsystem(&self) -> &'static str {
        self.metadata.subsystem_name()
    }

    /// Its own name.
    pub fn name(&self) -> &'static str {
        self.metadata.name.unwrap_or_default()
    }

    /// The name of each field, and its type in words that are for people and may change.
    pub fn fields(&self) -> impl Iterator<Item = (&'static str, String)> + use<> {
        let fields =
            self.metadata.fields.fields().iter().filter(|field| !matches!(field.ty, Type::Absent));
        fields.map(|field| (field.name, field.ty.to_string()))
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Event({}:{})", self.subsystem(), self.name())
    }
}
