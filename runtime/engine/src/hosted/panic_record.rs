//! The record in which `ctf` stores a panic's message and place.

use super::completion::complete;
use super::fork::lock_state;
use super::thread::{self, with_thread};
use crate::pending::PendingRecord;
use std::panic::PanicHookInfo;
use tracegate_core::record::Kind;
use tracegate_core::site::{CategorySet, Location, Metadata, Site, SiteKind, UnitCycle};
use tracegate_core::sync::{Linked, List, StaticRef};
use tracegate_core::value::Buffer;
use tracegate_outputs::os::Deadline;

/// Gives the panic to the outputs that store one. Inside tracegate, as in a sink, it does nothing.
pub(super) fn store(panic: &PanicHookInfo<'_>) {
    with_thread(|thread| {
        let mut guard = lock_state(Deadline::soon())?;
        guard.state().outputs.as_ref()?.outputs().find(|output| output.stores_panics())?;
        let config = guard.state().config();
        drop(guard);
        if thread.generation != config.generation {
            thread.set_config(config);
        }

        let payload = panic.payload();
        let message = payload.downcast_ref::<String>().map(String::as_str);
        let message = message.or(payload.downcast_ref().copied()).unwrap_or("Box<dyn Any>");
        let place = panic.location()?;
        let text = format!("panicked at {place}: {message}");
        let mut send = |text: std::fmt::Arguments<'_>| {
            let pending = PendingRecord::of(Kind::Error, &text);
            let mut buffer = Buffer::new();
            pending.payload.write_to(&mut buffer);
            let site = site_at(place.file(), place.line());
            let unit_cycle = UnitCycle::NONE.within(thread::context());
            let span = thread.spans.current();
            let time = Some(thread.clock.now());
            let (mut record, routers) =
                complete(thread, site, &pending, buffer.bytes(), unit_cycle, time);
            record.span = span;
            routers.process.deliver_panic(&record);
        };
        send(format_args!("{text}"));
        Some(())
    });
}

struct PanicSite {
    site: Site,
    link: StaticRef<Self>,
}

impl Linked for PanicSite {
    fn link(&self) -> &StaticRef<Self> {
        &self.link
    }
}

/// Finds or makes the site of the panics at one place in the source.
fn site_at(file: &str, line: u32) -> &'static Site {
    static SITES: List<PanicSite> = List::new();
    let is_there =
        |panic: &PanicSite| (panic.site.location.file, panic.site.location.line) == (file, line);
    let found = SITES.find(is_there).unwrap_or_else(|| {
        let location = Location { file: String::from(file).leak(), line, module: "tracegate" };
        let always = CategorySet { kept: true, ..CategorySet::NONE };
        let metadata = Box::leak(Box::new(Metadata::unnamed(always, location)));
        let site = Site::described(SiteKind::Error, Some(metadata), location, "");
        let made = Box::leak(Box::new(PanicSite { site, link: StaticRef::new(None) }));
        SITES.push(made);
        made
    });
    &found.site
}
