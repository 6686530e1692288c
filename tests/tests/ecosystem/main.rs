//! Among other software: launchers of parallel jobs, `log` and `tracing`.

mod bridges;
mod collected;
mod launchers;
mod layers;
mod mpirun;
mod names;
