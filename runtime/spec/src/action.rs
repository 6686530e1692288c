//! What follows the arrow of a trigger: `dump[before=200, after=200]` or `on(mem, l2)`.

use crate::Fault;
use crate::split;
use tracegate_core::text::names::same;
use tracegate_core::text::number::Number;

const ACTIONS: [&str; 5] = ["on", "off", "dump", "backtrace", "break"];
pub(crate) const OPTIONS: [&str; 4] = ["skip", "times", "after", "before"];

/// What a trigger does. `Spec` is text once parsed, and directives once loaded.
#[derive(Clone)]
pub enum Action<Spec> {
    /// `on(…)` or `off(…)`.
    Switch(Spec),
    Dump {
        before: Option<usize>,
    },
    Backtrace,
    Break,
}

/// When a trigger acts.
#[derive(Clone, Copy, Default)]
pub struct Timing {
    /// How many matches pass first.
    pub skip: usize,
    /// How many matches it acts on at most.
    pub times: Option<usize>,
    /// How many more records are delivered between a match and its action.
    pub after: usize,
}

/// The spec of `on` or `off`, as it is written.
pub(crate) struct SwitchText<'t> {
    pub on: bool,
    pub spec: &'t str,
}

pub(crate) struct ParsedAction<'t> {
    pub name: &'t str,
    pub action: Action<SwitchText<'t>>,
    pub timing: Timing,
}

pub(crate) fn parse(text: &str) -> Result<ParsedAction<'_>, Fault<'_>> {
    let end = text.find(|letter: char| !letter.is_alphanumeric() && letter != '_');
    let (name, rest) = text.split_at(end.unwrap_or(text.len()));
    let mut rest = rest.trim_start();
    let mut action = match ACTIONS.into_iter().find(|known| same(name, known)) {
        Some("dump") => Action::Dump { before: None },
        Some("backtrace") => Action::Backtrace,
        Some("break") => Action::Break,
        Some(word) => {
            let spec;
            (spec, rest) =
                if rest.starts_with('(') { split::parentheses(rest)? } else { ("", rest) };
            if split::directives(spec).next().is_none() {
                let advice = format!("`{word}` takes a spec in parentheses, as in `{word}(all)`");
                return Err(Fault::new(name, advice));
            }
            Action::Switch(SwitchText { on: word == "on", spec })
        }
        None => {
            let expected = "expected `on(…)`, `off(…)`, `dump`, `backtrace` or `break` after `->`";
            let candidates: &[&str] = if name.is_empty() { &[] } else { &ACTIONS };
            return Err(Fault::new(name, expected).nearest_of(candidates));
        }
    };
    let mut timing = Timing::default();
    let mut given = Vec::new();
    while rest.starts_with('[') {
        let options;
        (options, rest) = split::bracket(rest)?;
        for option in split::list(options, &[',']) {
            let key = apply(option, &mut action, &mut timing)?;
            if given.contains(&key) {
                return Err(Fault::new(option, "this option is given twice"));
            }
            given.push(key);
        }
    }
    let advice = match rest {
        "" => return Ok(ParsedAction { name, action, timing }),
        _ if rest.starts_with('(') => "an action's options go in brackets, as in `dump[after=200]`",
        _ if rest.starts_with("->") => "a trigger has one action; repeat its selection for another",
        _ => "a trigger ends at its action; put a comma before this",
    };
    Err(Fault::new(rest, advice))
}

/// Applies one option, and returns its name.
fn apply<'t>(
    option: &'t str,
    action: &mut Action<SwitchText<'_>>,
    timing: &mut Timing,
) -> Result<&'static str, Fault<'t>> {
    let (typed, value) = split::pair(option, '=');
    let value = value.unwrap_or_default();
    let Some(key) = OPTIONS.into_iter().find(|key| same(typed, key)) else {
        let message =
            "an action takes `skip=N`, `times=N` and `after=N`, and `dump` also `before=N`";
        let has_test = value.starts_with('=') || typed.contains(['<', '>', '!', '&', '~']);
        let advice = if has_test { "a filter goes before the `->`" } else { message };
        return Err(Fault::new(typed, advice));
    };
    let Some(count) = Number::parse(value).ok().and_then(Number::to) else {
        let culprit = if value.is_empty() { option } else { value };
        return Err(Fault::new(culprit, format!("write a count, as in `{key}=200`")));
    };
    match (key, action) {
        ("skip", _) => timing.skip = count,
        ("times", _) => timing.times = Some(count),
        ("after", _) => timing.after = count,
        (_, Action::Dump { before }) => *before = Some(count),
        _ => return Err(Fault::new(typed, "only `dump` takes `before`")),
    }
    Ok(key)
}
