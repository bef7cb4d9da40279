//! How well the rows determine the edges and the covariates' effects.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;
use strictest_base::{Progress, Result};
use strictest_observations::Observations;

use super::algebra::{Matrix, Vector, chi_squared_tail, cholesky};
use super::columns::{Column, cells};
use super::covariates::Role;
use super::design::FactorDesign;
use super::model::{Pair, edge_payoffs, pair};
use super::prior::Priors;
use super::regression::Optimum;
use super::selection::Tested;
use super::table::ChoiceTable;
use crate::dependence::Autocorrelation;

/// An edge's true payoffs are normal, about the game's plus `bias`, with a standard normal multiple of
/// each direction. Payoffs run by the first player's action and then the second's.
#[derive(Clone)]
pub struct EdgeError {
    pub ends: Pair,
    pub bias: Vec<f64>,
    pub directions: Vec<Vec<f64>>,
}

/// How a covariate moves a player's log odds of one action over another, with the others' actions held.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Effect {
    pub player: String,
    pub covariate: String,
    /// Of a categorical covariate, which is compared with its commonest level.
    pub level: Option<String>,
    pub action: String,
    pub against: String,
    /// For each unit of a numeric covariate: the slope of the straight line that fits best.
    pub estimate: f64,
    pub standard_error: f64,
}

impl EdgeError {
    fn new(table: &ChoiceTable, ends: Pair, bias: &Vector, covariance: &Matrix) -> Self {
        let payoffs = |slopes: &[f64]| {
            edge_payoffs(table, ends, &slopes.iter().map(|&slope| slope as f32).collect_vec())
        };
        let root = cholesky(covariance).l();
        let directions = root.as_slice().chunks_exact(root.nrows()).map(payoffs).collect();
        Self { ends, bias: payoffs(bias.as_slice()), directions }
    }

    fn variance(&self) -> f64 {
        self.directions.iter().flatten().map(|part| part * part).sum()
    }
}

impl Tested {
    fn priors(&self, table: &ChoiceTable) -> Priors {
        Priors::new(table, &self.model, |rule| &rule.direct)
    }

    /// The error of each edge. For the `sources` it includes the edges to them that the model lacks,
    /// so that what follows from their actions does not rest on the choice of edges.
    pub fn edge_errors(&self, table: &ChoiceTable, sources: &[usize]) -> Vec<EdgeError> {
        let (model, priors, weights) =
            (&self.model, self.priors(table), table.weights_of(0..table.rows));
        let is_wanted =
            |player: usize| !sources.is_empty() || !model.rules[player].parents.is_empty();
        let of_player = |design: &FactorDesign| {
            let (player, rule) = (design.player, design.rule());
            let (regression, optimum) = design.fit(&weights, &priors);
            let own = table.autocorrelation(&optimum.evaluation.residuals);
            let inflation =
                |parent| own.inflation(&table.autocorrelation(design.instrument(parent)));
            let covariance = cholesky(&optimum.information).inverse();
            let present = rule.parents.iter().map(|&parent| {
                let range = model.coupling_range(table, player, parent);
                let shrinkage = self.shrinkage.get(&pair(player, parent)).unwrap_or(&1.0);
                let bias = rule.direct[range.clone()]
                    .iter()
                    .map(|&own| f64::from(own) * (1.0 / shrinkage - 1.0));
                let covariance = covariance.view_range(range.clone(), range) * inflation(parent);
                EdgeError::new(table, (player, parent), &bias.collect_vec().into(), &covariance)
            });
            let is_absent = |other: &usize| {
                !sources.contains(&player)
                    && !rule.parents.contains(other)
                    && table.outputs(*other) > 0
            };
            let absent = sources.iter().copied().filter(is_absent).collect_vec();
            let instruments = absent.iter().map(|&other| design.instrument(other)).collect_vec();
            let tests = absent.into_iter().zip(regression.test_absent(&optimum, &instruments));
            let absent = tests.map(|(other, test)| {
                EdgeError::new(
                    table,
                    (player, other),
                    &test.estimate,
                    &(test.covariance * inflation(other)),
                )
            });
            present.chain(absent).collect_vec()
        };
        let mut errors: BTreeMap<Pair, EdgeError> = BTreeMap::new();
        for error in model.each_design(table, is_wanted, of_player).into_iter().flatten().flatten()
        {
            // The two ends of an edge see the same rows, so their mean is no surer than one.
            let (key, variance) = (pair(error.ends.0, error.ends.1), error.variance());
            let first = errors.entry(key).or_insert(error);
            let scale = (0.5 + 0.5 * variance / first.variance()).sqrt();
            first.directions.iter_mut().flatten().for_each(|part| *part *= scale);
        }
        errors.into_values().collect()
    }

    /// For each edge, the share of these resamples in which it passes its test. The rows' factors are
    /// held as they are.
    pub fn support(
        &self,
        table: &ChoiceTable,
        resamples: usize,
        weights: impl Fn(usize) -> Column + Sync,
        progress: &Progress,
    ) -> Result<BTreeMap<Pair, f64>> {
        let (model, priors) = (&self.model, self.priors(table));
        let of_player = |design: &FactorDesign| {
            let statistics = |resample: usize| {
                let (regression, optimum) = design.fit(&weights(resample), &priors);
                progress.advance(1).map(|()| design.test_parents(&regression, &optimum))
            };
            (0..resamples).map(statistics).collect::<Result<Vec<_>>>()
        };
        let found =
            model.each_design(table, |player| !model.rules[player].parents.is_empty(), of_player);
        let mut sums: BTreeMap<Pair, Vec<f64>> = BTreeMap::new();
        for (player, by_resample) in found.into_iter().enumerate() {
            for (resample, tests) in by_resample.transpose()?.into_iter().flatten().enumerate() {
                for (parent, statistic) in tests {
                    let sums =
                        sums.entry(pair(player, parent)).or_insert_with(|| vec![0.0; resamples]);
                    sums[resample] += 0.5 * statistic;
                }
            }
        }
        let share = |(edge, statistics): (Pair, Vec<f64>)| {
            let p_value =
                |own: f64| chi_squared_tail(own / self.tests[&edge].inflation, table.freedom(edge));
            let passes =
                statistics.into_iter().filter(|&own| p_value(own) <= self.threshold).count();
            (edge, passes as f64 / resamples as f64)
        };
        Ok(sums.into_iter().map(share).collect())
    }

    /// `bases` gives each player's action that the others are compared with.
    pub fn effects(
        &self,
        table: &ChoiceTable,
        observations: &Observations,
        bases: &[usize],
    ) -> Vec<Effect> {
        let (priors, weights) = (self.priors(table), table.weights_of(0..table.rows));
        let effects = Effects::new(table);
        let of_player = |design: &FactorDesign| {
            let (player, (_, optimum)) = (design.player, design.fit(&weights, &priors));
            effects.of(observations, player, &design.rule().direct, &optimum, bases[player])
        };
        let found = self.model.each_design(table, |_| table.known.len() > 1, of_player);
        found.into_iter().flatten().flatten().collect()
    }
}

/// Reads the covariates' effects from a regression whose first features are the table's known ones.
pub struct Effects<'t> {
    table: &'t ChoiceTable,
    /// By known feature.
    autocorrelations: Vec<Autocorrelation>,
    roles: Vec<Role>,
}

impl<'t> Effects<'t> {
    pub fn new(table: &'t ChoiceTable) -> Self {
        let weights = table.weights_of(0..table.rows);
        let centred = |feature: &Column| {
            let mean = (table.columns.dot(feature, &weights) / table.rows as f64) as f32;
            table.autocorrelation(&[table.columns.of(cells(feature).map(|value| value - mean))])
        };
        let roles = std::iter::once(Role::Indicator).chain(table.roles()).collect();
        Self { table, autocorrelations: table.known.iter().map(centred).collect(), roles }
    }

    /// `base` is the action that the player's others are compared with.
    pub fn of(
        &self,
        observations: &Observations,
        player: usize,
        direct: &[f32],
        optimum: &Optimum,
        base: usize,
    ) -> Vec<Effect> {
        let Self { table, autocorrelations, roles } = self;
        let (choice, named) = (&table.choices[player], &observations.players()[player]);
        let outputs = choice.outputs();
        let own = table.autocorrelation(&optimum.evaluation.residuals);
        // One Newton step takes the curves out, and lets the slopes make up for them.
        let (curves, rest): (Vec<_>, Vec<_>) =
            (0..direct.len()).partition(|at| roles.get(at / outputs) == Some(&Role::Curve));
        let (all, rows) = (
            Vector::from(direct.iter().copied().map(f64::from).collect_vec()),
            optimum.information.select_rows(&rest),
        );
        let covariance = cholesky(&rows.select_columns(&rest)).inverse();
        let straight = all.select_rows(&rest)
            + &covariance * (rows.select_columns(&curves) * all.select_rows(&curves));

        let (mut effects, mut first) = (Vec::new(), 1);
        for basis in &table.covariates {
            let contrasts = match basis.features.first().map(|feature| feature.role) {
                Some(Role::Slope { spread }) => vec![(None, vec![(first, spread.recip())])],
                _ => (1..basis.scale.levels.len())
                    .map(|at| {
                        (Some(&basis.scale.levels[at]), vec![(first + at, 1.0), (first, -1.0)])
                    })
                    .collect(),
            };
            let actions = (0..choice.size()).filter(|&action| action != base);
            for ((level, parts), action) in contrasts.iter().cartesian_product(actions) {
                let along = Vector::from_fn(rest.len(), |at, _| {
                    let (feature, contrast) =
                        (rest[at] / outputs, &choice.contrasts[rest[at] % outputs]);
                    let part =
                        parts.iter().find(|part| part.0 == feature).map_or(0.0, |part| part.1);
                    part * f64::from(contrast[action] - contrast[base])
                });
                let inflation = own.inflation(&autocorrelations[parts[0].0]);
                effects.push(Effect {
                    player: named.name.clone(),
                    covariate: basis.scale.name.clone(),
                    level: level.cloned(),
                    action: named.actions[action].clone(),
                    against: named.actions[base].clone(),
                    estimate: along.dot(&straight),
                    standard_error: (inflation * along.dot(&(&covariance * &along))).sqrt(),
                });
            }
            first += basis.features.len();
        }
        effects
    }
}
