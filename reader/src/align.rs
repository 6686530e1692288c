//! Corrects the clocks of processes by records that are known to be simultaneous, as at a barrier.

use crate::correction::Correction;
use crate::error::Error;
use crate::loss::Loss;
use crate::query::cursor::Step;
use crate::trace::Trace;
use std::collections::HashMap;
use std::sync::Arc;
use tracegate_core::record::Kind;

/// Past this many marks of one process, only every second one is kept, then every fourth, and so on.
const MOST_MARKS: usize = 1024;

/// The timestamps of one process's selected records.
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

    fn every(&self, shift: u32) -> impl Iterator<Item = u64> {
        self.kept.iter().copied().step_by(1 << (shift - self.shift))
    }
}

impl Trace {
    /// Takes each process's Nth record that `spec` selects to be simultaneous with that of the lowest rank in
    /// its run. A span counts at its `exit`. Returns a notice for each process that does not fit.
    #[doc(hidden)]
    pub fn align(&mut self, spec: &str) -> Result<Vec<Loss>, Error> {
        if let Some(process) = self.processes().iter().find(|process| !process.has_time()) {
            let message = "this was stored with `[clock=cycle]`, so it has no times to align";
            return Err(Error::new(Loss::damage(process.path(), message)));
        }
        if let Some(process) =
            self.processes().iter().find(|process| process.complete_since().is_some())
        {
            let message =
                "older records were overwritten, so the Nth record to align by is not known";
            return Err(Error::new(Loss::damage(process.path(), message)));
        }
        let mut marks = vec![Marks::default(); self.processes().len()];
        let mut cursor = self.query().spec(spec).cursor()?;
        while let Some(step) = cursor.advance() {
            if matches!(step, Step::Record)
                && !matches!(cursor.record().kind, Kind::Enter | Kind::Lost)
            {
                marks[cursor.process_index()]
                    .add(cursor.record().stamp.map_or(0, |stamp| stamp.uptime));
            }
        }
        if marks.iter().all(|marks| marks.count == 0) {
            return Err(Error::new(format!("`{spec}` selects no record to align by")));
        }

        let (processes, origins) = (self.found.processes.clone(), &self.found.origins);
        let mut references = HashMap::new();
        let mut notices = Vec::new();
        // The processes are in the order of their ranks, after those that have none.
        let mut order = Vec::from_iter(0..processes.len());
        order.sort_by_key(|position| processes[*position].rank().is_none());
        for position in order {
            let (own, path) = (&marks[position], processes[position].path());
            if own.count == 0 {
                notices.push(Loss::gap(
                    path,
                    "this has no record to align by, so its clock stays as it is",
                ));
                continue;
            }
            // The newest runs of several paths belong together, and so do those before them.
            let age = origins[position].runs - origins[position].run;
            let reference = *references.entry(age).or_insert(position);
            let theirs = &marks[reference];
            if own.count != theirs.count {
                let message = format!(
                    "this has {} records to align by, and the lowest rank has {}",
                    own.count, theirs.count
                );
                notices.push(Loss::gap(path, message));
            }
            let shift = own.shift.max(theirs.shift);
            let offset = processes[reference].wall_offset(theirs.kept[0]).1;
            let times = theirs.every(shift).map(|timestamp| timestamp.wrapping_add(offset));
            self.found.processes[position].correction =
                Correction::new(own.every(shift).zip(times).collect()).map(Arc::new);
        }
        Ok(notices)
    }
}
