//! What the program and its environment have asked for: specs, outputs and the layout of lines.

use super::library;
use std::{mem, ptr};
use tracegate_core::layout::Layout;
use tracegate_core::site::{self, Subsystem};
use tracegate_os as os;
use tracegate_outputs::kinds;
use tracegate_spec::outputs::{MOST_OUTPUTS, Request};
use tracegate_spec::trigger::Trigger;
use tracegate_spec::{
    Actions, Directive, History, Include, Loader, Rules, SiteIndex, SpecError, SpecSource, line,
};

/// What one source has asked for.
#[derive(Default)]
pub(crate) struct Layer {
    pub spec: History,
    pub outputs: Option<Vec<Request>>,
    pub layout: Option<Layout>,
}

#[derive(Default)]
pub(crate) struct Layers {
    // Each of these four overrides those before it.
    pub defaults: Layer,
    /// The subsystems' own variables.
    variables: Layer,
    environment: Layer,
    pub calls: Layer,
    /// The subsystems whose variables have been read.
    pub loaded: Vec<&'static Subsystem>,
    /// Messages for the user. They wait, because `set_rank` may yet say that another rank prints them.
    pub notices: Vec<SpecError>,
    pub wants_help: bool,
    /// Errors for `dump` actions in the variables, held back because a ring may be added later.
    dumps_without_ring: Vec<SpecError>,
    has_reported_no_ring: bool,
}

pub(crate) fn has_ring(requests: Option<&[Request]>) -> bool {
    requests.into_iter().flatten().any(|request| request.target.kind == "ring")
}

impl Layers {
    pub fn from_environment() -> Self {
        let mut layers = Self::default();
        site::SUBSYSTEMS.iter().for_each(|subsystem| _ = layers.load_env(subsystem));
        if let Some(spec) = os::variable("TRACEGATE") {
            layers.environment.spec.directives = layers.load_variable("TRACEGATE", &spec);
        }
        layers.environment.outputs =
            os::variable("TRACEGATE_OUT").map(|list| layers.load_outputs(&list));
        match os::variable("TRACEGATE_LINE").map(|text| line::parse(&text)).transpose() {
            Ok(layout) => layers.environment.layout = layout,
            Err(error) => layers.notices.push(error.inside(&"TRACEGATE_LINE")),
        }
        layers
    }

    /// Reads a subsystem's own variable. Returns false if that was done already.
    pub fn load_env(&mut self, subsystem: &'static Subsystem) -> bool {
        if self.loaded.iter().any(|loaded| ptr::eq(*loaded, subsystem)) {
            return false;
        }
        self.loaded.push(subsystem);
        let value = subsystem.env.and_then(os::variable).filter(|value| !value.trim().is_empty());
        if let Some((name, value)) = subsystem.env.zip(value) {
            let directives =
                self.load_variable(name, &format!("{}={}", subsystem.name, value.trim()));
            self.variables.spec.directives.extend(directives);
        }
        true
    }

    fn load_variable(&mut self, name: &str, spec: &str) -> Vec<Directive> {
        let index = self.site_index_for_environment();
        let mut loader = Loader::with_actions(&index, Actions::AllButDump);
        let directives = loader.load(spec);
        self.notices.extend(loader.findings().map(|finding| finding.clone().inside(&name)));
        self.dumps_without_ring
            .extend(loader.dumps_without_ring().map(|error| error.clone().inside(&name)));
        self.wants_help |= loader.wants_help;
        directives
    }

    /// Parses `TRACEGATE_OUT`. Stderr takes the place of a bad entry.
    fn load_outputs(&mut self, list: &str) -> Vec<Request> {
        let entries = kinds::parse(list, &self.site_index_for_environment());
        let mut requests = Vec::new();
        for entry in entries {
            requests.push(entry.unwrap_or_else(|error| {
                self.notices.push(error.inside(&"TRACEGATE_OUT"));
                Request::plain("stderr")
            }));
        }
        requests.truncate(MOST_OUTPUTS);
        self.anchored(requests)
    }

    /// Parses a spec that the program gives. It returns the first error, and prints any warnings.
    pub fn load(
        &mut self,
        index: &SiteIndex,
        spec: &str,
        source: SpecSource,
        actions: Actions,
    ) -> Result<Vec<Directive>, SpecError> {
        let mut loader = Loader::with_actions(index, actions);
        let directives = loader.load(spec);
        self.notices.extend(loader.strictly(source)?);
        self.wants_help |= loader.wants_help;
        Ok(directives)
    }

    /// Parses a list of outputs that the program gives. A bad entry is an error.
    pub fn parse_outputs(&self, list: &str) -> Result<Vec<Request>, SpecError> {
        let requests =
            kinds::parse(list, &self.site_index()).into_iter().collect::<Result<_, _>>()?;
        Ok(self.anchored(requests))
    }

    /// Ties relative paths to the current folder, because they may be opened after it has changed.
    /// A path that is in force already keeps its folder.
    fn anchored(&self, mut requests: Vec<Request>) -> Vec<Request> {
        for Request { target, .. } in
            requests.iter_mut().filter(|request| request.target.path.is_some())
        {
            let mut in_force = self.requests().into_iter().flatten().map(|request| &request.target);
            target.folder = match in_force.find(|earlier| earlier.path == target.path) {
                Some(same) => same.folder.clone(),
                None => std::env::current_dir().ok(),
            };
        }
        requests
    }

    /// The outputs that the last layer to name any has asked for.
    pub fn requests(&self) -> Option<&[Request]> {
        let layers = [&self.calls, &self.environment, &self.defaults];
        layers.iter().find_map(|layer| layer.outputs.as_deref())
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
        layers.into_iter().flat_map(|layer| &mut layer.spec.directives).filter_map(|directive| {
            match directive {
                Directive::Include(include) => Some(include),
                _ => None,
            }
        })
    }

    pub fn rules(&self) -> Rules {
        let layers = [&self.defaults, &self.variables, &self.environment, &self.calls];
        layers.iter().fold(Rules::of_program(), |rules, layer| rules.and(&layer.spec.directives))
    }

    /// The layout that the last layer to name one has asked for.
    pub fn layout(&self) -> Option<Layout> {
        self.calls.layout.or(self.environment.layout).or(self.defaults.layout)
    }

    /// Makes notices of the variables' `dump` actions, if there is still no ring. Returns whether it did.
    pub fn check_dumps(&mut self) -> bool {
        let errors = mem::take(&mut self.dumps_without_ring);
        let has_errors = !errors.is_empty() && !has_ring(self.requests());
        if has_errors {
            self.has_reported_no_ring = true;
            self.notices.extend(errors);
        }
        has_errors
    }
}
