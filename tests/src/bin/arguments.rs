//! `arguments SCENE` makes messages whose stored arguments the tests look at.

use std::borrow::Cow;
use std::rc::Rc;
use std::sync::Arc;
use tracegate::trace;

/// No more than the first four characters of this are ever printed.
const TOKEN: &str = "tök:SECRET";

fn truncated() {
    let token = TOKEN;
    let precision = 4;
    trace!("{:.4}", token);
    trace!("{token:.0}|{token:>6.2}|{token:.4}");
    trace!("{:.*}", precision, token);
    trace!("{token:6.precision$}|");
    trace!("{token:0$.1$}|", &&5, &&precision);
    let owned = String::from(token);
    trace!("{owned:.4} {:.4} {:.4}", &owned, &token);
    trace!("{:.4} {:.4}", Cow::from(token), Box::<str>::from(token));
    trace!("{:.4} {:.4}", Arc::<str>::from(token), Rc::<str>::from(token));
    trace!("{:.4?} {:.99} {:.2}", "printed whole", "short", 0.256);
}

fn named() {
    let len = 5_u8;
    let len_ = 6_u8;
    let arg0 = 7_u8;
    trace!("{len} {dev} {list:?}", dev = "eth0", list = [1]);
    trace!("{} {arg0}", 1_u8);
    trace!("{len} {len:#x} {len_}");
}

fn main() {
    match std::env::args().nth(1).unwrap().as_str() {
        "truncated" => truncated(),
        "named" => named(),
        "long" => {
            let token = TOKEN.repeat(100);
            (0..500).for_each(|_| trace!("{token:.4}"));
            tracegate::dump();
        }
        other => panic!("no such scene: {other}"),
    }
}
