//! The `influence` command.

use itertools::Itertools;
use strictest::dynamics::{LearningOptions, RunOptions};
use strictest::equilibria::{Influence, InfluenceOptions, influence};
use strictest::tipping::{TippingOptions, tipping};
use strictest::{Error, Result};

use crate::commands::learning::tipping_text;
use crate::context::{Context, GameArguments};
use crate::row;
use crate::text::{counted, table};

pub const EXAMPLES: &str = "Examples:
  strictest influence stag-hunt --target all:stag
  strictest influence senate.json --target @1
  strictest influence senate.json --target majority:yea
  strictest influence stag-hunt --target all:stag --tip 0.9";

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    game: GameArguments,
    #[command(flatten)]
    options: InfluenceOptions,
    /// Instead, find few players whose commitment brings learners to the target this often
    #[arg(long, value_name = "PROBABILITY")]
    tip: Option<f64>,
    #[command(flatten)]
    learning: LearningOptions,
    #[command(flatten)]
    runs: RunOptions,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<()> {
        let game = self.game.load(context)?;
        context.notes(game.intervention_caveat().filter(|_| self.game.fix.is_empty()).as_slice());
        if let Some(probability) = self.tip {
            let InfluenceOptions { target, seconds, .. } = self.options;
            let learning = LearningOptions { seed: context.seed, ..self.learning };
            let options =
                TippingOptions { target, probability, seconds, learning, runs: self.runs };
            let found = tipping(&game, &options, &context.progress)?;
            return context.show(&found, || tipping_text(&found, game.player_count()));
        }
        if (self.learning, self.runs) != Default::default() {
            return Err(Error::usage("the flags on learning and runs need --tip"));
        }
        let options = InfluenceOptions { seed: context.seed, ..self.options };
        let found = influence(&game, &options, &context.progress)?;
        context.show(&found, || text(&found, game.player_count()))
    }
}

pub fn text(found: &Influence, players: usize) -> String {
    let outcome = match &found.majority {
        Some(action) => format!("every pure equilibrium has a majority for {action}"),
        None => "the target is the only pure equilibrium".into(),
    };
    if found.fixed.is_empty() {
        return format!("Nobody needs to be fixed: {outcome} already.");
    }
    let standing = if found.smallest {
        "It is proved that no fewer will do.".into()
    } else {
        format!(
            "A greedy search found them, so fewer may do; at least {} must be fixed.",
            found.lower_bound
        )
    };
    let rows = found.fixed.iter().map(|fixed| row![fixed.player, fixed.action]).collect_vec();
    let (size, all) = (found.size, counted(players, "player"));
    format!("With {size} of {all} fixed, {outcome}.\n{standing}\n\n{}", table("ll", &rows))
}
