//! The commands about equilibria.
