//! Who may read and write a file, so that the file that follows it is no more open than it was.

pub use system::Access;

#[cfg(all(unix, not(miri)))]
mod system {
    use super::acl;
    use std::fs::{File, OpenOptions, Permissions};
    use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, fchown};

    const OWNER_BITS: u32 = 0o700;
    const GROUP_BITS: u32 = 0o070;
    const OTHER_BITS: u32 = 0o007;

    /// A file's mode, owner, group and access control list.
    #[derive(Clone)]
    pub struct Access {
        mode: u32,
        owner: u32,
        group: u32,
        acl: Option<Vec<u8>>,
    }

    impl Access {
        /// That of `file`, if it is a regular file.
        pub fn of(file: &File) -> Option<Self> {
            let metadata = file.metadata().ok().filter(|metadata| metadata.is_file())?;
            let mode = metadata.mode() & (OWNER_BITS | GROUP_BITS | OTHER_BITS);
            Some(Self { mode, owner: metadata.uid(), group: metadata.gid(), acl: acl::get(file) })
        }

        /// Makes `options` create a file that nobody else can open before `apply_to`.
        pub fn restrict(options: &mut OpenOptions) {
            options.mode(0o600);
        }

        /// Gives a new file this access, as far as the process may.
        pub fn apply_to(&self, file: &File) {
            let has_group = fchown(file, None, Some(self.group)).is_ok();
            // Another group gets no more than everyone had.
            let as_others = self.mode & (OWNER_BITS | OTHER_BITS | (self.mode & OTHER_BITS) << 3);
            let mode = if has_group { self.mode } else { as_others };
            acl::set(file, self.acl.as_deref().filter(|_| has_group));
            let _ = file.set_permissions(Permissions::from_mode(mode));
            let _needs_privileges = fchown(file, Some(self.owner), None);
        }
    }
}

/// Where a file has a list, the group's bits of its mode are only the list's mask. Without the list,
/// they would let the whole group in.
#[cfg(all(target_os = "linux", not(miri)))]
#[allow(unsafe_code)]
mod acl {
    use std::ffi::CStr;
    use std::fs::File;
    use std::os::fd::AsRawFd;

    const NAME: &CStr = c"system.posix_acl_access";

    pub(super) fn get(file: &File) -> Option<Vec<u8>> {
        let read = |list: &mut [u8]| {
            let start = list.as_mut_ptr().cast();
            // SAFETY: the name ends in a NUL, and the call writes no more than `list`.
            let length =
                unsafe { libc::fgetxattr(file.as_raw_fd(), NAME.as_ptr(), start, list.len()) };
            usize::try_from(length).ok()
        };
        let mut list = vec![0; read(&mut [])?];
        let length = read(&mut list)?;
        list.truncate(length);
        Some(list)
    }

    /// With `None`, this removes a list that the file inherited from its folder.
    pub(super) fn set(file: &File, list: Option<&[u8]>) {
        let descriptor = file.as_raw_fd();
        // SAFETY: the name ends in a NUL, and the call reads no more than `list`.
        unsafe {
            match list {
                Some(list) => {
                    libc::fsetxattr(descriptor, NAME.as_ptr(), list.as_ptr().cast(), list.len(), 0)
                }
                None => libc::fremovexattr(descriptor, NAME.as_ptr()),
            }
        };
    }
}

#[cfg(all(unix, not(target_os = "linux"), not(miri)))]
mod acl {
    use std::fs::File;

    pub(super) fn get(_file: &File) -> Option<Vec<u8>> {
        None
    }

    pub(super) fn set(_file: &File, _list: Option<&[u8]>) {}
}

/// Elsewhere, a new file takes its access from its folder.
#[cfg(not(all(unix, not(miri))))]
mod system {
    use std::fs::{File, OpenOptions};

    #[derive(Clone)]
    pub struct Access;

    impl Access {
        pub fn of(_file: &File) -> Option<Self> {
            None
        }

        pub fn restrict(_options: &mut OpenOptions) {}

        pub fn apply_to(&self, _file: &File) {}
    }
}
