//! The sites that have a category. Each variable, import and function here is used by them alone.

use crate::{Down, Nic, evaluated};
use std::pin::pin;
use std::task::{Context, Waker};
use std::time::Duration;
use tracegate::{TraceValue, emit, enabled, span, trace, trace_event};

#[derive(TraceValue)]
enum Opcode {
    ZqVariant = 1,
}

#[derive(TraceValue)]
#[trace("zq group format {zq_group_field}")]
struct Group {
    zq_group_field: u32,
}

/// zq event help
#[trace_event(Nic::Pkt, "zq event format {zq_number} {opcode} {group} {text}")]
struct ZqEvent {
    zq_number: u32,
    #[trace(symbolic = Opcode)]
    opcode: u8,
    group: Group,
    #[trace(debug)]
    text: &'static str,
}

#[trace_event(Nic::Pkt | Nic::Dbg, name = "zq_class_event")]
struct OfAClass(Group);

#[trace_event(Nic::Pkt)]
struct ZqGeneric<T> {
    zq_generic_field: T,
}

#[trace_event(Nic::Pkt)]
fn zq_plain_function() {}

#[trace_event(Nic::Pkt, fields(zq_parameter, zq_computed = evaluated()), cycle = evaluated(), ret)]
fn zq_watched_function(zq_parameter: u8) -> &'static str {
    ""
}

#[trace_event(Nic::Pkt, fields(zq_async_field = %evaluated(), port), err)]
async fn zq_async_function(port: u8) -> Result<(), Down> {
    std::future::ready(Err(Down)).await
}

struct Device;

#[trace_event(Nic::Pkt, unit = evaluated())]
impl Device {
    fn zq_method() -> std::pin::Pin<Box<dyn Future<Output = ()>>> {
        Box::pin(async move {})
    }
}

pub fn sites() {
    let (captured, group) = ("zq argument", || Group { zq_group_field: evaluated() });
    trace!(Nic::Pkt, "zq plain message {captured} {}", evaluated());
    trace!(Nic::Pkt | Nic::Dbg, unit = evaluated(), every = evaluated(), "zq limited message");
    trace!(Nic::Dbg, per_second = evaluated(), "zq timed message");
    emit!(ZqEvent { zq_number: 1, opcode: 1, group: group(), text: "zq text" });
    emit!(once, cycle = evaluated(), OfAClass(group()));
    emit!(ZqGeneric { zq_generic_field: evaluated() });
    if enabled!(Nic::Pkt, unit = evaluated()) {
        println!("zq branch on a category");
    }
    if enabled!(Nic::Pkt | Nic::Dbg) {
        println!("zq branch on two");
    }
    if enabled!(ZqEvent) {
        println!("zq branch on an event");
    }
    let _span =
        span!(Nic::Pkt, name = "zq_span", fields(zq_span_field = ?evaluated()), sum(zq_sum = 1));
    let _timed = span!(Nic::Dbg, elapsed = Duration::from_secs(evaluated().into()));

    zq_plain_function();
    assert_eq!(zq_watched_function(1), "");
    let mut context = Context::from_waker(Waker::noop());
    assert!(pin!(zq_async_function(1)).poll(&mut context).is_ready());
    assert!(Device::zq_method().as_mut().poll(&mut context).is_ready());
}
