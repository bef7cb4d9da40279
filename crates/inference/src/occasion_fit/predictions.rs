//! What a model says of each row: its actions, each given the others, and its factors.

use itertools::Itertools;
use rand::RngExt;
use rand_distr::StandardNormal;
use strictest_base::random::Stream;

use super::choice::Choice;
use super::columns::{Column, cell};
use super::model::OccasionModel;
use super::precedents::{Precedents, mix};
use super::table::ChoiceTable;
use crate::numerics::softmax;
use crate::prediction::Scorecard;

/// For each action, its chances given the rest of its row.
pub struct Predictions<'t> {
    table: &'t ChoiceTable,
    /// By player.
    linear_predictors: Vec<Vec<Column>>,
    /// With their share in the chances.
    pub(super) precedents: Option<(Precedents, f64)>,
}

impl Predictions<'_> {
    /// By player and then action.
    pub fn of_row(&self, row: usize) -> Vec<f64> {
        self.by_player(row, false).concat()
    }

    pub fn scorecard(&self, row: usize) -> Scorecard {
        self.judge(row, &self.by_player(row, false))
    }

    /// Among many actions the table's counts set the chances. So if the row `is_held_out`, though they
    /// include it, its part in them is taken out.
    pub(super) fn by_player(&self, row: usize, is_held_out: bool) -> Vec<Vec<f64>> {
        let of_player = |(choice, linear_predictors): (&Choice, &Vec<Column>)| {
            let mut chances = Vec::new();
            choice.logits_in_row(linear_predictors, row, &mut chances);
            if let Some(played) = choice.actions[row].filter(|_| is_held_out).map(usize::from) {
                chances[played] -= choice.own_row_gains.get(played).unwrap_or(&0.0);
            }
            softmax(&mut chances);
            chances
        };
        let own = self.table.choices.iter().zip(&self.linear_predictors).map(of_player).collect();
        match &self.precedents {
            Some((precedents, share)) => mix(own, &precedents.predict(self.table, row), *share),
            None => own,
        }
    }

    pub(super) fn judge(&self, row: usize, chances: &[Vec<f64>]) -> Scorecard {
        let players = self.table.choices.iter().zip(chances);
        players
            .filter_map(|(choice, own)| Some(Scorecard::of(own, choice.actions[row]?.into())))
            .sum()
    }
}

impl OccasionModel {
    pub fn predictions<'t>(&self, table: &'t ChoiceTable) -> Predictions<'t> {
        let linear_predictors = if self.points.is_empty() {
            let found = self.each_design(table, |_| true, |design| design.linear_predictors());
            found.into_iter().map(Option::unwrap_or_default).collect()
        } else {
            self.predict_at_points(table)
        };
        Predictions { table, linear_predictors, precedents: None }
    }

    /// By row: the posterior mean of its factors or, given a random stream, a draw of them.
    pub fn scores(&self, table: &ChoiceTable, mut random: Option<&mut Stream>) -> Vec<Vec<f64>> {
        if !self.points.is_empty() {
            let mut scores = Vec::new();
            self.each_row_at_points(table, |_, likelihoods, _| {
                let total = likelihoods.iter().sum::<f64>().max(f64::MIN_POSITIVE);
                let points = || self.points.iter().zip(likelihoods);
                let mean = |at: usize| points().map(|(point, own)| point[at] * own / total).sum();
                let drawn = random.as_mut().and_then(|random| {
                    let mut rest = total * random.random::<f64>();
                    points().find(|&(_, own)| {
                        rest -= own;
                        rest < 0.0
                    })
                });
                scores.push(match drawn {
                    Some((point, _)) => point.clone(),
                    None => (0..self.factors()).map(mean).collect(),
                });
            });
            return scores;
        }
        let columns = match random {
            _ if self.factors() == 0 => Vec::new(),
            None => self.posterior(table).scores,
            Some(random) => {
                let noise =
                    |_| table.columns.of((0..table.rows).map(|_| random.sample(StandardNormal)));
                self.posterior(table).draw((0..self.factors()).map(noise).collect())
            }
        };
        let of_row = |row| columns.iter().map(|column| cell(column, row).into()).collect_vec();
        (0..table.rows).map(of_row).collect()
    }
}
