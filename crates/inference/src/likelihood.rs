//! The likelihood of whole rows under a game, with missing cells summed over.

use itertools::Itertools;
use serde::Serialize;
use strictest_base::{Error, Progress, Result};
use strictest_game::{Game, Noise};
use strictest_observations::Observations;

use crate::model::local::RowProbabilities;
use crate::model::{Equilibria, NoiseModel, align, by_chunks, global};
use crate::patterns::{Patterns, Row};

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Likelihood {
    pub noise: Noise,
    /// The signal or flip probability that makes the rows likeliest.
    pub level: f64,
    /// Nats per row, at that level.
    pub log_likelihood: f64,
    /// False where the game has too many equilibria for an exact sum.
    pub exact: bool,
}

/// Fits the level of global or local noise around the game's equilibria.
pub fn likelihood(
    game: &Game,
    observations: &Observations,
    noise: Noise,
    progress: &Progress,
) -> Result<Likelihood> {
    if noise == Noise::Logit {
        return Err(Error::usage(
            "logit noise gives no likelihood of whole rows; choose global or local",
        ));
    }
    let aligned = align(observations, game)?;
    let patterns = Patterns::new(&aligned);
    let equilibria = Equilibria::new(game, progress)?;
    let limit =
        if noise == Noise::Global { 1.0 - equilibria.census().greatest_signal() } else { 1e-9 };
    let (level, total) =
        equilibria.fit_level(noise, &patterns.rows, &patterns.weights(), limit, progress)?;
    Ok(Likelihood {
        noise,
        level,
        log_likelihood: total / aligned.row_count() as f64,
        exact: equilibria.sums_exactly(noise),
    })
}

impl Equilibria<'_> {
    pub(crate) fn sums_exactly(&self, noise: Noise) -> bool {
        if noise == Noise::Local { self.listed.is_some() } else { self.exact }
    }

    /// The likeliest level at which noise has at least `least_noise` probability, and the summed
    /// log-likelihood there.
    pub(crate) fn fit_level(
        &self,
        noise: Noise,
        rows: &[&Row],
        weights: &[u32],
        least_noise: f64,
        progress: &Progress,
    ) -> Result<(f64, f64)> {
        if noise == Noise::Local {
            return Ok(RowProbabilities::new(self, rows, progress)?.fit_flip(
                self.game.sizes(),
                weights,
                least_noise,
            ));
        }
        let censuses = by_chunks(rows, progress, |rows| global::censuses(self, rows))?;
        let weighted =
            censuses.into_iter().zip(weights.iter().map(|&weight| f64::from(weight))).collect_vec();
        Ok(self.census().fit_signal(&weighted, 1.0 - least_noise))
    }

    /// The log probability of each row.
    pub(crate) fn ln_probabilities(
        &self,
        model: NoiseModel,
        rows: &[&Row],
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        if model.noise == Noise::Local {
            return Ok(RowProbabilities::new(self, rows, progress)?.at(model.level));
        }
        let censuses = by_chunks(rows, progress, |rows| global::censuses(self, rows))?;
        Ok(censuses.iter().map(|row| self.census().ln_probability(row, model.level)).collect())
    }
}
