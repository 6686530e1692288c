//! Names every public item that this release added to 7e7f349, with its signature, trait impls and
//! auto traits, under the features that it needs. `.ci/compat` compiles it against the release and
//! against today's crates. It is never run, and never edited to make a later change pass.
#![no_std]
#![allow(dead_code, unused_imports, unused_variables)]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

#[macro_use]
#[path = "../checks.rs"]
mod checks;

use core::time::Duration;
use tracegate::Record;
use tracegate::catalog::Entry;

fn records<'a, 'b>(record: &'b Record<'a>) {
    let _: fn(Record<'a>) -> Record<'static> = Record::into_owned;
    // These no longer need `std`.
    typed! {
        record.time() => Option<Duration>;
        record.thread() => Option<&'b str>;
        record.rank() => Option<u64>;
    }
}

const fn entries(entry: &Entry) {
    let _: Option<&'static str> = entry.url();
}

#[cfg(feature = "std")]
fn with_std() {
    let _: fn(&str) -> Result<(), tracegate::SpecError> = tracegate::set_line;
    let _: fn() -> alloc::string::String = tracegate::help;
}

#[cfg(feature = "all")]
fn collecting<S>()
where
    S: tracing::Subscriber + for<'a> tracing_subscriber::registry::LookupSpan<'a>,
{
    fn is_layer<S: tracing::Subscriber>(_: impl tracing_subscriber::Layer<S> + Send + Sync) {}
    is_layer::<S>(tracegate::layer::<S>());
    let _: fn() -> Result<(), log::SetLoggerError> = tracegate::collect_log;
}

#[cfg(feature = "all")]
mod reader {
    use crate::checks::Shared;
    use alloc::{string::String, vec::Vec};
    use core::fmt::{Debug, Display};
    use core::time::Duration;
    use std::path::Path;
    use tracegate_reader::{
        Cursor, Error, Event, Item, Kind, Loss, Order, Outcome, Process, Query, Record, Severity,
        Sink, Trace, Value,
    };

    /// The reader hands out the types that a live sink gets.
    fn shared_types<'a>(
        stored: (Record<'a>, Value<'a>, Kind, Outcome, Severity),
        sink: &dyn tracegate::Sink,
    ) {
        use tracegate as live;
        let _: (live::Record<'a>, live::Value<'a>, live::Kind, live::Outcome, live::Severity) =
            stored;
        let _: &dyn Sink = sink;
    }

    fn errors(loss: &Loss) {
        implement!([Error, Loss]: Shared + Clone + Debug + Display + 'static);
        implement!([Error]: core::error::Error + From<tracegate::SpecError>);
        let _: fn(&Loss) -> &Path = Loss::path;
        let _: fn(&Loss) -> bool = Loss::is_damage;
    }

    fn traces<P: AsRef<Path>, Paths: IntoIterator<Item = P>>() {
        implement!([Trace]: Shared + Debug + 'static);
        let _: fn(P) -> Result<Trace, Error> = Trace::open;
        let _: fn(Paths) -> Result<Trace, Error> = Trace::open_all;
        let _: fn(&Trace) -> &[Process] = Trace::processes;
        let _: fn(&Trace) -> Vec<Event> = Trace::events;
        let _: fn(&Trace) -> Option<Duration> = Trace::start;
        let _: fn(&Trace) -> Query<'_> = Trace::query;
    }

    fn processes() {
        implement!([Process]: Shared + Clone + Debug + 'static);
        let _: fn(&Process) -> &Path = Process::path;
        let _: [fn(&Process) -> Option<&str>; 3] = [Process::host, Process::name, Process::job];
        let _: [fn(&Process) -> u32; 2] = [Process::pid, Process::format_version];
        let _: fn(&Process) -> Option<u64> = Process::rank;
        let _: fn(&Process) -> bool = Process::has_time;
    }

    fn events(event: &Event) {
        implement!([Event]: Shared + Copy + Debug + 'static);
        let _: [fn(&Event) -> &'static str; 2] = [Event::subsystem, Event::name];
        fn are_fields(_: impl Iterator<Item = (&'static str, String)> + Shared + 'static) {}
        are_fields(event.fields());
    }

    fn queries<'t, Each: FnMut(&Record<'_>)>() {
        implement!([Query<'t>]: Shared + Clone + Debug);
        let _: fn(Query<'t>, &str) -> Query<'t> = Query::spec;
        let _: fn(Query<'t>, Order) -> Query<'t> = Query::order;
        let _: [fn(Query<'t>, Duration) -> Query<'t>; 2] = [Query::since, Query::until];
        let _: fn(Query<'t>, usize) -> Query<'t> = Query::last;
        let _: fn(Query<'t>, Each) -> Result<Vec<Loss>, Error> = Query::for_each;
        let _: fn(Query<'t>, &dyn Sink) -> Result<Vec<Loss>, Error> = Query::send_to;
        let _: [fn(Query<'t>) -> Result<Cursor, Error>; 2] = [Query::cursor, Query::follow];

        implement!([Order]: Shared + Copy + Debug + Default + Eq + 'static);
        const { assert!(matches!([Order::Time as u8, Order::Cycle as u8], [0, 1])) };
    }

    fn cursors<'a>(record: Record<'a>, loss: Loss) {
        implement!([Cursor]: Shared + Debug + 'static);
        implement!([Item<'a>]: Shared + Debug);
        let _: fn(&mut Cursor) -> Option<Item<'_>> = Cursor::next;
        let _: fn(&Cursor) -> &Process = Cursor::process;
        let _: [Item<'a>; 3] = [Item::Record(record), Item::Loss(loss), Item::Idle];
    }

    fn are_covariant<'a: 'b, 'b>(both: (Query<'a>, Item<'a>)) -> (Query<'b>, Item<'b>) {
        both
    }
}
