//! Choosing, from the program, what the environment variables choose.

use crate::engine;
use std::string::String;
use tracegate_core::spec_error::SpecError;

/// Applies a spec on top of what is in force, in all threads.
///
/// # Errors
///
/// If any directive is wrong or selects nothing. Then none of them applies.
///
/// ```
/// use tracegate::{Categories, configure};
///
/// #[derive(Categories)]
/// enum Nic { Info, Pkt }
///
/// configure("nic:pkt")?;
/// let error = configure("nic:info, nic:ptk").unwrap_err();
/// assert!(error.to_string().contains("the nearest is `pkt`"));
/// assert_eq!(Nic::mask(), Nic::Pkt.into());
/// # Ok::<(), tracegate::SpecError>(())
/// ```
pub fn configure(spec: &str) -> Result<(), SpecError> {
    engine::configure(spec)
}

/// Replaces the outputs with a list in the syntax of `TRACEGATE_OUT`. An empty list means none.
///
/// Outputs that stay in the list stay open. One that cannot be opened says so on stderr, and its
/// records go there.
///
/// # Errors
///
/// If the list is malformed. Then nothing changes.
///
/// ```
/// tracegate::set_output("stderr[buffered], ring[last=1M]")?;
/// assert!(tracegate::set_output("ring[last=lots]").is_err());
/// # Ok::<(), tracegate::SpecError>(())
/// ```
pub fn set_output(list: &str) -> Result<(), SpecError> {
    engine::set_output(list)
}

/// Replaces the layout of text with one in the syntax of `TRACEGATE_LINE`, whatever that says.
///
/// # Errors
///
/// If the layout is malformed. Then nothing changes.
///
/// ```
/// tracegate::set_line("{cycle:>10} {message}")?;
/// assert!(tracegate::set_line("{cylce}").is_err());
/// # Ok::<(), tracegate::SpecError>(())
/// ```
pub fn set_line(layout: &str) -> Result<(), SpecError> {
    engine::set_line(layout)
}

/// Lists what the program can trace, for a flag of its own. This is what `TRACEGATE=help` prints,
/// without the syntax and with every value of each enum.
///
/// ```
/// #[derive(tracegate::Categories)]
/// enum Nic { Info, Pkt }
///
/// assert!(tracegate::help().contains("pkt") && !tracegate::help().contains("TRACEGATE_OUT"));
/// ```
pub fn help() -> String {
    engine::help()
}

/// Sets this process's rank, whatever a launcher's variable says. Call it before the first site
/// runs, or files that are open by then are left behind under their old names.
pub fn set_rank(rank: u64) {
    engine::edit_identity(|identity| identity.rank = Some(rank));
}

/// Sets what `{job}` stands for in layouts and paths.
pub fn set_job(job: impl Into<String>) {
    let job = Some(job.into());
    engine::edit_identity(|identity| identity.job = job);
}

/// Sets what `{process}` stands for in layouts. It starts as the program's file name.
pub fn set_process_name(name: impl Into<String>) {
    let name = Some(name.into());
    engine::edit_identity(|identity| identity.process = name);
}

/// A program's own settings, which its user's environment overrides.
///
/// ```
/// #[derive(tracegate::Categories)]
/// enum Nic { Info, Pkt }
///
/// tracegate::Defaults::new().spec("nic:info").output("stdout").line("sim").init()?;
/// # Ok::<(), tracegate::SpecError>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use = "defaults apply only when `init` is called"]
pub struct Defaults {
    spec: String,
    output: Option<String>,
    line: Option<String>,
    rank: Option<u64>,
}

impl Defaults {
    /// No settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// A spec that applies before `TRACEGATE` and the subsystems' own variables.
    pub fn spec(self, spec: impl Into<String>) -> Self {
        Self { spec: spec.into(), ..self }
    }

    /// The outputs, unless `TRACEGATE_OUT` is set.
    pub fn output(self, list: impl Into<String>) -> Self {
        Self { output: Some(list.into()), ..self }
    }

    /// The layout of all lines, unless `TRACEGATE_LINE` is set.
    pub fn line(self, layout: impl Into<String>) -> Self {
        Self { line: Some(layout.into()), ..self }
    }

    /// The rank, unless a launcher or [`set_rank`] gives one.
    pub fn rank(self, rank: u64) -> Self {
        Self { rank: Some(rank), ..self }
    }

    /// Puts the settings in place of any earlier defaults. Call it before the first site runs.
    ///
    /// # Errors
    ///
    /// If one of them is wrong. Then none applies.
    pub fn init(self) -> Result<(), SpecError> {
        engine::set_defaults(&self.spec, self.output.as_deref(), self.line.as_deref(), self.rank)
    }
}
