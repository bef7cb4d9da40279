//! The minimal sets of actions that are closed under better replies (Ritzberger and Weibull 1995).
//!
//! A set is *closed* if, while everyone keeps to it, any move out of it is a strict loss. The closed
//! sets of one profile are the strict equilibria. Two closed sets meet in a closed set, so the
//! minimal ones are disjoint, and each is the closure of any of its profiles.

use itertools::Itertools;
use serde::Serialize;
use strictest_base::{Progress, Result};
use strictest_game::{Action, Game};

use crate::comparison::ActionSets;
use crate::flat::FlatGame;

/// How many better replies are taken before a closure, which makes a minimal one likelier.
const WALK: usize = 16;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ClosedSet {
    /// Each player's actions in the set.
    pub actions: Vec<Vec<String>>,
    #[serde(skip)]
    pub indices: Vec<Vec<Action>>,
}

/// Smallest first. Every game has at least one.
pub fn closed_sets(game: &Game, progress: &Progress) -> Result<Vec<ClosedSet>> {
    let flat =
        FlatGame::new(game, "closed sets need", "use `basins` to see where learners end up")?;
    progress.begin("finding closed sets", flat.profiles() as u64);
    // A profile that leads to another has the larger closure, so it need not be tried. Every
    // minimal set holds profiles that lead nowhere outside it, and so gets tried.
    let mut marks = Marks::new(&flat);
    let mut closures = Vec::new();
    for number in 0..flat.profiles() {
        if !marks.is_marked[number] {
            let start = (0..WALK).fold(number, |at, _| best_replies_in_turn(&flat, at));
            progress.advance(marks.mark_all_leading_to(start))?;
            closures.push(closure(&flat, start, progress)?);
        }
    }
    closures
        .sort_by_cached_key(|sets| (sets.iter().map(Vec::len).product::<usize>(), sets.clone()));
    let mut taken = vec![false; flat.profiles()];
    closures.retain(|sets| {
        let minimal = !flat.within(sets).any(|number| taken[number]);
        flat.within(sets).take_while(|_| minimal).for_each(|number| taken[number] = true);
        minimal
    });
    let describe = |indices: ActionSets| {
        let sets = game.players().iter().zip(&indices);
        let actions = sets.map(|(player, set)| {
            set.iter().map(|&a| player.actions[usize::from(a)].clone()).collect()
        });
        ClosedSet { actions: actions.collect(), indices }
    };
    Ok(closures.into_iter().map(describe).collect())
}

fn best_replies_in_turn(flat: &FlatGame, number: usize) -> usize {
    flat.payoffs.iter().enumerate().fold(number, |at, (player, own)| {
        let options = (0..flat.sizes[player]).map(|action| flat.deviation(at, player, action));
        options.max_by_key(|&option| &own[option]).unwrap_or(at)
    })
}

/// Marks profiles, backwards along moves that lose nothing.
struct Marks<'f> {
    flat: &'f FlatGame,
    is_marked: Vec<bool>,
    /// For each player and context, its best-paying action whose lessers are all marked.
    scanned: Vec<Vec<Option<Action>>>,
}

impl<'f> Marks<'f> {
    fn new(flat: &'f FlatGame) -> Self {
        let scanned = flat.sizes.iter().map(|size| vec![None; flat.profiles() / size]).collect();
        Self { flat, is_marked: vec![false; flat.profiles()], scanned }
    }

    /// Returns how many were newly marked.
    fn mark_all_leading_to(&mut self, end: usize) -> u64 {
        let (flat, mut waiting, mut marked) = (self.flat, vec![end], 0);
        self.is_marked[end] = true;
        while let Some(number) = waiting.pop() {
            marked += 1;
            for (player, own) in flat.payoffs.iter().enumerate() {
                let (size, stride) = (flat.sizes[player], flat.strides[player]);
                let first = flat.deviation(number, player, 0);
                let scanned =
                    &mut self.scanned[player][first / (size * stride) * stride + first % stride];
                if scanned
                    .is_some_and(|best| own[first + usize::from(best) * stride] >= own[number])
                {
                    continue;
                }
                *scanned = Some(flat.action(number, player) as Action);
                for other in (first..).step_by(stride).take(size) {
                    if !self.is_marked[other] && own[other] <= own[number] {
                        self.is_marked[other] = true;
                        waiting.push(other);
                    }
                }
            }
        }
        marked
    }
}

/// The smallest closed set that holds the profile.
fn closure(flat: &FlatGame, start: usize, progress: &Progress) -> Result<ActionSets> {
    let mut sets = flat.profile(start).into_iter().map(|action| vec![action]).collect_vec();
    let (mut player, mut unchanged) = (0, 0);
    while unchanged < sets.len() {
        progress.check()?;
        let (own, stride) = (&flat.payoffs[player], flat.strides[player]);
        let mut inside = std::mem::replace(&mut sets[player], vec![0]);
        let mut outside = (0..flat.sizes[player] as Action)
            .filter(|a| inside.binary_search(a).is_err())
            .collect_vec();
        let before = inside.len();
        for first in flat.within(&sets) {
            if outside.is_empty() {
                break;
            }
            let payoff = |&action: &Action| &own[first + usize::from(action) * stride];
            let least = inside.iter().map(payoff).min();
            inside.extend(outside.extract_if(.., |action| Some(payoff(action)) >= least));
        }
        unchanged = if inside.len() == before { unchanged + 1 } else { 0 };
        inside.sort_unstable();
        sets[player] = inside;
        player = (player + 1) % sets.len();
    }
    Ok(sets)
}
