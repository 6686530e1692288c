//! One directive of a spec.

use crate::Fault;
use crate::action::{self, Action, ParsedAction, Timing};
use crate::filter::{self, Filter, Mention};
use crate::{file, split};
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use tracegate_core::mask::{self, Term};
use tracegate_core::site::Subsystem;
use tracegate_core::text::names::same;

#[derive(Clone)]
pub enum Directive {
    Rule(Rule),
    /// A bare `[filter]`, which applies to every site.
    Narrow(Filter),
    Include(Include),
    /// Comes before a spec that may have bare filters, which replace those of earlier specs.
    NewSpec,
    Trigger(Arc<Trigger>),
    /// Follows the rule of `none`, which unlike `-all` also removes the triggers.
    DropTriggers,
}

/// `SELECTION -> ACTION`
pub struct Trigger {
    /// How it is written. Two triggers with the same text are the same trigger.
    pub text: String,
    pub(crate) selection: Rule,
    pub action: Action<Vec<Directive>>,
    pub timing: Timing,
    /// How many records have matched.
    pub(crate) matches: AtomicUsize,
}

/// `@path`
#[derive(Clone)]
pub struct Include {
    /// The file first, then those that it includes, as they were last read.
    pub files: Vec<file::Snapshot>,
    /// The last good spec.
    pub directives: Vec<Directive>,
    /// Whether a later `-all` has dropped all of the file but its triggers.
    pub(crate) has_only_triggers: bool,
}

#[derive(Clone)]
pub struct Rule {
    pub selector: Selector,
    /// The terms after `=`.
    pub mask: Option<Vec<Term>>,
    pub on: bool,
    pub filter: Option<Filter>,
}

/// What a rule applies to. Its names may be patterns.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Selector {
    All,
    Subsystem(String),
    /// A name that is not known to be a subsystem's.
    Bare(String),
    Member {
        subsystem: String,
        name: String,
    },
    File {
        path: String,
        lines: RangeInclusive<u32>,
    },
    Module(String),
    /// The subsystem at this address, and no other of the same name.
    Enum(usize),
}

impl Selector {
    pub(crate) fn of_enum(subsystem: &Subsystem) -> Self {
        Self::Enum(std::ptr::from_ref(subsystem).addr())
    }
}

impl Directive {
    /// The directive that a call of `set_mask` stands for.
    pub fn mask(subsystem: &Subsystem, bits: u64) -> Self {
        let on = subsystem.categories.iter().filter(|category| category.bit & bits != 0);
        let terms = on.map(|category| Term::Number(category.number)).collect();
        let selector = Selector::of_enum(subsystem);
        Self::Rule(Rule { selector, mask: Some(terms), on: true, filter: None })
    }

    /// A copy whose triggers count their own matches, from zero.
    pub fn with_new_counts(&self) -> Self {
        let copy = |directives: &[Self]| directives.iter().map(Self::with_new_counts).collect();
        match self {
            Self::Include(file) => {
                Self::Include(Include { directives: copy(&file.directives), ..file.clone() })
            }
            Self::Trigger(trigger) => Self::Trigger(Arc::new(Trigger {
                text: trigger.text.clone(),
                selection: trigger.selection.clone(),
                action: match &trigger.action {
                    Action::Switch(spec) => Action::Switch(copy(spec)),
                    other => other.clone(),
                },
                timing: trigger.timing,
                matches: AtomicUsize::new(0),
            })),
            other => other.clone(),
        }
    }

    pub(crate) fn may_narrow(&self) -> bool {
        matches!(self, Self::Narrow(_) | Self::Include(_))
    }

    /// Whether some filter in it tests the end of a span.
    pub fn tests_end(&self) -> bool {
        let in_rule = |rule: &Rule| rule.filter.as_ref().is_some_and(Filter::tests_end);
        match self {
            Self::Rule(rule) => in_rule(rule),
            Self::Narrow(filter) => filter.tests_end(),
            Self::Include(file) => file.directives.iter().any(Self::tests_end),
            Self::Trigger(trigger) => {
                in_rule(&trigger.selection)
                    || matches!(&trigger.action, Action::Switch(spec) if spec.iter().any(Self::tests_end))
            }
            Self::NewSpec | Self::DropTriggers => false,
        }
    }

    /// Whether this adds or drops a trigger, itself or through a file.
    pub(crate) fn concerns_triggers(&self) -> bool {
        match self {
            Self::Include(file) => file.directives.iter().any(Self::concerns_triggers),
            other => matches!(other, Self::Trigger(_) | Self::DropTriggers),
        }
    }
}

impl Rule {
    pub(crate) fn all(filter: Option<Filter>) -> Self {
        Self { selector: Selector::All, mask: None, on: true, filter }
    }
}

/// A directive as it is written, with the excerpts that the checks point at.
pub(crate) enum Parsed<'t> {
    Help,
    Include(&'t str),
    Narrow(Filter, Vec<Mention<'t>>),
    Rule(Rule, Excerpts<'t>),
    /// The text of the selection, and the action.
    Trigger(&'t str, ParsedAction<'t>),
}

#[derive(Default)]
pub(crate) struct Excerpts<'t> {
    /// The subsystem, name, file or module.
    pub head: &'t str,
    /// What follows the colon.
    pub tail: &'t str,
    pub terms: Vec<&'t str>,
    pub mentions: Vec<Mention<'t>>,
}

pub(crate) fn parse(text: &str) -> Result<Parsed<'_>, Fault<'_>> {
    if same(text, "help") {
        return Ok(Parsed::Help);
    }
    if let Some(path) = text.strip_prefix('@') {
        return match split::inside_quotes(path)? {
            "" => Err(Fault::new(text, "expected the path of a spec file after `@`")),
            path => Ok(Parsed::Include(path)),
        };
    }
    match split::at_arrow(text) {
        Some(["", arrow, _]) => {
            return Err(Fault::new(arrow, "expected a selection before `->`, on the same line"));
        }
        Some([selection, _, action]) => {
            return Ok(Parsed::Trigger(selection, action::parse(action)?));
        }
        None => {}
    }
    let (selection, brackets) = split::before_bracket(text);
    check_arrow(selection)?;
    let (filter, mentions) = parse_filter(brackets)?;
    if let ("", Some(filter)) = (selection, &filter) {
        return Ok(Parsed::Narrow(filter.clone(), mentions));
    }
    let has_minus = selection.starts_with('-');
    let selection = selection.strip_prefix('-').unwrap_or(selection);
    let mut excerpts = Excerpts { mentions, ..Excerpts::default() };
    let (selector, mask) = match selection.split_once('=') {
        Some((name, value)) if !selection.starts_with(['"', '\'']) => {
            excerpts.terms = mask::terms(value).collect();
            let terms = mask::terms(value).map(Term::parse).collect::<Result<_, _>>()?;
            excerpts.head = name.trim();
            let selector = match excerpts.head {
                path if path.contains("::") => parse_selector(path, &mut excerpts)?,
                name => Selector::Subsystem(parse_name(name)?),
            };
            (selector, Some(terms))
        }
        _ => (parse_selector(selection, &mut excerpts)?, None),
    };
    let on = !has_minus && !same(selection, "none");
    if !on && filter.is_some() {
        return Err(Fault::new(brackets, "what is turned off takes no filter; negate it with `!`"));
    }
    Ok(Parsed::Rule(Rule { selector, mask, on, filter }, excerpts))
}

/// Finds the signs of a trigger whose arrow is misspelt or missing. A path may have any of them.
fn check_arrow(text: &str) -> Result<(), Fault<'_>> {
    let arrow = ["=>", ">", "→"].into_iter().find_map(|arrow| text.matches(arrow).next());
    let before_parenthesis = text.split_once('(').map(|(word, _)| word);
    let action = before_parenthesis.filter(|word| same(word, "on") || same(word, "off"));
    match arrow.or(action).filter(|_| !text.contains(['.', '/', '\\', '"', '\''])) {
        Some(sign) => Err(Fault::new(sign, "a trigger is written `SELECTION -> ACTION`")),
        None => Ok(()),
    }
}

fn parse_filter(brackets: &str) -> Result<(Option<Filter>, Vec<Mention<'_>>), Fault<'_>> {
    if brackets.is_empty() {
        return Ok((None, Vec::new()));
    }
    match split::bracket(brackets)? {
        (inside, "") => filter::parse(inside).map(|(filter, mentions)| (Some(filter), mentions)),
        (_, rest) => {
            check_arrow(rest)?;
            Err(Fault::new(rest, "a directive ends at its filter; put a comma before this"))
        }
    }
}

fn parse_selector<'t>(text: &'t str, excerpts: &mut Excerpts<'t>) -> Result<Selector, Fault<'t>> {
    excerpts.head = text;
    if same(text, "all") || same(text, "none") {
        return Ok(Selector::All);
    }
    if text.contains("::") {
        let steps = text.split("::").map(|step| parse_name(step.trim()));
        return Ok(Selector::Module(steps.collect::<Result<Vec<_>, _>>()?.join("::")));
    }
    // A colon before a backslash or inside quotes belongs to the path.
    let colon = text.rsplit_once(':').filter(|(_, tail)| !tail.contains(['\\', '/', '"', '\'']));
    let (head, tail) = colon.map_or((text, None), |(head, tail)| (head.trim(), Some(tail.trim())));
    (excerpts.head, excerpts.tail) = (head, tail.unwrap_or(&text[text.len()..]));
    if head.contains(['.', '/', '\\', '"', '\'']) {
        let path = split::inside_quotes(head)?.replace('\\', "/");
        let lines = tail.map_or(Ok(0..=u32::MAX), parse_lines)?;
        return Ok(Selector::File { path: path.trim_start_matches("./").into(), lines });
    }
    Ok(match tail {
        Some(name) => Selector::Member { subsystem: parse_name(head)?, name: parse_name(name)? },
        None => Selector::Bare(parse_name(head)?),
    })
}

fn parse_name(text: &str) -> Result<String, Fault<'_>> {
    let is_foreign = |letter: char| !letter.is_alphanumeric() && !"_-*?".contains(letter);
    let (culprit, message) = match text.matches(is_foreign).next() {
        None if same(text, "") => (text, "expected a name"),
        None => return Ok(text.into()),
        Some(bar @ "|") => {
            (bar, "`|` joins the categories of a mask, as in `nic=info|pkt`; use a comma here")
        }
        Some(other) => (other, "a name has only letters, digits, `_`, `-`, `*` and `?`"),
    };
    Err(Fault::new(culprit, message))
}

fn parse_lines(text: &str) -> Result<RangeInclusive<u32>, Fault<'_>> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    match (first.parse(), last.parse()) {
        (Ok(first), Ok(last)) if first <= last => Ok(first..=last),
        (Ok(_), Ok(_)) => Err(Fault::new(text, "the first line comes after the last")),
        _ => Err(Fault::new(text, "expected a line such as `120`, or lines such as `100-200`")),
    }
}
