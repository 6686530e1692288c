//! The record in which `ctf` stores a panic's message and place.

use super::fork::lock_state;
use crate::thread::completion::complete_text;
use crate::thread::local::with_thread;
use std::panic::PanicHookInfo;
use tracegate_core::context::context;
use tracegate_core::record::Kind;
use tracegate_core::site::{CategorySet, Location, Metadata, Site, SiteKind, UnitCycle};
use tracegate_core::sync::LeakedList;
use tracegate_core::value::Buffer;
use tracegate_os::Deadline;

/// Gives the panic to the outputs that store one. Inside tracegate, as in a sink, it does nothing.
pub(crate) fn store(panic: &PanicHookInfo<'_>) {
    with_thread(|thread| {
        let mut guard = lock_state(Deadline::soon())?;
        let outputs = guard.state().outputs.as_ref()?;
        if outputs.capable(|output| output.stores_panics) == 0 {
            return None;
        }
        let config = guard.state().config();
        drop(guard);
        if thread.generation != config.generation {
            thread.set_config(config);
        }

        let payload = panic.payload();
        let message = payload.downcast_ref::<String>().map(String::as_str);
        let message = message.or(payload.downcast_ref().copied()).unwrap_or("Box<dyn Any>");
        let place = panic.location()?;
        let site = site_at(place.file(), place.line());
        let unit_cycle = UnitCycle::NONE.within(context());
        let buffer = &mut Buffer::new();
        let (record, routers) = complete_text(
            thread,
            site,
            Kind::Error,
            format_args!("panicked at {place}: {message}"),
            unit_cycle,
            buffer,
        );
        routers.process.deliver_panic(&record);
        Some(())
    });
}

/// Finds or makes the site of the panics at one place in the source.
fn site_at(file: &str, line: u32) -> &'static Site {
    static SITES: LeakedList<Site> = LeakedList::new();
    let found = SITES.iter().find(|site| (site.location.file, site.location.line) == (file, line));
    found.unwrap_or_else(|| {
        let location = Location { file: String::from(file).leak(), line, module: "tracegate" };
        let metadata = Box::leak(Box::new(Metadata::unnamed(CategorySet::ALWAYS, location)));
        SITES.push(Site::described(SiteKind::Error, Some(metadata), location, ""))
    })
}
