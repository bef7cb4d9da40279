//! The `equilibria` command.

use strictest::Result;
use strictest::equilibria::{EquilibriaOptions, equilibria};

use super::pure_text;
use crate::context::{Context, GameArguments};

pub const EXAMPLES: &str = "Examples:
  strictest equilibria stag-hunt
  strictest equilibria senate.json --count --given Reid=yea";

/// How many equilibria the text shows, when no limit is given.
const SHOWN: usize = 20;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    game: GameArguments,
    #[command(flatten)]
    options: EquilibriaOptions,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<()> {
        let game = self.game.load(context)?;
        let options = EquilibriaOptions { seed: context.seed, ..self.options };
        let found = equilibria(&game, &options, &context.progress)?;
        let shown = options.limit.unwrap_or(SHOWN);
        context.show(&found, || pure_text::section(&game, &options, &found.pure, shown))
    }
}
