//! Tracks dealt into folds, on which models are compared by what they did not see.

use itertools::Itertools;
use rand::RngExt;
use rand::seq::SliceRandom;
use rand_distr::StandardNormal;
use rayon::prelude::*;
use strictest_base::random::stream;
use strictest_base::{Progress, Result};
use strictest_dynamics::fitted::Stage;

use crate::panel::Panel;
use crate::play::Track;
use crate::posterior::{Mode, Posterior};
use crate::prior::{Prior, Vector};

pub(crate) const FOLDS: usize = 3;
/// Models are compared on a sample of the tracks that has about this many decisions, times the
/// actions but the first, unless that would be too few tracks.
const MOST_COMPARED: usize = 60_000;
const FEWEST_TRACKS: usize = 48;
/// A fit that is only compared stops when it gains less log-likelihood than this for each such
/// decision. With much more, searches stop at the saddle where all types are alike.
const TOLERANCE: f64 = 3e-5;
/// Searches begin this many of the prior's standard deviations from its mean, so that types differ.
const SCATTER: f64 = 0.4;

pub(crate) struct Folds<'a> {
    pub panel: Panel<'a>,
    /// Each track's unit: its group or, where groups are too few, itself. Unit n is in fold n % 3.
    pub unit_of: Vec<usize>,
    pub are_groups: bool,
    pub is_sample: bool,
    pub decisions: usize,
    units: usize,
}

/// A model's fit without each fold, and each unit's log loss when it was held out.
pub(crate) struct HeldOut {
    pub modes: Vec<Mode>,
    pub losses: Vec<f64>,
}

/// Each track's unit, and whether those are groups.
pub(crate) fn units(tracks: &[&Track]) -> (Vec<usize>, bool) {
    let groups = tracks.iter().map(|track| track.group).sorted().dedup().collect_vec();
    let unit = |(at, track): (usize, &&Track)| match groups.len() >= FOLDS {
        true => groups.partition_point(|&group| group < track.group),
        false => at,
    };
    (tracks.iter().enumerate().map(unit).collect(), groups.len() >= FOLDS)
}

/// The sum of the differences between two models' losses, and its standard error.
pub(crate) fn excess(losses: &[f64], over: &[f64]) -> [f64; 2] {
    let (gaps, count) =
        (losses.iter().zip(over).map(|(own, other)| own - other), losses.len() as f64);
    let sum: f64 = gaps.clone().sum();
    let squares: f64 = gaps.map(|gap| (gap - sum / count).powi(2)).sum();
    [sum, (squares * count / (count - 1.0).max(1.0)).sqrt()]
}

impl<'a> Folds<'a> {
    pub fn new(stage: &'a Stage, all: &[&'a Track], bandit: bool) -> Self {
        let mut tracks = all.to_vec();
        tracks.shuffle(&mut stream(0, 0));
        let mut room = MOST_COMPARED;
        let fit = tracks.iter().take_while(|track| {
            room = room.saturating_sub(track.choices());
            room > 0
        });
        tracks.truncate(fit.count().max(FEWEST_TRACKS));
        let is_sample = tracks.len() < all.len();
        if !is_sample {
            tracks = all.to_vec();
        }
        let (unit_of, are_groups) = units(&tracks);
        Self {
            decisions: tracks.iter().map(|track| track.actions.len()).sum(),
            units: unit_of.iter().max().map_or(0, |last| last + 1),
            panel: Panel::new(stage, tracks, bandit, |at| unit_of[at] % FOLDS),
            unit_of,
            are_groups,
            is_sample,
        }
    }

    /// Each track's weight: 1 if its fold passes the test.
    pub fn weights(&self, test: impl Fn(usize) -> bool) -> Vec<f32> {
        self.unit_of.iter().map(|unit| test(unit % FOLDS).into()).collect()
    }

    /// Each unit's held-out loss, from the loss of each track under a fit without a fold.
    pub fn by_unit(&self, by_fold: &[Vec<f64>]) -> Vec<f64> {
        let mut losses = vec![0.0; self.units];
        self.unit_of
            .iter()
            .enumerate()
            .for_each(|(track, &unit)| losses[unit] += by_fold[unit % FOLDS][track]);
        losses
    }

    pub fn tolerance(&self) -> f64 {
        let size: usize = self.panel.tracks.iter().map(|track| track.choices()).sum();
        (TOLERANCE * size as f64).max(0.1)
    }

    pub fn per_decision(&self, losses: &[f64]) -> f64 {
        losses.iter().sum::<f64>() / self.decisions as f64
    }

    pub fn hold_out(&self, prior: &Prior, seed: u64, progress: &Progress) -> Result<HeldOut> {
        let of_fold = |fold: usize| {
            let mut source = stream(seed, (FOLDS * prior.layout.types + fold) as u64);
            let scatter = if prior.layout.types > 1 { SCATTER } else { 0.0 };
            let start = Vector::from_fn(prior.coordinates(), |_, _| {
                scatter * source.sample::<f64, _>(StandardNormal)
            });
            let (kept, held) = (self.weights(|own| own != fold), self.weights(|own| own == fold));
            let posterior = Posterior { panel: &self.panel, prior, weights: &kept };
            let mode = posterior.mode(start, None, self.tolerance(), &progress.silent())?;
            let losses = Posterior { weights: &held, ..posterior }.losses(&mode.at);
            Ok((mode, losses))
        };
        let (modes, losses): (_, Vec<_>) =
            (0..FOLDS).into_par_iter().map(of_fold).collect::<Result<(Vec<_>, Vec<_>)>>()?;
        Ok(HeldOut { modes, losses: self.by_unit(&losses) })
    }
}
