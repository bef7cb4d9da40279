//! How much is held only by the players' hold on each other, and could as stably have gone another way.

use std::collections::BTreeSet;

use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;
use strictest_base::Result;

use super::interval::{hull, interval};
use super::study::{Settings, Study, Version};
use crate::numerics::spread;
use crate::resampling::each_resample;
use crate::stage::{Links, OccasionGame};

const MOST_ROWS: usize = 20_000;
/// The error that comes from the edges is measured on so many rows, under so many draws of them.
const PERTURBED_ROWS: usize = 300;
const MOST_DRAWS: usize = 30;
/// The searches of all the occasions take about this many branches, and of one no more than that.
const BRANCHES: usize = 1_000_000;
const MOST_BRANCHES: usize = 50_000;
/// So many tallies of the labels are followed on one occasion.
const MOST_TALLIES: usize = 2000;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LockIn {
    #[serde(flatten)]
    pub shares: LockedShares,
    /// Of `players`, at 95%. It spans both readings where there are two.
    pub interval: [f64; 2],
    /// Where edges and factors cannot be told apart: the shares if there is no factor.
    pub if_no_factor: Option<LockedShares>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct LockedShares {
    /// The mean, over the occasions, of the share of players whose action differs among that
    /// occasion's strict equilibria.
    pub players: f64,
    /// The share of occasions on which the winning side does. It needs votes.
    pub majority: Option<f64>,
    /// The share of occasions that have more than one strict equilibrium.
    pub occasions: f64,
    /// False where some occasion had too many to list. The shares may then be larger.
    pub exact: bool,
}

impl Study<'_> {
    pub fn lock_in(&self) -> Result<LockIn> {
        self.progress.begin("counting each occasion's equilibria", 0);
        let found: Vec<_> = self.versions.iter().map(|own| self.lock_in_of(own)).try_collect()?;
        let ends =
            found.iter().flat_map(|(shares, ends)| ends.iter().flatten().chain([&shares.players]));
        Ok(LockIn {
            shares: found[0].0,
            interval: hull(ends.copied(), [0.0, 1.0]),
            if_no_factor: found.get(1).map(|(shares, _)| *shares),
        })
    }

    fn lock_in_of(&self, version: &Version) -> Result<(LockedShares, Option<[f64; 2]>)> {
        let all = self.observations.row_count();
        let rows = spread(all, if version.game.occasions().is_some() { MOST_ROWS } else { 1 });
        let settings = self.drawn_settings(version, &rows);
        let each = |links: &Links, settings: &Settings, positions: &[usize]| {
            let branches = (BRANCHES / rows.len()).min(MOST_BRANCHES);
            let one = |&at: &usize| {
                self.progress.check().map(|()| self.locked(&links.on(settings.get(at)), branches))
            };
            positions.par_iter().map(one).collect::<Result<Vec<_>>>()
        };
        let by_row = each(&version.links, &settings, &(0..rows.len()).collect_vec())?;
        let mean = |values: &mut dyn ExactSizeIterator<Item = f64>| {
            let count = values.len();
            values.sum::<f64>() / count as f64 + 0.0
        };
        let shares = LockedShares {
            players: mean(&mut by_row.iter().map(|own| own.players)),
            majority: self
                .is_vote()
                .then(|| mean(&mut by_row.iter().map(|own| own.majority.unwrap_or(0.0)))),
            occasions: mean(&mut by_row.iter().map(|own| own.occasions)),
            exact: by_row.iter().all(|own| own.exact),
        };

        let draws = if let Some(account) = version.account {
            let (errors, some) = (account.edge_errors(&[]), spread(rows.len(), PERTURBED_ROWS));
            let draws =
                if errors.is_empty() { 0 } else { self.options.resamples().min(MOST_DRAWS) };
            each_resample(draws, self.progress, |draw| {
                let random = &mut self.stream("lock-in", draw);
                let perturbed = each(&version.links.perturbed(&errors, random), &settings, &some)?;
                let changes =
                    perturbed.iter().zip(&some).map(|(own, &at)| own.players - by_row[at].players);
                let resampled = self.fit.units.resample(random).into_iter();
                Ok(mean(&mut resampled.map(|row| by_row[row * rows.len() / all].players))
                    + mean(&mut { changes }))
            })?
        } else {
            let of_game = |game| {
                let version = Version { game, links: Links::new(game), account: None };
                Ok(each(&version.links, &self.settings(&version, &rows), &[0])?[0].players)
            };
            self.refits()?.iter().map(of_game).collect::<Result<_>>()?
        };
        Ok((shares, interval(&draws, self.fit.units.count())))
    }

    /// The shares of one occasion.
    fn locked(&self, stage: &OccasionGame, branches: usize) -> LockedShares {
        let (decided, parts) = stage.strict_equilibria(branches);
        let free = parts.iter().map(|part| {
            let differs = |&at: &usize| !part.equilibria.iter().map(|own| own[at]).all_equal();
            (0..part.players.len()).filter(differs).count()
        });
        let (free, mut exact) = (free.sum::<usize>(), parts.iter().all(|part| part.is_complete));
        let majority = self.vote.as_ref().filter(|_| free > 0).map(|vote| {
            let mut tallies = BTreeSet::from([vote.labels.counts(&decided)]);
            for part in parts.iter().filter(|part| !part.equilibria.is_empty()) {
                let tally = |actions: &Vec<_>| {
                    let mut counts = vec![0; vote.labels.names.len()];
                    part.players
                        .iter()
                        .zip(actions)
                        .for_each(|(&at, &own)| counts[vote.labels.of(at, own)] += 1);
                    counts
                };
                let own = part.equilibria.iter().map(tally).unique().collect_vec();
                let sum =
                    |(a, b): (&Vec<u32>, &Vec<u32>)| a.iter().zip(b).map(|(a, b)| a + b).collect();
                tallies = tallies.iter().cartesian_product(&own).map(sum).collect();
                if tallies.len() > MOST_TALLIES {
                    exact = false;
                    tallies = tallies
                        .iter()
                        .step_by(tallies.len().div_ceil(MOST_TALLIES))
                        .cloned()
                        .collect();
                }
            }
            f64::from(!tallies.iter().map(|counts| vote.winner(counts)).all_equal())
        });
        let players = free as f64 / stage.in_office().count().max(1) as f64;
        LockedShares { players, majority, occasions: f64::from(free > 0), exact }
    }
}
