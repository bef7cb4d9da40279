//! The regressions against their optimality conditions, at every SIMD level.

use itertools::Itertools;
use rand::RngExt;
use strictest_base::random::stream;
use strictest_game::{Game, Player};
use strictest_observations::{Observations, ObservedPlayer};

use super::*;
use crate::patterns::Patterns;

/// Players of 2, 3, 2 and 4 actions, each often following the one before; some cells are missing.
fn followers() -> Observations {
    let (sizes, random) = ([2u16, 3, 2, 4], &mut stream(5, 0));
    let mut cells = Vec::new();
    for _ in 0..600 {
        let mut previous = random.random_range(0..2);
        for size in sizes {
            previous = if random.random_bool(0.6) {
                previous % size
            } else {
                random.random_range(0..size)
            };
            cells.push(random.random_bool(0.9).then_some(previous));
        }
    }
    let player = |(index, &size): (usize, &u16)| {
        ObservedPlayer::new(index.to_string(), (0..size).map(|a| a.to_string()).collect())
    };
    Observations::new(sizes.iter().enumerate().map(player).collect(), cells).unwrap()
}

/// At the optimum the loss's gradient along a parent's table balances the penalty's.
#[test]
fn the_fit_meets_the_optimality_conditions() {
    let observations = followers();
    let patterns = Patterns::new(&observations);
    let penalty = Penalty { lasso: 0.9, ridge: 3.0 };
    let terms = Regressions::new(&patterns, None)
        .fit(&patterns.weights(), penalty, &Progress::default())
        .unwrap();
    let players = observations
        .players()
        .iter()
        .map(|player| Player::new(&player.name, &player.actions))
        .collect();
    let game = Game::new(players, terms).unwrap();
    let sizes = game.sizes();
    let (mut used, mut unused) = (0, 0);
    for (player, parent) in
        (0..4).cartesian_product(0..4).filter(|(player, parent)| player != parent)
    {
        let (mut gradient, mut rows) = (vec![0.0; sizes[player] * sizes[parent]], 0.0);
        for row in observations.rows() {
            let Some(played) = row[player] else { continue };
            rows += 1.0;
            let mut probabilities = vec![0.0; sizes[player]];
            crate::model::logit::predict(&game, player, 1.0, row, &mut probabilities);
            for (cell, (own, theirs)) in
                (0..sizes[player]).cartesian_product(0..sizes[parent]).enumerate()
            {
                let centred = row[parent].map_or(0.0, |action| {
                    f64::from(usize::from(action) == theirs) - 1.0 / sizes[parent] as f64
                });
                gradient[cell] +=
                    (f64::from(usize::from(played) == own) - probabilities[own]) * centred;
            }
        }
        // In terms of the table, the penalty is lasso * sqrt(freedom * rows) * |t| + ridge * |t|² / 2.
        let lasso =
            penalty.lasso * (((sizes[player] - 1) * (sizes[parent] - 1)) as f64 * rows).sqrt();
        let norm = |values: &[f64]| values.iter().map(|value| value * value).sum::<f64>().sqrt();
        match game.float_tables(player).iter().find(|table| table.parents() == [parent]) {
            Some(table) => {
                used += 1;
                let factor = lasso / norm(table.values()) + penalty.ridge;
                gradient
                    .iter_mut()
                    .zip(table.values())
                    .for_each(|(gradient, value)| *gradient -= factor * value);
                assert!(norm(&gradient) < 0.02 * lasso, "{player} on {parent}: {gradient:?}");
            }
            None => {
                unused += 1;
                assert!(norm(&gradient) < 1.01 * lasso, "{player} on {parent}");
            }
        }
    }
    assert!(used >= 4 && unused >= 2, "{used} {unused}");
}

#[test]
#[cfg(target_arch = "x86_64")]
fn every_level_with_fused_multiply_add_gives_the_same_bits() {
    let observations = followers();
    let data = Dataset::new(&observations, crate::Units::single_rows(600), 0).unwrap();
    let widest = Regressions::new(&data.patterns, None);
    let narrower = Regressions {
        level: widest.level.as_avx2().map_or(widest.level, fearless_simd::Level::Avx2),
        ..Regressions::new(&data.patterns, None)
    };
    let [wide, narrow] = [widest, narrower]
        .map(|all| all.tune(&data, &data.folds, usize::MAX, &Progress::default()).unwrap());
    assert_eq!((wide.trials, wide.record), (narrow.trials, narrow.record));
}
