//! Observations as columns: each player's choice, and the features that describe the occasion.

use itertools::Itertools;
use strictest_base::{Error, Result};
use strictest_observations::{CovariateValues, Observations};

use super::choice::Choice;
use super::columns::{Column, Columns, cells};
use super::covariates::{CovariateBasis, Role};
use crate::dependence::{Autocorrelation, is_tabulated};

/// Each player's regression holds them all, and its cost grows as their square.
const MAX_COVARIATE_COLUMNS: usize = 400;
/// Covariates get curves only if there are this many rows for each column that results.
const ROWS_PER_COLUMN: usize = 25;

pub struct ChoiceTable {
    pub rows: usize,
    pub columns: Columns,
    pub choices: Vec<Choice>,
    /// The sets of players who choose among the same actions, in the same coordinates.
    pub pools: Vec<Vec<usize>>,
    pub covariates: Vec<CovariateBasis>,
    /// A constant, and then the covariates' features.
    pub known: Vec<Column>,
    is_tabulated: bool,
}

impl ChoiceTable {
    pub fn new(observations: &Observations) -> Result<Self> {
        let mut width = 0;
        for covariate in observations.covariates() {
            width += match &covariate.values {
                CovariateValues::Numeric(_) => 1,
                CovariateValues::Categorical { values, .. } => values.iter().unique().count(),
            };
            if width > MAX_COVARIATE_COLUMNS {
                return Err(Error::input(format!(
                    "with {:?}, the covariates have more than the limit of {MAX_COVARIATE_COLUMNS} \
                     numbers and levels in all",
                    covariate.name
                )));
            }
        }
        let bases = |is_curved| {
            observations
                .covariates()
                .iter()
                .map(|own| CovariateBasis::new(own, is_curved))
                .collect_vec()
        };
        let curved = bases(true);
        let width: usize = curved.iter().map(|basis| basis.features.len()).sum();
        let room = (observations.row_count() / ROWS_PER_COLUMN).min(MAX_COVARIATE_COLUMNS);
        let covariates = if width < room { curved } else { bases(false) };
        Ok(Self::with(observations, &observations.action_counts(), covariates))
    }

    /// `counts` say how often each player took each action in the rows that are or were fitted.
    pub fn with(
        observations: &Observations,
        counts: &[Vec<usize>],
        covariates: Vec<CovariateBasis>,
    ) -> Self {
        let (rows, columns) = (observations.row_count(), Columns::new(observations.row_count()));
        let features =
            covariates.iter().flat_map(CovariateBasis::columns).map(|values| columns.of(values));
        let choices = Choice::all(columns, observations, counts);
        let mut pools: Vec<Vec<usize>> = Vec::new();
        let key =
            |player: usize| (&observations.players()[player].actions, &choices[player].contrasts);
        for player in choices.iter().positions(|choice| choice.outputs() > 0) {
            match pools.iter_mut().find(|pool| key(pool[0]) == key(player)) {
                Some(pool) => pool.push(player),
                None => pools.push(vec![player]),
            }
        }
        let known = std::iter::once(columns.filled(1.0)).chain(features).collect();
        let is_tabulated = is_tabulated(observations);
        Self { rows, columns, choices, pools, covariates, known, is_tabulated }
    }

    pub fn players(&self) -> usize {
        self.choices.len()
    }

    pub fn outputs(&self, player: usize) -> usize {
        self.choices[player].outputs()
    }

    /// The players who were seen to take more than one action.
    pub fn choosers(&self) -> Vec<usize> {
        self.choices.iter().positions(|choice| choice.outputs() > 0).collect()
    }

    /// How many choosers act in a row, on average.
    pub fn mean_present(&self) -> f64 {
        let seen = |player: usize| self.columns.dot(&self.choices[player].seen, &self.known[0]);
        self.choosers().into_iter().map(seen).sum::<f64>() / self.rows as f64
    }

    /// Of each of `known` after the constant.
    pub fn roles(&self) -> impl Iterator<Item = Role> {
        self.covariates.iter().flat_map(|basis| &basis.features).map(|feature| feature.role)
    }

    /// How many numbers describe an edge.
    pub fn freedom(&self, (first, second): (usize, usize)) -> usize {
        self.outputs(first) * self.outputs(second)
    }

    /// A column that counts how often each row is listed.
    pub fn weights_of(&self, rows: impl IntoIterator<Item = usize>) -> Column {
        let mut counts = vec![0.0; self.rows];
        rows.into_iter().for_each(|row| counts[row] += 1.0);
        self.columns.of(counts)
    }

    /// Of columns whose means are zero.
    pub fn autocorrelation(&self, columns: &[Column]) -> Autocorrelation {
        let rows = if self.is_tabulated { 0 } else { self.rows };
        let series = columns.iter().map(|column| cells(column).take(rows).collect_vec());
        Autocorrelation::of(&series.collect_vec())
    }
}
