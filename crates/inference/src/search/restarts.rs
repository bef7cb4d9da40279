//! Fresh starts on rows that an earlier game has cleaned of noise.
//!
//! Left to itself, the climb gives the first players large tables that do the work of several true
//! rules, and no small change undoes that. So each restart may use only simple rules, and the rest
//! of the vocabulary comes back once it has settled.

use itertools::Itertools;
use rayon::prelude::*;
use strictest_base::Result;

use super::climb::{Climber, Goal, State};
use super::code::Code;
use super::data::Data;
use super::rule::{Rule, Vocabulary};

/// What cutting a cleaned row costs. A few may be noise still, so it is not forbidden.
const ROW_COST: f64 = 8.0;
/// A restart that is this many nats per row behind is dropped.
const HOPELESS: f64 = 1.0;
/// How many of a round's restarts are kicked and relaxed.
const KEPT: usize = 2;
/// How many profiles are listed, and how many pairs compared, once a game is near its final form.
const THOROUGH: (usize, usize) = (16_384, 1 << 24);

/// How a restart builds its first game.
#[derive(Clone, Copy)]
pub enum Restart {
    /// The strongest rules first, from this vocabulary.
    Greedy(Vocabulary),
    Layered,
    EachAlone,
}

pub struct Outcome {
    pub state: State,
    /// The penalised likelihood and the level, if the equilibria can be counted.
    pub scored: Option<(f64, f64)>,
}

impl Outcome {
    fn or_better(self, other: Self) -> Self {
        if other.scored > self.scored { other } else { self }
    }
}

impl Climber<'_> {
    /// Layers on the rows as they are, and under global noise again on the rows that those clean.
    pub fn sketch(&mut self) -> Result<Outcome> {
        let mut state = self.layered()?;
        if let Goal::Global = self.goal
            && let Some(rows) = self.cleaned_rows(&state)
        {
            let data = &Data::of_rows(self.data.sizes, rows.iter().map(Vec::as_slice).collect());
            let rules = Climber { data, goal: Goal::Clean { cost: ROW_COST }, ..self.fork(0) }
                .layered()?
                .rules;
            state = State::new(self.data, rules);
        }
        Ok(Outcome { scored: self.score(&state)?, state })
    }

    /// Lets `climb` change the state, unless that makes it worse. Where equilibria are too many to
    /// compare with each row, moves are judged only roughly.
    fn at_least(
        &mut self,
        mut state: State,
        climb: impl FnOnce(&mut Self, &mut State) -> Result<()>,
    ) -> Result<Outcome> {
        let before = state.clone();
        climb(self, &mut state)?;
        let is_new = state.rules != before.rules;
        let after = Outcome { scored: self.score(&state)?, state };
        if !is_new || before.rules.iter().all(Rule::is_free) {
            return Ok(after);
        }
        Ok(after.or_better(Outcome { scored: self.score(&before)?, state: before }))
    }

    /// A rough game from the rows as they are, unless that turns out hopeless.
    pub fn first_pass(
        mut self,
        state: State,
        is_hopeless: impl Fn(&State) -> bool,
    ) -> Result<Outcome> {
        self.at_least(state, |climber, state| {
            climber.add_strongest_first(state, &is_hopeless)?;
            if is_hopeless(state) { Ok(()) } else { climber.sweep_all(state) }
        })
    }

    /// The best of `best` and of these restarts, and whether any of them came near it.
    pub fn restart(
        mut self,
        best: Outcome,
        restarts: &[Restart],
        thorough: bool,
    ) -> Result<(Outcome, bool)> {
        if let (Goal::Local { flip }, Some((_, level))) = (&mut self.goal, best.scored) {
            *flip = level;
        }
        let rows = self.cleaned_rows(&best.state);
        let cleaned = rows
            .as_ref()
            .map(|rows| Data::of_rows(self.data.sizes, rows.iter().map(Vec::as_slice).collect()));
        let (data, goal) = cleaned
            .as_ref()
            .map_or((self.data, self.goal), |data| (data, Goal::Clean { cost: ROW_COST }));
        let afresh = |(index, &restart): (usize, &Restart)| {
            let mut climber = Climber { data, goal, ..self.fork(index as u64) };
            let state = match restart {
                Restart::Layered => climber.layered()?,
                Restart::EachAlone => climber.each_alone()?,
                Restart::Greedy(vocabulary) => {
                    climber.vocabulary = self.vocabulary.narrowed(vocabulary);
                    let mut state = State::free(data);
                    climber.add_strongest_first(&mut state, |_| false)?;
                    climber.sweep_all(&mut state)?;
                    state
                }
            };
            Ok(climber.score(&state)?.map(|(score, _)| (score, climber, state)))
        };
        let started: Vec<_> = restarts.par_iter().enumerate().map(afresh).collect::<Result<_>>()?;
        let standing = Climber { data, goal, ..self.fork(0) }
            .score(&State::new(data, best.state.rules.clone()))?;
        let floor = standing.map_or(f64::NEG_INFINITY, |(score, _)| {
            score - Code::of(&best.state.rules).length() - HOPELESS * data.rows.len() as f64
        });
        let hopeful = started.into_iter().flatten().filter(|(score, ..)| *score > floor);
        let ranked = hopeful.sorted_by(|a, b| b.0.total_cmp(&a.0));
        let finish = |(score, mut climber, mut state): (f64, Climber, State)| {
            if thorough {
                climber.limit = climber.spent + self.limit / 4;
                climber.kick(&mut state, score, data.sizes.len().min(60))?;
            }
            let mut climber = self.fork(restarts.len() as u64);
            if thorough {
                (climber.most_listed, climber.most_pairs) = THOROUGH;
            }
            climber.at_least(State::new(self.data, state.rules), Climber::sweep_all)
        };
        let outcomes: Vec<_> =
            ranked.take(KEPT).collect_vec().into_par_iter().map(finish).collect::<Result<_>>()?;
        let came_near = !outcomes.is_empty();
        Ok((outcomes.into_iter().fold(best, Outcome::or_better), came_near))
    }
}
