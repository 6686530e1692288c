//! What `help` prints.

use super::Rules;
use super::filter::field_paths;
use super::known::Known;
use crate::site::subsystem::TRACING;
use crate::site::{Category, Subsystem, Topic};
use crate::value::Type;
use crate::value::format::all_names;
use core::fmt::{self, Display, Formatter};
use std::collections::{BTreeMap, BTreeSet};
use std::format;
use std::string::String;
use std::vec::Vec;

/// Of an enum's or flags' names.
const NAMES_SHOWN: usize = 6;

pub(crate) struct Help<'a>(pub &'a Known, pub &'a Rules);

impl Display for Help<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self(known, rules) = self;
        if TRACING {
            writeln!(f, "what this program can trace (* is on)")?;
        } else {
            writeln!(f, "tracing was compiled out of this program")?;
        }
        let mut members: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
        for name in known.subsystem_names() {
            members.entry(name).or_default();
        }
        for topic in known.subjects.iter().map(|subject| subject.topic) {
            members.entry(topic.subsystem_name()).or_default().extend(member(topic));
        }
        for (name, members) in members.iter().filter(|(name, _)| !name.is_empty()) {
            let mut subsystems = known.subsystems.iter().filter(|s| s.name == *name).peekable();
            if subsystems.peek().is_none() {
                writeln!(f, "\n{name}  (this crate's sites that have no category)")?;
            }
            subsystems.try_for_each(|subsystem| describe(subsystem, rules.mask(subsystem), f))?;
            if !members.is_empty() {
                writeln!(f, "  events and spans, with their fields:")?;
            }
            members.iter().try_for_each(|member| writeln!(f, "    {member}"))?;
        }
        f.write_str(include_str!("help.txt").trim_end())
    }
}

fn describe(subsystem: &Subsystem, mask: u64, f: &mut Formatter<'_>) -> fmt::Result {
    let ladder = if subsystem.ladder { "  (a level turns on those below it)" } else { "" };
    let variable = subsystem.env.map(|name| format!("  (also set by {name})")).unwrap_or_default();
    let heading = format!("{}{ladder}{variable}  {}", subsystem.name, summary(subsystem.help));
    writeln!(f, "\n{}", heading.trim_end())?;

    let names = |category: &Category| category.names().collect::<Vec<_>>().join(", ");
    let number = |category: &Category| match category.number {
        level if subsystem.ladder => format!("{level}"),
        bit => format!("{bit:#x}"),
    };
    let widest = |text: &dyn Fn(&Category) -> String| {
        subsystem.categories.iter().map(|category| text(category).len()).max().unwrap_or(0)
    };
    let (numbers_width, names_width) = (widest(&number), widest(&names));
    for category in subsystem.categories {
        let on = if category.kept && mask & category.bit != 0 { '*' } else { ' ' };
        let removed = if category.kept { "" } else { "(compiled out) " };
        let (number, names, help) = (number(category), names(category), summary(category.help));
        let row = format!("  {on} {number:>numbers_width$}  {names:names_width$}  {removed}{help}");
        writeln!(f, "{}", row.trim_end())?;
    }
    Ok(())
}

fn member(topic: &Topic) -> Option<String> {
    let mut text = String::from(topic.name?);
    let categories: Vec<_> = topic.categories().map(|category| category.name).collect();
    if !categories.is_empty() {
        text += &format!(" (in {})", categories.join("|"));
    }
    for (index, (path, ty)) in field_paths(topic.fields).into_iter().enumerate() {
        text += &format!("{}{path}", if index == 0 { "  " } else { ", " });
        text += format!(": {ty}").trim_end_matches(": _");
        if let Type::Symbol(_, names) | Type::Flags(_, names) = ty {
            let shown = |(at, (name, _))| if at < NAMES_SHOWN { name } else { "…" };
            let names: Vec<_> =
                all_names(*names).take(NAMES_SHOWN + 1).enumerate().map(shown).collect();
            text += &format!(" ({})", names.join(" "));
        }
    }
    if !topic.help.is_empty() {
        text += &format!("\n        {}", summary(topic.help));
    }
    Some(text)
}

/// The first paragraph of a doc comment, on one line.
fn summary(help: &str) -> String {
    help.lines().take_while(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
}
