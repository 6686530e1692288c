use tracegate::trace_event;

#[trace_event]
const fn constant() -> u8 { //~ a `const fn` cannot be traced
    1
}

#[trace_event(ret)] //~ `#[track_caller]` does not reach
#[track_caller]
fn tracked() {}

struct Port;

#[trace_event(err)] //~ in `checked`
impl Port {
    #[cfg_attr(all(), inline, track_caller)]
    fn checked() -> Result<(), ()> {
        Ok(())
    }

    /// `err` passes over this one, so it needs no closure.
    #[track_caller]
    fn cannot_fail() {}
}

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
