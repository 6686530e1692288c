//! What the program can ask of the engine.

use crate::config::layers::{Layer, has_ring};
use crate::config::snapshot;
use crate::config::state::State;
use crate::process::access::{activate, change, try_change};
use crate::record::resolve;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use tracegate_core::sink::{self, Sink};
use tracegate_core::site::{self, Subsystem};
use tracegate_core::sync::AtomicU64;
use tracegate_os::Identity;
use tracegate_spec::{Actions, Directive, Listing, SpecError, SpecSource, line};

/// The static in which an enum of categories keeps its mask, as of one generation.
pub struct MaskCache {
    bits: AtomicU64,
    generation: AtomicUsize,
}

impl MaskCache {
    pub const fn empty() -> Self {
        Self { bits: AtomicU64::new(0), generation: AtomicUsize::new(0) }
    }
}

pub fn mask(subsystem: &'static Subsystem, cache: &MaskCache) -> u64 {
    if cache.generation.load(Acquire) != snapshot::generation() {
        change(|state| {
            state.load_env(subsystem);
            activate(state);
            let config = state.config();
            cache.bits.set(config.routing.rules.mask(subsystem));
            cache.generation.store(config.generation, Release);
        });
    }
    cache.bits.get()
}

pub fn set_mask(subsystem: &'static Subsystem, _cache: &MaskCache, bits: u64) {
    change(|state| {
        state.load_env(subsystem);
        state.layers.calls.spec.append(vec![Directive::mask(subsystem, bits)]);
        state.changed();
    });
}

pub fn configure(spec: &str) -> Result<(), SpecError> {
    try_change(|state| {
        let layers = &mut state.layers;
        let index = layers.site_index();
        let directives = layers.load(&index, spec, SpecSource::Call, layers.actions())?;
        layers.calls.spec.shorten(&index);
        layers.calls.spec.append(directives);
        state.changed();
        // This cannot wait for the first record, because the program may never reach a site.
        activate(state);
        Ok(())
    })
}

pub fn set_defaults(
    spec: &str,
    list: Option<&str>,
    layout: Option<&str>,
    rank: Option<u64>,
) -> Result<(), SpecError> {
    try_change(|state| {
        let layers = &mut state.layers;
        let outputs = list.map(|list| layers.parse_outputs(list)).transpose()?;
        let layout = layout.map(line::parse).transpose()?;
        // The program's own `dump` is not an error where the user has chosen other outputs.
        let actions = if has_ring(outputs.as_deref()) { Actions::All } else { layers.actions() };
        let directives = layers.load(&layers.site_index(), spec, SpecSource::Program, actions)?;
        layers.defaults = Layer { outputs, layout, ..Layer::default() };
        layers.defaults.spec.directives = directives;
        state.opener.identity.rank = state.opener.identity.rank.or(rank);
        state.outputs_changed();
        activate(state);
        Ok(())
    })
}

pub fn set_output(list: &str) -> Result<(), SpecError> {
    try_change(|state| {
        state.layers.calls.outputs = Some(state.layers.parse_outputs(list)?);
        state.outputs_changed();
        state.open_outputs();
        Ok(())
    })
}

pub fn set_line(layout: &str) -> Result<(), SpecError> {
    try_change(|state| {
        state.layers.calls.layout = Some(line::parse(layout)?);
        state.changed();
        Ok(())
    })
}

pub fn help() -> String {
    change(|state| Listing(&state.layers.site_index(), &state.layers.rules()).to_string())
        .unwrap_or_default()
}

/// Changes the rank, the job or the process's name.
pub fn edit_identity(edit: impl FnOnce(&mut Identity)) {
    change(|state| {
        edit(&mut state.opener.identity);
        state.outputs_changed();
    });
}

pub fn add_sink(sink: &'static dyn Sink) {
    sink::add(sink);
    change(State::changed);
}

pub fn lost() -> u64 {
    // A stale site has yet to learn whether the records that it dropped on re-entry were on.
    for site in site::registered().filter(|site| site.cache.missed.load(Relaxed) > 0) {
        site.gate.mark_stale();
        resolve::refresh_gate(site);
    }
    tracegate_os::lost::total()
}
