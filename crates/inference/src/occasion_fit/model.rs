//! The model's parameters: for each player, how it responds to common causes and to its parents.

use std::ops::Range;

use itertools::{Itertools, iproduct};

use super::algebra::{Matrix, cholesky, packed};
use super::columns::Column;
use super::table::ChoiceTable;

/// A pair of players, the lesser first.
pub type Pair = (usize, usize);

pub fn pair(a: usize, b: usize) -> Pair {
    (a.min(b), a.max(b))
}

/// Coefficients are by feature and then by output. The features are the known causes, the factors,
/// and each parent's contrasts.
#[derive(Clone)]
pub struct LogitRule {
    pub parents: Vec<usize>,
    pub direct: Vec<f32>,
    /// The response to the common causes alone, with what they bring about through other players.
    pub total: Vec<f32>,
    /// The posterior covariance of the [pooled](OccasionModel::pooled) coefficients, when last fitted.
    pub covariance: Matrix,
}

#[derive(Clone)]
pub struct OccasionModel {
    pub rules: Vec<LogitRule>,
    /// By group and factor: what the players outside the group say of each row. The players are dealt into the groups in turn.
    pub scores: Vec<Vec<Column>>,
    /// Equally likely values of the factors, in a model with no edge. Without any, they are normal.
    pub points: Vec<Vec<f64>>,
}

impl OccasionModel {
    /// With no factor and no edge.
    pub fn new(table: &ChoiceTable) -> Self {
        let rule = |player: usize| {
            let mut direct = table.choices[player].intercepts.clone();
            direct.resize(table.known.len() * table.outputs(player), 0.0);
            let covariance = Matrix::zeros(0, 0);
            LogitRule { parents: Vec::new(), total: direct.clone(), direct, covariance }
        };
        // The fewer the players, the more each one's evidence matters, and the less a group costs.
        let groups = (200 / table.players()).max(4).min(table.players());
        let rules = (0..table.players()).map(rule).collect();
        Self { rules, scores: vec![Vec::new(); groups], points: Vec::new() }
    }

    pub fn factors(&self) -> usize {
        self.scores[0].len()
    }

    pub fn loading_range(&self, table: &ChoiceTable, player: usize, factor: usize) -> Range<usize> {
        let (feature, outputs) = (table.known.len() + factor, table.outputs(player));
        feature * outputs..(feature + 1) * outputs
    }

    /// A player's direct and total loadings on one factor, by output.
    pub fn loadings(&self, table: &ChoiceTable, player: usize, factor: usize) -> (&[f32], &[f32]) {
        let (rule, range) = (&self.rules[player], self.loading_range(table, player, factor));
        (&rule.direct[range.clone()], &rule.total[range])
    }

    /// The positions of a player's intercepts and loadings, whose prior it shares with others.
    pub fn pooled(&self, table: &ChoiceTable, player: usize) -> Vec<usize> {
        let loadings = (0..self.factors()).flat_map(|at| self.loading_range(table, player, at));
        (0..table.outputs(player)).chain(loadings).collect()
    }

    /// Each parent, with the positions of its features.
    pub fn parents(
        &self,
        table: &ChoiceTable,
        player: usize,
    ) -> impl Iterator<Item = (usize, Range<usize>)> {
        let mut end = table.known.len() + self.factors();
        self.rules[player].parents.iter().map(move |&parent| {
            end += table.outputs(parent);
            (parent, end - table.outputs(parent)..end)
        })
    }

    pub fn coupling_range(
        &self,
        table: &ChoiceTable,
        player: usize,
        parent: usize,
    ) -> Range<usize> {
        let found = self.parents(table, player).find(|(other, _)| *other == parent);
        let (features, outputs) = (found.unwrap_or_default().1, table.outputs(player));
        features.start * outputs..features.end * outputs
    }

    pub fn edges(&self) -> Vec<Pair> {
        let edges_of = |(player, rule): (usize, &LogitRule)| {
            rule.parents
                .iter()
                .filter(|&&parent| parent > player)
                .map(|&parent| (player, parent))
                .collect_vec()
        };
        self.rules.iter().enumerate().flat_map(edges_of).collect()
    }

    pub fn has_edge(&self, (first, second): Pair) -> bool {
        self.rules[first].parents.contains(&second)
    }

    /// The sum over triangles of the product of their weights. The edges that a hidden factor
    /// leaves behind make it positive, and rivalry of all against all makes it negative.
    pub fn balance(&self, table: &ChoiceTable) -> f64 {
        let slopes = |player: usize, parent: usize| {
            &self.rules[player].direct[self.coupling_range(table, player, parent)]
        };
        let slope = |(player, output): (usize, usize), (parent, contrast): (usize, usize)| {
            f64::from(slopes(player, parent)[contrast * table.outputs(player) + output])
        };
        let mut sum = 0.0;
        for (a, b) in self.edges() {
            for &c in self.rules[b].parents.iter().filter(|&&c| c > b && self.has_edge((a, c))) {
                let [a, b, c] = [a, b, c]
                    .map(|player| (0..table.outputs(player)).map(move |output| (player, output)));
                sum += iproduct!(a, b, c)
                    .map(|(a, b, c)| slope(a, b) * slope(b, c) * slope(c, a))
                    .sum::<f64>();
            }
        }
        sum
    }

    pub fn link(&mut self, table: &ChoiceTable, (first, second): Pair) {
        for (player, parent) in [(first, second), (second, first)] {
            let rule = &mut self.rules[player];
            rule.parents.push(parent);
            rule.direct.resize(rule.direct.len() + table.freedom((first, second)), 0.0);
        }
    }

    pub fn unlink(&mut self, table: &ChoiceTable, (first, second): Pair) {
        for (player, parent) in [(first, second), (second, first)] {
            let range = self.coupling_range(table, player, parent);
            let rule = &mut self.rules[player];
            rule.direct.drain(range);
            rule.parents.retain(|&other| other != parent);
        }
    }

    pub fn without_edges(&self) -> Self {
        let alone = |rule: &LogitRule| LogitRule {
            parents: Vec::new(),
            direct: rule.total.clone(),
            ..rule.clone()
        };
        Self { rules: self.rules.iter().map(alone).collect(), ..self.clone() }
    }

    /// Adds a factor to a model with no edges. The loadings are by player, then by output.
    pub fn add_factor(&mut self, table: &ChoiceTable, mut loadings: impl Iterator<Item = f32>) {
        for (player, rule) in self.rules.iter_mut().enumerate() {
            rule.total.extend(loadings.by_ref().take(table.outputs(player)));
            rule.direct.clone_from(&rule.total);
        }
        self.scores.iter_mut().for_each(|scores| scores.push(table.columns.filled(0.0)));
    }

    /// Restates the model in factors of mean 0 and unit covariance, given their present means and
    /// packed second moments. Plain EM would drift there only slowly.
    pub fn standardise(&mut self, table: &ChoiceTable, means: &[f64], squares: &[f64]) {
        let factors = self.factors();
        let covariance = |a: usize, b: usize| squares[packed(a, b)] - means[a] * means[b];
        let root = cholesky(&Matrix::from_fn(factors, factors, covariance)).l();
        for (player, rule) in self.rules.iter_mut().enumerate() {
            let outputs = table.outputs(player);
            for (coefficients, output) in (0..2).cartesian_product(0..outputs) {
                let coefficients =
                    if coefficients == 0 { &mut rule.direct } else { &mut rule.total };
                let at = |factor: usize| (table.known.len() + factor) * outputs + output;
                let old =
                    (0..factors).map(|factor| f64::from(coefficients[at(factor)])).collect_vec();
                for new in 0..factors {
                    coefficients[output] += (old[new] * means[new]) as f32;
                    let parts = (new..factors).map(|factor| old[factor] * root[(factor, new)]);
                    coefficients[at(new)] = parts.sum::<f64>() as f32;
                }
            }
        }
        let mut weights = Matrix::identity(factors, factors + 1);
        weights.column_mut(factors).iter_mut().zip(means).for_each(|(own, mean)| *own = -mean);
        root.solve_lower_triangular_mut(&mut weights);
        let weights = weights.iter().map(|&weight| weight as f32).collect_vec();
        for scores in &mut self.scores {
            let inputs = scores.iter().chain(&table.known[..1]).collect_vec();
            *scores = table.columns.combine(&inputs, &weights, factors);
        }
    }
}

/// Coefficients on a parent's contrasts as payoffs, by the player's action and then the parent's.
pub fn edge_payoffs(table: &ChoiceTable, (player, parent): Pair, slopes: &[f32]) -> Vec<f64> {
    let (own, theirs) = (&table.choices[player], &table.choices[parent]);
    let by_contrast = slopes.chunks_exact(own.outputs()).map(|own_slopes| own.logits(own_slopes));
    let mut payoffs = vec![0.0; own.size() * theirs.size()];
    for (logits, contrast) in by_contrast.zip(&theirs.contrasts) {
        for (payoff, (logit, &part)) in payoffs.iter_mut().zip(iproduct!(&logits, contrast)) {
            *payoff += logit * f64::from(part);
        }
    }
    payoffs
}
