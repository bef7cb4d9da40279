//! What the chosen model says: its game, and how well the rows determine it.

use itertools::Itertools;
use rayon::prelude::*;
use strictest_base::Result;
use strictest_game::occasions::FITTED_PLACES;
use strictest_game::{Game, Payoff, Player, Term};
use strictest_observations::Observations;

use super::model::DirectedModel;
use crate::occasion_fit::algebra::{Matrix, Vector, cholesky};
use crate::occasion_fit::columns::Column;
use crate::occasion_fit::errors::{EdgeError, Effect, Effects};
use crate::occasion_fit::model::edge_payoffs;

/// A player's response to one trace: its own, which is a habit, or a parent's.
#[derive(Clone)]
pub struct Channel {
    pub source: usize,
    pub keep: f32,
    /// By the source's contrast, and then by output.
    pub slopes: Vector,
    /// Their error is this matrix times standard normal noise. The channels of a player that are in
    /// the model share that noise, and each other one has its own.
    pub root: Matrix,
    pub is_in_model: bool,
}

pub struct Estimates<'m> {
    pub model: &'m DirectedModel<'m>,
    /// By player.
    pub channels: Vec<Vec<Channel>>,
    pub linear_predictors: Vec<Vec<Column>>,
}

impl<'m> Estimates<'m> {
    /// Every player also gets a channel from each of the `sources`, found or not, so that what follows
    /// from their actions does not rest on the choice of edges.
    pub fn new(model: &'m DirectedModel<'m>, sources: &[usize]) -> Self {
        let (timeline, table) = (model.timeline, &model.timeline.table);
        let of_player = |player: usize| {
            let rule = &model.rules[player];
            if table.outputs(player) == 0 {
                return Default::default();
            }
            let design = model.design(player, rule.keep());
            let (regression, optimum) = design.fit();
            let own = table.autocorrelation(&optimum.evaluation.residuals);
            let spread =
                |traces: &[Column]| own.inflation_with(|| table.autocorrelation(traces)).sqrt();
            let root = cholesky(&cholesky(&optimum.information).inverse()).l();
            let channel = |source: usize, keep: f32, features, spread: f64| {
                let range = model.positions(player, features);
                let slopes = rule.coefficients[range.clone()].iter().map(|&own| f64::from(own));
                let (slopes, root) = (slopes.collect_vec().into(), root.rows_range(range) * spread);
                Channel { source, keep, slopes, root, is_in_model: true }
            };
            let starts = model.habit_features(player).step_by(table.outputs(player));
            let habits = timeline.habit_keeps(player).iter().zip(starts);
            let habits = habits
                .map(|(&keep, at)| channel(player, keep, at..at + table.outputs(player), 1.0));
            let parents = model.parent_features(player).zip(&design.traces);
            let parents = parents.map(|((parent, features), traces)| {
                channel(parent, rule.keep(), features, spread(traces))
            });
            let is_absent = |&&other: &&usize| {
                other != player && !rule.parents.contains(&other) && table.outputs(other) > 0
            };
            let absent = sources.iter().filter(is_absent).map(|&source| {
                let traces = timeline.traces(source, rule.keep());
                let test = regression.test_absent(&optimum, &[&traces]).remove(0);
                let root = cholesky(&test.covariance).l() * spread(&traces);
                Channel {
                    source,
                    keep: rule.keep(),
                    slopes: test.estimate,
                    root,
                    is_in_model: false,
                }
            });
            let predictors = table.columns.combine(
                &regression.features,
                &rule.coefficients,
                table.outputs(player),
            );
            (habits.chain(parents).chain(absent).collect(), predictors)
        };
        let (channels, linear_predictors) =
            (0..table.players()).into_par_iter().map(of_player).unzip();
        Self { model, channels, linear_predictors }
    }

    /// What slopes add to the logits once the parent has kept to an action for as long as it is
    /// remembered: by own action, and then the parent's.
    fn payoffs(&self, player: usize, channel: &Channel, slopes: &[f64]) -> Vec<f64> {
        let (timeline, keep) = (self.model.timeline, channel.keep);
        let unit = timeline.scale(keep) * timeline.span(keep);
        let slopes = slopes.iter().map(|&slope| slope as f32 * unit).collect_vec();
        edge_payoffs(&timeline.table, (player, channel.source), &slopes)
    }

    fn parents(&self, player: usize) -> impl Iterator<Item = &Channel> {
        self.channels[player].iter().filter(move |own| own.is_in_model && own.source != player)
    }

    /// Each edge's payoffs and their error, by player and then in the order of its parents.
    pub fn edges(&self) -> impl Iterator<Item = (Vec<f64>, EdgeError)> {
        (0..self.channels.len()).flat_map(move |player| {
            self.parents(player).map(move |channel| {
                let directions = channel.root.as_slice().chunks_exact(channel.root.nrows());
                let directions = directions.map(|own| self.payoffs(player, channel, own)).collect();
                let error =
                    EdgeError { ends: (player, channel.source), bias: Vec::new(), directions };
                (self.payoffs(player, channel, channel.slopes.as_slice()), error)
            })
        })
    }

    /// The log odds that scores settle at, with habits, covariates and hidden causes at their means.
    pub fn game(&self, observations: &Observations) -> Result<Game> {
        let (timeline, table, mut terms) =
            (self.model.timeline, &self.model.timeline.table, Vec::new());
        let means = table.known.iter().map(|own| {
            (table.columns.dot(own, &table.weights_of(0..table.rows)) / table.rows as f64) as f32
        });
        let means = means.collect_vec();
        let mut add_term = |player, parents, payoffs: Vec<f64>| {
            let payoffs =
                payoffs.into_iter().map(|own| Payoff::rounded(own, FITTED_PLACES)).collect();
            terms.push(Term { player, parents, payoffs });
        };
        for player in table.choosers() {
            let (choice, outputs) = (&table.choices[player], table.outputs(player));
            let mut own = vec![0.0; outputs];
            let mut add = |slopes: &[f32], weight: f32| {
                own.iter_mut().zip(slopes).for_each(|(sum, slope)| *sum += weight * slope);
            };
            let known = self.model.rules[player].coefficients.chunks_exact(outputs);
            known.zip(&means).for_each(|(slopes, &mean)| add(slopes, mean));
            for channel in self.parents(player) {
                // The traces were centred, and a game's tables are not.
                let unit = timeline.scale(channel.keep) * timeline.span(channel.keep);
                let slopes = channel.slopes.iter().map(|&slope| slope as f32).collect_vec();
                let contrasts = slopes.chunks_exact(outputs).zip(&timeline.means[channel.source]);
                contrasts.for_each(|(slopes, mean)| add(slopes, -unit * mean));
                add_term(
                    player,
                    vec![channel.source],
                    self.payoffs(player, channel, channel.slopes.as_slice()),
                );
            }
            let logits = choice.logits(&own).into_iter().zip(&choice.offsets);
            add_term(
                player,
                Vec::new(),
                logits.map(|(own, &offset)| own + f64::from(offset)).collect(),
            );
        }
        let players = observations.players().iter().map(|own| Player::new(&own.name, &own.actions));
        Game::new(players.collect(), terms)
    }

    /// What having always taken an action adds to its log odds, over never having taken it. It is
    /// averaged over the actions as they were played.
    pub fn habit(&self, player: usize) -> f64 {
        let choice = &self.model.timeline.table.choices[player];
        let habits = self.channels[player].iter().filter(|own| own.source == player);
        let tables =
            habits.map(|own| self.payoffs(player, own, own.slopes.as_slice())).collect_vec();
        let (size, seen) = (choice.size(), choice.actions.iter().flatten().count());
        // Each table's rows and columns sum to zero.
        let of_action =
            |action: usize| tables.iter().map(|own| own[action * size + action]).sum::<f64>();
        let total: f64 = choice.actions.iter().flatten().map(|&own| of_action(own.into())).sum();
        total / seen.max(1) as f64 * (size as f64 / (size - 1).max(1) as f64).powi(2)
    }

    /// `bases` gives each player's action that the others are compared with.
    pub fn effects(&self, observations: &Observations, bases: &[usize]) -> Vec<Effect> {
        let (model, table) = (self.model, &self.model.timeline.table);
        let effects = Effects::new(table);
        let of_player = |player: usize| {
            let design = model.design(player, model.rules[player].keep());
            let (_, optimum) = design.fit();
            effects.of(observations, player, &optimum.coefficients, &optimum, bases[player])
        };
        let players = table.choosers().into_par_iter().filter(|_| table.known.len() > 1);
        players.flat_map_iter(of_player).collect()
    }
}
