//! The commands about learning.
