//! Mixed equilibria as they are reported.

use std::fmt;

use dashu_ratio::RBig;
use itertools::Itertools;
use serde::{Serialize, Serializer};
use strictest_game::Verdict;

#[derive(Clone, Debug, Serialize)]
pub struct MixedEquilibria {
    /// Whether it is proved that `listed` holds every equilibrium, or for
    /// [`MixedMethod::Vertices`] every extreme one.
    pub complete: bool,
    pub method: MixedMethod,
    /// The number of connected sets of equilibria, when the list is complete.
    pub components: Option<usize>,
    /// The pure ones too. Smaller supports come first.
    pub listed: Vec<MixedEquilibrium>,
}

/// The most thorough method that ran.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum MixedMethod {
    /// Vertex enumeration, for games in which at most two players have a real choice.
    Vertices,
    /// A search of every combination of supports.
    Supports,
    /// Only the logit path, beside the pure equilibria.
    Logit,
}

#[derive(Clone, Debug, Serialize)]
pub struct MixedEquilibrium {
    /// By player, then by declared action.
    pub strategies: Vec<Vec<Probability>>,
    pub verdict: Verdict,
    /// Whether every best reply is played.
    pub quasi_strict: bool,
    /// The most that any player gains by deviating, in payoff units.
    pub largest_gain: f64,
    /// Which connected set of equilibria it is in, counting from 1, when the list is complete.
    pub component: Option<usize>,
    /// Whether the principal logit path ends here. False where it was not traced.
    pub logit: bool,
}

/// Serializes as a string such as `"2/7"` when exact, and otherwise as a number.
#[derive(Clone, Debug, PartialEq)]
pub enum Probability {
    Exact(RBig),
    Approximate(f64),
}

impl Probability {
    pub fn to_f64(&self) -> f64 {
        match self {
            Self::Exact(ratio) => ratio.to_f64().value(),
            Self::Approximate(float) => *float,
        }
    }

    pub fn is_zero(&self) -> bool {
        match self {
            Self::Exact(ratio) => ratio.is_zero(),
            Self::Approximate(float) => *float == 0.0,
        }
    }
}

impl fmt::Display for Probability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exact(ratio) => write!(f, "{ratio}"),
            Self::Approximate(float) => float.fmt(f),
        }
    }
}

impl Serialize for Probability {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Exact(ratio) => serializer.collect_str(ratio),
            Self::Approximate(float) => serializer.serialize_f64(*float),
        }
    }
}

/// The actions that are played, with their weights. A long fraction is shown as a decimal.
pub fn describe_strategy(actions: &[String], probabilities: &[Probability]) -> String {
    const LONGEST_FRACTION: usize = 15;
    let played =
        actions.iter().zip(probabilities).filter(|(_, weight)| !weight.is_zero()).collect_vec();
    if let [(action, _)] = played[..] {
        return action.clone();
    }
    let weight = |probability: &Probability| match probability {
        Probability::Exact(ratio) if ratio.to_string().len() <= LONGEST_FRACTION => {
            ratio.to_string()
        }
        _ => strictest_base::rounded(probability.to_f64()),
    };
    played
        .iter()
        .map(|(action, probability)| format!("{action}: {}", weight(probability)))
        .join(",  ")
}

impl MixedEquilibrium {
    /// Each player's strategy in turn.
    pub fn describe(&self, game: &strictest_game::Game) -> String {
        let strategies = self.strategies.iter().enumerate();
        strategies
            .map(|(player, own)| describe_strategy(game.declared_actions(player), own))
            .join("  |  ")
    }

    /// How many actions are played, over all players.
    pub fn support_size(&self) -> usize {
        self.strategies.iter().flatten().filter(|probability| !probability.is_zero()).count()
    }

    pub fn is_pure(&self) -> bool {
        self.support_size() == self.strategies.len()
    }
}
