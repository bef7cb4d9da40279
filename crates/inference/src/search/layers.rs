//! Starts in which a rule is judged on the rows alone, against the same rows with the player's action
//! changed. That needs no sample of equilibria, whose noise drowns a rule's length in a large game.
//!
//! It suits games without cycles, where each player follows earlier ones, and games of mutual edges,
//! where the players who predict an action are those who cause it.

use itertools::Itertools;
use rayon::prelude::*;
use strictest_base::Result;

use super::climber::{ClimbGoal, Climber, RuleSet};
use super::objective::Objective;
use super::ranking::{Barred, RowsToKeep};
use super::refit::Proposal;

impl Climber<'_> {
    /// Gives every player the rule that predicts it best.
    pub fn each_alone(&mut self) -> Result<RuleSet> {
        let mut set = RuleSet::free(self.data);
        for (player, proposal) in self.first_proposals(&set)? {
            set.set(self.data, player, proposal.rule);
        }
        Ok(set)
    }

    /// Takes the best rule that closes no cycle, until none gains.
    pub fn layered(&mut self) -> Result<RuleSet> {
        let (data, mut set) = (self.data, RuleSet::free(self.data));
        let mut waiting = self.first_proposals(&set)?;
        while let Some(best) =
            waiting.iter().position_max_by(|a, b| a.1.improvement.total_cmp(&b.1.improvement))
        {
            self.progress.check()?;
            let (player, proposal) = waiting.swap_remove(best);
            let followers = followers(&set, player);
            if proposal.rule.parents.iter().any(|parent| followers.contains(parent)) {
                waiting.extend(
                    self.follow(&set, player, &followers).map(|proposal| (player, proposal)),
                );
            } else {
                set.set(data, player, proposal.rule);
            }
        }
        Ok(set)
    }

    fn first_proposals(&self, set: &RuleSet) -> Result<Vec<(usize, Proposal)>> {
        let propose = |player: usize| {
            self.progress.check()?;
            Ok(self.fork(0).follow(set, player, &[]).map(|proposal| (player, proposal)))
        };
        (0..set.rules.len()).into_par_iter().map(propose).filter_map(Result::transpose).collect()
    }

    fn follow(&mut self, set: &RuleSet, player: usize, followers: &[usize]) -> Option<Proposal> {
        let columns = &self.data.columns;
        let objective = match self.goal {
            ClimbGoal::Clean { cost } => Objective::Cleaned { change: cost },
            _ => Objective::Noisy,
        };
        let ranked = self.rank(
            set,
            player,
            &RowsToKeep::all(columns, objective),
            &columns.with_every_action(player),
            Barred::Each(followers),
        );
        let standing = ranked.iter().find(|(_, rule)| rule.is_free())?.0;
        let (merit, rule) = ranked.into_iter().next().filter(|(_, rule)| !rule.is_free())?;
        Some(Proposal { rule, improvement: merit - standing })
    }
}

/// The player, and all who depend on it at any remove.
fn followers(set: &RuleSet, player: usize) -> Vec<usize> {
    let mut children = vec![Vec::new(); set.rules.len()];
    for (child, rule) in set.rules.iter().enumerate() {
        rule.parents.iter().for_each(|&parent| children[parent].push(child));
    }
    let (mut is_found, mut waiting) = (vec![false; set.rules.len()], vec![player]);
    while let Some(leader) = waiting.pop() {
        if !std::mem::replace(&mut is_found[leader], true) {
            waiting.extend(&children[leader]);
        }
    }
    is_found.into_iter().positions(|is_found| is_found).collect()
}
