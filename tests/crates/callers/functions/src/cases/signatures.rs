//! Every shape that a function can have.

use super::{fallible, traced, unwatched};
use crate::journal::{Loud, finish, note, pause};
use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt::Debug;
use std::num::ParseIntError;
use std::panic::Location;

pub fn cfg() {
    #[traced(fields(absent, present, #[cfg(not(test))] unknown = no_such_function(), size = both.size()))]
    fn blocking(#[cfg(not(test))] absent: u8, #[cfg(test)] present: u8, both: &Loud) -> usize {
        usize::from(present) + both.size()
    }

    #[traced(fields(left, #[cfg(test)] port = 1, #[cfg(not(test))] port = 2))]
    async fn waiting(#[cfg(not(test))] (left, _): (u8, u8), #[cfg(test)] _: Loud) {
        pause().await;
    }

    note(blocking(1, &Loud("both")));
    finish(waiting(Loud("configured")));
}

pub fn unsafe_and_extern() {
    #[traced(fields(pointer))]
    unsafe fn read(pointer: *const u8) -> u8 {
        unsafe { *pointer }
    }

    #[traced]
    extern "C" fn callback(number: u8) -> u8 {
        number + 1
    }

    #[traced]
    #[allow(unsafe_op_in_unsafe_fn)]
    async unsafe fn read_later(number: &u8) -> u8 {
        pause().await;
        std::ptr::read(number)
    }

    let (callback, number): (extern "C" fn(u8) -> u8, _) = (callback, 1);
    // SAFETY: both read a live `u8`.
    note(unsafe { (read(&raw const number), callback(2), finish(read_later(&3))) });
}

pub fn inner_attributes_and_items() {
    #[traced]
    fn blocking() -> u8 {
        //! Documented from inside.
        #![allow(unused_variables)]
        use std::convert::identity;
        const ONE: u8 = 1;
        union Bits {
            byte: u8,
        }
        macro_rules! two {
            () => {
                2
            };
        }
        fn three() -> u8 {
            3
        }
        let unused = 0;
        // SAFETY: the one field is set.
        identity(ONE) + two!() + three() + unsafe { Bits { byte: 4 }.byte }
    }

    #[traced]
    async fn waiting(unused: u8) {
        #![expect(unused_variables)]
        pause().await;
    }

    #[traced]
    fn empty() {}

    note((blocking(), finish(waiting(1)), empty()));
}

pub fn parameter_attributes() {
    #[traced]
    fn blocking(#[expect(unused_variables)] unused: u8, #[allow(unused_mut)] mut same: u8) -> u8 {
        same
    }

    #[traced(fields(left))]
    #[forbid(unused_variables)]
    async fn waiting((left, right): (u8, u8)) -> u8 {
        pause().await;
        left + right
    }

    note((blocking(1, 2), finish(waiting((3, 4)))));
}

pub fn trait_default_methods() {
    trait Device {
        type Word: Debug + Default;
        const PORT: u8;

        #[traced(unit = Self::PORT)]
        fn read(&self) -> Self::Word {
            Self::Word::default()
        }

        #[traced(fields(port = Self::PORT))]
        async fn read_later(&mut self) -> Option<Self::Word> {
            pause().await;
            None
        }
    }

    impl Device for str {
        type Word = u16;
        const PORT: u8 = 1;
    }

    note((str::PORT, "".read(), finish(String::new().as_mut_str().read_later())));
}

pub fn generics() {
    #[traced(fields(?key, count = N))]
    fn table<K, const N: usize, F: Fn(u8, u8) -> u8>(key: K, add: F) -> HashMap<K, [u8; N]>
    where
        K: Debug + Eq + std::hash::Hash,
        for<'a> &'a K: Debug,
    {
        HashMap::from([(key, [add(1, 2); N])])
    }

    #[fallible]
    async fn parse<T: std::str::FromStr<Err: Debug> + Debug>(
        text: impl AsRef<str>,
        _: &HashMap<u8, fn(u8, u8) -> u8>,
    ) -> Result<T, T::Err> {
        pause().await;
        text.as_ref().parse()
    }

    #[traced]
    fn r#match<T: Debug + ?Sized>(r#in: &T) -> &T {
        r#in
    }

    note(table::<_, 2, _>('k', |left, right| left + right));
    note((finish(parse::<u8>("1", &HashMap::new())), r#match("unsized")));
}

pub fn made_by_macro_rules() {
    macro_rules! from_parts {
        ($(#[$meta:meta])* $vis:vis [$($word:tt)*] $name:ident($pattern:pat, $arg:ident: $ty:ty) -> $ret:ty $body:block) => {
            #[traced(fields($arg))]
            $(#[$meta])* $vis $($word)* fn $name($pattern: (Loud, Loud), $arg: $ty, _own: Loud) -> $ret $body
        };
    }
    macro_rules! from_item {
        ($item:item) => {
            #[traced]
            $item
        };
    }
    macro_rules! in_a_block {
        ($ty:ty, $($item:item)*) => {
            #[traced]
            impl $ty { $($item)* }
        };
    }
    macro_rules! with_two_of_a_name {
        ($theirs:ident) => {
            #[traced(fields(number))]
            fn difference(number: u8, $theirs: u8) -> u8 {
                number - $theirs
            }
        };
    }
    struct Unit;

    from_parts!(#[inline] [] blocking((left, _), n: usize) -> impl Debug { left.size() + n });
    from_parts!(pub(crate) [async] waiting(_, n: u8) -> Box<dyn Debug> { pause().await; Box::new(n) });
    from_item! { fn whole(_: Loud) -> usize { let _local = Loud("local"); Loud("tail").size() } }
    in_a_block! { Unit, const ONE: u8 = 1; fn one() -> u8 { Self::ONE } }
    with_two_of_a_name!(number);

    note(blocking((Loud("left"), Loud("right")), 1, Loud("own")));
    note(finish(waiting((Loud("left"), Loud("right")), 1, Loud("own"))));
    note((whole(Loud("parameter")), Unit::one(), difference(5, 2)));
}

/// The compiler forgets that `$sum` is one operand once an attribute has handled its tokens.
pub fn fragments_in_a_body() {
    macro_rules! with_fragments {
        ($sum:expr, $choice:expr, $ty:ty, $pattern:pat, $path:path, $life:lifetime, $item:item, $statement:stmt) => {{
            #[traced]
            fn blocking<$life>(factor: &$life u8) -> u8 {
                const DOUBLED: u8 = $sum * 2;
                $item
                let same: &$life u8 = factor;
                let $pattern: $ty = $path(DOUBLED) else { return 0 };
                $statement
                same * $choice + 9 - $sum
            }

            struct Unit;

            #[traced]
            impl Unit {
                const DOUBLED: u8 = $sum * 2;

                async fn waiting() -> u8 {
                    #![allow(unused_variables)]
                    $item
                    let $pattern: $ty = $path(Self::DOUBLED) else { return 0 };
                    pause().await;
                    Self::DOUBLED * $choice * $sum
                }
            }

            (blocking(&2), finish(Unit::waiting()))
        }};
    }

    let results = with_fragments!(
        1 + 1, if ONE > 0 { 3 } else { 4 }, Option<u8>, Some(4), Some::<u8>, 'a, const ONE: u8 = 1;, let () = note(ONE)
    );
    assert_eq!(results, (13, 24));
}

pub fn impl_blocks() {
    #[derive(Debug)]
    struct Port<T, const N: usize>(u8, T);

    macro_rules! untraced {
        () => {
            fn from_macro() -> u8 {
                1
            }
        };
    }

    // `new` has no `self` to take a unit from.
    #[fallible(unit = self.0, fields(lanes = N, ?self))]
    impl<T: Debug, const N: usize> Port<Box<T>, N>
    where
        T: Fn() -> u8,
    {
        #![allow(dead_code)]
        const LIMIT: bool = 1 < N;
        untraced!();

        fn new(value: Box<T>) -> Self {
            Self(0, value)
        }
    }

    #[fallible(unit = self.0, fields(lanes = N, ?self))]
    impl<const N: usize> Port<char, N> {
        const fn constant(&self) -> u8 {
            self.0
        }

        fn open() -> Self {
            Self(1, 'p')
        }

        fn reset(&mut self) {
            self.0 = 0;
        }

        fn parse(&self) -> Result<u8, ParseIntError> {
            self.1.to_string().parse()
        }

        #[cfg(not(test))]
        fn absent(&self) -> NoSuchType {}

        async fn later(&self) -> u8 {
            pause().await;
            self.0
        }
    }

    #[traced]
    impl<const N: usize> Iterator for Port<u8, N> {
        type Item = u8;

        fn next(&mut self) -> Option<Self::Item> {
            self.0.checked_sub(1).inspect(|left| self.0 = *left)
        }
    }

    let mut port = Port::<char, 2>::open();
    port.reset();
    note((port.constant(), port.parse(), finish(port.later())));
    note(Port::<u8, 1>(1, 0).count());
}

pub fn track_caller() {
    #[unwatched(fields(depth))]
    #[track_caller]
    fn caller(depth: u8) -> u32 {
        if depth == 0 { Location::caller().line() } else { caller(depth - 1) }
    }

    assert_eq!(caller(1), line!());
    note("the outermost caller");
}

pub fn names_of_the_user() {
    #![allow(dead_code, non_upper_case_globals, unused_macros)]
    struct Some;
    struct None;
    struct Ok;
    struct Err;
    struct Option;
    struct Result;
    struct Span;
    mod core {}
    mod tracegate {}
    macro_rules! pin {
        () => {};
    }
    macro_rules! line {
        () => {};
    }
    const span: u8 = 1;
    const result: u8 = 2;
    const value: u8 = 3;

    #[traced(fields(ticket))]
    fn blocking(ticket: u8) -> u8 {
        ticket + span
    }

    #[traced(fields(body))]
    async fn waiting(body: u8) -> u8 {
        pause().await;
        body + result
    }

    note((blocking(1), finish(waiting(2))));
}

/// A borrow that an option takes has ended before the body begins.
pub fn options_with_temporaries() {
    #[traced(fields(text = cell.borrow().as_str(), upper = %cell.borrow().to_uppercase().trim()), unit = cell.borrow().len())]
    fn blocking(cell: &RefCell<String>) {
        cell.borrow_mut().push('b');
    }

    #[traced(fields(text = ?cell.borrow().as_str()), sum(bytes = cell.borrow().len()))]
    async fn waiting(cell: &RefCell<String>) {
        cell.borrow_mut().push('w');
        pause().await;
    }

    let cell = RefCell::default();
    blocking(&cell);
    finish(waiting(&cell));
    note(cell);
}

pub fn capitalised_parameters() {
    #![allow(non_snake_case)]
    #[derive(Debug)]
    struct Token;

    impl Drop for Token {
        fn drop(&mut self) {
            note("token");
        }
    }

    #[traced(fields(M, wide = M as u64, N))]
    fn blocking(M: usize, (N, _): (u8, u8)) -> usize {
        M + usize::from(N)
    }

    #[traced(fields(M))]
    async fn waiting(M: usize, K: Loud) -> usize {
        pause().await;
        M + K.size()
    }

    #[traced]
    fn unit_struct(Token: Token) -> u8 {
        1
    }

    note((blocking(1, (2, 3)), finish(waiting(1, Loud("k"))), unit_struct(Token)));
}

pub fn skipped_and_tracked_methods() {
    struct Port;
    struct Opaque;

    #[tracegate::trace_event(err)]
    impl Port {
        #[track_caller]
        fn line() -> u32 {
            Location::caller().line()
        }

        #[trace(skip)]
        fn unprintable(fails: bool) -> Result<(), Opaque> {
            if fails { Err(Opaque) } else { Ok(()) }
        }
    }

    assert_eq!(Port::line(), line!());
    note(Port::unprintable(true).is_err());
}

pub fn valid_rust_that_looks_like_something_else() {
    #[traced(unit = usize::from(union) as *const HashMap<u8, u8> as usize)]
    fn count(union: u8, extra: Option<usize>) -> usize {
        union as usize
            + match extra {
                Some(extra) => extra * 2,
                None => 1,
            }
    }

    note(count(1, Some(2)));
}
