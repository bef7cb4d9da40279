//! Changes to a model's structure: which edges it has, and where a new factor starts.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use strictest_base::{Progress, Result};

use super::algebra::{Matrix, chi_squared_tail, leading_eigenvectors};
use super::columns::Column;
use super::model::{OccasionModel, Pair, pair};
use super::pass::{Depth, Evidence};
use super::screening::discovery_threshold;
use super::table::ChoiceTable;

/// A player takes no more parents once its regression has this many coefficients for edges.
const MOST_EDGE_COEFFICIENTS: usize = 200;
const MOST_PRUNINGS: usize = 8;

/// Fits models to one weighting of the rows.
#[derive(Clone, Copy)]
pub struct Fitter<'a> {
    pub table: &'a ChoiceTable,
    pub weights: &'a Column,
    pub false_discovery_rate: f64,
    pub max_parents: usize,
    pub progress: &'a Progress,
}

/// The evidence for an edge, pooled over its two ends.
#[derive(Clone, Copy)]
pub struct Test {
    pub p_value: f64,
    pub statistic: f64,
    /// By how much dependence between rows multiplies the variance. The statistic allows for it.
    pub inflation: f64,
    /// Orders edges whose p-values have underflowed.
    excess: f64,
}

pub type Tests = BTreeMap<Pair, Test>;

impl Fitter<'_> {
    pub fn pass(&self, model: &mut OccasionModel, depth: Depth) -> Result<Vec<Evidence>> {
        self.progress.advance(1)?;
        Ok(model.pass(self.table, self.weights, depth))
    }

    /// Refits the coefficients this many times. With no factor, once is enough.
    pub fn refit(&self, model: &mut OccasionModel, passes: usize) -> Result<()> {
        let passes = if model.factors() == 0 { 1 } else { passes };
        (0..passes).try_for_each(|_| self.pass(model, Depth::Refit).map(drop))
    }

    pub fn tests(&self, findings: &[Evidence]) -> Tests {
        let sides = findings.iter().enumerate().flat_map(|(player, finding)| {
            finding.tests.iter().map(move |&(other, statistic)| (pair(player, other), statistic))
        });
        let test = |(pair, sides): (Pair, Vec<f64>)| {
            let [first, second] = [pair.0, pair.1].map(|end| &findings[end].autocorrelation);
            let (inflation, freedom) = (first.inflation(second), self.table.freedom(pair));
            let statistic = sides.iter().sum::<f64>() / sides.len() as f64 / inflation;
            let excess = (statistic - freedom as f64) / (freedom as f64).sqrt();
            let p_value = chi_squared_tail(statistic, freedom);
            (pair, Test { p_value, statistic, inflation, excess })
        };
        sides.into_group_map().into_iter().map(test).collect()
    }

    /// The greatest p-value that passes, by Benjamini and Hochberg's rule over all pairs.
    pub fn threshold<'t>(&self, tests: impl Iterator<Item = &'t Test>) -> f64 {
        let choosers = self.table.choosers().len();
        let pairs = choosers * choosers.saturating_sub(1) / 2;
        discovery_threshold(tests.map(|test| test.p_value), pairs, self.false_discovery_rate)
    }

    /// Adds and drops edges for at most this many rounds, or until no more than the share
    /// `tolerance` of them change.
    pub fn seek_edges(
        &self,
        model: &mut OccasionModel,
        rounds: usize,
        tolerance: f64,
    ) -> Result<()> {
        let mut drops: BTreeMap<Pair, usize> = BTreeMap::new();
        for round in 0..rounds {
            let tests = self.tests(&self.pass(model, Depth::SeekEdges)?);
            let threshold = self.threshold(tests.values());
            let has_room = |player: usize| {
                let rule = &model.rules[player];
                rule.direct.len() - rule.total.len() < MOST_EDGE_COEFFICIENTS
                    && rule.parents.len() < self.max_parents
            };
            // An edge that keeps being dropped is at the threshold, and would never settle.
            let passing = tests.iter().filter(|&(&pair, test)| {
                test.p_value <= threshold
                    && !model.has_edge(pair)
                    && drops.get(&pair).is_none_or(|&drops| drops < 2)
                    && has_room(pair.0)
                    && has_room(pair.1)
            });
            let strongest_first = passing.sorted_by(|a, b| b.1.excess.total_cmp(&a.1.excess));
            let added = first_at_ends(strongest_first.map(|(&pair, _)| pair), 1);
            let dropped = self.drop_weakest(model, &tests, threshold);
            added.iter().for_each(|&pair| model.link(self.table, pair));
            dropped.iter().for_each(|&pair| *drops.entry(pair).or_default() += 1);
            let changes = (added.len() + dropped.len()) as f64;
            if changes <= tolerance * model.edges().len() as f64 && (round > 0 || changes == 0.0) {
                break;
            }
        }
        Ok(())
    }

    /// Drops edges until all pass, and returns their tests and the threshold.
    pub fn prune(&self, model: &mut OccasionModel) -> Result<(Tests, f64)> {
        for round in 0.. {
            let tests = self.tests(&self.pass(model, Depth::TestEdges)?);
            let threshold = self.threshold(tests.values());
            let failing = tests.iter().filter(|(_, test)| !(..=threshold).contains(&test.p_value));
            let failing = failing.map(|(&pair, _)| pair).collect_vec();
            if failing.is_empty() {
                return Ok((tests, threshold));
            } else if round < MOST_PRUNINGS {
                self.drop_weakest(model, &tests, threshold);
            } else {
                failing.into_iter().for_each(|pair| model.unlink(self.table, pair));
            }
        }
        Ok(Default::default())
    }

    /// The edges, less those that appear only because a shared neighbour's action is given. Two
    /// players who both move a third are linked in that way, though neither moves the other.
    pub fn without_co_parents(&self, model: &OccasionModel, tests: &Tests) -> Result<Vec<Pair>> {
        let without = self.tests(&self.pass(&mut model.clone(), Depth::OmitNeighbours)?);
        let vanishes = |edge: &Pair| {
            without.get(edge).is_some_and(|left| {
                left.p_value > 0.01 && 2.0 * left.statistic < tests[edge].statistic
            })
        };
        Ok(model.edges().into_iter().filter(|edge| !vanishes(edge)).collect())
    }

    /// Drops the failing edges that are the weakest at both ends. Two parents who act alike both
    /// fail, but one passes once the other is gone.
    fn drop_weakest(&self, model: &mut OccasionModel, tests: &Tests, threshold: f64) -> Vec<Pair> {
        let failing =
            tests.iter().filter(|&(&pair, test)| test.p_value > threshold && model.has_edge(pair));
        let weakest_first = failing.sorted_by(|a, b| a.1.excess.total_cmp(&b.1.excess));
        let dropped = first_at_ends(weakest_first.map(|(&pair, _)| pair), 2);
        dropped.iter().for_each(|&pair| model.unlink(self.table, pair));
        dropped
    }

    /// The model without its edges, and with more factors, which start along the directions in
    /// which the players' residuals move together most.
    pub fn with_factors(&self, model: &OccasionModel, factors: usize) -> Result<OccasionModel> {
        let (table, mut model) = (self.table, model.without_edges());
        let findings = self.pass(&mut model, Depth::EdgeScreen)?;
        let owners = (0..table.players())
            .flat_map(|player| (0..table.outputs(player)).map(move |output| (player, output)))
            .collect_vec();
        let size = owners.len();
        let z_score = |a: usize, b: usize| {
            f64::from(findings[owners[a].0].screen.z_scores[owners[a].1 * size + b])
        };
        let z_score = |a: usize, b: usize| {
            if owners[a].0 == owners[b].0 { 0.0 } else { 0.5 * (z_score(a, b) + z_score(b, a)) }
        };
        // Clipping keeps a few strong edges from outweighing something that touches many players.
        let mut sizes =
            (0..size).array_combinations().map(|[a, b]| z_score(a, b).abs()).collect_vec();
        let rank = sizes.len() * 4 / 5;
        let clip = sizes.select_nth_unstable_by(rank, f64::total_cmp).1.max(3.0);
        let z_scores = Matrix::from_fn(size, size, |a, b| z_score(a, b).clamp(-clip, clip));
        let rows = table.columns.dot(self.weights, &table.known[0]);
        for (value, vector) in leading_eigenvectors(&z_scores, factors - model.factors()) {
            // An edge's score is about its weight times the root of (mass × mass / rows).
            let loading = |(&(player, output), part): (&(usize, usize), f64)| {
                let mass = findings[player].screen.masses[output] + 1.0;
                (part * (value.max(1.0) * rows.sqrt() / mass).sqrt()).clamp(-1.5, 1.5) as f32
            };
            model.add_factor(table, owners.iter().zip(vector.iter().copied()).map(loading));
        }
        model.settle(table, 2);
        Ok(model)
    }
}

/// The pairs that come first for at least this many of their two players.
fn first_at_ends(pairs: impl Iterator<Item = Pair>, ends: usize) -> Vec<Pair> {
    let mut met = BTreeSet::new();
    pairs
        .filter(|&(a, b)| usize::from(met.insert(a)) + usize::from(met.insert(b)) >= ends)
        .collect()
}
