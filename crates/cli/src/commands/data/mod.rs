//! Commands about observed play.

pub mod compare;
mod fit;
pub mod fit_text;
pub mod observations;
pub mod power;
mod sample;
pub mod score;

use strictest::Result;

use crate::context::Context;

#[derive(clap::Subcommand)]
#[allow(clippy::large_enum_variant, reason = "a run parses one command")]
pub enum Command {
    /// Learn a game from observed play
    #[command(after_help = fit::EXAMPLES)]
    Fit(fit::Arguments),
    /// Measure how well a game explains observations
    #[command(after_help = score::EXAMPLES)]
    Score(score::Arguments),
    /// Compare a game's equilibria with those of a true game
    #[command(after_help = compare::EXAMPLES)]
    Compare(compare::Arguments),
    /// Draw observations from a game, as wide CSV
    #[command(after_help = sample::EXAMPLES)]
    Sample(sample::Arguments),
    /// How many observations it takes to recover a game
    #[command(after_help = power::EXAMPLES)]
    Power(power::Arguments),
    /// Show how a file of observations is read, or save it as wide CSV
    #[command(after_help = observations::EXAMPLES)]
    Observations(observations::Arguments),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Fit(arguments) => arguments.run(context),
            Self::Score(arguments) => arguments.run(context),
            Self::Compare(arguments) => arguments.run(context),
            Self::Sample(arguments) => arguments.run(context),
            Self::Power(arguments) => arguments.run(context),
            Self::Observations(arguments) => arguments.run(context),
        }
    }
}
