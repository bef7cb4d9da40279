//! The `influence` command.

use itertools::Itertools;
use strictest::Result;
use strictest::equilibria::{Influence, InfluenceOptions, influence};

use crate::context::{Context, GameArguments};
use crate::row;
use crate::text::{counted, table};

pub const EXAMPLES: &str = "Examples:
  strictest influence stag-hunt --target all:stag
  strictest influence senate.json --target @1
  strictest influence senate.json --target majority:yea";

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    game: GameArguments,
    #[command(flatten)]
    options: InfluenceOptions,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<()> {
        let game = self.game.load(context)?;
        let options = InfluenceOptions { seed: context.seed, ..self.options };
        let found = influence(&game, &options, &context.progress)?;
        context.show(&found, || text(&found, game.player_count()))
    }
}

fn text(found: &Influence, players: usize) -> String {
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
