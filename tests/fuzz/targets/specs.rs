//! Specs with their filters, and masks.
#![no_main]

use tracegate::{Capture, Categories, Mask};
use tracegate_fuzz::{Btl, Nic, check_error, run_sites};

fn check_mask<C: Categories>(text: &str) {
    match text.parse::<Mask<C>>() {
        Ok(mask) => assert_eq!(mask.to_string().parse(), Ok(mask)),
        Err(error) => check_error(&error),
    }
}

libfuzzer_sys::fuzz_target!(init: tracegate::set_output("").unwrap(), |text: &str| {
    check_mask::<Nic>(text);
    check_mask::<Btl>(text);
    // `@` would read a file.
    if !text.contains('@') {
        match Capture::start(text) {
            Ok(_capture) => run_sites(),
            Err(error) => check_error(&error),
        }
    }
});
