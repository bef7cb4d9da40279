//! Each row's hidden factors, as the players outside one group reveal them.
//!
//! A player is always regressed on scores that its own action had no part in. Scores that it had
//! helped to place would explain it too well, and their errors would look like edges.

use itertools::Itertools;
use rayon::prelude::*;

use super::algebra::{packed, packed_pairs};
use super::columns::{Column, Columns, rowwise};
use super::model::OccasionModel;
use super::table::ChoiceTable;

/// What the rows say at one set of scores.
pub struct Posterior {
    columns: Columns,
    pub scores: Vec<Column>,
    /// By player and contrast: the mean, given the common causes alone.
    pub means: Vec<Vec<Column>>,
    /// What was played less that mean, and zero where it is missing.
    pub residuals: Vec<Vec<Column>>,
    /// The log posterior's gradient from the players outside the group, and from all.
    outside: Vec<Column>,
    everyone: Vec<Column>,
    /// The Cholesky factor of the posterior's precision: packed, with its diagonal inverted.
    precision: Vec<Column>,
    /// By factor: the mean square of its loadings.
    steepness: Vec<f32>,
}

impl OccasionModel {
    /// What is known of the factors while one group's actions are set aside.
    pub fn posterior_without(&self, table: &ChoiceTable, group: usize) -> Posterior {
        let groups = self.scores.len();
        Posterior::new(table, self, self.scores[group].clone(), |player| player % groups == group)
    }

    /// Moves the scores this many steps nearer to their posterior modes.
    pub fn settle(&mut self, table: &ChoiceTable, steps: usize) {
        for _ in 0..if self.factors() > 0 { steps } else { 0 } {
            let step = |group| self.posterior_without(table, group).without_group();
            self.scores = (0..self.scores.len()).into_par_iter().map(step).collect();
        }
    }

    /// What all the players together say of each row's factors.
    pub fn posterior(&self, table: &ChoiceTable) -> Posterior {
        let at = |scores: Vec<Column>| Posterior::new(table, self, scores, |_| false);
        (0..5).fold(at(self.scores[0].clone()), |posterior, _| at(posterior.with_everyone()))
    }
}

impl Posterior {
    fn new(
        table: &ChoiceTable,
        model: &OccasionModel,
        scores: Vec<Column>,
        in_group: impl Fn(usize) -> bool,
    ) -> Self {
        let (columns, factors) = (table.columns, scores.len());
        let features = table.known.iter().chain(&scores).collect_vec();
        let (mut means, mut residuals, mut curvatures) = (Vec::new(), Vec::new(), Vec::new());
        for (choice, rule) in table.choices.iter().zip(&model.rules) {
            let linear_predictors = columns.combine(&features, &rule.total, choice.outputs());
            let mut moments = choice.moments(columns, &linear_predictors);
            residuals.push(choice.residuals(columns, &moments, &choice.seen));
            moments.covariances.iter_mut().for_each(|own| columns.multiply(own, &choice.seen));
            curvatures.append(&mut moments.covariances);
            means.push(moments.means);
        }

        let gradient = |inside: bool, start: &[Column], sign: f32| {
            let mut inputs = start.iter().collect_vec();
            let unit = |(a, b): (usize, usize)| if a == b { sign } else { 0.0 };
            let mut weights = (0..factors).cartesian_product(0..factors).map(unit).collect_vec();
            for player in (0..table.players()).filter(|&player| in_group(player) == inside) {
                inputs.extend(&residuals[player]);
                for output in 0..table.outputs(player) {
                    weights.extend(
                        (0..factors).map(|factor| model.loadings(table, player, factor).0[output]),
                    );
                }
            }
            columns.combine(&inputs, &weights, factors)
        };
        let outside = gradient(false, &scores, -1.0);
        let everyone = gradient(true, &outside, 1.0);

        // The exact curvature pairs a direct loading with a total one. Their mean, squared, bounds it.
        let (mut weights, mut steepness) = (Vec::new(), vec![0.0; factors]);
        for player in 0..table.players() {
            let middle = |output: usize| {
                let loadings = (0..factors).map(|factor| model.loadings(table, player, factor));
                loadings.map(|(direct, total)| 0.5 * (direct[output] + total[output])).collect_vec()
            };
            let middles = (0..table.outputs(player)).map(middle).collect_vec();
            for (a, b) in packed_pairs(middles.len()) {
                let (first, second, half) =
                    (&middles[a], &middles[b], if a == b { 0.5 } else { 1.0 });
                for f in 0..factors {
                    let (ours, theirs) = (half * first[f], half * second[f]);
                    weights
                        .extend(first[..=f].iter().zip(second).map(|(a, b)| ours * b + theirs * a));
                }
            }
            for (sum, loading) in middles.iter().flat_map(|middle| middle.iter().enumerate()) {
                steepness[sum] += loading * loading / table.players() as f32;
            }
        }
        weights.extend(packed_pairs(factors).map(|(a, b)| f32::from(a == b)));
        let inputs = curvatures.iter().chain(&table.known[..1]).collect_vec();
        let mut precision = columns.combine(&inputs, &weights, packed_pairs(factors).count());
        factorise(columns, &mut precision, factors);
        Self { columns, scores, means, residuals, outside, everyone, precision, steepness }
    }

    /// The scores, a step nearer to what the players outside the group say.
    pub fn without_group(&self) -> Vec<Column> {
        self.step(self.outside.clone())
    }

    /// The posterior covariance of the factors, packed.
    pub fn covariances(&self) -> Vec<Column> {
        let (columns, factors) = (self.columns, self.scores.len());
        // Each column is found from the diagonal down, which needs nothing above it.
        let column_of = |factor: usize| {
            let unit = |other| {
                if other < factor {
                    Column::new()
                } else {
                    columns.filled(f32::from(other == factor))
                }
            };
            let forward = (factor..factors).map(|row| (row, factor..row));
            let backward = (factor..factors).rev().map(|row| (row, row + 1..factors));
            substitute(
                columns,
                &self.precision,
                (0..factors).map(unit).collect(),
                forward.chain(backward),
            )
        };
        let mut all = (0..factors).map(column_of).collect_vec();
        packed_pairs(factors).map(|(row, column)| std::mem::take(&mut all[column][row])).collect()
    }

    /// A draw of each row's factors, given standard normal noise for each.
    pub fn draw(&self, noise: Vec<Column>) -> Vec<Column> {
        let size = noise.len();
        let backward = (0..size).rev().map(|row| (row, row + 1..size));
        let apart = substitute(self.columns, &self.precision, noise, backward);
        let moved = |(apart, score): (&Column, &Column)| {
            rowwise!(self.columns, |apart, score| score + apart)
        };
        apart.iter().zip(&self.scores).map(moved).collect()
    }

    pub fn with_everyone(&self) -> Vec<Column> {
        self.step(self.everyone.clone())
    }

    /// What everyone says but this member of the group.
    pub fn without(
        &self,
        table: &ChoiceTable,
        model: &OccasionModel,
        player: usize,
    ) -> Vec<Column> {
        let mut gradient = self.everyone.clone();
        for (factor, gradient) in gradient.iter_mut().enumerate() {
            let (loadings, _) = model.loadings(table, player, factor);
            for (residual, &loading) in self.residuals[player].iter().zip(loadings) {
                rowwise!(self.columns, |&mut gradient, residual| gradient - residual * loading);
            }
        }
        self.step(gradient)
    }

    /// A Newton step, shortened where it would move the linear predictors by more than about 1.
    fn step(&self, gradient: Vec<Column>) -> Vec<Column> {
        let (columns, mut steps) = (self.columns, solve(self.columns, &self.precision, gradient));
        let mut damping = columns.filled(1.0);
        for (step, &steepness) in steps.iter().zip(&self.steepness) {
            rowwise!(columns, |&mut damping, step| damping + step * step * steepness);
        }
        columns.inverse_root(&mut damping);
        for (step, score) in steps.iter_mut().zip(&self.scores) {
            rowwise!(columns, |&mut step, damping, score| score + step * damping);
        }
        steps
    }
}

fn solve(columns: Columns, factor: &[Column], vector: Vec<Column>) -> Vec<Column> {
    let size = vector.len();
    let forward = (0..size).map(|row| (row, 0..row));
    let backward = (0..size).rev().map(|row| (row, row + 1..size));
    substitute(columns, factor, vector, forward.chain(backward))
}

/// Solves triangular systems: each step gives an unknown, and those that it rests on.
fn substitute(
    columns: Columns,
    factor: &[Column],
    mut vector: Vec<Column>,
    steps: impl Iterator<Item = (usize, std::ops::Range<usize>)>,
) -> Vec<Column> {
    for (row, known) in steps {
        let mut value = std::mem::take(&mut vector[row]);
        let pairs = known.map(|other| (&factor[packed(row, other)], &vector[other])).collect_vec();
        columns.subtract_products(&mut value, &pairs);
        columns.multiply(&mut value, &factor[packed(row, row)]);
        vector[row] = value;
    }
    vector
}

/// Cholesky's method in every row at once. The matrices exceed the identity, and so do the pivots.
fn factorise(columns: Columns, matrix: &mut [Column], size: usize) {
    for (row, column) in packed_pairs(size) {
        let mut entry = std::mem::take(&mut matrix[packed(row, column)]);
        let pair = |earlier| (&matrix[packed(row, earlier)], &matrix[packed(column, earlier)]);
        columns.subtract_products(&mut entry, &(0..column).map(pair).collect_vec());
        if row == column {
            columns.inverse_root(&mut entry);
        } else {
            columns.multiply(&mut entry, &matrix[packed(column, column)]);
        }
        matrix[packed(row, column)] = entry;
    }
}
