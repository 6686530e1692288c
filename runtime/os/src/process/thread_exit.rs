//! A handler for the end of a thread whose thread-local destructors have all run already.

/// Has `handler` called among the destructors of this thread's POSIX keys, which come after those of
/// Rust's thread-locals. With `None`, it cancels that.
#[cfg(all(unix, not(miri)))]
#[allow(unsafe_code)]
pub fn on_thread_exit(handler: Option<fn()>) {
    use std::ffi::c_void;
    use std::sync::atomic::{AtomicUsize, Ordering};

    unsafe extern "C" fn call(handler: *mut c_void) {
        // SAFETY: the key's only values are those set below, and a null one is never passed here.
        unsafe { std::mem::transmute::<*mut c_void, fn()>(handler)() }
    }

    // A lock around the making of the key could be inherited, locked, by the child of a `fork`.
    const NO_KEY: usize = usize::MAX;
    static KEY: AtomicUsize = AtomicUsize::new(NO_KEY);
    // SAFETY: only keys that were created are used, and only one that was never shared is deleted.
    unsafe {
        if KEY.load(Ordering::Acquire) == NO_KEY {
            let mut key = 0;
            if libc::pthread_key_create(&mut key, Some(call)) != 0 {
                return;
            }
            if KEY.compare_exchange(NO_KEY, key as _, Ordering::AcqRel, Ordering::Acquire).is_err()
            {
                libc::pthread_key_delete(key);
            }
        }
        let value = handler.map_or(std::ptr::null(), |handler| handler as *const c_void);
        libc::pthread_setspecific(KEY.load(Ordering::Acquire) as _, value);
    }
}

/// There are no POSIX keys here.
#[cfg(not(all(unix, not(miri))))]
pub fn on_thread_exit(_handler: Option<fn()>) {}
