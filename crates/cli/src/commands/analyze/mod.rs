//! The `analyze` command.

pub mod text;

use std::path::PathBuf;

use strictest::analysis::{AnalyzeOptions, Input, analyze};
use strictest::observations::ReadOptions;
use strictest::{Error, Result};

use crate::context::{Context, is_standard_stream, refuse_overwrite};

pub const EXAMPLES: &str = "Examples:
  strictest analyze stag-hunt
  strictest analyze votes.csv --bootstrap 20 -o game.json";

#[derive(clap::Args)]
pub struct Arguments {
    /// Observations, a game file, `-` for standard input, or a built-in name such as stag-hunt
    #[arg(value_name = "INPUT")]
    source: PathBuf,
    /// Save the game that was analysed
    #[arg(short, long, value_name = "GAME.json")]
    output: Option<PathBuf>,
    #[command(flatten)]
    options: AnalyzeOptions,
    #[command(flatten)]
    reading: ReadOptions,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<()> {
        if let Some(output) = &self.output {
            if is_standard_stream(output) {
                return Err(Error::usage("standard output carries the analysis; name a file"));
            }
            self.reading
                .files_read(&self.source)
                .iter()
                .try_for_each(|input| refuse_overwrite(output, input))?;
        }
        let input = Input::load(&self.source, &self.reading)?;
        let options = AnalyzeOptions { seed: context.seed, ..self.options };
        let analysis = analyze(&input, &options, &context.progress)?;
        context.notes(&analysis.notes);
        if let Some(output) = &self.output {
            analysis.game.save(output)?;
        }
        context.show(&analysis, || text::text(&analysis))
    }
}
