//! The library that reads stored traces, and the format that it reads.

mod any_bytes;
mod any_pack;
mod clocks;
mod copies;
mod cycles;
mod damage;
mod formats;
mod ordered;
mod outputs;
mod packs;
mod queries;
mod random_types;
mod running;
mod samples;
mod schemas;
mod support;
mod zeros;
