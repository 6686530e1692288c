use tracegate::{Catalog, ErrorCatalog};

#[derive(Debug, ErrorCatalog)]
#[catalog(prefix = "NET", retired(6, 7))]
#[catalog(retired(7))] //~ retired twice
enum Net {
    #[error("first")]
    #[catalog(code = 1)]
    First,
    #[error("repeated")]
    #[catalog(code = 0x1)] //~ belongs to `First`
    Repeated,
    #[error("retired")]
    #[catalog(code = 6)] //~ is retired
    Retired,
    #[error("missing")]
    Missing, //~ has no code
    #[error("negative")]
    #[catalog(code = -1)] //~ write a code from 0
    Negative,
    #[error("spelled out")]
    #[catalog(code = "NET0009")] //~ write `code = 38`
    SpelledOut,
}

#[derive(Debug, ErrorCatalog)]
enum NoPrefix {
    #[error("first")]
    #[catalog(code = 1)] //~ needs a prefix
    First,
    #[error("second")]
    #[catalog(code = 2)]
    Second,
}

#[derive(Debug, ErrorCatalog)]
#[error("bad prefix")]
#[catalog(prefix = "9 lives", code = 1)] //~ a prefix is an ASCII letter
struct BadPrefix;

fn main() {
    let _: [&dyn std::error::Error; 3] = [&Net::First, &NoPrefix::First, &BadPrefix];
    let _ = (Net::First.entry(), Net::First.help(), Net::entries(), Net::lookup("1"));
}
