//! One move of the search: the best rule for one player, given everyone else's.
//!
//! Take the profiles that keep the other rules, and the rows that do. A good rule keeps those rows
//! and cuts those profiles. Contingency tables rank the rules. Where a row may stand for several
//! profiles, under local noise or with missing cells, the likelihood then judges the best few.

use std::borrow::Cow;

use itertools::Itertools;

use super::climber::{ClimbGoal, Climber, RuleSet};
use super::columns::{BitColumns, count, remove};
use super::near::Near;
use super::objective::Objective;
use super::ranking::{Barred, RowsToKeep};
use super::rule::PayoffRule;
use super::universe::Universe;
use crate::model::packed::Packed;

/// Up to this many profiles are listed, and up to this many pairs of a row and one are compared.
/// Eight times as many recovered no more games.
const MOST_LISTED: usize = 2048;
const MOST_PAIRS: usize = 1 << 21;

/// How many new rules the likelihood judges.
const JUDGED: usize = 6;

/// A smaller gain, in nats, is rounding.
const LEAST_IMPROVEMENT: f64 = 1e-6;

pub struct Proposal {
    pub rule: PayoffRule,
    /// In nats, net of the change in description length.
    pub improvement: f64,
}

impl<'a> Climber<'a> {
    /// The player's best rule, if it beats the present one.
    pub fn refit(&mut self, set: &RuleSet, player: usize, barred: Barred) -> Option<Proposal> {
        let (data, present) = (self.data, &set.rules[player]);
        (data.sizes[player] > 1).then_some(())?;
        let without = data.game_with(&set.rules, player, &PayoffRule::free(data.sizes[player]));
        let universe = Universe::new(&without, MOST_LISTED, &mut self.random, &mut self.spent)?;
        if !self.can_judge(&universe) {
            // No other player's move could be judged either.
            self.spent = self.limit;
            return None;
        }
        let near = self.near(&universe);
        let wanted = self.rows_to_keep(set, player, &universe, near.as_ref());
        let mut ranked = self.rank(set, player, &wanted, &universe.columns, barred);
        if let Some(near) = near {
            let own = ranked.iter().position(|(_, rule)| rule == present)?;
            ranked.swap(own, own.min(JUDGED));
            ranked.truncate(JUDGED + 1);
            let length = set.length_with(player);
            for (merit, rule) in &mut ranked {
                let mut kept = universe.columns.all.clone();
                remove(&mut kept, &universe.columns.breaking(player, rule));
                *merit = near.likelihood(&kept) - length(rule);
                self.spent += near.size() as u64;
            }
        }
        let standing = ranked.iter().find(|(_, rule)| rule == present)?.0;
        let (merit, rule) =
            ranked.into_iter().reduce(|best, next| if next.0 > best.0 { next } else { best })?;
        let improvement = merit - standing;
        (improvement > LEAST_IMPROVEMENT).then_some(Proposal { rule, improvement })
    }

    /// Among many players, a sample of profiles is too rough to judge by, unless it is exactly
    /// uniform and the rows are whole and clean.
    fn can_judge(&self, universe: &Universe) -> bool {
        match self.goal {
            _ if !self.data.is_wide() || universe.is_listed => true,
            ClimbGoal::Tight => true,
            ClimbGoal::Global => self.data.is_complete && universe.is_counted_exactly,
            ClimbGoal::Local { .. } | ClimbGoal::Clean { .. } => false,
        }
    }

    /// The profiles behind each row, where that matters and they are few enough.
    fn near(&mut self, universe: &Universe) -> Option<Near<'a>> {
        let (data, pairs) = (self.data, universe.profiles.len() * self.data.patterns.len());
        (self.compares_rows() && universe.is_listed && pairs <= MOST_PAIRS).then_some(())?;
        self.spent += pairs as u64 / 8;
        let listed = Packed::new(data.sizes, &universe.profiles);
        Some(match self.goal {
            ClimbGoal::Local { flip } => Near::nearby(&listed, data, flip),
            _ => Near::matching(&listed, data),
        })
    }

    fn rows_to_keep(
        &mut self,
        set: &RuleSet,
        player: usize,
        universe: &Universe,
        near: Option<&Near>,
    ) -> RowsToKeep<'a> {
        let data = self.data;
        let all = |objective| RowsToKeep::all(&data.columns, objective);
        let keeping_the_others = || {
            let mut among = data.columns.all.clone();
            let others = (0..data.sizes.len()).filter(|&other| other != player);
            others.for_each(|other| remove(&mut among, &set.breaking[other]));
            among
        };
        match (self.goal, near) {
            (ClimbGoal::Tight, _) => all(Objective::Tight),
            (ClimbGoal::Clean { cost }, _) => RowsToKeep {
                among: keeping_the_others(),
                ..all(Objective::Cleaned { change: cost })
            },
            (ClimbGoal::Local { .. }, None) => all(Objective::Noisy),
            (ClimbGoal::Local { flip }, Some(near)) => {
                let behind = data.rows.iter().map(|&pattern| {
                    let profile = &universe.profiles[near.draw(pattern, &mut self.random)];
                    let mut row = profile.iter().copied().map(Some).collect_vec();
                    // With no cell of its own behind it, the player's drawn action is no evidence.
                    row[player] = data.patterns[pattern][player].and(row[player]);
                    row
                });
                let change = ((1.0 - flip) / flip * (data.sizes[player] - 1) as f64).ln();
                let rows = Cow::Owned(BitColumns::new(data.sizes, behind));
                RowsToKeep { rows, ..all(Objective::Cleaned { change }) }
            }
            (ClimbGoal::Global, _) => {
                let mut among = keeping_the_others();
                let is_noise =
                    |&pattern: &usize| near.is_some_and(|near| !near.has_neighbour(pattern));
                data.rows
                    .iter()
                    .positions(is_noise)
                    .for_each(|row| among[row / 64] &= !(1 << (row % 64)));
                let objective = Objective::Global {
                    all_rows: data.rows.len() as f64,
                    rows: count(&among) as f64,
                    ln_universe: universe.ln_count,
                    ln_profiles: data.ln_profiles,
                };
                RowsToKeep { among, ..all(objective) }
            }
        }
    }
}
