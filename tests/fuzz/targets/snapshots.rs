//! Catalog snapshots.
#![no_main]

#[derive(Debug, tracegate::ErrorCatalog)]
#[catalog(prefix = "OFF", retired(6))]
#[expect(dead_code, reason = "only its entries are needed")]
enum Offload {
    #[error("cannot start a process")]
    #[catalog(code = 38)]
    ProcessCreate,
}

libfuzzer_sys::fuzz_target!(|snapshot: &str| {
    if let Err(error) = tracegate::catalog::check(snapshot) {
        assert!(!error.to_string().is_empty());
    }
});
