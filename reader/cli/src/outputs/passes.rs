//! Divides the outputs among several passes over the trace, so that not too many files are open at once.

use std::collections::BTreeMap;
use tracegate_outputs::Opener;
use tracegate_reader::Trace;
use tracegate_spec::outputs::Request;

/// An output with more paths than this is written in several passes, each of which opens about as many.
/// Systems often allow 256 or 1,024 open files.
const MOST_PATHS: usize = 100;

/// One reading of the trace, and the outputs that it writes.
pub struct Pass {
    pub requests: Vec<Request>,
    /// The positions of the processes whose records it writes, if not all.
    pub processes: Option<Vec<usize>>,
    /// Whether an earlier pass has read those records.
    pub is_repeated: bool,
}

impl Pass {
    pub fn whole(requests: Vec<Request>) -> Self {
        Self { requests, processes: None, is_repeated: false }
    }

    /// Gives requests with too many paths several passes. The others share the last pass.
    pub fn divide(requests: Vec<Request>, trace: &Trace) -> Vec<Self> {
        let mut shared = Vec::new();
        // Requests that group the processes alike may name the same files, so they must share their passes.
        let mut divided = BTreeMap::<_, Vec<_>>::new();
        for request in requests {
            match groups(&request, trace) {
                groups if groups.len() <= MOST_PATHS => shared.push(request),
                groups => divided.entry(groups).or_default().push(request),
            }
        }
        let mut passes = Vec::new();
        for (groups, requests) in divided {
            let is_repeated = !passes.is_empty();
            for chunk in groups.chunks(MOST_PATHS.div_ceil(requests.len())) {
                let processes = Some(chunk.concat());
                passes.push(Self { requests: requests.clone(), processes, is_repeated });
            }
        }
        if !shared.is_empty() {
            passes.push(Self { is_repeated: !passes.is_empty(), ..Self::whole(shared) });
        }
        passes
    }
}

/// The positions of the processes, in a group for each path that the request gives them.
fn groups(request: &Request, trace: &Trace) -> Vec<Vec<usize>> {
    let mut opener = Opener::for_stored_records(0);
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (position, process) in trace.processes().iter().enumerate() {
        opener.identity = process.identity();
        // Processes with one pid get a path each, too.
        let has_pid = request.target.path.as_ref().is_some_and(|path| path.contains("{pid}"));
        let own_path = (has_pid || request.target.kind == "ctf").then_some(position);
        let path = opener.resolve(&request.target, false);
        groups.entry((path, own_path)).or_default().push(position);
    }
    groups.into_values().collect()
}
