//! The `equilibria` operation: its options, and its result.

use serde::{Deserialize, Serialize};
use strictest_base::{Error, Progress, Result};
use strictest_game::{Action, Game, Payoff};

use crate::budget::validate_seconds;
use crate::pure::{PureEquilibria, pure_equilibria};

pub(crate) const DEFAULT_SECONDS: f64 = 15.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
pub struct EquilibriaOptions {
    /// Count the pure equilibria, and list none unless --limit is given
    #[cfg_attr(feature = "clap", arg(long))]
    pub count: bool,
    /// Estimate the count, even where an exact one is within reach
    #[cfg_attr(feature = "clap", arg(long))]
    pub estimate: bool,
    /// List at most this many pure equilibria [default: 1000]
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub limit: Option<usize>,
    /// Draw this many pure equilibria, uniformly at random
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", default_value_t = 0))]
    pub samples: usize,
    /// Keep only the pure equilibria in which a player plays so (repeatable)
    #[cfg_attr(feature = "clap", arg(long, value_name = "PLAYER=ACTION"))]
    pub given: Vec<String>,
    /// Accept a pure profile at which nobody gains more than this by deviating
    #[cfg_attr(
        feature = "clap",
        arg(long, value_name = "E", default_value = "0", allow_negative_numbers = true)
    )]
    pub epsilon: Payoff,
    /// The time allowed; past it a count is estimated, and a list is cut short
    #[cfg_attr(feature = "clap", arg(long, value_name = "S", default_value_t = DEFAULT_SECONDS))]
    pub seconds: f64,
    /// The seed of estimates and samples.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub seed: u64,
}

impl Default for EquilibriaOptions {
    fn default() -> Self {
        Self {
            count: false,
            estimate: false,
            limit: None,
            samples: 0,
            given: Vec::new(),
            epsilon: Payoff::ZERO,
            seconds: DEFAULT_SECONDS,
            seed: 0,
        }
    }
}

impl EquilibriaOptions {
    pub fn validate(&self) -> Result<()> {
        validate_seconds(self.seconds)
    }

    /// `given` as a partial profile.
    pub fn given_profile(&self, game: &Game) -> Result<Vec<Option<Action>>> {
        let mut given = vec![None; game.player_count()];
        for text in &self.given {
            let (player, action) = game.parse_choice(text)?;
            if given[player].replace(action).is_some_and(|earlier| earlier != action) {
                let name = &game.players()[player].name;
                return Err(Error::usage(format!("--given names two actions for {name:?}")));
            }
        }
        Ok(given)
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Equilibria {
    pub players: Vec<String>,
    pub pure: PureEquilibria,
}

/// Counts and lists a game's pure equilibria, and finds whatever else the options ask for.
pub fn equilibria(
    game: &Game,
    options: &EquilibriaOptions,
    progress: &Progress,
) -> Result<Equilibria> {
    options.validate()?;
    Ok(Equilibria {
        players: game.players().iter().map(|player| player.name.clone()).collect(),
        pure: pure_equilibria(game, options, progress)?,
    })
}
