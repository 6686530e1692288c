//! A name that does not exist gets rustc's error for that, and nothing follows from it.

use std::process::ExitCode;
use tracegate::{ErrorCatalog, TraceValue, emit, error, exit_code, report, span, trace, trace_event};

#[trace_event]
struct Event {
    field: Missing, //~ cannot find type `Missing`
    inside: Option<Missing>, //~ cannot find type `Missing`
}

#[derive(TraceValue)]
#[trace("{field:x}")]
struct Group {
    #[trace(symbolic = Missing)] //~ cannot find type `Missing`
    field: u8,
}

#[derive(Debug, ErrorCatalog)]
#[error("{0}")]
struct Failure(#[source] Box<dyn Missing>); //~ cannot find trait `Missing`

#[trace_event(ret)]
fn returned() -> Missing { //~ cannot find type `Missing`
    todo!()
}

#[trace_event(err)]
async fn failed() -> Result<(), Missing> { //~ cannot find type `Missing`
    Ok(())
}

fn main() -> ExitCode {
    report!(missing); //~ cannot find value `missing`
    report!(missing()); //~ cannot find function `missing`
    report!(unit = missing, std::fmt::Error); //~ cannot find value `missing`
    emit!(missing); //~ cannot find value `missing`
    emit!(Missing { field: 1 }); //~ cannot find struct
    trace!(every = missing, "text"); //~ cannot find value `missing`
    trace!("{}", missing); //~ cannot find value `missing`
    error!(Missing, "text"); //~ cannot find type `Missing`
    let _ = span!(name = "a", fields(missing)); //~ cannot find value `missing`
    let _ = span!(name = "a", sum(missing)); //~ cannot find value `missing`
    exit_code!(missing) //~ cannot find value `missing`
}
