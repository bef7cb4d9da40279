//! Climbs the penalised likelihood one player's rule at a time, with kicks out of local optima.

use itertools::Itertools;
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};
use strictest_base::random::{self, Stream};
use strictest_base::{Progress, Result};
use strictest_game::Noise;

use super::code::Code;
use super::columns::{Bits, count, has, remove};
use super::data::Data;
use super::objective::global_likelihood;
use super::refit::Barred;
use super::rule::{Rule, Vocabulary};
use super::universe;
use crate::model::Equilibria;

const MOST_SWEEPS: usize = 8;

#[derive(Clone, Copy, Debug)]
pub enum Goal {
    Global,
    Local {
        flip: f64,
    },
    /// The rows are believed to be equilibria, and cutting one costs this many nats.
    Clean {
        cost: f64,
    },
    /// Keep every row as an equilibrium, and as few other profiles as can be.
    Tight,
}

#[derive(Clone)]
pub struct State {
    pub rules: Vec<Rule>,
    /// For each player, the rows that break its rule.
    pub breaking: Vec<Bits>,
}

impl State {
    pub fn new(data: &Data, rules: Vec<Rule>) -> Self {
        Self {
            breaking: rules
                .iter()
                .enumerate()
                .map(|(player, rule)| data.columns.breaking(player, rule))
                .collect(),
            rules,
        }
    }

    pub fn free(data: &Data) -> Self {
        Self::new(data, data.sizes.iter().map(|&size| Rule::free(size)).collect())
    }

    pub fn set(&mut self, data: &Data, player: usize, rule: Rule) {
        self.breaking[player] = data.columns.breaking(player, &rule);
        self.rules[player] = rule;
    }

    /// The rows that break no rule.
    pub fn keeping(&self, data: &Data) -> Bits {
        let mut kept = data.columns.all.clone();
        self.breaking.iter().for_each(|breaking| remove(&mut kept, breaking));
        kept
    }
}

pub struct Climber<'a> {
    pub data: &'a Data<'a>,
    pub goal: Goal,
    pub vocabulary: Vocabulary,
    /// Up to this many profiles are listed, and up to this many pairs of a row and one are compared.
    pub most_listed: usize,
    pub most_pairs: usize,
    pub random: Stream,
    /// Work in steps of a few nanoseconds. Counting it, not time, keeps results the same everywhere.
    pub spent: u64,
    pub limit: u64,
    pub progress: &'a Progress,
}

impl Climber<'_> {
    /// A climber with a fresh budget and a random stream of its own.
    pub fn fork(&self, index: u64) -> Self {
        Self { random: random::stream(self.random.clone().random(), index), spent: 0, ..*self }
    }

    pub fn may_go_on(&self) -> Result<bool> {
        self.progress.check().map(|()| self.spent < self.limit)
    }

    /// Gives rules to free players, the strongest first. A proposal is made afresh only when it is
    /// next in line, as the others' rules seldom raise its worth. `is_hopeless` ends it early.
    pub fn add_strongest_first(
        &mut self,
        state: &mut State,
        is_hopeless: impl Fn(&State) -> bool,
    ) -> Result<()> {
        let mut waiting = state
            .rules
            .iter()
            .positions(Rule::is_free)
            .map(|player| (f64::INFINITY, player))
            .collect_vec();
        while let Some((_, player)) = waiting.pop() {
            if !self.may_go_on()? || is_hopeless(state) {
                break;
            }
            let Some(proposal) = self.refit(state, player, Barred::Nobody) else { continue };
            if waiting.last().is_none_or(|&(rival, _)| proposal.improvement >= 0.9 * rival) {
                state.set(self.data, player, proposal.rule);
            } else {
                waiting.insert(
                    waiting.partition_point(|&(worth, _)| worth < proposal.improvement),
                    (proposal.improvement, player),
                );
            }
        }
        Ok(())
    }

    /// Refits these players in turn until none of them changes.
    pub fn sweep(&mut self, state: &mut State, players: &[usize]) -> Result<()> {
        let mut unchanged = 0;
        for &player in players.iter().cycle().take(MOST_SWEEPS * players.len()) {
            if unchanged == players.len() || !self.may_go_on()? {
                break;
            }
            unchanged += 1;
            if let Some(proposal) = self.refit(state, player, Barred::Nobody) {
                state.set(self.data, player, proposal.rule);
                unchanged = 1;
            }
        }
        Ok(())
    }

    pub fn sweep_all(&mut self, state: &mut State) -> Result<()> {
        self.sweep(state, &(0..state.rules.len()).collect_vec())
    }

    /// The log-likelihood less the description length, and the best level. `None` if the equilibria
    /// cannot be counted.
    pub fn score(&mut self, state: &State) -> Result<Option<(f64, f64)>> {
        let (data, length) = (self.data, Code::of(&state.rules).length());
        let game = data.game(&state.rules);
        let rows = data.rows.len() as f64;
        let noise =
            if matches!(self.goal, Goal::Local { .. }) { Noise::Local } else { Noise::Global };
        if noise == Noise::Global
            && (data.is_complete || !matches!(self.goal, Goal::Global))
            && let Some(ln_count) =
                universe::ln_count(&game, &mut self.spent).filter(|ln_count| ln_count.is_finite())
        {
            let inside = count(&state.keeping(data)) as f64;
            let likelihood = match self.goal {
                Goal::Tight => -1e5 * ln_count,
                Goal::Clean { cost } => -cost * (rows - inside) - rows * ln_count,
                _ => global_likelihood(rows, inside, ln_count, data.ln_profiles),
            };
            return Ok(Some((likelihood - length, inside / rows)));
        }
        let fitted = Equilibria::within(&game, 1 << 25, self.progress).and_then(|equilibria| {
            self.spent += (data.patterns.len()
                * equilibria
                    .listed
                    .as_ref()
                    .map_or(400 * data.sizes.len(), |listed| 200 + listed.len() / 4))
                as u64;
            equilibria.fit_level(
                noise,
                &data.patterns,
                &data.weights,
                0.5 / (rows * data.sizes.len() as f64),
                self.progress,
            )
        });
        self.progress.check()?;
        Ok(fitted.ok().map(|(level, likelihood)| (likelihood - length, level)))
    }

    /// Frees a few related players and refits them, keeping the result if it is better, until
    /// `patience` tries in a row have failed. Returns the score reached.
    pub fn kick(&mut self, state: &mut State, mut score: f64, patience: usize) -> Result<f64> {
        let mut failures = 0;
        while failures < patience && self.may_go_on()? {
            failures += 1;
            let freed = self.related_players(state);
            let mut trial = state.clone();
            freed.iter().for_each(|&player| {
                trial.set(self.data, player, Rule::free(self.data.sizes[player]))
            });
            for (position, &player) in freed.iter().enumerate() {
                // Barring its old parents keeps the first player from simply going back.
                let barred = if position == 0 && self.random.random() {
                    Barred::Together(&state.rules[player].parents)
                } else {
                    Barred::Nobody
                };
                if let Some(proposal) = self.refit(&trial, player, barred) {
                    trial.set(self.data, player, proposal.rule);
                }
            }
            let changed = freed
                .iter()
                .copied()
                .filter(|&player| trial.rules[player] != state.rules[player])
                .collect_vec();
            if changed.is_empty() {
                continue;
            }
            self.sweep(&mut trial, &changed)?;
            if trial.rules == state.rules {
                continue;
            }
            if let Some((reached, _)) =
                self.score(&trial)?.filter(|&(reached, _)| reached > score - 1e-6)
            {
                if reached > score + 1e-3 {
                    failures = 0;
                }
                (*state, score) = (trial, reached);
            }
        }
        Ok(score)
    }

    /// The players whose rules some row breaks, if they are few, or else neighbours in the graph.
    fn related_players(&mut self, state: &State) -> Vec<usize> {
        const MOST: usize = 4;
        let players = state.rules.len();
        let broken_by = |row: usize| {
            (0..players).filter(|&player| has(&state.breaking[player], row)).collect_vec()
        };
        if matches!(self.goal, Goal::Global | Goal::Clean { .. }) && self.random.random_bool(0.3) {
            let tries =
                (0..30).map(|_| broken_by(self.random.random_range(0..self.data.rows.len())));
            if let Some(mut broken) =
                tries.filter(|broken| (2..=MOST).contains(&broken.len())).min_by_key(Vec::len)
            {
                broken.shuffle(&mut self.random);
                return broken;
            }
        }
        let mut freed = vec![self.random.random_range(0..players)];
        for _ in 1..self.random.random_range(2..=MOST) {
            let touches = |other: &usize| {
                freed.iter().any(|&player| {
                    state.rules[player].parents.contains(other)
                        || state.rules[*other].parents.contains(&player)
                })
            };
            let neighbours =
                (0..players).filter(|other| !freed.contains(other)).filter(touches).collect_vec();
            freed.extend(neighbours.choose(&mut self.random));
        }
        freed.shuffle(&mut self.random);
        freed
    }
}
