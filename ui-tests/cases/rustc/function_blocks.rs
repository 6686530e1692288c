//! What is wrong with one method of a block is reported at that method, and an unknown name in
//! the block's options is reported once.

use tracegate::trace_event;

struct Opaque;
struct Port;

type Checked = Result<(), std::fmt::Error>;

#[trace_event(err)]
impl Port {
    fn fine() -> Checked {
        Ok(())
    }

    fn unprintable() -> Result<(), Opaque> { //~ cannot be reported
        Ok(())
    }

    async fn unprintable_later() -> Result<(), Opaque> { //~ cannot be reported
        Ok(())
    }

    #[trace(skip)]
    fn left_out() -> Result<(), Opaque> {
        Ok(())
    }

    #[track_caller]
    fn tracked() -> Checked { //~ `#[track_caller]` does not reach
        Ok(())
    }
}

#[trace_event(ret)]
impl Port {
    fn opaque() -> Opaque { //~ `ret` cannot record a `Opaque`
        Opaque
    }
}

#[trace_event(Nix::Pkt)] //~ Nix
impl Port {
    fn first() {}
    fn second() {}
}

fn main() {}
