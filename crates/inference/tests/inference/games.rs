//! Random games with a known truth, and plain references.

use itertools::Itertools;
use rand::RngExt;
use rand::seq::IteratorRandom;
use strictest_base::random::stream;
use strictest_base::{Action, Progress};
use strictest_game::{Game, Payoff, Player, Term};
use strictest_inference::{NoiseOptions, SampleOptions, sample};
use strictest_observations::Observations;

pub fn players(sizes: &[usize]) -> Vec<Player> {
    sizes
        .iter()
        .enumerate()
        .map(|(player, &size)| Player::numbered(format!("p{player}"), size))
        .collect()
}

pub fn profiles(sizes: &[usize]) -> Vec<Vec<Action>> {
    sizes.iter().map(|&size| 0..size as Action).multi_cartesian_product().collect()
}

pub fn equilibria(game: &Game) -> Vec<Vec<Action>> {
    profiles(game.sizes()).into_iter().filter(|profile| game.verdict(profile).is_some()).collect()
}

/// A polymatrix game with whole payoffs below `spread`, and at least two equilibria but not all.
pub fn polymatrix(sizes: &[usize], parents: usize, spread: i64, seed: u64) -> Game {
    let random = &mut stream(seed, 0);
    loop {
        let mut terms = Vec::new();
        for player in 0..sizes.len() {
            for parent in (0..sizes.len()).filter(|&other| other != player).sample(random, parents)
            {
                let payoffs = (0..sizes[player] * sizes[parent])
                    .map(|_| random.random_range(0..spread).into())
                    .collect();
                terms.push(Term { player, parents: vec![parent], payoffs });
            }
        }
        let game = Game::new(players(sizes), terms).unwrap();
        if (2..sizes.iter().product()).contains(&equilibria(&game).len()) {
            return game;
        }
    }
}

/// Free leaders, and followers who each take a signed majority of one or three earlier players.
pub fn hierarchy(count: usize, leaders: usize, seed: u64) -> Game {
    let random = &mut stream(seed, 0);
    let mut terms = Vec::new();
    for player in leaders..count {
        let parents = if random.random_bool(0.3) { 1 } else { 3 };
        for parent in (0..player).sample(random, parents) {
            let sign = if random.random() { 1 } else { -1 };
            terms.push(Term {
                player,
                parents: vec![parent],
                payoffs: [sign, -sign, -sign, sign].map(Payoff::from).into(),
            });
        }
    }
    Game::new(players(&vec![2; count]), terms).unwrap()
}

pub fn signal(level: f64) -> NoiseOptions {
    NoiseOptions { signal: Some(level), flip: None }
}

pub fn flip(level: f64) -> NoiseOptions {
    NoiseOptions { signal: None, flip: Some(level) }
}

pub fn draw(game: &Game, rows: usize, noise: NoiseOptions, blank: f64) -> Observations {
    sample(game, &SampleOptions { rows, noise, blank, seed: 7 }, &Progress::default()).unwrap()
}

/// Every profile and its probability, straight from the definitions.
pub fn distribution(game: &Game, noise: NoiseOptions) -> Vec<(Vec<Action>, f64)> {
    let (all, stable) = (profiles(game.sizes()), equilibria(game));
    let (count, others) = (stable.len() as f64, (all.len() - stable.len()) as f64);
    let probability = |profile: &Vec<Action>| match (noise.signal, noise.flip) {
        (Some(signal), _) if stable.contains(profile) => signal / count,
        (Some(signal), _) => (1.0 - signal) / others,
        (_, flip) => {
            let flip = flip.unwrap();
            let cell = |((seen, meant), &size): ((_, _), &usize)| {
                if seen == meant { 1.0 - flip } else { flip / (size - 1) as f64 }
            };
            stable
                .iter()
                .map(|meant| profile.iter().zip(meant).zip(game.sizes()).map(cell).product::<f64>())
                .sum::<f64>()
                / count
        }
    };
    all.iter().map(|profile| (profile.clone(), probability(profile))).collect()
}

pub fn row_probability(distribution: &[(Vec<Action>, f64)], row: &[Option<Action>]) -> f64 {
    let matches = |profile: &Vec<Action>| {
        row.iter().zip(profile).all(|(seen, action)| seen.is_none_or(|seen| seen == *action))
    };
    distribution
        .iter()
        .filter(|(profile, _)| matches(profile))
        .map(|(_, probability)| probability)
        .sum()
}
