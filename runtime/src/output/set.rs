//! The outputs that are open, and which of them a record goes to.

use super::channel::Stream;
use super::text::Text;
use super::{Closing, Lanes, Output, Style};
use crate::os::Deadline;
use crate::record::Record;
use crate::site::SiteKind;
use crate::spec::Rules;
use crate::spec::outputs::{Kind, Target};
use core::sync::atomic::{AtomicUsize, Ordering};
use std::sync::Arc;
use std::vec::Vec;

#[derive(Clone)]
pub(super) struct Member {
    /// What was asked for, with the path resolved.
    pub target: Target,
    /// The rank that it was opened under, if that is not in the path and matters.
    pub rank: Option<u64>,
    /// What it is: stderr, if the target could not be opened.
    pub kind: Kind,
    pub stream: Option<Stream>,
    pub output: Arc<dyn Output>,
    pub only: Option<Arc<Rules>>,
}

/// A choice of outputs is a `u64` with a bit for each.
pub(crate) struct Outputs {
    /// Tells this set from all others, so that a choice is never applied to the wrong one.
    pub serial: usize,
    members: Vec<Member>,
    /// Where `output!` and `error!` print.
    console: [Text; 2],
}

impl Outputs {
    /// The recorders must come first among `members`.
    pub(super) fn new(members: Vec<Member>, console: [Text; 2]) -> Self {
        static SERIAL: AtomicUsize = AtomicUsize::new(1);
        Self { serial: SERIAL.fetch_add(1, Ordering::Relaxed), members, console }
    }

    pub(super) fn members(&self) -> &[Member] {
        &self.members
    }

    /// Each output's `only=`, in the order of their bits.
    pub(crate) fn restrictions(&self) -> impl Iterator<Item = Option<&Rules>> {
        self.members.iter().map(|member| member.only.as_deref())
    }

    /// Whether the choice is just a recorder, the one in each thread's first lane.
    pub(crate) fn is_direct(&self, choice: u64) -> bool {
        choice == 1 && self.members[0].is_recorder()
    }

    /// Whether a crash could cost records that a panic hook would save.
    pub(crate) fn hold_records(&self) -> bool {
        let holds = |kind| matches!(kind, Kind::Ring | Kind::Ctf | Kind::Chrome | Kind::Log);
        self.members.iter().any(|member| member.target.buffered || holds(member.kind))
    }

    #[inline(always)]
    pub(crate) fn write(&self, record: &Record<'_>, choice: u64, style: &Style, lanes: &mut Lanes) {
        match record.site.form {
            SiteKind::Output => self.print(Stream::Stdout, record, choice, style, lanes),
            SiteKind::Error => self.print(Stream::Stderr, record, choice, style, lanes),
            _ => {
                // Stderr may stand in for several outputs, and gets a record once.
                let mut printed = [false; 2];
                for (at, member) in self.chosen(choice) {
                    let stream = member.stream.filter(|_| member.is_text());
                    if !stream.is_some_and(|it| core::mem::replace(&mut printed[it as usize], true))
                    {
                        member.output.write(record, &mut lanes.desk(at, style));
                    }
                }
            }
        }
    }

    /// For a record that is always on: it shows once on its `home` stream, and never on the other.
    fn print(
        &self,
        home: Stream,
        record: &Record<'_>,
        choice: u64,
        style: &Style,
        lanes: &mut Lanes,
    ) {
        let mut shown = false;
        for (at, member) in self.chosen(choice) {
            let would_repeat =
                member.kind == Kind::Ring || (member.is_text() && member.stream.is_some());
            if would_repeat
                || (member.kind == Kind::Jsonl && member.stream.is_some_and(|it| it != home))
            {
                continue;
            }
            // A bridge's logger is no substitute for the program's own stdout.
            let is_bridge = matches!(member.kind, Kind::Log | Kind::Tracing);
            shown |= !(is_bridge && home == Stream::Stdout) && member.output.shows(record);
            member.output.write(record, &mut lanes.desk(at, style));
        }
        if !shown {
            self.console[home as usize].write(record, &mut lanes.desk(0, style));
        }
    }

    fn chosen(&self, choice: u64) -> impl Iterator<Item = (usize, &Member)> {
        self.members.iter().enumerate().filter(move |(at, _)| choice >> at & 1 != 0)
    }

    pub(crate) fn switch(&self, span: u64, running: bool) {
        for member in &self.members {
            member.output.switch(span, running);
        }
    }

    pub(crate) fn flush(&self, deadline: Deadline) {
        for member in &self.members {
            member.output.flush(deadline);
        }
    }

    pub(crate) fn dump(&self, style: &Style, deadline: Deadline) {
        for member in &self.members {
            member.output.dump(style, deadline);
        }
    }

    /// Closes the outputs, except those that live on in `successor`.
    pub(crate) fn close(&self, successor: Option<&Self>, closing: Closing) {
        let kept = successor.map_or(&[][..], |set| &set.members);
        for member in &self.members {
            if !kept.iter().any(|other| Arc::ptr_eq(&other.output, &member.output)) {
                member.output.close(closing);
            }
        }
    }
}

impl Member {
    pub(super) fn is_recorder(&self) -> bool {
        matches!(self.kind, Kind::Ring | Kind::Ctf)
    }

    fn is_text(&self) -> bool {
        matches!(self.kind, Kind::Stderr | Kind::Stdout | Kind::Text)
    }
}
