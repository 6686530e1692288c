//! What work that moves to another thread or task takes along from the engine.

use crate::capture_handle::CaptureHandle;
use crate::thread::local::{self, with_thread};

/// A thread's innermost span and its captures, at one moment.
#[derive(Clone, Default)]
pub struct Inherited {
    span: u64,
    captures: Vec<CaptureHandle>,
}

/// Keeps an [`Inherited`] in force on this thread.
pub struct InheritedGuard {
    /// What it put on the stack of spans. Zero hides the spans that the thread had open.
    pushed: Option<u64>,
    joined: Vec<CaptureHandle>,
}

impl Inherited {
    pub fn current() -> Self {
        let current = with_thread(|thread| {
            let captures =
                thread.routers.captures.iter().map(|(capture, _)| CaptureHandle(capture.clone()));
            Self { span: thread.spans.current(), captures: captures.collect() }
        });
        current.unwrap_or_default()
    }

    pub fn enter(&self) -> InheritedGuard {
        let pushed = with_thread(|thread| {
            // With tracing off there is no span, and nothing must be allocated.
            let is_needed = self.span != 0 || thread.spans.current() != 0;
            is_needed.then(|| {
                local::free_at_thread_exit();
                thread.spans.push(self.span);
                self.span
            })
        });
        let joined = self.captures.iter().filter(|capture| capture.join()).cloned().collect();
        InheritedGuard { pushed: pushed.flatten(), joined }
    }
}

impl Drop for InheritedGuard {
    fn drop(&mut self) {
        self.joined.iter().for_each(CaptureHandle::leave);
        if let Some(span) = self.pushed {
            with_thread(|thread| thread.spans.remove(span));
        }
    }
}
