//! Takes a collected record through its site's gate, and on to be routed.

use super::fields::{FieldList, FieldValue, MESSAGE};
use super::interest;
use super::place::{Key, Place};
use crate::record::resolve::{prefilter, resolve_gate};
use crate::record::routed;
use crate::thread::local;
use tracegate_core::pending::PendingRecord;
use tracegate_core::record::Kind;
use tracegate_core::site::{Hit, Site, SiteKind, gate};
use tracegate_core::value::Type;
use tracegate_os::lost::count_dropped;
use tracegate_outputs::forwarding::is_forwarding;

/// The place of a record, unless that is off, or the record is one of tracegate's own on its way out.
#[inline]
pub(super) fn wanted_place(key: &Key<'_>, constants: &[&'static str]) -> Option<&'static Place> {
    (!is_forwarding())
        .then(|| Place::of(key, constants))
        .filter(|place| interest::may_be_wanted(place))
}

/// Sends an event or a message, whose fields `visit` gives.
pub(super) fn event(place: &'static Place, key: &Key<'_>, visit: impl FnOnce(&mut FieldList)) {
    if with_pending(place, key, visit, routed::send).is_err() {
        count_dropped(1);
    }
}

/// A record came from inside tracegate, so its fields could not be formatted.
pub(super) struct Reentry;

/// Calls `send` with a record other than an `exit`, if that passes its site's gate.
#[inline]
pub(super) fn with_pending<T>(
    place: &'static Place,
    key: &Key<'_>,
    visit: impl FnOnce(&mut FieldList),
    send: impl FnOnce(&Hit, PendingRecord<'_>) -> T,
) -> Result<Option<T>, Reentry> {
    let mut fields = FieldList::new();
    local::run_formatting(|| visit(&mut fields)).ok_or(Reentry)?;
    if place.is_shared {
        let space = if key.name.is_empty() { "" } else { " " };
        fields = as_message(format_args!("{}{space}{}: {fields}", key.target, key.name));
    }
    let Some((site, schema)) = site_for(place, &mut fields) else { return Ok(None) };
    let kind = match site.kind {
        SiteKind::Message => Kind::Message,
        SiteKind::Event => Kind::Event,
        _ => Kind::Enter,
    };
    let payload = fields.payload(schema);
    Ok(hit(site).map(|hit| send(&hit, PendingRecord::new(kind, &payload))))
}

/// The site and the schema for `fields`. If the place has no room for them, they become a message.
#[inline]
pub(super) fn site_for(
    place: &'static Place,
    fields: &mut FieldList,
) -> Option<(&'static Site, &'static Type)> {
    place.site(fields).or_else(|| {
        *fields = as_message(format_args!("{fields}"));
        place.site(fields)
    })
}

#[cold]
fn as_message(text: std::fmt::Arguments<'_>) -> FieldList {
    let mut fields = FieldList::new();
    fields.push(MESSAGE, FieldValue::Text(text));
    fields
}

#[inline]
fn hit(site: &'static Site) -> Option<Hit> {
    let mut hit = Hit::new(site, site.gate.get());
    if hit.gate & (gate::UNRESOLVED | gate::CAPTURED) != 0 {
        hit.gate = resolve_gate(site);
    }
    prefilter(&mut hit);
    (hit.gate != 0).then_some(hit)
}
