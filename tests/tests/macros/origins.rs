//! Where an error arose, and the codes of its causes.

use std::error::Error;
use std::panic::Location;
use std::{fmt, io};
use tracegate::{Capture, ErrorCatalog, report, trace_event};

#[derive(Debug, ErrorCatalog)]
#[error("cannot write")]
#[catalog(prefix = "ORD", code = 1)]
struct Disk(#[from] io::Error, &'static Location<'static>);

#[derive(Debug, ErrorCatalog)]
enum Store {
    #[error("cannot flush")]
    Flush {
        #[from]
        source: Disk,
        at: &'static Location<'static>,
    },
}

#[derive(Debug, ErrorCatalog)]
#[error("cannot commit")]
struct Commit(&'static Location<'static>, #[from] Store);

const FIRST_LINE: u32 = line!() + 2;
fn commit() -> Result<(), Commit> {
    let write = || -> Result<(), Disk> { Err(io::Error::other("no disk"))? };
    let flush = || -> Result<(), Store> { Ok(write()?) };
    Ok(flush()?)
}

#[test]
fn each_conversion_reports_its_place_also_through_a_box_and_anyhow() {
    let [write, flush, committed] =
        [0, 1, 2].map(|at| format!("    at {}:{}", file!(), FIRST_LINE + at));
    let expected = format!(
        "error[ORD0001]: cannot commit\n{committed}\n  caused by: cannot flush\n{flush}\n  \
         caused by [ORD0001]: cannot write\n{write}\n  caused by: no disk"
    );
    let capture = Capture::start("").unwrap();
    report!(commit().unwrap_err());
    report!(Box::<dyn Error>::from(commit().unwrap_err()));
    report!(anyhow::Error::from(commit().unwrap_err()));
    assert_eq!(capture.messages(), [&*expected; 3]);
}

#[derive(Debug, ErrorCatalog)]
#[error("timeout")]
#[catalog(prefix = "ORN", code = 4)]
struct Timeout;

#[derive(Debug, ErrorCatalog)]
#[error("{0}")]
#[catalog(prefix = "ORS", code = 1)]
struct Setting(&'static str, #[source] Box<dyn Error>);

#[test]
fn a_cause_is_left_out_only_if_it_repeats_the_line_above_and_has_no_other_code() {
    let capture = Capture::start("").unwrap();
    report!(Setting("cannot set idle_timeout_ms", "timeout".into()));
    report!(Setting("cannot set it: timeout", "timeout".into()));
    report!(Setting("cannot set it: timeout", Timeout.into()));
    let expected = [
        "error[ORS0001]: cannot set idle_timeout_ms\n  caused by: timeout",
        "error[ORS0001]: cannot set it: timeout",
        "error[ORS0001]: cannot set it: timeout\n  caused by [ORN0004]: timeout",
    ];
    assert_eq!(capture.messages(), expected);
}

#[test]
fn err_records_the_causes_of_an_error_and_the_text_of_anything_else() {
    #[trace_event(err)]
    fn attempt() -> Result<(), Commit> {
        commit()
    }
    #[trace_event(err)]
    fn plain<E: fmt::Display>(error: E) -> Result<(), E> {
        Err(error)
    }
    let capture = Capture::start("all").unwrap();
    _ = (attempt(), plain(7));
    let messages = capture.messages();
    assert!(
        messages[1].ends_with("err=cannot commit: cannot flush: cannot write: no disk"),
        "{messages:?}"
    );
    assert!(messages[3].ends_with("err=7"), "{messages:?}");
}
