//! Counts of where runs ended.

use std::cmp::Reverse;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use strictest_game::{Action, Game};

use super::census::{End, Kind};
use super::{Basin, Basins, Unsettled, UnsettledKinds, UnsettledProfile};
use crate::{Assumptions, Share};

const UNSETTLED_PROFILES_SHOWN: usize = 5;

#[derive(Default)]
pub(super) struct Tally {
    runs: usize,
    rounds_played: u64,
    counts: FxHashMap<(Kind, Arc<[Action]>), Count>,
    /// The equilibrium at which each run settled, if that is kept.
    ends: Option<Vec<Option<Arc<[Action]>>>>,
}

#[derive(Clone, Copy, Default)]
struct Count {
    runs: usize,
    certified: usize,
}

impl Tally {
    pub(super) fn new(keep_ends: bool) -> Self {
        Self { ends: keep_ends.then(Vec::new), ..Self::default() }
    }

    pub(super) fn runs(&self) -> usize {
        self.runs
    }

    pub(super) fn add(&mut self, end: End) {
        self.runs += 1;
        self.rounds_played += end.round;
        if let Some(ends) = &mut self.ends {
            ends.push((end.kind == Kind::Settled).then(|| end.profile.clone()));
        }
        let count = self.counts.entry((end.kind, end.profile)).or_default();
        count.runs += 1;
        count.certified += usize::from(end.certified);
    }

    /// How far the widest interval reaches, among the basins and the unsettled share.
    pub(super) fn precision(&self) -> f64 {
        let counts =
            self.of_kind(Kind::Settled).map(|(_, count)| count.runs).chain([self.unsettled()]);
        counts.map(|count| Share::of(count, self.runs).precision()).fold(0.0, f64::max)
    }

    pub(super) fn report(
        &self,
        game: &Game,
        rounds: u64,
        uncertified: Option<String>,
        settings: String,
        assumptions: Assumptions,
    ) -> Basins {
        let part = |count: usize| count as f64 / self.runs as f64;
        let commonest = |kind| {
            self.of_kind(kind).sorted_by_key(|&(profile, count)| (Reverse(count.runs), profile))
        };
        let basins = commonest(Kind::Settled).map(|(profile, Count { runs, certified })| {
            let Share { share, interval } = Share::of(runs, self.runs);
            let (actions, profile) = (game.labels(profile), profile.to_vec());
            Basin { actions, profile, runs, share, interval, certified_share: part(certified) }
        });
        let basins = basins.collect_vec();
        let kind = |kind| {
            let shown = commonest(kind).take(UNSETTLED_PROFILES_SHOWN).map(|(profile, count)| {
                UnsettledProfile {
                    actions: game.labels(profile),
                    profile: profile.to_vec(),
                    share: part(count.runs),
                }
            });
            Unsettled { share: Share::of(self.total(kind), self.runs), profiles: shown.collect() }
        };
        let positions: FxHashMap<&[Action], usize> =
            basins.iter().map(|basin| &*basin.profile).zip(0..).collect();
        let ends =
            self.ends.iter().flatten().map(|end| end.as_deref().map(|profile| positions[profile]));
        let unsettled = Share::of(self.unsettled(), self.runs);
        Basins {
            runs: self.runs,
            rounds,
            mean_rounds: self.rounds_played as f64 / self.runs as f64,
            players: game.players().iter().map(|player| player.name.clone()).collect(),
            ends: ends.collect(),
            basins,
            unsettled: unsettled.share,
            unsettled_interval: unsettled.interval,
            unsettled_kinds: UnsettledKinds {
                tied: kind(Kind::Tied),
                vertex: kind(Kind::Vertex),
                interior: kind(Kind::Interior),
            },
            precision: self.precision(),
            uncertified,
            settings,
            assumptions,
        }
    }

    fn of_kind(&self, wanted: Kind) -> impl Iterator<Item = (&[Action], Count)> {
        let counts = self.counts.iter().filter(move |((kind, _), _)| *kind == wanted);
        counts.map(|((_, profile), &count)| (&**profile, count))
    }

    fn total(&self, kind: Kind) -> usize {
        self.of_kind(kind).map(|(_, count)| count.runs).sum()
    }

    fn unsettled(&self) -> usize {
        self.runs - self.total(Kind::Settled)
    }
}
