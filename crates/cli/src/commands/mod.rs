//! The commands, in groups.

mod analyze;
pub mod causes;
mod data;
mod equilibria;
mod learning;
mod sweep;

use clap::CommandFactory;
use strictest::operation::{Answer, Operation};
use strictest::{Game, Result};

use crate::context::Context;

pub use data::observations::text as observations_text;
pub use sweep::text as sweep_text;

#[derive(clap::Subcommand)]
#[allow(clippy::large_enum_variant, reason = "a run parses one command")]
pub enum Command {
    /// From observations or a game to the outcomes that survive learning
    #[command(after_help = analyze::EXAMPLES)]
    Analyze(analyze::Arguments),
    #[command(flatten)]
    Data(data::Command),
    #[command(flatten)]
    Causes(causes::Command),
    #[command(flatten)]
    Equilibria(equilibria::Command),
    #[command(flatten)]
    Learning(learning::Command),
    /// Run a grid of experiments, which can be resumed and shared out
    #[command(after_help = sweep::EXAMPLES)]
    Sweep(sweep::Arguments),
    /// Print a shell's completions
    #[command(after_help = "Examples:
  strictest completions bash > ~/.local/share/bash-completion/completions/strictest
  strictest completions fish | source")]
    Completions { shell: clap_complete::Shell },
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Analyze(arguments) => arguments.run(context),
            Self::Data(command) => command.run(context),
            Self::Causes(command) => command.run(context),
            Self::Equilibria(command) => command.run(context),
            Self::Learning(command) => command.run(context),
            Self::Sweep(arguments) => arguments.run(context),
            Self::Completions { shell } => context.stream(|out| {
                // The generator would panic on a closed pipe.
                let mut script = Vec::new();
                clap_complete::generate(
                    shell,
                    &mut crate::Arguments::command(),
                    "strictest",
                    &mut script,
                );
                Ok(out.write_all(&script)?)
            }),
        }
    }
}

/// What the command would print for an operation's answer. `game` is the one that it worked on.
pub fn answer_text(operation: &Operation, game: Option<&Game>, answer: &Answer) -> String {
    let players = game.map_or(0, Game::player_count);
    match answer {
        Answer::Analysis(found) => analyze::text::text(found),
        Answer::Fit(found) => data::fit_text::text(found),
        Answer::Score(found) => data::score::text(found),
        Answer::Comparison(found) => data::compare::text(found),
        Answer::Network(found) => causes::network_text::all(found),
        Answer::WhatIf(found) => causes::whatif_text::all(found),
        Answer::Power(found) => data::power::text(found),
        Answer::Equilibria(found) => match (operation, game) {
            (Operation::Equilibria(options), Some(game)) => {
                equilibria::find::text(game, options, found)
            }
            _ => String::new(),
        },
        Answer::Influence(found) => equilibria::influence::text(found, players),
        Answer::Tipping(found) => learning::tipping_text(found, players),
        Answer::Simulation(found) => learning::simulate::text(found),
        Answer::Basins(found) => learning::basins::text(found),
        Answer::Stability(found) => learning::stability::text(found),
        Answer::Certified(found) => learning::certify::text(found),
    }
}
