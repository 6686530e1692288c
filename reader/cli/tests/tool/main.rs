//! The `tracegate` command, run as a user runs it, on traces of real programs.

mod clocks;
mod damage;
mod diff;
mod export;
mod habits;
mod list;
mod live;
mod manual;
mod moments;
mod outputs;
mod ranks;
mod recipes;
mod recording;
mod selection;
mod stats;
mod support;
mod transcript;
