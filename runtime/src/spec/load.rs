//! From the text of a spec to checked directives.

use super::check::{Finding, Weight};
use super::directive::{self, Directive, Include, Parsed};
use super::file::{self, Reading};
use super::known::Known;
use super::{Fault, SpecError, split};
use crate::text::offset;
use std::path::{Path, PathBuf};
use std::vec::Vec;
use std::{format, vec};

/// The most bytes in a spec, with all the files that it includes.
pub(super) const LONGEST: usize = 64 * 1024;
const DEEPEST: usize = 8;
/// Each file is kept in memory and read again five times a second.
const MOST_FILES: usize = 64;

/// Where a spec that must apply all or nothing comes from.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Source {
    /// The program's own defaults.
    Program,
    Call,
    /// A change to a file that is in force.
    Edit,
}

/// Reads specs, and collects what there is to say about them.
pub(crate) struct Loader<'k> {
    known: &'k Known,
    findings: Vec<(Weight, SpecError)>,
    bytes_left: usize,
    /// The files that are being read, outermost first.
    open: Vec<PathBuf>,
    read: Vec<Reading>,
    pub wants_help: bool,
}

impl<'k> Loader<'k> {
    pub(crate) fn new(known: &'k Known) -> Self {
        let (findings, open, read) = (Vec::new(), Vec::new(), Vec::new());
        Self { known, findings, bytes_left: LONGEST, open, read, wants_help: false }
    }

    /// The directives of `spec`, without the wrong ones.
    pub(crate) fn load(&mut self, spec: &str) -> Vec<Directive> {
        let Some(left) = self.bytes_left.checked_sub(spec.len()) else {
            let error = SpecError::new(file::TOO_LONG);
            self.findings.push(match self.open.last() {
                Some(file) => (Weight::Wrong, error.inside(&file.display())),
                None => (Weight::Wrong, error),
            });
            return Vec::new();
        };
        self.bytes_left = left;
        let (mut directives, mut line, mut counted) = (Vec::new(), 1, 0);
        for text in split::directives(spec) {
            line += line_ends(&spec[counted..offset(text, spec)]);
            counted = offset(text, spec);
            let (directive, finding) = self.directive(text);
            let is_wrong = matches!(finding, Some((Weight::Wrong, _)));
            if let (Some(directive), false) = (directive, is_wrong) {
                directives.push(directive);
            }
            if let Some((weight, fault)) = finding {
                let error = fault.within(text);
                self.findings.push(match self.open.last() {
                    Some(file) => {
                        (weight, error.inside(&format_args!("{}:{line}", file.display())))
                    }
                    None => (weight, error),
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
            Err(fault) => (None, Some((Weight::Wrong, fault))),
            Ok(Parsed::Help) => {
                self.wants_help = true;
                (None, None)
            }
            Ok(Parsed::Narrow(filter, mentions)) => {
                (Some(Directive::Narrow(filter)), self.known.check_filter(&mentions, None))
            }
            Ok(Parsed::Rule(mut rule, places)) => {
                let finding = self.known.check(&mut rule, &places);
                (Some(Directive::Rule(rule)), finding)
            }
            Ok(Parsed::Include(typed)) => self.include(typed),
        }
    }

    fn include<'t>(&mut self, typed: &'t str) -> (Option<Directive>, Option<Finding<'t>>) {
        // A file's own paths are relative to it, and a later change of folder must not matter.
        let folder = self.open.last().and_then(|file| file.parent()).unwrap_or(Path::new(""));
        let path = std::path::absolute(folder.join(typed)).unwrap_or_else(|_| typed.into());
        let wrong = |message| (None, Some((Weight::Wrong, Fault::new(typed, message))));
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
        // One that cannot be read now is still watched.
        let finding = include.files[0].text.as_ref().err().map(|cause| {
            let weight = if cause.is_missing { Weight::NoFile } else { Weight::Unknown };
            (weight, Fault::new(typed, &cause.message))
        });
        (Some(Directive::Include(include)), finding)
    }

    /// Reads a spec file. If it cannot be read, it has no directives.
    pub(crate) fn file(&mut self, path: PathBuf) -> Include {
        let reading = file::read(path);
        let first = self.read.len();
        self.read.push(reading.clone());
        self.open.push(reading.path);
        let directives = reading.text.map_or(vec![], |text| self.load(&text));
        self.open.pop();
        Include { files: self.read[first..].to_vec(), directives }
    }

    /// For all-or-nothing callers: the first error, or else the warnings.
    pub(crate) fn strictly(&self, source: Source) -> Result<Vec<SpecError>, SpecError> {
        let mut warnings = Vec::new();
        for (weight, error) in &self.findings {
            match weight {
                Weight::NoFile if source == Source::Edit => {}
                Weight::Wrong | Weight::Unknown | Weight::NoFile => return Err(error.clone()),
                Weight::CompiledOut if source == Source::Program => continue,
                Weight::CompiledOut | Weight::Warning => {}
            }
            warnings.push(error.clone());
        }
        Ok(warnings)
    }

    /// For the environment: everything, errors and warnings alike.
    pub(crate) fn findings(&self) -> impl Iterator<Item = &SpecError> {
        self.findings.iter().map(|(_, error)| error)
    }
}

fn line_ends(text: &str) -> usize {
    let (mut count, mut previous) = (0, 0);
    for &byte in text.as_bytes() {
        count += usize::from(byte == b'\r' || (byte == b'\n' && previous != b'\r'));
        previous = byte;
    }
    count
}
