use tracegate::{Catalog, ErrorCatalog};

#[derive(Debug, ErrorCatalog)]
#[error("text")]
#[catalog(prefix = "NET")]
enum Net {
    #[catalog(cod = 1)] //~ unknown option `cod`
    Typo,
    #[catalog(code = 2, code = 3)] //~ given twice
    Twice,
    #[catalog(code = 4, severity = fatal)] //~ write one of
    Severity,
    #[catalog(code = 5, exit_code = 256)] //~ from 0 to 255
    Status,
    #[catalog(forward, code = 6)] //~ remove `code`
    Both(Box<Net>),
    #[catalog(forward)] //~ needs a single field
    Nothing,
    #[catalog(forward)] //~ no entry to forward
    Optional(#[source] Option<Box<Net>>),
    #[catalog] //~ options go in parentheses
    Bare,
}

#[derive(Debug, ErrorCatalog)]
#[error("text")]
#[catalog(prefx = "NET", code = 1)] //~ unknown option `prefx`
struct Typo;

fn main() {
    let _ = (Net::Typo.entry(), Typo.to_string());
}
