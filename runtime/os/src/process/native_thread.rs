//! Threads that start without the standard library, for work that the program did not ask for.
//!
//! A thread of `std` allocates and takes a global lock as it starts. If the program forks just then,
//! as a daemon does after its first record, no thread of the child can ever start.

pub use system::{has_only_native_threads, spawn_native};

#[cfg(all(unix, not(miri)))]
#[allow(unsafe_code)]
mod system {
    use crate::uninterrupted;
    use std::ffi::{CStr, c_void};
    use std::os::unix::fs::MetadataExt;
    use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
    use std::{fs, io, mem, process, ptr};

    /// That of a thread of `std`. Some C libraries give far less by default.
    const STACK_SIZE: usize = 2 << 20;

    /// How many of these threads are running in the process `COUNTED_IN`.
    static RUNNING: AtomicU32 = AtomicU32::new(0);
    static COUNTED_IN: AtomicU32 = AtomicU32::new(0);

    /// Starts a detached thread that no signal is delivered to. `work` must not panic.
    pub fn spawn_native(name: &'static CStr, work: fn()) -> io::Result<()> {
        extern "C" fn run(work: *mut c_void) -> *mut c_void {
            RUNNING.fetch_add(1, SeqCst);
            // SAFETY: the argument is the `fn()` that `spawn_native` was given.
            let work = unsafe { mem::transmute::<*mut c_void, fn()>(work) };
            work();
            RUNNING.fetch_sub(1, SeqCst);
            ptr::null_mut()
        }
        if COUNTED_IN.swap(process::id(), SeqCst) != process::id() {
            RUNNING.store(0, SeqCst);
        }
        // SAFETY: the attributes are initialised before use, and the thread's handle is used only
        // between its creation and `pthread_detach`.
        let status = uninterrupted(|| unsafe {
            let mut attributes = mem::zeroed();
            let mut thread = mem::zeroed();
            libc::pthread_attr_init(&mut attributes);
            libc::pthread_attr_setstacksize(&mut attributes, STACK_SIZE);
            let status = libc::pthread_create(&mut thread, &attributes, run, work as *mut c_void);
            libc::pthread_attr_destroy(&mut attributes);
            if status == 0 {
                set_name(thread, name);
                libc::pthread_detach(thread);
            }
            status
        });
        if status == 0 { Ok(()) } else { Err(io::Error::from_raw_os_error(status)) }
    }

    /// Names a thread, on Linux.
    ///
    /// # Safety
    /// `thread` must have been neither detached nor joined.
    #[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
    unsafe fn set_name(thread: libc::pthread_t, name: &CStr) {
        #[cfg(target_os = "linux")]
        // SAFETY: the name ends in a NUL, and the caller vouches for the handle.
        unsafe {
            libc::pthread_setname_np(thread, name.as_ptr())
        };
    }

    /// Whether all other threads of the process have ended. This is known only on Linux.
    pub fn has_only_native_threads() -> bool {
        let running = u64::from(RUNNING.load(SeqCst));
        // The folder has two links and one for each thread. That includes a main thread that has
        // ended, whose links such as `cwd` lead nowhere. Neither call takes a descriptor.
        let links = || fs::metadata("/proc/self/task").map_or(0, |folder| folder.nlink());
        let has_main_ended = || {
            fs::read_link("/proc/self/cwd")
                .is_err_and(|cause| cause.kind() == io::ErrorKind::NotFound)
        };
        cfg!(target_os = "linux") && has_main_ended() && links() == 2 + 1 + running
    }
}

#[cfg(not(all(unix, not(miri))))]
mod system {
    use std::ffi::CStr;
    use std::io;

    /// Starts a thread of `std`, which is safe where nothing forks.
    pub fn spawn_native(name: &'static CStr, work: fn()) -> io::Result<()> {
        crate::system::spawn(&name.to_string_lossy(), work).map(drop)
    }

    pub fn has_only_native_threads() -> bool {
        false
    }
}
