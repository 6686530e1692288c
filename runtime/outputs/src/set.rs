//! The outputs that are open at one time.

use crate::encoding::{LineOptions, Style};
use crate::handle::Closing;
use crate::kinds::{self, Text};
use crate::locals::Locals;
use crate::opener::Opener;
use crate::output::{Capabilities, ConsoleRole, Output};
use crate::recording::Recording;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use tracegate_core::record::Record;
use tracegate_core::site::SiteKind;
use tracegate_os::file::Stream;
use tracegate_os::{Deadline, Identity};
use tracegate_spec::Rules;
use tracegate_spec::outputs::{Request, Target};

/// The path of an output that cannot be opened, and the cause.
type OpenError = (String, io::Error);

/// The outputs that are open at one time. A *choice* among them is a `u64`, with a bit for each.
pub struct OutputSet {
    /// This tells the set from all others, so that a choice is never applied to the wrong one.
    pub(crate) serial: u32,
    /// The recorders come first.
    members: Vec<Member>,
    /// The outputs for `output!` and for `error!`, by stream. A set without them takes those
    /// records like any others.
    console: Option<[Text; 2]>,
    /// Outputs of earlier sets that still wait for some span to end.
    retired: Vec<Arc<dyn Output>>,
}

struct Member {
    output: Arc<dyn Output>,
    only: Option<Arc<Rules>>,
    /// What was asked for, with its path resolved. A request for the same gets the same output again.
    identity: Option<(Target, Option<Owner>)>,
    /// The members that print on the same stream as this one, which gets each record once.
    on_same_stream: u64,
    /// The request's option `signals`, if it has one.
    signals: Option<bool>,
}

/// The rank, the process id and the host, for an output that makes a folder for each process.
type Owner = (Option<u64>, u32, Option<String>);

impl OutputSet {
    /// Makes a set of outputs that are already open.
    pub fn of(outputs: impl IntoIterator<Item = Arc<dyn Output>>) -> Self {
        static SERIAL: AtomicU32 = AtomicU32::new(1);
        Self {
            serial: SERIAL.fetch_add(1, Ordering::Relaxed),
            members: outputs.into_iter().map(Member::new).collect(),
            console: None,
            retired: Vec::new(),
        }
    }

    /// Puts the requested outputs before the set's own, and keeps those of `earlier` that are asked
    /// for again. One that cannot be opened is reported, and a stand-in takes its place.
    pub fn open(self, requests: &[Request], earlier: Option<&Self>, opener: &mut Opener) -> Self {
        self.open_all(requests, earlier, opener, true).expect("a stand-in always opens")
    }

    /// Does the same, but fails with the path and the cause if an output cannot be opened.
    pub fn try_open(
        self,
        requests: &[Request],
        earlier: Option<&Self>,
        opener: &mut Opener,
    ) -> Result<Self, OpenError> {
        self.open_all(requests, earlier, opener, false)
    }

    fn open_all(
        mut self,
        requests: &[Request],
        earlier: Option<&Self>,
        opener: &mut Opener,
        uses_stand_ins: bool,
    ) -> Result<Self, OpenError> {
        opener.check_files_again();
        earlier.inspect(|set| set.recorders().for_each(Recording::check_again));
        let mut unclaimed = Vec::from_iter(earlier.map_or(&[][..], |set| &set.members));
        for (opened, request) in requests.iter().enumerate() {
            let member = Member::open(request, &mut unclaimed, opener, uses_stand_ins)?;
            let is_recorder = member.output.as_recorder().is_some();
            let position = if is_recorder { self.recorders().count() } else { opened };
            self.members.insert(position, member);
        }
        for stream in [Stream::Stdout, Stream::Stderr] {
            let on_stream = self.choose(&|Member { output, .. }| {
                output.writer().is_some_and(|writer| writer.shared.stream == Some(stream))
                    && output.capabilities().prints_lines
            });
            positions(on_stream).for_each(|at| self.members[at].on_same_stream = on_stream);
        }
        self.retired = earlier.map_or(Vec::new(), |set| set.retired.clone());
        self.retired.extend(unclaimed.iter().map(|member| Arc::clone(&member.output)));
        self.retired.retain(|output| output.capabilities().awaits_exits);
        Ok(self)
    }

    /// Makes the records of `output!`, `error!` and `report!` print on stdout and stderr.
    pub fn with_console(self, opener: &Opener) -> Self {
        let bare = LineOptions { bare: true, ..LineOptions::default() };
        let console = |stream| Text::new(opener.stream(stream, false), bare);
        Self { console: Some([Stream::Stdout, Stream::Stderr].map(console)), ..self }
    }

    /// The members that pass `test`.
    fn choose(&self, test: &dyn Fn(&Member) -> bool) -> u64 {
        let members = self.members.iter().enumerate();
        members.fold(0, |bits, (at, member)| bits | u64::from(test(member)) << at)
    }

    /// The members whose capabilities pass `test`.
    pub fn capable(&self, test: fn(Capabilities) -> bool) -> u64 {
        self.choose(&|member| test(member.output.capabilities()))
    }

    /// The members that are recorders.
    pub(crate) fn choose_recorders(&self) -> u64 {
        self.choose(&|member| member.output.as_recorder().is_some())
    }

    pub fn recorders(&self) -> impl Iterator<Item = &dyn Recording> {
        self.outputs().map_while(Output::as_recorder)
    }

    /// Whether a fatal signal would lose the records of a member that lacks `[signals=off]`.
    pub fn needs_signals(&self) -> bool {
        let mut members = self.members.iter().filter(|member| member.signals != Some(false));
        members.any(|member| member.output.capabilities().needs_signals)
    }

    /// The members of these kinds.
    pub fn choose_kinds(&self, kinds: &[&str]) -> u64 {
        self.choose(&|member| {
            member.identity.as_ref().is_some_and(|(target, _)| kinds.contains(&target.kind))
        })
    }

    /// The `only=` of the member at `position`.
    pub(crate) fn only(&self, position: usize) -> Option<&Rules> {
        self.members[position].only.as_deref()
    }

    fn outputs(&self) -> impl Iterator<Item = &dyn Output> {
        self.members.iter().map(|member| &*member.output)
    }

    /// Writes a record to the members in `choice`.
    #[inline(always)]
    pub(crate) fn write(
        &self,
        record: &Record<'_>,
        mut choice: u64,
        style: &Style,
        locals: &mut Locals,
    ) {
        if record.site.is_always_on() {
            choice = self.print_on_console(record, choice, style, locals);
        }
        while choice != 0 {
            let at = choice.trailing_zeros() as usize;
            let member = &self.members[at];
            member.output.write(record, &mut locals.context(at, style));
            choice &= (choice - 1) & !member.on_same_stream;
        }
    }

    /// Whether each member in `choice` writes to a pipe that has no reader.
    pub fn are_all_broken(&self, choice: u64) -> bool {
        positions(choice).all(|at| {
            self.members[at].output.writer().is_some_and(|writer| writer.shared.pipe.is_broken())
        })
    }

    /// Counts `records` as lost for each of the broken pipes in `choice` that would have got them.
    pub fn skip(&self, mut choice: u64, records: u64) {
        while choice != 0 {
            let member = &self.members[choice.trailing_zeros() as usize];
            member.output.writer().inspect(|writer| writer.shared.pipe.skip(records));
            choice &= (choice - 1) & !member.on_same_stream;
        }
    }

    /// Prints a record on its stream, unless a member shows it instead. Returns the members in
    /// `choice` that get it too.
    #[cold]
    fn print_on_console(
        &self,
        record: &Record<'_>,
        mut choice: u64,
        style: &Style,
        locals: &mut Locals,
    ) -> u64 {
        let Some(console) = &self.console else { return choice };
        let is_output = record.site.kind == SiteKind::Output;
        let stream = if is_output { Stream::Stdout } else { Stream::Stderr };
        let mut is_shown = false;
        for at in positions(choice) {
            let output = &self.members[at].output;
            match output.capabilities().console[stream as usize] {
                ConsoleRole::Beside => {}
                ConsoleRole::Instead => is_shown = true,
                ConsoleRole::First => {
                    let context = &mut locals.context(at, style);
                    output.write(record, context);
                    is_shown |= context.was_shown;
                    choice &= !(1 << at);
                }
                ConsoleRole::Skip => choice &= !(1 << at),
            }
        }
        if !is_shown {
            console[stream as usize].write(record, &mut locals.context(0, style));
        }
        choice
    }

    /// Hands the `exit` of a span that began under an earlier set to the outputs that wait for one.
    pub(crate) fn write_to_retired(&self, exit: &Record<'_>, style: &Style) {
        for output in &self.retired {
            output.write(exit, &mut Locals::new().context(0, style));
        }
    }

    /// Tells the outputs that the future with this span is about to be polled, or has been.
    pub fn switch(&self, span: u64, running: bool) {
        let retired = self.retired.iter().map(|output| &**output);
        self.outputs().chain(retired).for_each(|output| output.switch(span, running));
    }

    /// Marks the place between two groups of records as grep does, once on each stream.
    pub fn separate(&self) {
        for at in positions(self.capable(|output| output.prints_lines)) {
            let Member { output, on_same_stream, .. } = &self.members[at];
            if positions(*on_same_stream).next().is_none_or(|first| first == at) {
                output.writer().inspect(|writer| writer.write_unmarked(b"--\n"));
            }
        }
    }

    /// Flushes the members whose capabilities pass `test`.
    pub fn flush(&self, test: fn(Capabilities) -> bool, deadline: Deadline) {
        positions(self.capable(test)).for_each(|at| self.members[at].output.flush(deadline));
    }

    /// Writes the record of a panic to the members that store one, and not to the console.
    pub(crate) fn write_panic(&self, record: &Record<'_>, style: &Style, locals: &mut Locals) {
        for at in positions(self.capable(|output| output.stores_panics)) {
            self.members[at].output.write(record, &mut locals.context(at, style));
        }
    }

    /// Closes the outputs, except those that live on in `successor`.
    pub fn close(&self, successor: Option<&Self>, closing: Closing) {
        let kept = successor.map_or(&[][..], |set| &set.members);
        for member in &self.members {
            if !kept.iter().any(|other| Arc::ptr_eq(&other.output, &member.output)) {
                member.output.close(closing);
            }
        }
    }
}

impl Member {
    fn new(output: Arc<dyn Output>) -> Self {
        Self { output, only: None, identity: None, on_same_stream: 0, signals: None }
    }

    /// Takes the same output from among the `unclaimed` members of an earlier set, or else opens it.
    fn open(
        Request { target, only, signals, .. }: &Request,
        unclaimed: &mut Vec<&Self>,
        opener: &mut Opener,
        uses_stand_ins: bool,
    ) -> Result<Self, OpenError> {
        let kind = kinds::find(target.kind);
        let target = Target { path: opener.resolve(target, !kind.shares_path), ..target.clone() };
        let process @ Identity { rank, host, .. } = &opener.identity;
        let identity = (target, kind.shares_path.then(|| (*rank, process.id(), host.clone())));
        let (target, _) = &identity;
        let same = unclaimed.iter().position(|member| member.identity.as_ref() == Some(&identity));
        let output = match same {
            Some(at) => Arc::clone(&unclaimed.swap_remove(at).output),
            None => match (kind.open)(target, opener) {
                Ok(output) => output,
                Err(cause) if uses_stand_ins => kinds::stand_in(target, &cause, opener),
                Err(cause) => return Err((target.path.clone().unwrap_or_default(), cause)),
            },
        };
        let (only, identity) = (only.clone(), Some(identity));
        Ok(Self { output, only, identity, on_same_stream: 0, signals: *signals })
    }
}

/// The positions of the members in a choice.
pub(crate) fn positions(choice: u64) -> impl Iterator<Item = usize> {
    (0..64 - choice.leading_zeros() as usize).filter(move |at| choice >> at & 1 != 0)
}
