//! A plugin that shares the tracegate in `holder`, and never traces.

extern crate holder;

#[derive(tracegate::Categories)]
pub enum Guest {
    Idle,
}
