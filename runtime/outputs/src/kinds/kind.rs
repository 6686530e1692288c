//! What the table of outputs knows of each kind.

use crate::opener::Opener;
use crate::output::Output;
use std::io;
use std::sync::Arc;
use tracegate_spec::outputs::{Grammar, Target};

pub(crate) type Opened = io::Result<Arc<dyn Output>>;

pub(crate) struct OutputKind {
    pub grammar: Grammar,
    /// Opens a target whose path has its placeholders filled in.
    pub open: fn(&Target, &mut Opener) -> Opened,
    /// Whether all ranks share the path, because each makes a folder of its own under it.
    pub shares_path: bool,
}

impl OutputKind {
    pub const fn new(grammar: Grammar, open: fn(&Target, &mut Opener) -> Opened) -> Self {
        Self { grammar, open, shares_path: false }
    }

    /// Lets a bare path with this ending mean this kind.
    pub const fn for_ending(mut self, ending: &'static str) -> Self {
        self.grammar.ending = Some(ending);
        self
    }
}
