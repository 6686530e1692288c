//! Runs the firmware, with a `tracegate` that has no `std` and goes by another name.
#![forbid(unsafe_code)]
#![deny(warnings, clippy::pedantic)]

use firmware::{Radio, Uart};
use std::future::Future;
use std::task::{Context, Waker};

#[renamed::trace_event(Radio::Link, crate = renamed)]
struct Booted {
    cores: u8,
}

#[renamed::trace_event(crate = renamed)]
fn shut_down() {
    renamed::trace!(Radio::Link, "of another crate's subsystem");
}

fn main() {
    static UART: Uart = Uart(|line| println!("{line}"));
    firmware::run(&UART);
    let listening = std::pin::pin!(firmware::listen('a', (1, 3)));
    assert!(listening.poll(&mut Context::from_waker(Waker::noop())).is_ready());
    renamed::emit!(Booted { cores: 2 });
    shut_down();
}
