//! Valid Rust that is easy to misread.

use std::error::Error;
use tracegate::{Capture, ErrorCatalog};

struct Pair<A, B>(A, B);

trait Table<Key> {
    type Item;
}

impl Table<u8> for u8 {
    type Item = u8;
}

#[test]
fn a_comma_in_a_type_ends_no_option() {
    #![allow(clippy::borrow_as_ptr, clippy::ref_as_ptr)]
    let (pair, capture) = (Pair(1_u8, 2_u8), Capture::start("all").unwrap());
    tracegate::trace!(unit = &pair as *const Pair<u8, u8> as usize, "{} {}", pair.0, pair.1);
    assert_eq!(capture.messages(), if cfg!(feature = "trace") { &["1 2"][..] } else { &[] });
}

#[test]
fn an_error_may_have_generic_arguments_in_its_message_or_be_unsized() {
    #[derive(Debug, ErrorCatalog)]
    #[error("{} {}", None::<u8>.is_some(), size_of_val(.0 as &dyn Table<u8, Item = u8>))]
    struct Angles(u8);

    #[derive(Debug, ErrorCatalog)]
    #[error("{0}")]
    #[allow(dead_code)]
    struct Unsized(str);

    assert_eq!(Angles(7).to_string(), "false 1");
    let _: fn(&Unsized) -> Option<&(dyn Error + 'static)> = Error::source;
}

#[test]
fn a_module_may_be_named_like_an_enum() {
    #[allow(non_snake_case)]
    mod Drivers {
        #[derive(tracegate::Categories)]
        pub enum Nic {
            Pkt,
        }
    }

    let capture = Capture::start("all").unwrap();
    tracegate::output!(Drivers::Nic, "ready");
    assert_eq!(capture.records()[0].subsystem(), "nic");
}
