//! Every player's regression under a given penalty.

use fearless_simd::Level;
use itertools::Itertools;
use rayon::prelude::*;
use strictest_base::{Progress, Result};
use strictest_game::{Payoff, Term};

use super::design::DenseDesign;
use super::solver::{Coefficients, Logits, solve};
use crate::patterns::Patterns;
use crate::penalty::Penalty;

/// Payoffs are rounded to this many decimals, far below what any data determine.
const DECIMALS: i32 = 4;
/// Nats per row: loose while penalties are compared, and tight for the game that is kept.
pub const ROUGH: f32 = 1e-4;
const FINE: f32 = 1e-6;

pub(crate) struct Regressions<'a> {
    pub patterns: &'a Patterns<'a>,
    pub design: DenseDesign<'a>,
    pub max_parents: Option<usize>,
    pub level: Level,
}

impl<'a> Regressions<'a> {
    pub fn new(patterns: &'a Patterns<'a>, max_parents: Option<usize>) -> Self {
        Self { patterns, design: DenseDesign::new(patterns), max_parents, level: Level::new() }
    }

    /// The players who have a choice to predict.
    pub fn choosers(&self) -> Vec<usize> {
        self.patterns.sizes.iter().positions(|&size| size > 1).collect()
    }

    /// Improves one player's coefficients, and returns its logits in every row.
    pub fn regress(
        &self,
        player: usize,
        weights: &[u32],
        penalty: Penalty,
        tolerance: f32,
        coefficients: &mut Coefficients,
    ) -> Logits {
        let (response, rows) = self.design.response(player, weights, true);
        let mut groups = self.design.groups(player, penalty, rows);
        let tolerance = tolerance * rows.max(1.0);
        let mut logits = solve(self.level, &groups, &response, coefficients, tolerance);
        // Dropping the weakest half at a time lets the survivors take over their weight first.
        while let Some(limit) = self.max_parents {
            let norms = coefficients.group_norms(&groups);
            let used = norms.iter().filter(|&&norm| norm > 0.0).count();
            if used <= limit {
                break;
            }
            let weakest_first = (0..groups.len()).sorted_by(|&a, &b| norms[a].total_cmp(&norms[b]));
            let dropped = groups.len() - limit.max(used / 2);
            weakest_first.take(dropped).for_each(|group| groups[group].lasso = f32::INFINITY);
            coefficients.clear_barred(&groups);
            logits = solve(self.level, &groups, &response, coefficients, tolerance);
        }
        logits
    }

    /// The game's terms under this penalty.
    pub fn fit(&self, weights: &[u32], penalty: Penalty, progress: &Progress) -> Result<Vec<Term>> {
        let choosers = self.choosers();
        progress.begin("fitting each player", choosers.len() as u64);
        let terms_of = |&player: &usize| {
            let mut coefficients = self.design.no_edges(player);
            self.regress(player, weights, penalty, FINE, &mut coefficients);
            progress.advance(1)?;
            let payoffs = self.design.payoffs(player, &coefficients);
            let tables = std::iter::once((vec![], payoffs.own))
                .chain(payoffs.by_parent.into_iter().map(|(parent, table)| (vec![parent], table)));
            let term = |(parents, table): (Vec<usize>, Vec<f64>)| {
                let payoffs =
                    table.into_iter().map(|payoff| Payoff::rounded(payoff, DECIMALS)).collect_vec();
                payoffs.iter().any(|payoff| !payoff.is_zero()).then_some(Term {
                    player,
                    parents,
                    payoffs,
                })
            };
            Ok(tables.filter_map(term).collect_vec())
        };
        Ok(choosers.par_iter().map(terms_of).collect::<Result<Vec<_>>>()?.concat())
    }
}
