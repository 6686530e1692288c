//! A Rust `dylib` that holds the one tracegate of its program.

#[derive(tracegate::Categories)]
enum Holder {
    Work,
}

pub fn work() {
    tracegate::trace!(Holder::Work, "in the library");
}
