//! The process's state: what has been asked for, the outputs that are open, and the `Config` that is
//! made of both.

use super::layers::Layers;
use super::sink_output::Sinks;
use super::snapshot::{self, Config};
use super::waiting::{Fired, WaitingActions};
use std::mem;
use std::sync::Arc;
use tracegate_core::site::Subsystem;
use tracegate_os::{self as os, Identity};
use tracegate_outputs::encoding::Style;
use tracegate_outputs::{Closing, Opener, Output, OutputSet, Routing};
use tracegate_spec::Help;
use tracegate_spec::outputs::{Clock, Request};
use tracegate_spec::trigger::Trigger;

pub(crate) struct State {
    pub layers: Layers,
    pub waiting: WaitingActions,
    pub captures: usize,
    pub is_watching: bool,
    pub signals: SignalState,
    pub is_flushing_periodically: bool,
    pub opener: Opener,
    pub outputs: Option<Arc<OutputSet>>,
    outputs_are_stale: bool,
    config: Option<Arc<Config>>,
}

/// The state of this process's handler for fatal signals.
#[derive(Default)]
pub(crate) struct SignalState {
    /// Whether a site has been reached. Until then, no output wants the handler by default.
    pub has_traced: bool,
    /// Whether the threads have started, or `None` before the first attempt.
    pub has_threads: Option<bool>,
    /// Whether the program has had its time to install handlers of its own.
    pub has_waited: bool,
    pub is_installed: bool,
    /// Whether some output has an explicit `[signals]`.
    pub is_explicit: bool,
}

impl State {
    pub fn from_environment() -> Self {
        let mut state = Self {
            opener: Opener::new(Identity::from_environment(), os::clock::wall_offset(os::uptime())),
            layers: Layers::from_environment(),
            waiting: WaitingActions::new(),
            captures: 0,
            is_watching: false,
            signals: SignalState::default(),
            is_flushing_periodically: false,
            outputs: None,
            outputs_are_stale: true,
            config: None,
        };
        state.changed();
        state
    }

    /// Reads a subsystem's own variable, unless that is done.
    pub fn load_env(&mut self, subsystem: &'static Subsystem) {
        if self.layers.load_env(subsystem) {
            self.changed();
        }
    }

    /// Applies an `on` or an `off`, as a call of `configure` would.
    pub fn switch(&mut self, trigger: Arc<Trigger>) {
        if self.layers.calls.spec.switch(trigger) {
            self.changed();
        }
    }

    /// Takes the actions that still wait, when there will be no more records.
    pub fn take_waiting(&mut self) -> Vec<Fired> {
        self.waiting.retain_in_force(&self.layers.rules());
        self.waiting.take_due(usize::MAX)
    }

    /// Notes a change, so that every thread and site looks at the configuration again.
    pub fn changed(&mut self) {
        self.config = None;
        snapshot::invalidate();
    }

    /// Notes a change to which outputs are wanted, or to what their paths depend on.
    pub fn outputs_changed(&mut self) {
        self.outputs_are_stale = true;
        self.changed();
    }

    pub fn print_notices(&mut self) {
        let (notices, wants_help) =
            (mem::take(&mut self.layers.notices), mem::take(&mut self.layers.wants_help));
        if self.opener.identity.speaks_for_job() {
            notices.iter().for_each(|notice| os::print_notice(format_args!("{notice}")));
            if wants_help {
                let (index, rules) = (self.layers.site_index(), self.layers.rules());
                os::print_notice(format_args!("{}", Help(&index, &rules)));
            }
        }
    }

    /// Returns the configuration as it stands. Outputs open here, when they are first needed.
    pub fn config(&mut self) -> Arc<Config> {
        let config = self.config.take().unwrap_or_else(|| {
            if self.layers.check_dumps() {
                self.print_notices();
            }
            let mut rules = self.layers.rules();
            self.waiting.retain_in_force(&rules);
            rules.is_counting = !self.waiting.is_empty();
            let (rules, outputs) = (Arc::new(rules), self.open_outputs());
            Arc::new(Config {
                generation: snapshot::generation(),
                routing: Arc::new(Routing { rules, outputs, style: self.style() }),
                boot: self.opener.boot,
                has_captures: self.captures > 0,
                loaded: self.layers.loaded.clone(),
            })
        });
        Arc::clone(self.config.insert(config))
    }

    pub fn style(&self) -> Style {
        Style { identity: self.opener.identity.clone(), layout: self.layers.layout() }
    }

    /// Opens the outputs that are wanted, unless they are open, and closes those that are not.
    pub fn open_outputs(&mut self) -> Arc<OutputSet> {
        if let Some(outputs) = self.outputs.as_ref().filter(|_| !self.outputs_are_stale) {
            return Arc::clone(outputs);
        }
        let requests =
            self.layers.requests().map_or_else(|| vec![Request::plain("stderr")], Vec::from);
        let prefers_fast = requests.iter().any(|request| request.target.clock == Clock::Fast);
        os::clock::configure(self.opener.identity.rank.is_some(), prefers_fast);
        let outputs =
            OutputSet::of([Arc::new(Sinks) as Arc<dyn Output>]).with_console(&self.opener);
        let outputs = Arc::new(outputs.open(&requests, self.outputs.as_deref(), &mut self.opener));
        if let Some(replaced) = self.outputs.replace(Arc::clone(&outputs)) {
            replaced.close(Some(&outputs), Closing::Replaced);
        }
        self.outputs_are_stale = false;
        outputs
    }

    /// Forgets the outputs in the child of a `fork`. They are not dropped, because they may be
    /// locked or half written, and their records are the parent's to write.
    pub fn abandon_outputs(&mut self) {
        let mut opener = Opener::new(self.opener.identity.clone(), self.opener.boot);
        opener.identity.note_fork();
        opener.first_use = self.opener.first_use;
        mem::forget(mem::replace(&mut self.opener, opener));
        mem::forget((self.outputs.take(), self.config.take()));
        self.is_watching = false;
        self.signals = SignalState::default();
        self.is_flushing_periodically = false;
        // The actions that wait are the parent's too.
        self.waiting = WaitingActions::new();
        self.outputs_changed();
    }
}
