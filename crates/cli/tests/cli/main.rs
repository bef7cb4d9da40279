//! The command, run as a user runs it.

mod equilibria;
mod game_files;
mod learning;
mod support;
