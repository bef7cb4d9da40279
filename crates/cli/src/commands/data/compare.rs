//! The `compare` command.

use std::path::PathBuf;

use strictest::inference::{CompareOptions, Comparison, Measured, compare};
use strictest::{Game, Result};

use crate::context::Context;
use crate::row;
use crate::text::table;

pub const EXAMPLES: &str = "Examples:
  strictest compare fitted.json true.json
  strictest compare fitted.json true.json --signal 0.7";

#[derive(clap::Args)]
pub struct Arguments {
    /// The game to judge
    game: PathBuf,
    /// The game to judge it against; --signal or --flip gives its noise
    truth: PathBuf,
    #[command(flatten)]
    options: CompareOptions,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<()> {
        let options = CompareOptions { seed: context.seed, ..self.options };
        let found = compare(
            &Game::load(self.game)?,
            &Game::load(self.truth)?,
            &options,
            &context.progress,
        )?;
        context.show(&found, || text(&found))
    }
}

pub fn text(found: &Comparison) -> String {
    let mut rows = vec![
        row!["precision", measured(found.precision), "of the game's pure equilibria are true ones"],
        row!["recall", measured(found.recall), "of the true pure equilibria are the game's"],
    ];
    rows.extend(found.divergence.map(|divergence| {
        row!["divergence", measured(divergence), "nats per row, KL(truth || game)"]
    }));
    table("lll", &rows)
}

fn measured(Measured { value, exact, standard_error }: Measured) -> String {
    if exact {
        format!("{value:.4}")
    } else {
        format!("about {value:.4} (standard error {standard_error:.4})")
    }
}
