//! Commands about learning.

pub mod basins;
pub mod certify;
pub mod simulate;
pub mod stability;
mod text;
mod tipping;

use strictest::Result;

use crate::context::Context;

pub use tipping::tipping_text;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run learners for a number of rounds, and measure them
    #[command(after_help = simulate::EXAMPLES)]
    Simulate(simulate::Arguments),
    /// Find where learners end, from random starts
    #[command(after_help = basins::EXAMPLES)]
    Basins(basins::Arguments),
    /// Measure how often learners stay near an equilibrium, and converge to it
    #[command(after_help = stability::EXAMPLES)]
    Stability(stability::Arguments),
    /// Bound the chance that learners ever leave a strict equilibrium
    #[command(after_help = certify::EXAMPLES)]
    Certify(certify::Arguments),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Simulate(arguments) => arguments.run(context),
            Self::Basins(arguments) => arguments.run(context),
            Self::Stability(arguments) => arguments.run(context),
            Self::Certify(arguments) => arguments.run(context),
        }
    }
}
