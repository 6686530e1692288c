//! The message of the action `backtrace`.

use std::backtrace::Backtrace;
use tracegate_core::site::{CategorySet, Location, Metadata, Site, SiteKind};

const LOCATION: Location = Location { file: file!(), line: line!(), module: "tracegate" };

static METADATA: Metadata = Metadata::unnamed(CategorySet::NONE, LOCATION);
pub(crate) static SITE: Site =
    Site::described(SiteKind::Message, Some(&METADATA), LOCATION, "backtrace");

/// The thread's frames from the site outwards, on one line, as a record is.
pub(crate) fn text() -> String {
    format!("backtrace: {}", condense(&Backtrace::force_capture().to_string()))
}

/// Joins the frames of the standard library's listing, without tracegate's own and those that start
/// a thread. A listing that has no frames says why, and stays as it is.
fn condense(listing: &str) -> String {
    let mut frames: Vec<String> = Vec::new();
    for line in listing.lines().map(str::trim) {
        match (line.strip_prefix("at "), frames.last_mut()) {
            (Some(place), Some(frame)) => {
                *frame += &format!(" ({})", place.trim_start_matches("./"))
            }
            _ => frames.push(without_number(line).into()),
        }
    }
    let is_in = |frame: &str, crates: &[&str]| {
        frame
            .trim_start_matches('<')
            .split_once("::")
            .is_some_and(|halves| crates.contains(&halves.0))
    };
    let is_ours = |frame: &String| is_in(frame, &["tracegate", "tracegate_engine"]);
    // The name of an inlined function may lack its path.
    let may_be_ours = |frame: &&String| {
        let name = frame.split(['<', ' ']).find(|part| !part.is_empty()).unwrap_or_default();
        is_ours(frame) || is_in(frame, &["std", "core"]) || !name.contains("::")
    };
    let innermost = &frames[..frames.iter().take_while(may_be_ours).count()];
    let first = innermost.iter().rposition(is_ours).map_or(0, |at| at + 1);
    let is_start = |frame: &&String| frame.contains("__rust_begin_short_backtrace");
    let kept = frames[first..].iter().take_while(|frame| !is_start(frame));
    Vec::from_iter(kept.map(String::as_str)).join(" <- ")
}

fn without_number(line: &str) -> &str {
    let numbered = line.split_once(": ").filter(|(number, _)| number.parse::<usize>().is_ok());
    numbered.map_or(line, |(_, name)| name)
}

#[cfg(test)]
mod tests {
    use super::condense;

    #[test]
    fn only_the_programs_frames_stay() {
        let listing = "   0: tracegate_engine::hosted::text\n      at ./a.rs:1:2\n   1: std::thread::with
   2: <tracegate::Witness>::emit\n   3: sim::step\n      at ./src/sim.rs:7:5\n   4: tracegate::Task::poll
   5: std::sys::backtrace::__rust_begin_short_backtrace\n   6: _start\n";
        assert_eq!(condense(listing), "sim::step (src/sim.rs:7:5) <- tracegate::Task::poll");
        assert_eq!(condense("unsupported backtrace"), "unsupported backtrace");
    }
}
