//! Each player's regression: on the covariates, its habit, the hidden causes and its parents' traces.

use std::ops::Range;

use itertools::Itertools;

use super::hidden::Factors;
use super::timeline::{KEEPS, Timeline};
use crate::occasion_fit::algebra::{Matrix, Vector};
use crate::occasion_fit::columns::Column;
use crate::occasion_fit::prior::ridge;
use crate::occasion_fit::regression::{EDGE_RIDGE, Optimum, Prior, Regression};

/// The precisions of the normal priors. Own payoffs are all but free, as they may build up for ever.
const OWN_RIDGE: f64 = 0.02;
const HABIT_RIDGE: f64 = 2.0;

#[derive(Clone)]
pub struct TraceRule {
    /// A position in [`KEEPS`].
    pub discount: usize,
    pub parents: Vec<usize>,
    /// By feature and then by output. The features are the known causes, the warm-up, the habits, the
    /// factors, and each parent's traces.
    pub coefficients: Vec<f32>,
}

impl TraceRule {
    pub fn keep(&self) -> f32 {
        KEEPS[self.discount]
    }
}

pub struct DirectedModel<'t> {
    pub timeline: &'t Timeline,
    pub rules: Vec<TraceRule>,
    pub factors: Factors,
}

/// The columns of one player's regression that are made afresh for it.
pub struct TraceDesign<'m> {
    model: &'m DirectedModel<'m>,
    pub player: usize,
    warm_up: Column,
    /// By parent and contrast.
    pub traces: Vec<Vec<Column>>,
}

impl<'t> DirectedModel<'t> {
    /// With no edge and no hidden cause.
    pub fn new(timeline: &'t Timeline, discount: usize) -> Self {
        let table = &timeline.table;
        let mut model = Self { timeline, rules: Vec::new(), factors: Factors::none(table) };
        let rule = |player: usize| {
            let mut coefficients = table.choices[player].intercepts.clone();
            coefficients.resize(model.habit_features(player).end * table.outputs(player), 0.0);
            TraceRule { discount, parents: Vec::new(), coefficients }
        };
        model.rules = (0..table.players()).map(rule).collect();
        model
    }

    pub fn habit_features(&self, player: usize) -> Range<usize> {
        let start = self.timeline.table.known.len() + 1;
        start..start + self.timeline.habits[player].len()
    }

    pub fn factor_features(&self, player: usize) -> Range<usize> {
        let start = self.habit_features(player).end;
        start..start + self.factors.count()
    }

    /// Each parent, with the positions of its features.
    pub fn parent_features(&self, player: usize) -> impl Iterator<Item = (usize, Range<usize>)> {
        let (table, mut end) = (&self.timeline.table, self.factor_features(player).end);
        self.rules[player].parents.iter().map(move |&parent| {
            end += table.outputs(parent);
            (parent, end - table.outputs(parent)..end)
        })
    }

    /// The positions of these features' coefficients.
    pub fn positions(&self, player: usize, features: Range<usize>) -> Range<usize> {
        let outputs = self.timeline.table.outputs(player);
        features.start * outputs..features.end * outputs
    }

    pub fn link(&mut self, player: usize, parent: usize) {
        let (rule, freedom) =
            (&mut self.rules[player], self.timeline.table.freedom((player, parent)));
        rule.parents.push(parent);
        rule.coefficients.resize(rule.coefficients.len() + freedom, 0.0);
    }

    pub fn unlink(&mut self, player: usize, parent: usize) {
        let features =
            self.parent_features(player).find(|own| own.0 == parent).unwrap_or_default().1;
        let positions = self.positions(player, features);
        self.rules[player].coefficients.drain(positions);
        self.rules[player].parents.retain(|&other| other != parent);
    }

    pub fn design(&self, player: usize, keep: f32) -> TraceDesign<'_> {
        let parents = self.rules[player].parents.iter();
        let traces = parents.map(|&parent| self.timeline.traces(parent, keep)).collect();
        TraceDesign { model: self, player, warm_up: self.timeline.warm_up(keep), traces }
    }
}

impl TraceDesign<'_> {
    pub fn fit(&self) -> (Regression<'_>, Optimum) {
        let Self { model: DirectedModel { timeline, rules, factors }, player, .. } = *self;
        let (table, habits) = (&timeline.table, &timeline.habits[player]);
        let known = table.known.iter().zip([OWN_RIDGE].into_iter().chain(table.roles().map(ridge)));
        let rest = factors.scores[player].iter().chain(self.traces.iter().flatten());
        let (features, ridges): (Vec<_>, Vec<_>) = known
            .chain([(&self.warm_up, OWN_RIDGE)])
            .chain(habits.iter().map(|own| (own, HABIT_RIDGE)))
            .chain(rest.map(|own| (own, EDGE_RIDGE)))
            .unzip();
        let ridges = ridges.into_iter().flat_map(|own| vec![own; table.outputs(player)]);
        let ridges = Vector::from(ridges.collect_vec());
        let (zeros, precision) = (Vector::zeros(ridges.len()), Matrix::from_diagonal(&ridges));
        let regression = Regression {
            columns: table.columns,
            choice: &table.choices[player],
            weights: timeline.weights[player].clone(),
            features,
            prior: Prior { mean: zeros.clone(), precision },
        };
        let optimum = regression.fit(&rules[player].coefficients, |_| zeros.clone());
        (regression, optimum)
    }
}
