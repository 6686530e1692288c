//! What identifies a process across `exec` and among others with its id, and whether it still runs.
//! All of this is known only on Linux.

pub use system::{boot_id, is_alive, is_held, is_signed, sign, signature};

#[cfg(all(target_os = "linux", not(miri)))]
#[allow(unsafe_code)]
mod system {
    use std::ffi::CStr;
    use std::fs::{self, File};
    use std::os::fd::AsRawFd;

    /// The extended attribute that names the process that last opened a file.
    const WRITER: &CStr = c"user.tracegate.writer";

    /// The id of a process and its start in clock ticks, unless it has ended. `name` is its folder in `/proc`.
    fn id_and_start(name: &str) -> std::io::Result<Option<String>> {
        let status = String::from_utf8_lossy(&fs::read(format!("/proc/{name}/stat"))?).into_owned();
        // The second field is the program's name, in brackets, and may hold any byte.
        let id = status.split(' ').next().unwrap_or_default();
        let fields: Vec<&str> =
            status.rsplit(')').next().unwrap_or_default().split_whitespace().collect();
        // A process is a zombie from when its main thread ends, even if it has other threads.
        let has_ended = fields.first() == Some(&"Z") && fields.get(17) == Some(&"1");
        Ok(fields.get(19).filter(|_| !has_ended).map(|start| format!("{id} {start}")))
    }

    /// A text that is the same for all processes whose ids mean the same as this one's.
    fn id_namespace() -> Option<String> {
        Some(format!("{} {}", boot_id()?, fs::read_link("/proc/self/ns/pid").ok()?.display()))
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
    pub fn signature() -> Option<String> {
        Some(format!("{} {}", id_namespace()?, id_and_start("self").ok()??))
    }

    /// Whether the process with this signature runs, if this process can see it.
    pub fn is_alive(signature: &str) -> Option<bool> {
        let process = signature.strip_prefix(&id_namespace()?)?.trim_start();
        let id: libc::pid_t = process.split(' ').next()?.parse().ok().filter(|id| *id > 0)?;
        if let Ok(found) = id_and_start(&id.to_string()) {
            return Some(found.as_deref() == Some(process));
        }
        // `/proc` may hide the processes of other users.
        // SAFETY: the signal zero is never sent; the call only looks the process up.
        let is_missing = unsafe { libc::kill(id, 0) } != 0
            && std::io::Error::last_os_error().raw_os_error() == Some(libc::ESRCH);
        is_missing.then_some(false)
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
}

#[cfg(not(all(target_os = "linux", not(miri))))]
mod system {
    use std::fs::File;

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

    pub fn signature() -> Option<String> {
        None
    }

    pub fn is_alive(_signature: &str) -> Option<bool> {
        None
    }
}
