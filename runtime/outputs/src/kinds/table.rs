//! The table of all kinds of output.

use super::{OutputKind, jsonl, test, text};
use tracegate_spec::outputs::{self, Request};
use tracegate_spec::{SiteIndex, SpecError};

/// The row of a kind that needs a feature. Without the feature, the parser refuses the kind.
macro_rules! needing {
    ($feature:literal, $module:ident $(, $ending:literal)?) => {{
        #[cfg(feature = $feature)]
        let kind = super::$module::KIND;
        #[cfg(not(feature = $feature))]
        let kind = {
            let grammar = outputs::Grammar::new(stringify!($module), outputs::PathRule::Optional, &[]);
            let open = |_: &_, _: &mut _| Err(std::io::ErrorKind::Unsupported.into());
            OutputKind::new(outputs::Grammar { lacks: Some($feature), ..grammar }, open)
        };
        kind$(.for_ending($ending))?
    }};
}

static KINDS: &[OutputKind] = &[
    text::STDERR,
    text::STDOUT,
    text::FILE,
    jsonl::KIND.for_ending("jsonl"),
    needing!("recorders", ctf, "ctf"),
    needing!("recorders", ring),
    needing!("recorders", chrome, "json"),
    needing!("recorders", summary),
    needing!("recorders", hist),
    needing!("log", log),
    needing!("tracing", tracing),
    test::KIND,
];

/// Parses a list in the syntax of `TRACEGATE_OUT`, and returns each entry or what is wrong with it.
pub fn parse(list: &str, index: &SiteIndex) -> Vec<Result<Request, SpecError>> {
    outputs::parse(list, &Vec::from_iter(KINDS.iter().map(|kind| kind.grammar)), index)
}

/// The kind that has this name in its grammar.
pub(crate) fn find(name: &str) -> &'static OutputKind {
    KINDS.iter().find(|kind| kind.grammar.name == name).unwrap_or(&KINDS[0])
}

/// Locks what outputs share across the process. A `fork` holds this, so that the child does not
/// inherit a lock that another thread has.
pub fn lock_shared_state() -> Box<dyn std::any::Any> {
    Box::new((
        tracegate_os::clock::lock_clocks(),
        #[cfg(feature = "recorders")]
        crate::recorder::lock_classes(),
        #[cfg(feature = "tracing")]
        super::tracing::lock_callsites(),
    ))
}
