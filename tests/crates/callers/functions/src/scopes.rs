//! Options see the scope of the attribute, and never the items of the body.

use crate::journal::{finish, pause};
use std::future::Future;
use std::pin::Pin;
use tracegate::{Capture, Categories, Kind, trace_event};

#[derive(Categories)]
enum Disk {
    Io,
}

#[derive(Debug)]
enum Device {
    Disk,
}

const LIMIT: u8 = 1;

macro_rules! shadowing {
    ($($word:ident)?, $name:ident($($option:tt)*) -> $ty:ty, $($tail:tt)*) => {
        #[trace_event(Disk::Io, fields(limit = LIMIT), $($option)*)]
        #[allow(clippy::enum_glob_use)]
        $($word)? fn $name() -> $ty {
            use Device::*;
            const LIMIT: u8 = 2;
            $($tail)*
        }
    };
}
shadowing!(, guarded() -> (Device, u8), (Disk, LIMIT));
shadowing!(, watched(ret) -> (Device, u8), (Disk, LIMIT));
shadowing!(async, waiting() -> (Device, u8), pause().await; (Disk, LIMIT));
shadowing!(, boxed() -> Pin<Box<dyn Future<Output = (Device, u8)>>>, Box::pin(async move { (Disk, LIMIT) }));

#[test]
fn options_do_not_see_the_items_of_the_body() {
    let capture = Capture::start("all").unwrap();
    let results = [guarded(), watched(), finish(waiting()), finish(boxed())];
    assert!(results.iter().all(|result| matches!(result, (Device::Disk, 2))));

    let records = capture.records();
    let entered = records.iter().filter(|record| record.kind() == Kind::Enter);
    let expected =
        ["guarded", "watched", "waiting", "boxed"].map(|it| format!("enter {it} limit=1"));
    let expected = if cfg!(feature = "trace") { &expected[..] } else { &[] };
    assert_eq!(entered.map(tracegate::Record::message).collect::<Vec<_>>(), expected);
}
