//! A fitted game in floats, one occasion at a time, for work on very many of them.

mod equilibria;

use itertools::Itertools;
use rand::RngExt;
use rand_distr::StandardNormal;
use strictest_base::Action;
use strictest_base::random::Stream;
use strictest_game::occasions::{Occasion, OwnPayoffs};
use strictest_game::{Game, Payoff};

use crate::numerics::components;
use crate::occasion_fit::EdgeError;
use crate::patterns::Row;
use crate::patterns::offsets;

/// Best replies go round the players at most this many times.
const MOST_SWEEPS: usize = 30;

/// The terms that have parents, which are the same on every occasion.
#[derive(Clone)]
pub(crate) struct Links {
    pub sizes: Vec<usize>,
    /// Where each player's actions begin in a list of everyone's.
    pub starts: Vec<usize>,
    /// By player.
    terms: Vec<Vec<Link>>,
    /// By player: its parents and its children.
    pub neighbours: Vec<Vec<usize>>,
    /// The connected sets of players.
    components: Vec<Vec<usize>>,
    /// Terms that were added to the fitted ones, each with its player. The rest of the fit would have
    /// made up for their means, so those are taken out again on each occasion.
    additions: Vec<(usize, Link)>,
}

#[derive(Clone)]
struct Link {
    parents: Vec<usize>,
    /// By own action, and then each parent's.
    payoffs: Vec<f64>,
}

/// What is particular to one occasion, by player and then action.
pub(crate) struct Setting {
    own: Vec<f64>,
    /// What the occasion alone predicts.
    pub chances: Vec<f64>,
    out_of_office: Vec<usize>,
}

/// The game of one occasion.
pub(crate) struct OccasionGame<'a> {
    pub links: &'a Links,
    own: Vec<f64>,
    out_of_office: &'a [usize],
}

impl Setting {
    /// One for each occasion or, if the game does not shift, a single one with these `counts`.
    pub fn all<'o>(
        game: &Game,
        occasions: impl IntoIterator<Item = &'o Occasion>,
        counts: &[Vec<usize>],
    ) -> Vec<Self> {
        let Some(own) = OwnPayoffs::new(game) else {
            let mut own = game.sizes().iter().map(|&size| vec![0.0; size]).collect_vec();
            for term in game.terms().filter(|term| term.parents.is_empty()) {
                own[term.player] = term.payoffs.iter().map(Payoff::to_f64).collect();
            }
            let shares = counts.iter().flat_map(|counts| {
                let total = counts.iter().sum::<usize>().max(1) as f64;
                counts.iter().map(move |&count| count as f64 / total)
            });
            return vec![Self {
                own: own.concat(),
                chances: shares.collect(),
                out_of_office: vec![],
            }];
        };
        let setting = |occasion: &Occasion| {
            let (payoffs, chances) = own.on(occasion);
            let out_of_office = occasion.out_of_office.clone();
            Self { own: payoffs.concat(), chances: chances.concat(), out_of_office }
        };
        occasions.into_iter().map(setting).collect()
    }
}

impl Links {
    pub fn new(game: &Game) -> Self {
        let (sizes, none) = (game.sizes().to_vec(), vec![Vec::new(); game.player_count()]);
        let mut terms = vec![Vec::new(); sizes.len()];
        for term in game.terms().filter(|term| !term.parents.is_empty()) {
            let payoffs = term.payoffs.iter().map(Payoff::to_f64).collect();
            terms[term.player].push(Link { parents: term.parents, payoffs });
        }
        let (starts, components, additions) = (offsets(&sizes), Vec::new(), Vec::new());
        Self { sizes, starts, terms, neighbours: none, components, additions }.connected()
    }

    fn connected(mut self) -> Self {
        for (player, terms) in self.terms.iter().enumerate() {
            for &parent in terms.iter().flat_map(|term| &term.parents) {
                self.neighbours[player].push(parent);
                self.neighbours[parent].push(player);
            }
        }
        self.neighbours.iter_mut().for_each(|own| *own = own.drain(..).sorted().dedup().collect());
        let (players, neighbours) = (self.sizes.len(), &self.neighbours);
        self.components = components(players, 0..players, |at| neighbours[at].iter().copied());
        self
    }

    /// With each edge's payoffs drawn from what its error allows.
    pub fn perturbed(&self, errors: &[EdgeError], random: &mut Stream) -> Self {
        let mut links = self.clone();
        for EdgeError { ends: (first, second), bias, directions } in errors {
            let mut change = bias.clone();
            for direction in directions {
                let length: f64 = random.sample(StandardNormal);
                change.iter_mut().zip(direction).for_each(|(own, part)| *own += length * part);
            }
            let cells = (0..self.sizes[*second]).cartesian_product(0..self.sizes[*first]);
            let turned = cells.map(|(b, a)| change[a * self.sizes[*second] + b]).collect();
            for (player, parent, payoffs) in [(*first, *second, change), (*second, *first, turned)]
            {
                let addition = Link { parents: vec![parent], payoffs };
                match links.terms[player].iter_mut().find(|term| term.parents == [parent]) {
                    Some(term) => {
                        let parts = term.payoffs.iter_mut().zip(&addition.payoffs);
                        parts.for_each(|(own, part)| *own += part);
                    }
                    None => links.terms[player].push(addition.clone()),
                }
                links.additions.push((player, addition));
            }
        }
        links.connected()
    }

    pub fn on<'a>(&'a self, setting: &'a Setting) -> OccasionGame<'a> {
        let mut stage = OccasionGame {
            links: self,
            own: setting.own.clone(),
            out_of_office: &setting.out_of_office,
        };
        for (player, Link { parents, payoffs }) in &self.additions {
            let chances = &setting.chances[self.starts[parents[0]]..][..self.sizes[parents[0]]];
            if stage.is_in_office(parents[0]) {
                let rows = stage.own[self.starts[*player]..]
                    .iter_mut()
                    .zip(payoffs.chunks_exact(chances.len()));
                rows.for_each(|(own, row)| {
                    *own -= row.iter().zip(chances).map(|(a, b)| a * b).sum::<f64>()
                });
            }
        }
        stage
    }
}

impl OccasionGame<'_> {
    pub fn is_in_office(&self, player: usize) -> bool {
        self.out_of_office.binary_search(&player).is_err()
    }

    pub fn in_office(&self) -> impl Iterator<Item = usize> {
        (0..self.links.sizes.len()).filter(|&player| self.is_in_office(player))
    }

    /// What each of the player's actions pays. A term whose parent has no action adds nothing.
    pub fn payoffs(&self, player: usize, profile: &Row, payoffs: &mut Vec<f64>) {
        let Links { sizes, starts, terms, .. } = self.links;
        self.own[starts[player]..starts[player + 1]].clone_into(payoffs);
        for Link { parents, payoffs: table } in &terms[player] {
            let step = |at: usize, &parent: &usize| {
                Some(at * sizes[parent] + usize::from(profile[parent]?))
            };
            if let Some(context) = parents.iter().try_fold(0, step) {
                let column = table[context..].iter().step_by(table.len() / sizes[player]);
                payoffs.iter_mut().zip(column).for_each(|(sum, payoff)| *sum += payoff);
            }
        }
    }

    /// By how much the player's action beats its best other one, and which that is.
    pub fn lead(
        &self,
        player: usize,
        profile: &Row,
        payoffs: &mut Vec<f64>,
    ) -> Option<(f64, Action)> {
        let own = usize::from(profile[player]?);
        self.payoffs(player, profile, payoffs);
        let others = (0..payoffs.len()).filter(|&action| action != own);
        let rival = others.max_by(|&a, &b| payoffs[a].total_cmp(&payoffs[b]))?;
        Some((payoffs[own] - payoffs[rival], rival as Action))
    }

    /// Lets these players take turns to reply best. Returns whether they came to rest.
    pub fn reply_best(&self, players: &[usize], profile: &mut Row) -> bool {
        let mut payoffs = Vec::new();
        (0..MOST_SWEEPS).any(|_| {
            let mut is_settled = true;
            for &player in players {
                is_settled &= profile[player].is_some();
                profile[player].get_or_insert(0);
                if let Some((_, rival)) =
                    self.lead(player, profile, &mut payoffs).filter(|own| own.0 < 0.0)
                {
                    (profile[player], is_settled) = (Some(rival), false);
                }
            }
            is_settled
        })
    }

    /// The row, with the players who are in office but absent replying best to it.
    pub fn filled(&self, row: &Row) -> Vec<Option<Action>> {
        let mut profile = row.to_vec();
        self.out_of_office.iter().for_each(|&player| profile[player] = None);
        let absent = self.in_office().filter(|&player| row[player].is_none()).collect_vec();
        self.reply_best(&absent, &mut profile);
        profile
    }

    /// Where best replies lead from the row.
    pub fn end(&self, row: &Row) -> Vec<Option<Action>> {
        let mut profile = self.filled(row);
        self.reply_best(&self.in_office().collect_vec(), &mut profile);
        profile
    }
}
