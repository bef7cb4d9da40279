//! Carries the fit's own uncertainty into the basins, by running learners on each resample's game.

use std::collections::HashMap;

use itertools::Itertools;

use super::outcomes::ends;
use super::{Analysis, AnalyzeOptions, Intervals};
use crate::dynamics::basins;
use crate::game::Action;
use crate::inference::{Fit, bootstrap};
use crate::observations::Observations;
use crate::{Game, Progress, Result};

const MOST_RUNS: usize = 512;

impl Analysis {
    pub(super) fn resample(
        &mut self,
        observations: &Observations,
        fit: &mut Fit,
        options: &AnalyzeOptions,
        progress: &Progress,
    ) -> Result<()> {
        let main = self.outcomes.iter().map(|outcome| outcome.profile.clone()).collect_vec();
        let watched = ends(&self.basins).map(|(profile, _)| profile).chain(&main).cloned().unique();
        let positions: HashMap<Vec<Action>, usize> = watched.zip(0..).collect();
        let runs = self.basins.runs.min(MOST_RUNS);
        let learn = |game: &Game, seed: u64| {
            let mut wanted = options.basins.clone();
            (wanted.learning.seed, wanted.precision) = (seed, None);
            // A file of starts sets the number of runs itself.
            if wanted.runs.file().is_none() {
                wanted.runs.runs = Some(runs);
            }
            let found = basins(game, &wanted, &progress.silent())?;
            let shares =
                ends(&found).filter_map(|(profile, share)| Some((*positions.get(profile)?, share)));
            Ok((shares.collect::<HashMap<_, _>>(), found.unsettled))
        };
        let draws = bootstrap(observations, fit, &main, &options.fit, progress, learn)?;

        let shares_of = |profile: &Vec<Action>| {
            let position = positions[profile];
            draws.iter().map(move |(shares, _)| shares.get(&position).copied().unwrap_or(0.0))
        };
        for basin in &mut self.basins.basins {
            widen(&mut basin.interval, shares_of(&basin.profile));
        }
        for outcome in &mut self.outcomes {
            widen(&mut outcome.learners.interval, shares_of(&outcome.profile));
        }
        widen(&mut self.basins.unsettled_interval, draws.iter().map(|&(_, unsettled)| unsettled));
        self.intervals = Intervals::Bootstrap;
        Ok(())
    }
}

/// Stretches the interval over the middle 95% of the shares.
fn widen([low, high]: &mut [f64; 2], shares: impl Iterator<Item = f64>) {
    let shares = shares.sorted_by(f64::total_cmp).collect_vec();
    let tail = shares.len() / 40;
    (*low, *high) = (low.min(shares[tail]), high.max(shares[shares.len() - 1 - tail]));
}
