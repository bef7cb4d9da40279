//! The `stability` command.

use strictest::Result;
use strictest::dynamics::{Share, Stability, StabilityOptions, stability};
use strictest::game::Verdict;

use super::text::{footer, interval, number};
use crate::context::{Context, GameArguments};
use crate::row;
use crate::text::{counted, percent, table};
use strictest::profiles::mixed_profile;

pub const EXAMPLES: &str = "Examples:
  strictest stability stag-hunt --equilibrium stag,stag --feedback bandit
  strictest stability stag-hunt --equilibrium all:7/11:4/11
  strictest stability rock-paper-scissors --equilibrium uniform --feedback exact --optimistic";

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    game: GameArguments,
    /// A comma list of actions or of weights such as 1/3:2/3; or all:ACTION, uniform or @N
    #[arg(long, value_name = "PROFILE", allow_hyphen_values = true)]
    equilibrium: String,
    #[command(flatten)]
    options: StabilityOptions,
}

impl Arguments {
    pub fn run(mut self, context: &Context) -> Result<()> {
        self.options.learning.seed = context.seed;
        let game = self.game.load(context)?;
        let equilibrium = mixed_profile(&game, &self.equilibrium, &context.progress)?;
        let found = stability(&game, &equilibrium, &self.options, &context.progress)?;
        context.show(&found, || text(&found))
    }
}

pub fn text(found: &Stability) -> String {
    let Stability { radius, boundary, tolerance, .. } = found;
    let kind = match found.verdict {
        Verdict::Stable => "strict",
        Verdict::Tied => "tied",
        Verdict::Unstable => "mixed",
    };
    let line = |what: &str, runs: &Share| row![what, percent(runs.share), interval(runs.interval)];
    let rows = [
        row!["", "share", "95% interval"],
        line(&format!("left (ever farther than {boundary})"), &found.left),
        line(&format!("converged (ended within {tolerance})"), &found.converged),
        line("converged, and never left", &found.stayed_and_converged),
    ];
    format!(
        "{} of {}, from within {radius} of a {kind} equilibrium:\n\n{}\nThe mean distance at the end is {}.\n{}",
        counted(found.runs, "run"),
        counted(found.rounds as usize, "round"),
        table("lrr", &rows),
        number(found.mean_distance),
        footer(&found.assumptions, &found.settings),
    )
}
