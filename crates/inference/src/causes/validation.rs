//! Held-out rows, and how well each account of the data predicts them.

use itertools::Itertools;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde::Serialize;
use strictest_base::{Result, random};
use strictest_observations::Observations;

use super::columns::{Column, cell};
use super::conclusion::HeldOutLoss;
use super::model::Model;
use super::structure::Fitter;
use super::table::Table;
use crate::logistic::Logistic;
use crate::patterns::Patterns;
use crate::tally::Tally;

const FOLDS: usize = 5;
/// Large tables hold out fewer of the folds: about this many cells in all.
const HELD_OUT_CELLS: usize = 100_000;

pub struct Fold {
    held_out: Vec<usize>,
    training: Column,
}

/// A table of one row has a single fold, which holds nothing out.
pub fn folds(table: &Table, seed: u64) -> Vec<Fold> {
    let mut order = (0..table.rows).collect_vec();
    order.shuffle(&mut random::stream(seed, 0));
    let affordable = (FOLDS * HELD_OUT_CELLS).div_ceil(table.rows * table.players());
    let fold = |fold: usize| {
        let is_held_out = |at: &usize| at % FOLDS == fold && table.rows > 1;
        let (held_out, training): (Vec<_>, Vec<_>) = (0..table.rows).partition(is_held_out);
        let rows = |positions: Vec<usize>| positions.into_iter().map(|at| order[at]);
        Fold { held_out: rows(held_out).collect(), training: table.weights_of(rows(training)) }
    };
    (0..FOLDS.min(affordable).min(table.rows)).map(fold).collect()
}

/// One point of the cross-validation curve.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct FactorTrial {
    pub factors: usize,
    pub log_loss: f64,
    /// The mean over the folds.
    pub linked_pairs: f64,
}

pub struct Trial {
    /// By fold.
    pub models: Vec<Model>,
    /// Of each held-out row, fold by fold.
    losses: Vec<f64>,
}

impl Trial {
    pub fn factors(&self) -> usize {
        self.models[0].factors()
    }

    pub fn mean(&self, measure: impl Fn(&Model) -> f64) -> f64 {
        self.models.iter().map(measure).sum::<f64>() / self.models.len() as f64
    }

    /// By how many standard errors this trial's losses are the lower, row for row.
    pub fn advantage_over(&self, other: &Self) -> f64 {
        let gains = || self.losses.iter().zip(&other.losses).map(|(own, other)| other - own);
        let (total, count) = (gains().sum::<f64>(), self.losses.len().max(1) as f64);
        // The floor keeps a handful of equal rows, or a gain of no consequence, from counting.
        total / (gains().map(|gain| (gain - total / count).powi(2)).sum::<f64>() + 1.0).sqrt()
    }
}

pub struct Validation<'a> {
    pub whole: Fitter<'a>,
    pub folds: &'a [Fold],
}

impl Validation<'_> {
    /// `fit` turns a fold's model into another, and gives the losses of all the rows.
    pub fn each_fold(
        &self,
        models: &[Model],
        fit: impl Fn(Fitter, &Model) -> Result<(Model, Column)> + Sync,
    ) -> Result<Trial> {
        let fit = |(fold, model): (&Fold, &Model)| {
            let (model, losses) = fit(Fitter { weights: &fold.training, ..self.whole }, model)?;
            Ok((
                model,
                fold.held_out.iter().map(|&row| f64::from(cell(&losses, row))).collect_vec(),
            ))
        };
        let fits: Vec<_> = self.folds.par_iter().zip(models).map(fit).collect::<Result<_>>()?;
        let (models, losses): (Vec<_>, Vec<_>) = fits.into_iter().unzip();
        Ok(Trial { models, losses: losses.concat() })
    }

    /// The losses of the rival accounts, and of each trial. It needs a held-out action.
    pub fn report(
        &self,
        observations: &Observations,
        (trials, best): (&[Trial], usize),
        seed: u64,
    ) -> Result<Option<(HeldOutLoss, Vec<FactorTrial>)>> {
        let rows = self.folds.iter().flat_map(|fold| &fold.held_out);
        let actions = rows.flat_map(|&row| observations.row(row)).flatten().count() as f64;
        if actions == 0.0 {
            return Ok(None);
        }
        self.whole.progress.begin("comparing with interaction alone", 0);
        let alone = self.each_fold(&trials[best].models, |fitter, model| {
            let mut model = model.without_edges();
            fitter.refit(&mut model, 3).map(|losses| (model, losses))
        })?;
        let mean = |trial: &Trial| trial.losses.iter().sum::<f64>() / actions;
        let losses = HeldOutLoss {
            neither: self.loss_of_shares(observations) / actions,
            common_causes: mean(&alone),
            interaction: self.loss_of_plain_fit(observations, seed)? / actions,
            both: mean(&trials[best]),
        };
        let summary = |trial: &Trial| FactorTrial {
            factors: trial.factors(),
            log_loss: mean(trial),
            linked_pairs: trial.mean(|model| model.edges().len() as f64),
        };
        Ok(Some((losses, trials.iter().map(summary).collect())))
    }

    /// The summed loss of predicting each action by its smoothed share of the training rows.
    fn loss_of_shares(&self, observations: &Observations) -> f64 {
        let (all, mut loss) = (observations.action_counts(), 0.0);
        for fold in self.folds {
            for (all, held) in
                all.iter().zip(observations.select_rows(&fold.held_out).action_counts())
            {
                let training =
                    || all.iter().zip(&held).map(|(all, held)| (all - held) as f64 + 0.5);
                let total: f64 = training().sum();
                let losses = training()
                    .zip(&held)
                    .map(|(count, &held)| held as f64 * libm::log(total / count));
                loss += losses.sum::<f64>();
            }
        }
        loss
    }

    /// The summed loss of the logistic estimator, which knows nothing of common causes.
    fn loss_of_plain_fit(&self, observations: &Observations, seed: u64) -> Result<f64> {
        let patterns = Patterns::new(observations);
        let fold = |fold: &Fold| patterns.fold(fold.held_out.iter().copied());
        let folds = self.folds.iter().map(fold).collect_vec();
        let tuned =
            Logistic::new(&patterns, None)?.tune(&folds, seed, &self.whole.progress.silent())?;
        let by_fold = folds.iter().zip(&tuned.held_out);
        Ok(by_fold.map(|(fold, tallies)| Tally::weighted(tallies, &fold.held_out).loss).sum())
    }
}
