use tracegate::trace_event;

#[trace_event]
const fn constant() -> u8 { //~ a `const fn` cannot be traced
    1
}

#[trace_event(ret)] //~ `#[track_caller]` does not reach
#[track_caller]
fn tracked() {}

struct Port;

#[trace_event(err)]
impl Port {
    #[cfg_attr(all(), inline, track_caller)]
    fn checked() -> Result<(), ()> { //~ in `checked`
        Ok(())
    }

    /// `err` passes over this one, so it needs no closure.
    #[track_caller]
    fn cannot_fail() {}

    #[trace(skip, ret)] //~ a method takes `skip`
    fn left_out() {}
}

#[trace_event]
#[trace(skip)] //~ leaves a method out of a traced `impl` block
fn alone() {}

trait Device {
    #[trace_event]
    fn reset(&self); //~ has no body
}

#[trace_event]
enum Link { //~ goes on a struct, a function or an `impl` block
    Up,
}

#[trace_event]
trait Whole {} //~ goes on a struct

#[trace_event]
mod inner {} //~ goes on a struct

#[trace_event]
static LIMIT: u8 = constant(); //~ goes on a struct

impl Device for Link {
    fn reset(&self) {}
}

fn main() {
    (tracked(), Port::checked(), Link::Up.reset(), LIMIT);
}
