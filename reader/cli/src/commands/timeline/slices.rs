//! The second pass over the trace, which draws spans as slices, other records as instants, and the arrows.

use super::event;
use super::layout::{Layout, timestamp};
use super::proto::{EventType, TrackEvent};
use super::rows::{Rows, Slot};
use super::survey::{Survey, end_of_slice};
use super::writer::Writer;
use crate::common::window::{Step, Window};
use anyhow::Result;
use tracegate_core::record::{Kind, Record};
use tracegate_outputs::kinds::Hist;
use tracegate_outputs::spans::{OpenSpans, SpanId};

pub struct Slices<'a> {
    writer: &'a mut Writer,
    layout: &'a mut Layout,
    survey: Survey,
    /// What pairs the records of `--from` and `--to`.
    pairs: Option<&'a mut Hist>,
    rows: Rows,
    open: OpenSpans<Slice>,
}

struct Slice {
    slot: Slot,
    tid: u64,
}

impl<'a> Slices<'a> {
    pub fn new(
        writer: &'a mut Writer,
        layout: &'a mut Layout,
        survey: Survey,
        pairs: Option<&'a mut Hist>,
    ) -> Self {
        let open = OpenSpans::new(layout.by_cycle);
        Self { writer, layout, survey, pairs, rows: Rows::default(), open }
    }

    pub fn draw(mut self, window: &Window<'_>) -> Result<()> {
        // Until the window begins, this has the `enter` of each open span.
        let mut earlier = window.since.map(|_| OpenSpans::new(window.by_cycle));
        window.read(true, |step| match (step, &mut earlier) {
            (Step::Record(record, process), Some(earlier)) => match record.kind {
                Kind::Enter => {
                    earlier.enter(record, process, (record.clone().into_owned(), process))
                }
                Kind::Exit => _ = earlier.exit(record, process),
                _ => {}
            },
            (Step::Record(record, process), None) => self.add(record, process),
            (Step::Begin(start), earlier) => {
                let Some(mut earlier) = earlier.take() else { return };
                for span in earlier.end_window(None).into_iter().rev() {
                    let (enter, process) = span.data;
                    let began = self.layout.place(&enter, process);
                    self.begin_slice(&enter, process, start.map_or(began, timestamp), Vec::new());
                }
            }
            (Step::End(end), _) => {
                for span in self.open.end_window(end) {
                    self.end_slice(span.data.slot, end, TrackEvent::default());
                }
            }
        })
    }

    fn add(&mut self, record: &Record<'_>, process: u32) {
        let now = self.layout.place(record, process);
        let mut flow_ids = Vec::new();
        if let Some(pairs) = &mut self.pairs {
            pairs.link(record, process, &mut |id| flow_ids.push(id));
        }
        match record.kind {
            Kind::Enter => self.begin_slice(record, process, now, flow_ids),
            Kind::Exit => {
                let end = end_of_slice(&self.open, record, process, self.survey.uses_elapsed);
                if let Some(span) = self.open.exit(record, process) {
                    let event = event::of(record, self.layout.by_cycle, self.writer);
                    self.end_slice(span.data.slot, end, event);
                }
            }
            _ => {
                let row = self.rows.of(record, process, self.layout);
                let track = self.rows.place_instant(row, now, self.writer);
                let event =
                    TrackEvent { flow_ids, ..event::of(record, self.layout.by_cycle, self.writer) };
                self.writer.add_event(EventType::Instant, track, now, event);
            }
        }
    }

    fn begin_slice(&mut self, enter: &Record<'_>, process: u32, now: u64, mut flow_ids: Vec<u64>) {
        let parent_id = SpanId::parent_of(enter, process);
        let parent = self.open.get(parent_id).map(|parent| &parent.data);
        if parent.is_none_or(|parent| parent.tid != enter.thread_id()) {
            flow_ids.extend(self.survey.take_arrow_from(parent_id));
        }
        flow_ids.extend(self.survey.arrows_from(SpanId::of(enter, process)));
        let around =
            parent.filter(|_| !self.survey.is_outlived(parent_id)).map(|parent| parent.slot);
        let row = self.rows.of(enter, process, self.layout);
        let slot = self.rows.begin_slice(row, around, now, self.writer);
        let event = TrackEvent { flow_ids, ..event::of(enter, self.layout.by_cycle, self.writer) };
        self.writer.add_event(EventType::SliceBegin, slot.track, now, event);
        self.open.enter(enter, process, Slice { slot, tid: enter.thread_id() });
    }

    fn end_slice(&mut self, slot: Slot, end: Option<i128>, event: TrackEvent) {
        let now = self.rows.end_slice(slot, end.map_or(0, timestamp));
        self.writer.add_event(EventType::SliceEnd, slot.track, now, event);
    }
}
