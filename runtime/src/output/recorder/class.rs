//! Giving each class of record a number, the first time that one is recorded.

use super::entry;
use crate::os;
use crate::record::Record;
use crate::site::Class;
use crate::sync::StaticRef;
use crate::value::{Reader, Type, Value, is_blank};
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

/// For a blank string, babeltrace 2.0 prints what that field held in an earlier record of the same
/// class. So each pattern of blanks gets a class, in which those fields never hold anything.
fn blanks(value: Value<'_>) -> u32 {
    let mut walk = Walk { reader: Reader(value.bytes()), pattern: 1, has_blank: false };
    walk.over(value.ty);
    if walk.has_blank { walk.pattern.max(1) } else { 0 }
}

/// Notes a bit for each string and each `Option` of a value.
struct Walk<'a> {
    reader: Reader<'a>,
    pattern: u32,
    has_blank: bool,
}

impl Walk<'_> {
    #[inline]
    fn over(&mut self, ty: &Type) {
        let is_blank = match ty {
            Type::Str | Type::Text => is_blank(self.reader.run()),
            Type::Char => is_blank(self.reader.take(4)),
            Type::Option(_) | Type::Group(..) => return self.inside(ty),
            other => return self.reader.skip(other),
        };
        self.has_blank |= is_blank;
        self.note(is_blank);
    }

    fn inside(&mut self, ty: &Type) {
        if let Type::Option(inner) = ty {
            let is_some = self.reader.array() == [1];
            self.note(is_some);
            if is_some {
                self.over(inner);
            }
        }
        for field in ty.fields() {
            self.over(field.ty);
        }
    }

    fn note(&mut self, bit: bool) {
        self.pattern = self.pattern.rotate_left(1) ^ u32::from(bit);
    }
}
