//! Pools the evidence on edges' weights, since a prediction rests on a few of them.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::model::{OccasionModel, Pair};
use super::structure::Tests;
use super::table::ChoiceTable;

/// Fewer edges than this say too little about how strong an edge tends to be.
const FEWEST_EDGES: usize = 10;

impl OccasionModel {
    /// Gives both ends of each edge the mean of their two estimates.
    pub fn make_mutual(&mut self, table: &ChoiceTable) {
        for (first, second) in self.edges() {
            let starts = [(first, second), (second, first)]
                .map(|(own, other)| self.coupling_range(table, own, other).start);
            let (outputs, contrasts) = (table.outputs(first), table.outputs(second));
            for (output, contrast) in (0..outputs).cartesian_product(0..contrasts) {
                let (ours, theirs) = (
                    starts[0] + contrast * outputs + output,
                    starts[1] + output * contrasts + contrast,
                );
                let mean =
                    0.5 * (self.rules[first].direct[ours] + self.rules[second].direct[theirs]);
                (self.rules[first].direct[ours], self.rules[second].direct[theirs]) = (mean, mean);
            }
        }
    }

    /// Draws each edge's strength towards the mean of its kind, by empirical Bayes. Where strengths
    /// differ by much more than their errors, they hardly move. Returns what each was multiplied by.
    pub fn shrink_strengths(&mut self, table: &ChoiceTable, tests: &Tests) -> BTreeMap<Pair, f64> {
        let mut factors = BTreeMap::new();
        let kinds = self.edges().into_iter().into_group_map_by(|&edge| table.freedom(edge));
        for edges in kinds.into_values().filter(|edges| edges.len() >= FEWEST_EDGES) {
            let strengths = edges.iter().map(|&edge| self.strength(table, edge)).collect_vec();
            let variance = |(edge, strength): (&Pair, &f64)| {
                strength * strength / tests[edge].statistic.max(1.0)
            };
            let errors = edges.iter().zip(&strengths).map(variance).collect_vec();
            let count = edges.len() as f64;
            let mean = strengths.iter().sum::<f64>() / count;
            let spread = strengths.iter().map(|strength| (strength - mean).powi(2)).sum::<f64>()
                / (count - 1.0);

            let true_spread = (spread - errors.iter().sum::<f64>() / count).max(0.0);
            for (((first, second), strength), error) in edges.into_iter().zip(strengths).zip(errors)
            {
                // Morris's factor allows for the spread being an estimate too.
                let shrinkage = (count - 3.0) / (count - 1.0) * error / (error + true_spread);
                let factor = 1.0 + shrinkage * (mean / strength - 1.0);
                if !factor.is_normal() {
                    continue;
                }
                factors.insert((first, second), factor);
                for (own, other) in [(first, second), (second, first)] {
                    let range = self.coupling_range(table, own, other);
                    self.rules[own].direct[range]
                        .iter_mut()
                        .for_each(|slope| *slope *= factor as f32);
                }
            }
        }
        factors
    }

    fn strength(&self, table: &ChoiceTable, (first, second): Pair) -> f64 {
        let slopes = &self.rules[first].direct[self.coupling_range(table, first, second)];
        slopes.iter().map(|&slope| f64::from(slope).powi(2)).sum::<f64>().sqrt()
    }
}
