//! The tracing macros: in this program with `Capture`, and in the crates under `crates/callers`.

mod callers;
mod categories;
mod conditions;
mod corpus;
mod errors;
mod evaluation;
mod events;
mod fields;
mod fixtures;
mod inside_macros;
mod libraries;
mod messages;
mod origins;
mod parents;
mod places;
mod removal;
mod spans;
mod stored_arguments;
mod tasks;
