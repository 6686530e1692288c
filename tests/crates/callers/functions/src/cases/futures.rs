//! Futures that are sent, boxed, or made by async-trait.

use super::{fallible, traced, unprintable, unwatched};
use crate::journal::{Loud, finish, note, pause, poll};
use async_trait::async_trait;
use std::cell::Cell;
use std::future::Future;
use std::num::ParseIntError;
use std::pin::Pin;
use std::rc::Rc;

pub fn auto_traits() {
    fn shareable<T: Send + Sync>(future: T) -> T {
        future
    }
    fn sendable<T: Send>(future: T) -> T {
        future
    }

    // What the options make and what the function returns never lives across an await.
    #[traced(fields(shared = ?Rc::new(1), %text), unit = 1)]
    async fn local_result(text: &str) -> Rc<str> {
        pause().await;
        text.into()
    }

    #[fallible(fields(?cell))]
    async fn not_sync(cell: Cell<u8>) -> Result<u8, Box<dyn std::error::Error>> {
        pause().await;
        Ok(cell.get())
    }

    note(finish(shareable(local_result("text"))));
    note(finish(sendable(not_sync(Cell::new(1)))));
}

#[async_trait]
trait Store: Sync {
    async fn put(&self, text: &str, first: Loud, _: Loud, last: Loud) -> Result<u8, ParseIntError>;

    #[traced]
    async fn name(&self) -> Box<dyn std::fmt::Debug> {
        pause().await;
        Box::new("store")
    }
}

pub fn async_trait_methods() {
    struct Disk(u8);

    #[async_trait]
    impl Store for Disk {
        #[fallible(fields(?last, text), unit = self.0)]
        async fn put(
            &self,
            text: &str,
            _first: Loud,
            _: Loud,
            last: Loud,
        ) -> Result<u8, ParseIntError> {
            pause().await;
            note(&last);
            Ok(text.parse::<u8>()? + self.0)
        }
    }

    #[async_trait(?Send)]
    trait Local {
        async fn run(self: Rc<Self>, _: &str, pair: &(u8, u8));
    }

    #[async_trait(?Send)]
    #[traced(unit = self.0)]
    impl Local for Disk {
        async fn run(self: Rc<Self>, _: &str, &(left, _): &(u8, u8)) {
            pause().await;
            note(self.0 + left);
        }
    }

    let store: &dyn Store = &Disk(1);
    for (polls, text) in [(2, "1"), (2, "x"), (1, "1"), (0, "1")] {
        note(poll(polls, store.put(text, Loud("first"), Loud("ignored"), Loud("last"))));
    }
    note(finish(store.name()));
    finish(Rc::new(Disk(2)).run("", &(1, 2)));
}

pub fn async_trait_below_the_attribute() {
    struct Tape(u8);

    #[fallible(fields(?last), unit = self.0)]
    #[async_trait]
    impl Store for Tape {
        async fn put(
            &self,
            text: &str,
            _first: Loud,
            _: Loud,
            last: Loud,
        ) -> Result<u8, ParseIntError> {
            pause().await;
            note(&last);
            Ok(text.parse::<u8>()? + self.0)
        }
    }

    for polls in [2, 1, 0] {
        note(poll(polls, Tape(1).put("1", Loud("first"), Loud("ignored"), Loud("last"))));
    }
}

pub fn boxed_by_hand() {
    type Boxed<T> = Pin<Box<dyn Future<Output = T> + Send>>;
    struct Service(u8);

    impl Service {
        /// The future borrows neither `self` nor `text`, though the options name them.
        #[unprintable(fields(text, ?early), unit = self.0)]
        fn call(&self, text: &str, early: Loud, kept: Loud) -> Boxed<Result<usize, ParseIntError>> {
            note(("before the future", self.0));
            drop(early);
            if text.is_empty() {
                return Box::pin(std::future::ready(Ok(0)));
            }
            let text = text.to_owned();
            Box::pin(async move {
                pause().await;
                Ok(text.parse::<usize>()? + kept.size())
            })
        }
    }

    #[unwatched]
    fn unboxed() -> impl Future<Output = u8> {
        note("before the future");
        std::future::ready(1)
    }

    for (polls, text) in [(2, "1"), (2, ""), (1, "1"), (0, "1")] {
        let future = Service(1).call(text, Loud("early"), Loud("kept"));
        note(poll(polls, future));
    }
    note(finish(unboxed()));
}

pub fn boxed_as_something_else() {
    #[traced]
    fn erased(kept: Loud) -> Pin<Box<dyn std::any::Any>> {
        Box::pin(async move { kept.size() })
    }

    note(erased(Loud("kept")).is::<u8>());
}

pub fn unwind_safety() {
    #[traced(fields(number))]
    async fn doubled(number: u8) -> u8 {
        std::future::ready(number * 2).await
    }

    let future = doubled(2);
    note(std::panic::catch_unwind(|| finish(future)).ok());
}

/// An attribute below this one may need the function to be `async` still.
pub fn other_attributes() {
    struct Port;

    #[traced]
    #[forms::needs_async]
    async fn alone(_first: Loud, _: Loud) -> u8 {
        pause().await;
        1
    }

    #[traced]
    #[forms::needs_async]
    impl Port {
        async fn in_a_block(self, _other: Loud) {
            pause().await;
        }
    }

    note((finish(alone(Loud("first"), Loud("second"))), finish(Port.in_a_block(Loud("other")))));
}

pub fn options_that_wait_or_return() {
    #[traced(fields(ready = std::future::ready(1).await))]
    async fn waits(_kept: Loud) {
        pause().await;
    }

    #[fallible(unit = "1".parse::<u8>()?)]
    async fn returns(text: &str) -> Result<u8, ParseIntError> {
        pause().await;
        text.parse()
    }

    note((finish(waits(Loud("kept"))), finish(returns("2"))));
}

/// What an `async fn` may do, and a `fn` that returns a future might not.
pub fn liberties_of_async_functions() {
    struct Tree(Vec<Tree>);

    impl Tree {
        #[traced]
        async fn count(&self, label: &str) -> usize {
            let mut count = label.len();
            for child in &self.0 {
                count += Box::pin(child.count(label)).await;
            }
            count
        }

        #[traced]
        async fn pinned(self: Pin<&mut Self>, visit: impl AsyncFn(&str) -> usize) -> &[Tree] {
            visit("text").await;
            &[]
        }
    }

    impl std::fmt::Debug for Tree {
        fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            self.0.fmt(f)
        }
    }

    #[traced]
    async fn elides(words: impl Iterator<Item = &str>, pairs: impl AsRef<[(&u8, u8)]>) -> usize {
        pause().await;
        words.count() + pairs.as_ref().len()
    }

    fn sendable<T: Send>(future: T) -> T {
        future
    }

    let mut tree = Tree(vec![Tree(vec![])]);
    note(finish(sendable(tree.count("a"))));
    note(finish(Pin::new(&mut tree).pinned(async |text| text.len())));
    note(finish(elides("a b".split(' '), [(&1, 2)])));
}
