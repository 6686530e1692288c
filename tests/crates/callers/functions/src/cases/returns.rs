//! Return types that a wrapped body could lose.

use super::{fallible, traced, unprintable, unwatched};
use crate::journal::{finish, note, note_panic, pause, poll, unwind};
use std::convert::Infallible;
use std::error::Error;
use std::fmt::Debug;
use std::num::ParseIntError;

pub fn borrows() {
    struct Stack(Vec<u8>);

    impl Stack {
        #[traced(fields(depth = self.0.len()))]
        fn top(&mut self) -> &mut u8 {
            &mut self.0[0]
        }

        #[fallible]
        fn at(&mut self, index: usize) -> Result<&mut u8, &'static str> {
            self.0.get_mut(index).ok_or("too deep")
        }

        #[traced]
        async fn later(&mut self) -> &mut [u8] {
            pause().await;
            &mut self.0
        }
    }

    #[traced]
    fn first<'a>(items: &'a mut [u8], _other: &mut u8) -> &'a mut u8 {
        &mut items[0]
    }

    #[traced]
    fn erased(item: &u8) -> Box<dyn Debug + '_> {
        Box::new(item)
    }

    let mut stack = Stack(vec![1]);
    *stack.top() += 1;
    *stack.at(0).unwrap() += 1;
    finish(stack.later())[0] += 1;
    *first(&mut stack.0, &mut 0) += 1;
    note(erased(&stack.0[0]));
}

pub fn impl_trait() {
    #[traced]
    fn whole(end: u8) -> impl Iterator<Item = impl Debug> + Debug {
        0..end
    }

    #[fallible]
    fn nested(text: &str) -> Result<(Vec<impl Debug>, [impl Debug; 1]), impl Debug> {
        text.parse::<u8>().map(|number| (vec![number], ['x']))
    }

    #[traced]
    fn borrowed(number: &u8) -> &(impl Debug + Send) {
        number
    }

    #[fallible]
    async fn waiting(text: &str) -> Result<Option<impl Debug>, ParseIntError> {
        pause().await;
        Ok(Some(text.parse::<u8>()?))
    }

    #[traced]
    fn precise<T: Debug>(value: T, _other: &str) -> impl Debug + use<T> {
        value
    }

    note((whole(2), nested("1"), borrowed(&1), finish(waiting("2")), precise(1, "")));
}

pub fn closures() {
    #[unprintable]
    fn blocking(text: &str) -> Result<impl Fn(usize) -> usize, ParseIntError> {
        let start: usize = text.parse()?;
        Ok(move |number| number + start)
    }

    #[unwatched]
    async fn waiting(start: usize) -> impl Fn(&str) -> usize {
        pause().await;
        move |text: &str| text.len() - start
    }

    #[unprintable]
    async fn nested(text: &str) -> Result<impl Fn(u32) -> u32, ParseIntError> {
        let power = text.parse()?;
        pause().await;
        Ok(move |base: u32| base.pow(power))
    }

    struct Trimmer;

    #[unprintable]
    impl Trimmer {
        fn make() -> impl Fn(&str) -> &str {
            |text| &text[1..]
        }
    }

    note(Trimmer::make()("abc"));
    note(blocking("1").unwrap()(2));
    note(finish(waiting(1))("abc"));
    note(finish(nested("2")).unwrap()(3));
}

pub fn never() {
    #[traced]
    fn blocking() -> ! {
        unwind()
    }

    #[traced]
    fn unfinished() -> u8 {
        unwind();
    }

    #[traced]
    async fn serve() -> ! {
        loop {
            pause().await;
        }
    }

    #[traced]
    async fn serve_for_ever() -> Infallible {
        loop {
            pause().await;
        }
    }

    #[traced]
    fn uninhabited() -> Infallible {
        unwind()
    }

    note_panic(blocking);
    note_panic(unfinished);
    note(poll(2, serve()).is_none());
    note(poll(2, serve_for_ever()));
    note_panic(uninhabited);
}

pub fn coercions() {
    #[traced]
    fn boxed(is_number: bool) -> Box<dyn Debug> {
        if is_number {
            return Box::new(1);
        }
        Box::new("text")
    }

    #[traced]
    async fn waiting(is_number: bool) -> Box<dyn Debug> {
        pause().await;
        if is_number { Box::new(1) } else { Box::new("text") }
    }

    #[fallible]
    async fn inside(fails: bool) -> Result<Box<dyn Debug>, Box<dyn Error>> {
        pause().await;
        if fails {
            return Err(Box::new(std::fmt::Error));
        }
        Ok(Box::new(1))
    }

    #[traced]
    fn dereferenced(array: &[u8; 2]) -> &[u8] {
        array
    }

    #[traced]
    fn pointer() -> fn(u8) -> u8 {
        |number| number.pow(2)
    }

    note((boxed(true), boxed(false), finish(waiting(true)), finish(inside(true))));
    note((dereferenced(&[1, 2]), pointer()(3)));
}

pub fn inference_from_the_return_type() {
    type Parsed<T> = Result<T, ParseIntError>;

    #[fallible]
    fn blocking(text: &str) -> Parsed<Vec<u8>> {
        text.split(',').map(str::parse).collect()
    }

    #[fallible]
    async fn waiting(text: &str) -> Parsed<u64> {
        pause().await;
        Ok(text.parse::<u8>()?.into())
    }

    note((blocking("1,2"), finish(waiting("3"))));
}

pub fn impl_trait_that_never_returns() {
    #[traced]
    fn whole() -> impl Debug {
        unwind()
    }

    #[fallible]
    fn nested() -> Result<impl Debug, ParseIntError> {
        #![allow(unreachable_code, clippy::unnecessary_wraps)]
        Ok(unwind())
    }

    #[traced]
    async fn waiting() -> impl Debug {
        pause().await;
        unwind()
    }

    note_panic(whole);
    note_panic(nested);
    note_panic(|| finish(waiting()));
}
