use std::num::{ParseFloatError, ParseIntError};
use std::{fmt, io};
use tracegate::ErrorCatalog;

#[derive(Debug, ErrorCatalog)]
enum Load<'a> {
    #[error("two")]
    Two {
        #[source]
        first: io::Error,
        #[source] //~ has one source
        second: io::Error,
    },
    #[error("more")]
    More(#[from] io::Error, u32), //~ cannot fill in the field `1`
    #[error("placed")]
    Placed(#[from] std::str::Utf8Error, std::panic::Location<'static>), //~ to fill in the origin
    #[error("int")]
    Int(#[from] ParseIntError),
    #[error("again")]
    Again(#[from] ParseIntError), //~ already converts
    #[error(transparent)] //~ exactly one field
    Wide(ParseFloatError, u32),
    #[error(transparent)]
    Marked(#[source] fmt::Error), //~ remove `#[source]`
    #[error("borrowed")]
    Borrowed { source: &'a str }, //~ cannot borrow
    #[error("traced")]
    Traced(#[backtrace] std::backtrace::Backtrace), //~ unstable
    #[error("valued")]
    Valued(#[source(true)] io::Error), //~ takes no value
}

fn load() -> Result<u32, Load<'static>> {
    Ok(std::fs::read_to_string("count")?.parse()?)
}

fn main() {
    let _: Result<_, Box<dyn std::error::Error>> = load().map_err(Box::from);
}
