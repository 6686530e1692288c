//! The system calls, on Unix.
#![allow(unsafe_code)]

use super::signals::{SignalMask, discard_pending, swap_action};
use crate::{Device, Written};
use std::fs::{File, OpenOptions};
use std::io;
use std::mem;
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::fs::OpenOptionsExt;
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};
use std::time::Duration;

/// The most that a pipe takes in one piece.
pub const PIPE_BUF: usize = if cfg!(target_os = "linux") { 4096 } else { 512 };

pub const HAS_CLOCK: bool = true;

/// The signals that a write can raise.
const WRITE_SIGNALS: &[libc::c_int] = &[libc::SIGPIPE, libc::SIGXFSZ];

/// The monotonic clock, in nanoseconds.
#[inline]
pub fn uptime() -> u64 {
    // Apple's `CLOCK_MONOTONIC` steps by a microsecond. This one also counts through sleep.
    #[cfg(target_vendor = "apple")]
    return read_clock(libc::CLOCK_MONOTONIC_RAW);
    #[cfg(not(target_vendor = "apple"))]
    read_clock(libc::CLOCK_MONOTONIC)
}

/// The monotonic clock to within a few milliseconds, which is cheaper on Linux.
pub fn rough_uptime() -> u64 {
    #[cfg(target_os = "linux")]
    return read_clock(libc::CLOCK_MONOTONIC_COARSE);
    #[cfg(not(target_os = "linux"))]
    uptime()
}

#[inline]
fn read_clock(clock: libc::clockid_t) -> u64 {
    // SAFETY: all zeros is a valid `timespec`, and the call writes only to it.
    let now = unsafe {
        let mut now: libc::timespec = mem::zeroed();
        libc::clock_gettime(clock, &mut now);
        now
    };
    now.tv_sec as u64 * 1_000_000_000 + now.tv_nsec as u64
}

/// The kernel's number for this thread, where there is one.
pub(crate) fn thread_id() -> Option<u64> {
    #[cfg(any(target_os = "linux", target_os = "android"))]
    // SAFETY: the call takes no arguments and cannot fail.
    return Some(unsafe { libc::syscall(libc::SYS_gettid) } as u64);
    #[cfg(not(any(target_os = "linux", target_os = "android")))]
    None
}

pub fn cpu() -> Option<u32> {
    #[cfg(any(target_os = "linux", target_os = "android"))]
    // SAFETY: the call takes no arguments.
    return unsafe { libc::sched_getcpu() }.try_into().ok();
    #[cfg(not(any(target_os = "linux", target_os = "android")))]
    None
}

pub fn host() -> Option<String> {
    let mut name = [0_u8; 256];
    // SAFETY: the call writes no more than the length that it is given.
    unsafe { libc::gethostname(name.as_mut_ptr().cast(), name.len() - 1) };
    let name = std::ffi::CStr::from_bytes_until_nul(&name).ok()?;
    Some(name.to_string_lossy().into_owned()).filter(|name| !name.is_empty())
}

pub(crate) fn is_privileged() -> bool {
    #[cfg(any(target_os = "linux", target_os = "android"))]
    // SAFETY: the call only reads the process's auxiliary vector.
    return unsafe { libc::getauxval(libc::AT_SECURE) } != 0;
    #[cfg(any(target_vendor = "apple", target_os = "freebsd"))]
    // SAFETY: the call takes no arguments.
    return unsafe { libc::issetugid() } != 0;
    #[allow(unreachable_code)]
    // SAFETY: the calls take no arguments.
    unsafe {
        libc::geteuid() != libc::getuid() || libc::getegid() != libc::getgid()
    }
}

/// Restores `errno` when dropped. A site's arguments, and the code after it, may be about to read
/// it.
pub struct KeptErrno(Option<(*mut libc::c_int, libc::c_int)>);

impl KeptErrno {
    #[inline]
    #[expect(clippy::new_without_default)]
    pub fn new() -> Self {
        #[cfg(target_os = "android")]
        use libc::__errno as errno;
        #[cfg(target_os = "linux")]
        use libc::__errno_location as errno;
        #[cfg(any(target_vendor = "apple", target_os = "freebsd"))]
        use libc::__error as errno;
        #[cfg(any(
            target_os = "linux",
            target_os = "android",
            target_vendor = "apple",
            target_os = "freebsd"
        ))]
        // SAFETY: the pointer is valid for as long as this thread lives.
        return unsafe {
            let errno = errno();
            Self(Some((errno, *errno)))
        };
        #[allow(unreachable_code)]
        Self(None)
    }
}

impl Drop for KeptErrno {
    #[inline]
    fn drop(&mut self) {
        if let Some((errno, value)) = self.0 {
            // SAFETY: the raw pointer keeps this value on the thread whose `errno` it is.
            unsafe { *errno = value };
        }
    }
}

/// Runs `writing` so that a closed pipe or a file-size limit gives an error and no signal. The
/// program's handlers are not touched.
pub fn without_signals<T, E>(writing: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
    let _blocked = SignalMask::block(WRITE_SIGNALS);
    let result = writing();
    if result.is_err() {
        discard_pending(WRITE_SIGNALS);
    }
    result
}

/// Whether a write could raise SIGXFSZ or SIGPIPE, as the process is set up now.
pub(crate) fn can_raise_signal(device: Device<'_>) -> bool {
    if is_regular(device) {
        file_size_limit() != libc::RLIM_INFINITY
    } else {
        swap_action(libc::SIGPIPE, None).sa_sigaction != libc::SIG_IGN
    }
}

pub(crate) fn file_size_limit() -> libc::rlim_t {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: the call writes only to `limit`.
    unsafe { libc::getrlimit(libc::RLIMIT_FSIZE, &mut limit) };
    limit.rlim_cur
}

#[inline(always)]
pub(crate) fn raw_fd(device: Device<'_>) -> RawFd {
    match device {
        Device::Stdout => libc::STDOUT_FILENO,
        Device::Stderr => libc::STDERR_FILENO,
        Device::File(file) => file.as_raw_fd(),
    }
}

#[inline(always)]
pub(crate) fn write_unguarded(device: Device<'_>, bytes: &[u8], timeout: Duration) -> Written {
    let (fd, mut done, mut stuck_since) = (raw_fd(device), 0, None);
    while let Some(rest @ [_, ..]) = bytes.get(done..) {
        // SAFETY: the call reads no more than `rest`.
        match unsafe { libc::write(fd, rest.as_ptr().cast(), rest.len()) } {
            0 => return Err((done, io::ErrorKind::WriteZero.into())),
            count @ 1.. => (done, stuck_since) = (done + count as usize, None),
            _ => wait_to_retry(fd, &mut stuck_since, timeout).map_err(|error| (done, error))?,
        }
    }
    Ok(())
}

/// Returns the error of the write that has just failed, unless another try may work.
#[cold]
fn wait_to_retry(fd: RawFd, stuck_since: &mut Option<u64>, timeout: Duration) -> io::Result<()> {
    let (error, now) = (io::Error::last_os_error(), uptime());
    let waited = Duration::from_nanos(now - *stuck_since.get_or_insert(now));
    match error.kind() {
        io::ErrorKind::Interrupted => {}
        io::ErrorKind::WouldBlock if waited < timeout => {
            let mut watched = libc::pollfd { fd, events: libc::POLLOUT, revents: 0 };
            // SAFETY: the call is given one valid entry.
            unsafe { libc::poll(&mut watched, 1, (timeout - waited).as_millis() as _) };
        }
        _ => return Err(error),
    }
    Ok(())
}

/// Whether what is written there goes to a regular file.
pub fn is_regular(device: Device<'_>) -> bool {
    use std::os::fd::AsFd;
    let file = match device {
        Device::Stdout => io::stdout().as_fd().try_clone_to_owned().map(File::from),
        Device::Stderr => io::stderr().as_fd().try_clone_to_owned().map(File::from),
        Device::File(file) => return file.metadata().is_ok_and(|about| about.is_file()),
    };
    file.is_ok_and(|file| is_regular(Device::File(&file)))
}

/// Returns options with which a FIFO that nobody reads gives an error and does not hang.
pub fn open_options() -> OpenOptions {
    OpenOptions::new().custom_flags(libc::O_NONBLOCK | libc::O_NOCTTY).clone()
}

/// Locks a file, and returns false if another process has it. A file system without locks grants it.
pub fn try_lock(file: &File) -> bool {
    // SAFETY: the descriptor is open.
    let result = unsafe { libc::flock(file.as_raw_fd(), libc::LOCK_EX | libc::LOCK_NB) };
    result == 0 || io::Error::last_os_error().kind() != io::ErrorKind::WouldBlock
}

/// Runs `work` with all signals blocked on this thread. They are delivered afterwards.
pub fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    let _blocked = SignalMask::block_all();
    work()
}

/// Starts a thread that none of the program's signals is delivered to.
pub fn spawn(name: &str, work: fn()) -> io::Result<std::thread::JoinHandle<()>> {
    uninterrupted(|| std::thread::Builder::new().name(name.into()).spawn(work))
}

pub fn on_exit(handler: extern "C" fn()) {
    // SAFETY: the handler is a function, which lives as long as the program.
    unsafe { libc::atexit(handler) };
}

/// Has the status that the process exits with stored for [`exit_status`]. Handlers run in reverse, so
/// this must come after the `on_exit` whose handler asks. Only glibc provides the status.
pub fn watch_exit_status() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        use libc::{c_int, c_void};
        unsafe extern "C" {
            fn on_exit(handler: extern "C" fn(c_int, *mut c_void), argument: *mut c_void) -> c_int;
        }
        extern "C" fn store(status: c_int, _: *mut c_void) {
            EXIT_STATUS.store(status, Relaxed);
        }
        // SAFETY: the handler is a function, which lives as long as the program, and ignores its argument.
        unsafe { on_exit(store, std::ptr::null_mut()) };
    }
}

static EXIT_STATUS: AtomicI32 = AtomicI32::new(0);

/// The status that the process is exiting with, or zero if that is unknown.
pub fn exit_status() -> i32 {
    EXIT_STATUS.load(Relaxed)
}

pub fn on_fork(before: extern "C" fn(), parent: extern "C" fn(), child: extern "C" fn()) {
    // SAFETY: the handlers are functions, which live as long as the program.
    unsafe { libc::pthread_atfork(Some(before), Some(parent), Some(child)) };
}
