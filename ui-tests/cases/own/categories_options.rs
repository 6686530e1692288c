use tracegate::{Categories, enabled, trace};

#[derive(Categories)]
#[trace(level = 3)] //~ unknown option `level`
#[trace(name = "nic", name = "card")] //~ given twice
#[trace(env = NIC_DEBUG)] //~ write `env = "NIC_DEBUG"`
#[trace(verbosity = true)] //~ takes no value
#[trace(keep)] //~ write `keep = cfg!(debug_assertions)`
#[trace(crate = "tracegate")] //~ write `crate = path::to::tracegate`
#[trace = "line"] //~ options go in parentheses
enum Nic {
    #[trace(env = "INFO")] //~ unknown option `env`
    Info,
    #[trace(severity = fatal)] //~ write one of `error`
    Fatal,
    #[trace(name = "two words")] //~ a spec could not select this
    Spaced,
    #[trace(alias = 7)] //~ write `alias = "some_name"`
    Numbered,
    #[trace(default, default)] //~ given twice
    Twice,
    #[trace("label")] //~ expected the name of an option
    Labelled,
}

#[derive(Categories)]
#[trace(env = "A=B")] //~ no variable can have this name
enum Disk {
    Seek,
}

fn main() {
    trace!(Nic::Info | Nic::Fatal, "still usable");
    let _ = (enabled!(Disk::Seek), Nic::mask(), Nic::Spaced | Nic::Twice);
}
