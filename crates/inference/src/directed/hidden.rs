//! Hidden causes that move many players at once, each an autoregression of unit variance.
//!
//! Given the past, the players of one round act independently unless such a cause moves them. So their
//! residuals show it, and an extended Kalman filter follows it. A player's scores use every earlier
//! round and the others' actions in this one, and never the action that they are to predict.

use itertools::Itertools;
use strictest_vectors::blocks::WIDTH;

use super::model::DirectedModel;
use super::timeline::Timeline;
use crate::numerics::{peak, softmax};
use crate::occasion_fit::algebra::{Matrix, Vector, cholesky, leading_eigenvectors};
use crate::occasion_fit::columns::Column;
use crate::occasion_fit::table::ChoiceTable;

/// Residuals are compared round by round, and also under this discount, which shows a slow cause better.
const SLOW: f32 = 0.9;
/// Where a new factor starts: its typical loading, and its correlation from one round to the next.
const FIRST_LOADING: f64 = 0.25;
const FIRST_PERSISTENCE: f64 = 0.8;
const MOST_PERSISTENCE: f64 = 0.999;
/// A score stays within this many standard deviations, as one Newton step can overshoot.
const FARTHEST: f64 = 4.0;
/// Persistence is fitted to at most this many rows.
const MOST_ROWS: usize = 50_000;

pub struct Factors {
    pub persistences: Vec<f64>,
    /// By player, as a matrix of factors by outputs: what the filter takes the loadings to be.
    pub loadings: Vec<Matrix>,
    /// By player and factor.
    pub scores: Vec<Vec<Column>>,
}

/// The pattern in which the players' residuals move together most.
pub struct Direction {
    /// About the sum of the squared z-scores that a factor along it would get.
    pub evidence: f64,
    /// By player and then output, with a norm of 1.
    vector: Vector,
}

/// What one round says of one factor, were the others known.
#[derive(Clone, Copy)]
struct Reading {
    value: f64,
    precision: f64,
    is_first: bool,
}

/// The evidence that a factor needs. Noise alone gives about four for each loading.
pub fn needed_evidence(table: &ChoiceTable) -> f64 {
    (15 + 6 * (0..table.players()).map(|player| table.outputs(player)).sum::<usize>()) as f64
}

/// `residuals` are by player and output.
pub fn leading_direction(timeline: &Timeline, residuals: &[Vec<Column>]) -> Option<Direction> {
    let (table, columns) = (&timeline.table, timeline.table.columns);
    let owners = residuals.iter().enumerate().flat_map(|(player, own)| vec![player; own.len()]);
    let (owners, size) = (owners.collect_vec(), residuals.iter().flatten().count());
    let under = |keep: f32| {
        let sums =
            residuals.iter().flatten().map(|own| timeline.discounted(own, keep)).collect_vec();
        let sums = sums.iter().collect_vec();
        let products = columns.cross(&sums, &sums, true);
        let product = |a: usize, b: usize| f64::from(products[a * size + b]);
        // Sums that overlap are worth fewer independent rows.
        let rows = table.rows as f64 / f64::from(2.0 * timeline.span(keep * keep) - 1.0);
        let z_scores = Matrix::from_fn(size, size, |a, b| match owners[a] == owners[b] {
            true => 0.0,
            false => product(a, b) * (rows / (product(a, a) * product(b, b)).max(1e-30)).sqrt(),
        });
        let (value, vector) = leading_eigenvectors(&z_scores, 1).pop()?;
        Some(Direction { evidence: value * value, vector })
    };
    [0.0, SLOW].into_iter().filter_map(under).max_by(|a, b| a.evidence.total_cmp(&b.evidence))
}

impl Factors {
    pub fn none(table: &ChoiceTable) -> Self {
        let loadings = (0..table.players()).map(|at| Matrix::zeros(0, table.outputs(at))).collect();
        Self { persistences: Vec::new(), loadings, scores: vec![Vec::new(); table.players()] }
    }

    pub fn count(&self) -> usize {
        self.persistences.len()
    }
}

impl DirectedModel<'_> {
    /// Its scores are zero until the next [`filter`](Self::filter).
    pub fn add_factor(&mut self, Direction { vector, .. }: &Direction) {
        let (table, count) = (&self.timeline.table, self.factors.count());
        let mut parts =
            vector.iter().map(|part| part * FIRST_LOADING * (vector.len() as f64).sqrt());
        for player in 0..table.players() {
            let at = self.positions(player, self.factor_features(player)).end;
            let own = parts.by_ref().take(table.outputs(player)).collect_vec();
            self.rules[player].coefficients.splice(at..at, own.iter().map(|&part| part as f32));
            let loadings = &mut self.factors.loadings[player];
            loadings.resize_vertically_mut(count + 1, 0.0);
            loadings.row_mut(count).copy_from_slice(&own);
            self.factors.scores[player].push(table.columns.filled(0.0));
        }
        self.factors.persistences.push(FIRST_PERSISTENCE);
    }

    pub fn remove_factor(&mut self, factor: usize) {
        for player in 0..self.rules.len() {
            let feature = self.factor_features(player).start + factor;
            let positions = self.positions(player, feature..feature + 1);
            self.rules[player].coefficients.drain(positions);
            self.factors.loadings[player] =
                self.factors.loadings[player].clone().remove_row(factor);
            self.factors.scores[player].remove(factor);
        }
        self.factors.persistences.remove(factor);
    }

    /// Finds the scores afresh. `rest` has each player's linear predictors without the factors.
    pub fn filter(&mut self, rest: &[Vec<Column>]) {
        let (timeline, count) = (self.timeline, self.factors.count());
        let table = &timeline.table;
        for player in 0..table.players() {
            let fitted = &self.rules[player].coefficients;
            let fitted = &fitted[self.positions(player, self.factor_features(player))];
            let fitted = fitted.iter().map(|&own| f64::from(own));
            let fitted = Matrix::from_row_iterator(count, table.outputs(player), fitted);
            // Loadings that are too small give scores that are too, and so a fit that is too large.
            self.factors.loadings[player] = (&self.factors.loadings[player] + fitted) / 2.0;
        }
        let (readings, squares) = self.factors.follow(timeline, rest);
        let root = cholesky(&squares).l().transpose();
        self.factors.loadings.iter_mut().for_each(|own| *own = &root * &*own);
        self.factors.persistences = readings.iter().map(|own| likeliest_persistence(own)).collect();
    }
}

impl Factors {
    /// Sets the scores. Returns each factor's readings, and the factors' mean second moments.
    fn follow(&mut self, timeline: &Timeline, rest: &[Vec<Column>]) -> (Vec<Vec<Reading>>, Matrix) {
        let (table, count) = (&timeline.table, self.count());
        let by_action = |player: usize| {
            let choice = &table.choices[player];
            let part = |output: usize, action: usize| f64::from(choice.contrasts[output][action]);
            &self.loadings[player] * Matrix::from_fn(choice.outputs(), choice.size(), part)
        };
        let (choosers, kept) = (table.choosers(), Vector::from(self.persistences.clone()));
        let loadings = choosers.iter().map(|&player| by_action(player)).collect_vec();
        let (identity, both_kept) = (Matrix::identity(count, count), &kept * kept.transpose());
        let (mut readings, mut squares) = (vec![Vec::new(); count], Matrix::zeros(count, count));
        let (mut gradients, mut chances) = (Matrix::zeros(count, choosers.len()), Vec::new());
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        for rows in &timeline.histories {
            let (mut mean, mut covariance) = (Vector::zeros(count), identity.clone());
            for row in rows.clone() {
                let mut information = Matrix::zeros(count, count);
                gradients.fill(0.0);
                let own_gradients = gradients.as_mut_slice().chunks_exact_mut(count);
                for ((&player, loadings), gradient) in
                    choosers.iter().zip(&loadings).zip(own_gradients)
                {
                    let (choice, loadings) = (&table.choices[player], loadings.as_slice());
                    let Some(played) = choice.actions[row].map(usize::from) else { continue };
                    choice.logits_in_row(&rest[player], row, &mut chances);
                    let actions = loadings.chunks_exact(count);
                    for (logit, own) in chances.iter_mut().zip(actions.clone()) {
                        *logit += dot(own, mean.as_slice());
                    }
                    softmax(&mut chances);
                    // It first holds the loadings' mean over the actions.
                    for (chance, own) in chances.iter().zip(actions.clone()) {
                        gradient.iter_mut().zip(own).for_each(|(sum, own)| *sum += chance * own);
                    }
                    for (chance, own) in chances.iter().zip(actions) {
                        for (a, sums) in
                            information.as_mut_slice().chunks_exact_mut(count).enumerate()
                        {
                            let weight = chance * (own[a] - gradient[a]);
                            sums.iter_mut().zip(own).for_each(|(sum, own)| *sum += weight * own);
                        }
                    }
                    let own = &loadings[played * count..];
                    gradient.iter_mut().zip(own).for_each(|(mean, own)| *mean = own - *mean);
                }
                let gradient = gradients.column_sum();
                for (factor, readings) in
                    readings.iter_mut().enumerate().filter(|_| row < MOST_ROWS)
                {
                    let precision = information[(factor, factor)].max(1e-9);
                    let value = mean[factor] + gradient[factor] / precision;
                    readings.push(Reading { value, precision, is_first: row == rows.start });
                }
                covariance = cholesky(&(cholesky(&covariance).inverse() + information)).inverse();
                mean += &covariance * gradient;
                for (&player, gradient) in
                    choosers.iter().zip(gradients.as_slice().chunks_exact(count))
                {
                    let parts = covariance.as_slice().chunks_exact(count).zip(&mean);
                    for (scores, (covariances, mean)) in self.scores[player].iter_mut().zip(parts) {
                        let score = (mean - dot(covariances, gradient)).clamp(-FARTHEST, FARTHEST);
                        scores[row / WIDTH].0[row % WIDTH] = score as f32;
                    }
                }
                mean.apply(|own| *own = own.clamp(-FARTHEST, FARTHEST));
                squares += &covariance;
                squares.ger(1.0, &mean, &mean, 1.0);
                mean.component_mul_assign(&kept);
                covariance = (covariance - &identity).component_mul(&both_kept) + &identity;
            }
        }
        (readings, squares / table.rows as f64)
    }
}

/// By the likelihood of a scalar Kalman filter.
fn likeliest_persistence(readings: &[Reading]) -> f64 {
    let likelihood = |ln_loss: f64| {
        let (kept, mut mean, mut variance) = (1.0 - libm::exp(ln_loss), 0.0, 1.0);
        let step = |&Reading { value, precision, is_first }: &Reading| {
            if is_first {
                (mean, variance) = (0.0, 1.0);
            }
            let (miss, spread) = (value - mean, variance + precision.recip());
            mean = kept * (mean + miss * variance / spread);
            variance = 1.0 + kept * kept * (variance / (spread * precision) - 1.0);
            -libm::log(spread) - miss * miss / spread
        };
        readings.iter().map(step).sum()
    };
    1.0 - libm::exp(peak(libm::log(1.0 - MOST_PERSISTENCE), 0.0, likelihood))
}
