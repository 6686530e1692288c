//! Giving each class of record a number, the first time that one is recorded.

use super::entry;
use crate::os;
use crate::record::Record;
use crate::site::Class;
use crate::sync::StaticRef;
use crate::value::{Reader, Type, Value};
use core::ptr;
use std::boxed::Box;
use std::sync::{Mutex, MutexGuard};
use std::vec::Vec;

/// By id.
static CLASSES: Mutex<Vec<&'static Class>> = Mutex::new(Vec::new());

pub(crate) type Classes = MutexGuard<'static, Vec<&'static Class>>;

pub(crate) fn lock_classes() -> Classes {
    os::lock(&CLASSES)
}

pub(crate) fn class_of(record: &Record<'_>) -> &'static Class {
    let blanks = blanks(record.value());
    let shape = entry::shape_of(record) | if blanks == 0 { 0 } else { entry::shape::BLANKS };
    let find = || {
        record.site.classes.iter().find(|class| {
            (class.shape, class.blanks) == (shape, blanks)
                && ptr::eq(class.schema, record.schema)
                && class.category.map(ptr::from_ref) == record.category.map(ptr::from_ref)
                && (class.severity, class.code) == (record.severity, record.code)
        })
    };
    find().unwrap_or_else(|| {
        let mut classes = lock_classes();
        find().unwrap_or_else(|| {
            let &Record { site, schema, category, severity, code, .. } = record;
            let (id, link) = (classes.len() as u32, StaticRef::new(None));
            let class = Class { id, shape, blanks, site, schema, category, severity, code, link };
            let class = Box::leak(Box::new(class));
            classes.push(class);
            site.classes.push(class);
            class
        })
    })
}

/// Whether a CTF reader, which stops at the first NUL, finds nothing in `text`.
#[inline(always)]
pub(super) fn is_blank(text: &[u8]) -> bool {
    matches!(text, [] | [0, ..])
}

/// For a blank string, babeltrace 2.0 prints what that field held in an earlier record of the same
/// class. So each pattern of blanks gets a class, in which those fields never hold anything.
fn blanks(value: Value<'_>) -> u32 {
    /// Notes a bit for each string and each `Option`, and says whether a string was blank.
    fn walk(value: Value<'_>, pattern: &mut u32) -> bool {
        let (bit, inner) = match value.ty {
            Type::Str | Type::Text => (is_blank(Reader(value.bytes()).run()), None),
            Type::Char => (is_blank(value.bytes()), None),
            Type::Option(_) => (false, value.present()),
            Type::Group(..) => {
                return value.fields().fold(false, |any, (_, field)| walk(field, pattern) | any);
            }
            _ => return false,
        };
        *pattern = pattern.rotate_left(1) ^ u32::from(bit || inner.is_some());
        bit || inner.is_some_and(|inner| walk(inner, pattern))
    }
    let mut pattern = 1;
    if walk(value, &mut pattern) { pattern.max(1) } else { 0 }
}
