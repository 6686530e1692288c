//! Every macro, under strict lints. What must go with a category's sites has `zq` in it, what must
//! go only with all tracing has `zx`, and what must stay has `stays`.
#![forbid(unsafe_code)]
#![deny(warnings, unused_qualifications, unused_results, clippy::pedantic)]

mod categorised;
mod zx_file;

use std::process::ExitCode;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use tracegate::{Categories, ErrorCatalog, enabled, error, exit_code, output, report, trace};

#[derive(Categories)]
#[trace(name = "subsystem_stays", keep = cfg!(not(feature = "drop-enum")))]
enum Nic {
    #[trace(name = "category_stays", keep = cfg!(not(feature = "drop-variant")))]
    Pkt,
    #[trace(keep = cfg!(not(feature = "drop-variant")))]
    Dbg,
    Sibling,
}

#[derive(Debug, ErrorCatalog)]
#[error("catalog stays")]
#[catalog(prefix = "NIC", code = 1, exit_code = 3)]
struct Down;

static EVALUATIONS: AtomicU32 = AtomicU32::new(0);

fn evaluated() -> u32 {
    EVALUATIONS.fetch_add(1, Relaxed) + 1
}

fn main() -> ExitCode {
    const _: () = assert!(cfg!(feature = "trace") || size_of::<tracegate::Parent>() == 0);
    let _context = tracegate::context().unit(1);
    categorised::sites();
    output!(Nic, "output stays: {} evaluations", EVALUATIONS.swap(0, Relaxed));
    zx_file::sites();
    output!("with no category: {} evaluations", EVALUATIONS.swap(0, Relaxed));
    trace!(Nic::Pkt | Nic::Sibling, "either");
    output!("sibling: {}", enabled!(Nic::Sibling));
    error!(per_second = 1, "error stays");
    report!(Nic, once, Down);
    exit_code!(Err::<(), _>(Down))
}
