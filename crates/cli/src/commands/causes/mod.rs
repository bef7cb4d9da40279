//! Commands that tell influence from common cause.

pub mod network_text;
pub mod whatif_text;

use strictest::Result;
use strictest::inference::causes::{NetworkOptions, WhatIfOptions, network, whatif};

use crate::context::{Context, DataArguments};
use crate::figures::FigureArguments;

const NETWORK_EXAMPLES: &str = "Examples:
  strictest network S110_votes.csv
  strictest network entry.csv --covariates size,region --json";

const WHATIF_EXAMPLES: &str = "Examples:
  strictest whatif court.csv --fix Kennedy=liberal
  strictest whatif entry.csv --covariates size --fix Acme=out --fix Bolt=out";

#[derive(clap::Subcommand)]
pub enum Command {
    /// Find blocs, pivotal players, and the edges that common causes don't explain
    #[command(after_help = NETWORK_EXAMPLES)]
    Network {
        #[command(flatten)]
        data: DataArguments,
        #[command(flatten)]
        options: NetworkOptions,
        #[command(flatten)]
        figures: FigureArguments,
    },
    /// Predict how the others would play if a player were fixed, allowing for common causes
    #[command(after_help = WHATIF_EXAMPLES)]
    Whatif {
        #[command(flatten)]
        options: WhatIfOptions,
        #[command(flatten)]
        data: DataArguments,
    },
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Network { data, mut options, figures } => {
                options.seed = context.seed;
                let network = network(&data.load()?, &options, &context.progress)?;
                context.notes(&network.notes);
                context.show_and_draw(&network, || network_text::all(&network), &figures)
            }
            Self::Whatif { data, mut options } => {
                options.network.seed = context.seed;
                let answer = whatif(&data.load()?, &options, &context.progress)?;
                context.notes(&answer.notes);
                context.show(&answer, || whatif_text::all(&answer))
            }
        }
    }
}
