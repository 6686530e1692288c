//! Among other software: launchers of parallel jobs, `log` and `tracing`.

mod bridges;
mod launchers;
mod mpirun;
