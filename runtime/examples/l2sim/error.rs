//! What can go wrong. `l2sim --explain CODE` prints the doc comments.

use std::io;
use std::path::PathBuf;
use tracegate::ErrorCatalog;

#[derive(Debug, ErrorCatalog)]
#[catalog(prefix = "SIM")]
pub enum SimError {
    /// With no argument, l2sim runs a built-in workload. With a file, or `-` for stdin, it reads a
    /// memory trace. Tracing is chosen by the variable TRACEGATE, not by arguments.
    #[error("these arguments are not understood")]
    #[catalog(code = 1, exit_code = 64, help = "run l2sim [FILE | - | --explain CODE]")]
    Usage,

    /// The trace is missing, or the system refused to read it. The cause says which.
    #[error("cannot read {path}")]
    #[catalog(code = 2, exit_code = 66)]
    #[catalog(help = "record it with valgrind --tool=lackey --trace-mem=yes --log-file={path} ls")]
    Unreadable { path: PathBuf, source: io::Error },

    /// A line of a trace holds a letter (I, L, S or M), an address in hexadecimal, a comma and a
    /// size in bytes. Blank lines and valgrind's own remarks are skipped. Anything else is most
    /// often the program's output, which valgrind mixes in unless it is given --log-file.
    #[error("{path}:{line}: expected {}\n{}\n{}^", .fault.expected, .fault.text, .fault.indent())]
    #[catalog(code = 3, exit_code = 65, help = "an access looks like ` L 04222cac,8`")]
    Malformed { path: PathBuf, line: u64, fault: Fault },

    /// Lackey counts a program's accesses, but lists them only when it is asked to.
    #[error("{path} has no memory accesses")]
    #[catalog(code = 4, exit_code = 65, help = "give valgrind --trace-mem=yes")]
    Empty { path: PathBuf },
}

/// A line that is not a memory access.
#[derive(Debug)]
pub struct Fault {
    pub text: String,
    /// The byte of `text` at which something else was expected.
    pub offset: usize,
    pub expected: &'static str,
}

impl Fault {
    /// White space that reaches to the fault. All that comes before one is ASCII.
    fn indent(&self) -> String {
        self.text[..self.offset].replace(|letter| letter != '\t', " ")
    }
}
