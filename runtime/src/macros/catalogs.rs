/// Derives `Display`, `Error`, `From` and [`Catalog`](crate::Catalog) for a struct or an enum.
///
/// It takes the stable attributes of thiserror 2 with the same meaning, and adds `#[catalog]`.
///
/// # Messages
///
/// `#[error("…")]` is a format string whose placeholders name fields. In further arguments, `.field`
/// and `.0` are references to fields. Paths print as with `display()`, and a generic field gets the
/// bound that its placeholder needs. On an enum the attribute serves the variants that have none. A
/// type with no `#[error]` at all implements `Display` itself.
///
/// ```
/// use std::{fmt, path::PathBuf};
/// use tracegate::ErrorCatalog;
///
/// #[derive(Debug, ErrorCatalog)]
/// #[error("the archive is damaged")]
/// enum Unpack {
///     #[error("{path} has no entry {index:#x}")]
///     Missing { path: PathBuf, index: u32 },
///     #[error("{} entries are left over", .0.len())]
///     Extra(Vec<u32>),
///     #[error(fmt = kilobytes)]
///     TooLarge(u64),
///     Checksum,
/// }
///
/// /// Takes a reference to each field, then the formatter.
/// fn kilobytes(size: &u64, f: &mut fmt::Formatter<'_>) -> fmt::Result {
///     write!(f, "{} kB is too large", size / 1000)
/// }
///
/// let missing = Unpack::Missing { path: "a.tar".into(), index: 16 };
/// assert_eq!(missing.to_string(), "a.tar has no entry 0x10");
/// assert_eq!(Unpack::Extra(vec![4, 5]).to_string(), "2 entries are left over");
/// assert_eq!(Unpack::TooLarge(9000).to_string(), "9 kB is too large");
/// assert_eq!(Unpack::Checksum.to_string(), "the archive is damaged");
/// ```
///
/// # Sources
///
/// The source is the field marked `#[source]` or `#[from]`, or else the one named `source`; write
/// `r#source` for a field that is just data. It may be boxed or in an `Option`. `#[from]` also
/// derives the conversion. `#[error(transparent)]` hands both the message and the source over to the
/// only field.
///
/// ```
/// use std::{error::Error, io, num::ParseIntError};
/// use tracegate::ErrorCatalog;
///
/// #[derive(Debug, ErrorCatalog)]
/// enum Load {
///     #[error("cannot read {0}")]
///     Read(String, #[source] io::Error),
///     #[error(transparent)]
///     Number(#[from] ParseIntError),
/// }
///
/// let read = Load::Read("count".into(), io::Error::other("no disk"));
/// assert_eq!(read.source().unwrap().to_string(), "no disk");
/// let number = Load::from("x".parse::<u8>().unwrap_err());
/// assert_eq!(number.to_string(), "invalid digit found in string");
/// ```
///
/// # Origins
///
/// A variant's first field of the type `&'static Location<'static>` says where the error arose.
/// `#[from]` fills it with the place of the `?`; elsewhere, write `Location::caller()`. A report
/// prints the origin of the error and of each cause that has one.
///
/// ```
/// use std::{io, panic::Location};
///
/// #[derive(Debug, tracegate::ErrorCatalog)]
/// #[error("cannot flush")]
/// struct FlushError {
///     #[from]
///     source: io::Error,
///     at: &'static Location<'static>,
/// }
///
/// fn flush() -> Result<(), FlushError> {
///     Err(io::Error::other("no disk"))?
/// }
///
/// let (capture, error) = (tracegate::Capture::start("")?, flush().unwrap_err());
/// tracegate::report!(error);
/// let origin = format!("{}:{}", error.at.file(), error.at.line());
/// assert_eq!(capture.messages(), [format!("error: cannot flush\n    at {origin}\n  caused by: no disk")]);
/// # Ok::<(), tracegate::SpecError>(())
/// ```
///
/// # `#[catalog]`
///
/// | On the type | Meaning |
/// |---|---|
/// | `prefix = "OFF"` | Starts every code. Each variant then needs a `code` or `forward` |
/// | `retired(6, 7)` | Codes that were released, and may never be used again |
/// | `url = "https://…/{code}"` | Where to read more. A variant's own `url` comes first |
/// | `crate = path` | Where `tracegate` is, if not at `::tracegate` |
///
/// | On a variant or struct | Meaning |
/// |---|---|
/// | `code = 38` | With the prefix, `OFF0038` |
/// | `help = "…"` | What to do about it. Placeholders name fields |
/// | `severity = warn` | `error` (the default), `warn`, `info`, `debug` or `trace` |
/// | `exit_code = 69` | The program's exit status; 1 by default |
/// | `forward` | The entry and the help are those of the only field, or of the source |
///
/// The doc comment is the entry's explanation.
///
/// ```
/// use tracegate::{Catalog, ErrorCatalog, Severity};
///
/// #[derive(Debug, ErrorCatalog)]
/// #[catalog(prefix = "OFF", retired(6), url = "https://example.com/{code}")]
/// enum Offload {
///     /// The device did not answer in time.
///     #[error("device {device} is offline")]
///     #[catalog(code = 38, help = "reset device {device}", exit_code = 69)]
///     Offline { device: u32 },
///     #[error(transparent)]
///     #[catalog(forward)]
///     Buffer(#[from] Unaligned),
/// }
///
/// #[derive(Debug, ErrorCatalog)]
/// #[error("the buffer is not aligned")]
/// #[catalog(prefix = "BUF", code = 1, severity = warn)]
/// struct Unaligned;
///
/// let error = Offload::Offline { device: 1 };
/// assert_eq!(error.entry().code(), Some("OFF0038"));
/// assert_eq!(error.entry().exit_code(), 69);
/// assert_eq!(error.entry().url(), Some("https://example.com/OFF0038"));
/// assert_eq!(error.entry().explanation(), Some("The device did not answer in time."));
/// assert_eq!(error.help().unwrap(), "reset device 1");
/// assert_eq!(Offload::from(Unaligned).entry().severity(), Severity::Warn);
/// assert!(Offload::lookup("OFF0006").unwrap_err().to_string().contains("retired"));
/// ```
///
/// Through a crate that re-exports `tracegate`:
///
/// ```
/// mod facade {
///     pub use tracegate as gate;
/// }
///
/// #[derive(Debug, facade::gate::ErrorCatalog)]
/// #[catalog(crate = facade::gate)]
/// #[error("timed out")]
/// struct Timeout;
///
/// assert_eq!(Timeout.to_string(), "timed out");
/// ```
pub use tracegate_macros::ErrorCatalog;

/// Derives `Display` and [`Catalog`](crate::Catalog) for text that is not an error.
///
/// `#[message(…)]` takes what `#[error(…)]` takes in [`ErrorCatalog`], and `#[catalog(…)]` is the
/// same, with `info` as the default severity. Where no variant has a `code`, an entry's number is
/// its discriminant.
///
/// ```
/// use tracegate::{Catalog, MessageCatalog};
///
/// #[derive(MessageCatalog)]
/// enum Label {
///     #[message("CPU Time")]
///     CpuTime,
///     #[message("Tag {0}")]
///     Tag(u32),
/// }
///
/// assert_eq!(Label::Tag(7).to_string(), "Tag 7");
/// assert_eq!(Label::lookup("cpu_time")?.template(), "CPU Time");
/// assert_eq!(Label::lookup("1")?.name(), "Tag");
/// # Ok::<(), tracegate::catalog::LookupError>(())
/// ```
///
/// A `code` without a `prefix` is a number for this type's `lookup` alone. With a prefix, the
/// message joins the program's index.
///
/// ```
/// use tracegate::{MessageCatalog, catalog};
///
/// #[derive(MessageCatalog)]
/// #[message("copied {bytes} bytes")]
/// #[catalog(prefix = "MSG", code = 4)]
/// struct Copied {
///     bytes: u64,
/// }
///
/// assert_eq!(catalog::explain("msg4").unwrap(), "info[MSG0004]: copied {bytes} bytes");
/// ```
pub use tracegate_macros::MessageCatalog;
