//! What `diff` prints.

use super::sequence::Divergence;
use crate::common::history::Kept;
use crate::common::text::{counted, escaped, printed};
use tracegate_core::layout::Layout;
use tracegate_os::file::Stream;
use tracegate_reader::Trace;

/// How many of a record's differences are listed. Two long lists may have thousands.
const MOST_LISTED: usize = 20;

/// The mark of each side's lines, and its colour.
const MARKS: [(&str, u8); 2] = [("- ", 31), ("+ ", 32)];

pub struct Report<'t> {
    names: [String; 2],
    traces: &'t [Trace; 2],
    layout: Option<Layout>,
    has_colour: bool,
    text: String,
}

impl<'t> Report<'t> {
    pub fn new(names: [String; 2], traces: &'t [Trace; 2], layout: Option<Layout>) -> Self {
        let has_colour = Stream::Stdout.wants_colour();
        Self { names: names.map(escaped), traces, layout, has_colour, text: String::new() }
    }

    pub fn text(&self) -> &[u8] {
        self.text.as_bytes()
    }

    /// Adds the first difference of a group. All records together are the group with no name.
    pub fn add(&mut self, group: &str, divergence: Divergence) {
        let Divergence { same, before, records, differences } = divergence;
        let listed = &differences[..differences.len().min(MOST_LISTED)];
        let heading = match records.iter().position(Option::is_none) {
            Some(side) => format!("{} ends after {}", self.names[side], counted(same, "record")),
            None => {
                let names =
                    Vec::from_iter(listed.iter().map(|field| field.name.as_str())).join(", ");
                let rest = differences.len() - listed.len();
                let more = if rest > 0 { format!(" and {rest} more") } else { String::new() };
                format!("record {} differs in {names}{more}", same + 1)
            }
        };
        if !self.text.is_empty() {
            self.text += "\n";
        }
        self.push_escaped(if group.is_empty() { heading } else { format!("{group}: {heading}") });
        before.iter().for_each(|kept| self.push_record("  ", None, 0, kept));
        for (side, (kept, (mark, colour))) in records.iter().zip(MARKS).enumerate() {
            if let Some(kept) = kept {
                self.push_record(mark, Some(colour), side, kept);
            }
        }
        for difference in listed {
            let [old, new] = &difference.values;
            let [in_old, in_new] = &self.names;
            self.push_escaped(format!("{}: {old} in {in_old}, {new} in {in_new}", difference.name));
        }
    }

    fn push_escaped(&mut self, line: String) {
        self.text += &(escaped(line) + "\n");
    }

    fn push_record(&mut self, mark: &str, colour: Option<u8>, side: usize, kept: &Kept) {
        let process = &self.traces[side].processes()[kept.process];
        for line in printed(&kept.record, process, self.layout).lines() {
            self.text += &match colour.filter(|_| self.has_colour) {
                Some(colour) => format!("\x1b[{colour}m{mark}{line}\x1b[0m\n"),
                None => format!("{mark}{line}\n"),
            };
        }
    }
}
