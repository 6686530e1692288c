//! Functions that draw warnings from rustc and clippy, and functions that must draw none.
#![warn(clippy::pedantic, unused_labels, unused_qualifications, unused_results)]
#![allow(dead_code)]

use std::cmp::Ordering;
use std::fmt::Debug;
use std::future::{Future, ready};
use std::num::ParseIntError;
use std::pin::Pin;

#[derive(Copy, Debug, PartialEq, Eq)]
pub struct Word(u8);

impl Clone for Word {
    #[trace_event]
    fn clone(&self) -> Self {
        *self
    }
}

#[trace_event]
impl PartialOrd for Word {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Word {
    #[trace_event]
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.cmp(&other.0)
    }
}

#[derive(Copy, Debug)]
pub struct Roundabout(u8);

impl Clone for Roundabout {
    #[trace_event]
    fn clone(&self) -> Self {
        Self(self.0)
    }
}

#[derive(Debug)]
pub struct Port(u8, String);

#[trace_event]
impl Port {
    async fn set_and_drop(mut self) {
        self.0 = 1;
    }

    fn set_and_drop_now(mut self) {
        self.0 = 1;
    }

    async fn needless_mut(mut self) -> u8 {
        ready(self.0).await
    }

    fn needless_mut_now(mut self) -> u8 {
        self.0
    }

    fn ignores_self(&self) -> u8 {
        1
    }

    async fn ignores_self_later(&self) -> u8 {
        ready(1).await
    }

    fn to_number(self) -> u8 {
        self.0
    }

    fn spins(&self) -> u8 {
        self.spins()
    }

    pub fn may_panic(&self) -> u8 {
        self.1.parse().unwrap()
    }
}

#[trace_event]
fn endless(depth: u32) -> u32 {
    println!("{depth}");
    endless(depth + 1) + 1
}

#[trace_event]
fn endless_and_diverging() -> u32 {
    let _ = endless_and_diverging();
    unreachable!()
}

#[trace_event]
fn bounded(depth: u32, unchanged: u8) -> u32 {
    if depth == 0 { 0 } else { bounded(depth - 1, unchanged) }
}

#[trace_event]
fn unused(first: u8, mut second: u8, (third, _fourth): (u8, u8), Upper: u8) -> u8 {
    let fifth = 1;
    second
}

#[trace_event]
async fn unused_later(first: u8, mut second: u8, (third, _fourth): (u8, u8), Upper: u8) -> u8 {
    let fifth = ready(1).await;
    second
}

#[trace_event]
fn overwritten(mut count: u8, mut last: u8) -> u8 {
    count = 2;
    last += count;
    count
}

#[trace_event]
async fn overwritten_later(mut count: u8, mut last: u8) -> u8 {
    count = ready(2).await;
    last += count;
    count
}

#[trace_event]
fn after_a_return() -> u8 {
    return 1;
    2
}

#[trace_event]
async fn after_a_return_later() -> u8 {
    return ready(1).await;
    2
}

#[trace_event]
fn never() -> ! {
    loop {}
}

#[trace_event]
async fn never_later() -> ! {
    loop {
        ready(()).await;
    }
}

#[trace_event]
fn unfinished() -> impl Debug {
    todo!()
}

#[trace_event]
fn one_line() -> u8 { 1 }

#[trace_event]
async fn one_line_later() -> u8 { ready(1).await }

#[trace_event]
fn needless_parentheses() -> u8 {
    (1 + 2)
}

#[trace_event]
fn needless_return(number: u8) -> u8 {
    return number;
}

#[trace_event]
fn needless_binding(number: u8) -> u8 {
    let sum = number + 1;
    sum
}

#[trace_event]
fn needless_unit() -> () {
    ()
}

#[trace_event]
fn no_semicolon() {
    println!()
}

#[trace_event]
fn needless_wrapping() -> Option<u8> {
    Some(1)
}

#[trace_event]
fn needless_question_mark(text: &str) -> Result<u8, ParseIntError> {
    Ok(text.parse()?)
}

#[trace_event]
fn wasteful_parameters(text: String, list: &Vec<u8>, boxed: Box<u8>, small: &u8) -> usize {
    text.len() + list.len() + usize::from(*boxed + *small)
}

#[trace_event]
fn needless_lifetime<'a>(text: &'a str) -> &'a str {
    text
}

#[trace_event]
fn underscores(_used: u8, _ignored: u8) -> u8 {
    _used
}

#[trace_event]
fn items_first() -> u8 {
    const ONE: u8 = 1;
    let two = 2;
    const THREE: u8 = 3;
    ONE + two + THREE
}

#[trace_event]
async fn never_waits() -> u8 {
    1
}

#[trace_event]
async fn waits_with_a_lock(lock: &std::sync::Mutex<u8>) -> u8 {
    let guard = lock.lock().unwrap();
    ready(*guard).await
}

#[trace_event]
fn discards_results() {
    "1".parse::<u8>();
    never_waits();
}

#[trace_event]
#[must_use]
async fn pointless_must_use() -> u8 {
    ready(1).await
}

#[trace_event]
pub fn undocumented_errors(text: &str) -> Result<u8, ParseIntError> {
    text.parse()
}

#[trace_event]
pub fn reads_a_pointer(pointer: *const u8) -> u8 {
    unsafe { *pointer }
}

#[trace_event]
unsafe fn bare_unsafe_operation(pointer: *const u8) -> u8 {
    *pointer
}

#[trace_event]
#[expect(unused_variables)]
async fn expected(number: u8, #[expect(unused_mut)] mut other: u8) -> u8 {
    ready(other).await
}

#[trace_event]
fn boxed_by_hand(number: u8, idle: u8) -> Pin<Box<dyn Future<Output = u8>>> {
    Box::pin(async move { number })
}

#[deprecated]
#[derive(Debug)]
pub struct Old;

#[trace_event]
fn names_an_old_type() -> Option<Old> {
    None
}

#[trace_event]
fn BadlyNamed() {}

// The warnings below are those that the manual lists as different.

impl Port {
    #[trace_event]
    async fn set_and_return(mut self) -> u8 {
        self.0 = ready(1).await; // added: unused_assignments
        return 1;
    }
}

#[trace_event]
fn endless_with_an_exit(text: &str) -> Result<u8, ParseIntError> { // lost: unconditional_recursion
    Ok(endless_with_an_exit(text)? + 1)
}

pub trait Device {
    #[trace_event]
    async fn reset(&self) { // lost: async_fn_in_trait
        ready(()).await;
    }
}

pub struct Settings(u8);

impl Default for Settings { // lost: clippy::derivable_impls
    #[trace_event]
    fn default() -> Self {
        Self(0)
    }
}

impl Debug for Settings {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}
