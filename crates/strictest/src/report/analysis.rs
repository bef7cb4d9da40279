//! The figures of an analysis.

use std::collections::HashMap;

use itertools::Itertools;

use super::charts::{MappedOutcome, OutcomeMap, Portrait};
use super::learning::{Settling, basin_bars};
use super::network::Graph;
use super::{Chart, Illustrated, those};
use crate::analysis::Analysis;
use crate::{Progress, Result};

/// How many outcomes a figure or the page's table shows.
pub(super) const OUTCOMES_SHOWN: usize = 8;

impl Illustrated for Analysis {
    fn figure_names(&self) -> Vec<&'static str> {
        let is_worth_a_map = self.fit.is_some() || self.game.player_count() > 2;
        those([
            ("portrait", Portrait::applies_to(&self.game) && self.equilibria.mixed.is_some()),
            ("outcomes", is_worth_a_map && !self.outcomes.is_empty()),
            ("basins", true),
            ("network", self.graph().applies()),
            ("convergence", true),
            ("regret", true),
            ("validation", self.fit.iter().any(|fit| fit.figure_names().contains(&"validation"))),
            ("factors", self.network.iter().any(|found| found.figure_names().contains(&"factors"))),
        ])
    }

    fn chart(&self, name: &str, progress: &Progress) -> Result<Option<Chart>> {
        Ok(match name {
            "portrait" => self.portrait(progress)?.map(Chart::Portrait),
            "outcomes" => Some(self.outcome_map()),
            "basins" => Some(self.basin_chart()),
            "network" => Some(self.graph().chart()),
            "convergence" => Some(self.settling(progress)?.convergence),
            "regret" => Some(self.settling(progress)?.regret),
            "validation" => self.fit.as_ref().map_or(Ok(None), |fit| fit.chart(name, progress))?,
            _ => self.network.as_ref().map_or(Ok(None), |found| found.chart(name, progress))?,
        })
    }
}

impl Analysis {
    pub(super) fn graph(&self) -> Graph<'_> {
        Graph { game: Some(&self.game), fit: self.fit.as_ref(), network: self.network.as_ref() }
    }

    pub(super) fn settling(&self, progress: &Progress) -> Result<Settling> {
        Settling::new(&self.game, &self.options.basins, &self.basins, progress)
    }

    pub(super) fn portrait(&self, progress: &Progress) -> Result<Option<Portrait>> {
        let Some(mixed) = &self.equilibria.mixed else { return Ok(None) };
        Portrait::new(&self.game, &mixed.listed, &self.options.basins.learning, progress)
    }

    /// Basins carry the numbers of the main outcomes.
    fn basin_chart(&self) -> Chart {
        let shown = self.outcomes.iter().take(OUTCOMES_SHOWN).zip(1..);
        let named = shown.filter_map(|(outcome, number)| {
            let basin = self.basins.basins.iter().find(|basin| basin.profile == outcome.profile)?;
            Some((format!("#{number}: {}", outcome.description), basin))
        });
        basin_bars(&self.basins, named.collect())
    }

    fn outcome_map(&self) -> Chart {
        let places = self.network.as_ref().map(|network| &network.players);
        let bloc = |player: usize| places.and_then(|places| places[player].bloc);
        let position = |player: usize| {
            places.and_then(|places| places[player].ideal_point.first().copied()).unwrap_or(0.0)
        };
        let players = 0..self.game.player_count();
        // Blocs stand in the order of their mean ideal points.
        let totals =
            players.clone().map(|player| (bloc(player), position(player))).into_group_map();
        let middles: HashMap<_, _> = totals
            .into_iter()
            .map(|(bloc, all)| (bloc, all.iter().sum::<f64>() / all.len() as f64))
            .collect();
        let order = players.sorted_by(|&a, &b| {
            let by_bloc =
                middles[&bloc(a)].total_cmp(&middles[&bloc(b)]).then(bloc(a).cmp(&bloc(b)));
            by_bloc.then(position(a).total_cmp(&position(b)))
        });
        let order = order.collect_vec();
        let rows = self.fit.as_ref().map_or(1, |fit| fit.observations) as f64;
        let outcomes = self.outcomes.iter().take(OUTCOMES_SHOWN).map(|outcome| MappedOutcome {
            actions: order.iter().map(|&player| outcome.actions[player].clone()).collect(),
            observed: outcome.observed.map(|seen| [seen.nearest, seen.rows as f64 / rows]),
        });
        let named = |&player: &usize| {
            (
                self.game.players()[player].name.clone(),
                bloc(player).map(|bloc| format!("bloc {}", bloc + 1)),
            )
        };
        Chart::OutcomeMap(OutcomeMap {
            players: order.iter().map(named).collect(),
            outcomes: outcomes.collect(),
        })
    }
}
