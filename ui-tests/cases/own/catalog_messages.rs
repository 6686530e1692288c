use tracegate::{Catalog, ErrorCatalog, MessageCatalog};

#[derive(Debug, ErrorCatalog)]
enum Disk {
    Silent, //~ has no message
    #[error("cannot read {pth}")] //~ there is no field `pth`
    Typo { path: String, offset: u64 },
    #[error("full")]
    #[catalog(help = "free {byts} bytes")] //~ there is no field `byts`
    InHelp { bytes: u64 },
    #[error("{1}")] //~ there is no field `1`
    PastTheEnd(u8),
    #[error("{}", .size)] //~ there is no field `size`
    InArgument,
    #[error("sector {}")] //~ has no argument
    Unnamed(u64),
    #[error("{0} of {}", u8::MAX)] //~ could be a field or an argument
    Ambiguous(u8),
    #[error("{range.start}")] //~ cannot reach into `range`
    Dotted { range: std::ops::Range<u8> },
    #[error("{0")] //~ not closed
    Unclosed(u8),
    #[error(concat!("a", "b"))] //~ with a string literal
    NoLiteral,
    #[error = "text"] //~ with a string literal
    NoParentheses,
    #[error("once")]
    #[error("twice")] //~ given twice
    Twice,
}

#[derive(Debug, ErrorCatalog)]
#[error("at {line}")] //~ there is no field `line`
enum Shared {
    Fits { line: u32 },
    First,
    Second,
}

#[derive(MessageCatalog)]
enum Label {
    Silent, //~ has no message
    #[message("tag {tag}")] //~ there is no field `tag`
    Tag(u32),
}

fn main() {
    let _: [&dyn std::error::Error; 2] = [&Disk::Silent, &Shared::First];
    let _ = (Label::Silent.to_string(), Label::Tag(1).entry());
}
