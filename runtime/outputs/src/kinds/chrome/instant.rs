//! Events and messages, which are most of a trace. The text that they share is made once.

use super::event::{self, Position};
use crate::encoding::{LineBuffer, json_fields::JsonFields};
use crate::kinds::site_map::SiteMap;
use tracegate_core::record::Record;

const PHASE: &str = r#""i","s":"t""#;

/// What one thread keeps to print them.
#[derive(Default)]
pub(super) struct Instants {
    sites: SiteMap<SiteText>,
}

/// The parts of an event that are the same for a site's records of one category.
struct SiteText {
    /// The `pid` and `tid` of the first record.
    track: (u32, u64),
    /// All up to the value of `ts`, on that track. A message has none, because its text is its name.
    start: Option<Box<[u8]>>,
    /// From there to the value of `message`.
    middle: Box<[u8]>,
    fields: JsonFields,
}

impl Instants {
    #[inline(always)]
    pub fn push(&mut self, out: &mut LineBuffer, record: &Record<'_>, at: Position) {
        let text = self.sites.get(record, || SiteText::of(record, at));
        match text.start.as_ref().filter(|_| text.track == (at.pid, at.tid)) {
            Some(start) => {
                out.push(start);
                event::push_microseconds(out, at.nanoseconds);
            }
            None => event::begin(
                out,
                PHASE,
                &record.name().map_or_else(|| record.message(), Into::into),
                at,
            ),
        }
        out.push(&text.middle);
        let mut json = event::json(out);
        json.message(record);
        json.out.push(r#","fields":{"#);
        text.fields.push(&mut json, &record.bytes);
        out.push("}");
        event::push_end_of_values(out, record);
    }
}

impl SiteText {
    #[cold]
    fn of(record: &Record<'_>, at: Position) -> Self {
        let start =
            |name| LineBuffer::printed(&|out| event::begin_up_to_time(out, PHASE, name, at));
        let middle = LineBuffer::printed(&|out| {
            event::push_category(out, record.subsystem());
            out.push(r#","args":{"message":"#);
        });
        let fields = JsonFields::of(record.value().ty);
        Self { track: (at.pid, at.tid), start: record.name().map(start), middle, fields }
    }
}
