//! The Rust examples in the manual, as doctests.

macro_rules! pages {
    ($($name:ident $file:literal)*) => {$(
        #[doc = include_str!(concat!("../../docs/", $file))]
        mod $name {}
    )*};
}

pages! {
    architecture "architecture.md"
    catalogs "catalogs.md"
    coming_from "coming-from.md"
    dependencies "dependencies.md"
    examples "examples.md"
    format "format.md"
    guarantees "guarantees.md"
    outputs "outputs.md"
    performance "performance.md"
    reading "reading.md"
    library "guides/library.md"
    mpi "guides/mpi.md"
    service "guides/service.md"
    simulator "guides/simulator.md"
    spec "spec.md"
    tutorial "tutorial.md"
}
