//! The main pure equilibria, with what the rows and the learners say of each.

use std::collections::HashMap;

use itertools::Itertools;
use serde::Serialize;

use super::{Analysis, describe};
use crate::dynamics::{Basins, Share};
use crate::game::{Action, Verdict};
use crate::inference::ObservedOutcome;

const MAIN_OUTCOMES: usize = 24;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Outcome {
    pub actions: Vec<String>,
    #[serde(skip)]
    pub profile: Vec<Action>,
    /// Such as "50 yea, 49 nay".
    pub description: String,
    pub verdict: Verdict,
    /// The runs that settled here or, at a tied equilibrium, that ended here.
    pub learners: Share,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observed: Option<Observed>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Observed {
    /// The rows whose observed cells agree with it.
    pub rows: usize,
    /// The share of rows to which it is the nearest of the equilibria found.
    pub nearest: f64,
}

/// The share of runs that ended at each equilibrium that is on record.
pub(super) fn ends(basins: &Basins) -> impl Iterator<Item = (&Vec<Action>, f64)> {
    let tied = basins.unsettled_kinds.tied.profiles.iter().map(|end| (&end.profile, end.share));
    basins.basins.iter().map(|basin| (&basin.profile, basin.share)).chain(tied)
}

impl Analysis {
    pub(super) fn known_equilibria(&self) -> Vec<Vec<Action>> {
        let listed =
            self.equilibria.pure.listed.iter().map(|listed| listed.actions.profile.clone());
        ends(&self.basins).map(|(profile, _)| profile.clone()).chain(listed).unique().collect()
    }

    /// `observed` must hold the known equilibria.
    pub(super) fn rank_outcomes(&mut self, observed: Option<Vec<ObservedOutcome>>) {
        let found = match observed {
            Some(observed) => observed
                .into_iter()
                .map(|ObservedOutcome { profile, rows, nearest }| {
                    (profile, Some(Observed { rows, nearest }))
                })
                .collect_vec(),
            None => self.known_equilibria().into_iter().map(|profile| (profile, None)).collect(),
        };
        self.outcomes_found = found.len();
        self.raise_count_to(found.len());
        let (shares, runs) = (ends(&self.basins).collect::<HashMap<_, _>>(), self.basins.runs);
        let share = |profile: &Vec<Action>| shares.get(profile).copied().unwrap_or(0.0);
        let weight = |(profile, observed): &(Vec<Action>, Option<Observed>)| {
            share(profile) + observed.map_or(0.0, |observed| observed.nearest)
        };
        let outcome = |(profile, observed): (Vec<Action>, _)| {
            let actions = self.game.labels(&profile);
            Some(Outcome {
                description: describe(&actions),
                verdict: self.game.verdict(&profile)?,
                learners: Share::of((share(&profile) * runs as f64).round() as usize, runs),
                actions,
                profile,
                observed,
            })
        };
        let ranked = found.into_iter().sorted_by(|a, b| weight(b).total_cmp(&weight(a)));
        self.outcomes = ranked.filter_map(outcome).take(MAIN_OUTCOMES).collect();
    }
}
