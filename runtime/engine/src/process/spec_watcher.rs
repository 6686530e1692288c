//! The thread that applies `@path` files again when they change.

use super::lock::StateGuard;
use crate::config::state::State;
use std::time::Duration;
use tracegate_os::{self as os, Deadline};
use tracegate_spec::file::{self, Snapshot};
use tracegate_spec::{Loader, SpecError, SpecSource, trigger};

/// How often the files are read. A change applies at the second reading, so within twice this.
const PERIOD: Duration = Duration::from_millis(200);

pub(crate) fn start_if_needed(state: &mut State) {
    if !state.is_watching && state.layers.includes().next().is_some() {
        state.is_watching = true;
        if let Err(cause) = os::spawn("tracegate-watch", watch) {
            os::print_notice(format_args!("spec files will not be watched for changes: {cause}"));
        }
    }
}

fn watch() {
    let mut previous: Vec<Vec<Snapshot>> = Vec::new();
    while let Some(applied) = with_state(applied_files).filter(|files| !files.is_empty()) {
        let read_again = |files: &Vec<Snapshot>| {
            files.iter().map(|snapshot| file::read(snapshot.path.clone())).collect()
        };
        let current: Vec<Vec<Snapshot>> = applied.iter().map(read_again).collect();
        for (now, then) in current.iter().zip(&applied) {
            // An editor may be halfway through saving, so content counts only if two reads agree.
            if now != then && previous.contains(now) {
                with_state(|state| reload(state, now));
            }
        }
        previous = current;
        std::thread::sleep(PERIOD);
    }
}

fn with_state<T>(edit: impl FnOnce(&mut State) -> T) -> Option<T> {
    StateGuard::lock(Deadline::NEVER).map(|guard| guard.edit(edit))
}

/// Returns the files of each `@path` as they were applied. If there are none, the thread must end.
fn applied_files(state: &mut State) -> Vec<Vec<Snapshot>> {
    let files: Vec<_> = state.layers.includes().map(|include| include.files.clone()).collect();
    state.is_watching = !files.is_empty();
    files
}

/// Loads the `@path` whose files are `seen`, unless one of them has changed yet again.
fn reload(state: &mut State, seen: &[Snapshot]) {
    let (index, path) = (state.layers.site_index_for_environment(), &seen[0].path);
    let mut loader = Loader::with_actions(&index, state.layers.actions());
    let new = loader.file(path.clone());
    if new.files.iter().any(|now| seen.iter().any(|then| then.path == now.path && then != now)) {
        return;
    }
    // Deleting the file is one way to delete its lines.
    let result = match &new.files[0].text {
        Err(cause) if !cause.is_missing => {
            Err(SpecError::new(&cause.message).inside(&path.display()))
        }
        _ => loader.strictly(SpecSource::Edit),
    };
    let mut has_changed = false;
    for include in state.layers.includes().filter(|include| include.files[0].path == *path) {
        has_changed |= include.files != new.files;
        include.files = new.files.clone();
        if result.is_ok() {
            let before = std::mem::replace(&mut include.directives, new.directives.clone());
            trigger::keep_counts(&before, &mut include.directives);
        }
    }
    if has_changed {
        state.layers.wants_help |= loader.wants_help && result.is_ok();
        match result {
            Ok(warnings) => state.layers.notices.extend(warnings),
            Err(error) => state.layers.notices.push(error.inside(&"keeping the last good spec")),
        }
        state.changed();
        state.print_notices();
    }
}
