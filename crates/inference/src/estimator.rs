//! An estimator whose settings are chosen, ready for the rows or any resample of them.

use strictest_base::{Progress, Result};
use strictest_game::{Game, Noise, Player};
use strictest_observations::Observations;

use crate::Method;
use crate::exact::Exact;
use crate::logistic::{Logistic, Penalty};
use crate::patterns::Patterns;
use crate::search::{Effort, Found, Search};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Recipe {
    Logistic { penalty: Penalty, max_parents: Option<usize> },
    Search { noise: Noise, max_parents: Option<usize> },
    Exact { max_parents: Option<usize> },
}

impl Recipe {
    pub fn method(self) -> Method {
        match self {
            Self::Logistic { .. } => Method::Logistic,
            Self::Search { .. } => Method::Search,
            Self::Exact { .. } => Method::Exact,
        }
    }

    pub fn noise(self) -> Noise {
        match self {
            Self::Logistic { .. } => Noise::Logit,
            Self::Search { noise, .. } => noise,
            Self::Exact { .. } => Noise::Global,
        }
    }

    pub fn penalty(self) -> Option<Penalty> {
        if let Self::Logistic { penalty, .. } = self { Some(penalty) } else { None }
    }
}

pub(crate) enum Estimator<'a> {
    Logistic(Logistic<'a>, Penalty),
    Search { patterns: &'a Patterns<'a>, noise: Noise, max_parents: Option<usize> },
    Exact(Exact<'a>),
}

impl<'a> Estimator<'a> {
    pub fn new(patterns: &'a Patterns<'a>, recipe: Recipe) -> Result<Self> {
        Ok(match recipe {
            Recipe::Logistic { penalty, max_parents } => {
                Self::Logistic(Logistic::new(patterns, max_parents)?, penalty)
            }
            Recipe::Search { noise, max_parents } => Self::Search { patterns, noise, max_parents },
            Recipe::Exact { max_parents } => Self::Exact(Exact::new(patterns, max_parents)?),
        })
    }

    /// `starts` are a search's earlier results on some of the same rows.
    pub fn game(
        &self,
        observations: &Observations,
        weights: &[u32],
        starts: &[Found],
        seed: u64,
        progress: &Progress,
    ) -> Result<Game> {
        let terms = match *self {
            Self::Logistic(ref logistic, penalty) => logistic.fit(weights, penalty, progress)?,
            Self::Exact(ref exact) => exact.fit(weights, progress)?,
            Self::Search { patterns, noise, max_parents } => {
                progress.begin("searching for the game", 0);
                let search = Search { patterns, noise, max_parents, progress };
                search.finish(search.run(weights, starts, Effort::Full, seed)?, weights, seed)?
            }
        };
        let players = observations.players().iter();
        Game::new(players.map(|player| Player::new(&player.name, &player.actions)).collect(), terms)
    }
}
