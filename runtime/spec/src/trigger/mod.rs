//! Triggers at work, for a live program and a stored trace alike.
//!
//! A site's `Watch`es say which triggers a record matches. Each trigger counts its matches, and says
//! which to act on. An action with `after=N` stays in a `Waiting` queue until it is due. Whoever
//! delivers the records then carries it out; `SwitchedRules` does so for `on` and `off`.

mod counts;
mod switched;
mod waiting;
mod watch;

pub use super::action::Action;
pub use super::directive::Trigger;
pub use counts::keep_counts;
pub use switched::SwitchedRules;
pub use waiting::{MOST_WAITING, Waiting};
pub use watch::Watch;
