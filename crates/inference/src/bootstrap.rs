//! How much of a fitted game comes back when the rows are resampled.

use itertools::Itertools;
use rand::RngExt;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;
use strictest_base::random::{stream, subseed};
use strictest_base::{Action, Progress, Result};
use strictest_game::{Game, Verdict};
use strictest_observations::Observations;

use crate::estimator::Estimator;
use crate::patterns::Patterns;
use crate::{Fit, FitOptions, edges};

pub const MAX_RESAMPLES: usize = 10_000;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Bootstrap {
    pub resamples: usize,
    /// The main equilibria. Each edge's support is on the edge.
    pub equilibria: Vec<Support>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Support {
    pub actions: Vec<String>,
    /// Whether it is strict in the game fitted to all the rows.
    pub strict: bool,
    /// The share of resamples in whose game it is an equilibrium, and a strict one.
    pub support: f64,
    pub strict_support: f64,
}

/// Refits `options.bootstrap` resamples by the estimator and penalty that `fit` chose, and writes
/// the support of its edges and of `equilibria` into it. Returns what `measure` makes of each
/// resample's game and seed.
pub fn bootstrap<T: Send>(
    observations: &Observations,
    fit: &mut Fit,
    equilibria: &[Vec<Action>],
    options: &FitOptions,
    progress: &Progress,
    measure: impl Fn(&Game, u64) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let (patterns, rows, resamples) =
        (Patterns::new(observations), observations.row_count(), options.bootstrap);
    let estimator = Estimator::new(&patterns, fit.recipe)?;
    let positions: FxHashMap<_, _> = fit
        .edges
        .iter()
        .enumerate()
        .map(|(position, edge)| ((&edge.player[..], &edge.parent[..]), position))
        .collect();
    let resample = |index: usize| {
        let seed = subseed(options.seed, 1 << 32 | index as u64);
        let mut random = stream(seed, 2);
        let weights = patterns.weights_of((0..rows).map(|_| random.random_range(0..rows)));
        let game = estimator.game(observations, &weights, &[], seed, &progress.silent())?;
        let mut has_edge = vec![false; positions.len()];
        for edge in edges(&game) {
            positions
                .get(&(&edge.player[..], &edge.parent[..]))
                .inspect(|&&position| has_edge[position] = true);
        }
        let verdicts = equilibria.iter().map(|profile| game.verdict(profile)).collect_vec();
        let measured = measure(&game, seed)?;
        progress.advance(1).map(|()| (has_edge, verdicts, measured))
    };
    progress.begin("refitting resamples", resamples as u64);
    // A few at a time, as a thread that waits inside one resample would otherwise start another.
    let mut draws = Vec::new();
    for batch in (0..resamples).collect_vec().chunks(4 * rayon::current_num_threads()) {
        draws.extend(batch.par_iter().copied().map(resample).collect::<Result<Vec<_>>>()?);
    }

    let share = |count: usize| count as f64 / resamples as f64;
    for (position, edge) in fit.edges.iter_mut().enumerate() {
        edge.support =
            Some(share(draws.iter().filter(|(has_edge, ..)| has_edge[position]).count()));
    }
    let support = |(position, profile): (usize, &Vec<Action>)| {
        let verdicts = || draws.iter().filter_map(|(_, verdicts, _)| verdicts[position]);
        Support {
            actions: fit.game.labels(profile),
            strict: fit.game.verdict(profile) == Some(Verdict::Stable),
            support: share(verdicts().count()),
            strict_support: share(verdicts().filter(|&verdict| verdict == Verdict::Stable).count()),
        }
    };
    fit.bootstrap = Some(Bootstrap {
        resamples,
        equilibria: equilibria.iter().enumerate().map(support).collect(),
    });
    Ok(draws.into_iter().map(|(.., measured)| measured).collect())
}
