//! Chooses the penalty by cross-validation, along a warm-started path.

use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;
use strictest_base::random::subseed;
use strictest_base::{Progress, Result};

use super::solver::Coefficients;
use super::{Logistic, Penalty, ROUGH, Tuned};
use crate::patterns::Fold;
use crate::tally::Tally;

/// A penalty, as half-octaves above and below 1.
type Point = (i32, i32);
const LASSO_RANGE: std::ops::RangeInclusive<i32> = -12..=4;
const RIDGE_RANGE: std::ops::RangeInclusive<i32> = -10..=16;
const START: Point = (4, 2);

fn penalty_at((lasso, ridge): Point) -> Penalty {
    let power = |half_octaves: i32| {
        2f64.powi(half_octaves.div_euclid(2)) * [1.0, 1.4][half_octaves.rem_euclid(2) as usize]
    };
    Penalty { lasso: power(lasso), ridge: power(ridge) }
}

/// One point of the cross-validation curve.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct PenaltyTrial {
    #[serde(flatten)]
    pub penalty: Penalty,
    pub log_loss: f64,
}

#[derive(Clone)]
struct Trial {
    point: Point,
    log_loss: f64,
    /// By fold, then by player.
    coefficients: Vec<Coefficients>,
}

impl Logistic<'_> {
    /// Lowers the lasso until held-out loss rises, and then walks downhill in both weights.
    pub fn tune(&self, folds: &[Fold], seed: u64, progress: &Progress) -> Result<Tuned> {
        progress.begin("choosing the penalty", 0);
        let repeats = (1..self.affordable_splits())
            .flat_map(|repeat| self.patterns.folds(folds.len(), subseed(seed, repeat)))
            .collect_vec();
        let jobs = folds.iter().chain(&repeats).cartesian_product(self.choosers()).collect_vec();
        let mut tried: Vec<(Point, f64)> = Vec::new();
        let coefficients = jobs.iter().map(|&(_, player)| self.design.no_edges(player)).collect();
        let mut last = Trial { point: START, log_loss: f64::INFINITY, coefficients };
        let mut best = last.clone();
        // A denser game must earn its place.
        let beats = |trial: &Trial, best: &Trial| trial.log_loss < best.log_loss * (1.0 - 1e-4);

        for lasso in LASSO_RANGE.rev().step_by(2) {
            last = self.try_point((lasso, START.1), last.coefficients, &jobs, progress)?;
            tried.push((last.point, last.log_loss));
            if beats(&last, &best) {
                best = last.clone();
            } else if last.log_loss > best.log_loss * 1.002 {
                break;
            }
        }
        drop(last);
        for stride in [2, 1] {
            let mut moves = [(0, 1), (-1, 1), (1, 0), (-1, 0), (0, -1), (1, -1)];
            let mut next = 0;
            while let Some(&(lasso, ridge)) = moves.get(next) {
                next += 1;
                let point = (best.point.0 + stride * lasso, best.point.1 + stride * ridge);
                if !LASSO_RANGE.contains(&point.0)
                    || !RIDGE_RANGE.contains(&point.1)
                    || tried.iter().any(|&(other, _)| other == point)
                {
                    continue;
                }
                let trial = self.try_point(point, best.coefficients.clone(), &jobs, progress)?;
                tried.push((point, trial.log_loss));
                if beats(&trial, &best) {
                    best = trial;
                    moves[..next].rotate_right(1);
                    next = 0;
                }
            }
        }
        let trials = tried
            .into_iter()
            .map(|(point, log_loss)| PenaltyTrial { penalty: penalty_at(point), log_loss })
            .collect();
        let penalty = penalty_at(best.point);
        Ok(Tuned { penalty, trials, held_out: self.held_out(folds, penalty, best.coefficients) })
    }

    /// In a small table the luck of one split can decide the penalty, and more splits cost little.
    fn affordable_splits(&self) -> u64 {
        let actions: usize = self.patterns.sizes.iter().sum();
        (4_000_000 / (self.patterns.rows.len() * actions * actions)).clamp(1, 8) as u64
    }

    fn try_point(
        &self,
        point: Point,
        mut coefficients: Vec<Coefficients>,
        jobs: &[(&Fold, usize)],
        progress: &Progress,
    ) -> Result<Trial> {
        let held_out = |(&(fold, player), coefficients): (&(&Fold, usize), &mut Coefficients)| {
            progress.check()?;
            let logits =
                self.regress(player, &fold.training, penalty_at(point), ROUGH, coefficients);
            let (response, actions) = self.design.response(player, &fold.held_out, false);
            Ok(Tally {
                loss: logits.loss(self.level, &response),
                hits: 0.0,
                actions: actions.into(),
            })
        };
        let tallies: Vec<Tally> =
            jobs.par_iter().zip(&mut coefficients).map(held_out).collect::<Result<_>>()?;
        Ok(Trial {
            point,
            log_loss: tallies.into_iter().sum::<Tally>().prediction().log_loss,
            coefficients,
        })
    }

    fn held_out(
        &self,
        folds: &[Fold],
        penalty: Penalty,
        mut coefficients: Vec<Coefficients>,
    ) -> Vec<Vec<Tally>> {
        let choosers = self.choosers();
        let mut rest = &mut coefficients[..];
        let by_fold = folds
            .iter()
            .map(|fold| (fold, rest.split_off_mut(..choosers.len()).unwrap_or_default()))
            .collect_vec();
        let tally = |(fold, coefficients): (&Fold, &mut [Coefficients])| {
            let mut tallies = vec![Tally::default(); self.patterns.rows.len()];
            for (&player, coefficients) in choosers.iter().zip(coefficients) {
                let logits = self.regress(player, &fold.training, penalty, ROUGH, coefficients);
                self.tally(player, &logits, fold, &mut tallies);
            }
            tallies
        };
        by_fold.into_par_iter().map(tally).collect()
    }
}
