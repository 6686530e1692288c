//! What `stacks` prints. Stacks whose spans have the same names print once.

use super::threads::{Frame, Stack};
use crate::common::text::{escaped, printed};
use std::collections::{BTreeMap, HashMap};
use tracegate_outputs::encoding::time::Elapsed;
use tracegate_reader::Trace;

/// How many values of a field are listed, and how many threads for each.
const MOST_LISTED: usize = 8;

pub fn print(stacks: &[Stack<'_>], trace: &Trace, by_cycle: bool) -> String {
    let mut groups = Vec::<Vec<&Stack<'_>>>::new();
    let mut positions = HashMap::new();
    for stack in stacks {
        let name =
            |frame: &Frame<'_>| (frame.depth, frame.enter.site.location.module, frame.enter.name());
        let position =
            *positions.entry(Vec::from_iter(stack.frames.iter().map(name))).or_insert(groups.len());
        groups.resize_with(groups.len().max(position + 1), Vec::new);
        groups[position].push(stack);
    }
    let mut namesakes = HashMap::<_, usize>::new();
    stacks.iter().for_each(|stack| *namesakes.entry(stack.last.thread()).or_default() += 1);
    let printer = Printer { trace, by_cycle, namesakes };
    Vec::from_iter(groups.iter().map(|group| printer.group(group))).join("\n")
}

struct Printer<'t> {
    trace: &'t Trace,
    by_cycle: bool,
    /// How many of the threads have each name.
    namesakes: HashMap<Option<&'t str>, usize>,
}

impl Printer<'_> {
    fn group(&self, stacks: &[&Stack<'_>]) -> String {
        let mut lines = vec![self.owners(stacks, true)];
        for position in 0..stacks[0].frames.len() {
            lines.extend(self.frame(stacks, position));
        }
        let newest = stacks.iter().max_by_key(|stack| stack.last.wall_time()).unwrap_or(&stacks[0]);
        let last = printed(newest.last, &self.trace.processes()[newest.process], None);
        lines.push(format!("  last: {}", last.lines().next().unwrap_or_default()));
        lines.into_iter().map(|line| escaped(line) + "\n").collect()
    }

    /// The line of the span at this position in each stack, and a line for each field in which they differ.
    fn frame(&self, stacks: &[&Stack<'_>], position: usize) -> Vec<String> {
        let Frame { enter, depth, is_foreign, .. } = stacks[0].frames[position];
        let indent = "  ".repeat(depth.min(64) + 1);
        let mut lines =
            vec![format!("{indent}{}", enter.name().unwrap_or_else(|| enter.function()))];
        let unit = enter.unit().map(|_| "unit").filter(|name| enter.field(name).is_none());
        for name in unit.into_iter().chain(enter.fields().map(|(name, _)| name)) {
            let values = by_value(stacks, position, name);
            if let [(value, _)] = &values[..] {
                lines[0] += &format!(" {name}={value}");
            } else {
                let cases = values
                    .iter()
                    .map(|(value, owners)| format!("{value} in {}", self.owners(owners, false)));
                lines.push(format!("{indent}  ({name}: {})", listed(cases, "; ")));
            }
        }
        if let Some(ages) = self.ages(stacks, position) {
            lines[0] += &format!("  for {ages}");
        }
        if is_foreign {
            lines[0] += &format!(", on the thread {}", enter.thread().unwrap_or("-"));
        }
        lines
    }

    /// The range of the ages of the span at this position in each stack, as in `1.5ms to 2s`.
    fn ages(&self, stacks: &[&Stack<'_>], position: usize) -> Option<String> {
        let ages = stacks.iter().filter_map(|stack| stack.frames[position].age);
        let print = |age: u128| {
            if self.by_cycle { format!("{age} cycles") } else { Elapsed(age).to_string() }
        };
        let least = print(ages.clone().min()?);
        let most = print(ages.max()?);
        Some(if least == most { most } else { format!("{least} to {most}") })
    }

    /// Says whose stacks these are, as in `ranks 0-2,5, thread main`.
    fn owners(&self, stacks: &[&Stack<'_>], is_heading: bool) -> String {
        let processes = stacks.iter().map(|stack| &self.trace.processes()[stack.process]);
        let ranks = Vec::from_iter(processes.clone().filter_map(|process| process.rank()));
        let pids = processes
            .filter(|process| process.rank().is_none() && self.trace.processes().len() > 1);
        let mut parts = Vec::from_iter(numbered("rank", ranks));
        parts.extend(numbered("pid", pids.map(|process| process.pid().into()).collect()));
        let mut threads = BTreeMap::<_, Vec<_>>::new();
        for Stack { last, .. } in stacks {
            threads.entry(last.thread()).or_default().push(last.thread_id());
        }
        if is_heading || parts.is_empty() {
            let names =
                threads.iter().map(|(thread, ids)| match (thread.unwrap_or("-"), &ids[..]) {
                    (name, _) if !parts.is_empty() || self.namesakes[thread] == 1 => {
                        name.to_owned()
                    }
                    (name, [id]) => format!("{name} (id {id})"),
                    (name, _) => format!("{name} ({} of them)", ids.len()),
                });
            let names = listed(names, ", ");
            parts.push(format!("thread{} {names}", if threads.len() > 1 { "s" } else { "" }));
        }
        parts.join(", ")
    }
}

/// Groups the stacks by the value of the field `name` in their span at this position. Only the groups that can
/// be listed are complete.
fn by_value<'s, 't>(
    stacks: &[&'s Stack<'t>],
    position: usize,
    name: &str,
) -> Vec<(String, Vec<&'s Stack<'t>>)> {
    let mut groups = Vec::<(String, Vec<_>)>::new();
    for stack in stacks {
        let enter = stack.frames[position].enter;
        let field = enter.field(name).map(|value| value.to_string());
        let value = field.or(enter.unit().map(|unit| unit.to_string())).unwrap_or("-".into());
        match groups.iter_mut().take(MOST_LISTED + 1).find(|(earlier, _)| *earlier == value) {
            Some((_, owners)) => owners.push(*stack),
            None => groups.push((value, vec![*stack])),
        }
    }
    groups
}

/// A noun and numbers, with ranges for those that follow each other.
fn numbered(noun: &str, mut numbers: Vec<u64>) -> Option<String> {
    numbers.sort_unstable();
    numbers.dedup();
    let ranges =
        numbers.chunk_by(|earlier, later| *later - *earlier == 1).map(|range| match range {
            [first, .., last] => format!("{first}-{last}"),
            _ => range[0].to_string(),
        });
    let plural = if numbers.len() > 1 { "s" } else { "" };
    (!numbers.is_empty()).then(|| format!("{noun}{plural} {}", Vec::from_iter(ranges).join(",")))
}

fn listed(items: impl Iterator<Item = String>, separator: &str) -> String {
    let mut items = Vec::from_iter(items.take(MOST_LISTED + 1));
    if let Some(last) = items.get_mut(MOST_LISTED) {
        *last = "and more".into();
    }
    items.join(separator)
}
