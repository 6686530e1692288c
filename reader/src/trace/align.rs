//! Corrects the clocks of processes by records that are known to be simultaneous, as at a barrier.

use super::Trace;
use crate::error::Error;
use crate::loss::Loss;
use crate::process::Process;
use crate::process::correction::Correction;
use crate::query::cursor::Step;
use std::collections::HashMap;
use std::sync::Arc;
use tracegate_core::record::Kind;

/// Past this many marks of one process, only every second one is kept, then every fourth, and so on.
const MOST_MARKS: usize = 1024;

/// The timestamps of one process's selected records, which are its *marks*.
#[derive(Clone, Default)]
struct Marks {
    count: u64,
    /// Those whose number is a multiple of `1 << shift`.
    kept: Vec<u64>,
    shift: u32,
}

impl Marks {
    fn add(&mut self, timestamp: u64) {
        if self.count % (1 << self.shift) == 0 {
            self.kept.push(timestamp);
        }
        self.count += 1;
        if self.kept.len() > MOST_MARKS {
            self.kept = self.kept.iter().copied().step_by(2).collect();
            self.shift += 1;
        }
    }

    /// The correction that moves each of these marks to the time of its counterpart in `reference`.
    fn correction_to(&self, reference: &Self, its_process: &Process) -> Option<Correction> {
        let shift = self.shift.max(reference.shift);
        let (_, offset) = its_process.wall_offset(reference.kept[0]);
        let times = reference.every(shift).map(|timestamp| timestamp.wrapping_add(offset));
        Correction::new(self.every(shift).zip(times).collect())
    }

    /// The marks whose number is a multiple of `1 << shift`.
    fn every(&self, shift: u32) -> impl Iterator<Item = u64> {
        self.kept.iter().copied().step_by(1 << (shift - self.shift))
    }
}

impl Trace {
    /// Takes each process's Nth record that `spec` selects to be simultaneous with that of the lowest rank in
    /// its run. A span counts at its `exit`. Processes of one boot share a clock, so they all get the
    /// correction of their lowest rank. Returns a notice for each process that does not fit.
    #[doc(hidden)]
    pub fn align(&mut self, spec: &str) -> Result<Vec<Loss>, Error> {
        let marks = self.read_marks(spec)?;
        let processes = self.found.processes.clone();
        let origins = &self.found.origins;
        let mut references = HashMap::new();
        let mut corrections = HashMap::new();
        let mut notices = Vec::new();
        // The newest runs of several paths belong together, and so do those before them.
        let age = |position: usize| origins[position].runs - origins[position].run;
        // Processes with no boot id each have a clock of their own.
        let clock = |position: usize| {
            let boot = processes[position].preamble.boot_id.as_deref();
            (age(position), boot, boot.is_none().then_some(position))
        };
        // The processes are in the order of their ranks, after those that have none.
        let mut order = Vec::from_iter((0..processes.len()).filter(|at| marks[*at].count > 0));
        order.sort_by_key(|position| processes[*position].rank().is_none());
        for position in order {
            let reference = *references.entry(age(position)).or_insert(position);
            let own = &marks[position];
            let theirs = &marks[reference];
            if own.count != theirs.count {
                let message = format!(
                    "this has {} records to align by, and the lowest rank has {}",
                    own.count, theirs.count
                );
                notices.push(Loss::gap(processes[position].path(), message));
            }
            let correct = || own.correction_to(theirs, &processes[reference]).map(Arc::new);
            corrections.entry(clock(position)).or_insert_with(correct);
        }
        for (position, process) in self.found.processes.iter_mut().enumerate() {
            match corrections.get(&clock(position)) {
                Some(correction) => process.correction.clone_from(correction),
                None => {
                    let message = "this has no record to align by, so its clock stays as it is";
                    notices.push(Loss::gap(process.path(), message));
                }
            }
        }
        Ok(notices)
    }

    /// Reads the marks of each process, unless the trace cannot be aligned.
    fn read_marks(&self, spec: &str) -> Result<Vec<Marks>, Error> {
        let processes = self.processes();
        if let Some(process) = processes.iter().find(|process| !process.has_time()) {
            let message = "this was stored with `[clock=cycle]`, so it has no times to align";
            return Err(Error::at(process.path(), message));
        }
        if let Some(process) = processes.iter().find(|process| process.complete_since().is_some()) {
            let message =
                "older records were overwritten, so the Nth record to align by is not known";
            return Err(Error::at(process.path(), message));
        }
        let mut marks = vec![Marks::default(); processes.len()];
        let mut cursor = self.query().spec(spec).cursor()?;
        while let Some(step) = cursor.advance() {
            let Step::Record = step else { continue };
            let record = cursor.record();
            if !matches!(record.kind, Kind::Enter | Kind::Lost) {
                marks[cursor.process_index()].add(record.stamp.map_or(0, |stamp| stamp.uptime));
            }
        }
        if marks.iter().all(|marks| marks.count == 0) {
            return Err(Error::new(format!("`{spec}` selects no record to align by")));
        }
        Ok(marks)
    }
}
