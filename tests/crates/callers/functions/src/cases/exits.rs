//! One exit record, whichever way a function ends.

use super::{fallible, traced};
use crate::journal::{finish, note, note_panic, pause, poll, unwind};

macro_rules! bail {
    ($why:expr) => {
        return Err($why.into())
    };
}

pub fn every_way_out() {
    #[fallible]
    fn leave(way: u8) -> Result<u8, Box<dyn std::error::Error>> {
        match way {
            1 => return Ok(1),
            2 => note("x".parse::<u8>()?),
            3 => bail!("hidden"),
            4 => unwind(),
            _ => {}
        }
        Ok(0)
    }

    for way in 0..5 {
        note_panic(|| note(leave(way)));
    }
}

pub fn every_way_out_of_a_future() {
    #[fallible]
    async fn leave(way: u8) -> Result<u8, Box<dyn std::error::Error>> {
        pause().await;
        match way {
            1 => return Ok(1),
            2 => note("x".parse::<u8>()?),
            3 => bail!("hidden"),
            4 => unwind(),
            _ => {}
        }
        Ok(0)
    }

    for way in 0..5 {
        note_panic(|| note(finish(leave(way))));
    }
    note(poll(1, leave(0)));
}

pub fn a_call_during_unwinding() {
    struct Cleanup;

    impl Drop for Cleanup {
        #[traced]
        fn drop(&mut self) {
            note("cleanup");
        }
    }

    note_panic(|| {
        let _cleanup = Cleanup;
        unwind()
    });
}

pub fn recursion() {
    #[traced(fields(n))]
    fn factorial(n: u64) -> u64 {
        if n < 2 { 1 } else { n * factorial(n - 1) }
    }

    #[traced(fields(n))]
    async fn count(n: u8) -> u8 {
        if n == 0 { 0 } else { Box::pin(count(n - 1)).await + 1 }
    }

    note((factorial(3), finish(count(1))));
}
