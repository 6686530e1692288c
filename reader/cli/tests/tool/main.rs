//! The `tracegate` command, run as a user runs it, on traces of real programs.

mod clocks;
mod copies;
mod damage;
mod diff;
mod directed;
mod export;
mod habits;
mod list;
mod live;
mod lives;
mod manual;
mod moments;
mod outputs;
mod overwritten;
mod processes;
mod ranks;
mod recipes;
mod recording;
mod runs;
mod selection;
mod stats;
mod support;
mod transcript;
