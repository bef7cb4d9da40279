//! Families of games, drawn from a seed.
//!
//! ```
//! use strictest_game::generate::{Family, GenerateOptions, generate};
//!
//! let options = GenerateOptions { family: Family::Polymatrix, players: Some(50), ..Default::default() };
//! assert_eq!(generate(&options, &Default::default())?.parents(0).len(), 3);
//! # Ok::<(), strictest_base::Error>(())
//! ```

mod edge_list;
mod graph;
mod markets;
mod networked;
mod options;

use itertools::Itertools;
use rand::RngExt;
use rand_distr::StandardNormal;
use strictest_base::random::{Stream, stream};
use strictest_base::{Error, Progress, Result};

use crate::{Game, Payoff, Player, Term, table_size};
use graph::Graph;
pub use options::{Family, GenerateOptions, GraphKind};

/// Random payoffs have this many decimals, so that files are short and ties are rare.
const PLACES: i32 = 6;

pub fn generate(options: &GenerateOptions, progress: &Progress) -> Result<Game> {
    options.validate()?;
    progress.begin("generating a game", 0);
    let (players, actions, rng) =
        (options.player_count(), options.action_count(), &mut stream(options.seed, 0));
    let graph = || Graph::new(options, &mut stream(options.seed, 1));
    let game = match options.family {
        Family::Random => normal_form(options, |payoffs| payoffs.fill_with(|| uniform(rng))),
        Family::Covariant => normal_form(options, |payoffs| {
            covariant(payoffs, options.correlation.unwrap_or(0.0), rng)
        }),
        Family::Polymatrix => networked::polymatrix(&graph()?, actions, rng),
        Family::Graphical => networked::graphical(&graph()?, actions, rng),
        Family::Coordination => networked::coordination(&graph()?, actions, rng),
        Family::ZeroSum => networked::zero_sum(&graph()?, actions, rng),
        Family::Congestion => networked::congestion(&graph()?, actions, rng),
        Family::FirstPrice => markets::auction(options, 1),
        Family::SecondPrice => markets::auction(options, 2),
        Family::Bertrand => markets::bertrand(options),
        Family::Cournot => markets::cournot(options),
        Family::Influential => {
            networked::influential(players, actions, options.parent_count(), rng)
        }
    }?;
    progress.check()?;
    Ok(game.with_title(format!("Generated {} game", options.family)))
}

/// Above 0, and at most 1.
fn uniform(rng: &mut Stream) -> Payoff {
    Payoff::decimal(rng.random_range(1..=10i64.pow(PLACES as u32)), -PLACES)
}

fn numbered_names(players: usize) -> Vec<String> {
    (1..=players).map(|number| format!("p{number}")).collect()
}

fn numbered_players(names: &[String], actions: usize) -> Result<Vec<Player>> {
    table_size([names.len(), actions])?;
    Ok(names.iter().map(|name| Player::numbered(name, actions)).collect())
}

fn numbered_game(
    names: &[String],
    actions: usize,
    terms: impl Iterator<Item = Term>,
) -> Result<Game> {
    Game::new(numbered_players(names, actions)?, terms)
}

/// The number of profiles, unless a table of them all would be too large.
fn check_normal_form(options: &GenerateOptions) -> Result<usize> {
    let players = options.player_count();
    let cells = table_size(std::iter::repeat_n(options.action_count(), players).chain([players]));
    let advice =
        |error| Error::input(format!("{error}; the families on a graph allow many players"));
    Ok(cells.map_err(advice)? / players)
}

/// `draw` fills in every player's payoff at one profile.
fn normal_form(options: &GenerateOptions, mut draw: impl FnMut(&mut [Payoff])) -> Result<Game> {
    let (profiles, players) = (check_normal_form(options)?, options.player_count());
    let mut payoffs = vec![Payoff::ZERO; players];
    let mut arrays = vec![Vec::new(); players];
    for _ in 0..profiles {
        draw(&mut payoffs);
        arrays.iter_mut().zip(&payoffs).for_each(|(array, payoff)| array.push(payoff.clone()));
    }
    Game::normal_form(numbered_players(&numbered_names(players), options.action_count())?, arrays)
}

/// Standard normals with one correlation between every pair (Rinott and Scarsini 2000).
fn covariant(payoffs: &mut [Payoff], correlation: f64, rng: &mut Stream) {
    let count = payoffs.len() as f64;
    let draws = payoffs.iter().map(|_| rng.sample::<f64, _>(StandardNormal)).collect_vec();
    let mean = draws.iter().sum::<f64>() / count;
    let common = (1.0 + (count - 1.0) * correlation).max(0.0).sqrt() * mean;
    for (payoff, draw) in payoffs.iter_mut().zip(draws) {
        *payoff = Payoff::rounded((1.0 - correlation).sqrt() * (draw - mean) + common, PLACES);
    }
}
