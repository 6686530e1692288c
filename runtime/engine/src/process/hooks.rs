//! The handlers for exit and panic.

use super::{finish, panic_record, signals};
use crate::thread::local;
use std::panic::PanicHookInfo;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use tracegate_os as os;

/// Installs the handler for exit, unless that is done.
pub(crate) fn install_exit_hook() {
    static IS_INSTALLED: AtomicBool = AtomicBool::new(false);
    if !IS_INSTALLED.swap(true, Relaxed) {
        os::on_exit(signals::at_exit);
        os::watch_exit_status();
    }
}

/// Installs the panic hook, unless that is done. Returns false if it has to wait, because setting a
/// hook during a panic aborts.
pub(crate) fn install_panic_hook() -> bool {
    static IS_INSTALLED: AtomicBool = AtomicBool::new(false);
    if !std::thread::panicking() && !IS_INSTALLED.swap(true, Relaxed) {
        let earlier = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            if !is_from_a_late_record(panic) {
                // The earlier hook comes second, because it may never return.
                panic_record::store(panic);
                finish::on_panic();
                earlier(panic);
            }
        }));
    }
    IS_INSTALLED.load(Relaxed)
}

/// Whether a sink, logger or subscriber got a record from a thread-local's destructor, and found its
/// own thread-local destroyed. That panic is caught and the record counted, and nobody is at fault.
fn is_from_a_late_record(panic: &PanicHookInfo<'_>) -> bool {
    let message = panic.payload().downcast_ref::<String>();
    cfg!(panic = "unwind")
        && local::is_delivering()
        && message.is_some_and(|message| message.ends_with("AccessError"))
}
