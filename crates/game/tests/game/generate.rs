use itertools::Itertools;
use strictest_game::generate::{Family, GenerateOptions, GraphKind, generate};
use strictest_game::{Action, Game, Payoff, Verdict};

fn make(
    family: Family,
    players: usize,
    actions: usize,
    set: impl FnOnce(&mut GenerateOptions),
) -> Game {
    let (players, actions) = (Some(players), Some(actions));
    let mut options = GenerateOptions { family, players, actions, ..Default::default() };
    set(&mut options);
    generate(&options, &Default::default()).unwrap()
}

fn profiles(game: &Game) -> impl Iterator<Item = Vec<Action>> + use<> {
    game.sizes().iter().map(|&size| 0..size as Action).multi_cartesian_product()
}

fn payoffs(game: &Game, profile: &[Action]) -> Vec<Payoff> {
    (0..profile.len()).map(|player| game.payoff(player, profile[player].into(), profile)).collect()
}

#[test]
fn graphs_have_the_degrees_asked_for() {
    let degrees = |graph, parents| {
        let game =
            make(Family::Polymatrix, 30, 2, |o| (o.graph, o.parents) = (Some(graph), parents));
        (0..30).map(|player| game.parents(player).len()).counts().into_iter().sorted().collect_vec()
    };
    assert_eq!(degrees(GraphKind::Random, Some(4)), [(4, 30)]);
    assert_eq!(degrees(GraphKind::Regular, Some(5)), [(5, 30)]);
    assert_eq!(degrees(GraphKind::Ring, None), [(2, 30)]);
    assert_eq!(degrees(GraphKind::Grid, None), [(2, 4), (3, 14), (4, 12)]);
    assert_eq!(degrees(GraphKind::Complete, None), [(29, 30)]);
}

#[test]
fn covariant_payoffs_have_the_correlation_asked_for() {
    for correlation in [-0.5, 0.0, 0.8] {
        let game = make(Family::Covariant, 3, 20, |o| o.correlation = Some(correlation));
        let arrays = game.to_normal_form().unwrap();
        let moment = |a: usize, b: usize| {
            arrays[a].iter().zip(&arrays[b]).map(|(a, b)| (a * b).to_f64()).sum::<f64>() / 8_000.0
        };
        assert!((moment(0, 2) - correlation).abs() < 0.06 && (moment(1, 1) - 1.0).abs() < 0.06);
    }
}

#[test]
fn zero_sum_payoffs_cancel_and_potential_games_have_a_pure_equilibrium() {
    for seed in 0..10 {
        let game = make(Family::ZeroSum, 5, 3, |o| o.seed = seed);
        assert!(profiles(&game).all(|at| payoffs(&game, &at).iter().sum::<Payoff>().is_zero()));
        for family in [Family::Coordination, Family::Congestion] {
            let game = make(family, 5, 3, |o| o.seed = seed);
            assert!(profiles(&game).any(|profile| game.verdict(&profile).is_some()));
        }
    }
}

#[test]
fn markets_pay_what_their_rules_say() {
    let paid = |family, profile: [Action; 3]| {
        payoffs(&make(family, 3, 11, |_| {}), &profile).iter().join(" ")
    };
    assert_eq!(paid(Family::FirstPrice, [7, 4, 0]), "0.3 0 0");
    assert_eq!(paid(Family::FirstPrice, [4, 4, 0]), "0.3 0.3 0");
    assert_eq!(paid(Family::SecondPrice, [7, 4, 0]), "0.6 0 0");
    assert_eq!(paid(Family::Bertrand, [2, 5, 2]), "0.08 0 0.08");
    assert_eq!(paid(Family::Cournot, [1, 2, 3]), "0.04 0.08 0.12");
}

#[test]
fn the_influential_players_are_those_who_play_1_in_the_only_equilibrium() {
    let game = make(Family::Influential, 7, 3, |o| o.parents = Some(2));
    let only = profiles(&game).filter(|profile| game.verdict(profile).is_some()).exactly_one();
    let only = only.ok().unwrap();
    let leaders = only.iter().positions(|&action| action == 0).collect_vec();
    assert_eq!((leaders.len(), game.verdict(&only)), (2, Some(Verdict::Stable)));
    assert!((0..7).all(|p| leaders.contains(&p) || (only[p] == 1 && game.parents(p) == leaders)));
}
