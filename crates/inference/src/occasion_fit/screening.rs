//! Rough scores for every edge at once, and the rule that says which tests pass.

use itertools::Itertools;

use super::algebra::packed;
use super::columns::Column;
use super::regression::{EDGE_RIDGE, Evaluation};
use super::table::ChoiceTable;

/// A rough score must be this many of its standard deviations high for a full test to be worth while.
const WORTH_TESTING: f32 = 2.0;

/// What one player's residuals say of every other player.
#[derive(Default)]
pub struct EdgeScreen {
    /// By own output, then by every player's contrast: the standardised score of an edge.
    pub z_scores: Vec<f32>,
    /// By own output: the summed curvature.
    pub masses: Vec<f64>,
}

/// A column for each contrast of each player, which stands for its action in a test.
pub struct Instruments<'a> {
    table: &'a ChoiceTable,
    columns: Vec<&'a Column>,
    squares: Vec<Column>,
}

impl<'a> Instruments<'a> {
    pub fn new(table: &'a ChoiceTable, columns: impl Iterator<Item = &'a Column>) -> Self {
        let columns = columns.collect_vec();
        let squares = columns.iter().map(|own| table.columns.product(own, own)).collect();
        Self { table, columns, squares }
    }

    /// Several fits share one reading of the instruments.
    pub fn screen(&self, fits: &[&Evaluation]) -> Vec<EdgeScreen> {
        let columns = self.table.columns;
        let residuals = fits.iter().flat_map(|fit| &fit.residuals).collect_vec();
        let curvatures = fits.iter().flat_map(|fit| {
            (0..fit.residuals.len()).map(|output| &fit.curvatures[packed(output, output)])
        });
        let curvatures = curvatures.collect_vec();
        let scores = columns.cross(&residuals, &self.columns, false);
        let variances = columns.cross(&curvatures, &self.squares.iter().collect_vec(), false);
        let pairs = scores.iter().zip(variances);
        let mut z_scores =
            pairs.map(|(score, variance)| score / (variance + EDGE_RIDGE as f32).sqrt());
        let mut masses = curvatures.iter().map(|own| columns.dot(own, &self.table.known[0]));
        let screen = |fit: &&Evaluation| EdgeScreen {
            z_scores: z_scores.by_ref().take(fit.residuals.len() * self.columns.len()).collect(),
            masses: masses.by_ref().take(fit.residuals.len()).collect(),
        };
        fits.iter().map(screen).collect()
    }
}

impl EdgeScreen {
    /// Up to `count` of the players who are not yet parents, the likeliest first. Each comes with the
    /// excess of its squared scores over their number, divided by the root of that number.
    pub fn candidates(
        &self,
        table: &ChoiceTable,
        player: usize,
        parents: &[usize],
        count: usize,
    ) -> Vec<(usize, f32)> {
        let (outputs, mut start) = (table.outputs(player), 0);
        let width = self.z_scores.len() / outputs;
        let rough = |other: usize| {
            start += table.outputs(other);
            let cells = (0..outputs).cartesian_product(start - table.outputs(other)..start);
            let squares = cells.map(|(output, at)| self.z_scores[output * width + at].powi(2));
            let freedom = table.freedom((player, other)) as f32;
            (other, (squares.sum::<f32>() - freedom) / freedom.sqrt())
        };
        (0..if width == 0 { 0 } else { table.players() })
            .map(rough)
            .filter(|&(other, excess)| {
                excess > WORTH_TESTING && other != player && !parents.contains(&other)
            })
            .k_largest_by(count, |a, b| a.1.total_cmp(&b.1))
            .collect()
    }
}

/// The greatest p-value that passes, by Benjamini and Hochberg's rule. Of the `hypotheses`, those that
/// have no p-value here are taken to fail.
pub fn discovery_threshold(
    p_values: impl Iterator<Item = f64>,
    hypotheses: usize,
    false_discovery_rate: f64,
) -> f64 {
    let unit = false_discovery_rate / hypotheses.max(1) as f64;
    let ranked = p_values.sorted_by(f64::total_cmp).zip(1..);
    let passed = ranked.filter(|&(p_value, rank)| p_value <= unit * f64::from(rank));
    unit * f64::from(passed.last().map_or(1, |(_, rank)| rank))
}
