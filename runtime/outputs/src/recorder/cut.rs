//! Making a record fit in a packet, by cutting its longest texts and lists.

use tracegate_core::format::Spec;
use tracegate_core::record::Record;
use tracegate_core::sync::LeakedList;
use tracegate_core::text;
use tracegate_core::value::{Decoder, Field, FieldRef, Role, Template, TemplatePiece, Type, Value};

/// No text or list is cut to fewer bytes than this, which leaves room for the note on the rest.
const SHORTEST: usize = 64;
/// The most bytes that the note at the end of a text takes.
const NOTE: usize = 40;

/// Returns the record with its text in place of its fields.
fn as_text<'a>(record: &Record<'a>) -> Record<'a> {
    static TEXT: Type = Type::Text;
    let mut bytes = Vec::new();
    put_text(&mut bytes, &record.payload().to_string());
    Record { schema: &TEXT, bytes: bytes.into(), stamp: record.stamp.clone(), ..*record }
}

/// Returns the record with fields of at most `room` bytes, or its text if that is needed.
#[inline(never)]
pub(super) fn fit<'a>(record: &Record<'a>, needs_text: bool, room: usize) -> Record<'a> {
    let record = if needs_text { as_text(record) } else { record.clone() };
    if record.bytes.len() > room { shorten(&record, room) } else { record }
}

/// Every field stays, unless there are so many that they cannot, and then the record becomes its text.
fn shorten<'a>(record: &Record<'a>, room: usize) -> Record<'a> {
    let mut fitting = with_limit(record, SHORTEST);
    if fitting.bytes.len() > room {
        return with_limit(&as_text(&fitting), room.saturating_sub(4).max(SHORTEST));
    }
    // This is a binary search for the highest limit that fits.
    let mut limits = SHORTEST + 1..room;
    while !limits.is_empty() {
        let limit = (limits.start + limits.end) / 2;
        match with_limit(record, limit) {
            cut if cut.bytes.len() <= room => (fitting, limits.start) = (cut, limit + 1),
            _ => limits.end = limit,
        }
    }
    fitting
}

/// Returns the record with no text or list of more than `limit` bytes.
fn with_limit<'a>(record: &Record<'a>, limit: usize) -> Record<'a> {
    let mut cutter = Cutter { limit, bytes: Vec::new(), cut_lists: Vec::new() };
    cutter.copy("", record.schema, &mut Decoder(&record.bytes));
    let Cutter { mut bytes, cut_lists, .. } = cutter;
    let mut schema = record.schema;
    // A list cannot hold a note, so the record gets a field for it.
    if !cut_lists.is_empty() {
        put_text(&mut bytes, &cut_lists.join(", "));
        schema = with_note(schema);
    }
    Record { schema, bytes: bytes.into(), stamp: record.stamp.clone(), ..*record }
}

struct Cutter {
    limit: usize,
    bytes: Vec<u8>,
    /// A note for each list that was cut.
    cut_lists: Vec<String>,
}

impl Cutter {
    /// Copies the value of the field `name` from `source`.
    fn copy(&mut self, name: &str, ty: &'static Type, source: &mut Decoder<'_>) {
        let start = source.0;
        match *ty {
            Type::Group(fields, _) => {
                fields.iter().for_each(|field| self.copy(field.name, field.ty, source));
            }
            Type::Option(inner) if start.first() == Some(&1) => {
                self.bytes.extend_from_slice(source.take(1));
                self.copy(name, inner, source);
            }
            Type::Report(_) => {
                let lines = source.u32();
                self.bytes.extend_from_slice(&lines.to_le_bytes());
                (0..lines).for_each(|_| self.copy(name, &Type::Text, source));
            }
            Type::Str | Type::Text if Decoder(start).run().len() > self.limit => {
                let length = source.run().len();
                let front = Value::new(ty, &start[..4 + self.limit]).as_str().unwrap_or_default();
                let kept = text::cut(front, self.limit - NOTE);
                let rest = length - kept.len();
                put_text(&mut self.bytes, &format!("{kept}… [cut: {rest} bytes more]"));
            }
            Type::List(item) => self.copy_list(name, item, source),
            _ => {
                source.skip(ty);
                self.bytes.extend_from_slice(&start[..start.len() - source.0.len()]);
            }
        }
    }

    fn copy_list(&mut self, name: &str, item: &'static Type, source: &mut Decoder<'_>) {
        let mut items = Decoder(source.0);
        source.skip(&Type::List(item));
        let count = items.u32();
        let start = items.0;
        let (mut kept, mut size) = (0_u32, 0);
        while kept < count {
            items.skip(item);
            if start.len() - items.0.len() > self.limit {
                self.cut_lists.push(format!("{} items more in {name}", count - kept));
                break;
            }
            (kept, size) = (kept + 1, start.len() - items.0.len());
        }
        self.bytes.extend_from_slice(&kept.to_le_bytes());
        self.bytes.extend_from_slice(&start[..size]);
    }
}

fn put_text(bytes: &mut Vec<u8>, text: &str) {
    bytes.extend_from_slice(&(text.len() as u32).to_le_bytes());
    bytes.extend_from_slice(text.as_bytes());
}

/// Finds or makes the schema that has the fields of `original`, and then the note.
fn with_note(original: &'static Type) -> &'static Type {
    static SCHEMAS: LeakedList<(&Type, Type)> = LeakedList::new();
    if let Some((_, noted)) = SCHEMAS.iter().find(|(schema, _)| std::ptr::eq(*schema, original)) {
        return noted;
    }
    let mut fields = original.fields().to_vec();
    let mut name = String::from("cut");
    while fields.iter().any(|field| field.name == name) {
        name.push('_');
    }
    let template = match original {
        // A newtype's format can name nothing but the value that it holds.
        Type::Group(_, Some(template)) if template.newtype_of.is_none() => {
            let field = FieldRef(fields.len(), &[]);
            let note = [
                TemplatePiece::Text(" … [cut: "),
                TemplatePiece::Value { field, spec: Spec::DEFAULT, width: None, precision: None },
                TemplatePiece::Text("]"),
            ];
            Some(Template {
                text: format!("{} … [cut: {{{name}}}]", template.text).leak(),
                pieces: [template.pieces, &note].concat().leak(),
                newtype_of: None,
            })
        }
        _ => None,
    };
    fields.push(Field { name: name.leak(), ty: &Type::Text, role: Role::Plain });
    &SCHEMAS.push((original, Type::Group(fields.leak(), template))).1
}
