//! Stored traces: the metadata, followed by the files of its streams.
#![no_main]

#[path = "../../tests/reader/any_bytes.rs"]
mod any_bytes;
#[path = "../../tests/reader/outputs.rs"]
mod outputs;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    any_bytes::read(bytes);
});
