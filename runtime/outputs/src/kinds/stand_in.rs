//! The *stand-in*: a fallback for an output that cannot be opened.

use super::Text;
use crate::encoding::LineOptions;
use crate::opener::Opener;
use crate::output::Output;
use std::io;
use std::sync::Arc;
use tracegate_os as os;
use tracegate_os::file::Stream;
use tracegate_spec::outputs::Target;

/// Tells the user of the failure, and returns an output on stderr that keeps to the target's `last`.
pub(crate) fn stand_in(target: &Target, cause: &io::Error, opener: &Opener) -> Arc<dyn Output> {
    let path = target.path.as_deref().unwrap_or_default().escape_debug();
    let notice = |outcome| os::print_notice(format_args!("cannot open {path}: {cause}; {outcome}"));
    #[cfg(feature = "recorders")]
    if let Some(last) = target.last {
        notice("its newest records go to stderr when it ends");
        return super::ring::stand_in(last, opener);
    }
    notice("its records go to stderr");
    Arc::new(Text::new(opener.stream(Stream::Stderr, false), LineOptions::default()))
}
