//! Each player's actions as features for the others, and as the response of its own regression.

use std::cmp::Reverse;

use itertools::Itertools;
use strictest_base::Action;

use super::solver::{Coefficients, Group, Response};
use crate::contrasts::helmert_contrasts;
use crate::patterns::Patterns;
use crate::penalty::Penalty;
use strictest_vectors::blocks::{Block, column};

/// The weight of an imagined observation of each action, which keeps every fit finite.
const PSEUDO_COUNT: f32 = 0.1;

pub(crate) struct DenseDesign<'a> {
    patterns: &'a Patterns<'a>,
    /// By player, column and action. Each column sums to zero over the actions, and is zero where
    /// the action is missing, so a missing player counts as mixing its actions equally.
    contrasts: Vec<Vec<Vec<f32>>>,
    /// By player and column.
    features: Vec<Vec<Vec<Block>>>,
    /// By player and pattern.
    actions: Vec<Vec<Option<Action>>>,
}

/// One player's payoffs: by own action, and for each parent by own action and then the parent's.
pub(crate) struct Payoffs {
    pub own: Vec<f64>,
    pub by_parent: Vec<(usize, Vec<f64>)>,
}

impl<'a> DenseDesign<'a> {
    pub fn new(patterns: &'a Patterns<'a>) -> Self {
        let contrasts_of = |(player, &size): (usize, &usize)| {
            let mut counts = vec![0usize; size];
            patterns
                .rows
                .iter()
                .filter_map(|row| row[player])
                .for_each(|action| counts[usize::from(action)] += 1);
            helmert_contrasts(
                &(0..size).sorted_by_key(|&action| Reverse(counts[action])).collect_vec(),
            )
        };
        let contrasts = patterns.sizes.iter().enumerate().map(contrasts_of).collect_vec();
        let features_of =
            |(player, contrasts): (usize, &Vec<Vec<f32>>)| {
                let feature =
                    |contrast: &Vec<f32>| {
                        column(patterns.rows.iter().map(|row| {
                            row[player].map_or(0.0, |action| contrast[usize::from(action)])
                        }))
                    };
                contrasts.iter().map(feature).collect()
            };
        Self {
            patterns,
            features: contrasts.iter().enumerate().map(features_of).collect(),
            actions: (0..contrasts.len())
                .map(|at| patterns.rows.iter().map(|row| row[at]).collect())
                .collect(),
            contrasts,
        }
    }

    pub fn players(&self) -> usize {
        self.features.len()
    }

    fn outputs(&self, player: usize) -> usize {
        let size = self.patterns.sizes[player];
        if size == 2 { 1 } else { size }
    }

    fn parents(&self, player: usize) -> impl Iterator<Item = usize> {
        (0..player).chain(player + 1..self.players())
    }

    pub fn no_edges(&self, player: usize) -> Coefficients {
        Coefficients::zero(
            self.parents(player).map(|parent| self.features[parent].len()).sum(),
            self.outputs(player),
        )
    }

    /// A group per other player. The lasso grows with the noise in a group's gradient, which goes
    /// as the root of the rows seen times the group's degrees of freedom.
    pub fn groups(&self, player: usize, penalty: Penalty, rows: f32) -> Vec<Group<'_>> {
        let size = self.patterns.sizes[player];
        // Log odds of d stand for payoffs of d/2 and -d/2, whose squared norm is d²/2.
        let scale = if size == 2 { 1.0 } else { 2.0 };
        let group = |parent: usize| {
            let columns = &self.features[parent];
            let freedom = ((size - 1) * columns.len()) as f32;
            Group {
                columns,
                lasso: penalty.lasso as f32 * (scale * freedom * rows).sqrt(),
                ridge: penalty.ridge as f32 * scale,
            }
        };
        self.parents(player).map(group).collect()
    }

    /// The player's actions under these weights, and their total. Training data are `smoothed`.
    pub fn response(&self, player: usize, weights: &[u32], smoothed: bool) -> (Response, f32) {
        let (size, rows) = (self.patterns.sizes[player], &self.actions[player]);
        let seen =
            || rows.iter().zip(weights).map(|(own, &weight)| u32::from(own.is_some()) * weight);
        let total = seen().map(u64::from).sum::<u64>() as f32;
        let floor =
            if smoothed { PSEUDO_COUNT / (total + PSEUDO_COUNT * size as f32) } else { 0.0 };
        let shares = |action: usize| {
            let (shares, action) =
                ([floor, 1.0 - floor * (size - 1) as f32], Some(action as Action));
            column(rows.iter().map(|&own| shares[usize::from(own == action)]))
        };
        let shares = (size - self.outputs(player)..size).map(shares).collect();
        (Response { weights: column(seen().map(|weight| weight as f32)), shares }, total)
    }

    pub fn payoffs(&self, player: usize, coefficients: &Coefficients) -> Payoffs {
        let (size, outputs) = (self.patterns.sizes[player], self.outputs(player));
        let by_action = |values: &[f32], action: usize| match values {
            [log_odds] if size == 2 => f64::from(*log_odds) * (action as f64 - 0.5),
            _ => values[action].into(),
        };
        let mut rest = &coefficients.slopes[..];
        let table = |parent: usize| {
            let contrasts = &self.contrasts[parent];
            let slopes = rest.split_off(..contrasts.len() * outputs)?;
            let payoff = |(own, theirs): (usize, usize)| {
                let parts = contrasts.iter().zip(slopes.chunks_exact(outputs));
                parts
                    .map(|(contrast, slopes)| f64::from(contrast[theirs]) * by_action(slopes, own))
                    .sum()
            };
            let cells = (0..size).cartesian_product(0..self.patterns.sizes[parent]);
            slopes.iter().any(|&slope| slope != 0.0).then(|| (parent, cells.map(payoff).collect()))
        };
        Payoffs {
            own: (0..size).map(|action| by_action(&coefficients.intercepts, action)).collect(),
            by_parent: self.parents(player).filter_map(table).collect(),
        }
    }
}
