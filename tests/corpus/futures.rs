//! Prints the size and the auto traits of many futures, one on each line.
#![allow(dead_code, unused_variables)]

use std::cell::{Cell, RefCell};
use std::future::{Future, ready};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::pin::Pin;
use std::rc::Rc;

type Large = [u8; 1000];

#[trace_event]
async fn empty() {}

#[trace_event]
async fn ignores(large: Large, _: Large) {}

#[trace_event]
async fn uses_before_waiting(large: Large) -> u8 {
    let first = large[0];
    ready(first).await
}

#[trace_event]
async fn keeps(large: Large) -> u8 {
    ready(()).await;
    large[0]
}

#[trace_event]
async fn passes_on(large: Large) -> u8 {
    keeps(large).await
}

#[trace_event]
async fn takes_apart((left, right): (Large, Large), [first, ..]: Large) -> u8 {
    ready(()).await;
    left[0] + first
}

#[trace_event(fields(len = large.len(), ?left), unit = large[0], ret)]
async fn records_what_it_does_not_keep(large: Large, (left, _): (Large, u8)) {
    ready(()).await;
}

#[trace_event(fields(shared = ?Rc::new(1), text = %format!("{number}")), err)]
async fn has_options_that_cannot_be_sent(number: u8) -> Result<Large, Rc<str>> {
    ready(()).await;
    Ok([number; 1000])
}

#[trace_event]
async fn never_ends(large: Large) -> ! {
    loop {
        ready(()).await;
    }
}

#[trace_event]
async fn generic<T: Copy + std::fmt::Debug>(value: T, other: impl Sized) -> T {
    ready(value).await
}

#[trace_event]
async fn shares(counted: Rc<u8>) {}

#[trace_event]
async fn holds_a_cell(cell: Cell<u8>) {}

#[trace_event]
async fn borrows_a_cell(cell: &RefCell<u8>) {}

#[trace_event]
async fn borrows_mutably(number: &mut u8) {}

#[trace_event]
async fn returns_what_cannot_be_sent() -> Rc<RefCell<u8>> {
    ready(()).await;
    Rc::default()
}

#[trace_event]
async fn keeps_what_cannot_be_sent() -> u8 {
    let local = Rc::new(1);
    ready(()).await;
    *local
}

#[trace_event]
fn boxed_by_hand(large: Large) -> Pin<Box<impl Future<Output = u8>>> {
    Box::pin(async move {
        ready(()).await;
        large[0]
    })
}

struct Device(Large);

#[trace_event]
impl Device {
    async fn by_value(self) -> u8 {
        keeps(self.0).await
    }

    async fn by_reference(&self, large: Large) -> &u8 {
        ready(&self.0[0]).await
    }
}

trait Driver {
    async fn required(&self, large: Large) -> u8;

    #[trace_event]
    async fn provided(&self, large: Large) -> u8 {
        self.required(large).await
    }
}

#[trace_event]
impl Driver for Device {
    async fn required(&self, large: Large) -> u8 {
        keeps(large).await
    }
}

/// Has an inherent method for each auto trait that `T` has, which hides that of `Lacks`.
struct Probe<'a, T>(&'a T);

macro_rules! probes {
    ($($method:ident: $name:ident),*) => {
        trait Lacks { $(fn $method(&self) -> &str { "-" })* }
        impl<T> Lacks for Probe<'_, T> {}
        $(impl<T: $name> Probe<'_, T> { fn $method(&self) -> &str { stringify!($name) } })*
    };
}
probes!(send: Send, sync: Sync, unpin: Unpin, unwind: UnwindSafe, ref_unwind: RefUnwindSafe);

macro_rules! describe {
    ($($future:expr),* $(,)?) => {$(
        match Probe(&$future) {
            it => {
                let traits = [it.send(), it.sync(), it.unpin(), it.unwind(), it.ref_unwind()];
                println!("{}\t{}\t{}", stringify!($future), size_of_val(it.0), traits.join(" "));
            }
        }
    )*};
}

fn main() {
    let large = [0; 1000];
    describe! {
        empty(),
        ignores(large, large),
        uses_before_waiting(large),
        keeps(large),
        passes_on(large),
        takes_apart((large, large), large),
        records_what_it_does_not_keep(large, (large, 0)),
        has_options_that_cannot_be_sent(1),
        never_ends(large),
        generic(0_u128, large),
        shares(Rc::new(1)),
        holds_a_cell(Cell::new(1)),
        borrows_a_cell(&RefCell::new(1)),
        borrows_mutably(&mut 1),
        returns_what_cannot_be_sent(),
        keeps_what_cannot_be_sent(),
        *boxed_by_hand(large),
        Device(large).by_value(),
        Device(large).by_reference(large),
        Device(large).required(large),
        Device(large).provided(large),
    }
}
