//! The routers of one process's threads.
//!
//! A router holds its thread's stream of a `ctf` output. So it is kept for as long as the thread may
//! have more records, and then dropped, which frees the stream for a later thread.

use foldhash::HashMap;
use std::sync::Arc;
use tracegate_outputs::{Router, Routing};

pub struct Routers {
    pub routing: Arc<Routing>,
    /// The routers by the id of their thread.
    by_thread: HashMap<u64, Router>,
    /// With this many routers, a new thread makes it look for those that have ended.
    sweep_at: usize,
}

impl Routers {
    pub fn new(routing: Routing) -> Self {
        Self { routing: Arc::new(routing), by_thread: HashMap::default(), sweep_at: 1 }
    }

    #[inline]
    pub fn of(&mut self, thread: u64) -> &mut Router {
        self.by_thread.entry(thread).or_insert_with(|| {
            let mut router = Router::new();
            router.set_routing(Arc::clone(&self.routing));
            router
        })
    }

    /// Whether `sweep` should come before this thread's record.
    #[inline]
    pub fn needs_sweep_for(&self, thread: u64) -> bool {
        self.by_thread.len() >= self.sweep_at && !self.by_thread.contains_key(&thread)
    }

    /// Drops the routers of the threads that have ended.
    #[cold]
    pub fn sweep(&mut self, is_unfinished: impl Fn(u64) -> bool) {
        self.by_thread.retain(|thread, _| is_unfinished(*thread));
        // A sweep visits every router, so with many it is not made for each new thread.
        self.sweep_at = self.by_thread.len() + self.by_thread.len() / 16;
    }
}
