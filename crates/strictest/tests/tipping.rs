use strictest::dynamics::{BasinsOptions, basins};
use strictest::game::{Payoff, Player, Term, classic};
use strictest::tipping::{Tipping, TippingOptions, tipping};
use strictest::{Game, Progress};

fn tip(game: &Game, target: &str, probability: f64) -> Tipping {
    let options = TippingOptions { target: target.into(), probability, ..Default::default() };
    tipping(game, &options, &Progress::default()).unwrap()
}

fn names(found: &Tipping) -> Vec<&str> {
    found.fixed.iter().map(|fixed| fixed.player.as_str()).collect()
}

/// A stag hunt along each edge, in both directions.
fn hunts(players: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Game {
    let payoffs = || [10, 0, 6, 7].map(|payoff| Payoff::decimal(payoff, 0)).to_vec();
    let terms = edges.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]);
    Game::new(
        (0..players).map(|at| Player::new(format!("p{at}"), ["stag", "hare"])).collect(),
        terms.map(|(player, parent)| Term { player, parents: vec![parent], payoffs: payoffs() }),
    )
    .unwrap()
}

#[test]
fn the_hubs_of_two_stars_tip_them() {
    let game = hunts(12, (0..12).map(|leaf| (leaf, leaf / 6 * 6 + 3)).filter(|(a, b)| a != b));
    let found = tip(&game, "all:stag", 0.95);
    assert_eq!(names(&found), ["p3", "p9"]);
    assert!(found.exhaustive && found.reached.share == 1.0 && found.unaided.share < 0.3);
    assert!(tip(&game, "all:hare", 0.2).fixed.is_empty());
}

#[test]
fn the_size_is_the_least_that_basins_bears_out() {
    let game = hunts(9, (0..9).flat_map(|a| (0..a).map(move |b| (a, b))));
    let share = |committed: usize| {
        let fixed = game.fix(&(0..committed).map(|player| (player, 0)).collect::<Vec<_>>());
        let found = basins(&fixed.unwrap(), &BasinsOptions::default(), &Progress::default());
        let mut basins = found.unwrap().basins.into_iter();
        basins.find(|basin| basin.profile == [0; 9]).map_or(0.0, |basin| basin.share)
    };
    let found = tip(&game, "all:stag", 0.9);
    assert!(share(found.size - 1) < 0.9 && share(found.size) >= 0.9, "{found:?}");
    assert!(found.reached.share >= 0.9 && found.exhaustive);
    assert!(tip(&game, "majority:stag", 0.9).size <= found.size);
}

#[test]
fn players_who_would_leave_or_do_not_care_are_committed() {
    let dilemma = classic("prisoners-dilemma").unwrap();
    assert_eq!(names(&tip(&dilemma, "cooperate,defect", 0.9)), ["Row"]);
    assert_eq!(tip(&dilemma, "all:cooperate", 1.0).size, 2);
    let with_bystander = tip(&hunts(3, [(0, 1)]), "all:stag", 0.9);
    assert!(with_bystander.size == 2 && names(&with_bystander).contains(&"p2"));
}
