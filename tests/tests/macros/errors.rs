//! Errors on their way out: `report!`, `exit_code!` and `err`.

use crate::fixtures::{Nic, messages, records};
use std::error::Error;
use std::process::ExitCode;
use tracegate::{ErrorCatalog, Kind, Outcome, Severity, exit_code, report, trace_event};

#[derive(Debug, ErrorCatalog)]
#[catalog(prefix = "LNK")]
enum Link {
    #[error("port {0} is down")]
    #[catalog(code = 1, help = "reset port {0}", exit_code = 69)]
    Down(u8, #[source] std::fmt::Error),
    #[error("slow")]
    #[catalog(code = 2, severity = warn)]
    Slow,
}

fn down() -> Link {
    Link::Down(3, std::fmt::Error)
}

#[test]
fn a_report_borrows_its_error_and_prints_code_causes_and_help() {
    let error = down();
    let seen = records("", || {
        report!(Nic, error);
        report!(Link::Slow);
    });
    let cause = error.source().unwrap();
    let expected =
        format!("error[LNK0001]: port 3 is down\n  caused by: {cause}\n  help: reset port 3");
    assert_eq!(seen[0].message(), expected);
    assert_eq!(
        (seen[0].kind(), seen[0].subsystem(), seen[0].code()),
        (Kind::Error, "nic", Some("LNK0001"))
    );
    assert_eq!((seen[0].severity(), seen[1].severity()), (Severity::Error, Severity::Warn));
}

#[test]
fn a_report_takes_any_error() {
    let (boxed, wrapped): (Box<dyn Error>, _) =
        (down().into(), anyhow::Error::new(down()).context("opening"));
    let seen = records("", || {
        report!(boxed);
        report!(&*boxed);
        report!(wrapped);
        report!("x".parse::<u8>().unwrap_err());
        report!(String::from("text").as_str());
        report!((1, 2));
    });
    let codes: Vec<_> = seen.iter().map(|record| record.code()).collect();
    assert_eq!(codes, [[Some("LNK0001"); 3], [None; 3]].concat());
    let texts: Vec<_> = seen[3..].iter().map(|record| record.message()).collect();
    assert_eq!(texts, ["error: invalid digit found in string", "error: text", "error: (1, 2)"]);
}

#[test]
fn a_report_can_be_limited() {
    let seen = records("", || (0..3).for_each(|_| report!(every = 2, Link::Slow)));
    assert_eq!(seen.iter().map(|record| record.suppressed()).collect::<Vec<_>>(), [None, Some(1)]);
}

#[test]
fn exit_code_reports_an_error_and_gives_its_status() {
    // Patterns in a `macro_rules!` are not hygienic for constants.
    #[expect(non_upper_case_globals)]
    const value: ExitCode = ExitCode::FAILURE;

    let mut statuses = Vec::new();
    let seen = messages("", || {
        statuses = vec![
            exit_code!(Ok::<_, Link>(())),
            exit_code!(Ok::<_, Link>(value)),
            exit_code!(Err::<(), _>(down())),
            exit_code!(Err::<(), _>(anyhow::Error::new(down()).context("opening"))),
            exit_code!(Err::<(), _>("plain")),
        ];
    });
    assert_eq!(statuses, [0, 1, 69, 69, 1].map(ExitCode::from));
    assert_eq!((seen.len(), &*seen[2]), (3, "error: plain"));
}

#[test]
fn err_records_only_an_error_with_its_code() {
    struct Unprintable;
    struct Opener;

    #[trace_event(Nic::Dbg, err)]
    impl Opener {
        fn fine() -> Result<Unprintable, Link> {
            Ok(Unprintable)
        }
        fn catalogued() -> Result<Unprintable, Link> {
            Err(down())
        }
        fn boxed() -> Result<(), Box<dyn Error + Send + Sync>> {
            Err(Link::Slow.into())
        }
        fn with_context() -> anyhow::Result<()> {
            Err(anyhow::Error::new(down()).context("opening"))
        }
        fn only_debug() -> Result<(), (u8, u8)> {
            Err((1, 2))
        }
        fn cannot_fail() -> Unprintable {
            Unprintable
        }
    }

    let seen = records("nic:dbg", || {
        let _ = (Opener::fine(), Opener::catalogued(), Opener::boxed(), Opener::with_context());
        let _ = (Opener::only_debug(), Opener::cannot_fail());
    });
    let exits: Vec<_> = seen.iter().filter(|record| record.kind() == Kind::Exit).collect();
    assert_eq!(
        exits.iter().map(|record| record.message()).collect::<Vec<_>>(),
        [
            "exit fine returned",
            &*format!("exit catalogued failed [LNK0001] err=port 3 is down: {}", std::fmt::Error),
            "exit boxed failed [LNK0002] err=slow",
            &format!(
                "exit with_context failed [LNK0001] err=opening: port 3 is down: {}",
                std::fmt::Error
            ),
            "exit only_debug failed err=(1, 2)",
            "exit cannot_fail returned",
        ]
    );
    assert_eq!((exits[1].outcome(), exits[1].code()), (Some(Outcome::Failed), Some("LNK0001")));
}
