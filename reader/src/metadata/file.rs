//! Reads a `metadata` file: who wrote the trace, and what its records mean.

use super::intern::{self, Refusal, Tables};
use super::tsdl::Parser;
use super::version1;
use serde::Deserialize;
use std::path::Path;
use std::sync::OnceLock;
use std::{fmt, fs, io};
use tracegate_ctf::description::{CONTINUED, END, FINAL};
use tracegate_ctf::metadata::FORMAT_VERSION;
use tracegate_ctf::wall_clock::WallOffsets;
use tracegate_os::Identity;

/// How CTF's metadata begins: as text, in packets of either byte order, and in CTF 2.
const CTF_SIGNATURES: [&[u8]; 4] = [b"/* CTF ", b"\x57\x1d\xd1\x75", b"\x75\xd1\x1d\x57", b"\x1e{"];

/// A page that never reached the disk reads as zeros, and may hide whole descriptions.
const ZEROS: &str = "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0";

pub(crate) struct Metadata {
    pub preamble: Preamble,
    pub tables: Tables,
    pub wall_offsets: WallOffsets,
    /// How long the file was.
    pub size: u64,
    /// What stopped the reading of the classes before the end of the file.
    pub fault: Option<String>,
}

/// What stands before the first class, and never changes.
pub(crate) struct Preamble {
    pub uuid: [u8; 16],
    pub version: u32,
    pub identity: Identity,
    /// The wall clock at the timestamp zero, in nanoseconds since 1970. It wraps if it is negative.
    pub boot: u64,
    /// Whether it was stored with `[clock=cycle]`.
    pub by_cycle: bool,
    /// The bytes of `[last=SIZE]`.
    pub last: Option<u64>,
    /// The monotonic time of tracegate's first use. Traces of earlier releases lack it.
    pub began: Option<u64>,
    /// Processes with the same id share one monotonic clock. One that goes by cycle has none.
    pub boot_id: Option<String>,
    /// The timestamp of the first record, once that has been needed.
    pub first_timestamp: OnceLock<Option<u64>>,
}

/// What a description says of the wall clock: from which timestamp it has which offset.
#[derive(Deserialize)]
struct ClockStep {
    wall_clock: Option<(u64, i64)>,
}

pub(crate) enum Unreadable {
    Io(io::Error),
    NotCtf,
    Foreign,
    Newer(u32),
    Malformed,
    TooLarge,
}

impl fmt::Display for Unreadable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Io(cause) => write!(f, "{cause}; none of its process's records can be read"),
            Self::NotCtf | Self::Malformed => {
                f.write_str("this is cut or malformed; none of its process's records can be read")
            }
            Self::Foreign => {
                f.write_str("this is CTF from another tracer; read it with babeltrace2")
            }
            Self::Newer(version) => write!(
                f,
                "this has format version {version}, and this reader knows up to {FORMAT_VERSION}; update it"
            ),
            Self::TooLarge => Refusal::TooLarge.fmt(f),
        }
    }
}

impl Metadata {
    pub fn read(path: &Path) -> Result<Self, Unreadable> {
        // Opening a named pipe would wait for ever.
        if !fs::metadata(path).map_err(Unreadable::Io)?.is_file() {
            return Err(Unreadable::NotCtf);
        }
        Self::parse(&fs::read(path).map_err(Unreadable::Io)?)
    }

    pub fn parse(bytes: &[u8]) -> Result<Self, Unreadable> {
        if !CTF_SIGNATURES.iter().any(|signature| bytes.starts_with(signature)) {
            return Err(Unreadable::NotCtf);
        }
        let text = String::from_utf8_lossy(bytes);
        if !text.contains("tracer_name = \"tracegate\";") {
            return Err(Unreadable::Foreign);
        }
        let mut parser = Parser(&text);
        let preamble = preamble(&mut parser).ok_or(Unreadable::Malformed)??;
        let mut tables = Tables::default();
        let mut wall_offsets = WallOffsets::new(preamble.boot);
        let read = match preamble.version {
            1 => version1::read_events(&mut parser, &mut tables),
            _ => read_descriptions(parser.0, &mut tables, &mut wall_offsets),
        };
        let fault = match read {
            Ok(()) if text.contains(ZEROS) => Some("a part of this is zeros".into()),
            Ok(()) => None,
            Err(Refusal::Malformed(cause)) => Some(cause),
            Err(Refusal::TooLarge) => return Err(Unreadable::TooLarge),
        };
        if preamble.by_cycle {
            wall_offsets = WallOffsets::new(0);
        }
        Ok(Self { preamble, tables, wall_offsets, size: bytes.len() as u64, fault })
    }
}

/// Returns `None` if the preamble is malformed, and an error if its version is too new.
fn preamble(parser: &mut Parser<'_>) -> Option<Result<Preamble, Unreadable>> {
    let mut block = |keyword| parser.block().filter(|block| block.keyword == keyword);
    let trace = block("trace")?;
    let env = block("env")?;
    let version = env.number("tracegate_format").filter(|version| *version > 0)?;
    if version > FORMAT_VERSION {
        return Some(Err(Unreadable::Newer(version)));
    }
    let clock = block("clock")?;
    block("stream")?;
    let seconds = clock.number::<i64>("offset_s")? as u64;
    let text = |key| env.text(key).map(String::from);
    let by_cycle = env.text("tracegate_clock") == Some("cycle");
    Some(Ok(Preamble {
        uuid: parse_uuid(trace.text("uuid")?)?,
        version,
        identity: Identity {
            rank: env.number("rank"),
            job: text("job"),
            process: text("procname"),
            host: text("hostname"),
            pid: env.number("vpid")?,
            ..Identity::default()
        },
        boot: seconds.wrapping_mul(1_000_000_000).wrapping_add(clock.number("offset")?),
        by_cycle,
        last: env.number("tracegate_last"),
        began: env.number("tracegate_began"),
        boot_id: text("tracegate_boot_id").filter(|_| !by_cycle),
        first_timestamp: OnceLock::new(),
    }))
}

pub(crate) fn parse_uuid(text: &str) -> Option<[u8; 16]> {
    u128::from_str_radix(&text.replace('-', ""), 16).ok().map(u128::to_be_bytes)
}

/// Reads the descriptions of version 2. One that lacks its last comment is not a fault, because its
/// writer may have been killed before it wrote a record of that class.
fn read_descriptions(
    text: &str,
    tables: &mut Tables,
    wall_offsets: &mut WallOffsets,
) -> Result<(), Refusal> {
    let mut interner = intern::lock();
    let mut json = String::new();
    let mut is_first = true;
    for line in text.lines() {
        let Some(part) = line.strip_prefix(CONTINUED).or(line.strip_prefix(FINAL)) else {
            continue;
        };
        json += part.strip_suffix(END).ok_or("a description is cut")?;
        if line.starts_with(FINAL) {
            if std::mem::take(&mut is_first) {
                *tables = interner.program(&json)?;
            } else {
                interner.add_json(&json, tables)?;
                let step = serde_json::from_str::<ClockStep>(&json);
                let step = step.map_err(|_| "a step of the wall clock is malformed")?;
                if let Some((from, offset)) = step.wall_clock {
                    wall_offsets.insert(from, offset as u64);
                }
            }
            json.clear();
        }
    }
    if is_first { Err("the description of the program is missing".into()) } else { Ok(()) }
}
