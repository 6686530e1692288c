//! What drops, and when.
#![allow(clippy::needless_pass_by_value, reason = "parameters are here to be dropped")]

use super::{fallible, traced};
use crate::journal::{Loud, finish, note, note_panic, pause, poll, unwind};
use std::cell::RefCell;

struct Pair {
    left: Loud,
    right: Loud,
}

fn pair() -> Pair {
    Pair { left: Loud("left"), right: Loud("right") }
}

pub fn unused_and_pattern_parameters() {
    #[fallible]
    fn blocking(
        named: Loud,
        _: Loud,
        _unused: Loud,
        (_, second, _): (Loud, Loud, Loud),
        Pair { right, .. }: Pair,
        [ref first, _]: [Loud; 2],
    ) -> Result<usize, Loud> {
        let local = Loud("local");
        named.size().checked_add(second.size() + right.size() + first.size()).ok_or(local)
    }

    #[fallible]
    async fn waiting(
        named: Loud,
        _: Loud,
        _unused: Loud,
        (_, second, _): (Loud, Loud, Loud),
        Pair { right, .. }: Pair,
        [ref first, _]: [Loud; 2],
    ) -> Result<usize, Loud> {
        let local = Loud("local");
        pause().await;
        named.size().checked_add(second.size() + right.size() + first.size()).ok_or(local)
    }

    let (three, two) = (|| (Loud("0"), Loud("1"), Loud("2")), || [Loud("3"), Loud("4")]);
    note(blocking(Loud("a"), Loud("b"), Loud("c"), three(), pair(), two()));
    note(finish(waiting(Loud("a"), Loud("b"), Loud("c"), three(), pair(), two())));
}

pub fn parameters_that_options_name() {
    #[traced(fields(?last, ?left, size = first.size(), port), unit = lane)]
    fn blocking(first: Loud, Pair { left, .. }: Pair, last: Loud, (&port, lane): (&u8, u8)) {
        note((&first, &left, &last, port, lane));
    }

    #[traced(fields(?last, ?left, size = first.size(), port))]
    async fn waiting(first: Loud, Pair { mut left, .. }: Pair, last: Loud, &port: &u8) {
        pause().await;
        left.0 = "changed";
        note((&first, &left, &last, port));
    }

    blocking(Loud("first"), pair(), Loud("last"), (&1, 2));
    finish(waiting(Loud("first"), pair(), Loud("last"), &1));
}

pub fn parameters_that_the_body_moves() {
    #[traced]
    fn blocking(first: Loud, mut parts: Pair, last: Loud, moves: bool) -> Loud {
        if moves {
            drop(first);
            parts.left = last;
        }
        parts.right
    }

    #[traced]
    async fn waiting(first: Loud, mut parts: Pair, last: Loud, moves: bool) -> Loud {
        pause().await;
        if moves {
            drop(first);
            parts.left = last;
        }
        parts.right
    }

    for moves in [false, true] {
        note(blocking(Loud("first"), pair(), Loud("last"), moves));
        note(finish(waiting(Loud("first"), pair(), Loud("last"), moves)));
    }
}

/// The editions differ on whether these drop before the locals.
pub fn tail_temporaries() {
    #[traced]
    fn blocking(_parameter: Loud) -> usize {
        let _local = Loud("local");
        Loud("temporary").size()
    }

    #[traced]
    async fn waiting(_parameter: Loud) -> usize {
        let _local = Loud("local");
        pause().await;
        Loud("temporary").size()
    }

    #[traced]
    fn borrowing(cell: RefCell<Loud>) -> usize {
        cell.borrow().size()
    }

    note(blocking(Loud("parameter")));
    note(finish(waiting(Loud("parameter"))));
    note(borrowing(RefCell::new(Loud("cell"))));
}

pub fn receivers() {
    struct Owner(Loud, Loud);

    #[allow(clippy::unused_self, clippy::boxed_local)]
    impl Owner {
        #[traced]
        fn unused(self, _other: Loud) {
            note("body");
        }

        #[traced]
        fn partly_moved(mut self, other: Loud) -> Loud {
            self.0 = other;
            self.1
        }

        #[traced]
        fn boxed(self: Box<Self>, _other: Loud) -> usize {
            self.0.size()
        }

        #[traced]
        async fn waiting(self, _other: Loud) -> Loud {
            pause().await;
            self.1
        }

        #[traced]
        async fn waiting_unused(self, _other: Loud) {
            pause().await;
        }
    }

    let owner = || Owner(Loud("self.0"), Loud("self.1"));
    owner().unused(Loud("other"));
    note(owner().partly_moved(Loud("other")));
    note(Box::new(owner()).boxed(Loud("other")));
    note(finish(owner().waiting(Loud("other"))));
    finish(owner().waiting_unused(Loud("other")));
}

pub fn cancellation_at_each_point() {
    struct Owner(Loud);

    impl Owner {
        #[fallible(fields(?last))]
        async fn work(self, _: Loud, (kept, _): (Loud, Loud), last: Loud) -> Result<usize, Loud> {
            let _early = Loud("early");
            pause().await;
            let _moved = kept;
            (Loud("temporary").size(), pause().await).0.checked_add(self.0.size()).ok_or(last)
        }
    }

    for polls in 0..4 {
        let (owner, two) = (Owner(Loud("self")), (Loud("kept"), Loud("rest")));
        note(poll(polls, owner.work(Loud("ignored"), two, Loud("last"))));
    }
}

pub fn unwinding() {
    #[traced]
    fn blocking(_first: Loud, _: Loud, (_third, _): (Loud, Loud)) -> u8 {
        let _local = Loud("local");
        unwind()
    }

    #[traced]
    async fn waiting(_first: Loud, _: Loud, (_third, _): (Loud, Loud)) -> u8 {
        let _local = Loud("local");
        pause().await;
        unwind()
    }

    note_panic(|| blocking(Loud("1"), Loud("2"), (Loud("3"), Loud("4"))));
    note_panic(|| finish(waiting(Loud("1"), Loud("2"), (Loud("3"), Loud("4")))));
}
