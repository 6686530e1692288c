//! The errors and warnings. Each has its text, code and arguments in one place.

use tracegate::ErrorCatalog;

#[derive(Debug, ErrorCatalog)]
#[catalog(prefix = "OFF", retired(6))]
pub enum OffloadError {
    /// Devices are numbered from 0.
    #[error("there is no device {device}")]
    #[catalog(code = 1, exit_code = 69, help = "set OFFLOAD_DEVICE to a number below {count}")]
    NoDevice { device: u32, count: u32 },

    /// The variable keeps its default.
    #[error("ignoring {name}={value}")]
    #[catalog(code = 10, severity = warn, help = "set {name} to a whole number")]
    BadVariable { name: &'static str, value: String, source: std::num::ParseIntError },

    /// The offload runs all the same, with no input.
    #[error("there is nothing to send")]
    #[catalog(code = 11, severity = warn)]
    NoInput,

    /// The first argument names the function to run. The others are its input.
    #[error("{0:?} is not a number")]
    #[catalog(code = 12, exit_code = 64)]
    BadInput(String, #[source] std::num::ParseIntError),

    /// The host and the device must be built from the same sources.
    #[error("the device has no function {0:?}")]
    #[catalog(code = 20, help = "run `sum` or `product`")]
    NoEntry(String),

    /// The device computes in 64 bits.
    #[error("the result of {0} is too large")]
    #[catalog(code = 21)]
    Overflow(String),

    /// The system has no room for another thread.
    #[error("cannot start a process on device {device}")]
    #[catalog(code = 38, exit_code = 69, help = "check that device {device} is online")]
    ProcessCreate { device: u32, source: std::io::Error },

    /// What it printed before it died says why.
    #[error("the process on device {0} died")]
    #[catalog(code = 39, exit_code = 70)]
    ProcessDied(u32),

    /// The device's reply has a time for a stage that the host does not know.
    #[error("there is no stage {0}")]
    #[catalog(code = 50, exit_code = 76)]
    UnknownStage(usize),

    #[error(transparent)]
    #[catalog(forward)]
    Buffer(#[from] BufferError),
}

#[derive(Debug, ErrorCatalog)]
#[catalog(prefix = "BUF")]
pub enum BufferError {
    /// All the input of an offload is on the device at once.
    #[error("{bytes} bytes do not fit in the device's {limit}")]
    #[catalog(code = 1, help = "split the work, or raise OFFLOAD_MEMORY")]
    TooLarge { bytes: usize, limit: usize },

    /// The input is staged in the host's memory first.
    #[error("cannot allocate a buffer")]
    #[catalog(code = 2, exit_code = 71)]
    Allocate(#[from] std::collections::TryReserveError),

    /// The reply was cut short.
    #[error("expected 8 bytes of output, not {0}")]
    #[catalog(code = 3, exit_code = 76)]
    ShortOutput(usize),
}
