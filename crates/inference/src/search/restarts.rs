//! Fresh starts on rows that an earlier game has cleaned of noise.
//!
//! Left to itself, the climb gives the first players large tables that do the work of several true
//! rules, and no small change undoes that. So each restart may use only simple rules, and the rest
//! of the vocabulary comes back once it has settled.

use itertools::Itertools;
use rayon::prelude::*;
use strictest_base::{Action, Result};

use super::climb::{Climber, Goal, State};
use super::columns::has;
use super::data::Data;
use super::near::Near;
use super::rule::Vocabulary;
use super::universe::Universe;
use crate::model::packed::Packed;

/// What cutting a cleaned row costs. A few may be noise still, so it is not forbidden.
const ROW_COST: f64 = 8.0;
/// How many of a round's restarts are kicked and relaxed.
const KEPT: usize = 2;
/// How many profiles are listed, and how many pairs compared, once a game is near its final form.
const THOROUGH: (usize, usize) = (16_384, 1 << 24);

pub struct Outcome {
    pub state: State,
    /// The penalised likelihood and the level, if the equilibria can be counted.
    pub scored: Option<(f64, f64)>,
}

impl Climber<'_> {
    /// A rough game from the rows as they are, unless that turns out hopeless.
    pub fn first_pass(
        mut self,
        state: &mut State,
        is_hopeless: impl Fn(&State) -> bool,
    ) -> Result<Option<Outcome>> {
        self.add_strongest_first(state, &is_hopeless)?;
        if is_hopeless(state) {
            return Ok(None);
        }
        self.sweep_all(state)?;
        Ok(Some(Outcome { scored: self.score(state)?, state: state.clone() }))
    }

    /// The best of `best` and of a restart in each vocabulary.
    pub fn restart(
        mut self,
        best: Outcome,
        vocabularies: &[Vocabulary],
        thorough: bool,
    ) -> Result<Outcome> {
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
        let afresh = |(index, &vocabulary): (usize, &Vocabulary)| {
            let mut climber = Climber {
                data,
                goal,
                vocabulary: self.vocabulary.narrowed(vocabulary),
                ..self.fork(index as u64)
            };
            let mut state = State::free(data);
            climber.add_strongest_first(&mut state, |_| false)?;
            climber.sweep_all(&mut state)?;
            Ok(climber.score(&state)?.map(|(score, _)| (score, climber, state)))
        };
        let restarts: Vec<_> =
            vocabularies.par_iter().enumerate().map(afresh).collect::<Result<_>>()?;
        let ranked = restarts.into_iter().flatten().sorted_by(|a, b| b.0.total_cmp(&a.0));
        let finish = |(score, mut climber, mut state): (f64, Climber, State)| {
            if thorough {
                climber.limit = climber.spent + self.limit / 4;
                climber.kick(&mut state, score, data.sizes.len().min(60))?;
            }
            let mut climber = self.fork(vocabularies.len() as u64);
            let mut state = State::new(self.data, state.rules);
            if thorough {
                (climber.most_listed, climber.most_pairs) = THOROUGH;
            }
            climber.sweep_all(&mut state)?;
            Ok(Outcome { scored: climber.score(&state)?, state })
        };
        let outcomes: Vec<_> =
            ranked.take(KEPT).collect_vec().into_par_iter().map(finish).collect::<Result<_>>()?;
        Ok(outcomes
            .into_iter()
            .fold(best, |best, next| if next.scored > best.scored { next } else { best }))
    }

    /// Under global noise, the rows that break no rule; under local noise, an equilibrium drawn from
    /// those behind each row. `None` if that cannot be done.
    fn cleaned_rows(&mut self, state: &State) -> Option<Vec<Vec<Option<Action>>>> {
        let data = self.data;
        let Goal::Local { flip } = self.goal else {
            let kept = state.keeping(data);
            let rows = data.rows.iter().enumerate().filter(|&(row, _)| has(&kept, row));
            return Some(rows.map(|(_, &pattern)| data.patterns[pattern].to_vec()).collect_vec())
                .filter(|rows| !rows.is_empty());
        };
        let equilibria =
            Universe::new(&data.game(&state.rules), THOROUGH.0, &mut self.random, &mut self.spent)
                .filter(|universe| universe.is_listed)?;
        let near = Near::nearby(
            &Packed::new(data.sizes, &equilibria.profiles),
            data.sizes,
            &data.patterns,
            &data.weights,
            flip,
        );
        let behind = |&pattern: &usize| {
            equilibria.profiles[near.draw(pattern, &mut self.random)]
                .iter()
                .copied()
                .map(Some)
                .collect()
        };
        Some(data.rows.iter().map(behind).collect())
    }
}
