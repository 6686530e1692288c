//! Among other software: launchers of parallel jobs, `log` and `tracing`.

mod bridges;
mod collected;
mod launchers;
mod mpirun;
mod names;
