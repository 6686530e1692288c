//! The only catalogs with codes in this program, as `samples/catalog-v1.json` lists them.

use std::io;
use tracegate::{ErrorCatalog, MessageCatalog};

#[derive(Debug, ErrorCatalog)]
#[catalog(prefix = "OFF", retired(6))]
pub enum Offload {
    /// The device refused a new process.
    ///
    /// # Causes
    ///
    /// ```text
    /// # a "quoted" line
    ///     indented
    /// ```
    #[error("cannot start a process on device {device}")]
    #[catalog(code = 38, help = "check that device {device} is online", exit_code = 69)]
    ProcessCreate {
        device: u32,
        #[source]
        cause: io::Error,
    },
    #[error("ignoring the value of {0}")]
    #[catalog(code = 10, severity = warn)]
    BadVariable(String),
    #[error(transparent)]
    #[catalog(forward)]
    Buffer(#[from] BufferError),
    #[error("while retrying")]
    #[catalog(forward)]
    Retry { attempt: u8, source: Box<Offload> },
}

#[derive(Debug, ErrorCatalog)]
#[error("a buffer of {0} bytes is too large")]
#[catalog(prefix = "L2", code = 10, help = "ask for less than {0:#x}", exit_code = 3)]
pub struct BufferError(pub usize);

#[derive(Debug, ErrorCatalog)]
#[error("rejected {0:?}")]
#[catalog(prefix = "GEN", code = 12345, help = "try another than {0}")]
pub struct Rejected<T>(pub T);

#[derive(MessageCatalog)]
#[catalog(prefix = "MSG")]
pub enum Notice {
    #[message("copied {bytes} bytes, ``` é 🦀")]
    #[catalog(code = 1)]
    Copied { bytes: u64 },
}

pub fn refused() -> Offload {
    Offload::ProcessCreate { device: 1, cause: io::Error::other("connection refused") }
}
