//! Which game are these people playing, and which of its outcomes will last?

pub mod analysis;
pub mod operation;
pub mod power;
pub mod profiles;
pub mod report;
pub mod settings;
pub mod sweep;
pub mod tipping;

pub use strictest_base as base;
pub use strictest_dynamics as dynamics;
pub use strictest_equilibria as equilibria;
pub use strictest_game as game;
pub use strictest_inference as inference;
pub use strictest_observations as observations;

pub use base::{Error, Progress, Result};
pub use game::Game;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
