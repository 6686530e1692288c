//! The thread that applies `@path` files again when they change.

use super::control::set;
use super::state::State;
use crate::os;
use crate::spec::file::{self, Reading};
use crate::spec::{Loader, Source, SpecError};
use core::time::Duration;
use std::vec::Vec;

/// A change is applied at the second look, so within twice this.
const PERIOD: Duration = Duration::from_millis(200);

pub(super) fn start_if_needed(state: &mut State) {
    if !state.is_watching && !state.includes().is_empty() {
        state.is_watching = true;
        if let Err(cause) =
            os::spawn(std::thread::Builder::new().name("tracegate-watch".into()), watch)
        {
            os::say(format_args!("spec files will not be watched for changes: {cause}"));
        }
    }
}

fn watch() {
    let mut last_look: Vec<Vec<Reading>> = Vec::new();
    while let applied @ [_, ..] = &applied_files()[..] {
        let mut this_look = Vec::new();
        for files in applied {
            let mut now = Vec::new();
            for old in files {
                now.push(file::read(old.path.clone()));
            }
            // An editor may be halfway through saving, so content counts only if read twice alike.
            if now != *files && last_look.contains(&now) {
                set(&mut |state| reload(state, &now));
            }
            this_look.push(now);
        }
        last_look = this_look;
        std::thread::sleep(PERIOD);
    }
}

/// For each `@path`, its files as they were applied. If there are none, the thread must end.
fn applied_files() -> Vec<Vec<Reading>> {
    let mut files = Vec::new();
    set(&mut |state| {
        for include in state.includes() {
            files.push(include.files.clone());
        }
        state.is_watching = !files.is_empty();
    });
    files
}

fn reload(state: &mut State, seen: &[Reading]) {
    let (known, path) = (state.known(), &seen[0].path);
    let mut loader = Loader::new(&known);
    let new = loader.file(path.clone());
    if new.files.iter().any(|now| seen.iter().any(|then| then.path == now.path && then != now)) {
        return;
    }
    // Deleting the file is one way to delete its lines.
    let verdict = match &new.files[0].text {
        Err(cause) if !cause.is_missing => {
            Err(SpecError::new(&cause.message).inside(&path.display()))
        }
        _ => loader.strictly(Source::Edit),
    };
    let mut is_news = false;
    for include in state.includes() {
        if include.files[0].path == *path {
            is_news |= include.files != new.files;
            include.files = new.files.clone();
            if verdict.is_ok() {
                include.directives = new.directives.clone();
            }
        }
    }
    if is_news {
        state.wants_help |= loader.wants_help && verdict.is_ok();
        match verdict {
            Ok(mut warnings) => state.notices.append(&mut warnings),
            Err(error) => state.notices.push(error.inside(&"keeping the last good spec")),
        }
        state.changed();
        state.speak();
    }
}
