use tracegate::ErrorCatalog;

#[derive(Debug, ErrorCatalog)]
#[catalog(prefix = "NET", url = "https://example.com/{name}")] //~ the only placeholder
enum Net {
    #[error("down")]
    #[catalog(code = 1, url = "https://example.com/link down")] //~ has no spaces
    Down,
    #[error("slow")]
    #[catalog(code = 2, url = "")] //~ is empty
    Slow,
    #[error(transparent)]
    #[catalog(forward, url = "https://example.com")] //~ remove `url`
    Inner(Uncoded),
}

#[derive(Debug, ErrorCatalog)]
#[error("no code")]
#[catalog(url = "https://example.com/{code}")] //~ there is no code
struct Uncoded;

fn main() {}
