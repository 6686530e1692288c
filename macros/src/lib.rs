//! The procedural macros of `tracegate`, which re-exports and documents them.
//!
//! Each macro has a folder, and in it a file for each stage: `parse` reads the user's tokens into
//! a model, `check` finds the mistakes, and `expand` writes the code.

mod syntax;
