//! The derives and the attribute that declare what can be traced.

/// Makes an enum a *subsystem*, whose variants are its categories.
///
/// Each subsystem has a 64-bit [`Mask`](crate::Mask) of its own. The discriminants are the bits:
/// give all of them, each a single bit, or none. Names are in snake case, and doc comments are the
/// text of `TRACEGATE=help`. The derive implements [`Categories`](trait@crate::Categories), and `|`.
///
/// | On the enum | Meaning |
/// |---|---|
/// | `name = "…"` | The name in specs and output. Subsystems of one name are selected together |
/// | `env = "…"` | One more variable, holding what would follow `name=` in a spec |
/// | `verbosity` | The variants are ordered levels, and the discriminants thresholds (1, 2, … if not given) |
/// | `keep = bool` | A constant. False compiles these sites out |
/// | `line = "…"` | The layout of this subsystem's lines |
/// | `crate = path` | Where `tracegate` is |
///
/// | On a variant | Meaning |
/// |---|---|
/// | `default` | On at the start |
/// | `name = "…"`, `alias = "…"` | Its name, and others that a spec may use |
/// | `label = "…"` | What the summary calls its spans |
/// | `keep`, `line` | As on the enum |
/// | `severity = …` | `error`, `warn`, `info`, `debug` (the default) or `trace`: for colour and the bridges |
///
/// ```
/// use tracegate::Categories;
///
/// #[derive(Categories)]
/// #[trace(name = "nic", env = "NIC_DEBUG", line = "nic: {function}: {message}")]
/// enum Adapter {
///     /// Link changes.
///     #[trace(default, severity = info)]
///     Info = 0x1,
///     #[trace(name = "dbg", alias = "debug", keep = cfg!(debug_assertions))]
///     Details = 0x2,
///     #[trace(label = "packet handling", line = "{cycle:>8} {message}")]
///     Pkt = 0x80,
/// }
///
/// assert_eq!(Adapter::mask().bits(), 0x1);
/// Adapter::set_mask(Adapter::Info | Adapter::Pkt);
/// assert_eq!(Adapter::mask().to_string(), "info|pkt");
/// assert_eq!((Adapter::Details.name(), Adapter::Pkt.label()), ("dbg", "packet handling"));
/// ```
///
/// With `verbosity`, a level turns on those below it:
///
/// ```
/// # mod facade { pub use tracegate as tracing; }
/// # use tracegate::Categories;
/// #[derive(Categories)]
/// #[trace(verbosity, keep = true, crate = facade::tracing)]
/// enum Btl { Debug = 10, Verbose = 50, Flood = 100 }
///
/// # fn main() -> Result<(), tracegate::SpecError> {
/// tracegate::configure("btl=60")?;
/// assert_eq!(Btl::mask(), Btl::Debug | Btl::Verbose);
/// # Ok(()) }
/// ```
pub use tracegate_macros::Categories;

/// Lets a type of your own be a field that is stored with no formatting.
///
/// A fieldless enum prints its variants as they are spelled, or by their `#[trace(name = "…")]`.
/// A struct is a group of fields, with an optional format and the field options of
/// [`#[trace_event]`](crate::trace_event#on-a-struct). A newtype stands for what it holds. All take
/// `#[trace(crate = path)]`.
///
/// ```
/// use tracegate::{Capture, TraceValue, emit, trace_event};
///
/// #[derive(TraceValue)]
/// enum Opcode { RdmaWrite = 0, #[trace(name = "SEND")] Send = 2 }
///
/// #[derive(TraceValue)]
/// struct Qpn(u32);
///
/// #[derive(TraceValue)]
/// #[trace("{name}:{port}")]
/// struct Device<'a> { name: &'a str, port: u8 }
///
/// #[trace_event("[{dev}] qpn {qpn:#x} {opcode} ({opcode:x}) on port {dev.port}")]
/// struct Post<'a> { dev: Device<'a>, qpn: Qpn, opcode: Opcode }
///
/// let capture = Capture::start("post[opcode == SEND && dev.name ~ hfi*]")?;
/// emit!(Post { dev: Device { name: "hfi1", port: 1 }, qpn: Qpn(26), opcode: Opcode::Send });
/// assert_eq!(capture.messages(), ["[hfi1:1] qpn 0x1a SEND (2) on port 1"]);
/// # Ok::<(), tracegate::SpecError>(())
/// ```
pub use tracegate_macros::TraceValue;

/// Makes a struct a typed event, or a function a span.
///
/// # On a struct
///
/// `#[trace_event([category,] ["format",] [name = "…",] [crate = path])]`
///
/// The struct stays an ordinary struct; [`emit!`](crate::emit) records a value of it. Its name is
/// the struct's in snake case. With no format, the fields print as `name=value`. Their types must
/// be [`TraceValue`](trait@crate::TraceValue)s or, with the feature `bitflags`, that crate's flags.
///
/// | On a field | Meaning |
/// |---|---|
/// | `#[trace(hex)]` | An integer prints in hexadecimal |
/// | `#[trace(symbolic = Enum)]` | An integer prints as the variant of that value; `{field:x}` and `{field:d}` print the number |
/// | `#[trace(flags = Enum)]` | An integer prints as the variants whose bits are set |
/// | `#[trace(debug)]`, `#[trace(display)]` | Any type, formatted at the site |
/// | `#[trace(skip)]` | Not recorded |
///
/// ```
/// use tracegate::{Capture, Categories, TraceValue, emit, trace_event};
///
/// #[derive(Categories)]
/// enum Rvt { Qp, Tx }
///
/// #[derive(TraceValue)]
/// enum Flag { Signaled = 0x1, Inline = 0x8 }
///
/// #[trace_event(Rvt::Tx, name = "post")]
/// struct PostSend<'a> {
///     #[trace(hex)] qpn: u32,
///     #[trace(symbolic = Flag)] first: u8,
///     #[trace(flags = Flag)] flags: u32,
///     #[trace(debug)] range: std::ops::Range<u8>,
///     #[trace(display)] kind: std::io::ErrorKind,
///     #[trace(skip)] _key: &'a str,
///     data: &'a [u8],
/// }
///
/// // Events that hold the same group share its fields and format.
/// #[derive(TraceValue)]
/// #[trace("qpn {qpn:#x}")]
/// struct Qp { qpn: u32 }
///
/// #[trace_event(Rvt::Qp)] struct QpInsert(Qp);
/// #[trace_event(Rvt::Qp)] struct QpRemove(Qp);
///
/// let capture = Capture::start("rvt, -rvt:qp_remove")?;
/// let (kind, data) = (std::io::ErrorKind::TimedOut, &[0xde, 0xad]);
/// emit!(PostSend { qpn: 26, first: 8, flags: 0x109, range: 1..3, kind, _key: "secret", data });
/// emit!(QpInsert(Qp { qpn: 26 }));
/// emit!(QpRemove(Qp { qpn: 26 }));
/// assert_eq!(capture.messages(), [
///     "qpn=0x1a first=Inline flags=Signaled|Inline|0x100 range=1..3 kind=timed out data=de ad",
///     "qpn 0x1a",
/// ]);
/// # Ok::<(), tracegate::SpecError>(())
/// ```
///
/// # On a function
///
/// `#[trace_event([category,] [option, …])]`
///
/// A call gives an `enter` record and exactly one `exit` record, with the time taken and the
/// [`Outcome`](crate::Outcome). The function means what it meant without the attribute, and with
/// tracing removed it keeps the body that it was written with. An async function's span begins at
/// the first poll, and no other task's spans nest under it.
///
/// On an `impl` block, the attribute covers each function that is not `const` and has neither
/// `#[trace(skip)]` nor an attribute of its own. One with no `self` goes without the options that
/// name it, and `err` passes over one that returns no `Result`.
///
/// With async-trait, the span is that of the future. A function that ends in
/// `Box::pin(async move { … })` has a span from the call until that future ends. Any other function
/// that returns a future has a span for the call alone.
///
/// | Option | Meaning |
/// |---|---|
/// | `name = "…"` | In place of the function's name |
/// | `fields(a, b = expr, ?c, %d)` | What `enter` records; `?` formats with `Debug`, `%` with `Display`. Nothing else is recorded |
/// | `sum(bytes = expr)` | Fields that the summary adds up |
/// | `unit = n`, `cycle = n` | As on [`trace!`](crate::trace) |
/// | `ret` | `exit` records the result. An `Err` makes the outcome `failed` |
/// | `err` | `exit` records only an `Err`, with its causes and its catalog code |
/// | `crate = path` | Where `tracegate` is |
///
/// The options see the parameters and the scope of the attribute, never the items of the body.
/// With `ret`, `err` or `async`, they see the names in a parameter's pattern as references.
///
/// A `const fn` cannot be traced, and `ret` and `err` cannot go with `#[track_caller]`. The closure
/// that an `async fn` returns as `impl Fn(…)` needs types on its parameters. The manual's page of
/// guarantees lists the few warnings that differ.
///
/// ```
/// use std::num::ParseIntError;
/// use tracegate::{Capture, trace_event};
///
/// struct Parser { port: u8 }
///
/// #[trace_event(unit = self.port, cycle = 7, err)]
/// impl Parser {
///     #[trace_event(name = "number", fields(?text, %radix), sum(bytes = text.len()), ret)]
///     fn parse(&self, text: &str, radix: u32) -> Result<u8, ParseIntError> {
///         u8::from_str_radix(text, radix)
///     }
///
///     fn decimal(&self, text: &str) -> Result<u8, ParseIntError> {
///         text.parse()
///     }
///
///     #[trace(skip)]
///     fn port(&self) -> u8 {
///         self.port
///     }
/// }
///
/// let capture = Capture::start("all")?;
/// let parser = Parser { port: 1 };
/// assert!(parser.parse("ff", 16).is_ok() && parser.decimal("ff").is_err());
/// assert_eq!(parser.port(), 1);
/// assert_eq!(capture.messages(), [
///     "enter number text=\"ff\" radix=16 bytes=2",
///     "exit number returned ret=255",
///     "enter decimal",
///     "exit decimal failed err=invalid digit found in string",
/// ]);
/// # Ok::<(), tracegate::SpecError>(())
/// ```
pub use tracegate_macros::trace_event;
