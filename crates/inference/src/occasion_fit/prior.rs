//! The normal priors of the players' coefficients.
//!
//! Players who choose among the same actions share a prior for their intercepts and loadings, whose
//! mean and covariance are learnt from them all by empirical Bayes. So a player who seldom dissents
//! borrows the pattern of those who stand near it.

use itertools::Itertools;

use super::algebra::{Matrix, Vector, cholesky};
use super::covariates::Role;
use super::model::{LogitRule, OccasionModel};
use super::regression::{EDGE_RIDGE, Prior};
use super::table::ChoiceTable;

/// The precisions of the priors that are not learnt.
const COVARIATE_RIDGE: f64 = 0.25;
const CURVE_RIDGE: f64 = 2.0;
/// A pool is taken to have this many more players, who are spread widely about zero: their intercepts
/// with this variance, and their loadings with twice the mean square of everyone's.
const IMAGINED_PLAYERS: f64 = 4.0;
const INTERCEPT_VARIANCE: f64 = 8.0;

pub fn ridge(role: Role) -> f64 {
    if role == Role::Curve { CURVE_RIDGE } else { COVARIATE_RIDGE }
}

/// By pool: the prior of the coefficients that are [pooled](OccasionModel::pooled).
pub struct Priors(Vec<Prior>);

impl Priors {
    pub fn new(
        table: &ChoiceTable,
        model: &OccasionModel,
        coefficients: fn(&LogitRule) -> &[f32],
    ) -> Self {
        let mean_square = |factor: usize| {
            let loadings = table.choosers().into_iter().flat_map(|player| {
                &coefficients(&model.rules[player])[model.loading_range(table, player, factor)]
            });
            let squares = loadings.map(|&loading| f64::from(loading).powi(2)).collect_vec();
            squares.iter().sum::<f64>() / squares.len().max(1) as f64
        };
        let loadings = (0..model.factors()).map(|factor| 2.0 * mean_square(factor) + 0.02);
        let wide = std::iter::once(INTERCEPT_VARIANCE).chain(loadings).collect_vec();
        let of_pool = |pool: &Vec<usize>| {
            let (positions, outputs) = (model.pooled(table, pool[0]), table.outputs(pool[0]));
            let (size, count) = (positions.len(), pool.len() as f64 + IMAGINED_PLAYERS);
            let own = Matrix::from_fn(size, pool.len(), |at, member| {
                coefficients(&model.rules[pool[member]])[positions[at]].into()
            });
            let mean = own.column_sum() / count;
            let apart =
                Matrix::from_fn(size, pool.len(), |at, member| own[(at, member)] - mean[at]);
            let mut sum = &apart * apart.transpose();
            for &player in pool {
                sum += model.rules[player].covariance.clone().resize(size, size, 0.0);
            }
            (0..size).for_each(|at| sum[(at, at)] += IMAGINED_PLAYERS * wide[at / outputs]);
            Prior { mean, precision: cholesky(&(sum / count)).inverse() }
        };
        Self(table.pools.iter().map(of_pool).collect())
    }

    /// The prior of a chooser's first so many coefficients.
    pub fn of(
        &self,
        table: &ChoiceTable,
        model: &OccasionModel,
        player: usize,
        count: usize,
    ) -> Prior {
        let outputs = table.outputs(player);
        let mut ridges = Vector::repeat(count, EDGE_RIDGE);
        for (feature, role) in (1..).zip(table.roles()) {
            ridges.rows_mut(feature * outputs, outputs).fill(ridge(role));
        }
        let mut prior =
            Prior { mean: Vector::zeros(count), precision: Matrix::from_diagonal(&ridges) };
        let pool = table.pools.iter().position(|pool| pool.binary_search(&player).is_ok());
        let (pooled, positions) = (&self.0[pool.unwrap_or_default()], model.pooled(table, player));
        for (a, &row) in positions.iter().enumerate() {
            prior.mean[row] = pooled.mean[a];
            for (b, &column) in positions.iter().enumerate() {
                prior.precision[(row, column)] = pooled.precision[(a, b)];
            }
        }
        prior
    }
}
