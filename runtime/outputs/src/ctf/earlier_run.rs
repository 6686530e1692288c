//! Telling an earlier run's folder from those of processes that were started together with this one.

use crate::os::{self, Identity, lifetime};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// Processes that are started together begin within this time of each other.
const LAUNCH: Duration = Duration::from_secs(10);

/// The folder of another process.
struct Other {
    path: PathBuf,
    /// How long before this process began it was last changed. This is zero while its process runs.
    lead: Duration,
    is_on_this_host: bool,
}

/// Warns of an earlier run under `parent`. The name of this process's own folder is `rank`, `host`
/// and its id.
pub(super) fn warn(parent: &Path, rank: &str, host: &str, identity: &Identity) {
    // The clock is read second, so that a delay cannot make the start seem earlier than it was.
    let age = lifetime::age();
    let Some(began) = os::HAS_CLOCK.then(|| SystemTime::now() - age) else { return };
    let other = |entry: fs::DirEntry| {
        let (name, path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
        let (place, pid) = name.rsplit_once('-').unwrap_or_default();
        let pid = pid.split('+').next().and_then(|pid| pid.parse().ok());
        let is_on_this_host = place.ends_with(host);
        let is_ours = pid == Some(identity.pid) && place == format!("{rank}{host}");
        let is_peers = !rank.is_empty() && name.starts_with("rank") && !name.starts_with(rank);
        if is_ours || is_peers {
            return None;
        }
        let lead = if is_on_this_host && pid.is_some_and(lifetime::is_running) {
            Duration::ZERO
        } else {
            let changed = fs::metadata(path.join("metadata")).and_then(|it| it.modified()).ok()?;
            began.duration_since(changed).unwrap_or_default()
        };
        Some(Other { path, lead, is_on_this_host })
    };
    let others: Vec<_> =
        fs::read_dir(parent).into_iter().flatten().flatten().filter_map(other).collect();
    // Of several that are started together, the first may end before the last begins.
    let has_company = others.iter().any(|other| other.lead.is_zero() || !other.is_on_this_host);
    let margin = if has_company { LAUNCH } else { Duration::ZERO };
    if let Some(earlier) = others.iter().find(|other| other.lead > margin) {
        let (earlier, parent) = (earlier.path.display(), parent.display());
        os::print_notice(format_args!(
            "{earlier} is an earlier run; it is kept, so a reader of {parent} will show both"
        ));
    }
}
