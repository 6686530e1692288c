//! From the text of a spec to checked directives.

use crate::action::{Action, ParsedAction, SwitchText};
use crate::check::{Consequence, Finding};
use crate::directive::{self, Directive, Include, Parsed, Rule, Trigger};
use crate::file::{self, LONGEST, Snapshot};
use crate::index::SiteIndex;
use crate::split;
use crate::{Fault, SpecError};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use tracegate_core::text::names::same;
use tracegate_core::text::offset;

const DEEPEST: usize = 8;
/// Each file is kept in memory and read again five times a second.
const MOST_FILES: usize = 64;
/// Each trigger is tried on each site whenever the configuration changes.
const MOST_TRIGGERS: usize = 1024;

/// Which actions the user of a spec can carry out.
#[derive(Clone, Copy, PartialEq)]
pub enum Actions {
    /// A trigger is an error, as in `only=`.
    None,
    /// Only `on` and `off`, as over a stored trace.
    Switches,
    AllButDump,
    All,
}

/// Where a spec that must apply all or nothing comes from.
#[derive(Clone, Copy, PartialEq)]
pub enum SpecSource {
    /// The program's own defaults.
    Program,
    Call,
    /// A change to a file that is in force.
    Edit,
}

/// Reads specs, and collects their errors and warnings.
pub struct Loader<'k> {
    index: &'k SiteIndex,
    actions: Actions,
    triggers: usize,
    findings: Vec<(Consequence, SpecError)>,
    bytes_left: usize,
    /// The files that are being read, outermost first.
    open: Vec<PathBuf>,
    read: Vec<Snapshot>,
    pub wants_help: bool,
}

/// What a directive stands for, and its most severe fault.
type Loaded<'t> = (Vec<Directive>, Option<Finding<'t>>);

fn wrong<'t>(culprit: &'t str, message: &str) -> Loaded<'t> {
    (Vec::new(), Some((Consequence::Wrong, Fault::new(culprit, message))))
}

impl<'k> Loader<'k> {
    /// Makes a loader for specs that take no triggers.
    pub fn new(index: &'k SiteIndex) -> Self {
        Self::with_actions(index, Actions::None)
    }

    pub fn with_actions(index: &'k SiteIndex, actions: Actions) -> Self {
        let (findings, open, read, triggers, wants_help) = Default::default();
        Self { index, actions, triggers, findings, bytes_left: LONGEST, open, read, wants_help }
    }

    /// Returns the directives of `spec`, without the wrong ones.
    pub fn load(&mut self, spec: &str) -> Vec<Directive> {
        let Some(left) = self.bytes_left.checked_sub(spec.len()) else {
            self.report(Consequence::Wrong, SpecError::new(file::TOO_LONG), "");
            return Vec::new();
        };
        self.bytes_left = left;
        let (mut directives, mut line, mut counted) = (Vec::new(), 1, 0);
        for text in split::directives(spec) {
            line += line_ends(&spec[counted..offset(text, spec)]);
            counted = offset(text, spec);
            let (loaded, finding) = self.directive(text, 0);
            if !matches!(finding, Some((Consequence::Wrong, _))) {
                directives.extend(loaded);
            }
            if let Some((consequence, fault)) = finding {
                self.report(consequence, fault.within(text), &format!(":{line}"));
            }
        }
        if self.open.is_empty() && directives.iter().any(Directive::may_narrow) {
            directives.insert(0, Directive::NewSpec);
        }
        directives
    }

    /// Keeps a finding. Inside a file, it begins with the file's path and then `position`.
    fn report(&mut self, consequence: Consequence, mut error: SpecError, position: &str) {
        if let Some(file) = self.open.last() {
            error = error.inside(&format_args!("{}{position}", file.display()));
        }
        self.findings.push((consequence, error));
    }

    /// Loads a directive that is nested in `depth` actions.
    fn directive<'t>(&mut self, text: &'t str, depth: usize) -> Loaded<'t> {
        match directive::parse(text) {
            Err(fault) => (Vec::new(), Some((Consequence::Wrong, fault))),
            Ok(Parsed::Help | Parsed::Include(_)) if depth > 0 => {
                wrong(text, "`help` and `@` files cannot stand inside an action")
            }
            Ok(Parsed::Help) => {
                self.wants_help = true;
                (Vec::new(), None)
            }
            Ok(Parsed::Narrow(mut filter, mentions)) => {
                let fault = self.index.check_bare_filter(&mut filter, &mentions);
                (vec![Directive::Narrow(filter)], fault.map(|fault| (Consequence::Wrong, fault)))
            }
            Ok(Parsed::Rule(mut rule, excerpts)) => {
                let finding = self.index.check(&mut rule, &excerpts);
                let mut directives = vec![Directive::Rule(rule)];
                if same(text, "none") && !text.starts_with('-') {
                    directives.push(Directive::DropTriggers);
                }
                (directives, finding)
            }
            Ok(Parsed::Include(typed)) => self.include(typed),
            Ok(Parsed::Trigger(selection, action)) => self.trigger(text, selection, action, depth),
        }
    }

    fn trigger<'t>(
        &mut self,
        text: &'t str,
        typed: &'t str,
        ParsedAction { name, action, timing }: ParsedAction<'t>,
        depth: usize,
    ) -> Loaded<'t> {
        let from_arrow = text[typed.len()..].trim_start();
        self.triggers += 1;
        match (self.actions, &action) {
            (Actions::None, _) => {
                return wrong(from_arrow, "this spec only chooses records, and takes no trigger");
            }
            (Actions::Switches, Action::Dump { .. } | Action::Backtrace | Action::Break) => {
                let message = "this needs a running program; a stored trace takes `on` and `off`";
                return wrong(name, message);
            }
            _ if depth == DEEPEST => {
                return wrong(text, &format!("triggers nest at most {DEEPEST} deep"));
            }
            _ if self.triggers > MOST_TRIGGERS => {
                return wrong(text, &format!("a spec has at most {MOST_TRIGGERS} triggers"));
            }
            _ => {}
        }
        let (mut selected, finding) = self.directive(typed, depth + 1);
        let selection = match selected.pop() {
            Some(Directive::Rule(rule)) if rule.on => rule,
            Some(Directive::Narrow(filter)) => Rule::all(Some(filter)),
            None => return (Vec::new(), finding),
            Some(_) => {
                return wrong(typed, "a trigger watches what is selected, so this never matches");
            }
        };
        let (action, in_action) = match action {
            Action::Switch(switch) => {
                let (directives, finding) = self.switch(&switch, depth + 1);
                (Action::Switch(directives), finding)
            }
            Action::Dump { before } => {
                let fault = Fault::new(name, "there is no ring to dump; add `ring` to the outputs");
                let lacks_ring = self.actions == Actions::AllButDump;
                (Action::Dump { before }, lacks_ring.then_some((Consequence::NoRing, fault)))
            }
            Action::Backtrace => (Action::Backtrace, None),
            Action::Break => (Action::Break, None),
        };
        let text = format!("{typed} -> {}", from_arrow["->".len()..].trim_start());
        let trigger = Trigger { text, selection, action, timing, matches: 0.into() };
        (vec![Directive::Trigger(Arc::new(trigger))], worse(finding, in_action))
    }

    /// Loads the spec of `on` or `off`.
    fn switch<'t>(&mut self, switch: &SwitchText<'t>, depth: usize) -> Loaded<'t> {
        let (mut directives, mut worst) = (Vec::new(), None);
        for text in split::directives(switch.spec) {
            let (loaded, finding) =
                if switch.on { self.directive(text, depth) } else { self.turned_off(text) };
            directives.extend(loaded);
            worst = worse(worst, finding);
        }
        if directives.iter().any(Directive::may_narrow) {
            directives.insert(0, Directive::NewSpec);
        }
        (directives, worst)
    }

    /// Loads the `x` of `off(x)` as `-x`.
    fn turned_off<'t>(&self, text: &'t str) -> Loaded<'t> {
        match directive::parse(text) {
            Err(fault) => (Vec::new(), Some((Consequence::Wrong, fault))),
            Ok(Parsed::Rule(rule @ Rule { on: true, filter: None, .. }, excerpts)) => {
                let mut rule = Rule { on: false, ..rule };
                let finding = self.index.check(&mut rule, &excerpts);
                (vec![Directive::Rule(rule)], finding)
            }
            Ok(_) => {
                wrong(text, "`off` takes plain selections, as in `off(nic, rvt:tx)` or `off(all)`")
            }
        }
    }

    fn include<'t>(&mut self, typed: &'t str) -> Loaded<'t> {
        // A file's own paths are relative to it, and a later change of folder must not matter.
        let folder = self.open.last().and_then(|file| file.parent()).unwrap_or(Path::new(""));
        let path = std::path::absolute(folder.join(typed)).unwrap_or_else(|_| typed.into());
        if self.open.contains(&path) {
            return wrong(typed, "this file includes itself");
        }
        if self.open.len() == DEEPEST {
            return wrong(typed, &format!("`@` files nest at most {DEEPEST} deep"));
        }
        if self.read.len() == MOST_FILES {
            return wrong(typed, &format!("a spec includes at most {MOST_FILES} files"));
        }
        let include = self.file(path);
        // A file that cannot be read now is still watched.
        let finding = include.files[0].text.as_ref().err().map(|cause| {
            let consequence =
                if cause.is_missing { Consequence::NoFile } else { Consequence::Unknown };
            (consequence, Fault::new(typed, &cause.message))
        });
        (vec![Directive::Include(include)], finding)
    }

    /// Reads a spec file. If it cannot be read, it has no directives.
    pub fn file(&mut self, path: PathBuf) -> Include {
        let snapshot = file::read(path);
        let first = self.read.len();
        self.read.push(snapshot.clone());
        self.open.push(snapshot.path);
        let directives = snapshot.text.map_or(vec![], |text| self.load(&text));
        self.open.pop();
        Include { files: self.read[first..].to_vec(), directives, has_only_triggers: false }
    }

    /// Returns the first error, or else the warnings. This is for callers that apply all or nothing.
    pub fn strictly(&self, source: SpecSource) -> Result<Vec<SpecError>, SpecError> {
        let mut warnings = Vec::new();
        for (consequence, error) in &self.findings {
            match (consequence, source) {
                (Consequence::CompiledOut, SpecSource::Program) => {}
                (Consequence::CompiledOut | Consequence::Warning, _)
                | (Consequence::NoFile, SpecSource::Edit) => warnings.push(error.clone()),
                _ => return Err(error.clone()),
            }
        }
        Ok(warnings)
    }

    /// Returns errors and warnings alike. This is for environment variables, whose valid directives
    /// apply anyway.
    pub fn findings(&self) -> impl Iterator<Item = &SpecError> {
        let findings = self.findings.iter();
        findings.filter(|finding| finding.0 != Consequence::NoRing).map(|(_, error)| error)
    }

    /// Returns the errors for `dump` actions, which `findings` holds back because a ring may be added.
    pub fn dumps_without_ring(&self) -> impl Iterator<Item = &SpecError> {
        let findings = self.findings.iter();
        findings.filter(|finding| finding.0 == Consequence::NoRing).map(|(_, error)| error)
    }
}

/// Loads the spec in an output's `option`, such as `only`, which takes no triggers.
pub(crate) fn option_spec(
    option: &str,
    spec: &str,
    index: &SiteIndex,
) -> Result<Vec<Directive>, SpecError> {
    let mut loader = Loader::new(index);
    let directives = loader.load(spec);
    let warnings = loader.strictly(SpecSource::Program);
    warnings.map(|_| directives).map_err(|error| error.inside(&format_args!("in `{option}`")))
}

/// The more severe of two findings, or the first if they are equal in that.
fn worse<'t>(first: Option<Finding<'t>>, second: Option<Finding<'t>>) -> Option<Finding<'t>> {
    match (&first, &second) {
        (Some((earlier, _)), Some((later, _))) if later < earlier => second,
        _ => first.or(second),
    }
}

fn line_ends(text: &str) -> usize {
    text.matches(['\r', '\n']).count() - text.matches("\r\n").count()
}
