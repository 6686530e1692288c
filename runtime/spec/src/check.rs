//! Checking a directive against what the program has.

use crate::Fault;
use crate::directive::{Excerpts, Rule, Selector};
use crate::filter::{self, Filter, Mention};
use crate::index::{SiteIndex, Subject};
use crate::rules;
use std::ops::RangeInclusive;
use tracegate_core::mask::Term;
use tracegate_core::site::collected::Origin;
use tracegate_core::site::{Location, Subsystem};
use tracegate_core::text::glob::{is_pattern, selects};
use tracegate_core::text::names::same;
use tracegate_core::value::Type;

/// What becomes of a directive that has a fault, from the most severe down.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Consequence {
    /// The directive is dropped.
    Wrong,
    /// It selects nothing yet. The environment's is kept for sites that appear later.
    Unknown,
    /// Its file does not exist, which is as good as empty once the spec is in force.
    NoFile,
    /// It is a `dump`, and there is no ring yet. The environment's is kept, because one may follow.
    NoRing,
    /// It applies, with a warning.
    Warning,
    /// It applies to something that was compiled out, which is normal in a program's own defaults.
    CompiledOut,
}

pub(crate) type Finding<'t> = (Consequence, Fault<'t>);

impl SiteIndex {
    /// Decides whether a bare name is a subsystem's, and returns the rule's most severe fault.
    pub(crate) fn check<'t>(
        &self,
        rule: &mut Rule,
        excerpts: &Excerpts<'t>,
    ) -> Option<Finding<'t>> {
        if let Selector::Bare(typed) = &rule.selector {
            if !is_pattern(typed) && self.has_subsystem(typed, same) {
                rule.selector = Selector::Subsystem(typed.clone());
            }
        }
        if let Some(mut filter) = rule.filter.take() {
            filter::settle_names(&mut filter, &self.schemas(Some(rule)));
            if let Some(fault) = filter::check_end_tests(&filter, &excerpts.mentions) {
                return Some((Consequence::Wrong, fault));
            }
            rule.filter = Some(filter);
        }
        let warning = match self.check_mask(rule, excerpts) {
            Ok(warning) => warning.map(|fault| (Consequence::Warning, fault)),
            Err(fault) => return Some((Consequence::Wrong, fault)),
        };
        if let Some(fault) = self.compiled_out(rule, excerpts) {
            return Some((Consequence::CompiledOut, fault));
        }
        if !self.can_judge(Some(rule)) {
            return warning.or_else(|| self.filter_warning(&excerpts.mentions, rule));
        }
        if let Some(fault) = self.unknown(rule, excerpts) {
            return Some((Consequence::Unknown, fault));
        }
        let fault = self.check_fields(&excerpts.mentions, Some(rule));
        fault.map(|fault| (Consequence::Wrong, fault)).or(warning)
    }

    /// Returns the first error in a rule's mask, or else a warning.
    fn check_mask<'t>(
        &self,
        rule: &Rule,
        Excerpts { head, terms, .. }: &Excerpts<'t>,
    ) -> Result<Option<Fault<'t>>, Fault<'t>> {
        let Some(mask) = &rule.mask else { return Ok(None) };
        let mut subsystems = self.subsystems.clone();
        subsystems.retain(|subsystem| rule.selector.covers(subsystem.name));
        if let Selector::Module(_) = rule.selector {
            let whole = Rule { mask: None, ..rule.clone() };
            let inside = self.subjects.iter().filter(|subject| whole.singles_out(**subject));
            subsystems.extend(inside.filter_map(|subject| subject.metadata.subsystem()));
        }
        let (mut warning, levels) = (None, Origin::Log.subsystem(""));
        for (term, text) in mask.iter().zip(terms) {
            match term.check(text, &subsystems) {
                fault if !matches!(term, Term::Name(_)) => warning = warning.or(fault),
                // Any name may still turn out to be the target of a collected site.
                _ if self.is_collecting && term.bits(&levels).is_some() => {}
                Some(fault) => return Err(fault),
                None if subsystems.is_empty() && self.is_collecting => {
                    let advice = "a level is `none`, `error`, `warn`, `info`, `debug` or `trace`";
                    warning = Some(Fault::new(text, advice));
                }
                None if subsystems.is_empty() && self.is_crate_name(head) => {
                    let advice = format!("`{head}` has no categories; write `{head}` or `-{head}`");
                    return Err(Fault::new(text, advice));
                }
                None => {}
            }
        }
        Ok(warning)
    }

    /// Whether a name in this rule, or in a filter with no rule, is an error if the index lacks it.
    fn can_judge(&self, rule: Option<&Rule>) -> bool {
        let is_ours = match rule.map(|rule| &rule.selector) {
            Some(Selector::Subsystem(typed) | Selector::Member { subsystem: typed, .. }) => {
                self.has_subsystem(typed, same)
            }
            _ => false,
        };
        let may_select_collected =
            self.is_collecting && rule.is_none_or(|rule| self.may_select_collected(rule));
        self.has_tracing
            && self.is_complete
            && !may_select_collected
            && (is_ours || !self.is_shared)
    }

    /// Whether a rule may be meant for sites of `log` or `tracing`. One that begins with the name of
    /// the program's own enum is not, unless it names a level, or the whole of a crate of that name.
    fn may_select_collected(&self, rule: &Rule) -> bool {
        let levels = Origin::Log.subsystem("");
        let is_own_enum = |typed: &str| {
            self.subsystems.iter().any(|own| same(typed, own.name) && !has_levels(own))
        };
        match &rule.selector {
            Selector::Member { subsystem, name } if is_own_enum(subsystem) => {
                levels.names().any(|level| selects(name, level))
            }
            Selector::Subsystem(typed) if is_own_enum(typed) => {
                let is_crate = |location: &&Location| same(typed, location.crate_name());
                self.locations().iter().any(is_crate)
                    || rule.mask_names().any(|name| name.bits(&levels).is_some())
            }
            _ => true,
        }
    }

    /// Whether `name` is only the subsystem of a crate's sites that have no category.
    fn is_crate_name(&self, name: &str) -> bool {
        self.subjects.iter().any(|Subject { metadata, .. }| {
            metadata.subsystem().is_none() && same(name, metadata.subsystem_name())
        })
    }

    /// Guesses the directive that was meant by `typed`, a habit from another tool.
    fn meant(&self, typed: &str) -> Option<String> {
        let is_among = |words: &[&str]| words.iter().any(|word| same(typed, word));
        let is_member = |(subsystem, name): &(&str, &str)| {
            self.member_names(subsystem).iter().any(|known| same(name, known))
        };
        if is_among(&["1", "on", "true", "error", "warn", "info", "debug", "trace"]) {
            Some("all".into())
        } else if is_among(&["0", "off", "false"]) {
            Some("none".into())
        } else if is_among(&["dump", "backtrace", "break"]) {
            Some(format!("SELECTION -> {typed}"))
        } else if let Some((subsystem, name)) =
            typed.split_once("::").or(typed.split_once('.')).filter(is_member)
        {
            Some(format!("{subsystem}:{name}"))
        } else {
            (!typed.ends_with(".rs") && std::path::Path::new(typed).is_file())
                .then(|| format!("@{typed}"))
        }
    }

    /// Decides what the names in a bare filter mean, and checks it against all sites.
    pub(crate) fn check_bare_filter<'t>(
        &self,
        filter: &mut Filter,
        mentions: &[Mention<'t>],
    ) -> Option<Fault<'t>> {
        filter::settle_names(filter, &self.schemas(None));
        filter::check_end_tests(filter, mentions)
            .or_else(|| self.check_fields(mentions, None).filter(|_| self.can_judge(None)))
    }

    /// Checks a filter against the fields of the sites that `rule` selects, or else of all.
    fn check_fields<'t>(&self, mentions: &[Mention<'t>], rule: Option<&Rule>) -> Option<Fault<'t>> {
        let schemas = (!mentions.is_empty()).then(|| self.schemas(rule))?;
        let has_span = self.subjects.iter().any(|subject| {
            subject.is_span && rule.is_none_or(|rule| selects_subject(rule, *subject))
        });
        mentions.iter().find_map(|mention| filter::check(mention, &schemas, has_span))
    }

    /// Warns of a filter that suits none of the program's own sites which `rule` names. It is not
    /// an error, because a dependency may still turn out to have a site of that name.
    fn filter_warning<'t>(&self, mentions: &[Mention<'t>], rule: &Rule) -> Option<Finding<'t>> {
        let is_own = |subject: &Subject| !subject.metadata.subsystem().is_some_and(has_levels);
        let mut selected =
            self.subjects.iter().filter(|subject| selects_subject(rule, **subject)).peekable();
        let names_own =
            rule.selector != Selector::All && selected.peek().is_some() && selected.all(is_own);
        let mentions = if self.is_collecting && names_own { mentions } else { &[] };
        Some((Consequence::Warning, self.check_fields(mentions, Some(rule))?))
    }

    /// The fields of the sites that `rule` selects, or else of all.
    fn schemas(&self, rule: Option<&Rule>) -> Vec<&'static Type> {
        let is_selected =
            |subject: &Subject| rule.is_none_or(|rule| selects_subject(rule, *subject));
        // Until an `emit!` has run, its event could be any.
        let may_be_any =
            self.subjects.iter().any(|subject| subject.is_unbound() && is_selected(subject));
        let is_event =
            |subject: &Subject| std::ptr::eq(subject.location, &subject.metadata.location);
        let counts = |subject: &&Subject| is_selected(subject) || may_be_any && is_event(subject);
        self.subjects.iter().filter(counts).map(|subject| subject.metadata.fields).collect()
    }

    fn compiled_out<'t>(&self, rule: &Rule, excerpts: &Excerpts<'t>) -> Option<Fault<'t>> {
        if !rule.on {
            return None;
        }
        if !self.has_tracing {
            return Some(Fault::new(excerpts.head, "tracing was compiled out of this program"));
        }
        let mut named = self.subsystems.clone();
        named.retain(|subsystem| same(excerpts.head, subsystem.name));
        if !named.is_empty() && named.iter().all(|subsystem| !subsystem.kept) {
            return Some(Fault::new(excerpts.head, "this subsystem was compiled out"));
        }
        // Only a word that names a category counts, which `nic` and `nic=0xff` do not.
        let words = match &rule.selector {
            Selector::Subsystem(_) => &excerpts.terms[..],
            Selector::Member { .. } => std::slice::from_ref(&excerpts.tail),
            Selector::Bare(_) => std::slice::from_ref(&excerpts.head),
            _ => &[],
        };
        let is_bare = matches!(rule.selector, Selector::Bare(_));
        let subsystems = if is_bare { &self.subsystems } else { &named };
        let word = words.iter().find(|word| names_only_removed(word, subsystems))?;
        Some(Fault::new(word, "this category was compiled out"))
    }

    fn unknown<'t>(&self, rule: &Rule, excerpts: &Excerpts<'t>) -> Option<Fault<'t>> {
        let selects_any = self.subsystems.iter().any(|subsystem| rule.edit(subsystem).0 != 0)
            || self.subsystem_names.iter().any(|name| rule.selector.covers(name))
            || self.subjects.iter().any(|subject| rule.singles_out(*subject));
        if selects_any {
            return None;
        }
        let Excerpts { head, tail, .. } = *excerpts;
        if let Some(meant) = self.meant(head).filter(|_| tail.is_empty() && rule.mask.is_none()) {
            let advice = format!("this selects nothing; did you mean `{meant}`?");
            return Some(Fault::new(head, advice));
        }
        Some(match &rule.selector {
            Selector::All | Selector::Enum(_) => return None,
            Selector::Member { .. } if self.has_subsystem(head, selects) => {
                Fault::new(tail, format!("`{head}` has no such category, event or span"))
                    .nearest_of(&self.member_names(head))
            }
            Selector::Member { .. } | Selector::Subsystem(_) => {
                Fault::new(head, "no such subsystem").nearest_of(&self.subsystem_names)
            }
            Selector::Bare(_) => {
                let words = ["all", "none", "help"];
                let names = [&self.subsystem_names[..], &self.member_names("*"), &words].concat();
                Fault::new(head, "no subsystem, category, event or span has this name")
                    .nearest_of(&names)
            }
            Selector::File { path, lines } => self.unknown_in_file(path, lines, excerpts),
            Selector::Module(path)
                if path
                    .rsplit("::")
                    .next()
                    .is_some_and(|last| self.member_names("*").contains(&last)) =>
            {
                Fault::new(
                    head,
                    "no site is in such a module; write only the module, or only the name",
                )
            }
            Selector::Module(_) => {
                let modules = Vec::from_iter(self.locations().iter().map(|site| site.module));
                Fault::new(head, "no site is in such a module").nearest_of(&modules)
            }
        })
    }

    fn unknown_in_file<'t>(
        &self,
        path: &str,
        lines: &RangeInclusive<u32>,
        &Excerpts { head, tail, .. }: &Excerpts<'t>,
    ) -> Fault<'t> {
        let (locations, folders) = (self.locations(), path.matches('/').count());
        let in_file = locations.iter().filter(|location| rules::is_in_file(location, path));
        if let Some(near) = in_file.min_by_key(|location| location.line.abs_diff(*lines.start())) {
            let line = near.line.to_string();
            return Fault::new(tail, "no site begins on these lines").nearest(Some(&line));
        }
        let files = locations.iter().map(|location| last_steps(location.file, folders));
        Fault::new(head, "no site is in such a file").nearest_of(&Vec::from_iter(files))
    }
}

/// Whether `word` names categories of `subsystems`, and all of those were compiled out.
fn names_only_removed(word: &str, subsystems: &[&Subsystem]) -> bool {
    let number = if let Ok(Term::Number(number)) = Term::parse(word) { Some(number) } else { None };
    let all = subsystems.iter().flat_map(|subsystem| subsystem.categories);
    let mut named = all
        .filter(|category| Some(category.number) == number || category.answers_to(word, same))
        .peekable();
    named.peek().is_some() && named.all(|category| !category.kept)
}

/// The file's name, and `folders` of the folders above it.
fn last_steps(path: &str, folders: usize) -> &str {
    path.rmatch_indices(['/', '\\']).nth(folders).map_or(path, |(at, _)| &path[at + 1..])
}

/// Whether a subsystem's categories are the levels of `log` and `tracing`.
fn has_levels(subsystem: &Subsystem) -> bool {
    subsystem.names().eq(Origin::Log.subsystem("").names())
}

fn selects_subject(rule: &Rule, subject: Subject) -> bool {
    let on = subject.metadata.subsystem().map_or(0, |subsystem| rule.edit(subsystem).1);
    rule.singles_out(subject)
        || subject.metadata.categories().any(|category| category.bit & on != 0)
}
