//! Memory for a recorder: anonymous, or a mapped file.

use memmap2::{MmapMut, MmapRaw};
use std::fs::File;
use std::io;
use std::ptr::NonNull;

/// Initialised bytes that start at a page. They are reached only through a raw pointer.
pub struct Memory(MmapRaw);

impl Memory {
    pub fn allocate(len: usize) -> io::Result<Self> {
        Ok(Self(MmapMut::map_anon(len).map_err(|_| io::ErrorKind::OutOfMemory)?.into()))
    }

    pub fn start(&self) -> NonNull<u8> {
        NonNull::new(self.0.as_mut_ptr()).unwrap_or(NonNull::dangling())
    }

    pub fn size(&self) -> usize {
        self.0.len()
    }

    /// Gives a file that was just created `len` bytes on disk, and maps them.
    pub fn map(file: &File, len: usize) -> io::Result<Self> {
        #[cfg(all(target_os = "linux", not(miri)))]
        reserve(file, len)?;
        // Pages that a write has brought in cost half as much as those that faults bring in.
        let zeros = vec![0; len.min(256 << 10)];
        for done in (0..len).step_by(zeros.len()) {
            let part = &zeros[..zeros.len().min(len - done)];
            super::write(super::Device::File(file), part, std::time::Duration::ZERO)
                .map_err(|(_, cause)| cause)?;
        }
        MmapRaw::map_raw(file).map(Self)
    }

    /// Whether files beside `file` can be mapped with no risk of SIGBUS. Once their blocks are
    /// reserved, these file systems need no more space to write them.
    #[cfg(all(target_os = "linux", not(miri)))]
    #[allow(unsafe_code)]
    pub fn can_map_beside(file: &File) -> bool {
        use std::os::fd::AsRawFd;
        const EXT4_XFS_TMPFS: [u32; 3] = [0xef53, 0x5846_5342, 0x0102_1994];
        // SAFETY: all zeros is a valid `statfs`, and the call writes only to it.
        let about = unsafe {
            let mut about: libc::statfs = std::mem::zeroed();
            libc::fstatfs(file.as_raw_fd(), &mut about);
            about
        };
        EXT4_XFS_TMPFS.contains(&(about.f_type as u32))
    }

    #[cfg(any(not(target_os = "linux"), miri))]
    pub fn can_map_beside(_file: &File) -> bool {
        false
    }
}

/// Allocates a file's blocks, so that a full disk is an error now and no SIGBUS later.
#[cfg(all(target_os = "linux", not(miri)))]
#[allow(unsafe_code)]
fn reserve(file: &File, len: usize) -> io::Result<()> {
    use std::os::fd::AsRawFd;
    let size = len.try_into().map_err(io::Error::other)?;
    super::without_signals(|| {
        loop {
            // SAFETY: the descriptor is open.
            match unsafe { libc::posix_fallocate(file.as_raw_fd(), 0, size) } {
                0 => return Ok(()),
                libc::EINTR => {}
                code => return Err(io::Error::from_raw_os_error(code)),
            }
        }
    })
}
