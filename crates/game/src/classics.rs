//! The textbook games, by name.

use crate::{Game, Payoff, Player, Term};

pub const CLASSICS: [&str; 7] = [
    "stag-hunt",
    "prisoners-dilemma",
    "matching-pennies",
    "battle-of-the-sexes",
    "rock-paper-scissors",
    "shapley",
    "jordan",
];

/// One of [`CLASSICS`]. Case, spaces and punctuation in the name are ignored.
pub fn classic(name: &str) -> Option<Game> {
    const SIDES: [&str; 2] = ["heads", "tails"];
    const THROWS: [&str; 3] = ["rock", "paper", "scissors"];
    const MATCH: &[f64] = &[1., -1., -1., 1.];
    const MISMATCH: &[f64] = &[-1., 1., 1., -1.];
    let letters =
        name.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase();
    Some(match letters.as_str() {
        "staghunt" => ring("Stag hunt", &["stag", "hare"], &[&[1., 0., 0.6, 0.7][..]; 2]),
        "prisonersdilemma" => {
            ring("Prisoner's dilemma", &["cooperate", "defect"], &[&[3., 0., 5., 1.][..]; 2])
        }
        "matchingpennies" => ring("Matching pennies", &SIDES, &[MATCH, MISMATCH]),
        "battleofthesexes" => ring(
            "Battle of the sexes",
            &["opera", "football"],
            &[&[3., 0., 0., 2.], &[2., 0., 0., 3.]],
        ),
        "rockpaperscissors" => {
            ring("Rock-paper-scissors", &THROWS, &[&[0., -1., 1., 1., 0., -1., -1., 1., 0.][..]; 2])
        }
        "shapley" | "shapleysgame" | "shapleygame" => {
            ring("Shapley's game", &THROWS, &[&[0., 0., 1., 1., 0., 0., 0., 1., 0.][..]; 2])
        }
        "jordan" | "jordanpennies" | "jordanspennies" => {
            ring("Jordan's three-player pennies", &SIDES, &[MATCH, MATCH, MISMATCH])
        }
        _ => return None,
    })
}

/// Each player's payoffs are a table over its own action and the next player's.
fn ring(title: &str, actions: &[&str], tables: &[&[f64]]) -> Game {
    let names: &[&str] =
        if tables.len() == 2 { &["Row", "Column"] } else { &["First", "Second", "Third"] };
    let players = names.iter().map(|&name| Player::new(name, actions.iter().copied())).collect();
    let terms = tables.iter().enumerate().map(|(player, table)| Term {
        player,
        parents: vec![(player + 1) % tables.len()],
        payoffs: table.iter().map(|&payoff| Payoff::rounded(payoff, 1)).collect(),
    });
    Game::new(players, terms).expect("the built-in tables have the right shapes").with_title(title)
}
