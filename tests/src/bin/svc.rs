//! `svc SPEC…` is a crate that has an enum of its own name and collects from `log`. It configures each
//! spec, prints the errors on stdout, and then makes its records. It ends when its stdin does.

use tracegate::{Categories, emit, trace, trace_event};

#[derive(Categories)]
enum Svc {
    Read,
    Write,
}

/// No crate has this name.
#[derive(Categories)]
enum Disk {
    Sync,
}

#[trace_event(Svc::Read, "request {id}")]
struct Request {
    id: u32,
}

fn main() {
    tracegate::collect_log().unwrap();
    for spec in std::env::args().skip(1) {
        if let Err(error) = tracegate::configure(&spec) {
            println!("{error}");
        }
    }
    for id in [2, 3] {
        emit!(Request { id });
    }
    trace!(Svc::Write, "write");
    trace!(Disk::Sync, "sync");
    trace!("no category");
    log::error!("error");
    log::debug!(attempt = 2; "debug");
    std::io::read_to_string(std::io::stdin()).unwrap();
}
