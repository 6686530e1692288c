//! Specs with their filters and triggers, and masks.
#![no_main]

use tracegate::{Capture, Categories, Mask};
use tracegate_fuzz::{Btl, Nic, check_error, run_sites};

fn check_mask<C: Categories>(text: &str) {
    match text.parse::<Mask<C>>() {
        Ok(mask) => assert_eq!(mask.to_string().parse(), Ok(mask)),
        Err(error) => check_error(&error),
    }
}

libfuzzer_sys::fuzz_target!(init: tracegate::set_output("ring[last=4K]").unwrap(), |text: &str| {
    check_mask::<Nic>(text);
    check_mask::<Btl>(text);
    // `@` would read a file.
    if !text.contains('@') {
        match Capture::start(text) {
            Ok(_capture) => (0..2).for_each(|_| run_sites()),
            Err(error) => return check_error(&error),
        }
        // The process's triggers and filters take other paths than a capture's.
        tracegate::configure(text).unwrap();
        (0..2).for_each(|_| run_sites());
        tracegate::configure("none").unwrap();
    }
});
