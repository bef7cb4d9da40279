//! One player's softmax regression on a few features, by Newton's method, and score tests of the
//! features that it has or might have.

use fearless_simd::prelude::*;
use itertools::Itertools;

use super::algebra::{Cholesky, Matrix, dot, packed, packed_pairs};
use super::choice::Choice;
use super::columns::{Column, Columns, rowwise};

const MOST_STEPS: usize = 6;
const MOST_HALVINGS: usize = 8;
/// A step that gains fewer nats than this is taken on trust, and is the last.
const SMALL_GAIN: f64 = 1.0;
/// The precision of the normal prior on an edge's weight.
pub const EDGE_RIDGE: f32 = 0.5;

/// The error in an edge's weight that no number of rows removes. Without it, a long table would
/// turn the fit's own approximations into edges.
const MODEL_ERROR: f64 = 0.01;

/// Coefficients are by feature, then by output.
pub struct Regression<'a> {
    pub columns: Columns,
    pub choice: &'a Choice,
    /// Zero where the action is missing.
    pub weights: &'a Column,
    pub features: Vec<&'a Column>,
    /// By feature.
    pub ridges: Vec<f32>,
}

/// A regression at one set of coefficients. Residuals and curvatures are weighted.
pub struct State {
    coefficients: Vec<f64>,
    pub residuals: Vec<Column>,
    /// Packed.
    pub curvatures: Vec<Column>,
    pub losses: Column,
}

pub struct Fitted {
    pub state: State,
    /// The loss's Hessian, with the ridges.
    information: Matrix,
}

impl Regression<'_> {
    fn ridge(&self, coefficient: usize) -> f64 {
        self.ridges[coefficient / self.choice.outputs()].into()
    }

    fn state(&self, coefficients: Vec<f64>) -> State {
        let narrow = coefficients.iter().map(|&value| value as f32).collect_vec();
        let leanings = self.columns.combine(&self.features, &narrow, self.choice.outputs());
        let mut moments = self.choice.moments(self.columns, &leanings);
        for covariance in &mut moments.covariances {
            self.columns.multiply(covariance, self.weights);
        }
        State {
            coefficients,
            residuals: self.choice.residuals(self.columns, &moments, self.weights),
            curvatures: moments.covariances,
            losses: moments.losses,
        }
    }

    /// The likelihood's gradient along the coefficients of these features.
    fn pulls(&self, state: &State, features: &[&Column]) -> Vec<f64> {
        let pairs = features.iter().cartesian_product(&state.residuals);
        pairs.map(|(feature, residual)| self.columns.dot(feature, residual)).collect()
    }

    /// The block of the Hessian between two lists of features.
    fn hessian(&self, state: &State, left: &[&Column], right: &[&Column], same: bool) -> Matrix {
        let outputs = self.choice.outputs();
        let cross = |curvature: &Column| {
            let scaled =
                left.iter().map(|left| self.columns.product(left, curvature)).collect_vec();
            self.columns.cross(&scaled.iter().collect_vec(), right, same)
        };
        let blocks = state.curvatures.iter().map(cross).collect_vec();
        let mut hessian = Matrix::from_fn(left.len() * outputs, right.len() * outputs, |_, _| 0.0);
        for (a, b) in (0..outputs).cartesian_product(0..outputs) {
            for (row, products) in blocks[packed(a, b)].chunks_exact(right.len()).enumerate() {
                for (column, &product) in products.iter().enumerate() {
                    hessian[(row * outputs + a, column * outputs + b)] = product.into();
                }
            }
        }
        hessian
    }

    /// Improves the coefficients. `inertia` gives, for each, the precision with which it is held
    /// near its present value.
    pub fn fit(&self, coefficients: &mut [f32], inertia: impl Fn(&State) -> Vec<f64>) -> Fitted {
        let start = coefficients.iter().map(|&value| f64::from(value)).collect_vec();
        let mut state = self.state(start.clone());
        let inertia = inertia(&state);
        let objective = |state: &State| {
            let penalty = |(at, value): (usize, &f64)| {
                self.ridge(at) * value * value + inertia[at] * (value - start[at]).powi(2)
            };
            let penalties = state.coefficients.iter().enumerate().map(penalty);
            self.columns.dot(&state.losses, self.weights) + 0.5 * penalties.sum::<f64>()
        };
        let mut steps = 0;
        loop {
            let mut information = self.hessian(&state, &self.features, &self.features, true);
            (0..start.len()).for_each(|at| information[(at, at)] += self.ridge(at));
            let (mut stiffness, mut pulls) =
                (information.clone(), self.pulls(&state, &self.features));
            for (at, value) in state.coefficients.iter().enumerate() {
                stiffness[(at, at)] += inertia[at];
                pulls[at] -= self.ridge(at) * value + inertia[at] * (value - start[at]);
            }
            let step = stiffness.cholesky().solve(pulls.clone());
            let moved = |length: f64| {
                state
                    .coefficients
                    .iter()
                    .zip(&step)
                    .map(|(own, step)| own + length * step)
                    .collect_vec()
            };
            let (small, before) = (0.5 * dot(&step, &pulls) < SMALL_GAIN, objective(&state));
            steps += 1;
            let mut tries = (0..if small || steps > MOST_STEPS { 0 } else { MOST_HALVINGS })
                .map(|halvings| self.state(moved(0.5f64.powi(halvings as i32))));
            if let Some(better) = tries.find(|tried| objective(tried) < before) {
                state = better;
                continue;
            }
            let longest = step.iter().fold(1.0, |longest, step| step.abs().max(longest));
            let last = if small { moved(1.0 / longest) } else { state.coefficients.clone() };
            coefficients.iter_mut().zip(last).for_each(|(own, value)| *own = value as f32);
            return Fitted { state, information };
        }
    }

    /// Score statistics for parents that are not among the features, given their instruments.
    pub fn test_absent(&self, fitted: &Fitted, instruments: &[&[Column]]) -> Vec<f64> {
        if instruments.is_empty() {
            return Vec::new();
        }
        let others = (0..fitted.information.height).collect_vec();
        let factor = fitted.information.clone().cholesky();
        let test =
            |instrument: &&[Column]| self.test(fitted, &fitted.state, &others, &factor, instrument);
        instruments.iter().map(test).collect()
    }

    /// The score statistic for a parent, taken where the coefficients of the `dropped` features,
    /// its own among them, are zero and the others have made up for them.
    pub fn test_present(&self, fitted: &Fitted, dropped: &[usize], instrument: &[Column]) -> f64 {
        let (outputs, information) = (self.choice.outputs(), &fitted.information);
        let (own, others): (Vec<_>, Vec<_>) =
            (0..information.height).partition(|at| dropped.contains(&(at / outputs)));
        let entry = |row: usize, column: usize| information[(others[row], others[column])];
        let factor = Matrix::from_fn(others.len(), others.len(), entry).cholesky();
        let mut coefficients = fitted.state.coefficients.clone();
        let lost = |&other: &usize| {
            own.iter().map(|&at| information[(other, at)] * coefficients[at]).sum()
        };
        let shifts = factor.solve(others.iter().map(lost).collect());
        others.iter().zip(shifts).for_each(|(&other, shift)| coefficients[other] += shift);
        own.iter().for_each(|&at| coefficients[at] = 0.0);
        self.test(fitted, &self.state(coefficients), &others, &factor, instrument)
    }

    /// Whether the instrument still predicts the residuals of `null`, once the coefficients in
    /// `others`, whose information is `factor`, are partialled out. It is chi-squared if not.
    fn test(
        &self,
        fitted: &Fitted,
        null: &State,
        others: &[usize],
        factor: &Cholesky,
        instrument: &[Column],
    ) -> f64 {
        let instrument = instrument.iter().collect_vec();
        let whitened =
            |values: &[f64]| factor.whiten(others.iter().map(|&at| values[at]).collect());
        let unspent = whitened(&self.pulls(null, &self.features));
        let with_own = self.features.iter().chain(&instrument).copied().collect_vec();
        let hessian = self.hessian(&fitted.state, &instrument, &with_own, false);
        let (freedom, corner) = (hessian.height, fitted.information.height);
        let overlaps = (0..freedom).map(|row| whitened(hessian.row(row))).collect_vec();
        let mut score = self.pulls(null, &instrument);
        score
            .iter_mut()
            .zip(&overlaps)
            .for_each(|(score, overlap)| *score -= dot(overlap, &unspent));
        let variance = Matrix::from_fn(freedom, freedom, |a, b| {
            let ridge = if a == b { EDGE_RIDGE.into() } else { 0.0 };
            hessian[(a, corner + b)] - dot(&overlaps[a], &overlaps[b]) + ridge
        });
        let direction = variance.cholesky().solve(score.clone());
        dot(&direction, &score) / self.dispersion(&fitted.state, null, &instrument, &direction)
    }

    /// The score's variance along `direction`, relative to that at the fit. A third of it is
    /// measured and not modelled, which brings the statistic close to a likelihood ratio where the
    /// evidence is a few coincidences of rare events.
    fn dispersion(
        &self,
        fit: &State,
        null: &State,
        instrument: &[&Column],
        direction: &[f64],
    ) -> f64 {
        let (columns, outputs) = (self.columns, self.choice.outputs());
        let length = dot(direction, direction).sqrt().max(1e-100);
        let unit = direction.iter().map(|value| (value / length) as f32).collect_vec();
        let along = columns.combine(instrument, &unit, outputs);
        let (mut at_fit, mut modelled) = (0.0, 0.0);
        for (at, (a, b)) in packed_pairs(outputs).enumerate() {
            let (products, times) =
                (columns.product(&along[a], &along[b]), if a == b { 1.0 } else { 2.0 });
            at_fit += times * columns.dot(&products, &fit.curvatures[at]);
            modelled += times * columns.dot(&products, &null.curvatures[at]);
        }
        let mut scores = columns.filled(0.0);
        for (along, residuals) in along.iter().zip(&null.residuals) {
            columns.add_product(&mut scores, along, residuals);
        }
        let weights = self.weights;
        let unweighted = rowwise!(columns, |scores, weights| scores / weights.max(1.0));
        let measured = columns.dot(&scores, &unweighted).max(modelled);
        let floor = f64::from(EDGE_RIDGE);
        ((2.0 * modelled + measured) / 3.0 + floor) / (at_fit + floor)
            * (1.0 + at_fit * MODEL_ERROR.powi(2))
    }
}
