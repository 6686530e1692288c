//! `hosted SCENARIO` does what differs between operating systems. It panics on a wrong result.

use std::error::Error;
use std::sync::Barrier;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;
use std::{fmt, fs, io, thread};
use tracegate::{Categories, ErrorCatalog, Record, Sink, catalog, emit, span, trace, trace_event};

#[derive(Categories)]
enum Nic {
    #[trace(default, severity = error)]
    Pkt,
}

#[trace_event(Nic::Pkt)]
struct Sent<'a> {
    seq: u32,
    to: &'a str,
}

#[derive(Debug, ErrorCatalog)]
#[catalog(prefix = "NIC")]
enum Failure {
    #[error("the link is down")]
    #[catalog(code = 7)]
    Down,
}

/// Two threads each send 1,000 events inside a span, to the outputs and to a sink.
fn send() {
    struct Counter(AtomicU32);
    impl Sink for Counter {
        fn record(&self, record: &Record<'_>) {
            self.0.fetch_add(record.field("seq").is_some().into(), Relaxed);
        }
    }
    static COUNTER: Counter = Counter(AtomicU32::new(0));
    tracegate::add_sink(&COUNTER);
    env_logger::Builder::new().parse_filters("trace").format_target(false).init();
    tracing_subscriber::fmt().without_time().with_target(false).init();

    let work = || {
        let _span = span!(Nic::Pkt, name = "burst");
        (0..1000).for_each(|seq| emit!(Sent { seq, to: "zürich" }));
    };
    thread::scope(|scope| {
        scope.spawn(work);
        work();
    });
    assert_eq!((COUNTER.0.load(Relaxed), tracegate::lost()), (2000, 0));
}

/// The linker has gathered every list, though no site has run.
fn registry() {
    tracegate::configure("nic:pkt, sent[seq > 1], burst, main.rs").unwrap();
    assert!(tracegate::configure("nicc").unwrap_err().to_string().contains("the nearest is `nic`"));
    let erased: Box<dyn Error> = Failure::Down.into();
    assert_eq!(catalog::find(&*erased), Some(catalog::lookup("NIC0007").unwrap()));
}

/// Neither the first run of a site nor a later one changes the last error.
fn last_error() {
    #[trace_event(Nic::Pkt, ret)]
    fn fail() -> bool {
        fs::File::open("missing").is_err()
    }
    let sites: [fn(); 7] = [
        || trace!(Nic::Pkt, "text {}", 1),
        || emit!(unit = 1, Sent { seq: 1, to: "" }),
        || drop(span!(Nic::Pkt)),
        || drop(tracegate::context().unit(1)),
        || assert!(fail()),
        || tracegate::error!("always"),
        tracegate::flush,
    ];
    for (at, site) in sites.iter().chain(&sites).enumerate() {
        let before = fs::File::open("missing").unwrap_err().raw_os_error();
        site();
        assert_eq!(io::Error::last_os_error().raw_os_error(), before, "site {at}");
    }
}

/// One thread traces while it holds std's locks on the streams, and another traces meanwhile.
fn inside_print() {
    struct Traces<'a>(&'a Barrier);
    impl fmt::Debug for Traces<'_> {
        fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
            self.0.wait();
            thread::sleep(Duration::from_millis(200));
            trace!(Nic::Pkt, "inside");
            Ok(())
        }
    }
    let (barrier, _stdout) = (Barrier::new(2), io::stdout().lock());
    thread::scope(|scope| {
        scope.spawn(|| {
            barrier.wait();
            trace!(Nic::Pkt, "beside");
        });
        eprintln!("{:?}", Traces(&barrier));
    });
}

fn main() {
    match std::env::args().nth(1).unwrap().as_str() {
        "return" => {
            send();
            tracegate::dump();
        }
        "exit" => {
            send();
            tracegate::dump();
            trace!(Nic::Pkt, "last words");
            std::process::exit(0);
        }
        "registry" => registry(),
        "last-error" => last_error(),
        "inside-print" => inside_print(),
        _ => panic!("no such scenario"),
    }
}
