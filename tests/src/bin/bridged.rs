//! `bridged RECEIVER SCENE` installs a real logger or subscriber, and traces. Both write to stderr.

use std::io::{Write, stderr};
use tracegate::{Categories, ErrorCatalog, TraceValue};
use tracegate::{emit, error, output, report, span, trace, trace_event};
use tracing_subscriber::fmt::format::FmtSpan;

#[derive(Categories)]
enum Nic {
    #[trace(severity = error)]
    Fault,
    #[trace(severity = warn)]
    Retry,
    #[trace(severity = info)]
    Link,
    Pkt,
    #[trace(severity = trace)]
    Byte,
}

#[derive(TraceValue)]
enum Opcode {
    Send = 2,
}

#[derive(TraceValue, Debug)]
struct Device<'a> {
    name: &'a str,
}

#[trace_event(Nic::Pkt, "{len} bytes from {dev.name}")]
struct Received<'a> {
    dev: Device<'a>,
    len: u32,
    offset: i8,
    load: f64,
    intact: bool,
    opcode: Opcode,
    vlan: Option<u16>,
}

#[derive(Debug, ErrorCatalog)]
#[catalog(prefix = "NIC")]
enum NicError {
    #[error("port {0} is down")]
    #[catalog(code = 7, help = "plug it in")]
    Down(u8),
    #[error("the cable is long")]
    #[catalog(code = 8, severity = warn)]
    LongCable,
}

fn main() {
    let [_, receiver, scene] = &std::env::args().collect::<Vec<_>>()[..] else { panic!("usage") };
    match &**receiver {
        "nobody" => {}
        "env_logger" => env_logger::init(),
        "env_logger-json" => env_logger::Builder::from_default_env().format(as_json).init(),
        "subscriber" => subscriber(),
        _ => panic!("unknown receiver {receiver}"),
    }
    match &**scene {
        "levels" => levels(),
        "event" => event(),
        "spans" => spans(),
        "group" => _ = find_device(),
        "tasks" => tasks(),
        "replaced" => replaced(),
        "always" => always(),
        _ => panic!("unknown scene {scene}"),
    }
}

/// In the keys of tracing-subscriber's JSON, so that one test reads both.
fn as_json(out: &mut env_logger::fmt::Formatter, record: &log::Record<'_>) -> std::io::Result<()> {
    use log::kv::{Error, Key, Value, VisitSource};
    struct Fields(serde_json::Value);
    impl<'a> VisitSource<'a> for Fields {
        fn visit_pair(&mut self, key: Key<'a>, value: Value<'a>) -> Result<(), Error> {
            self.0[key.as_str()] = (value.to_bool().map(Into::into))
                .or(value.to_i64().map(Into::into))
                .or(value.to_f64().map(Into::into))
                .unwrap_or_else(|| value.to_string().into());
            Ok(())
        }
    }
    let mut fields = Fields(serde_json::json!({ "message": record.args().to_string() }));
    record.key_values().visit(&mut fields).unwrap();
    let object = serde_json::json!({
        "target": record.target(),
        "level": record.level().as_str(),
        "filename": record.file(),
        "line_number": record.line(),
        "fields": fields.0,
    });
    writeln!(out, "{object}")
}

fn subscriber() {
    use tracing_subscriber::{Layer, filter::Targets, fmt, prelude::*};
    let targets: Targets = std::env::var("RUST_LOG").unwrap().parse().unwrap();
    let layer = fmt::layer().json().with_file(true).with_line_number(true).with_writer(stderr);
    let layer = layer.with_span_events(FmtSpan::CLOSE).with_filter(targets);
    tracing_subscriber::registry().with(layer).init();
}

fn levels() {
    trace!(Nic::Fault, "line {}", line!());
    trace!(Nic::Retry, "line {}", line!());
    trace!(Nic::Link, "line {}", line!());
    trace!(Nic::Pkt, "line {}", line!());
    trace!(Nic::Byte, "line {}", line!());
    trace!("line {}", line!());
}

fn event() {
    for vlan in [None, Some(5)] {
        let (dev, opcode) = (Device { name: "eth0" }, Opcode::Send);
        let event = Received { dev, len: 64, offset: -2, load: 0.5, intact: true, opcode, vlan };
        emit!(unit = 3, cycle = 500, event);
    }
}

fn spans() {
    let _request = tracing::info_span!("request").entered();
    assert!(open(1).is_ok() && open(2).is_err());
    tracing::info!("after");
}

#[trace_event(Nic::Link, fields(port), ret)]
fn open(port: u8) -> Result<u8, NicError> {
    let _probe = span!(Nic::Pkt, name = "probe");
    let _theirs = tracing::info_span!("theirs").entered();
    trace!(Nic::Link, "probing");
    if port == 1 { Ok(10) } else { Err(NicError::Down(port)) }
}

#[trace_event(ret)]
fn find_device() -> Device<'static> {
    Device { name: "eth0" }
}

fn tasks() {
    use tracing::Instrument;
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).build().unwrap();
    let spawn = |id| runtime.spawn(serve(id).instrument(tracing::info_span!("task", id)));
    for task in Vec::from_iter((0..8).map(spawn)) {
        runtime.block_on(task).unwrap();
    }
}

#[trace_event(Nic::Link, fields(id))]
async fn serve(id: u32) {
    for _ in 0..5 {
        step(id).await;
    }
}

#[trace_event(Nic::Pkt, fields(id))]
async fn step(id: u32) {
    tokio::task::yield_now().await;
    trace!(Nic::Pkt, unit = id, "ours");
    tokio::task::yield_now().await;
    tracing::info!(unit = id, "theirs");
}

fn replaced() {
    {
        let _link = span!(Nic::Link);
        tracegate::set_output("").unwrap();
    }
    tracing::info!("after");
}

fn always() {
    output!(Nic, "two ports");
    error!(Nic, "no carrier");
    report!(NicError::Down(1));
    report!(NicError::LongCable);
}
