//! What outlasts `exec`: when this process began, and which files it wrote. Only Linux tells these.

pub use system::{age, boot_id, is_held, is_running, is_signed, sign};

#[cfg(all(target_os = "linux", not(miri)))]
#[allow(unsafe_code)]
mod system {
    use std::ffi::CStr;
    use std::fs::{self, File};
    use std::os::fd::AsRawFd;
    use std::time::Duration;

    /// The extended attribute that names the process that last opened a file.
    const WRITER: &CStr = c"user.tracegate.writer";

    /// When this process began, in clock ticks since the machine started.
    fn start_ticks() -> Option<u64> {
        let status = fs::read("/proc/self/stat").ok()?;
        // The second field is the program's name, in brackets, and may hold any byte.
        let after_name = status.rsplit(|byte| *byte == b')').next()?;
        std::str::from_utf8(after_name).ok()?.split_whitespace().nth(19)?.parse().ok()
    }

    /// A text that is the same for all processes that share this one's monotonic clock.
    pub fn boot_id() -> Option<String> {
        let mut id = fs::read_to_string("/proc/sys/kernel/random/boot_id").ok()?.trim().to_owned();
        // A time namespace shifts the clock.
        let offsets = fs::read_to_string("/proc/self/timens_offsets").unwrap_or_default();
        let shift: Vec<&str> = offsets.split_whitespace().skip(1).take(2).collect();
        if shift.iter().any(|figure| *figure != "0") {
            id = format!("{id}+{}", shift.join("."));
        }
        Some(id)
    }

    /// Whether some process holds an exclusive lock on the file.
    pub fn is_held(file: &File) -> bool {
        // SAFETY: the descriptor is open.
        let result = unsafe { libc::flock(file.as_raw_fd(), libc::LOCK_SH | libc::LOCK_NB) };
        result != 0 && std::io::Error::last_os_error().kind() == std::io::ErrorKind::WouldBlock
    }

    /// A text that no other process, on any machine, has.
    fn signature() -> Option<String> {
        let boot = fs::read_to_string("/proc/sys/kernel/random/boot_id").ok()?;
        Some(format!("{} {} {}", boot.trim(), std::process::id(), start_ticks()?))
    }

    /// Marks a file as this process's, if its file system has extended attributes.
    pub fn sign(file: &File) {
        if let Some(text) = signature() {
            let (fd, name) = (file.as_raw_fd(), WRITER.as_ptr());
            // SAFETY: the name ends in a NUL, and the call reads no more than `text`.
            unsafe { libc::fsetxattr(fd, name, text.as_ptr().cast(), text.len(), 0) };
        }
    }

    /// Whether this process signed the file, perhaps before an `exec`.
    pub fn is_signed(file: &File) -> bool {
        let (fd, name, mut text) = (file.as_raw_fd(), WRITER.as_ptr(), [0_u8; 128]);
        // SAFETY: the name ends in a NUL, and the call writes no more than `text`.
        let length = unsafe { libc::fgetxattr(fd, name, text.as_mut_ptr().cast(), text.len()) };
        usize::try_from(length)
            .is_ok_and(|length| signature().is_some_and(|own| own.as_bytes() == &text[..length]))
    }

    /// For how long this process has existed, or a little less.
    pub fn age() -> Duration {
        // The first is up to a clock tick short, and the second lacks the time spent asleep.
        age_in_whole_ticks().max(time_runnable()).unwrap_or_default()
    }

    /// For how long the main thread has run or waited for a processor.
    fn time_runnable() -> Option<Duration> {
        let figures = fs::read_to_string("/proc/self/schedstat").ok()?;
        let nanoseconds = figures.split(' ').take(2).map(|figure| figure.parse::<u64>().ok());
        nanoseconds.sum::<Option<u64>>().map(Duration::from_nanos)
    }

    fn age_in_whole_ticks() -> Option<Duration> {
        // SAFETY: all zeros is a valid `timespec`, and the calls write only to it.
        let (now, ticks_a_second) = unsafe {
            let mut now: libc::timespec = std::mem::zeroed();
            libc::clock_gettime(libc::CLOCK_BOOTTIME, &mut now);
            (now, libc::sysconf(libc::_SC_CLK_TCK))
        };
        let start = Duration::from_secs(start_ticks()? + 1).checked_div(ticks_a_second as u32)?;
        Duration::new(now.tv_sec as u64, now.tv_nsec as u32).checked_sub(start)
    }

    /// Whether a process with this id is known to exist.
    pub fn is_running(pid: u32) -> bool {
        fs::metadata(format!("/proc/{pid}")).is_ok()
    }
}

#[cfg(not(all(target_os = "linux", not(miri))))]
mod system {
    use std::fs::File;
    use std::time::Duration;

    pub fn boot_id() -> Option<String> {
        None
    }

    pub fn is_held(_file: &File) -> bool {
        false
    }

    pub fn sign(_file: &File) {}

    pub fn is_signed(_file: &File) -> bool {
        false
    }

    pub fn age() -> Duration {
        Duration::ZERO
    }

    pub fn is_running(_pid: u32) -> bool {
        false
    }
}
