//! One player's regression, given what the others say of each row's factors.

use itertools::Itertools;
use rayon::prelude::*;

use super::algebra::Vector;
use super::columns::{Column, rowwise};
use super::model::{LogitRule, OccasionModel};
use super::posterior::Posterior;
use super::prior::Priors;
use super::regression::{Optimum, Regression};
use super::table::ChoiceTable;

pub struct FactorDesign<'a> {
    pub table: &'a ChoiceTable,
    pub model: &'a OccasionModel,
    pub player: usize,
    posterior: &'a Posterior,
    /// The factors, and then the parents' contrasts.
    own_features: Vec<Column>,
}

impl OccasionModel {
    /// The choosers in one group.
    pub fn members(&self, table: &ChoiceTable, group: usize) -> Vec<usize> {
        table.choosers().into_iter().filter(|player| player % self.scores.len() == group).collect()
    }

    /// Visits the design of each chooser that is wanted, and gives the results by player.
    pub fn each_design<T: Send>(
        &self,
        table: &ChoiceTable,
        is_wanted: impl Fn(usize) -> bool + Sync,
        visit: impl Fn(&FactorDesign) -> T + Sync,
    ) -> Vec<Option<T>> {
        let mut results = (0..table.players()).map(|_| None).collect_vec();
        for group in 0..self.scores.len() {
            let mut members = self.members(table, group);
            members.retain(|&player| is_wanted(player));
            if !members.is_empty() {
                let posterior = self.posterior_without(table, group);
                let visit =
                    |&player: &usize| visit(&FactorDesign::new(table, self, &posterior, player));
                let found: Vec<T> = members.par_iter().map(visit).collect();
                members.into_iter().zip(found).for_each(|(at, found)| results[at] = Some(found));
            }
        }
        results
    }
}

impl<'a> FactorDesign<'a> {
    /// The player must be in the group that the posterior sets aside.
    pub fn new(
        table: &'a ChoiceTable,
        model: &'a OccasionModel,
        posterior: &'a Posterior,
        player: usize,
    ) -> Self {
        let columns = table.columns;
        // A parent's mean stands in where its action is missing.
        let parts =
            |&parent: &usize| posterior.means[parent].iter().zip(&posterior.residuals[parent]);
        let parents = model.rules[player].parents.iter().flat_map(parts);
        let parents =
            parents.map(|(mean, residual)| rowwise!(columns, |mean, residual| mean + residual));
        let own_features =
            posterior.without(table, model, player).into_iter().chain(parents).collect();
        Self { table, model, player, posterior, own_features }
    }

    fn features(&self) -> impl Iterator<Item = &Column> {
        self.table.known.iter().chain(&self.own_features)
    }

    pub fn rule(&self) -> &LogitRule {
        &self.model.rules[self.player]
    }

    pub fn linear_predictors(&self) -> Vec<Column> {
        let features = self.features().collect_vec();
        self.table.columns.combine(&features, &self.rule().direct, self.table.outputs(self.player))
    }

    /// What stands for a parent's action in a test: its residual. So the test holds if either
    /// player's response to the common causes is right.
    pub fn instrument(&self, parent: usize) -> &[Column] {
        &self.posterior.residuals[parent]
    }

    /// The regression of the direct response or, with fewer coefficients, of the total one.
    pub fn regression(
        &self,
        weights: &Column,
        priors: &Priors,
        coefficients: usize,
    ) -> Regression<'_> {
        let Self { table, model, player, .. } = *self;
        let (columns, choice) = (table.columns, &table.choices[player]);
        Regression {
            columns,
            choice,
            weights: columns.product(weights, &choice.seen),
            features: self.features().take(coefficients / choice.outputs()).collect(),
            prior: priors.of(table, model, player, coefficients),
        }
    }

    /// Fits the direct response, with the scores taken as they are.
    pub fn fit(&self, weights: &Column, priors: &Priors) -> (Regression<'_>, Optimum) {
        let start = &self.rule().direct;
        let regression = self.regression(weights, priors, start.len());
        let optimum = regression.fit(start, |_| Vector::zeros(start.len()));
        (regression, optimum)
    }

    /// The score statistic of each parent's edge.
    pub fn test_parents(&self, regression: &Regression, optimum: &Optimum) -> Vec<(usize, f64)> {
        let test = |(parent, features): (usize, std::ops::Range<usize>)| {
            (
                parent,
                regression.test_present(optimum, &features.collect_vec(), self.instrument(parent)),
            )
        };
        self.model.parents(self.table, self.player).map(test).collect()
    }
}
