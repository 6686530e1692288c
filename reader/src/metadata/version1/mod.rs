//! All that serves only version 1 of the format, which has TSDL and no descriptions.

mod translator;

use super::intern::{self, Refusal, Tables};
use super::tsdl::Parser;
use std::ffi::CStr;
use tracegate_ctf::{Class, entry, shape};
use translator::Translator;

/// Reads the `event` blocks.
pub(super) fn read_events(parser: &mut Parser<'_>, tables: &mut Tables) -> Result<(), Refusal> {
    let mut translator = Translator::default();
    let mut is_whole = true;
    while is_whole && !parser.is_at_end() {
        is_whole = parser.block().and_then(|event| translator.event(&event)).is_some();
    }
    translator.description.lists_all_sites = true;
    intern::lock().add(translator.description, tables)?;
    if is_whole { Ok(()) } else { Err("the declaration of an event is cut or malformed".into()) }
}

/// Whether the records of a class have a code that the class lacks. Only they store it.
#[inline(always)]
pub(crate) fn lacks_code(class: &Class) -> bool {
    class.shape & shape::CODE != 0 && class.code.is_none()
}

/// The code of the record that begins `bytes`, unless they end before that does.
pub(crate) fn code_of<'b>(bytes: &'b [u8], class: &Class) -> Option<&'b CStr> {
    CStr::from_bytes_until_nul(entry::read_head(bytes, class, None).1).ok()
}

/// The class with its code, if that is text.
pub(crate) fn with_code(class: &'static Class, code: &CStr) -> Option<&'static Class> {
    intern::lock().with_code(class, code.to_str().ok()?).ok()
}
