//! One pass of the fit: score the rows, refit every player on the scores, and test the edges.

use std::ops::Range;

use itertools::Itertools;
use rayon::prelude::*;

use super::algebra::{packed, packed_pairs};
use super::columns::{Column, rowwise};
use super::model::{Model, Rule};
use super::regression::{EDGE_RIDGE, Fitted, Regression, State};
use super::scores::Evidence;
use super::table::Table;

/// How many absent parents each player tests in full, out of those that a rough score ranks first.
const CANDIDATES: usize = 3;

/// What a pass looks at, beyond the coefficients.
#[derive(Clone, Copy)]
pub enum Depth {
    Refit,
    /// A rough score for every pair.
    Screen,
    /// A test of each edge in the model.
    TestEdges,
    /// Both, and a test of the likeliest new edges.
    SeekEdges,
    /// For each edge whose players share a neighbour, its weakest test with one such left out.
    OmitNeighbours,
}

/// What a pass found for one player.
#[derive(Default)]
pub struct Finding {
    /// Other players, each with the chi-squared statistic of an edge from it.
    pub tests: Vec<(usize, f64)>,
    /// By own output, then by every player's contrast: the standardised score of an edge.
    pub pulls: Vec<f32>,
    /// By own output: the summed curvature.
    pub masses: Vec<f64>,
}

pub struct Sweep {
    /// By player.
    pub findings: Vec<Finding>,
    /// Each row's log loss, summed over the players.
    pub losses: Column,
}

struct GroupResult {
    members: Vec<(usize, Rule, Finding)>,
    scores: Vec<Column>,
    losses: Column,
    /// The factors' means, and then their packed second moments.
    moments: Vec<f64>,
}

impl Model {
    pub fn sweep(&mut self, table: &Table, weights: &Column, depth: Depth) -> Sweep {
        let (groups, factors) = (self.scores.len(), self.factors());
        let fit_group = |group: usize| self.fit_group(table, weights, depth, group);
        let results: Vec<GroupResult> = (0..groups).into_par_iter().map(fit_group).collect();
        let mut findings = (0..table.players()).map(|_| Finding::default()).collect_vec();
        let mut losses = table.columns.filled(0.0);
        let mut moments = vec![0.0; results[0].moments.len()];
        for (result, scores) in results.into_iter().zip(&mut self.scores) {
            *scores = result.scores;
            table.columns.add_product(&mut losses, &result.losses, &table.known[0]);
            moments
                .iter_mut()
                .zip(result.moments)
                .for_each(|(sum, own)| *sum += own / groups as f64);
            for (player, rule, finding) in result.members {
                (self.rules[player], findings[player]) = (rule, finding);
            }
        }
        self.standardise(table, &moments[..factors], &moments[factors..]);
        Sweep { findings, losses }
    }

    /// Moves the scores nearer to their posterior modes.
    pub fn settle(&mut self, table: &Table) {
        let step = |group: usize| self.evidence(table, group).without_group();
        self.scores = (0..self.scores.len()).into_par_iter().map(step).collect();
    }

    /// What all the players together say of each row's factors.
    pub fn posterior(&self, table: &Table) -> Evidence {
        let at = |scores: Vec<Column>| Evidence::new(table, self, scores, |_| false);
        (0..3).fold(at(self.scores[0].clone()), |evidence, _| at(evidence.with_everyone()))
    }

    fn evidence(&self, table: &Table, group: usize) -> Evidence {
        let groups = self.scores.len();
        Evidence::new(table, self, self.scores[group].clone(), |player| player % groups == group)
    }

    /// A loading's prior is wider than those of its factor are spread, since a few may be large.
    fn loading_ridge(&self, table: &Table, factor: usize) -> f32 {
        let loadings =
            (0..table.players()).flat_map(|player| self.loadings(table, player, factor).0);
        let (count, square) =
            loadings.fold((0.0, 0.0), |(count, sum), own| (count + 1.0, sum + own * own));
        0.1 + 0.5 / (square / f32::max(count, 1.0) + 0.01)
    }

    fn fit_group(
        &self,
        table: &Table,
        weights: &Column,
        depth: Depth,
        group: usize,
    ) -> GroupResult {
        let (columns, factors) = (table.columns, self.factors());
        let evidence = self.evidence(table, group);
        let uncertainty = evidence.covariances();
        let loading_ridges = (0..factors).map(|factor| self.loading_ridge(table, factor));
        let ridges = table.known_ridges.iter().copied().chain(loading_ridges).collect_vec();
        let members =
            table.choosers().into_iter().filter(|player| player % self.scores.len() == group);
        let (members, mut losses) = (members.collect_vec(), columns.filled(0.0));
        let surprises = evidence.surprises.iter().flatten().collect_vec();
        let squares =
            surprises.iter().filter(|_| matches!(depth, Depth::Screen | Depth::SeekEdges));
        let squares = squares.map(|surprise| columns.product(surprise, surprise)).collect_vec();

        let mut results = Vec::new();
        // A few players at a time share one pass over everybody's surprises.
        for batch in members.chunks(8) {
            let own_weights =
                |&player: &usize| columns.product(weights, &table.choices[player].seen);
            let own_weights = batch.iter().map(own_weights).collect_vec();
            let own_scores =
                batch.iter().map(|&player| evidence.without(table, self, player)).collect_vec();
            let parents = batch
                .iter()
                .map(|&player| self.parent_columns(table, &evidence, player))
                .collect_vec();
            let mut fits = Vec::new();
            for (at, &player) in batch.iter().enumerate() {
                let mut regression = Regression {
                    columns,
                    choice: &table.choices[player],
                    weights: &own_weights[at],
                    features: table.known.iter().chain(&own_scores[at]).collect(),
                    ridges: ridges.clone(),
                };
                let (rule, fitted) =
                    self.refit(table, player, &mut regression, &parents[at], &uncertainty);
                columns.add_product(&mut losses, &fitted.state.losses, &table.choices[player].seen);
                fits.push((player, rule, regression, fitted));
            }
            let states = fits.iter().map(|(.., fitted)| &fitted.state).collect_vec();
            let findings = screen(table, &states, &surprises[..squares.len()], &squares);
            for ((player, rule, regression, fitted), mut finding) in fits.into_iter().zip(findings)
            {
                finding.tests = match depth {
                    Depth::Refit | Depth::Screen => Vec::new(),
                    Depth::TestEdges | Depth::SeekEdges => {
                        self.test(table, &evidence, player, &regression, &fitted, &finding.pulls)
                    }
                    Depth::OmitNeighbours => {
                        self.test_without_neighbours(table, &evidence, player, &regression, &fitted)
                    }
                };
                results.push((player, rule, finding));
            }
        }

        let (scores, rows) = (evidence.with_everyone(), columns.dot(weights, &table.known[0]));
        let mean = |column: &Column| columns.dot(column, weights) / rows;
        let square = |(a, b): (usize, usize)| {
            mean(&columns.product(&scores[a], &scores[b])) + mean(&uncertainty[packed(a, b)])
        };
        let moments = scores.iter().map(mean).chain(packed_pairs(factors).map(square)).collect();
        GroupResult { members: results, scores: evidence.without_group(), losses, moments }
    }

    /// The parents' contrasts, with their means standing in where they are missing.
    fn parent_columns(&self, table: &Table, evidence: &Evidence, player: usize) -> Vec<Column> {
        let parts =
            |&parent: &usize| evidence.means[parent].iter().zip(&evidence.surprises[parent]);
        let parts = self.rules[player].parents.iter().flat_map(parts);
        parts
            .map(|(mean, surprise)| rowwise!(table.columns, |mean, surprise| mean + surprise))
            .collect()
    }

    /// Fits the total response, and then adds the parents to the regression and fits the direct one.
    fn refit<'a>(
        &self,
        table: &Table,
        player: usize,
        regression: &mut Regression<'a>,
        parents: &'a [Column],
        uncertainty: &[Column],
    ) -> (Rule, Fitted) {
        let (mut rule, outputs) = (self.rules[player].clone(), table.outputs(player));
        let count = rule.direct.len();
        // What EM would do: a loading moves the less, the more uncertain its factor's scores are.
        let inertia = |state: &State| {
            let mut inertia = vec![0.0; count];
            for (factor, output) in (0..self.factors()).cartesian_product(0..outputs) {
                inertia[(table.known.len() + factor) * outputs + output] = table.columns.dot(
                    &state.curvatures[packed(output, output)],
                    &uncertainty[packed(factor, factor)],
                );
            }
            inertia
        };
        if !parents.is_empty() {
            regression.fit(&mut rule.total, inertia);
        }
        regression.features.extend(parents);
        regression.ridges.resize(regression.features.len(), EDGE_RIDGE);
        let fitted = regression.fit(&mut rule.direct, inertia);
        if parents.is_empty() {
            rule.total.clone_from(&rule.direct);
        }
        (rule, fitted)
    }

    fn test_without_neighbours(
        &self,
        table: &Table,
        evidence: &Evidence,
        player: usize,
        regression: &Regression,
        fitted: &Fitted,
    ) -> Vec<(usize, f64)> {
        let weakest = |(parent, features): (usize, Range<usize>)| {
            let shared =
                self.parents(table, player).filter(|&(other, _)| self.has_edge((parent, other)));
            let tests = shared.map(|(_, theirs)| {
                regression.test_present(
                    fitted,
                    &features.clone().chain(theirs).collect_vec(),
                    &evidence.surprises[parent],
                )
            });
            Some((parent, tests.min_by(f64::total_cmp)?))
        };
        self.parents(table, player).filter_map(weakest).collect()
    }

    /// Tests each parent, and the absent ones that pull hardest. A parent's surprise stands for its
    /// action, so that a test holds if either player's response to the common causes is right.
    fn test(
        &self,
        table: &Table,
        evidence: &Evidence,
        player: usize,
        regression: &Regression,
        fitted: &Fitted,
        pulls: &[f32],
    ) -> Vec<(usize, f64)> {
        let (outputs, mut start) = (table.outputs(player), 0);
        let width = pulls.len() / outputs;
        let rough = |other: usize| {
            start += table.outputs(other);
            let cells = (0..outputs).cartesian_product(start - table.outputs(other)..start);
            let square: f32 = cells.map(|(output, at)| pulls[output * width + at].powi(2)).sum();
            let freedom = table.freedom((player, other)) as f32;
            (other, (square - freedom) / freedom.sqrt())
        };
        let absent = (0..if pulls.is_empty() { 0 } else { table.players() })
            .map(rough)
            .filter(|&(other, excess)| {
                excess > 2.0 && other != player && !self.rules[player].parents.contains(&other)
            })
            .k_largest_by(CANDIDATES, |a, b| a.1.total_cmp(&b.1))
            .map(|(other, _)| other)
            .collect_vec();
        let instruments = absent.iter().map(|&other| &evidence.surprises[other][..]).collect_vec();
        let present = self.parents(table, player).map(|(parent, features)| {
            (
                parent,
                regression.test_present(
                    fitted,
                    &features.collect_vec(),
                    &evidence.surprises[parent],
                ),
            )
        });
        present
            .chain(absent.iter().copied().zip(regression.test_absent(fitted, &instruments)))
            .collect()
    }
}

/// For each fit, a rough score of an edge from every contrast whose surprises are given.
fn screen(
    table: &Table,
    states: &[&State],
    surprises: &[&Column],
    squares: &[Column],
) -> Vec<Finding> {
    let residuals = states.iter().flat_map(|state| &state.residuals).collect_vec();
    let curvatures = states.iter().flat_map(|state| {
        (0..state.residuals.len()).map(|output| &state.curvatures[packed(output, output)])
    });
    let curvatures = curvatures.collect_vec();
    let scores = table.columns.cross(&residuals, surprises, false);
    let variances = table.columns.cross(&curvatures, &squares.iter().collect_vec(), false);
    let mut pulls = scores
        .iter()
        .zip(variances)
        .map(|(score, variance)| score / (variance + EDGE_RIDGE).sqrt());
    let mut masses =
        curvatures.iter().map(|curvature| table.columns.dot(curvature, &table.known[0]));
    let finding = |state: &&State| Finding {
        tests: Vec::new(),
        pulls: pulls.by_ref().take(state.residuals.len() * surprises.len()).collect(),
        masses: masses.by_ref().take(state.residuals.len()).collect(),
    };
    states.iter().map(finding).collect()
}
