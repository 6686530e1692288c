//! The spec language, and the text and JSON Lines outputs.
#![cfg(target_os = "linux")]

mod absent_fields;
mod captures;
mod directives;
mod errors;
mod files;
mod filter_model;
mod filters;
mod jsonl;
mod limiters;
mod limits;
mod lines;
#[path = "../../src/bin/spec_child/machine.rs"]
#[expect(dead_code, reason = "only the child runs on several threads")]
mod machine;
mod outputs;
mod parsers;
#[path = "../../src/bin/spec_child/sites.rs"]
mod sites;
mod sources;
mod streams;
mod support;
mod triggers;
