//! Decides whether fixing some players achieves the goal, and remembers why not.

use std::cell::Cell;
use std::collections::VecDeque;

use strictest_game::Action;

use super::players::Players;
use crate::PureSolver;
use crate::budget::{Budget, Exhausted};

/// The most words of bits in remembered obstacles.
const MEMORY_WORDS: usize = 1 << 14;

pub(super) struct Goal {
    /// What each player is fixed to, and should play. `None` if it has no such action.
    pub actions: Vec<Option<Action>>,
    /// How many must play so in every equilibrium.
    pub needed: usize,
}

/// A profile that misses the goal. It is an equilibrium whenever all of its `unhappy` players are
/// fixed, and none of its `dissenters`.
pub(super) struct Obstacle {
    pub dissenters: Players,
    unhappy: Players,
}

impl Obstacle {
    #[inline]
    pub fn defeats(&self, fixed: &Players) -> bool {
        !self.dissenters.meets(fixed) && self.unhappy.is_within(fixed)
    }
}

pub(super) enum Ruling {
    Achieved,
    /// By the first of the referee's obstacles.
    Defeated,
    NoEquilibrium,
}

pub(super) struct Referee<'r> {
    solver: &'r PureSolver<'r>,
    pub goal: &'r Goal,
    /// The most recently useful first.
    pub obstacles: VecDeque<Obstacle>,
}

impl<'r> Referee<'r> {
    pub fn new(solver: &'r PureSolver<'r>, goal: &'r Goal) -> Self {
        Self { solver, goal, obstacles: VecDeque::new() }
    }

    pub fn achieves(&mut self, fixed: &Players, budget: &mut Budget) -> Result<bool, Exhausted> {
        let known = self.obstacles.iter().position(|obstacle| obstacle.defeats(fixed));
        budget
            .spend((10 + known.unwrap_or(self.obstacles.len()) * (2 + fixed.words() / 3)) as u64)?;
        match known {
            Some(position) => {
                self.obstacles.swap(position, position / 2);
                Ok(false)
            }
            None => Ok(matches!(self.search(fixed, budget)?, Ruling::Achieved)),
        }
    }

    /// Looks for an equilibrium that misses the goal.
    pub fn search(&mut self, fixed: &Players, budget: &mut Budget) -> Result<Ruling, Exhausted> {
        let Goal { actions, needed } = self.goal;
        let count = actions.len();
        let plays: Vec<_> =
            fixed.iter().filter_map(|player| Some((player, actions[player]?))).collect();
        budget.spend(200 + 14 * count as u64)?;
        let Some(mut cursor) = self.solver.cursor_with_fixed(&plays) else {
            return Ok(Ruling::NoEquilibrium);
        };
        let tests = Cell::new(0);
        let can_miss = |profile: &[Action]| {
            tests.set(tests.get() + 1);
            profile.iter().zip(actions).filter(|&(&played, &wanted)| Some(played) == wanted).count()
                < *needed
        };
        // Near the goal, an obstacle has few dissenters and so rules out many sets. But a majority
        // is missed soonest by heading away from it.
        let unanimous = *needed == count;
        cursor.start_from(
            actions
                .iter()
                .map(|wanted| wanted.map_or(0, |wanted| wanted + Action::from(!unanimous))),
        );
        cursor.restart(&[]);
        let found = cursor.next_such_that(budget, can_miss)?;
        budget.spend(tests.get() * count as u64 / 8)?;
        let Some(profile) = found else {
            cursor.restart(&[]);
            let exists = unanimous || cursor.next(budget)?.is_some();
            return Ok(if exists { Ruling::Achieved } else { Ruling::NoEquilibrium });
        };
        let game = self.solver.game();
        let is_unhappy =
            |p| fixed.contains(p) && !game.best_replies(p, profile).contains(&profile[p]);
        self.obstacles.truncate(MEMORY_WORDS / fixed.words());
        self.obstacles.push_front(Obstacle {
            dissenters: Players::such_that(count, |p| {
                actions[p].is_some_and(|wanted| wanted != profile[p])
            }),
            unhappy: Players::such_that(count, is_unhappy),
        });
        budget.spend(30 * plays.len() as u64)?;
        Ok(Ruling::Defeated)
    }
}
