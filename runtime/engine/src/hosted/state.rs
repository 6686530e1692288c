//! Everything that the program and its environment have asked for.

use super::config::{self, Config};
use super::library;
use super::sink_output::Sinks;
use super::waiting::{Fired, WaitingActions};
use std::sync::Arc;
use std::{mem, ptr};
use tracegate_core::layout::Layout;
use tracegate_core::site::{self, Subsystem};
use tracegate_outputs::encoding::Style;
use tracegate_outputs::os::{self, Identity};
use tracegate_outputs::{Closing, Opener, Output, OutputSet, Routing, kinds};
use tracegate_spec::outputs::{MOST_OUTPUTS, Request};
use tracegate_spec::trigger::Trigger;
use tracegate_spec::{Actions, history};
use tracegate_spec::{Directive, Help, Include, Loader, Rules, SiteIndex, SpecError, line};

/// What one source has asked for.
#[derive(Default)]
pub(super) struct Layer {
    pub directives: Vec<Directive>,
    pub outputs: Option<Vec<Request>>,
    pub layout: Option<Layout>,
}

pub(super) struct State {
    // Each of these four layers overrides those before it.
    pub defaults: Layer,
    /// The subsystems' own variables.
    variables: Layer,
    environment: Layer,
    pub calls: Layer,
    /// How many of the calls' directives were left when they were last shortened.
    pub calls_left: usize,
    pub waiting: WaitingActions,
    /// The `on` or `off` that made the last change, if one did.
    last_switch: Option<Arc<Trigger>>,
    /// The variables' mistakes that are none if the program adds a ring before its first record.
    dumps_without_ring: Vec<SpecError>,
    has_reported_no_ring: bool,
    pub captures: usize,
    pub is_watching: bool,
    pub catches_signals: bool,
    /// Messages for the user. They wait, because `set_rank` may yet say that another rank prints them.
    pub notices: Vec<SpecError>,
    pub wants_help: bool,
    /// The subsystems whose variables have been read.
    loaded: Vec<&'static Subsystem>,
    pub opener: Opener,
    pub outputs: Option<Arc<OutputSet>>,
    outputs_are_stale: bool,
    config: Option<Arc<Config>>,
}

pub(super) fn has_ring(requests: Option<&[Request]>) -> bool {
    requests.into_iter().flatten().any(|request| request.target.kind == "ring")
}

impl State {
    pub fn from_environment() -> Self {
        let mut state = Self {
            defaults: Layer::default(),
            variables: Layer::default(),
            environment: Layer::default(),
            calls: Layer::default(),
            calls_left: 0,
            waiting: WaitingActions::new(),
            last_switch: None,
            dumps_without_ring: Vec::new(),
            has_reported_no_ring: false,
            captures: 0,
            is_watching: false,
            catches_signals: false,
            notices: Vec::new(),
            wants_help: false,
            loaded: Vec::new(),
            opener: Opener::new(Identity::from_environment(), os::clock::boot()),
            outputs: None,
            outputs_are_stale: true,
            config: None,
        };
        site::SUBSYSTEMS.iter().for_each(|subsystem| state.load_env(subsystem));
        if let Some(spec) = os::variable("TRACEGATE") {
            state.environment.directives = state.load_variable("TRACEGATE", &spec);
        }
        state.environment.outputs = os::variable("TRACEGATE_OUT").map(|it| state.load_outputs(&it));
        match os::variable("TRACEGATE_LINE").map(|text| line::parse(&text)).transpose() {
            Ok(layout) => state.environment.layout = layout,
            Err(error) => state.notices.push(error.inside(&"TRACEGATE_LINE")),
        }
        state
    }

    /// Reads a subsystem's own variable, unless that is done.
    pub fn load_env(&mut self, subsystem: &'static Subsystem) {
        if self.loaded.iter().any(|loaded| ptr::eq(*loaded, subsystem)) {
            return;
        }
        self.loaded.push(subsystem);
        let value = subsystem.env.and_then(os::variable).filter(|value| !value.trim().is_empty());
        if let Some((name, value)) = subsystem.env.zip(value) {
            let directives =
                self.load_variable(name, &format!("{}={}", subsystem.name, value.trim()));
            self.variables.directives.extend(directives);
        }
        self.changed();
    }

    fn load_variable(&mut self, name: &str, spec: &str) -> Vec<Directive> {
        let index = self.site_index_for_environment();
        let mut loader = Loader::with_actions(&index, Actions::AllButDump);
        let directives = loader.load(spec);
        self.notices.extend(loader.findings().map(|finding| finding.clone().inside(&name)));
        self.dumps_without_ring
            .extend(loader.dumps_without_ring().map(|it| it.clone().inside(&name)));
        self.wants_help |= loader.wants_help;
        directives
    }

    /// Parses `TRACEGATE_OUT`. Stderr takes the place of a bad entry.
    fn load_outputs(&mut self, list: &str) -> Vec<Request> {
        let entries = kinds::parse(list, &self.site_index_for_environment());
        let errors = entries.iter().filter_map(|entry| entry.clone().err());
        self.notices.extend(errors.map(|error| error.inside(&"TRACEGATE_OUT")));
        let requests =
            entries.into_iter().map(|it| it.unwrap_or_else(|_| Request::plain("stderr")));
        self.anchored(requests.take(MOST_OUTPUTS).collect())
    }

    /// Ties relative paths to the current folder, because they may be opened after it has changed.
    /// A path that is in force already keeps its folder.
    pub fn anchored(&self, mut requests: Vec<Request>) -> Vec<Request> {
        for Request { target, .. } in requests.iter_mut().filter(|it| it.target.path.is_some()) {
            let mut in_force = self.requests().into_iter().flatten().map(|it| &it.target);
            target.folder = match in_force.find(|it| it.path == target.path) {
                Some(same) => same.folder.clone(),
                None => std::env::current_dir().ok(),
            };
        }
        requests
    }

    /// The outputs that the last layer to name any has asked for.
    pub fn requests(&self) -> Option<&[Request]> {
        [&self.calls, &self.environment, &self.defaults].iter().find_map(|it| it.outputs.as_deref())
    }

    /// The actions that a spec may have, with the outputs as they stand.
    pub fn actions(&self) -> Actions {
        if has_ring(self.requests()) { Actions::All } else { Actions::AllButDump }
    }

    /// Says once that a `dump` has found no ring.
    pub fn check_for_ring(&mut self, trigger: &Trigger) {
        if !has_ring(self.requests()) && !mem::replace(&mut self.has_reported_no_ring, true) {
            let text = trigger.text.escape_debug();
            os::print_notice(format_args!(
                "`{text}` has no ring to dump; add `ring` to the outputs"
            ));
        }
    }

    /// Applies an `on` or an `off`, as a call of `configure` would.
    pub fn switch(&mut self, trigger: Arc<Trigger>) {
        let is_repeated = self.last_switch.as_ref().is_some_and(|it| Arc::ptr_eq(it, &trigger));
        if !(is_repeated && trigger.is_idempotent()) {
            history::append(&mut self.calls.directives, trigger.spec());
            self.changed();
            self.last_switch = Some(trigger);
        }
    }

    /// Takes the actions that still wait, when there will be no more records.
    pub fn take_waiting(&mut self) -> Vec<Fired> {
        self.waiting.retain_in_force(&self.rules());
        self.waiting.take_due(usize::MAX)
    }

    pub fn site_index(&self) -> SiteIndex {
        SiteIndex::of_program(&self.loaded)
    }

    /// The index for variables and spec files, which every copy of tracegate in the process reads.
    pub fn site_index_for_environment(&self) -> SiteIndex {
        let mut index = self.site_index();
        index.is_shared = library::may_have_other_copies();
        index
    }

    /// The `@path` directives of all layers.
    pub fn includes(&mut self) -> impl Iterator<Item = &mut Include> {
        let layers =
            [&mut self.defaults, &mut self.variables, &mut self.environment, &mut self.calls];
        layers.into_iter().flat_map(|layer| &mut layer.directives).filter_map(|it| match it {
            Directive::Include(include) => Some(include),
            _ => None,
        })
    }

    pub fn rules(&self) -> Rules {
        let layers = [&self.defaults, &self.variables, &self.environment, &self.calls];
        layers.iter().fold(Rules::of_program(), |rules, layer| rules.and(&layer.directives))
    }

    /// Notes a change, so that every thread and site looks at the configuration again.
    pub fn changed(&mut self) {
        (self.config, self.last_switch) = (None, None);
        config::invalidate();
    }

    /// Notes a change to which outputs are wanted, or to what their paths depend on.
    pub fn outputs_changed(&mut self) {
        self.outputs_are_stale = true;
        self.changed();
    }

    pub fn print_notices(&mut self) {
        let (notices, wants_help) = (mem::take(&mut self.notices), mem::take(&mut self.wants_help));
        if self.opener.identity.speaks_for_job() {
            notices.iter().for_each(|notice| os::print_notice(format_args!("{notice}")));
            if wants_help {
                os::print_notice(format_args!("{}", Help(&self.site_index(), &self.rules())));
            }
        }
    }

    /// Returns the configuration as it stands. Outputs open here, when they are first needed.
    pub fn config(&mut self) -> Arc<Config> {
        let config = self.config.take().unwrap_or_else(|| {
            let errors = mem::take(&mut self.dumps_without_ring);
            if !errors.is_empty() && !has_ring(self.requests()) {
                self.has_reported_no_ring = true;
                self.notices.extend(errors);
                self.print_notices();
            }
            let mut rules = self.rules();
            self.waiting.retain_in_force(&rules);
            rules.is_counting = !self.waiting.is_empty();
            let (rules, outputs) = (Arc::new(rules), self.open_outputs());
            Arc::new(Config {
                generation: config::generation(),
                routing: Arc::new(Routing { rules, outputs, style: self.style() }),
                boot: self.opener.boot,
                has_captures: self.captures > 0,
                loaded: self.loaded.clone(),
            })
        });
        Arc::clone(self.config.insert(config))
    }

    pub fn style(&self) -> Style {
        let layout = self.calls.layout.or(self.environment.layout).or(self.defaults.layout);
        Style { identity: self.opener.identity.clone(), layout }
    }

    /// Opens the outputs that are wanted, unless they are open, and closes those that are not.
    pub fn open_outputs(&mut self) -> Arc<OutputSet> {
        if let Some(outputs) = self.outputs.as_ref().filter(|_| !self.outputs_are_stale) {
            return Arc::clone(outputs);
        }
        let requests = self.requests().map_or_else(|| vec![Request::plain("stderr")], Vec::from);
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
        mem::forget((
            mem::replace(&mut self.opener, opener),
            self.outputs.take(),
            self.config.take(),
        ));
        (self.is_watching, self.catches_signals) = (false, false);
        // The actions that wait are the parent's too.
        self.waiting = WaitingActions::new();
        self.outputs_changed();
    }
}
