//! The dynamic loader of Windows.
#![allow(unsafe_code)]

use std::ptr;
use windows_sys::Win32::System::LibraryLoader::{
    GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS as FROM_ADDRESS, GET_MODULE_HANDLE_EX_FLAG_PIN as PIN,
    GetModuleHandleExW,
};

/// Keeps the DLL that holds `address` loaded until the process ends. Returns false if the address is
/// in the executable.
pub fn pin_library(address: *const ()) -> bool {
    let (mut library, mut executable) = (ptr::null_mut(), ptr::null_mut());
    // SAFETY: the calls write only to their last argument. The first takes an address for a name,
    // and no name means the executable.
    unsafe {
        GetModuleHandleExW(PIN | FROM_ADDRESS, address.cast(), &mut library);
        GetModuleHandleExW(0, ptr::null(), &mut executable);
    }
    library != executable
}
