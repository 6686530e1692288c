//! From the text of a spec to checked directives.

use super::check::{Consequence, Finding};
use super::directive::{self, Directive, Include, Parsed};
use super::file::{self, LONGEST, Snapshot};
use super::index::SiteIndex;
use super::split;
use crate::{Fault, SpecError};
use std::path::{Path, PathBuf};
use tracegate_core::text::offset;

const DEEPEST: usize = 8;
/// Each file is kept in memory and read again five times a second.
const MOST_FILES: usize = 64;

/// Where a spec that must apply all or nothing comes from.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    /// The program's own defaults.
    Program,
    Call,
    /// A change to a file that is in force.
    Edit,
}

/// Reads specs, and collects their errors and warnings.
pub struct Loader<'k> {
    index: &'k SiteIndex,
    findings: Vec<(Consequence, SpecError)>,
    bytes_left: usize,
    /// The files that are being read, outermost first.
    open: Vec<PathBuf>,
    read: Vec<Snapshot>,
    pub wants_help: bool,
}

impl<'k> Loader<'k> {
    pub fn new(index: &'k SiteIndex) -> Self {
        let (findings, open, read) = (Vec::new(), Vec::new(), Vec::new());
        Self { index, findings, bytes_left: LONGEST, open, read, wants_help: false }
    }

    /// Returns the directives of `spec`, without the wrong ones.
    pub fn load(&mut self, spec: &str) -> Vec<Directive> {
        let Some(left) = self.bytes_left.checked_sub(spec.len()) else {
            let error = SpecError::new(file::TOO_LONG);
            self.findings.push(match self.open.last() {
                Some(file) => (Consequence::Wrong, error.inside(&file.display())),
                None => (Consequence::Wrong, error),
            });
            return Vec::new();
        };
        self.bytes_left = left;
        let (mut directives, mut line, mut counted) = (Vec::new(), 1, 0);
        for text in split::directives(spec) {
            line += line_ends(&spec[counted..offset(text, spec)]);
            counted = offset(text, spec);
            let (directive, finding) = self.directive(text);
            let is_wrong = matches!(finding, Some((Consequence::Wrong, _)));
            if let (Some(directive), false) = (directive, is_wrong) {
                directives.push(directive);
            }
            if let Some((consequence, fault)) = finding {
                let error = fault.within(text);
                self.findings.push(match self.open.last() {
                    Some(file) => {
                        (consequence, error.inside(&format_args!("{}:{line}", file.display())))
                    }
                    None => (consequence, error),
                });
            }
        }
        if self.open.is_empty() && directives.iter().any(Directive::may_narrow) {
            directives.insert(0, Directive::NewSpec);
        }
        directives
    }

    fn directive<'t>(&mut self, text: &'t str) -> (Option<Directive>, Option<Finding<'t>>) {
        match directive::parse(text) {
            Err(fault) => (None, Some((Consequence::Wrong, fault))),
            Ok(Parsed::Help) => {
                self.wants_help = true;
                (None, None)
            }
            Ok(Parsed::Narrow(filter, mentions)) => {
                (Some(Directive::Narrow(filter)), self.index.check_filter(&mentions, None))
            }
            Ok(Parsed::Rule(mut rule, excerpts)) => {
                let finding = self.index.check(&mut rule, &excerpts);
                (Some(Directive::Rule(rule)), finding)
            }
            Ok(Parsed::Include(typed)) => self.include(typed),
        }
    }

    fn include<'t>(&mut self, typed: &'t str) -> (Option<Directive>, Option<Finding<'t>>) {
        // A file's own paths are relative to it, and a later change of folder must not matter.
        let folder = self.open.last().and_then(|file| file.parent()).unwrap_or(Path::new(""));
        let path = std::path::absolute(folder.join(typed)).unwrap_or_else(|_| typed.into());
        let wrong = |message| (None, Some((Consequence::Wrong, Fault::new(typed, message))));
        if self.open.contains(&path) {
            return wrong("this file includes itself".into());
        }
        if self.open.len() == DEEPEST {
            return wrong(format!("`@` files nest at most {DEEPEST} deep"));
        }
        if self.read.len() == MOST_FILES {
            return wrong(format!("a spec includes at most {MOST_FILES} files"));
        }
        let include = self.file(path);
        // A file that cannot be read now is still watched.
        let finding = include.files[0].text.as_ref().err().map(|cause| {
            let consequence =
                if cause.is_missing { Consequence::NoFile } else { Consequence::Unknown };
            (consequence, Fault::new(typed, &cause.message))
        });
        (Some(Directive::Include(include)), finding)
    }

    /// Reads a spec file. If it cannot be read, it has no directives.
    pub fn file(&mut self, path: PathBuf) -> Include {
        let snapshot = file::read(path);
        let first = self.read.len();
        self.read.push(snapshot.clone());
        self.open.push(snapshot.path);
        let directives = snapshot.text.map_or(vec![], |text| self.load(&text));
        self.open.pop();
        Include { files: self.read[first..].to_vec(), directives }
    }

    /// Returns the first error, or else the warnings. It serves callers that apply all or nothing.
    pub fn strictly(&self, source: Source) -> Result<Vec<SpecError>, SpecError> {
        let mut warnings = Vec::new();
        for (consequence, error) in &self.findings {
            match consequence {
                Consequence::NoFile if source == Source::Edit => {}
                Consequence::Wrong | Consequence::Unknown | Consequence::NoFile => {
                    return Err(error.clone());
                }
                Consequence::CompiledOut if source == Source::Program => continue,
                Consequence::CompiledOut | Consequence::Warning => {}
            }
            warnings.push(error.clone());
        }
        Ok(warnings)
    }

    /// Returns errors and warnings alike. It serves the variables, whose good directives apply anyway.
    pub fn findings(&self) -> impl Iterator<Item = &SpecError> {
        self.findings.iter().map(|(_, error)| error)
    }
}

fn line_ends(text: &str) -> usize {
    text.matches(['\r', '\n']).count() - text.matches("\r\n").count()
}
