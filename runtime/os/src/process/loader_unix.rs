//! The dynamic loader of Linux and macOS.
#![allow(unsafe_code)]

/// Keeps the shared library that holds `address` loaded until the process ends. Returns false if the
/// address is in the executable.
pub fn pin_library(address: *const ()) -> bool {
    let library = object_at(address).zip(object_at(executable()));
    let Some((library, _)) = library.filter(|(own, main)| own.dli_fbase != main.dli_fbase) else {
        return false;
    };
    // SAFETY: the name is the loader's own, and with `RTLD_NOLOAD` no code runs. The handle is never
    // closed, which is what keeps the library.
    unsafe { libc::dlopen(library.dli_fname, libc::RTLD_LAZY | libc::RTLD_NOLOAD) };
    true
}

/// Describes the executable or library that holds `address`. A static executable has no description.
fn object_at(address: *const ()) -> Option<libc::Dl_info> {
    // SAFETY: all zeros is a valid `Dl_info`. The call writes only to it, and does not read `address`.
    unsafe {
        let mut about: libc::Dl_info = std::mem::zeroed();
        (libc::dladdr(address.cast(), &mut about) != 0).then_some(about)
    }
}

/// Returns an address in the executable.
#[cfg(not(target_vendor = "apple"))]
fn executable() -> *const () {
    // SAFETY: the call only reads the process's auxiliary vector.
    unsafe { libc::getauxval(libc::AT_PHDR) as *const () }
}

#[cfg(target_vendor = "apple")]
fn executable() -> *const () {
    unsafe extern "C" {
        safe fn _NSGetMachExecuteHeader() -> *const std::ffi::c_void;
    }
    _NSGetMachExecuteHeader().cast()
}
