//! The `score` command.

use std::path::PathBuf;

use strictest::game::Noise;
use strictest::inference::{Score, ScoreOptions, score};
use strictest::{Game, Result};

use crate::context::{Context, DataArguments};

pub const EXAMPLES: &str = "Examples:
  strictest score game.json later-votes.csv
  strictest score game.json votes.csv --likelihood global";

#[derive(clap::Args)]
pub struct Arguments {
    /// A game file, `-` for standard input, or a built-in name such as stag-hunt
    game: PathBuf,
    #[command(flatten)]
    options: ScoreOptions,
    #[command(flatten)]
    data: DataArguments,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<()> {
        let scored =
            score(&Game::load(&self.game)?, &self.data.load()?, &self.options, &context.progress)?;
        context.notes(&scored.notes);
        context.show(&scored, || text(&scored))
    }
}

pub fn text(score: &Score) -> String {
    let roughly = |exact: bool| if exact { "" } else { "about " };
    let mut text = format!(
        "Under {} noise, {}{}.\n",
        score.model.noise,
        roughly(score.exact),
        score.prediction
    );
    text += &format!("{}\n", score.coverage);
    if let Some(fitted) = &score.likelihood {
        let level = if fitted.noise == Noise::Global { "signal" } else { "flip probability" };
        text += &format!(
            "Whole rows have a log-likelihood of {}{:.4} each under {} noise, at the likeliest {level}, {:.4}.\n",
            roughly(fitted.exact),
            fitted.log_likelihood,
            fitted.noise,
            fitted.level
        );
    }
    text
}
