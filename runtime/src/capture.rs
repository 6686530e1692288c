//! Seeing records in a test.

use core::fmt;
use core::marker::PhantomData;
use std::string::String;
use std::vec::Vec;
use tracegate_core::record::Record;
use tracegate_core::spec_error::SpecError;
use tracegate_engine::CaptureHandle as Handle;

/// Turns sites on for one thread, and keeps their records, until it is dropped.
///
/// It has rules and limit counters of its own, and adds nothing to the outputs, so tests that run
/// in parallel do not disturb each other. It also sees the thread's `output!`, `error!` and
/// `report!`.
///
/// ```
/// use tracegate::{Capture, Categories, trace};
///
/// #[derive(Categories)]
/// enum Nic { Info, Pkt }
///
/// let capture = Capture::start("nic:pkt")?;
/// trace!(Nic::Info, "link up");
/// trace!(Nic::Pkt, "sent");
///
/// let handle = capture.handle();
/// let worker = std::thread::spawn(move || {
///     let _joined = handle.enter();
///     trace!(Nic::Pkt, "received");
/// });
/// worker.join().unwrap();
/// assert_eq!(capture.messages(), ["sent", "received"]);
/// # Ok::<(), tracegate::SpecError>(())
/// ```
#[derive(Debug)]
#[must_use = "the capture ends when this is dropped"]
pub struct Capture(CaptureGuard);

/// Lets another thread join a [`Capture`].
#[derive(Clone)]
pub struct CaptureHandle(Handle);

/// Keeps a thread in a [`Capture`] until it is dropped.
#[derive(Debug)]
#[must_use = "the thread leaves the capture when this is dropped"]
pub struct CaptureGuard {
    handle: CaptureHandle,
    has_joined: bool,
    on_one_thread: PhantomData<*const ()>,
}

impl Capture {
    /// Starts from everything off, and applies `spec`.
    ///
    /// # Errors
    ///
    /// If a directive is wrong or selects nothing.
    pub fn start(spec: &str) -> Result<Self, SpecError> {
        Handle::start(spec).map(|handle| Self(CaptureHandle(handle).enter()))
    }

    /// The records so far, oldest first.
    pub fn records(&self) -> Vec<Record<'static>> {
        self.0.handle.0.records()
    }

    /// The [`message`](Record::message) of each record so far.
    pub fn messages(&self) -> Vec<String> {
        self.records().iter().map(|record| record.message().into_owned()).collect()
    }

    /// What another thread needs to join.
    pub fn handle(&self) -> CaptureHandle {
        self.0.handle.clone()
    }
}

impl Drop for Capture {
    fn drop(&mut self) {
        self.0.handle.0.stop();
    }
}

impl CaptureHandle {
    /// Adds this thread to the capture, for as long as the guard lives.
    pub fn enter(&self) -> CaptureGuard {
        CaptureGuard { handle: self.clone(), has_joined: self.0.join(), on_one_thread: PhantomData }
    }
}

impl fmt::Debug for CaptureHandle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CaptureHandle").finish_non_exhaustive()
    }
}

impl Drop for CaptureGuard {
    fn drop(&mut self) {
        if self.has_joined {
            self.handle.0.leave();
        }
    }
}
