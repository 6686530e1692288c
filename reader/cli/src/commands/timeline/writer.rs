//! Writes the packets of a Perfetto trace, compressed, and interns the names in them.

use super::proto::{
    self, CounterDescriptor, EventType, InternedData, InternedText, TracePacket, TrackDescriptor,
    TrackEvent,
};
use flate2::Compression;
use flate2::write::ZlibEncoder;
use foldhash::HashMap;
use prost::encoding::message;
use std::fs::File;
use std::io::{self, Write};

/// Packets are compressed once there are this many bytes. Perfetto takes less than 512 KB at once.
const CHUNK: usize = 256 << 10;

const LEVEL: u32 = 4;

/// The field of the message `Trace` that holds its packets.
const PACKET: u32 = 1;

/// The kinds of text that a packet can refer to by a number.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Table {
    Categories,
    EventNames,
    FieldNames,
    Values,
}

/// A track that is to be declared.
pub struct Track {
    pub name: String,
    pub parent: Option<u64>,
    /// Its place among the tracks of its parent.
    pub rank: i32,
    pub content: Content,
}

#[derive(PartialEq)]
pub enum Content {
    Tracks,
    Slices,
    Counter,
}

pub struct Writer {
    file: File,
    /// The first error, after which nothing more is written.
    result: io::Result<()>,
    chunk: Vec<u8>,
    compressor: ZlibEncoder<Vec<u8>>,
    /// The number of each text, and those that the next packet must define.
    iids: HashMap<(Table, &'static str), u64>,
    new_texts: Option<InternedData>,
    tracks: u64,
    pub events: u64,
}

impl Writer {
    pub fn new(file: File) -> Self {
        let mut writer = Self {
            file,
            result: Ok(()),
            chunk: Vec::new(),
            compressor: ZlibEncoder::new(Vec::new(), Compression::new(LEVEL)),
            iids: HashMap::default(),
            new_texts: None,
            tracks: 0,
            events: 0,
        };
        writer.write(TracePacket {
            sequence_flags: Some(proto::INCREMENTAL_STATE_CLEARED),
            ..Default::default()
        });
        writer
    }

    pub fn intern(&mut self, table: Table, text: &'static str) -> u64 {
        let next = self.iids.len() as u64 + 1;
        *self.iids.entry((table, text)).or_insert_with(|| {
            let new = self.new_texts.get_or_insert_default();
            let list = match table {
                Table::Categories => &mut new.event_categories,
                Table::EventNames => &mut new.event_names,
                Table::FieldNames => &mut new.debug_annotation_names,
                Table::Values => &mut new.debug_annotation_string_values,
            };
            list.push(InternedText { iid: next, text: text.into() });
            next
        })
    }

    /// Declares a track, and returns its uuid.
    pub fn add_track(&mut self, Track { name, parent, rank, content }: Track) -> u64 {
        self.tracks += 1;
        let descriptor = TrackDescriptor {
            uuid: self.tracks,
            name,
            parent_uuid: parent,
            counter: (content == Content::Counter).then_some(CounterDescriptor {}),
            child_ordering: (content == Content::Tracks).then_some(proto::EXPLICIT),
            sibling_order_rank: Some(rank),
        };
        self.write(TracePacket { track_descriptor: Some(descriptor), ..Default::default() });
        self.tracks
    }

    pub fn add_event(
        &mut self,
        event_type: EventType,
        track: u64,
        timestamp: u64,
        event: TrackEvent,
    ) {
        self.events += 1;
        let packet = TracePacket {
            timestamp: Some(timestamp),
            track_event: Some(TrackEvent {
                event_type: event_type as i32,
                track_uuid: track,
                ..event
            }),
            interned_data: self.new_texts.take(),
            sequence_flags: Some(proto::NEEDS_INCREMENTAL_STATE),
            ..Default::default()
        };
        self.write(packet);
    }

    fn write(&mut self, packet: TracePacket) {
        message::encode(
            PACKET,
            &TracePacket { trusted_packet_sequence_id: Some(1), ..packet },
            &mut self.chunk,
        );
        if self.chunk.len() >= CHUNK {
            self.flush();
        }
    }

    fn flush(&mut self) {
        if self.result.is_ok() {
            self.result = self.write_chunk();
        }
        self.chunk.clear();
    }

    fn write_chunk(&mut self) -> io::Result<()> {
        self.compressor.write_all(&self.chunk)?;
        let packet = TracePacket {
            compressed_packets: Some(self.compressor.reset(Vec::new())?),
            ..Default::default()
        };
        let mut framed = Vec::new();
        message::encode(PACKET, &packet, &mut framed);
        self.file.write_all(&framed)
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.flush();
        self.result
    }
}
