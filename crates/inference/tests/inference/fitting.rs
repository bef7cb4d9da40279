//! The search, the automatic choice and the bootstrap, on games with a known truth.

use rand::RngExt;
use strictest_base::Progress;
use strictest_base::random::stream;
use strictest_game::{Game, Noise};
use strictest_inference::{
    Fit, FitOptions, Method, fit, observed_outcomes, observed_players, precision_and_recall,
};
use strictest_observations::{Observations, ReadOptions};

use crate::games::*;

fn fitted(observations: &Observations, options: FitOptions) -> Fit {
    fit(observations, &options, &Progress::default()).unwrap()
}

fn is_recovered(fit: &Fit, truth: &Game) -> bool {
    let shares = precision_and_recall(&fit.game, truth, 0, &Progress::default()).unwrap();
    shares.iter().all(|share| share.value == 1.0)
}

#[test]
fn more_equilibria_than_rows_are_recovered() {
    let truth = hierarchy(20, 9, 1);
    let fit = fitted(&draw(&truth, 300, signal(0.7), 0.0), FitOptions::default());
    assert_eq!((fit.method, fit.noise, fit.structure), (Method::Search, Noise::Global, true));
    assert!(is_recovered(&fit, &truth) && (fit.level - 0.7).abs() < 0.08);
    assert_eq!(fit.comparison.len(), 3);
    assert_eq!(fit.comparison[0].noise, Noise::Global);
}

#[test]
fn local_noise_is_told_from_global() {
    let truth = hierarchy(14, 5, 2);
    let fit = fitted(&draw(&truth, 800, flip(0.05), 0.0), FitOptions::default());
    assert_eq!(fit.noise, Noise::Local);
    assert!(is_recovered(&fit, &truth) && (fit.level - 0.05).abs() < 0.01);
}

#[test]
fn unequal_actions_with_holes_are_recovered() {
    let truth = polymatrix(&[2, 3, 4, 2, 3, 2, 3, 2], 2, 1000, 5);
    assert!(is_recovered(
        &fitted(&draw(&truth, 200, signal(0.7), 0.15), FitOptions::default()),
        &truth
    ));
}

#[test]
fn the_search_keeps_to_the_most_parents() {
    let options = FitOptions { method: Method::Search, max_parents: Some(1), ..Default::default() };
    let game = fitted(&draw(&hierarchy(10, 4, 0), 200, signal(0.8), 0.0), options).game;
    assert!((0..10).all(|player| game.parents(player).len() <= 1));
}

#[test]
fn independent_play_shows_no_structure() {
    for seed in 0..4 {
        let random = &mut stream(seed, 0);
        let cells = (0..300 * 8)
            .map(|cell| Some(random.random_bool(0.3 + 0.05 * (cell % 8) as f64).into()));
        let observations =
            Observations::new(observed_players(&hierarchy(8, 3, 0)), cells.collect()).unwrap();
        let fit = fitted(&observations, FitOptions::default());
        assert!(!fit.structure && fit.edges.is_empty());
        assert!(fit.summary().concat().contains("no structure"));
    }
}

#[test]
fn a_search_gives_up_on_coin_tosses_and_gets_half_of_them_right() {
    let random = &mut stream(1, 0);
    let cells = (0..600 * 10).map(|_| Some(random.random_range(0..2))).collect();
    let observations = Observations::new(observed_players(&hierarchy(10, 3, 0)), cells).unwrap();
    for contender in fitted(&observations, FitOptions::default()).comparison {
        assert!((contender.prediction.accuracy - 0.5).abs() < 0.05, "{contender:?}");
        assert!(contender.method != Method::Search || contender.rows == 120, "{contender:?}");
    }
}

#[test]
fn every_method_answers_or_explains_on_the_smallest_tables() {
    for text in [
        "a,b\nx,y\n",
        "a\nx\ny\nx\n",
        "a,b\nx,x\nx,x\n",
        "a,b\nx,\n,y\ny,\n,x\n",
        "a,b\nx,x\ny,y\n",
    ] {
        let observations = Observations::from_text(text, &ReadOptions::default()).unwrap();
        for method in [Method::Auto, Method::Logistic, Method::Search, Method::Exact] {
            match fit(
                &observations,
                &FitOptions { method, bootstrap: 3, ..Default::default() },
                &Progress::default(),
            ) {
                Ok(fit) => {
                    assert!(fit.level.is_finite() && fit.observations == observations.row_count())
                }
                Err(error) => assert!(
                    method == Method::Exact && error.to_string().contains("one action"),
                    "{text} {method}: {error}"
                ),
            }
        }
    }
}

#[test]
fn support_is_high_where_rows_are_many_and_threads_change_nothing() {
    let truth = polymatrix(&[2; 6], 2, 1000, 1);
    let observations = draw(&truth, 400, signal(0.9), 0.0);
    let on = |threads: usize| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| fitted(&observations, FitOptions { bootstrap: 10, ..Default::default() }))
    };
    let (one, three) = (on(1), on(3));
    assert_eq!((&one.bootstrap, &one.edges), (&three.bootstrap, &three.edges));
    let supports = one.bootstrap.unwrap().equilibria;
    assert_eq!(supports.len(), equilibria(&truth).len());
    assert!(supports.iter().all(|found| found.support == 1.0));
    assert!(one.edges.iter().all(|edge| edge.support.is_some()));
}

#[test]
fn an_equilibrium_seen_three_times_has_partial_support() {
    let text = format!(
        "a,b,c,d,e,f\n{}{}{}",
        "x,x,x,x,x,x\n".repeat(20),
        "y,y,y,y,y,y\n".repeat(20),
        "x,x,x,y,y,y\n".repeat(3)
    );
    let observations = Observations::from_text(&text, &ReadOptions::default()).unwrap();
    let options = FitOptions {
        method: Method::Exact,
        max_parents: Some(1),
        bootstrap: 100,
        ..Default::default()
    };
    let supports = fitted(&observations, options).bootstrap.unwrap().equilibria;
    // It takes three such rows, which a resample has with a chance of 0.58.
    assert!(
        supports[0].support == 1.0 && (0.45..0.72).contains(&supports[2].support),
        "{supports:?}"
    );
}

#[test]
fn rows_are_shared_among_their_nearest_equilibria() {
    let game = strictest_game::classic("stag-hunt").unwrap();
    let cells = [[Some(0), Some(0)], [Some(0), None], [Some(0), Some(1)], [Some(1), Some(1)]];
    let observations = Observations::new(observed_players(&game), cells.concat()).unwrap();
    let outcomes = observed_outcomes(&game, &observations, [], &Progress::default()).unwrap();
    let found: Vec<_> = outcomes
        .into_iter()
        .map(|outcome| (outcome.profile, outcome.rows, outcome.nearest))
        .collect();
    assert_eq!(found, [(vec![0, 0], 2, 0.625), (vec![1, 1], 1, 0.375)]);
}

#[test]
fn over_forty_players_are_recovered_by_the_sketch_and_its_restarts() {
    let truth = hierarchy(48, 20, 3);
    let options =
        FitOptions { method: Method::Search, noise: Some(Noise::Global), ..Default::default() };
    assert!(is_recovered(&fitted(&draw(&truth, 1200, signal(0.8), 0.0), options), &truth));
}
