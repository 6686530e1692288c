//! `trace!` stores some arguments and formats others, and takes whatever `format!` does.

use crate::fixtures::{Nic, messages};
use std::borrow::Cow;
use std::fmt::{Debug, Display};
use tracegate::trace;

/// Checks that a site prints as `format!` does. It also forwards a format, as users' macros do.
macro_rules! same {
    ($($format:tt)*) => {
        assert_eq!(messages("nic:pkt", || trace!(Nic::Pkt, $($format)*)), [format!($($format)*)])
    };
}

#[test]
fn a_stored_type_prints_alike_behind_any_reference() {
    macro_rules! each {
        ($($value:expr),*) => {$({
            let (mut value, mut other) = ($value, $value);
            let (shared, twice) = (&other, &&other);
            same!("{value} {shared:>7} {twice:?}");
            let (unique, nested) = (&mut value, &&mut other);
            same!("{unique} {nested}");
        })*};
    }
    each!(u8::MAX, u16::MAX, u32::MAX, u64::MAX, usize::MAX, u128::MAX);
    each!(i8::MIN, i16::MIN, i32::MIN, i64::MIN, isize::MIN, i128::MIN);
    each!(0.1_f32, -1e300_f64, true, 'é', "a \"str\"", String::from("owned"), String::new());
    each!(Cow::Borrowed("cow"), Box::<str>::from("boxed"));
}

#[test]
fn generic_code_gets_a_schema_for_each_type() {
    fn both<T: Display + ?Sized, U: Debug>(first: &T, second: U) {
        same!("{first} and {second:?}");
    }
    both(&1_u8, 2.0_f32);
    both("text", vec![1]);
    both(&-1_i64 as &dyn Display, "quoted");
    both(&1_u8, 'c');
}

#[test]
fn a_type_may_be_inferred_after_its_site() {
    let seen = messages("nic:pkt", || {
        let (number, mut list) = (200, Vec::new());
        trace!(Nic::Pkt, "{number:#x} {list:?} {}", 1 << 4);
        list.push(u8::saturating_add(number, 100));
        trace!(Nic::Pkt, "{}", list[0]);
    });
    assert_eq!(seen, ["0xc8 [] 16", "255"]);
}

#[test]
fn a_macro_may_hand_on_a_literal_and_expressions() {
    macro_rules! forwarded {
        ($format:literal $(, $argument:expr)*) => { trace!(Nic::Pkt, $format $(, $argument)*) };
    }
    macro_rules! prefixed {
        ($format:expr, $($rest:tt)*) => { trace!(Nic::Pkt, concat!("nic: ", $format), $($rest)*) };
    }
    let width = 5;
    let seen = messages("nic:pkt", || {
        forwarded!("{:width$}|{}", 1 + 1, "two");
        prefixed!("{0} {0:x} {name}", 255, name = 'n');
        trace!(Nic::Pkt, "{}", format_args!("{width:03}"));
    });
    assert_eq!(seen, ["    2|two", "nic: 255 ff n", "005"]);
}
