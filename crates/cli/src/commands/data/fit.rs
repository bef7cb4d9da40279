//! The `fit` command.

use std::path::PathBuf;

use strictest::Result;
use strictest::game::formats::Format;
use strictest::inference::{FitOptions, fit};

use super::fit_text;
use crate::context::{Context, DataArguments, is_standard_stream};
use crate::figures::FigureArguments;

pub const EXAMPLES: &str = "Examples:
  strictest fit votes.csv -o game.json
  strictest fit S110_votes.csv -o senate.json --method logistic --min-minority 0.025";

#[derive(clap::Args)]
pub struct Arguments {
    /// Where to save the game; `-` prints it in place of the summary
    #[arg(short, long, value_name = "GAME.json")]
    output: Option<PathBuf>,
    #[command(flatten)]
    data: DataArguments,
    #[command(flatten)]
    options: FitOptions,
    #[command(flatten)]
    figures: FigureArguments,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<()> {
        self.data.check_output(self.output.as_deref())?;
        let options = FitOptions { seed: context.seed, ..self.options };
        let fitted = fit(&self.data.load()?, &options, &context.progress)?;
        context.notes(&fitted.notes);
        match &self.output {
            Some(output) if is_standard_stream(output) => {
                context.stream(|out| Format::Json.write(&fitted.game, out))?;
                return self.figures.save(&fitted, context);
            }
            Some(output) => fitted.game.save(output)?,
            None => context.note("the game is not saved; -o GAME.json saves it"),
        }
        context.show_and_draw(&fitted, || fit_text::text(&fitted), &self.figures)
    }
}
