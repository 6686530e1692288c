use std::{fmt, io};
use tracegate::{Catalog, ErrorCatalog, MessageCatalog};

#[derive(Debug, ErrorCatalog)]
#[catalog(prefix = "NET")]
enum OnFields {
    #[catalog(code = 1)]
    Message(#[error("text")] u8), //~ not on a field
    #[error("text")]
    Code(#[catalog(code = 2)] u8), //~ not on a field
}

#[derive(Debug, ErrorCatalog)]
#[catalog(code = 1)] //~ goes on a variant
enum OnVariants {
    #[error("text")]
    #[from] //~ goes on the field
    From(io::Error),
    #[error("text")]
    #[source] //~ goes on the field
    Source(fmt::Error),
    #[error("text")]
    #[catalog(prefix = "NET", code = 2)] //~ goes on the enum
    Prefix,
}

#[derive(MessageCatalog)]
union Both { //~ not a union
    bits: u32,
}

fn main() {
    let _: [&dyn std::error::Error; 2] = [&OnFields::Code(1), &OnVariants::from(io::Error::other(""))];
    let _ = (Both { bits: 0 }.to_string(), Both::entries());
}
