//! One pass of the fit: score the rows, refit every player on the scores, and test the edges.

use std::ops::Range;

use itertools::Itertools;
use rayon::prelude::*;

use super::algebra::{Vector, cholesky, packed, packed_pairs};
use super::columns::Column;
use super::design::FactorDesign;
use super::model::{LogitRule, OccasionModel};
use super::prior::Priors;
use super::regression::{Evaluation, Optimum, Regression};
use super::screening::{EdgeScreen, Instruments};
use super::table::ChoiceTable;
use crate::dependence::Autocorrelation;

/// How many absent parents each player tests in full, out of those that a rough score ranks first.
const CANDIDATES: usize = 3;
/// So many players share one reading of everybody's residuals.
const BATCH: usize = 8;

/// What a pass looks at, beyond the coefficients.
#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    Refit,
    /// Nothing, and the edges keep their weights.
    HoldEdges,
    /// A rough score for every pair.
    EdgeScreen,
    /// A test of each edge in the model.
    TestEdges,
    /// Both, and a test of the likeliest new edges.
    SeekEdges,
    /// For each edge whose players share a neighbour, its weakest test with one such left out.
    OmitNeighbours,
}

/// What a pass found for one player.
#[derive(Default)]
pub struct Evidence {
    /// Other players, each with the chi-squared statistic of an edge from it.
    pub tests: Vec<(usize, f64)>,
    /// Of its residuals, if edges were tested.
    pub autocorrelation: Autocorrelation,
    pub screen: EdgeScreen,
}

struct Pass<'a> {
    table: &'a ChoiceTable,
    model: &'a OccasionModel,
    weights: &'a Column,
    depth: Depth,
    direct_priors: Priors,
    total_priors: Priors,
}

struct GroupResult {
    members: Vec<(usize, LogitRule, Evidence)>,
    scores: Vec<Column>,
    /// The factors' means, and then their packed second moments.
    moments: Vec<f64>,
}

impl OccasionModel {
    /// Gives the findings by player.
    pub fn pass(&mut self, table: &ChoiceTable, weights: &Column, depth: Depth) -> Vec<Evidence> {
        let (groups, factors) = (self.scores.len(), self.factors());
        let direct_priors = Priors::new(table, self, |rule| &rule.direct);
        let total_priors = Priors::new(table, self, |rule| &rule.total);
        let pass = Pass { table, model: self, weights, depth, direct_priors, total_priors };
        let results: Vec<_> = (0..groups).into_par_iter().map(|group| pass.group(group)).collect();
        let mut findings = (0..table.players()).map(|_| Evidence::default()).collect_vec();
        let mut moments = vec![0.0; results[0].moments.len()];
        for (result, scores) in results.into_iter().zip(&mut self.scores) {
            *scores = result.scores;
            let parts = moments.iter_mut().zip(result.moments);
            parts.for_each(|(sum, own)| *sum += own / groups as f64);
            for (player, rule, finding) in result.members {
                (self.rules[player], findings[player]) = (rule, finding);
            }
        }
        self.standardise(table, &moments[..factors], &moments[factors..]);
        findings
    }
}

impl Pass<'_> {
    fn group(&self, group: usize) -> GroupResult {
        let Self { table, model, weights, depth, .. } = *self;
        let (columns, posterior) = (table.columns, model.posterior_without(table, group));
        let uncertainty = posterior.covariances();
        let is_screened = matches!(depth, Depth::EdgeScreen | Depth::SeekEdges);
        let residuals = posterior.residuals.iter().flatten().filter(|_| is_screened);
        let instruments = Instruments::new(table, residuals);
        let mut members = Vec::new();
        for batch in model.members(table, group).chunks(BATCH) {
            let design = |&player: &usize| FactorDesign::new(table, model, &posterior, player);
            let designs = batch.iter().map(design).collect_vec();
            let fits = designs.iter().map(|design| {
                self.fit(design, &self.direct_priors, &design.rule().direct, &uncertainty)
            });
            let fits = fits.collect_vec();
            let evaluations = fits.iter().map(|(_, optimum)| &optimum.evaluation).collect_vec();
            let screens = instruments.screen(&evaluations);
            for ((design, (regression, optimum)), screen) in designs.iter().zip(&fits).zip(screens)
            {
                let mut finding = Evidence { screen, ..Evidence::default() };
                if matches!(depth, Depth::TestEdges | Depth::SeekEdges | Depth::OmitNeighbours) {
                    finding.autocorrelation = table.autocorrelation(&optimum.evaluation.residuals);
                    finding.tests = if depth == Depth::OmitNeighbours {
                        test_without_neighbours(design, regression, optimum)
                    } else {
                        test(design, regression, optimum, &finding.screen)
                    };
                }
                members.push((design.player, self.rule(design, optimum, &uncertainty), finding));
            }
        }

        let (scores, rows) = (posterior.with_everyone(), columns.dot(weights, &table.known[0]));
        let mean = |column: &Column| columns.dot(column, weights) / rows;
        let square = |(a, b): (usize, usize)| {
            mean(&columns.product(&scores[a], &scores[b])) + mean(&uncertainty[packed(a, b)])
        };
        let moments =
            scores.iter().map(mean).chain(packed_pairs(scores.len()).map(square)).collect();
        GroupResult { members, scores: posterior.without_group(), moments }
    }

    /// As in EM, a loading moves the less, the more uncertain its factor's scores are.
    fn fit<'d>(
        &self,
        design: &'d FactorDesign,
        priors: &Priors,
        start: &[f32],
        uncertainty: &[Column],
    ) -> (Regression<'d>, Optimum) {
        let FactorDesign { table, model, player, .. } = *design;
        let inertia = |at: &Evaluation| {
            let is_held =
                |at: usize| self.depth == Depth::HoldEdges && at >= design.rule().total.len();
            let mut inertia =
                Vector::from_fn(start.len(), |at, _| if is_held(at) { 1e12 } else { 0.0 });
            for (factor, output) in (0..model.factors()).cartesian_product(0..table.outputs(player))
            {
                inertia[model.loading_range(table, player, factor).start + output] =
                    table.columns.dot(
                        &at.curvatures[packed(output, output)],
                        &uncertainty[packed(factor, factor)],
                    );
            }
            inertia
        };
        let regression = design.regression(self.weights, priors, start.len());
        let optimum = regression.fit(start, inertia);
        (regression, optimum)
    }

    /// The rule with this direct response, and its total one refitted.
    fn rule(&self, design: &FactorDesign, optimum: &Optimum, uncertainty: &[Column]) -> LogitRule {
        let (old, direct) = (design.rule(), optimum.coefficients.clone());
        let total = match old.parents[..] {
            [] => direct.clone(),
            _ => self.fit(design, &self.total_priors, &old.total, uncertainty).1.coefficients,
        };
        let pooled = self.model.pooled(self.table, design.player);
        let covariance =
            cholesky(&optimum.information.select_rows(&pooled).select_columns(&pooled));
        LogitRule { parents: old.parents.clone(), direct, total, covariance: covariance.inverse() }
    }
}

fn test_without_neighbours(
    design: &FactorDesign,
    regression: &Regression,
    optimum: &Optimum,
) -> Vec<(usize, f64)> {
    let parents = || design.model.parents(design.table, design.player);
    let weakest = |(parent, features): (usize, Range<usize>)| {
        let shared = parents().filter(|&(other, _)| design.model.has_edge((parent, other)));
        let tests = shared.map(|(_, theirs)| {
            let dropped = features.clone().chain(theirs).collect_vec();
            regression.test_present(optimum, &dropped, design.instrument(parent))
        });
        Some((parent, tests.min_by(f64::total_cmp)?))
    };
    parents().filter_map(weakest).collect()
}

/// Tests each parent, and the absent ones with the greatest rough scores.
fn test(
    design: &FactorDesign,
    regression: &Regression,
    optimum: &Optimum,
    screen: &EdgeScreen,
) -> Vec<(usize, f64)> {
    let FactorDesign { table, player, .. } = *design;
    let absent = screen.candidates(table, player, &design.rule().parents, CANDIDATES);
    let absent = absent.into_iter().map(|(other, _)| other).collect_vec();
    let instruments = absent.iter().map(|&other| design.instrument(other)).collect_vec();
    let statistics =
        regression.test_absent(optimum, &instruments).into_iter().map(|test| test.statistic);
    let present = design.test_parents(regression, optimum);
    present.into_iter().chain(absent.into_iter().zip(statistics)).collect()
}
