//! Memory for a recorder: from the heap, or a mapped file.
#![allow(unsafe_code)]

use core::alloc::Layout;
use core::ptr::NonNull;
use std::fs::File;
use std::io;

const ALIGNMENT: usize = 16;

/// Initialised bytes that this value owns, aligned for `u64`. It gives out only a raw pointer.
pub(crate) struct Memory {
    start: NonNull<u8>,
    len: usize,
    is_mapped: bool,
}

// SAFETY: `Memory` never touches its bytes; whoever uses the pointer answers for that.
unsafe impl Send for Memory {}
// SAFETY: as above.
unsafe impl Sync for Memory {}

impl Memory {
    pub(crate) fn allocate(len: usize) -> io::Result<Self> {
        let layout = Layout::from_size_align(len, ALIGNMENT).ok().filter(|_| len > 0);
        // SAFETY: the size is not zero.
        let start =
            layout.and_then(|layout| NonNull::new(unsafe { std::alloc::alloc_zeroed(layout) }));
        Ok(Self { start: start.ok_or(io::ErrorKind::OutOfMemory)?, len, is_mapped: false })
    }

    pub(crate) fn start(&self) -> NonNull<u8> {
        self.start
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }
}

#[cfg(target_os = "linux")]
impl Memory {
    /// Whether files beside `file` can be mapped with no risk of SIGBUS: once their blocks are
    /// allocated, these file systems need no more space to write them.
    pub(crate) fn can_map_beside(file: &File) -> bool {
        use std::os::fd::AsRawFd;
        const EXT4_XFS_TMPFS: [u32; 3] = [0xef53, 0x5846_5342, 0x0102_1994];
        // SAFETY: all zeros is a valid `statfs`, and the call writes only to it.
        let about = unsafe {
            let mut about: libc::statfs = core::mem::zeroed();
            libc::fstatfs(file.as_raw_fd(), &mut about);
            about
        };
        EXT4_XFS_TMPFS.contains(&(about.f_type as u32))
    }

    /// Gives a file that we have just created `len` bytes on disk, and maps them.
    pub(crate) fn map(file: &File, len: usize) -> io::Result<Self> {
        use std::os::fd::AsRawFd;
        let (fd, size) = (file.as_raw_fd(), len.try_into().map_err(io::Error::other)?);
        super::without_signals(|| {
            loop {
                // SAFETY: the descriptor is open.
                match unsafe { libc::posix_fallocate(fd, 0, size) } {
                    0 => return Ok(()),
                    libc::EINTR => {}
                    code => return Err(io::Error::from_raw_os_error(code)),
                }
            }
        })?;
        // Pages that a write has brought in cost half as much as those that faults do.
        let zeros = std::vec![0; len.min(256 << 10)];
        let mut left = len;
        while left > 0 {
            let part = &zeros[..zeros.len().min(left)];
            left -= part.len();
            super::write(super::Device::File(file), part, core::time::Duration::ZERO)
                .map_err(|(_, cause)| cause)?;
        }
        let access = libc::PROT_READ | libc::PROT_WRITE;
        // SAFETY: the kernel picks an address that is free.
        let start =
            unsafe { libc::mmap(core::ptr::null_mut(), len, access, libc::MAP_SHARED, fd, 0) };
        let start = NonNull::new(start).filter(|start| start.as_ptr() != libc::MAP_FAILED);
        let start = start.ok_or_else(io::Error::last_os_error)?;
        Ok(Self { start: start.cast(), len, is_mapped: true })
    }
}

#[cfg(not(target_os = "linux"))]
impl Memory {
    pub(crate) fn can_map_beside(_file: &File) -> bool {
        false
    }

    pub(crate) fn map(_file: &File, _len: usize) -> io::Result<Self> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        if self.is_mapped {
            #[cfg(target_os = "linux")]
            // SAFETY: this is the mapping that `map` made, and its owner is going.
            unsafe {
                libc::munmap(self.start.as_ptr().cast(), self.len);
            }
        } else {
            // SAFETY: `allocate` made this with the same layout, which it checked.
            unsafe {
                let layout = Layout::from_size_align_unchecked(self.len, ALIGNMENT);
                std::alloc::dealloc(self.start.as_ptr(), layout);
            }
        }
    }
}
