//! Small decisive sets, by freeing players one at a time from a set that works.

use itertools::Itertools;
use rand::seq::{IteratorRandom, SliceRandom};
use rand::{Rng, RngExt};

use super::players::Players;
use super::referee::Referee;
use crate::budget::{Budget, Exhausted};

/// One test may take this share of what is left. A player whose test takes more stays fixed.
const TEST_SHARE: u64 = 20;

/// The most players that one round of improvement adds before it frees others.
const LARGEST_KICK: usize = 4;

fn is_proved_to_achieve(
    referee: &mut Referee,
    fixed: &Players,
    budget: &mut Budget,
) -> Result<bool, Exhausted> {
    let achieved =
        budget.lend(budget.left() / TEST_SHARE, |budget| referee.achieves(fixed, budget));
    budget.spend(10).map(|()| achieved == Ok(true))
}

/// Frees each of these players in turn, unless the goal then fails. `fixed` always achieves it.
pub(super) fn free_in_turn(
    referee: &mut Referee,
    fixed: &mut Players,
    order: &[usize],
    budget: &mut Budget,
) -> Result<(), Exhausted> {
    // While many can go, free them in growing batches.
    let (mut rest, mut batch) = (order, 1);
    while !rest.is_empty() {
        let (freed, later) = rest.split_at(batch.min(rest.len()));
        let mut smaller = fixed.clone();
        freed.iter().for_each(|&player| smaller.toggle(player));
        if is_proved_to_achieve(referee, &smaller, budget)? {
            (*fixed, rest, batch) = (smaller, later, batch + batch.div_ceil(4));
        } else if freed.len() == 1 {
            (rest, batch) = (later, 1);
        } else {
            batch = freed.len() / 2;
        }
    }
    Ok(())
}

/// Fixes a few more players and frees as many others as it can, keeping any set that is no larger.
pub(super) fn improve(
    referee: &mut Referee,
    best: &mut Players,
    required: &Players,
    rng: &mut impl Rng,
    budget: &mut Budget,
) -> Result<(), Exhausted> {
    let actions = &referee.goal.actions;
    let outside = (0..actions.len()).filter(|&p| actions[p].is_some() && !best.contains(p));
    let kick = rng.random_range(1..=LARGEST_KICK);
    let added = outside.sample(rng, kick);
    let mut trial = best.clone();
    added.iter().for_each(|&player| trial.toggle(player));
    if is_proved_to_achieve(referee, &trial, budget)? {
        let mut order = best.without(required).iter().collect_vec();
        order.shuffle(rng);
        order.extend(added);
        let outcome = free_in_turn(referee, &mut trial, &order, budget);
        if trial.len() <= best.len() {
            *best = trial;
        }
        outcome?;
    }
    Ok(())
}
