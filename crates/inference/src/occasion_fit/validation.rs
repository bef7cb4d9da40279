//! Held-out rows, and how well each model predicts them.

use rayon::prelude::*;
use serde::Serialize;
use strictest_base::Result;

use super::model::OccasionModel;
use super::structure::Fitter;
use crate::prediction::Record;
use crate::resampling::{Fold, Units, enough_folds};

/// One point of the cross-validation curve.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct FactorTrial {
    pub factors: usize,
    pub log_loss: f64,
    /// The mean over the folds.
    pub linked_pairs: f64,
}

#[derive(Clone)]
pub struct CrossFit {
    /// By fold.
    pub models: Vec<OccasionModel>,
    pub record: Record,
}

impl CrossFit {
    pub fn factors(&self) -> usize {
        self.models[0].factors()
    }

    pub fn loss(&self) -> f64 {
        self.record.total().loss
    }

    pub fn mean(&self, measure: impl Fn(&OccasionModel) -> f64) -> f64 {
        self.models.iter().map(measure).sum::<f64>() / self.models.len() as f64
    }

    pub fn summary(&self) -> FactorTrial {
        FactorTrial {
            factors: self.factors(),
            log_loss: self.record.total().prediction().log_loss,
            linked_pairs: self.mean(|model| model.edges().len() as f64),
        }
    }
}

pub struct Validation<'a> {
    pub whole: Fitter<'a>,
    pub folds: Vec<Fold>,
}

impl<'a> Validation<'a> {
    /// A table of one unit has a single fold, which holds nothing out.
    pub fn new(whole: Fitter<'a>, folds: &[Fold]) -> Self {
        let table = whole.table;
        let mut folds = enough_folds(folds, table.rows * table.players()).to_vec();
        if folds.is_empty() {
            folds.push(Fold { training: (0..table.rows).collect(), held_out: Units::of([]) });
        }
        Self { whole, folds }
    }

    /// `fit` improves each fold's model. If there are fewer models than folds, they take turns.
    pub fn trial(
        &self,
        models: &[OccasionModel],
        fit: impl Fn(Fitter, &mut OccasionModel) -> Result<()> + Sync,
    ) -> Result<CrossFit> {
        let table = self.whole.table;
        let fit = |(at, fold): (usize, &Fold)| {
            let (weights, mut model) = (
                &table.weights_of(fold.training.iter().copied()),
                models[at % models.len()].clone(),
            );
            fit(Fitter { weights, ..self.whole }, &mut model)?;
            let predictions = model.predictions(table);
            let held_out = |&row: &usize| predictions.judge(row, &predictions.by_player(row, true));
            let scorecards = fold.held_out.rows().iter().map(held_out).collect();
            Ok((model, scorecards))
        };
        let fits: Vec<_> = self.folds.par_iter().enumerate().map(fit).collect::<Result<_>>()?;
        let (models, scorecards) = fits.into_iter().unzip();
        Ok(CrossFit { models, record: Record(scorecards) })
    }

    /// By how many standard errors the first trial's losses are the lower, row for row.
    pub fn advantage(&self, first: &CrossFit, second: &CrossFit) -> f64 {
        let gap = second.record.behind(&first.record, &self.folds);
        // The floor keeps a handful of equal rows, or a gain of no consequence, from counting.
        gap.total / (gap.variance + 1.0).sqrt()
    }
}
