//! `tracegate diff`: the first record in which two traces differ.

mod compare;
mod groups;
mod report;
mod sequence;

use crate::common::input::Selection;
use crate::common::records::Records;
use crate::common::status::Status;
use anyhow::{Result, bail};
use clap::{Args, ValueHint};
use compare::Comparer;
use groups::{Grouping, Per};
use report::Report;
use sequence::{Divergence, Sequence};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use tracegate_reader::{Run, Trace};
use tracegate_spec::line;

const EXAMPLES: &str = "\
Examples:
  tracegate diff good bad                       the first record that differs
  tracegate diff run                            the same, of the two newest runs in one folder
  tracegate diff run --run 1 --run 3            or of these two
  tracegate diff good bad -s retire             among these alone
  tracegate diff good bad --ignore cycle,addr   when the timing and the addresses may differ
  tracegate diff good bad --per unit            when the units may interleave differently

Times, the ids of processes, threads and spans, and places in the source are always ignored.
The exit status is 0 if the traces are the same, 1 if they differ, and 2 after an error or damage.";

/// Find the first record in which two traces differ
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Diff {
    /// The trace whose records are marked with -
    #[arg(value_hint = ValueHint::AnyPath)]
    old: PathBuf,
    /// The trace whose records are marked with + [default: compare the two newest runs of OLD]
    #[arg(value_hint = ValueHint::AnyPath)]
    new: Option<PathBuf>,
    #[command(flatten)]
    selection: Selection,
    /// Fields that may differ; also cycle, unit, message, outcome, code and suppressed
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    ignore: Vec<String>,
    /// Compare each of these on its own
    #[arg(long)]
    per: Option<Per>,
    /// Show N records before the difference
    #[arg(short = 'B', long)]
    #[arg(value_name = "N", default_value_t = 5)]
    before_context: usize,
    /// The layout of a line, as in TRACEGATE_LINE
    #[arg(short, long, value_name = "LAYOUT")]
    line: Option<String>,
}

impl Diff {
    pub fn run(&self, status: &Status) -> Result<()> {
        let choices = self.choices()?;
        let open_side =
            |side: usize| self.selection.align(Trace::open_each([choices[side]])?, status);
        let traces = [open_side(0)?, open_side(1)?];
        let layout = self.line.as_deref().map(line::parse).transpose()?;
        let mut comparer = Comparer::new(&self.ignore, &traces)?;
        // The spec may name an event that only one of the builds has.
        let both = Trace::open_each(choices)?;
        if self.new.is_some() {
            self.selection.note_other_runs(&both, status);
        }
        self.selection.check(&both, status)?;
        let query = |trace| self.selection.query_with_names_of(trace, &both);
        let open = |trace| {
            Records::new(query(trace)?.with_boundary(Trace::complete_part(trace), false), status)
        };
        let sides = [open(&traces[0])?, open(&traces[1])?];
        let passes = if self.per.is_some() { 2 } else { 1 };
        status.expect_bytes(passes * (traces[0].size() + traces[1].size()));

        let divergences = match self.per {
            None => {
                let divergence = self.compare_all(sides, &mut comparer);
                Vec::from_iter(divergence.map(|divergence| (String::new(), divergence)))
            }
            Some(per) => {
                let grouping = |trace| Grouping::new(per, query(trace)?, status);
                let groupings = [grouping(&traces[0])?, grouping(&traces[1])?];
                self.compare_groups(sides, &groupings, &mut comparer)
            }
        };
        if divergences.is_empty() && !comparer.has_compared() {
            status.notice("neither trace has a selected record, so nothing was compared");
        }
        let names = choices.map(|(path, run)| match run {
            Run::Number(number) => format!("run {number} of {}", path.display()),
            _ => path.display().to_string(),
        });
        let mut report = Report::new(names, &traces, layout);
        for (group, divergence) in divergences {
            status.note_difference();
            report.add(&group, divergence);
        }
        status.print(report.text())
    }

    /// The path and the run of each side.
    fn choices(&self) -> Result<[(&Path, Run); 2]> {
        let runs = match (&self.new, &self.selection.runs[..]) {
            (_, &[old, new]) => [old, new],
            (_, [_, _, _, ..]) => bail!("give --run at most twice, once for each side"),
            (Some(_), _) => [self.selection.run().unwrap_or_default(); 2],
            (None, [Run::All]) => bail!("with one path, --run takes the number of a run"),
            (None, chosen) => match Trace::open(&self.old)?.run_count() {
                ..2 => bail!("{} holds one run; give a second path", self.old.display()),
                count => {
                    [chosen.first().copied().unwrap_or(Run::Number(count - 1)), Run::Number(count)]
                }
            },
        };
        Ok([(&self.old, runs[0]), (self.new.as_ref().unwrap_or(&self.old), runs[1])])
    }

    /// Returns the first difference, with all records as one sequence.
    fn compare_all(
        &self,
        [mut old, mut new]: [Records<'_>; 2],
        comparer: &mut Comparer,
    ) -> Option<Divergence> {
        let mut sequence = Sequence::new(self.before_context);
        loop {
            // A batch may have left a record of the old side waiting.
            let has_old = sequence.waiting()[0] == 0 && old.advance();
            let has_new = new.advance();
            if has_old && has_new {
                compare_batches([&mut old, &mut new], &mut sequence, comparer);
            } else if has_old || has_new {
                let (side, Records { cursor, .. }) = if has_old { (0, &old) } else { (1, &new) };
                sequence.add(side, &cursor.record(), cursor.process_index(), comparer);
            }
            if !has_new || sequence.waiting()[1] > 0 || sequence.has_diverged() {
                return sequence.finish();
            }
        }
    }

    /// Returns the first difference of each group, the earliest first.
    fn compare_groups(
        &self,
        mut sides: [Records<'_>; 2],
        groupings: &[Grouping; 2],
        comparer: &mut Comparer,
    ) -> Vec<(String, Divergence)> {
        let mut sequences = BTreeMap::new();
        let mut diverged = Vec::new();
        let mut has_ended = [false; 2];
        let mut waiting = [0, 0];
        while has_ended != [true; 2] {
            // A record waits in memory for its counterpart, so the side that is behind is read.
            let side = usize::from(has_ended[0] || !has_ended[1] && waiting[0] > waiting[1]);
            if !sides[side].advance() {
                has_ended[side] = true;
                continue;
            }
            let record = sides[side].cursor.record();
            let process = sides[side].cursor.process_index();
            let key = groupings[side].key_of(&record, process);
            let sequence =
                sequences.entry(key.clone()).or_insert_with(|| Sequence::new(self.before_context));
            let before = sequence.waiting();
            // One record more than the other side has is enough to show that it ends sooner.
            let is_surplus = sequence.taken(side) > groupings[1 - side].count(&key);
            if sequence.has_diverged() || is_surplus {
                continue;
            }
            sequence.add(side, &record, process, comparer);
            waiting = [0, 1].map(|side| waiting[side] + sequence.waiting()[side] - before[side]);
            diverged.extend(sequence.has_diverged().then_some(key));
        }
        let mut in_order =
            Vec::from_iter(diverged.iter().filter_map(|key| sequences.remove_entry(key)));
        in_order.extend(sequences);
        in_order
            .into_iter()
            .filter_map(|(key, sequence)| Some((key.to_string(), sequence.finish()?)))
            .collect()
    }
}

/// Compares the present records of both sides, and then the batches that follow them.
fn compare_batches(
    [old, new]: [&mut Records<'_>; 2],
    sequence: &mut Sequence,
    comparer: &mut Comparer,
) {
    let processes = [old.cursor.process_index(), new.cursor.process_index()];
    sequence.compare([&old.cursor.record(), &new.cursor.record()], processes, comparer);
    let batches = old.cursor.batch().zip(new.cursor.batch()).filter(|_| !sequence.has_diverged());
    let pairs =
        batches.map_or(0, |batches| sequence.compare_batches(batches.into(), processes, comparer));
    old.note_batch(pairs);
    new.note_batch(pairs);
}
