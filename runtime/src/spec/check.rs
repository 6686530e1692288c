//! Checking a directive against what the program has.

use super::directive::{Places, Rule, Selector};
use super::filter::{self, Mention};
use super::known::{self, Known, Subject};
use super::{Fault, mask::Term, rules};
use crate::registry;
use crate::site::Subsystem;
use crate::site::subsystem::TRACING;
use crate::text::glob::{is_pattern, selects};
use crate::text::names::{nearest, same};
use core::ops::RangeInclusive;
use std::format;
use std::string::String;
use std::vec::Vec;

/// What follows from a fault.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Weight {
    /// The directive is dropped.
    Wrong,
    /// It selects nothing yet. The environment's is kept for sites that appear later.
    Unknown,
    /// Its file does not exist, which is as good as empty once the spec is in force.
    NoFile,
    /// It applies.
    Warning,
    /// It applies, to something that is not there. Expected of a program's own defaults.
    CompiledOut,
}

pub(super) type Finding<'t> = (Weight, Fault<'t>);

impl Known {
    /// Settles what a bare name means, and returns the worst that there is to say of the rule.
    pub(super) fn check<'t>(&self, rule: &mut Rule, places: &Places<'t>) -> Option<Finding<'t>> {
        if let Selector::Bare(typed) = &rule.selector {
            if !is_pattern(typed) && self.has_subsystem(typed, same) {
                rule.selector = Selector::Subsystem(typed.clone());
            }
        }
        let mut subsystems = self.subsystems.clone();
        subsystems.retain(|subsystem| rule.selector.covers(subsystem.name));
        let mut warning = None;
        for (term, text) in rule.mask.as_deref().unwrap_or_default().iter().zip(&places.terms) {
            match (term, term.check(text, &subsystems)) {
                (Term::Name(_), Some(fault)) => return Some((Weight::Wrong, fault)),
                (Term::Name(_), None) if subsystems.is_empty() && self.is_a_crate(places.head) => {
                    let advice =
                        format!("`{0}` has no categories; write `{0}` or `-{0}`", places.head);
                    return Some((Weight::Wrong, Fault::new(text, advice)));
                }
                (_, fault) => warning = warning.or(fault.map(|fault| (Weight::Warning, fault))),
            }
        }
        if let Some(fault) = self.compiled_out(rule, places) {
            return Some((Weight::CompiledOut, fault));
        }
        if !TRACING || !registry::EXISTS {
            return warning;
        }
        if let Some(fault) = self.unknown(rule, places) {
            return Some((Weight::Unknown, fault));
        }
        self.check_filter(&places.mentions, Some(rule)).or(warning)
    }

    /// Whether `name` is only the subsystem of a crate's sites that have no category.
    fn is_a_crate(&self, name: &str) -> bool {
        self.subjects.iter().any(|Subject { metadata, .. }| {
            metadata.subsystem().is_none() && same(name, metadata.subsystem_name())
        })
    }

    /// What someone meant who wrote `typed` out of habit from elsewhere.
    fn meant(&self, typed: &str) -> Option<String> {
        let is_among = |words: &[&str]| words.iter().any(|word| same(typed, word));
        let is_member = |(subsystem, name): &(&str, &str)| {
            self.member_names(subsystem).iter().any(|known| same(name, known))
        };
        if is_among(&["1", "on", "true", "error", "warn", "info", "debug", "trace"]) {
            Some("all".into())
        } else if is_among(&["0", "off", "false"]) {
            Some("none".into())
        } else if let Some((subsystem, name)) =
            typed.split_once("::").or(typed.split_once('.')).filter(is_member)
        {
            Some(format!("{subsystem}:{name}"))
        } else {
            (!typed.ends_with(".rs") && std::path::Path::new(typed).is_file())
                .then(|| format!("@{typed}"))
        }
    }

    /// Checks a filter against the fields of the sites that `rule` selects, or else of all.
    pub(super) fn check_filter<'t>(
        &self,
        mentions: &[Mention<'t>],
        rule: Option<&Rule>,
    ) -> Option<Finding<'t>> {
        if mentions.is_empty() || !TRACING || !registry::EXISTS {
            return None;
        }
        let (mut schemas, mut may_be_any) = (Vec::new(), false);
        for subject in &self.subjects {
            if rule.is_none_or(|rule| selects_subject(rule, *subject)) {
                schemas.push(subject.metadata.fields);
                may_be_any |= subject.is_unbound();
            }
        }
        // Until an `emit!` has run, its event could be any.
        if may_be_any {
            for event in known::events() {
                schemas.push(event.fields);
            }
        }
        let fault = mentions.iter().find_map(|mention| filter::check(mention, &schemas))?;
        Some((Weight::Wrong, fault))
    }

    fn compiled_out<'t>(&self, rule: &Rule, places: &Places<'t>) -> Option<Fault<'t>> {
        if !rule.on {
            return None;
        }
        if !TRACING {
            return Some(Fault::new(places.head, "tracing was compiled out of this program"));
        }
        let mut named = self.subsystems.clone();
        named.retain(|subsystem| same(places.head, subsystem.name));
        if !named.is_empty() && named.iter().all(|subsystem| !subsystem.kept) {
            return Some(Fault::new(places.head, "this subsystem was compiled out"));
        }
        // Each word on its own: `nic` and `nic=0xff` name no category.
        let words = match &rule.selector {
            Selector::Subsystem(_) => &places.terms[..],
            Selector::Member { .. } => core::slice::from_ref(&places.tail),
            Selector::Bare(_) => core::slice::from_ref(&places.head),
            _ => &[],
        };
        let is_bare = matches!(rule.selector, Selector::Bare(_));
        let subsystems = if is_bare { &self.subsystems } else { &named };
        let word = words.iter().find(|word| names_only_removed(word, subsystems))?;
        Some(Fault::new(word, "this category was compiled out"))
    }

    fn unknown<'t>(&self, rule: &Rule, places: &Places<'t>) -> Option<Fault<'t>> {
        let selects_any = self.subsystems.iter().any(|subsystem| rule.edit(subsystem).0 != 0)
            || self.subsystem_names().iter().any(|name| rule.selector.covers(name))
            || self.subjects.iter().any(|subject| rule.singles_out(*subject));
        if selects_any {
            return None;
        }
        let Places { head, tail, .. } = *places;
        if let Some(meant) = self.meant(head).filter(|_| tail.is_empty() && rule.mask.is_none()) {
            return Some(Fault::new(
                head,
                format!("this selects nothing; did you mean `{meant}`?"),
            ));
        }
        Some(match &rule.selector {
            Selector::All | Selector::Enum(_) => return None,
            Selector::Member { .. } if self.has_subsystem(head, selects) => {
                Fault::new(tail, format!("`{head}` has no such category, event or span"))
                    .nearest(nearest(tail, &self.member_names(head)))
            }
            Selector::Member { .. } | Selector::Subsystem(_) => {
                Fault::new(head, "no such subsystem").nearest(nearest(head, self.subsystem_names()))
            }
            Selector::Bare(_) => {
                let mut names = self.subsystem_names().to_vec();
                names.append(&mut self.member_names("*"));
                names.extend_from_slice(&["all", "none", "help"]);
                Fault::new(head, "no subsystem, category, event or span has this name")
                    .nearest(nearest(head, &names))
            }
            Selector::File { path, lines } => self.unknown_in_file(path, lines, places),
            Selector::Module(_) => {
                let mut modules = Vec::new();
                for at in self.locations() {
                    modules.push(at.module);
                }
                Fault::new(head, "no site is in such a module").nearest(nearest(head, &modules))
            }
        })
    }

    fn unknown_in_file<'t>(
        &self,
        path: &str,
        lines: &RangeInclusive<u32>,
        &Places { head, tail, .. }: &Places<'t>,
    ) -> Fault<'t> {
        let distance = |line: u32| line.abs_diff(*lines.start());
        let (mut closest, mut files) = (None, Vec::new());
        for at in self.locations() {
            files.push(last_steps(at.file, path.matches('/').count()));
            if rules::is_in_file(at, path)
                && closest.is_none_or(|line| distance(at.line) < distance(line))
            {
                closest = Some(at.line);
            }
        }
        match closest {
            Some(line) => {
                Fault::new(tail, "no site begins on these lines").nearest(Some(&format!("{line}")))
            }
            None => Fault::new(head, "no site is in such a file").nearest(nearest(head, &files)),
        }
    }
}

/// Whether `word` names categories of `subsystems`, and all of those were compiled out.
fn names_only_removed(word: &str, subsystems: &[&Subsystem]) -> bool {
    let number = if let Ok(Term::Number(number)) = Term::parse(word) { Some(number) } else { None };
    let (mut names_any, mut names_kept) = (false, false);
    for subsystem in subsystems {
        for category in subsystem.categories {
            if Some(category.number) == number || category.answers_to(word, same) {
                (names_any, names_kept) = (true, names_kept || category.kept);
            }
        }
    }
    names_any && !names_kept
}

/// The file's name, and `folders` of the folders above it.
fn last_steps(path: &str, folders: usize) -> &str {
    path.rmatch_indices(['/', '\\']).nth(folders).map_or(path, |(at, _)| &path[at + 1..])
}

fn selects_subject(rule: &Rule, subject: Subject) -> bool {
    let on = subject.metadata.subsystem().map_or(0, |subsystem| rule.edit(subsystem).1);
    rule.singles_out(subject)
        || subject.metadata.categories().any(|category| category.bit & on != 0)
}
