//! Random games, and slow references to check against.

use itertools::Itertools;
use rand::RngExt;
use rand::seq::IteratorRandom;
use strictest_base::random::{Stream, stream};
use strictest_equilibria::{Equilibria, EquilibriaOptions, MixedEquilibria, equilibria};
use strictest_game::{Action, Game, Payoff, Player, Term, next_profile};

pub fn players(sizes: &[usize]) -> Vec<Player> {
    sizes.iter().zip(0..).map(|(&size, at)| Player::numbered(format!("p{at}"), size)).collect()
}

/// A small game, of a shape that the seed chooses so as to reach every kind of rule.
pub fn small_game(seed: u64) -> Game {
    let rng = &mut stream(seed, 0);
    let (count, sizes, terms, parents) = match seed % 6 {
        0 => (rng.random_range(1..=11), 2..=2, 4, 1),
        1 => (rng.random_range(1..=6), 1..=4, 2, 3),
        2 => (7, 3..=3, 12, 1),
        3 => (11, 2..=2, 9, 3),
        4 => (2, 30..=40, 1, 1),
        _ => (3, 17..=18, 3, 1),
    };
    let sizes = (0..count).map(|_| rng.random_range(sizes.clone())).collect_vec();
    let payoff = |rng: &mut Stream| match seed / 6 % 3 {
        0 => Payoff::from(rng.random_range(0..3)),
        1 => Payoff::decimal(rng.random_range(-99..99), -2),
        // Ties that only exact arithmetic can break.
        _ => &Payoff::from(rng.random_range(0..2)) + &Payoff::decimal(rng.random_range(0..2), -30),
    };
    let mut all_terms = Vec::new();
    for player in 0..count {
        for _ in 0..rng.random_range(terms / 2..=terms) {
            let wanted = rng.random_range(parents / 2..=parents);
            let parents = (0..count).filter(|&other| other != player).sample(rng, wanted.max(1));
            let cells = parents.iter().fold(sizes[player], |cells, &parent| cells * sizes[parent]);
            let payoffs = (0..cells).map(|_| payoff(rng)).collect();
            all_terms.push(Term { player, parents, payoffs });
        }
    }
    Game::new(players(&sizes), all_terms).unwrap()
}

/// A term that pays `weight` for playing as the parent does, and its negative otherwise.
pub fn agreement(player: usize, parent: usize, weight: i64) -> Term {
    let payoffs = [weight, -weight, -weight, weight].map(Payoff::from).to_vec();
    Term { player, parents: vec![parent], payoffs }
}

/// Two-action players in a ring, each also tied to some others, by mutual weights.
pub fn mutual_game(count: usize, chords: usize, seed: u64) -> Game {
    let rng = &mut stream(seed, 1);
    let mut edges = (0..count).map(|player| vec![player, (player + 1) % count]).collect_vec();
    edges.extend((0..chords).map(|_| (0..count).sample(rng, 2)));
    let terms = edges.iter().flat_map(|edge| {
        let weight = rng.random_range(2..5) * if rng.random() { 1 } else { -1 };
        [agreement(edge[0], edge[1], weight), agreement(edge[1], edge[0], weight)]
    });
    Game::new(players(&vec![2; count]), terms.collect_vec()).unwrap()
}

pub fn profiles(game: &Game) -> impl Iterator<Item = Vec<Action>> {
    std::iter::successors(Some(vec![0; game.player_count()]), |profile| {
        let mut next = profile.clone();
        next_profile(&mut next, game.sizes()).then_some(next)
    })
}

/// Each profile at which nobody gains more than epsilon, and whether it is strict, in order.
pub fn brute_force(game: &Game, epsilon: &Payoff) -> Vec<(Vec<Action>, bool)> {
    let judge = |profile: Vec<Action>| {
        let mut strict = true;
        for (player, &size) in game.sizes().iter().enumerate() {
            let played = usize::from(profile[player]);
            let own = game.payoff(player, played, &profile);
            for other in (0..size).filter(|&other| other != played) {
                let gain = &game.payoff(player, other, &profile) - &own;
                (gain <= *epsilon).then_some(())?;
                strict &= gain < Payoff::ZERO;
            }
        }
        Some((profile, strict))
    };
    profiles(game).filter_map(judge).collect()
}

pub fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

/// A normal-form game whose payoffs are whole numbers below `spread`: a small spread gives ties.
pub fn normal_form(sizes: &[usize], spread: i64, seed: u64) -> Game {
    let rng = &mut stream(seed, 2);
    let profiles: usize = sizes.iter().product();
    let array = |_| (0..profiles).map(|_| rng.random_range(0..spread).into()).collect();
    Game::normal_form(players(sizes), sizes.iter().map(array).collect()).unwrap()
}

/// A normal-form game from one row-major array for each player.
pub fn from_arrays(sizes: &[usize], arrays: &[&[i64]]) -> Game {
    let arrays = arrays.iter().map(|array| array.iter().map(|&payoff| payoff.into()).collect());
    Game::normal_form(players(sizes), arrays.collect()).unwrap()
}

/// What `set` asks for, beside the pure equilibria.
pub fn solve(game: &Game, set: impl FnOnce(&mut EquilibriaOptions)) -> Equilibria {
    let mut options = EquilibriaOptions { seconds: 100.0, ..Default::default() };
    set(&mut options);
    equilibria(game, &options, &Default::default()).unwrap()
}

pub fn mixed(game: &Game) -> MixedEquilibria {
    solve(game, |options| options.mixed = true).mixed.unwrap()
}
