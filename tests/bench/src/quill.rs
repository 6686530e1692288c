//! Quill, a C++ logger, whose cases are in `quill.cpp`.

use crate::generated::succeed;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Builds the program, which takes the same arguments as this one's cases do.
pub fn build() -> PathBuf {
    let prefix = crate::baseline::target().join("quill");
    if !prefix.join("include/quill").exists() {
        let arguments = ["create", "--yes", "--no-deps", "--channel", "conda-forge", "quill=7.3.0"];
        succeed(Command::new("micromamba").args(arguments).arg("--prefix").arg(&prefix));
    }
    let (source, program) =
        (Path::new(env!("CARGO_MANIFEST_DIR")).join("quill.cpp"), prefix.join("bench"));
    let mut compiler = Command::new("g++");
    compiler.args(["-O3", "-DNDEBUG", "-std=c++17", "-pthread", "-I"]).arg(prefix.join("include"));
    succeed(compiler.arg(source).arg("-o").arg(&program));
    program
}
