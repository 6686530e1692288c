//! `--plot`: a number as a counter, and an enum or a `bool` as a row of states.

use super::layout::{Layout, MOST_ROWS};
use super::proto::{EventType, TrackEvent};
use super::writer::{Content, Track, Writer};
use anyhow::{Context, Result, bail};
use std::collections::BTreeMap;
use tracegate_core::record::{Kind, Record};
use tracegate_core::text::names::{nearest, same};
use tracegate_core::value::{Decoded, Type, Value};
use tracegate_reader::Trace;
use tracegate_spec::hist::{Column, without_options};

/// The tracks of plots stand above those of threads and units.
const FIRST_RANK: i32 = -(1 << 30);

/// One `EVENT.FIELD`.
pub struct Plot {
    name: String,
    /// What a spec writes to select the event.
    pub selector: String,
    event: &'static str,
    subsystem: Option<String>,
    /// The field's path, as the event spells it.
    field: String,
}

impl Plot {
    pub fn parse(text: &str, trace: &Trace) -> Result<Self> {
        let (selector, field) =
            text.split_once('.').context("write an event and its field, as in `queue.depth`")?;
        let (subsystem, typed) =
            selector.split_once(':').map_or((None, selector), |(first, last)| (Some(first), last));
        let events = trace.events();
        let is_meant = |event: &&tracegate_reader::Event| {
            same(event.name(), typed)
                && subsystem.is_none_or(|subsystem| same(event.subsystem(), subsystem))
        };
        let Some(first) = events.iter().find(is_meant) else {
            let near = nearest(typed, events.iter().map(|event| event.name())).unwrap_or_default();
            bail!("the trace has no event `{selector}`; did you mean `{near}`?");
        };
        let column = Column { name: field.into(), attribute: None };
        for event in events.iter().filter(is_meant) {
            let mut steps = Vec::new();
            let step =
                |group, position: usize| steps.push(without_options(group).fields()[position].name);
            let Some(ty) = column.find(event.metadata.fields, step) else { continue };
            let ty = without_options(without_options(ty).held());
            if !can_be_plotted(ty) {
                bail!("`{field}` has the type {ty}; a plot takes a number, an enum or a `bool`");
            }
            let field = if steps.len() == field.split('.').count() {
                steps.join(".")
            } else {
                field.into()
            };
            let selector = format!("{}:{typed}", subsystem.unwrap_or("*"));
            let subsystem = subsystem.map(String::from);
            return Ok(Self { name: text.into(), selector, event: event.name(), subsystem, field });
        }
        let fields = Vec::from_iter(first.fields().map(|(name, _)| name)).join("`, `");
        bail!("`{selector}` has no field `{field}`; it has `{fields}`")
    }

    fn track_name(&self, unit: Option<i128>) -> String {
        unit.map_or(self.name.clone(), |unit| format!("{} [unit {unit}]", self.name))
    }

    fn value<'r>(&self, record: &'r Record<'_>) -> Option<Value<'r>> {
        let is_meant = record.name() == Some(self.event)
            && record.kind != Kind::Exit
            && self.subsystem.as_ref().is_none_or(|subsystem| same(subsystem, record.subsystem()));
        let value = record.field(&self.field).filter(|_| is_meant)?;
        value.child("0").unwrap_or(value).present()
    }
}

pub struct Plots<'a> {
    plots: &'a [Plot],
    writer: &'a mut Writer,
    layout: &'a mut Layout,
    /// The series by their plot, process and unit.
    series: BTreeMap<(usize, u32, Option<i128>), Series>,
}

struct Series {
    track: u64,
    /// The name of the present state, and when it began.
    state: Option<(String, u64)>,
}

impl<'a> Plots<'a> {
    pub fn new(plots: &'a [Plot], writer: &'a mut Writer, layout: &'a mut Layout) -> Self {
        Self { plots, writer, layout, series: BTreeMap::new() }
    }

    pub fn add(&mut self, record: &Record<'_>, process: u32) {
        let now = self.layout.place(record, process);
        for (position, plot) in self.plots.iter().enumerate() {
            let Some(value) = plot.value(record) else { continue };
            let number = number(value);
            let has_room = self.series.len() < MOST_ROWS
                || self.series.contains_key(&(position, process, record.unit()));
            let unit = record.unit().filter(|_| has_room);
            let series = self.series.entry((position, process, unit)).or_insert_with(|| {
                let track = Track {
                    name: plot.track_name(unit),
                    parent: Some(self.layout.track_of(process)),
                    rank: track_rank(position, unit),
                    content: if number.is_some() { Content::Counter } else { Content::Slices },
                };
                Series { track: self.writer.add_track(track), state: None }
            });
            match number {
                Some(_) => {
                    let event = TrackEvent { double_counter_value: number, ..Default::default() };
                    self.writer.add_event(EventType::Counter, series.track, now, event);
                }
                None => series.change_state(Some(value.to_string()), now, self.writer),
            }
        }
    }

    /// Ends the last state of each row with the timeline.
    pub fn finish(mut self) {
        self.series
            .values_mut()
            .for_each(|series| series.change_state(None, self.layout.end, self.writer));
    }
}

impl Series {
    fn change_state(&mut self, name: Option<String>, mut now: u64, writer: &mut Writer) {
        if self.state.as_ref().map(|(present, _)| present) == name.as_ref() {
            return;
        }
        if let Some((_, began)) = self.state.take() {
            now = now.max(began);
            writer.add_event(EventType::SliceEnd, self.track, now, TrackEvent::default());
        }
        if let Some(name) = name {
            let event = TrackEvent { name: Some(name.clone()), ..Default::default() };
            writer.add_event(EventType::SliceBegin, self.track, now, event);
            self.state = Some((name, now));
        }
    }
}

fn can_be_plotted(ty: &Type) -> bool {
    use Type::{Bool, Duration, F32, F64, Flags, Generic, Int, Pointer, Symbol};
    matches!(ty, Int(_) | F32 | F64 | Duration | Pointer | Bool | Symbol(..) | Flags(..) | Generic)
}

/// Orders the tracks by the position of their plot, and then by their unit.
fn track_rank(plot: usize, unit: Option<i128>) -> i32 {
    FIRST_RANK + ((plot.min(255) as i32) << 20) + unit.unwrap_or(0).clamp(0, 1 << 19) as i32
}

/// The height of a value, if it is a number. That of a duration is its nanoseconds.
fn number(value: Value<'_>) -> Option<f64> {
    match value.decode() {
        Decoded::Int(number, _) => {
            Some(number.to::<i128>().map_or(number.bits() as f64, |signed| signed as f64))
        }
        Decoded::Pointer(address) => Some(address as f64),
        Decoded::Duration(time) => Some(time.as_nanos() as f64),
        _ => value.as_f64(),
    }
}
