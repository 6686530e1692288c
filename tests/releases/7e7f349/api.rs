//! Names every public item of this release, with its signature, trait impls and auto traits, under
//! the features that it needs. `.ci/compat` compiles it against the release and against today's
//! crates. It is never run, and never edited to make a later change pass.
#![no_std]
#![allow(dead_code, unused_imports, unused_variables)]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

#[macro_use]
#[path = "../checks.rs"]
mod checks;

use alloc::borrow::{Cow, ToOwned};
use alloc::{boxed::Box, rc::Rc, string::String, sync::Arc, vec::Vec};
use checks::{Local, Shared};
use core::fmt::{self, Debug, Display};
use core::hash::Hash;
use core::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6};
use core::ops::{
    BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Not, Sub, SubAssign,
};
use core::{error::Error, num::NonZero, ptr::NonNull, str::FromStr, time::Duration};
use tracegate::catalog::{self, CheckError, Entry, LookupError};
use tracegate::{
    Catalog, Categories, ErrorCatalog, Kind, Mask, MaskIter, MessageCatalog, Outcome, Record,
    Severity, Sink, Span, SpecError, TraceValue, Value, emit, enabled, error, output, report, span,
    trace, trace_event,
};

#[derive(Categories)]
enum Nic {
    Pkt,
    Dbg,
}

fn errors() {
    implement!([SpecError, CheckError, LookupError]: Shared + Clone + Eq + Error + 'static);
}

fn enums() {
    implement!([Kind, Outcome, Severity]: Shared + Copy + Debug + Display + Eq + Hash + 'static);
    implement!([Severity]: Ord);
}

// Casts and comparisons expose the order of the variants.
const _: () = {
    use Kind::*;
    assert!(matches!([Message as u8, Event as u8, Enter as u8], [0, 1, 2]));
    assert!(matches!([Exit as u8, Kind::Error as u8, Lost as u8], [3, 4, 5]));
    use Outcome::*;
    assert!(matches!(
        [Returned as u8, Panicked as u8, Cancelled as u8, Failed as u8],
        [0, 1, 2, 3]
    ));
    use Severity::{Info, Trace, Warn};
    assert!(matches!([Severity::Error as u8, Warn as u8, Info as u8], [0, 1, 2]));
    assert!(matches!([Severity::Debug as u8, Trace as u8], [3, 4]));
};

fn categories<C: Categories + Debug, M: Into<Mask<C>> + Copy>(
    category: &C,
    mask: Mask<C>,
    other: M,
) {
    implement!([C]: Sized + 'static);
    let _: fn() -> Mask<C> = C::mask;
    let _: fn(M) = C::set_mask;
    let _: [fn(&C) -> &'static str; 2] = [C::name, C::label];
    let _: fn(usize) -> Option<C> = C::from_index;
    let _: fn(Mask<C>, M) -> bool = Mask::contains;
    let _: fn(Mask<C>) -> MaskIter<C> = Mask::iter;
    typed! {
        const { C::ALL } => Mask<C>;
        const { Mask::<C>::empty() } => Mask<C>;
        const { Mask::<C>::from_bits(1_u64) } => Option<Mask<C>>;
        const { Mask::bits(C::ALL) } => u64;
        const { Mask::is_empty(C::ALL) } => bool;
        Nic::Pkt | Nic::Dbg => Mask<Nic>;
    }
    fn operators<C, M, T>()
    where
        T: BitOr<M, Output = T> + BitAnd<M, Output = T> + BitXor<M, Output = T>,
        T: BitOrAssign<M> + BitAndAssign<M> + BitXorAssign<M> + SubAssign<M>,
        T: Sub<M, Output = T> + Not<Output = T> + From<C> + FromIterator<C>,
    {
    }
    operators::<C, M, Mask<C>>();
    let _: MaskIter<C> = mask.into_iter();
    let _: Option<C> = mask.iter().next();
    implement!([Mask<C>]: FromStr<Err = SpecError> + Default + Debug + Display);
    implement!([MaskIter<C>]: Debug);
    implement!([Mask<C>, MaskIter<C>]: Shared);
}

fn mask_needs_no_bound<C>() {
    implement!([Mask<C>]: Copy + Eq + Hash);
}

fn records<'a, 'b>(record: &'b Record<'a>, name: &str) {
    implement!([Record<'a>]: Shared + Clone + Debug);
    typed! {
        record.kind() => Kind;
        record.severity() => Severity;
        record.line() => u32;
        record.outcome() => Option<Outcome>;
        record.message() => Cow<'b, str>;
        record.field(name) => Option<Value<'b>>;
        record.fields().next() => Option<(&'static str, Value<'b>)>;
        [record.subsystem(), record.file(), record.function()] => [&'static str; 3];
        [record.category(), record.name(), record.code()] => [Option<&'static str>; 3];
        [record.unit(), record.cycle()] => [Option<i128>; 2];
        [record.span(), record.parent(), record.elapsed_ns(), record.suppressed()] => [Option<u64>; 4];
    }
    #[cfg(feature = "std")]
    typed! {
        record.time() => Option<Duration>;
        record.thread() => Option<&'b str>;
        record.rank() => Option<u64>;
    }
    is_shared(record.fields());
}

fn values<'a>(value: Value<'a>) {
    implement!([Value<'a>]: Shared + Copy + Debug + Display + fmt::Pointer + fmt::Binary + fmt::Octal);
    implement!([Value<'a>]: fmt::LowerHex + fmt::UpperHex + fmt::LowerExp + fmt::UpperExp);
    typed! {
        Value::as_u64(value) => Option<u64>;
        Value::as_i64(value) => Option<i64>;
        Value::as_f64(value) => Option<f64>;
        Value::as_bool(value) => Option<bool>;
        Value::as_str(value) => Option<&'a str>;
        Value::items(value).next() => Option<Value<'a>>;
        Value::fields(value).next() => Option<(&'static str, Value<'a>)>;
    }
    is_shared((value.items(), value.fields()));
}

/// An `impl Trait` shows its auto traits too.
fn is_shared(_: impl Shared) {}

fn are_covariant<'a: 'b, 'b>(both: (Record<'a>, Value<'a>)) -> (Record<'b>, Value<'b>) {
    both
}

fn trace_values<T: TraceValue, U: TraceValue + ToOwned + ?Sized, Any: ?Sized, const N: usize>() {
    implement!([bool, char, str, String, fmt::Arguments<'_>, Duration, f32, f64]: TraceValue);
    implement!([*const Any, *mut Any, NonNull<Any>]: TraceValue);
    implement!([IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6]: TraceValue);
    implement!([Option<T>, &U, &mut U, Box<U>, Rc<U>, Arc<U>, Cow<'_, U>]: TraceValue);
    implement!([[f32], [f64], [f32; N], [f64; N], Vec<f32>, Vec<f64>]: TraceValue);
    macro_rules! integers {
        ($($ty:ty)*) => {$(
            implement!([$ty, NonZero<$ty>, [$ty], [&$ty], [$ty; N], Vec<$ty>]: TraceValue);
            let _: (fn($ty), fn(&'static $ty)) = (tracegate::set_cycle, tracegate::set_cycle);
            #[cfg(feature = "std")]
            let _: [fn(tracegate::Context, $ty) -> tracegate::Context; 2] =
                [tracegate::Context::unit, tracegate::Context::cycle];
        )*};
    }
    integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);
    #[cfg(feature = "std")]
    implement!([std::ffi::OsStr, std::ffi::OsString, std::path::Path, std::path::PathBuf]: TraceValue);
}

/// A sink needs only `record`.
struct Least;

impl Sink for Least {
    fn record(&self, _: &Record<'_>) {}
}

fn sinks<S: Sink + ?Sized>() {
    implement!([S, dyn Sink]: Send + Sync);
    let _: (fn(&S, &Record<'_>), fn(&S)) = (S::record, S::flush);
    let _: fn(&'static dyn Sink) = tracegate::add_sink;
    let _: fn() = tracegate::flush;
    let _: fn() -> u64 = tracegate::lost;
    #[cfg(feature = "recorders")]
    let _: fn() = tracegate::dump;
}

fn catalogs<C: Catalog>(erased: &dyn tracegate::catalog::Catalog) {
    implement!([&C, Box<C>, Arc<C>]: Catalog);
    implement!([Entry]: Shared + Debug + Eq + Hash + 'static);
    let _: fn(&C) -> &'static Entry = C::entry;
    let _: fn(&C) -> Option<String> = C::help;
    let _: fn() -> &'static [Entry] = C::entries;
    let _: [fn(&str) -> Result<&'static Entry, LookupError>; 2] = [C::lookup, catalog::lookup];
    let _: for<'a> fn(&'a (dyn Error + 'a)) -> Option<&'static Entry> = catalog::find;
    let _: fn(&str) -> Result<(), CheckError> = catalog::check;
    let _: fn() -> Vec<&'static Entry> = catalog::entries;
    let _: fn(&str) -> Result<String, LookupError> = catalog::explain;
    let _: [fn() -> String; 2] = [catalog::markdown, catalog::json];
    let _: fn(&LookupError) -> Option<&'static Entry> = LookupError::nearest;
    let _ = (erased.entry(), erased.help());
}

const fn entries(entry: &Entry) {
    let _: [Option<&'static str>; 3] = [entry.code(), entry.help(), entry.explanation()];
    let _: [&'static str; 2] = [entry.name(), entry.template()];
    let _: (Option<u32>, Severity, u8) = (entry.number(), entry.severity(), entry.exit_code());
}

#[derive(Debug, ErrorCatalog)]
#[error("failed")]
struct Failure;

#[derive(MessageCatalog)]
enum Notice {
    #[message("ready")]
    Ready,
}

#[derive(TraceValue)]
struct Group {
    port: u8,
}

#[trace_event(Nic::Pkt)]
struct Sent {
    group: Group,
}

/// The release's own tests cover the macros' options.
#[trace_event(Nic::Pkt)]
fn macros() {
    implement!([Span]: Local + Debug + 'static);
    implement!([Failure]: Catalog + Error);
    implement!([Notice]: Catalog + Display);
    let _: fn(&Span) -> Option<Duration> = Span::elapsed;
    typed! {
        trace!(Nic::Pkt, "text") => ();
        emit!(Sent { group: Group { port: 1 } }) => ();
        enabled!(Nic::Pkt) => bool;
        span!(Nic::Pkt) => Span;
        output!("text") => ();
        error!("text") => ();
        report!(Failure) => ();
    }
}

#[cfg(feature = "std")]
fn with_std<Text: Into<String>>() {
    use tracegate::{Capture, CaptureGuard, CaptureHandle, Context, Defaults};

    implement!([Capture, CaptureGuard, Context]: Local + Debug + 'static);
    implement!([CaptureHandle, Defaults]: Shared + Clone + Debug + 'static);
    implement!([Defaults]: Default);
    let _: fn(&str) -> Result<Capture, SpecError> = Capture::start;
    let _: fn(&Capture) -> Vec<Record<'static>> = Capture::records;
    let _: fn(&Capture) -> Vec<String> = Capture::messages;
    let _: fn(&Capture) -> CaptureHandle = Capture::handle;
    let _: fn(&CaptureHandle) -> CaptureGuard = CaptureHandle::enter;
    let _: fn() -> Context = tracegate::context;
    let _: fn() -> Defaults = Defaults::new;
    let _: [fn(Defaults, Text) -> Defaults; 3] = [Defaults::spec, Defaults::output, Defaults::line];
    let _: fn(Defaults, u64) -> Defaults = Defaults::rank;
    let _: fn(Defaults) -> Result<(), SpecError> = Defaults::init;
    let _: [fn(&str) -> Result<(), SpecError>; 2] = [tracegate::configure, tracegate::set_output];
    let _: [fn(Text); 2] = [tracegate::set_job, tracegate::set_process_name];
    let _: fn(u64) = tracegate::set_rank;
    let _: std::process::ExitCode = tracegate::exit_code!(Err::<(), _>(Failure));
}
