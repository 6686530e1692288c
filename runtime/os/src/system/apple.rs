//! Writing without signals on Apple's systems.
//!
//! Their kernel sends SIGPIPE and SIGXFSZ to the process and not to the thread that wrote, so
//! blocking them on that thread does not hold them back. They must not be raised at all.
#![allow(unsafe_code)]

use crate::{
    Device, Written, can_raise_signal, file_size_limit, is_regular, raw_fd, write_unguarded,
};
use std::io;
use std::time::Duration;

// These are from `sys/fcntl.h`.
const F_SETNOSIGPIPE: libc::c_int = 73;
const F_GETNOSIGPIPE: libc::c_int = 74;

pub(crate) fn write(device: Device<'_>, bytes: &[u8], timeout: Duration) -> Written {
    let fd = raw_fd(device);
    if !can_raise_signal(device) {
        write_unguarded(device, bytes, timeout)
    } else if is_regular(device) {
        // The signal comes with a write that starts at the limit or beyond it.
        let fits = bytes.len().min(room_below_size_limit(fd));
        write_unguarded(device, &bytes[..fits], timeout)?;
        if fits < bytes.len() {
            Err((fits, io::Error::from_raw_os_error(libc::EFBIG)))
        } else {
            Ok(())
        }
    } else {
        // SAFETY: the calls only read and set a flag of the descriptor. The program shares that flag
        // on its standard streams, so it is put back.
        unsafe {
            let before = libc::fcntl(fd, F_GETNOSIGPIPE);
            libc::fcntl(fd, F_SETNOSIGPIPE, 1);
            let result = write_unguarded(device, bytes, timeout);
            libc::fcntl(fd, F_SETNOSIGPIPE, libc::c_int::from(before > 0));
            result
        }
    }
}

fn room_below_size_limit(fd: libc::c_int) -> usize {
    // SAFETY: the call takes no pointer, and moves nothing.
    let offset = unsafe { libc::lseek(fd, 0, libc::SEEK_CUR) };
    file_size_limit().saturating_sub(offset.max(0) as u64).try_into().unwrap_or(usize::MAX)
}
