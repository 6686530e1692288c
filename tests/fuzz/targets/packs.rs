//! Packs whose payloads are not compressed. The target adds their checksums.
#![no_main]

#[allow(dead_code, reason = "the target `traces` uses the rest")]
#[path = "../../tests/reader/any_bytes.rs"]
mod any_bytes;
#[path = "../../tests/reader/any_pack.rs"]
mod any_pack;
#[path = "../../tests/reader/outputs.rs"]
mod outputs;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    any_pack::read(bytes);
});
