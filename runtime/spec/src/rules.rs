//! What a list of directives says about a site.

use crate::action::Action;
use crate::directive::{Directive, Rule, Selector, Trigger};
use crate::filter::Filter;
use crate::index::Subject;
use std::sync::Arc;
use tracegate_core::mask::Term;
use tracegate_core::site::{Category, Location, Site, Subsystem};
use tracegate_core::text::glob::{self, selects};

/// Directives in the order that they apply, with those of `@` files in their place.
#[derive(Clone, Default)]
pub struct Rules {
    pub(crate) rules: Vec<Rule>,
    narrowing: Vec<Filter>,
    /// Whether `narrowing` is an earlier spec's, so that the next bare filter replaces it.
    narrowing_is_inherited: bool,
    with_defaults: bool,
    triggers: Vec<Arc<Trigger>>,
    /// Whether an action waits for more records, so that each one that is delivered must be counted.
    pub is_counting: bool,
}

/// What the rules say of a site that is on.
pub struct Enabled {
    pub category: Option<&'static Category>,
    pub filter: Option<Filter>,
}

/// `None` is off, and `Some` is on, perhaps with a filter.
type Switch<'a> = Option<Option<&'a Filter>>;

impl Rules {
    /// The program's own rules, which start from the `default` variants.
    pub fn of_program() -> Self {
        Self { with_defaults: true, ..Self::default() }
    }

    /// The rules of a `Capture`, which start from everything off.
    pub fn alone(directives: &[Directive]) -> Self {
        Self::default().and(directives)
    }

    /// The rules of `only=`. If the first one turns off or filters, they start from everything on.
    pub fn only(directives: &[Directive]) -> Self {
        if begins_by_adding(directives) == Some(true) {
            return Self::alone(directives);
        }
        Self { rules: vec![Rule::all(None)], ..Self::of_program() }.and(directives)
    }

    /// Appends the rules of `directives`.
    pub fn and(mut self, directives: &[Directive]) -> Self {
        for directive in directives {
            match directive {
                Directive::Rule(rule) => self.rules.push(rule.clone()),
                Directive::NewSpec => self.narrowing_is_inherited = true,
                Directive::Narrow(filter) => {
                    if std::mem::take(&mut self.narrowing_is_inherited) {
                        self.narrowing.clear();
                    }
                    self.narrowing.push(filter.clone());
                }
                Directive::Include(file) if file.has_only_triggers => {
                    self.triggers = self.clone().and(&file.directives).triggers;
                }
                Directive::Include(file) => self = self.and(&file.directives),
                Directive::Trigger(trigger) => {
                    self.triggers.retain(|earlier| earlier.text != trigger.text);
                    self.triggers.push(Arc::clone(trigger));
                }
                Directive::DropTriggers => self.triggers.clear(),
            }
        }
        self
    }

    /// The triggers in force, in the order that they act.
    pub fn triggers(&self) -> &[Arc<Trigger>] {
        &self.triggers
    }

    /// The triggers that may still act.
    pub(crate) fn live_triggers(&self) -> impl Iterator<Item = &Arc<Trigger>> {
        self.triggers.iter().filter(|trigger| !trigger.is_spent())
    }

    pub(crate) fn first_mask(&self, subsystem: &Subsystem) -> u64 {
        if self.with_defaults { subsystem.default_bits() } else { 0 }
    }

    pub fn mask(&self, subsystem: &Subsystem) -> u64 {
        self.rules.iter().fold(self.first_mask(subsystem), |mask, rule| {
            let (covered, on) = rule.edit(subsystem);
            mask & !covered | on
        })
    }

    /// The category that a site's records have, if it is on.
    pub fn category(&self, site: &'static Site) -> Option<&'static Category> {
        self.evaluate(Subject::of_site(site))?.category
    }

    /// Decides whether a site is on, and with which category and filter.
    pub fn evaluate(&self, subject: Subject) -> Option<Enabled> {
        let subsystem = subject.metadata.subsystem();
        let first_mask = subsystem.map_or(0, |subsystem| self.first_mask(subsystem));
        let at_first = |category: &'static Category| {
            (category, (first_mask & category.bit != 0).then_some(None))
        };
        let mut categories: Vec<(&Category, Switch<'_>)> =
            subject.metadata.categories().map(at_first).collect();
        let mut single: Option<Switch<'_>> = None;
        for rule in &self.rules {
            let (covered, on) = subsystem.map_or((0, 0), |subsystem| rule.edit(subsystem));
            for (category, switch) in &mut categories {
                if covered & category.bit != 0 {
                    *switch = (on & category.bit != 0).then_some(rule.filter.as_ref());
                    single = None;
                }
            }
            if rule.singles_out(subject) {
                single = Some(rule.turns_on(subject).then_some(rule.filter.as_ref()));
            }
        }

        let first_on = categories.iter().find(|(_, switch)| switch.is_some());
        let category = first_on.or(categories.first()).map(|(category, _)| *category);
        let own = match single {
            Some(switch) => switch?.cloned(),
            None => any_of(&categories)?,
        };
        let mut filters = self.narrowing.clone();
        filters.extend_from_slice(own.as_slice());
        Some(Enabled { category, filter: Filter::all(filters) })
    }
}

/// A site is off if all its categories are, and otherwise on for the records that pass the filter
/// of any one of them.
fn any_of(categories: &[(&Category, Switch<'_>)]) -> Option<Option<Filter>> {
    let mut filters = Vec::new();
    for filter in categories.iter().filter_map(|(_, switch)| *switch) {
        let Some(filter) = filter else { return Some(None) };
        filters.push(filter.clone());
    }
    Filter::any(filters).map(Some)
}

fn begins_by_adding(directives: &[Directive]) -> Option<bool> {
    directives.iter().find_map(|directive| match directive {
        Directive::Rule(rule) => Some(rule.on),
        Directive::Narrow(_) => Some(false),
        Directive::Include(file) => begins_by_adding(&file.directives),
        Directive::Trigger(trigger) => match &trigger.action {
            Action::Switch(spec) => begins_by_adding(spec),
            _ => Some(true),
        },
        Directive::NewSpec | Directive::DropTriggers => None,
    })
}

impl Rule {
    /// What this rule alone says of a site.
    pub(crate) fn evaluate(&self, subject: Subject) -> Option<Enabled> {
        Rules { rules: vec![self.clone()], ..Rules::default() }.evaluate(subject)
    }

    /// The categories of `subsystem` that this rule decides, and of those the ones that are on.
    pub(crate) fn edit(&self, subsystem: &Subsystem) -> (u64, u64) {
        if !self.mask_concerns(Some(subsystem)) {
            return (0, 0);
        }
        let is_whole =
            self.selector.covers(subsystem.name) || self.selector == Selector::of_enum(subsystem);
        let everything = if is_whole { u64::MAX } else { 0 };
        let bits_of = |term: &Term| match *term {
            // `-btl=2` turns off that level and those above, as its name would.
            Term::Number(level @ 1..) if subsystem.has_levels && !self.on => {
                subsystem.bits_where(&|category| category.number >= level)
            }
            _ => term.bits(subsystem).unwrap_or(0),
        };
        let named = |typed| subsystem.bits_where(&|category| category.answers_to(typed, selects));
        let chosen = match (&self.mask, &self.selector) {
            (Some(_), _) if everything == 0 => 0,
            (Some(terms), _) => terms.iter().fold(0, |bits, term| bits | bits_of(term)),
            _ if everything != 0 => subsystem.bits_where(&|_| true),
            (_, Selector::Bare(name)) => named(name),
            (_, Selector::Member { subsystem: typed, name }) if selects(typed, subsystem.name) => {
                named(name)
            }
            _ => 0,
        };
        if self.on {
            let on = subsystem.with_lower_levels(chosen);
            (on | everything, on)
        } else {
            (subsystem.with_higher_levels(chosen), 0)
        }
    }

    /// The terms of the mask that are names.
    pub(crate) fn mask_names(&self) -> impl Iterator<Item = &Term> {
        let terms = self.mask.as_deref().unwrap_or_default();
        terms.iter().filter(|term| matches!(term, Term::Name(_)))
    }

    /// Whether the mask names categories, and so edits only the subsystems that have one of them.
    pub(crate) fn has_mask_by_names(&self) -> bool {
        let has_all = self.mask.as_ref().is_some_and(|terms| terms.contains(&Term::All));
        self.mask_names().next().is_some() && !has_all
    }

    /// Whether the mask, if any, can apply to a subsystem. `None` is that of a crate's sites with no
    /// category.
    fn mask_concerns(&self, subsystem: Option<&Subsystem>) -> bool {
        let mut names = self.mask_names();
        !self.has_mask_by_names()
            || subsystem.is_some_and(|subsystem| names.any(|name| name.bits(subsystem).is_some()))
    }

    /// Whether this rule decides the site itself, rather than through its categories.
    pub(crate) fn singles_out(&self, subject: Subject) -> bool {
        let metadata = subject.metadata;
        let named = |typed| metadata.name.is_some_and(|name| selects(typed, name));
        let uncategorised = metadata.has_no_category();
        let [site, declaration] = subject.locations();
        match &self.selector {
            _ if !self.mask_concerns(metadata.subsystem()) => false,
            selector if selector.covers(metadata.subsystem_name()) => uncategorised,
            Selector::All | Selector::Subsystem(_) | Selector::Enum(_) => false,
            Selector::Bare(name) => named(name),
            Selector::Member { subsystem, name } => {
                selects(subsystem, metadata.subsystem_name())
                    && (named(name) || (uncategorised && name == "*"))
            }
            Selector::File { path, lines } => {
                let is_there = |at: &Location| lines.contains(&at.line) && is_in_file(at, path);
                is_there(site) || is_there(declaration)
            }
            Selector::Module(path) => {
                (is_in_module(site, path) || is_in_module(declaration, path))
                    && (self.on || self.mask.is_none() || self.mask_has(subject))
            }
        }
    }

    fn turns_on(&self, subject: Subject) -> bool {
        self.on && (self.mask.is_none() || self.mask_has(subject))
    }

    /// Whether the mask has one of the site's categories. For a site with none, any mask but zero counts.
    fn mask_has(&self, Subject { metadata, .. }: Subject) -> bool {
        let Some(subsystem) = metadata.subsystem().filter(|_| !metadata.has_no_category()) else {
            return self.mask.iter().flatten().any(|term| *term != Term::Number(0));
        };
        let (covered, on) = Self { selector: Selector::All, ..self.clone() }.edit(subsystem);
        metadata.categories().any(|category| category.bit & if self.on { on } else { covered } != 0)
    }
}

impl Selector {
    /// Whether this selects the whole subsystem.
    pub(crate) fn covers(&self, subsystem: &str) -> bool {
        match self {
            Self::All => true,
            Self::Subsystem(typed) | Self::Bare(typed) => selects(typed, subsystem),
            _ => false,
        }
    }
}

/// Whether `typed` is the end of the file's path or, ending in a slash, a folder in it.
pub(crate) fn is_in_file(location: &Location, typed: &str) -> bool {
    let same = |wanted: char, found: char| {
        wanted.eq_ignore_ascii_case(&found) || (wanted, found) == ('/', '\\')
    };
    let folder = typed.ends_with('/').then(|| format!("{typed}*"));
    let pattern = folder.as_deref().unwrap_or(typed);
    let mut rest = location.file;
    while !glob::matches(pattern, rest, same) {
        let Some((_, inner)) = rest.split_once(['/', '\\']) else { return false };
        rest = inner;
    }
    true
}

fn is_in_module(location: &Location, typed: &str) -> bool {
    let mut modules = location.module.split("::").map(|module| module.trim_start_matches("r#"));
    let mut steps = typed.strip_suffix("::*").unwrap_or(typed).split("::");
    steps.all(|step| modules.next().is_some_and(|module| selects(step, module)))
}
