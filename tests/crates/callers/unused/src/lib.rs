//! Code that the compiler must still warn of. Each name that it should give begins with `dead`.

use tracegate::{Categories, TraceValue, trace, trace_event};

#[derive(Categories)]
pub enum Nic {
    Pkt,
}

#[trace_event(Nic::Pkt)]
fn dead_plain() {
    dead_callee();
}

fn dead_callee() {
    trace!(Nic::Pkt, "a site keeps nothing alive");
}

#[trace_event(fields(number), ret)]
fn dead_watched(number: u8) -> u8 {
    number
}

#[trace_event]
async fn dead_future() {}

#[derive(TraceValue)]
struct DeadGroup(u8);

pub struct Port(pub u8);

#[trace_event(unit = self.0)]
impl Port {
    fn dead_method(&self) {}

    pub fn plain(&self, dead_parameter: u8) {}

    #[trace_event(ret)]
    pub fn watched(&self, dead_moved_parameter: u8, mut dead_mut: u8) -> u8 {
        let dead_local = 1;
        dead_mut
    }

    pub async fn waiting(&self, (dead_in_pattern, _): (u8, u8)) {}
}
