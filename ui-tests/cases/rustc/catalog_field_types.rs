use tracegate::{Catalog, ErrorCatalog};

#[derive(Debug)]
struct Opaque;

#[derive(Debug, ErrorCatalog)]
enum Load {
    #[error("cannot load {0}")] //~ doesn't implement `std::fmt::Display`
    Unprintable(Opaque),
    #[error("caused")]
    Caused { source: Opaque }, //~ does not implement `Error`
    #[error(transparent)]
    Text(String), //~ does not implement `Error`
    #[error("forwarded")]
    #[catalog(forward)]
    Foreign(#[from] std::io::Error), //~ is not a catalog
    #[error("unused", 1)] //~ argument never used
    Unused,
}

fn main() {
    let _ = (Load::Unused.entry(), Load::Unused.to_string());
}
