//! The macros that make a site. Each wraps a procedural macro to hand it `$crate`, so they work
//! under any name for this crate.

/// Traces a formatted message, if its category is on.
///
/// `trace!([category,] [option, …] "format", arguments…)`
///
/// When the site is off, nothing in it is evaluated, and it costs a load and a branch. The category
/// is a variant's path, or several of one enum joined by `|`. With none, the subsystem is the crate.
///
/// `ring` and `ctf` store numbers, `bool`s, `char`s and strings unformatted, each under the name that
/// the format gives it. No more of a string is stored than prints: `{:.4}` keeps four characters.
///
/// | Option | Meaning |
/// |---|---|
/// | `unit = n` | Which core, port or partition. Any integer type |
/// | `cycle = n` | The simulated time. Any integer type |
/// | `once` | Only the first record that passes the filter |
/// | `every = n` | The first, and then every nth |
/// | `per_second = n` | At most n in a second. Needs `std-types` |
///
/// ```
/// use tracegate::{Capture, Categories, trace};
///
/// #[derive(Categories)]
/// enum Nic { Dbg, Pkt }
///
/// let capture = Capture::start("nic:pkt[unit == 1]")?;
/// for port in 0..3 {
///     trace!(Nic::Pkt, unit = port, cycle = 500, "port {port} sent to {:#x}", 0x1a);
///     trace!(Nic::Dbg | Nic::Pkt, once, "either category will do");
///     trace!(Nic::Pkt, every = 2, "round {port}");
///     trace!(Nic::Pkt, per_second = 100, unit = port, "tick");
///     trace!(Nic::Dbg, "off, so this is not run: {}", 1 / port);
/// }
/// assert_eq!(
///     capture.messages(),
///     ["either category will do", "round 0", "port 1 sent to 0x1a", "tick", "round 2"],
/// );
/// assert_eq!(capture.records()[4].suppressed(), Some(1));
/// # Ok::<(), tracegate::SpecError>(())
/// ```
#[macro_export]
macro_rules! trace {
    ($($arguments:tt)*) => { $crate::__private::trace!($crate $($arguments)*) };
}

/// Records a typed event, if it is on.
///
/// `emit!([option, …] event)`
///
/// The event is any expression whose type has [`#[trace_event]`](crate::trace_event). It is
/// evaluated only if the event is on, and may use `?` and `.await`. The options are those of
/// [`trace!`].
///
/// ```
/// use tracegate::{Capture, emit, trace_event};
///
/// #[trace_event("{bytes} bytes to {peer}")]
/// struct Sent<'a> { bytes: usize, peer: &'a str }
///
/// let capture = Capture::start("sent[bytes > 100]")?;
/// for bytes in [64, 1500] {
///     emit!(unit = 2, Sent { bytes, peer: "node7" });
/// }
/// assert_eq!(capture.messages(), ["1500 bytes to node7"]);
/// # Ok::<(), tracegate::SpecError>(())
/// ```
#[macro_export]
macro_rules! emit {
    ($($arguments:tt)*) => { $crate::__private::emit!($crate $($arguments)*) };
}

/// Whether a site of this category or event would be on here.
///
/// `enabled!([category or event,] [unit = n,] [cycle = n])`
///
/// It is constant `false` where tracing is compiled out, so the branch goes too. A filter on fields
/// leaves it true for a category, and for an event that has those fields.
///
/// ```
/// use tracegate::{Capture, Categories, enabled, trace_event};
///
/// #[derive(Categories)]
/// enum Nic { Dbg, Pkt }
///
/// #[trace_event(Nic::Dbg)]
/// struct Reset;
///
/// let _capture = Capture::start("nic:pkt[unit == 3]")?;
/// assert!(enabled!(Nic::Pkt, unit = 3) && enabled!(Nic::Dbg | Nic::Pkt));
/// assert!(!enabled!(Nic::Pkt, unit = 4) && !enabled!(Reset));
/// # Ok::<(), tracegate::SpecError>(())
/// ```
#[macro_export]
macro_rules! enabled {
    ($($arguments:tt)*) => { $crate::__private::enabled!($crate $($arguments)*) };
}

/// Begins a span, which ends when its [guard](crate::Span) is dropped.
///
/// `span!([category,] [option, …])`
///
/// | Option | Meaning |
/// |---|---|
/// | `name = "…"` | In place of the category's name. Needed if there is no category |
/// | `fields(…)`, `sum(…)`, `unit`, `cycle` | As on a [function](crate::trace_event#on-a-function) |
/// | `elapsed = duration` | The time that the work took somewhere else, such as on a device |
///
/// ```
/// use std::time::Duration;
/// use tracegate::{Capture, Categories, span};
///
/// #[derive(Categories)]
/// enum Stage { Send, Compute }
///
/// let capture = Capture::start("all")?;
/// {
///     let _send = span!(Stage::Send, sum(bytes = 4096));
///     let _retry = span!(name = "retry", fields(attempt = 2), unit = 1);
/// }
/// let compute = span!(Stage::Compute, elapsed = Duration::from_millis(3));
/// assert_eq!(compute.elapsed(), Some(Duration::from_millis(3)));
/// assert_eq!(capture.messages(), [
///     "enter send bytes=4096",
///     "enter retry attempt=2",
///     "exit retry returned",
///     "exit send returned",
///     "enter compute",
/// ]);
/// # Ok::<(), tracegate::SpecError>(())
/// ```
#[macro_export]
macro_rules! span {
    ($($arguments:tt)*) => { $crate::__private::span!($crate $($arguments)*) };
}

/// Prints a line on stdout, whatever is on and even if tracing is compiled out.
///
/// `output!([Subsystem,] [option, …] "format", arguments…)`
///
/// The line has the subsystem's layout, if one is chosen, and is written in one piece. It reaches
/// the outputs too. The options are those of [`trace!`].
///
/// ```
/// #[derive(tracegate::Categories)]
/// #[trace(line = "[{subsystem}] {message}")]
/// enum Nic { Info }
///
/// tracegate::output!(Nic, "{} ports", 2);   // [nic] 2 ports
/// tracegate::output!(once, "ready");        // ready
/// ```
#[macro_export]
macro_rules! output {
    ($($arguments:tt)*) => { $crate::__private::output!($crate $($arguments)*) };
}

/// Prints a line on stderr. Otherwise the same as [`output!`].
///
/// ```
/// let cause = "no carrier";
/// tracegate::error!(per_second = 1, "link down: {cause}");
/// ```
#[macro_export]
macro_rules! error {
    ($($arguments:tt)*) => { $crate::__private::error!($crate $($arguments)*) };
}

/// Prints an error on stderr, with its code, its causes and its help.
///
/// `report!([Subsystem,] [option, …] error)`
///
/// It borrows the error, which can be of any type: a [catalog](crate::ErrorCatalog)'s, another
/// `Error`, a boxed one, anyhow's, or anything with `Display` or `Debug`. Unless the error is only
/// a warning, a `ring` output prints its records first. The options are those of [`trace!`].
///
/// On stderr a text of several lines, such as a parser's error, keeps its line breaks, and is
/// indented to the column where it begins.
///
/// ```
/// #[derive(Debug, tracegate::ErrorCatalog)]
/// #[catalog(prefix = "OFF", code = 38, help = "check that device {0} is online")]
/// #[error("cannot start a process on device {0}")]
/// struct NoProcess(u32);
///
/// let capture = tracegate::Capture::start("")?;
/// tracegate::report!(NoProcess(1));
/// assert_eq!(capture.messages(), ["\
/// error[OFF0038]: cannot start a process on device 1
///   help: check that device 1 is online"]);
/// # Ok::<(), tracegate::SpecError>(())
/// ```
#[macro_export]
macro_rules! report {
    ($($arguments:tt)*) => { $crate::__private::report_site!($crate $($arguments)*) };
}

/// Turns a `Result` into the `ExitCode` of `main`. Needs `std-types`.
///
/// An `Err` is printed by [`report!`], and gives its catalog entry's `exit_code`, or else 1. An
/// `Ok` gives what it would if `main` returned it.
///
/// ```
/// use std::process::ExitCode;
///
/// fn run() -> Result<(), Box<dyn std::error::Error>> {
///     let _count: u32 = "12".parse()?;
///     Ok(())
/// }
///
/// fn main() -> ExitCode {
///     tracegate::exit_code!(run())
/// }
/// ```
#[macro_export]
macro_rules! exit_code {
    ($result:expr $(,)?) => {
        $crate::__private::with_std_types!(
            "exit_code!",
            match $result {
                __tracegate_result => {
                    use $crate::__private::returned::methods::*;
                    $crate::__private::site!(Error, $crate::__private::CategorySet::ALWAYS);
                    match (&&$crate::__private::returned::Probe(&__tracegate_result))
                        .__tracegate_split()
                    {
                        $crate::__private::core::result::Result::Ok(_) => {
                            $crate::__private::exit::Finished::status(__tracegate_result)
                        }
                        $crate::__private::core::result::Result::Err(__tracegate_error) => {
                            $crate::__private::exit::failed(
                                &__TRACEGATE_SITE,
                                $crate::__private::error_view!(__tracegate_error),
                            )
                        }
                    }
                }
            }
        )
    };
}
