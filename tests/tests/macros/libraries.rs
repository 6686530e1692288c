//! A library with `std-types`, in a program with the engine and in one without.

use crate::fixtures::cargo;
use tracegate_tests::Runner;

const RECORDS: &str = "\
1 path=a.db owner=me pages=[1, 2] magic=0xff modes=Read|Write first=Read kind=Other version=1.5
1 enter page
1 page 7
1 tick
1 exit page returned
1 enter fetch
9 ahead
1 exit fetch returned ret=3
ready
2 enter flush page=4 mode=None bytes=4096
2 exit flush failed [DB0001] err=cannot flush: the disk is full
";

const ERRORS: &str = "\
no journal
error: no lock
error[DB0001]: cannot flush
  caused by: the disk is full
  help: free some space
  see: https://example.com/DB0001
";

#[test]
fn without_the_engine_the_console_prints_and_the_rest_goes_to_sinks() {
    let quiet = cargo("run -q -p library-user").env("TRACEGATE", "all").run();
    assert_eq!((&*quiet.stdout, &*quiet.stderr), ("ready\n", ERRORS));
    assert_eq!(quiet.status.code(), Some(74));

    let with_sink = cargo("run -q -p library-user -- --debug").run();
    assert_eq!((&*with_sink.stdout, &*with_sink.stderr), (RECORDS, ERRORS));
}

#[test]
fn with_the_engine_the_same_sites_follow_the_spec_with_no_set_up() {
    let mut program = cargo("run -q -p library-user --features engine");
    let quiet = program.run();
    assert_eq!((&*quiet.stdout, &*quiet.stderr), ("ready\n", ERRORS));

    program.envs([("DB_DEBUG", "files|page"), ("TRACEGATE_OUT", "stdout")]);
    let traced = program.env("TRACEGATE_LINE", "{unit} {message}").run();
    assert_eq!(traced.stdout, RECORDS.replace("ready", "1 ready"));
    assert_eq!(traced.status.code(), Some(74));
}
