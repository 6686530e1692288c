//! What the program can ask of the engine.

use super::local::{Locked, with_local};
use super::state::{Layer, State};
use super::{config, resolve, watch};
use crate::os::{Deadline, Identity, KeptErrno};
use crate::output::Closing;
use crate::sink::{self, guarded};
use crate::site::{self, Subsystem};
use crate::spec::known::Known;
use crate::spec::outputs::{self, Request};
use crate::spec::{self, Directive, Loader, Source, SpecError, history};
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::vec::Vec;

/// Runs `edit` on the state. It must call `changed` for what it changes.
pub(super) fn change(
    edit: &mut dyn FnMut(&mut State) -> Result<(), SpecError>,
) -> Result<(), SpecError> {
    let _errno = KeptErrno::new();
    match Locked::new(Deadline::NEVER) {
        Some(mut state) => edit(&mut state),
        None => {
            Err(SpecError::new("tracegate cannot be configured from an allocator that it called"))
        }
    }
}

/// For changes that cannot be wrong.
pub(super) fn set(edit: &mut dyn FnMut(&mut State)) {
    let _ignored_on_reentry = change(&mut |state| {
        edit(state);
        Ok(())
    });
}

pub(crate) fn mask(subsystem: &'static Subsystem) -> u64 {
    let cache = &subsystem.mask;
    if cache.generation.load(Acquire) != config::generation() {
        set(&mut |state| {
            state.meet(subsystem);
            let config = state.config();
            cache.bits.set(config.rules.mask(subsystem));
            cache.generation.store(config.generation, Release);
        });
    }
    cache.bits.get()
}

pub(crate) fn set_mask(subsystem: &'static Subsystem, bits: u64) {
    set(&mut |state| {
        state.meet(subsystem);
        history::append(&mut state.calls.directives, std::vec![Directive::mask(subsystem, bits)]);
        state.changed();
    });
}

pub(crate) fn configure(spec: &str) -> Result<(), SpecError> {
    change(&mut |state| {
        let known = state.known();
        let directives = load(state, &known, spec, Source::Call)?;
        history::shorten(&mut state.calls.directives, &mut state.calls_left, &known);
        history::append(&mut state.calls.directives, directives);
        state.changed();
        announce(state);
        Ok(())
    })
}

pub(crate) fn set_defaults(
    spec: &str,
    list: Option<&str>,
    line: Option<&str>,
    rank: Option<u64>,
) -> Result<(), SpecError> {
    change(&mut |state| {
        let outputs = list.map(|list| requests(state, list)).transpose()?;
        let layout = line.map(spec::line::parse).transpose()?;
        let directives = load(state, &state.known(), spec, Source::Program)?;
        state.defaults = Layer { directives, outputs, layout };
        state.identity.rank = state.identity.rank.or(rank);
        state.outputs_changed();
        announce(state);
        Ok(())
    })
}

pub(crate) fn set_output(list: &str) -> Result<(), SpecError> {
    change(&mut |state| {
        state.calls.outputs = Some(requests(state, list)?);
        state.outputs_changed();
        state.open_outputs();
        Ok(())
    })
}

fn load(
    state: &mut State,
    known: &Known,
    spec: &str,
    source: Source,
) -> Result<Vec<Directive>, SpecError> {
    let mut loader = Loader::new(known);
    let directives = loader.load(spec);
    state.notices.append(&mut loader.strictly(source)?);
    state.wants_help |= loader.wants_help;
    Ok(directives)
}

fn requests(state: &State, list: &str) -> Result<Vec<Request>, SpecError> {
    let mut requests = Vec::new();
    for entry in outputs::parse(list, &state.known()) {
        requests.push(entry?);
    }
    Ok(requests)
}

/// What cannot wait for a site to run, since none may.
fn announce(state: &mut State) {
    state.speak();
    watch::start_if_needed(state);
}

pub(crate) fn identify(edit: &dyn Fn(&mut Identity)) {
    set(&mut |state| {
        edit(&mut state.identity);
        state.outputs_changed();
    });
}

pub(crate) fn note_new_sink() {
    set(&mut State::changed);
}

pub(crate) fn flush() {
    finish(Finish::Flush, Deadline::NEVER);
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Finish {
    Flush,
    Dump,
    Panic,
    Exit,
}

/// Gets what is in memory out. It does nothing inside a sink, whose locks the thread may hold.
pub(crate) fn finish(what: Finish, deadline: Deadline) {
    let finish_outputs = || {
        let Some(state) = Locked::new(deadline) else { return };
        let Some((outputs, style)) = state.outputs.clone().map(|it| (it, state.style())) else {
            return;
        };
        drop(state);
        match what {
            Finish::Exit => outputs.close(None, Closing::AtExit(deadline)),
            _ => outputs.flush(deadline),
        }
        if matches!(what, Finish::Dump | Finish::Panic) {
            outputs.dump(&style, deadline);
        }
    };
    let finish_all = |_: &mut _| {
        finish_outputs();
        if what != Finish::Dump {
            for sink in sink::all() {
                guarded(0, || sink.flush());
            }
        }
    };
    // A sink that ends the process must not cost the other outputs their records.
    if with_local(|local| local.with_view(finish_all)).is_none() && what == Finish::Exit {
        finish_outputs();
    }
}

pub(crate) fn lost() -> u64 {
    for site in site::awoken().filter(|site| site.counters.missed.load(Relaxed) > 0) {
        site.gate.mark_stale();
        with_local(|local| local.with_view(|view| resolve::settle(site, view)));
    }
    sink::lost()
}
