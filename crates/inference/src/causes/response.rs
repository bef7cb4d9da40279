//! How the other players respond to those whose actions are set, occasion by occasion.
//!
//! Each row is played twice with the same random numbers: once with those players acting as they did,
//! and once as they are told. Only the difference is used, so the model's errors largely cancel, and
//! players out of reach do not move at all.

use itertools::Itertools;
use rand::RngExt;
use rand::seq::SliceRandom;
use strictest_base::Action;
use strictest_base::random::Stream;
use strictest_game::Noise;
use strictest_observations::Observations;

use super::study::Settings;
use super::vote::Vote;
use crate::numerics::{components, drawn, normalise, softmax};
use crate::patterns::Row;
use crate::stage::{Links, OccasionGame};

/// Rounds of Gibbs sampling before the counting starts, and rounds that are counted.
const SETTLING_ROUNDS: usize = 16;
const COUNTED_ROUNDS: usize = 6;

/// A number for each action of each player, and then for each outcome of the vote.
pub type Amounts = Vec<Vec<f64>>;

pub struct Scenario<'a> {
    pub observations: &'a Observations,
    pub vote: Option<&'a Vote>,
    pub noise: Noise,
    /// The players whose actions are set. Each has its chance of each action in each row, or in all
    /// alike. A row in which its action is missing stays as it is.
    pub set: Vec<(usize, Vec<Vec<f64>>)>,
}

/// The players within reach of those who are set.
struct Responders {
    /// Those who respond to the set players alone, and so need one draw.
    leaves: Vec<usize>,
    chained: Vec<usize>,
}

impl Scenario<'_> {
    pub fn is_set(&self, player: usize) -> bool {
        self.set.iter().any(|&(own, _)| own == player)
    }

    pub fn zeros(&self) -> Amounts {
        let outcomes = self.vote.map(|vote| vote.labels.names.len() + 1);
        self.observations.sizes().into_iter().chain(outcomes).map(|size| vec![0.0; size]).collect()
    }

    /// Adds the actions of `profile` that `row` does not lack, and their winner.
    pub fn add(&self, sums: &mut Amounts, row: &Row, profile: &Row, weight: f64) {
        let seen = row.iter().zip(profile).map(|(seen, own)| seen.and(*own)).collect_vec();
        for (sums, action) in sums.iter_mut().zip(&seen) {
            action.inspect(|&action| sums[usize::from(action)] += weight);
        }
        if let Some(vote) = self.vote.filter(|_| seen.iter().any(Option::is_some)) {
            sums[row.len()][vote.winner(&vote.labels.counts(&seen))] += weight;
        }
    }

    fn changed(&self, row: usize, random: &mut Stream) -> Vec<Option<Action>> {
        let mut changed = self.observations.row(row).to_vec();
        for (player, chances) in &self.set {
            changed[*player] =
                changed[*player].and(Some(drawn(&chances[row % chances.len()], random.random())));
        }
        changed
    }

    /// How often each action and each winner occurs in these rows: as they are or, given a random
    /// stream, with the set actions put in and nobody responding.
    pub fn counts(&self, rows: &[usize], mut random: Option<(&mut Stream, usize)>) -> Amounts {
        let mut sums = self.zeros();
        for &index in rows {
            let row = self.observations.row(index);
            let Some((random, repeats)) = &mut random else {
                self.add(&mut sums, row, row, 1.0);
                continue;
            };
            let is_sure =
                |(_, chances): &(_, Vec<Vec<f64>>)| chances[index % chances.len()].contains(&1.0);
            let repeats =
                if self.set.iter().all(is_sure) { 1 } else { repeats.next_power_of_two() };
            (0..repeats).for_each(|_| {
                self.add(&mut sums, row, &self.changed(index, random), 1.0 / repeats as f64)
            });
        }
        sums
    }

    /// What the others' responses add to the counts of one row, on average over these. Each is given
    /// with the position of its setting.
    pub fn responses(
        &self,
        links: &Links,
        settings: &Settings,
        plays: &[(usize, usize)],
        random: &mut Stream,
    ) -> Amounts {
        let set = self.set.iter().map(|&(player, _)| player);
        let reached = components(links.sizes.len(), set, |at| links.neighbours[at].iter().copied());
        let reached = reached.concat().into_iter().filter(|&player| !self.is_set(player));
        let is_leaf = |&player: &usize| links.neighbours[player].iter().all(|&at| self.is_set(at));
        let (leaves, chained): (Vec<_>, Vec<_>) = reached.partition(is_leaf);
        let (mut shifts, weight) = (self.zeros(), 1.0 / plays.len() as f64);
        for &(index, position) in plays.iter().filter(|_| leaves.len() + chained.len() > 0) {
            let (row, changed) = (self.observations.row(index), self.changed(index, random));
            if changed == row && self.noise == Noise::Logit {
                continue;
            }
            let stage = links.on(settings.get(position));
            // A set player who is absent acts unseen, like any other.
            let absent = self.set.iter().map(|own| own.0).filter(|&player| row[player].is_none());
            let seated = |players: Vec<usize>| {
                players.into_iter().filter(|&at| stage.is_in_office(at)).collect()
            };
            let responders = Responders {
                leaves: seated(leaves.clone()),
                chained: seated(chained.iter().copied().chain(absent).collect()),
            };
            let mut count = |before: &Row, after: &Row, share: f64| {
                if before != after {
                    self.add(&mut shifts, row, before, -weight * share);
                    self.add(&mut shifts, row, after, weight * share);
                }
            };
            if self.noise == Noise::Logit {
                self.sample(&stage, &responders, [row, &changed], random, &mut count);
            } else {
                self.reply(&stage, &responders, [row, &changed], random, &mut count);
            }
        }
        shifts
    }

    /// Under logit noise: two Gibbs samplers. Both states are counted with the set actions in them.
    fn sample(
        &self,
        stage: &OccasionGame,
        Responders { leaves, chained }: &Responders,
        [row, changed]: [&Row; 2],
        random: &mut Stream,
        count: &mut impl FnMut(&Row, &Row, f64),
    ) {
        let (mut before, mut after, chances) =
            (stage.filled(row), stage.filled(row), &mut Vec::new());
        let put_in = |profile: &mut Row| {
            self.set.iter().for_each(|&(at, _)| profile[at] = changed[at].or(profile[at]))
        };
        put_in(&mut after);
        let counted = if chained.is_empty() { 1 } else { COUNTED_ROUNDS };
        let settling = if chained.is_empty() { 0 } else { SETTLING_ROUNDS };
        for round in 0..settling + counted {
            for &player in chained.iter().chain(if round == 0 { &leaves[..] } else { &[] }) {
                let chance = random.random();
                let mut draw = |profile: &Row| {
                    stage.payoffs(player, profile, chances);
                    softmax(chances);
                    Some(drawn(chances, chance))
                };
                before[player] = draw(&before);
                let is_alike =
                    stage.links.neighbours[player].iter().all(|&at| before[at] == after[at]);
                after[player] = if is_alike { before[player] } else { draw(&after) };
            }
            if round >= settling {
                let mut unmoved = before.clone();
                put_in(&mut unmoved);
                count(&unmoved, &after, 1.0 / counted as f64);
            }
        }
    }

    /// Under noise around the equilibria: best replies in a random order, from the equilibrium that the
    /// row stands for. Actions that were noise stay as they were.
    fn reply(
        &self,
        stage: &OccasionGame,
        responders: &Responders,
        [row, changed]: [&Row; 2],
        random: &mut Stream,
        count: &mut impl FnMut(&Row, &Row, f64),
    ) {
        let before = stage.end(row);
        if self.noise == Noise::Global
            && row.iter().zip(&before).any(|(seen, own)| seen.is_some() && seen != own)
        {
            return;
        }
        let (mut after, mut order) =
            (before.clone(), [&responders.leaves[..], &responders.chained].concat());
        self.set.iter().for_each(|&(at, _)| after[at] = changed[at].or(after[at]));
        order.shuffle(random);
        stage.reply_best(&order, &mut after);
        let mut moved = changed.to_vec();
        order.into_iter().filter(|&at| row[at] == before[at]).for_each(|at| moved[at] = after[at]);
        count(changed, &moved, 1.0);
    }
}

/// Counts as shares, with `rows` times the shifts added. A player who is never seen keeps zeros.
pub fn shares(mut counts: Amounts, shifts: Option<(&Amounts, usize)>) -> Amounts {
    for (at, counts) in counts.iter_mut().enumerate() {
        if let Some((shifts, rows)) = shifts {
            let parts = counts.iter_mut().zip(&shifts[at]);
            // What rounding leaves of equal and opposite shifts is no change.
            let parts = parts.filter(|(_, shift)| shift.abs() > 1e-12);
            parts.for_each(|(count, shift)| *count = (*count + shift * rows as f64).max(0.0));
        }
        if counts.iter().any(|&count| count > 0.0) {
            normalise(counts);
        }
    }
    counts
}
