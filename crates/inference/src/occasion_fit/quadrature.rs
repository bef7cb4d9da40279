//! Factors among few players, with no edge, fitted by their exact likelihood.
//!
//! A few actions leave a row's factors uncertain, and far from normal. So the factors are taken to be
//! one of a fixed number of equally likely points, and every sum over them is exact. The points start
//! as a normal sample. They may then move, which gives the heavy tails, mixtures and varying scales
//! that would otherwise look like interaction.

use std::array::from_fn;
use std::sync::LazyLock;

use fearless_simd::dispatch;
use itertools::Itertools;
use strictest_base::{Progress, Result};

use super::algebra::Vector;
use super::choice::Choice;
use super::columns::{Column, cell};
use super::lbfgs::minimise;
use super::model::OccasionModel;
use super::prior::ridge;
use super::table::ChoiceTable;
use crate::numerics::normal_quantile;

pub const POINTS: usize = 128;
pub const MOST_FACTORS: usize = 3;
/// The precision of the normal prior on intercepts and loadings.
const RIDGE: f64 = 0.1;
/// Nats, over all the rows.
const TOLERANCE: f64 = 0.05;
/// Logits are kept within this of the greatest, so that no product of chances underflows.
const LOGIT_RANGE: f64 = 15.0;

/// A number for each point.
type Values = [f64; POINTS];

/// By factor: the normal quantiles, in the order of a Kronecker sequence.
static NORMAL_POINTS: LazyLock<[Values; MOST_FACTORS]> = LazyLock::new(|| {
    [1.0 / POINTS as f64, 0.618_033_988_749_895, std::f64::consts::SQRT_2].map(|step| {
        let share = |point: usize| ((point as f64 + 0.5) * step).fract();
        let rank = |point: usize| (0..POINTS).filter(|&other| share(other) < share(point)).count();
        from_fn(|point| normal_quantile((rank(point) as f64 + 0.5) / POINTS as f64))
    })
});

#[inline(always)]
fn sum(values: &Values) -> f64 {
    let eights = values.as_chunks::<8>().0.iter();
    eights.fold([0.0; 8], |sums, eight| from_fn(|at| sums[at] + eight[at])).iter().sum()
}

fn odds(mut logits: Vec<f64>) -> Vec<f64> {
    let top = logits.iter().copied().fold(f64::MIN, f64::max);
    logits.iter_mut().for_each(|logit| *logit = libm::exp((*logit - top).max(-LOGIT_RANGE)));
    logits
}

/// An action's odds are those that the point gives it, times those that the row's covariates do.
struct Likelihood<'a> {
    table: &'a ChoiceTable,
    /// By player.
    coefficients: Vec<&'a [f64]>,
    /// By player and action.
    point_odds: Vec<Vec<Values>>,
}

/// One row, at every point.
#[derive(Default)]
struct RowAtPoints {
    /// By player and action.
    chances: Vec<Vec<Values>>,
    /// Of the actions that are known.
    likelihoods: Vec<f64>,
}

impl<'a> Likelihood<'a> {
    /// The parameters are each player's coefficients, and then the points factor by factor.
    fn new(table: &'a ChoiceTable, factors: usize, mut parameters: &'a [f64]) -> Self {
        let features = table.known.len() + factors;
        let take =
            |player| parameters.split_off(..features * table.outputs(player)).unwrap_or_default();
        let coefficients = (0..table.players()).map(take).collect_vec();
        let of_player = |player: usize| {
            let (choice, outputs) = (&table.choices[player], table.outputs(player));
            let logits = |feature: usize| {
                let own = coefficients[player][feature * outputs..][..outputs].iter();
                choice.logits(&own.map(|&own| own as f32).collect_vec())
            };
            let starts = logits(0).into_iter().zip(&choice.offsets);
            let mut by_action =
                starts.map(|(own, &offset)| [own + f64::from(offset); POINTS]).collect_vec();
            for (feature, scores) in (table.known.len()..).zip(parameters.as_chunks::<POINTS>().0) {
                for (values, loading) in by_action.iter_mut().zip(logits(feature)) {
                    values.iter_mut().zip(scores).for_each(|(own, score)| *own += loading * score);
                }
            }
            for point in 0..POINTS {
                let top = by_action.iter().fold(f64::MIN, |top, values| top.max(values[point]));
                for own in by_action.iter_mut().map(|values| &mut values[point]) {
                    *own =
                        if *own == top { 1.0 } else { libm::exp((*own - top).max(-LOGIT_RANGE)) };
                }
            }
            by_action
        };
        let point_odds = (0..table.players()).map(of_player).collect();
        Self { table, coefficients, point_odds }
    }

    #[inline(always)]
    fn fill(&self, index: usize, row: &mut RowAtPoints) {
        let (table, is_first) = (self.table, row.chances.is_empty());
        if is_first {
            row.chances.clone_from(&self.point_odds);
        }
        let mut likelihoods = [1.0; POINTS];
        for (player, (choice, chances)) in table.choices.iter().zip(&mut row.chances).enumerate() {
            if is_first || table.known.len() > 1 {
                let linear_predictor = |output: usize| {
                    let slopes =
                        self.coefficients[player][output..].iter().step_by(choice.outputs());
                    let features = table.known.iter().zip(slopes).skip(1);
                    features.map(|(feature, &slope)| cell(feature, index) * slope as f32).sum()
                };
                let linear_predictors: Vec<f32> =
                    (0..choice.outputs()).map(linear_predictor).collect();
                let row_odds = odds(choice.logits(&linear_predictors));
                let mut total = [0.0; POINTS];
                for (own, odds) in self.point_odds[player].iter().zip(&row_odds) {
                    total.iter_mut().zip(own).for_each(|(total, own)| *total += own * odds);
                }
                total.iter_mut().for_each(|total| *total = total.recip());
                for ((chances, own), odds) in
                    chances.iter_mut().zip(&self.point_odds[player]).zip(&row_odds)
                {
                    for point in 0..POINTS {
                        chances[point] = own[point] * odds * total[point];
                    }
                }
            }
            if let Some(action) = choice.actions[index] {
                let played = &chances[usize::from(action)];
                likelihoods.iter_mut().zip(played).for_each(|(all, own)| *all *= own);
            }
        }
        likelihoods[..].clone_into(&mut row.likelihoods);
    }

    /// The negative log-likelihood of these rows, each with its weight, and its gradient.
    fn loss(&self, rows: &[(usize, f64)], points: &[f64]) -> (f64, Vector) {
        let (table, mut row, mut loss) = (self.table, RowAtPoints::default(), 0.0);
        let mut gradients = self.coefficients.iter().map(|own| vec![0.0; own.len()]).collect_vec();
        // By player and action: the gradient along its logit at each point.
        let zeros = |choice: &Choice| vec![[0.0; POINTS]; choice.size()];
        let mut residuals = table.choices.iter().map(zeros).collect_vec();
        dispatch!(table.columns.level, _simd => for &(index, weight) in rows {
            self.fill(index, &mut row);
            let mut posterior: Values = from_fn(|point| row.likelihoods[point]);
            let total = sum(&posterior).max(f64::MIN_POSITIVE * 1e20);
            loss -= weight * libm::log(total);
            posterior.iter_mut().for_each(|own| *own *= weight / total);
            for (player, choice) in table.choices.iter().enumerate() {
                let Some(played) = choice.actions[index] else { continue };
                for (action, sums) in residuals[player].iter_mut().enumerate() {
                    let (chances, taken) = (&row.chances[player][action], f64::from(action == usize::from(played)));
                    let mut own = [0.0; POINTS];
                    for point in 0..POINTS {
                        own[point] = posterior[point] * (chances[point] - taken);
                        sums[point] += own[point];
                    }
                    if table.known.len() > 1 {
                        let (residual, mut slopes) = (sum(&own), gradients[player].iter_mut().skip(choice.outputs()));
                        for feature in &table.known[1..] {
                            let part = residual * f64::from(cell(feature, index));
                            for (contrast, slope) in choice.contrasts.iter().zip(&mut slopes) {
                                *slope += part * f64::from(contrast[action]);
                            }
                        }
                    }
                }
            }
        });
        let mut along_points = vec![0.0; points.len()];
        for (player, choice) in table.choices.iter().enumerate() {
            for (output, contrast) in choice.contrasts.iter().enumerate() {
                let mut own = [0.0; POINTS];
                for (sums, &part) in residuals[player].iter().zip(contrast) {
                    own.iter_mut().zip(sums).for_each(|(own, sum)| *own += sum * f64::from(part));
                }
                gradients[player][output] = sum(&own);
                let factors = points
                    .as_chunks::<POINTS>()
                    .0
                    .iter()
                    .zip(along_points.as_chunks_mut::<POINTS>().0);
                for (feature, (scores, along)) in (table.known.len()..).zip(factors) {
                    let at = feature * choice.outputs() + output;
                    gradients[player][at] = sum(&from_fn(|point| own[point] * scores[point]));
                    let loading = self.coefficients[player][at];
                    along.iter_mut().zip(own).for_each(|(along, own)| *along += own * loading);
                }
            }
        }
        (loss, gradients.into_iter().flatten().chain(along_points).collect_vec().into())
    }
}

impl OccasionModel {
    fn parameters(&self) -> Vector {
        let coefficients = self.rules.iter().flat_map(|rule| &rule.total).map(|&own| own.into());
        let point = |(factor, point): (usize, usize)| {
            let own = self.points.get(point).and_then(|scores| scores.get(factor));
            own.copied().unwrap_or(NORMAL_POINTS[factor][point])
        };
        let points = (0..self.factors()).cartesian_product(0..POINTS).map(point);
        coefficients.chain(points).collect_vec().into()
    }

    /// Fits a model with no edge. Each point is held to its normal place with the precision `rigidity`.
    pub fn fit_points(
        &mut self,
        table: &ChoiceTable,
        weights: &Column,
        rigidity: f64,
        progress: &Progress,
    ) -> Result<()> {
        let (factors, rows) = (self.factors(), distinct_rows(table, weights));
        let (count, start) =
            (rows.iter().map(|(_, weight)| weight).sum::<f64>(), self.parameters());
        let ridges = table.roles().map(ridge);
        let ridges = [RIDGE].into_iter().chain(ridges).chain(vec![RIDGE; factors]).collect_vec();
        let of_player =
            |player| ridges.iter().flat_map(move |&own| vec![own; table.outputs(player)]);
        let split = start.len() - factors * POINTS;
        let ridges =
            (0..table.players()).flat_map(of_player).chain(vec![rigidity; factors * POINTS]);
        let ridges = Vector::from(ridges.collect_vec());
        let means = Vector::from_fn(start.len(), |at, _| {
            at.checked_sub(split).map_or(0.0, |at| NORMAL_POINTS[at / POINTS][at % POINTS])
        });
        // Roughly what the rows tell of a coefficient, and of a point.
        let information = |at: usize| count * if at < split { 0.1 } else { 1.0 / POINTS as f64 };
        let variances =
            Vector::from_fn(start.len(), |at, _| (ridges[at] + information(at)).recip());
        let found = minimise(start, &variances, TOLERANCE, |at| {
            progress.check()?;
            let likelihood = Likelihood::new(table, factors, at.as_slice());
            let (loss, gradient) = likelihood.loss(&rows, &at.as_slice()[split..]);
            let drag = (at - &means).component_mul(&ridges);
            Ok((loss + 0.5 * drag.dot(&(at - &means)), gradient + drag))
        })?;
        let mut values = found.iter();
        for rule in &mut self.rules {
            rule.total.iter_mut().zip(&mut values).for_each(|(own, &value)| *own = value as f32);
            rule.direct.clone_from(&rule.total);
        }
        let scores =
            |point: usize| (0..factors).map(|at| found[split + at * POINTS + point]).collect();
        self.points = (0..POINTS).map(scores).collect();
        Ok(())
    }

    /// Passes each row through `visit`, with each point's likelihood and each action's chance there.
    pub fn each_row_at_points(
        &self,
        table: &ChoiceTable,
        mut visit: impl FnMut(usize, &[f64], &[Vec<Values>]),
    ) {
        let parameters = self.parameters();
        let likelihood = Likelihood::new(table, self.factors(), parameters.as_slice());
        let mut row = RowAtPoints::default();
        dispatch!(table.columns.level, _simd => for index in 0..table.rows {
            likelihood.fill(index, &mut row);
            visit(index, &row.likelihoods, &row.chances);
        });
    }

    /// By player: the linear predictors of its action, given the rest of the row.
    pub fn predict_at_points(&self, table: &ChoiceTable) -> Vec<Vec<Column>> {
        let mut values =
            table.choices.iter().map(|own| vec![Vec::new(); own.outputs()]).collect_vec();
        self.each_row_at_points(table, |index, likelihoods, chances| {
            for ((choice, chances), values) in table.choices.iter().zip(chances).zip(&mut values) {
                let own =
                    choice.actions[index].map_or(&[1.0; POINTS], |at| &chances[usize::from(at)]);
                let others: Values = from_fn(|point| likelihoods[point] / own[point]);
                let logit = |chances: &Values| {
                    libm::log(sum(&from_fn(|at| others[at] * chances[at])).max(f64::MIN_POSITIVE))
                };
                let found = choice.coordinates(&chances.iter().map(logit).collect_vec());
                values.iter_mut().zip(found).for_each(|(values, own)| values.push(own));
            }
        });
        let columns =
            |own: Vec<Vec<f32>>| own.into_iter().map(|own| table.columns.of(own)).collect();
        values.into_iter().map(columns).collect()
    }
}

/// One row of each kind that has weight, with the weight of them all.
fn distinct_rows(table: &ChoiceTable, weights: &Column) -> Vec<(usize, f64)> {
    let key = |&row: &usize| {
        let features = table.known.iter().map(|feature| cell(feature, row).to_bits());
        (
            table.choices.iter().map(|choice| choice.actions[row]).collect_vec(),
            features.collect_vec(),
        )
    };
    let kinds = (0..table.rows).filter(|&row| cell(weights, row) > 0.0).into_group_map_by(key);
    let weight = |rows: &[usize]| rows.iter().map(|&row| f64::from(cell(weights, row))).sum();
    kinds.into_values().sorted().map(|rows| (rows[0], weight(&rows))).collect()
}
