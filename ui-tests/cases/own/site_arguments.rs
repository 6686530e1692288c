use tracegate::{Categories, emit, enabled, error, output, span, trace};

#[derive(Categories)]
enum Nic {
    Dbg,
    Pkt,
}

impl Nic {
    fn site() {
        trace!(Self::Pkt, "in an impl"); //~ write the type's name
    }
}

fn main() {
    let (category, text, port) = (Nic::Pkt, "text", 1);
    trace!(Nic::Pkt); //~ expected a format string
    trace!(Nic::Pkt, text); //~ expected a format string
    trace!(Nic::Pkt "no comma"); //~ expected a format string
    trace!(category, "variable"); //~ never a variable
    trace!(Nic::Pkt | category, "variable"); //~ never a variable
    trace!(Nic::Pkt & Nic::Dbg, "both"); //~ a category is a variant's path
    trace!(Nic::Pkt |, "unfinished"); //~ a category is a variant's path
    trace!(Nic::Pkt, Nic::Dbg, "listed"); //~ join several with `|`
    trace!(unit = port, Nic::Pkt, "late"); //~ the category comes first
    emit!(unit = port); //~ the event comes last
    emit!(Nic::Pkt, port); //~ category goes on its struct
    trace!(Nic::Pkt, Sent { port }); //~ to record an event, write `emit!
    trace!(Nic::Pkt, "late {}", port, unit = 3); //~ options stand before the format
    output!(Nic); //~ expected a format string
    error!(Nic::Pkt | Nic::Dbg, "categories"); //~ takes a subsystem
    if enabled!(category) {} //~ never a variable
    if enabled!("nic") {} //~ takes no format
    let _ = span!("flush").elapsed(); //~ write `name = "…"`
}
