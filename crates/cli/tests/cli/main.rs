//! The command, run as a user runs it.

mod equilibria;
mod learning;
mod support;
