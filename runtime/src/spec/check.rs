//! Checking a directive against what the program has.

use super::directive::{Places, Rule, Selector};
use super::filter::{self, Mention};
use super::known::{self, Known, Subject};
use super::{Fault, mask::Term, rules};
use crate::registry;
use crate::site::subsystem::TRACING;
use crate::site::{Subsystem, Topic};
use crate::text::glob::{is_pattern, selects};
use crate::text::names::{nearest, same};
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
            if !is_pattern(typed) && self.subsystem_names().any(|name| same(typed, name)) {
                rule.selector = Selector::Subsystem(typed.clone());
            }
        }
        let covered = |subsystem: &&Subsystem| rule.selector.covers(subsystem.name);
        let subsystems: Vec<_> = self.subsystems.iter().copied().filter(covered).collect();
        let mut warning = None;
        for (term, text) in rule.mask.iter().flatten().zip(&places.terms) {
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
        check_filter(&places.mentions, || self.selected_topics(rule)).or(warning)
    }

    /// Whether `name` is only the subsystem of a crate's sites that have no category.
    fn is_a_crate(&self, name: &str) -> bool {
        let mut topics = self.subjects.iter().map(|subject| subject.topic);
        topics.any(|topic| topic.subsystem().is_none() && same(name, topic.subsystem_name()))
    }

    /// What someone meant who wrote `typed` out of habit from elsewhere.
    fn meant(&self, typed: &str) -> Option<String> {
        let is_among = |words: &[&str]| words.iter().any(|word| same(typed, word));
        let is_member = |(subsystem, name): &(&str, &str)| {
            self.member_names(|known| same(subsystem, known)).iter().any(|known| same(name, known))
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

    fn selected_topics(&self, rule: &Rule) -> Vec<&'static Topic> {
        let selected = || self.subjects.iter().filter(|subject| selects_subject(rule, **subject));
        // Until an `emit!` has run, its event could be any.
        let may_be_any = selected().any(|subject| subject.is_unbound());
        let events = known::events().filter(|_| may_be_any);
        selected().map(|subject| subject.topic).chain(events).collect()
    }

    pub(super) fn check_narrowing<'t>(&self, mentions: &[Mention<'t>]) -> Option<Finding<'t>> {
        let topics = || self.subjects.iter().map(|subject| subject.topic).collect();
        check_filter(mentions, topics).filter(|_| TRACING && registry::EXISTS)
    }

    fn compiled_out<'t>(&self, rule: &Rule, places: &Places<'t>) -> Option<Fault<'t>> {
        if !rule.on {
            return None;
        }
        if !TRACING {
            return Some(Fault::new(places.head, "tracing was compiled out of this program"));
        }
        let named = || self.subsystems.iter().filter(|each| same(places.head, each.name));
        if named().next().is_some() && named().all(|subsystem| !subsystem.kept) {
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
        let removed = |word: &&&str| {
            let subsystems =
                self.subsystems.iter().filter(|s| is_bare || same(places.head, s.name));
            let categories = subsystems.flat_map(|subsystem| {
                let number = Term::parse(word).ok().and_then(|term| term.number());
                subsystem.categories.iter().filter(move |category| {
                    Some(category.number) == number || category.names().any(|name| same(word, name))
                })
            });
            categories.map(|category| !category.kept).reduce(|a, b| a && b) == Some(true)
        };
        words.iter().find(removed).map(|word| Fault::new(word, "this category was compiled out"))
    }

    fn unknown<'t>(&self, rule: &Rule, places: &Places<'t>) -> Option<Fault<'t>> {
        let selects_any = self.subsystems.iter().any(|subsystem| rule.edit(subsystem).0 != 0)
            || self.subsystem_names().any(|name| rule.selector.covers(name))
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
        let locations = || self.subjects.iter().flat_map(|subject| subject.locations());
        let has_subsystem = self.subsystem_names().any(|name| selects(head, name));
        Some(match &rule.selector {
            Selector::All | Selector::Enum(_) => return None,
            Selector::Member { .. } if has_subsystem => {
                let members = self.member_names(|name| selects(head, name));
                Fault::new(tail, format!("`{head}` has no such category, event or span"))
                    .nearest(nearest(tail, members))
            }
            Selector::Member { .. } | Selector::Subsystem(_) => {
                Fault::new(head, "no such subsystem").nearest(nearest(head, self.subsystem_names()))
            }
            Selector::Bare(_) => {
                let names = self.subsystem_names().chain(self.member_names(|_| true));
                Fault::new(head, "no subsystem, category, event or span has this name")
                    .nearest(nearest(head, names.chain(["all", "none", "help"])))
            }
            Selector::File { path, lines } => {
                let in_file = locations().filter(|at| rules::is_in_file(*at, path));
                match in_file.map(|at| at.line).min_by_key(|line| line.abs_diff(*lines.start())) {
                    Some(line) => Fault::new(tail, "no site begins on these lines")
                        .nearest(Some(&format!("{line}"))),
                    None => {
                        let depth = path.matches('/').count();
                        let files = locations().map(|at| last_steps(at.file, depth));
                        Fault::new(head, "no site is in such a file")
                            .nearest(nearest(head, files.filter(|file| !file.is_empty())))
                    }
                }
            }
            Selector::Module(_) => {
                let modules = locations().map(|at| at.module).filter(|module| !module.is_empty());
                Fault::new(head, "no site is in such a module").nearest(nearest(head, modules))
            }
        })
    }
}

/// The file's name, and `folders` of the folders above it.
fn last_steps(path: &str, folders: usize) -> &str {
    path.rmatch_indices(['/', '\\']).nth(folders).map_or(path, |(at, _)| &path[at + 1..])
}

fn selects_subject(rule: &Rule, subject: Subject) -> bool {
    let on = subject.topic.subsystem().map_or(0, |subsystem| rule.edit(subsystem).1);
    rule.singles_out(subject) || subject.topic.categories().any(|category| category.bit & on != 0)
}

fn check_filter<'t>(
    mentions: &[Mention<'t>],
    topics: impl FnOnce() -> Vec<&'static Topic>,
) -> Option<Finding<'t>> {
    mentions.first()?;
    let schemas: Vec<_> = topics().iter().map(|topic| topic.fields).collect();
    let fault = mentions.iter().find_map(|mention| filter::check(mention, &schemas))?;
    Some((Weight::Wrong, fault))
}
