//! The dynamic loader of Windows.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::ptr;

#[link(name = "kernel32")]
unsafe extern "system" {
    fn GetModuleHandleExW(flags: u32, name: *const u16, module: *mut *mut c_void) -> i32;
}

/// Keeps the DLL that holds `address` loaded until the process ends. Returns false if the address is
/// in the executable.
pub fn pin_library(address: *const ()) -> bool {
    const PIN: u32 = 1;
    const FROM_ADDRESS: u32 = 4;
    let (mut library, mut executable) = (ptr::null_mut(), ptr::null_mut());
    // SAFETY: the calls write only to their last argument. The first takes an address for a name,
    // and no name means the executable.
    unsafe {
        GetModuleHandleExW(PIN | FROM_ADDRESS, address.cast(), &mut library);
        GetModuleHandleExW(0, ptr::null(), &mut executable);
    }
    library != executable
}
