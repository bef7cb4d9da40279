//! Predicts a row from the fitted occasions that it resembles.
//!
//! Many factors are far from normal: the same motion comes back, and the same few dissent. So the fitted
//! occasions serve as a second prior. Each is weighted by its likelihood of the row's other actions,
//! raised to a power below 1, as a motion seldom comes back unchanged.

use fearless_simd::dispatch;
use itertools::{Itertools, iproduct};
use rayon::prelude::*;
use strictest_game::occasions::Precedence;
use strictest_vectors::blocks::exp;

use super::choice::Choice;
use super::columns::{Column, Columns, cells};
use super::model::{LogitRule, OccasionModel};
use super::table::ChoiceTable;
use crate::numerics::{normalise, softmax, spread};
use crate::prediction::Record;
use crate::resampling::Fold;

const MOST_PRECEDENTS: usize = 2048;
/// What held-out rows choose among.
const POWERS: [f64; 3] = [0.3, 0.5, 0.8];
const SHARES: [f64; 5] = [0.2, 0.35, 0.5, 0.65, 0.8];
/// No precedent rules an action out by more than this many nats.
const LEAST_LOG_CHANCE: f64 = -15.0;

/// Its columns have a value for each precedent.
pub struct Precedents {
    columns: Columns,
    /// Zero, but far below any likelihood in the padding.
    start: Column,
    /// By player and action: its chance, the log of its tempered chance, and the inverse of that chance.
    chances: Vec<Vec<Column>>,
    logs: Vec<Vec<Column>>,
    inverses: Vec<Vec<Column>>,
    /// By player: whether it has no edge. A precedent knows nothing of edges.
    is_alone: Vec<bool>,
}

impl Precedents {
    /// `scores` has the factors of each fitted occasion. The table must have no covariate.
    pub fn new(table: &ChoiceTable, model: &OccasionModel, scores: &[&[f64]], power: f64) -> Self {
        let scores =
            spread(scores.len(), MOST_PRECEDENTS).into_iter().map(|at| scores[at]).collect_vec();
        let columns = Columns::new(scores.len());
        let factor = |at: usize| columns.of(scores.iter().map(|own| own[at] as f32));
        let features = std::iter::once(columns.filled(1.0)).chain((0..model.factors()).map(factor));
        let features = features.collect_vec();
        let of_player = |(choice, rule): (&Choice, &LogitRule)| {
            let predictors =
                columns.combine(&features.iter().collect_vec(), &rule.total, choice.outputs());
            let (mut by_action, mut chances) = (vec![Vec::new(); choice.size()], Vec::new());
            for row in 0..scores.len() {
                choice.logits_in_row(&predictors, row, &mut chances);
                softmax(&mut chances);
                let logs = chances.iter().map(|&own| libm::log(own).max(LEAST_LOG_CHANCE));
                by_action.iter_mut().zip(logs).for_each(|(all, own)| all.push(own));
            }
            let each = |value: &dyn Fn(f64) -> f32| {
                by_action
                    .iter()
                    .map(|logs| columns.of(logs.iter().map(|&own| value(own))))
                    .collect_vec()
            };
            let logs = each(&|own| (power * own) as f32);
            (
                each(&|own| libm::expf(own as f32)),
                (logs, each(&|own| libm::expf(-(power * own) as f32))),
            )
        };
        let (chances, (logs, inverses)) =
            table.choices.par_iter().zip(&model.rules).map(of_player).collect();
        let start = columns.of((0..).map(|at| if at < scores.len() { 0.0 } else { -1e20 }));
        let is_alone = model.rules.iter().map(|rule| rule.parents.is_empty()).collect();
        Self { columns, start, chances, logs, inverses, is_alone }
    }

    /// By player: its chances given the rest of the row, unless it has an edge.
    pub fn predict(&self, table: &ChoiceTable, row: usize) -> Vec<Option<Vec<f64>>> {
        let columns = self.columns;
        let played = table.choices.iter().map(|choice| choice.actions[row].map(usize::from));
        let logs = played.clone().zip(&self.logs).filter_map(|(action, logs)| Some(&logs[action?]));
        let logs = logs.chain([&self.start]).collect_vec();
        let mut weights = columns.combine(&logs, &vec![1.0; logs.len()], 1).remove(0);
        let top = cells(&weights).fold(f32::MIN, f32::max);
        dispatch!(columns.level, simd => for block in &mut weights {
            block.store(exp(simd, block.load(simd) - top));
        });
        let of_player = |(player, action): (usize, Option<usize>)| {
            self.is_alone[player].then(|| {
                let others =
                    action.map(|own| columns.product(&weights, &self.inverses[player][own]));
                let weights = others.as_ref().unwrap_or(&weights);
                let chances = self.chances[player].iter().map(|own| columns.dot(weights, own));
                let mut chances = chances.collect_vec();
                normalise(&mut chances);
                chances
            })
        };
        played.enumerate().map(of_player).collect()
    }
}

/// How well each fold's model predicts its held-out rows with this power, and each of these shares.
fn records(
    table: &ChoiceTable,
    models: &[OccasionModel],
    folds: &[Fold],
    power: f64,
    shares: &[f64],
) -> Vec<Record> {
    let mut records = vec![Record::default(); shares.len()];
    for (model, fold) in models.iter().zip(folds) {
        let (scores, predictions) = (model.scores(table, None), model.predictions(table));
        let fitted = fold.training.iter().sorted().map(|&row| &scores[row][..]).collect_vec();
        let precedents = Precedents::new(table, model, &fitted, power);
        let of_row = |&row: &usize| {
            let (own, theirs) = (predictions.by_player(row, true), precedents.predict(table, row));
            let mixed = |&share: &f64| predictions.judge(row, &mix(own.clone(), &theirs, share));
            shares.iter().map(mixed).collect_vec()
        };
        let by_row: Vec<_> = fold.held_out.rows().par_iter().map(of_row).collect();
        for (at, record) in records.iter_mut().enumerate() {
            record.0.push(by_row.iter().map(|own| own[at]).collect());
        }
    }
    records
}

/// The record of the folds' models with this use of precedents.
pub fn record(
    table: &ChoiceTable,
    models: &[OccasionModel],
    folds: &[Fold],
    precedence: Precedence,
) -> Record {
    records(table, models, folds, precedence.power, &[precedence.share]).remove(0)
}

/// The use of precedents that predicts the held-out rows best, and its record.
pub fn tune(
    table: &ChoiceTable,
    models: &[OccasionModel],
    folds: &[Fold],
) -> Option<(Precedence, Record)> {
    let settings = iproduct!(POWERS, SHARES).map(|(power, share)| Precedence { share, power });
    let tried = POWERS.into_iter().flat_map(|power| records(table, models, folds, power, &SHARES));
    settings.zip(tried).min_by(|a, b| a.1.total().loss.total_cmp(&b.1.total().loss))
}

/// Gives the precedents this share in each player's chances.
pub fn mix(
    mut chances: Vec<Vec<f64>>,
    precedents: &[Option<Vec<f64>>],
    share: f64,
) -> Vec<Vec<f64>> {
    for (own, theirs) in chances.iter_mut().zip(precedents) {
        own.iter_mut()
            .zip(theirs.iter().flatten())
            .for_each(|(own, theirs)| *own += share * (theirs - *own));
    }
    chances
}
