//! Codes behind type erasure, and the lines that `report!` prints.

use crate::fixtures::{BufferError, Offload, Rejected, refused};
use std::error::Error;
use std::process::ExitCode;
use std::sync::Arc;
use std::{fmt, io};
use tracegate::{Capture, ErrorCatalog, catalog, exit_code, report};

const REFUSED: [&str; 3] = [
    "error[OFF0038]: cannot start a process on device 1",
    "  caused by: connection refused",
    "  help: check that device 1 is online",
];

/// A wrapper that is no catalog.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Foreign<E>(&'static str, #[source] E);

#[derive(Debug, ErrorCatalog)]
enum Plain {
    #[error("plain")]
    Caused(#[source] Box<dyn Error>),
    #[error(transparent)]
    Other(anyhow::Error),
}

/// Captures this thread's reports. They also reach the outputs, so those go to the test harness.
fn capture() -> Capture {
    tracegate::set_output("test").unwrap();
    Capture::start("").unwrap()
}

/// The lines that `report!` prints for an error.
macro_rules! reported {
    ($error:expr) => {{
        let capture = capture();
        report!($error);
        capture.records()[0].message().lines().map(String::from).collect::<Vec<_>>()
    }};
}

fn code(error: &dyn Error) -> Option<&'static str> {
    catalog::find(error)?.code()
}

#[test]
fn find_sees_through_wrappers() {
    let shared: Arc<dyn Error + Send + Sync> = Arc::new(refused());
    let local = refused();
    let wrapped: [&dyn Error; 10] = [
        &local,
        &&local,
        &Box::new(refused()),
        &Arc::new(refused()),
        &shared,
        &io::Error::other(refused()),
        &Arc::new(io::Error::other(io::Error::other(refused()))),
        &Foreign("outer", Foreign("inner", Box::new(refused()))),
        &Plain::Caused(refused().into()),
        &Plain::Other(refused().into()),
    ];
    assert_eq!(wrapped.map(code), [Some("OFF0038"); 10]);
}

#[test]
fn find_takes_an_error_that_borrows() {
    #[derive(Debug, ErrorCatalog)]
    #[error("in {0}")]
    struct InFile<'a>(&'a str, #[source] Offload);
    let name = String::from("a.txt");
    assert_eq!(code(&InFile(&name, refused())), Some("OFF0038"));
}

#[test]
fn find_prefers_the_first_entry_with_catalog_data() {
    let outer = Offload::ProcessCreate { device: 1, cause: io::Error::other(BufferError(1)) };
    assert_eq!(code(&outer), Some("OFF0038"));
    let plain = Foreign("outer", Plain::Caused(Plain::Other(anyhow::anyhow!("text")).into()));
    assert_eq!(catalog::find(&plain).unwrap().name(), "Caused");
    assert_eq!(catalog::find(&io::Error::other("text")), None);
    assert_eq!(catalog::find(&Rejected(1)), None);
}

#[test]
fn every_way_of_holding_an_error_gives_the_same_report() {
    fn generic(error: impl Error) -> Vec<String> {
        reported!(error)
    }
    let (boxed, sendable): (Box<dyn Error>, Box<dyn Error + Send + Sync>) =
        (refused().into(), refused().into());
    let any = anyhow::Error::new(refused());
    let reports = [
        reported!(refused()),
        reported!(&&mut refused()),
        reported!(Box::new(refused())),
        reported!(boxed),
        reported!(*boxed),
        reported!(&*boxed),
        reported!(&sendable),
        reported!(any),
        reported!(&&any),
        generic(refused()),
        generic(&*boxed),
    ];
    assert_eq!(reports, [REFUSED; 11]);
}

#[test]
fn context_keeps_the_code_the_help_and_the_exit_status() {
    let error = anyhow::Error::new(refused()).context("cannot offload").context("step 3 failed");
    let expected = [
        "error[OFF0038]: step 3 failed",
        "  caused by: cannot offload",
        "  caused by [OFF0038]: cannot start a process on device 1",
        "  caused by: connection refused",
        "  help: check that device 1 is online",
    ];
    assert_eq!(reported!(error), expected);
    assert_eq!(exit_code!(Err::<(), _>(error)), ExitCode::from(69));
}

#[test]
fn a_generic_error_keeps_its_code_while_its_type_is_known() {
    let expected = ["error[GEN12345]: rejected 'x'", "  help: try another than x"];
    assert_eq!(reported!(Rejected('x')), expected);
    assert_eq!(reported!(&Box::new(Rejected('x'))), expected);
}

#[test]
fn a_warning_says_so() {
    let report = reported!(Offload::BadVariable("HOME".into()));
    assert_eq!(report, ["warning[OFF0010]: ignoring the value of HOME"]);
}

#[test]
fn values_that_are_no_errors_are_printed() {
    assert_eq!(reported!("text"), ["error: text"]);
    assert_eq!(reported!(String::from("text")), ["error: text"]);
    assert_eq!(reported!(Some("text")), ["error: Some(\"text\")"]);
    let capture = capture();
    assert_eq!(exit_code!(Err::<(), _>(())), ExitCode::from(1));
    assert_eq!(capture.records()[0].code(), None);
}

#[test]
fn a_cause_that_its_wrapper_quotes_is_not_repeated() {
    let leaf = || Foreign("port 8", io::Error::other("refused"));
    let report = |top| reported!(Foreign(top, leaf()));
    assert_eq!(report("send: port 8"), ["error: send: port 8", "  caused by: refused"]);
    assert_eq!(
        report("send (port 8)"),
        ["error: send (port 8)", "  caused by: port 8", "  caused by: refused"]
    );
    assert_eq!(
        report("port 80"),
        ["error: port 80", "  caused by: port 8", "  caused by: refused"]
    );
}

#[test]
fn a_chain_that_loops_ends() {
    #[derive(Debug)]
    struct Ring(usize);
    static RING: [Ring; 3] = [Ring(0), Ring(1), Ring(2)];
    impl fmt::Display for Ring {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            write!(f, "link {}", self.0)
        }
    }
    impl Error for Ring {
        fn source(&self) -> Option<&(dyn Error + 'static)> {
            Some(&RING[(self.0 + 1) % 3])
        }
    }
    assert_eq!(catalog::find(&RING[0]), None);
    let expected = ["error: link 0", "  caused by: link 1", "  caused by: link 2"];
    assert_eq!(reported!(RING[0]), expected);
}

#[test]
fn a_source_at_its_wrappers_address_is_no_loop() {
    #[derive(Debug, ErrorCatalog)]
    #[error("middle")]
    struct Middle(#[from] BufferError);
    #[derive(Debug, ErrorCatalog)]
    #[error("top")]
    struct Top(#[from] Middle);
    let report = reported!(Top(Middle(BufferError(16))));
    assert_eq!((report[0].as_str(), report.len()), ("error[L20010]: top", 4));
}

#[test]
fn long_and_failing_messages_are_kept() {
    struct Failing;
    impl fmt::Display for Failing {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("half").and(Err(fmt::Error))
        }
    }
    assert_eq!(reported!(Failing), ["error: half"]);
    let long = "x".repeat(1 << 20);
    assert!(reported!(Offload::BadVariable(long.clone()))[0].ends_with(&long));
}
