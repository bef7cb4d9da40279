//! Races the estimators on held-out rows, dropping each one once it is clearly behind.

use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;
use strictest_base::random::subseed;
use strictest_base::{Error, Result};
use strictest_game::Noise;

use crate::Method;
use crate::patterns::{Fold, Patterns};
use crate::search::{Effort, Found, Search};
use crate::tally::{Prediction, Tally, normalise};

/// A gap of this many standard errors ends a contender's race.
const DECISIVE: f64 = 3.5;
/// With fewer held-out rows than this, a standard error is not to be trusted.
const LEAST_ROWS: f64 = 20.0;

/// With more actions than this in all, a search is first sketched, and goes no further if its log
/// loss is this many times the logistic estimator's.
const SKETCHED_ACTIONS: usize = 60;
const OUT_OF_REACH: f64 = 1.3;

/// How one estimator fared on held-out rows.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Contender {
    pub method: Method,
    pub noise: Noise,
    #[serde(flatten)]
    pub prediction: Prediction,
    /// The held-out rows behind these figures: fewer than all if the race was decided early.
    pub rows: usize,
    /// Its log loss less the chosen estimator's, on the same rows, and that gap's standard error.
    pub behind: f64,
    pub standard_error: f64,
}

/// Held-out tallies by fold and pattern, for the first so many folds.
#[derive(Clone, Default)]
pub(crate) struct Record(pub Vec<Vec<Tally>>);

/// The mean gap in log loss between two records, on the folds that both ran.
pub(crate) struct Gap {
    pub mean: f64,
    pub standard_error: f64,
    rows: f64,
}

impl Gap {
    pub fn exceeds(&self, standard_errors: f64) -> bool {
        self.mean > standard_errors * self.standard_error
    }
}

impl Record {
    pub fn prediction(&self, folds: &[Fold]) -> Prediction {
        self.0
            .iter()
            .zip(folds)
            .map(|(tallies, fold)| Tally::weighted(tallies, &fold.held_out))
            .sum::<Tally>()
            .prediction()
    }

    pub fn rows(&self, folds: &[Fold]) -> usize {
        folds
            .iter()
            .take(self.0.len())
            .flat_map(|fold| &fold.held_out)
            .map(|&weight| weight as usize)
            .sum()
    }

    pub fn behind(&self, other: &Self, folds: &[Fold]) -> Gap {
        let (mut rows, mut actions, mut sum, mut squares) = (0.0, 0.0, 0.0, 0.0);
        for ((own, theirs), fold) in self.0.iter().zip(&other.0).zip(folds) {
            for ((own, theirs), &weight) in own.iter().zip(theirs).zip(&fold.held_out) {
                let (weight, gap) = (f64::from(weight), own.loss - theirs.loss);
                rows += weight;
                actions += weight * own.actions;
                sum += weight * gap;
                squares += weight * gap * gap;
            }
        }
        let (actions, spread) = (f64::max(actions, 1.0), squares - sum * sum / f64::max(rows, 1.0));
        Gap { mean: sum / actions, standard_error: spread.max(0.0).sqrt() / actions, rows }
    }

    /// Each player's own frequencies, which is what predicts best when there is no game.
    pub fn independent(patterns: &Patterns, folds: &[Fold]) -> Self {
        let tallies = |fold: &Fold| {
            let mut shares = patterns.sizes.iter().map(|&size| vec![0.5; size]).collect_vec();
            for (row, &weight) in patterns.rows.iter().zip(&fold.training) {
                for (shares, &action) in shares.iter_mut().zip(*row) {
                    action.inspect(|&action| shares[usize::from(action)] += f64::from(weight));
                }
            }
            shares.iter_mut().for_each(|shares| normalise(shares));
            let by_action = shares
                .iter()
                .map(|shares| {
                    (0..shares.len()).map(|action| Tally::of(shares, action)).collect_vec()
                })
                .collect_vec();
            patterns
                .rows
                .iter()
                .map(|row| {
                    row.iter()
                        .zip(&by_action)
                        .filter_map(|(&action, tallies)| Some(tallies[usize::from(action?)]))
                        .sum()
                })
                .collect()
        };
        Self(folds.iter().map(tallies).collect())
    }
}

pub(crate) struct Runner<'a> {
    /// Absent for the logistic estimator, whose record is complete from the start.
    pub search: Option<Search<'a>>,
    pub record: Record,
    /// What the search found in each fold.
    pub found: Vec<Found>,
    is_out: bool,
}

impl<'a> Runner<'a> {
    pub fn finished(record: Record) -> Self {
        Self { search: None, record, found: Vec::new(), is_out: false }
    }

    pub fn searching(search: Search<'a>) -> Self {
        Self { search: Some(search), ..Self::finished(Record::default()) }
    }

    pub fn noise(&self) -> Noise {
        self.search.map_or(Noise::Logit, |search| search.noise)
    }

    fn run_fold(&mut self, fold: &Fold, to_beat: f64, seed: u64) -> Result<()> {
        let Some(search) = self.search.filter(|_| !self.is_out) else { return Ok(()) };
        let trained_on = fold.training.iter().map(|&weight| f64::from(weight)).sum();
        let attempt = |starts: &[Found], effort| {
            let found = search.run(&fold.training, starts, effort, seed)?;
            match fold.tally(search.patterns, |rows| search.tally(&found, trained_on, rows)) {
                Ok(tallies) => Ok(Some((tallies, found))),
                // A game too hard to predict from cannot be the answer.
                Err(Error::Input { .. }) => Ok(None),
                Err(error) => Err(error),
            }
        };
        let is_wide = search.patterns.sizes.iter().sum::<usize>() > SKETCHED_ACTIONS;
        let result = match if is_wide { attempt(&[], Effort::Sketch)? } else { None } {
            Some((tallies, found))
                if Tally::weighted(&tallies, &fold.held_out).prediction().log_loss
                    > OUT_OF_REACH * to_beat =>
            {
                Some((tallies, found))
            }
            sketch => {
                attempt(&Vec::from_iter(sketch.map(|(_, found)| found)), Effort::Trial { to_beat })?
            }
        };
        self.is_out = result.is_none();
        if let Some((tallies, found)) = result {
            self.record.0.push(tallies);
            self.found.push(found);
        }
        Ok(())
    }
}

/// Returns the position of the winner. The first runner wins ties.
pub(crate) fn race(runners: &mut [Runner], folds: &[Fold], seed: u64) -> Result<usize> {
    let finished = runners.iter().filter(|runner| runner.search.is_none());
    let to_beat = finished
        .map(|runner| runner.record.prediction(folds).log_loss)
        .fold(f64::INFINITY, f64::min);
    let mut leader = 0;
    for (index, fold) in folds.iter().enumerate() {
        runners
            .par_iter_mut()
            .try_for_each(|runner| runner.run_fold(fold, to_beat, subseed(seed, index as u64)))?;
        let so_far = &folds[..=index];
        let loss = |position: usize| runners[position].record.prediction(so_far).log_loss;
        leader = runners
            .iter()
            .positions(|runner| !runner.is_out)
            .min_by(|&a, &b| loss(a).total_cmp(&loss(b)))
            .unwrap_or(0);
        let gaps = runners
            .iter()
            .map(|runner| runner.record.behind(&runners[leader].record, so_far))
            .collect_vec();
        for (runner, gap) in runners.iter_mut().zip(gaps) {
            runner.is_out |= gap.rows >= LEAST_ROWS && gap.exceeds(DECISIVE);
        }
        if runners.iter().filter(|runner| !runner.is_out).count() <= 1 {
            break;
        }
    }
    Ok(leader)
}

/// The runners that predicted any rows, the winner first.
pub(crate) fn standings(runners: &[Runner], winner: usize, folds: &[Fold]) -> Vec<Contender> {
    let contender = |runner: &Runner| {
        let gap = runner.record.behind(&runners[winner].record, folds);
        Contender {
            method: if runner.search.is_some() { Method::Search } else { Method::Logistic },
            noise: runner.noise(),
            prediction: runner.record.prediction(folds),
            rows: runner.record.rows(folds),
            behind: gap.mean,
            standard_error: gap.standard_error,
        }
    };
    runners
        .iter()
        .map(contender)
        .filter(|contender| contender.rows > 0)
        .sorted_by(|a, b| a.behind.total_cmp(&b.behind))
        .collect()
}
