//! Real outputs for records that no site of this program made. The fuzz target shares this file.

use std::sync::Arc;
use tracegate_core::record::Record;
use tracegate_os::{Deadline, Identity};
use tracegate_outputs::encoding::Style;
use tracegate_outputs::{Closing, Opener, OutputSet, Recipients, Router, Routing, kinds};
use tracegate_spec::{Rules, SiteIndex};

pub struct Outputs {
    set: Arc<OutputSet>,
    router: Router,
}

impl Outputs {
    /// Opens a list in the syntax of `TRACEGATE_OUT`, for a machine that started at the time `boot`.
    pub fn open(list: &str, boot: u64) -> Self {
        let requests = kinds::parse(list, &SiteIndex::new(Vec::new(), Vec::new()));
        let requests = Vec::from_iter(requests.into_iter().map(Result::unwrap));
        let mut opener = Opener::for_stored_records(0);
        opener.boot = boot;
        let set = Arc::new(OutputSet::of([]).try_open(&requests, None, &mut opener).unwrap());
        let mut router = Router::new();
        router.set_routing(Arc::new(Routing {
            rules: Arc::new(Rules::only(&[])),
            outputs: Arc::clone(&set),
            style: Style { identity: Identity::default(), layout: None },
        }));
        Self { set, router }
    }

    pub fn write(&mut self, record: &Record<'_>) {
        let mut recipients = Recipients::UNKNOWN;
        recipients.category = record.category;
        self.router.deliver(&mut record.clone(), recipients);
    }

    pub fn close(self) {
        drop(self.router);
        self.set.close(None, Closing::AtExit(Deadline::NEVER));
    }
}
