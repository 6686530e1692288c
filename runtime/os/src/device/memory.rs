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

    /// Copies `bytes` to the start, as far as they fit.
    #[allow(unsafe_code)]
    pub fn overwrite(&mut self, bytes: &[u8]) {
        // SAFETY: the range is in bounds, and `&mut self` shows that nothing else refers to it.
        unsafe { self.start().as_ptr().copy_from(bytes.as_ptr(), bytes.len().min(self.size())) };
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
            crate::write(crate::Device::File(file), part, std::time::Duration::ZERO)
                .map_err(|(_, cause)| cause)?;
        }
        MmapRaw::map_raw(file).map(Self)
    }

    /// Whether files beside the new `file` can be mapped with no risk of SIGBUS. Once their blocks are
    /// reserved, these file systems need no more space to write them.
    #[cfg(all(target_os = "linux", not(miri)))]
    #[allow(unsafe_code)]
    pub fn can_map_beside(file: &File) -> bool {
        use std::os::fd::AsRawFd;
        const EXT4_XFS_TMPFS: [u32; 3] = [0xef53, 0x5846_5342, 0x0102_1994];
        const OVERLAY: u32 = 0x794c_7630;
        // SAFETY: all zeros is a valid `statfs`, and the call writes only to it.
        let about = unsafe {
            let mut about: libc::statfs = std::mem::zeroed();
            libc::fstatfs(file.as_raw_fd(), &mut about);
            about
        };
        let kind = about.f_type as u32;
        EXT4_XFS_TMPFS.contains(&kind) || kind == OVERLAY && lies_on_ext4_or_xfs(file)
    }

    #[cfg(any(not(target_os = "linux"), miri))]
    pub fn can_map_beside(_file: &File) -> bool {
        false
    }
}

/// An overlay maps the file that lies beneath it, but does not say on which file system. It does pass
/// on the file's attributes, though, and each of these two is set by only one.
#[cfg(all(target_os = "linux", not(miri)))]
#[allow(unsafe_code)]
fn lies_on_ext4_or_xfs(file: &File) -> bool {
    use std::os::fd::AsRawFd;
    const EXT4_EXTENTS: libc::c_int = 0x8_0000;
    const XFS_PREALLOCATED: u32 = 2;
    /// The kernel's `fsxattr`, which begins with the flags.
    type Attributes = [u32; 7];
    let (fd, mut flags, mut attributes) =
        (file.as_raw_fd(), 0 as libc::c_int, Attributes::default());
    // SAFETY: the descriptor is open, and each request writes only a value of the type that it is given.
    unsafe {
        libc::ioctl(fd, libc::FS_IOC_GETFLAGS, &mut flags);
        libc::fallocate(fd, libc::FALLOC_FL_KEEP_SIZE, 0, 1);
        libc::ioctl(fd, libc::_IOR::<Attributes>(b'X'.into(), 31), &mut attributes);
    }
    flags & EXT4_EXTENTS != 0 || attributes[0] & XFS_PREALLOCATED != 0
}

/// Allocates a file's blocks, so that a full disk is an error now and no SIGBUS later.
#[cfg(all(target_os = "linux", not(miri)))]
#[allow(unsafe_code)]
fn reserve(file: &File, len: usize) -> io::Result<()> {
    use std::os::fd::AsRawFd;
    let size = len.try_into().map_err(io::Error::other)?;
    crate::without_signals(|| {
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
