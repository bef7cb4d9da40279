//! The equilibria of one occasion's game, by iterated dominance and branching.
//!
//! Such a game is sparse, and the occasion gives most players a dominant action. What is left falls
//! into small sets of players, each of which is searched alone.

use itertools::Itertools;
use strictest_base::Action;

use super::{Link, OccasionGame};
use crate::numerics::components;
use crate::patterns::Row;

/// Leads within this of zero are ties.
const TIE: f64 = 1e-9;

/// The strict equilibria of some players whom dominance does not decide, and who affect no others such.
pub(crate) struct Part {
    pub players: Vec<usize>,
    /// Each gives an action for each of `players`.
    pub equilibria: Vec<Vec<Action>>,
    /// If not, they still show every action that is in some equilibrium, where that could be found.
    pub is_complete: bool,
}

struct OccasionSearch<'a> {
    stage: &'a OccasionGame<'a>,
    /// By player and then action: whether it is still possible.
    is_open: Vec<bool>,
    /// The actions that were closed, in order.
    trail: Vec<usize>,
    /// An action must lead each other by more than this.
    least_lead: f64,
    branches_left: usize,
}

impl OccasionGame<'_> {
    fn search(&self, least_lead: f64) -> OccasionSearch<'_> {
        let is_open = vec![true; self.own.len()];
        OccasionSearch { stage: self, is_open, trail: Vec::new(), least_lead, branches_left: 0 }
    }

    /// One action for each player that dominance decides, and the parts that it leaves. Each search
    /// may take so many branches.
    pub fn strict_equilibria(&self, branches: usize) -> (Vec<Option<Action>>, Vec<Part>) {
        let (mut search, links, mut parts) = (self.search(TIE), self.links, Vec::new());
        let mut decided = vec![None; links.sizes.len()];
        for component in &links.components {
            if !search.propagate(component.clone()) {
                continue;
            }
            for &player in component.iter().filter(|&&player| self.is_in_office(player)) {
                decided[player] =
                    search.actions(player).exactly_one().ok().map(|own| own as Action);
            }
            let is_open = |player: &usize| decided[*player].is_none() && self.is_in_office(*player);
            if component.iter().any(is_open) {
                let open_neighbours =
                    |at: usize| links.neighbours[at].iter().copied().filter(is_open);
                let members = component.iter().copied().filter(is_open);
                let sets = components(decided.len(), members, open_neighbours);
                parts.extend(sets.into_iter().map(|players| search.part(players, branches)));
            }
        }
        (decided, parts)
    }

    /// Whether some equilibrium agrees with the row, unless that takes more than so many branches.
    pub fn matches(&self, row: &Row, branches: usize) -> Option<bool> {
        let (mut search, players) = (self.search(-TIE), self.in_office().collect_vec());
        search.branches_left = branches;
        for &player in &players {
            row[player].inspect(|&action| search.choose(player, action.into()));
        }
        if !search.propagate(players.clone()) {
            return Some(false);
        }
        let mut is_found = false;
        for component in &self.links.components {
            let members =
                component.iter().copied().filter(|&at| self.is_in_office(at)).collect_vec();
            is_found = false;
            let is_exhausted = search.visit(&members, 0, &mut |_| is_found = true, true);
            if !is_found {
                return is_exhausted.then_some(false);
            }
        }
        Some(is_found)
    }
}

impl OccasionSearch<'_> {
    fn actions(&self, player: usize) -> impl Iterator<Item = usize> {
        let starts = &self.stage.links.starts;
        self.is_open[starts[player]..starts[player + 1]].iter().positions(|&is_open| is_open)
    }

    fn close(&mut self, player: usize, action: usize) {
        let at = self.stage.links.starts[player] + action;
        if std::mem::take(&mut self.is_open[at]) {
            self.trail.push(at);
        }
    }

    fn choose(&mut self, player: usize, action: usize) {
        let others = (0..self.stage.links.sizes[player]).filter(|&other| other != action);
        others.for_each(|other| self.close(player, other));
    }

    fn undo(&mut self, length: usize) {
        self.trail.drain(length..).for_each(|at| self.is_open[at] = true);
    }

    /// The most that one row of a term exceeds another by, over its parents' open actions.
    fn greatest_lead(&self, parents: &[usize], ours: &[f64], theirs: &[f64]) -> f64 {
        let Some((&first, rest)) = parents.split_first() else { return ours[0] - theirs[0] };
        let span = ours.len() / self.stage.links.sizes[first];
        let lead = |at: usize| {
            self.greatest_lead(rest, &ours[at * span..][..span], &theirs[at * span..][..span])
        };
        self.actions(first).map(lead).fold(f64::MIN, f64::max)
    }

    fn is_dominated(&self, player: usize, action: usize) -> bool {
        let (links, size) = (self.stage.links, self.stage.links.sizes[player]);
        let own = &self.stage.own[links.starts[player]..];
        (0..size).filter(|&rival| rival != action).any(|rival| {
            let terms = links.terms[player].iter();
            let terms =
                terms.filter(|term| term.parents.iter().all(|&at| self.stage.is_in_office(at)));
            let lead = |Link { parents, payoffs }: &Link| {
                let row = |action: usize| {
                    &payoffs[action * payoffs.len() / size..][..payoffs.len() / size]
                };
                self.greatest_lead(parents, row(action), row(rival))
            };
            own[action] - own[rival] + terms.map(lead).sum::<f64>() <= self.least_lead
        })
    }

    /// Closes dominated actions, beginning with these players. It is false if a player has none left.
    fn propagate(&mut self, mut queue: Vec<usize>) -> bool {
        while let Some(player) = queue.pop() {
            let (links, before) = (self.stage.links, self.trail.len());
            for action in 0..if self.stage.is_in_office(player) { links.sizes[player] } else { 0 } {
                if self.is_open[links.starts[player] + action] && self.is_dominated(player, action)
                {
                    self.close(player, action);
                }
            }
            if self.actions(player).next().is_none() {
                return false;
            } else if self.trail.len() > before {
                queue.extend(&links.neighbours[player]);
            }
        }
        true
    }

    /// Runs `then` with the player held to the action, if that leaves every player one.
    fn assuming(
        &mut self,
        player: usize,
        action: usize,
        then: impl FnOnce(&mut Self) -> bool,
    ) -> bool {
        let length = self.trail.len();
        self.choose(player, action);
        let queue = self.stage.links.neighbours[player].iter().copied().chain([player]).collect();
        let goes_on = !self.propagate(queue) || then(self);
        self.undo(length);
        goes_on
    }

    /// Shows the equilibria of these players to `see`, trying the `preferred` action first. Returns
    /// whether it saw them all.
    fn visit(
        &mut self,
        players: &[usize],
        preferred: usize,
        see: &mut dyn FnMut(&Self),
        only_one: bool,
    ) -> bool {
        let Some(at) = players.iter().position(|&player| self.actions(player).nth(1).is_some())
        else {
            see(self);
            return !only_one;
        };
        let actions = self.actions(players[at]).sorted_by_key(|&action| action != preferred);
        actions.into_iter().all(|action| {
            let Some(left) = self.branches_left.checked_sub(1) else { return false };
            self.branches_left = left;
            self.assuming(players[at], action, |search| {
                search.visit(&players[at..], preferred, see, only_one)
            })
        })
    }

    fn part(&mut self, players: Vec<usize>, branches: usize) -> Part {
        let profile = |search: &OccasionSearch| {
            players.iter().flat_map(|&at| search.actions(at)).map(|own| own as Action).collect_vec()
        };
        let mut equilibria = Vec::new();
        self.branches_left = branches;
        let is_complete =
            self.visit(&players, 0, &mut |search| equilibria.push(profile(search)), false);
        for (at, &player) in players.iter().enumerate().filter(|_| !is_complete) {
            for action in self.actions(player).collect_vec() {
                if equilibria.iter().all(|found| usize::from(found[at]) != action) {
                    self.branches_left = players.len() + branches / players.len();
                    let see = &mut |search: &OccasionSearch| equilibria.push(profile(search));
                    self.assuming(player, action, |search| {
                        search.visit(&players, action, see, true)
                    });
                }
            }
        }
        Part { players, equilibria, is_complete }
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use strictest_base::random::stream;
    use strictest_game::{Game, Payoff, Player, Term, Verdict};

    use super::super::{Links, Setting};
    use super::*;

    #[test]
    fn the_parts_and_the_matches_agree_with_a_look_at_every_profile() {
        for seed in 0..300 {
            let random = &mut stream(seed, 0);
            let sizes = (0..6).map(|_| random.random_range(2..4)).collect_vec();
            let term = |at: usize| {
                let (player, count) = (at % 6, [0, 1, random.random_range(0..3)][at / 6]);
                let parents =
                    (1..=count).map(|step| (player + step * (at % 2 * 4 + 1)) % 6).collect_vec();
                let cells: usize = parents.iter().chain([&player]).map(|&at| sizes[at]).product();
                let payoffs =
                    (0..cells).map(|_| Payoff::from(random.random_range(0..9i64))).collect();
                Term { player, parents, payoffs }
            };
            let players = (0..6).map(|at| Player::numbered(at.to_string(), sizes[at])).collect();
            let game = Game::new(players, (0..18).map(term).collect_vec()).unwrap();
            let all =
                sizes.iter().map(|&size| 0..size as Action).multi_cartesian_product().collect_vec();
            let (links, settings) = (Links::new(&game), Setting::all(&game, [], &[]));
            let stage = links.on(&settings[0]);

            let strict =
                all.iter().filter(|own| game.verdict(own) == Some(Verdict::Stable)).count();
            let (decided, parts) = stage.strict_equilibria(10_000);
            let covered = decided.iter().flatten().count()
                + parts.iter().map(|part| part.players.len()).sum::<usize>();
            let found: usize = parts.iter().map(|part| part.equilibria.len()).product();
            assert_eq!(if covered == 6 { found } else { 0 }, strict, "{seed}");

            let row = [Some(0), None, None, Some(1), None, None];
            let agrees =
                |own: &Vec<Action>| own[0] == 0 && own[3] == 1 && game.verdict(own).is_some();
            assert_eq!(stage.matches(&row, 10_000), Some(all.iter().any(agrees)), "{seed}");
        }
    }
}
