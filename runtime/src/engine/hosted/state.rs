//! Everything that the program and its environment have asked for.

use super::config::{self, Config};
use crate::layout::Layout;
use crate::os::{self, Identity};
use crate::output::{Closing, Opener, Outputs, Style};
use crate::site::Subsystem;
use crate::spec::help::Help;
use crate::spec::known::Known;
use crate::spec::outputs::{self, Kind, Request};
use crate::spec::{self, Directive, Loader, Rules, SpecError};
use core::sync::atomic::Ordering;
use std::format;
use std::sync::Arc;
use std::vec::Vec;

/// What one source has asked for.
#[derive(Default)]
pub(super) struct Layer {
    pub directives: Vec<Directive>,
    pub outputs: Option<Vec<Request>>,
    pub layout: Option<Layout>,
}

pub(super) struct State {
    // Each layer overrides those before it.
    pub defaults: Layer,
    /// The subsystems' own variables.
    variables: Layer,
    environment: Layer,
    pub calls: Layer,
    /// How many of the calls' directives were left when they were last shortened.
    pub calls_left: usize,
    pub identity: Identity,
    pub captures: usize,
    pub is_watching: bool,
    /// What to tell the user. It waits, because `set_rank` may yet say that another rank will.
    pub notices: Vec<SpecError>,
    pub wants_help: bool,
    /// The subsystems whose variables have been read.
    met: Vec<&'static Subsystem>,
    boot: u64,
    opener: Opener,
    pub outputs: Option<Arc<Outputs>>,
    outputs_are_due: bool,
    config: Option<Arc<Config>>,
}

impl State {
    pub(super) fn from_environment() -> Self {
        let boot = os::clock::boot();
        let mut state = Self {
            defaults: Layer::default(),
            variables: Layer::default(),
            environment: Layer::default(),
            calls: Layer::default(),
            calls_left: 0,
            identity: Identity::from_environment(),
            captures: 0,
            is_watching: false,
            notices: Vec::new(),
            wants_help: false,
            met: Vec::new(),
            boot,
            opener: Opener::new(boot),
            outputs: None,
            outputs_are_due: true,
            config: None,
        };
        for subsystem in crate::site::TRACEGATE_0_1_SUBSYSTEMS.iter() {
            state.meet(subsystem);
        }
        if let Some(spec) = os::variable("TRACEGATE") {
            state.environment.directives = state.load_variable("TRACEGATE", &spec);
        }
        if let Some(list) = os::variable("TRACEGATE_OUT") {
            state.environment.outputs = Some(state.load_outputs(&list));
        }
        if let Some(text) = os::variable("TRACEGATE_LINE") {
            match spec::line::parse(&text) {
                Ok(layout) => state.environment.layout = Some(layout),
                Err(error) => state.notices.push(error.inside(&"TRACEGATE_LINE")),
            }
        }
        state
    }

    /// Reads a subsystem's own variable, unless that is done.
    pub(super) fn meet(&mut self, subsystem: &'static Subsystem) {
        if subsystem.mask.is_met.load(Ordering::Relaxed) {
            return;
        }
        self.met.push(subsystem);
        if let Some((name, value)) =
            subsystem.env.and_then(|name| Some((name, os::variable(name)?)))
        {
            if !value.trim().is_empty() {
                let mut directives =
                    self.load_variable(name, &format!("{}={}", subsystem.name, value.trim()));
                self.variables.directives.append(&mut directives);
                self.changed();
            }
        }
        subsystem.mask.is_met.store(true, Ordering::Release);
    }

    fn load_variable(&mut self, name: &str, spec: &str) -> Vec<Directive> {
        let known = self.known();
        let mut loader = Loader::new(&known);
        let directives = loader.load(spec);
        for finding in loader.findings() {
            self.notices.push(finding.clone().inside(&name));
        }
        self.wants_help |= loader.wants_help;
        directives
    }

    /// Stderr takes the place of a bad entry.
    fn load_outputs(&mut self, list: &str) -> Vec<Request> {
        let mut requests = Vec::new();
        for entry in outputs::parse(list, &self.known()) {
            requests.push(entry.unwrap_or_else(|error| {
                self.notices.push(error.inside(&"TRACEGATE_OUT"));
                Request::plain(Kind::Stderr)
            }));
        }
        requests
    }

    pub(super) fn known(&self) -> Known {
        Known::now(&self.met)
    }

    pub(super) fn includes(&mut self) -> Vec<&mut spec::Include> {
        let mut includes = Vec::new();
        for layer in
            [&mut self.defaults, &mut self.variables, &mut self.environment, &mut self.calls]
        {
            for directive in &mut layer.directives {
                if let Directive::Include(include) = directive {
                    includes.push(include);
                }
            }
        }
        includes
    }

    fn rules(&self) -> Rules {
        let layers = [&self.defaults, &self.variables, &self.environment, &self.calls];
        layers.iter().fold(Rules::of_program(), |rules, layer| rules.and(&layer.directives))
    }

    pub(super) fn changed(&mut self) {
        self.config = None;
        config::outdate();
    }

    /// For a change to which outputs are wanted, or to what their paths depend on.
    pub(super) fn outputs_changed(&mut self) {
        self.outputs_are_due = true;
        self.changed();
    }

    pub(super) fn speak(&mut self) {
        let notices = core::mem::take(&mut self.notices);
        let wants_help = core::mem::take(&mut self.wants_help);
        if self.identity.speaks_for_job() {
            for notice in &notices {
                os::say(format_args!("{notice}"));
            }
            if wants_help {
                os::say(format_args!("{}", Help(&self.known(), &self.rules())));
            }
        }
    }

    /// The configuration as it stands. Outputs open here, when they are first needed.
    pub(super) fn config(&mut self) -> Arc<Config> {
        if let Some(config) = &self.config {
            return Arc::clone(config);
        }
        self.speak();
        super::watch::start_if_needed(self);
        let config = Config {
            generation: config::generation(),
            rules: self.rules(),
            outputs: self.open_outputs(),
            style: self.style(),
            boot: self.boot,
            has_sinks: crate::sink::all().next().is_some(),
            has_captures: self.captures > 0,
        };
        Arc::clone(self.config.insert(Arc::new(config)))
    }

    pub(super) fn style(&self) -> Style {
        let layout = self.environment.layout.or(self.defaults.layout);
        Style { identity: self.identity.clone(), layout }
    }

    pub(super) fn open_outputs(&mut self) -> Arc<Outputs> {
        if let Some(outputs) = self.outputs.as_ref().filter(|_| !self.outputs_are_due) {
            return Arc::clone(outputs);
        }
        let stderr = [Request::plain(Kind::Stderr)];
        let mut requests = &stderr[..];
        for layer in &[&self.defaults, &self.environment, &self.calls] {
            requests = layer.outputs.as_deref().unwrap_or(requests);
        }
        let outputs = Arc::new(self.opener.open(requests, self.outputs.as_deref(), &self.identity));
        if let Some(replaced) = self.outputs.replace(Arc::clone(&outputs)) {
            replaced.close(Some(&outputs), Closing::Replaced);
        }
        self.outputs_are_due = false;
        outputs
    }

    /// In the child of a `fork`. What is inherited may be locked or half written, and its records
    /// are the parent's to write, so it is forgotten rather than dropped.
    pub(super) fn abandon_outputs(&mut self) {
        let opener = core::mem::replace(&mut self.opener, Opener::new(self.boot));
        core::mem::forget((opener, self.outputs.take(), self.config.take()));
        self.identity.note_fork();
        self.is_watching = false;
        self.outputs_changed();
    }
}
