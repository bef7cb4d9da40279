//! The noise models against sums over every profile.

use itertools::Itertools;
use strictest_base::Progress;
use strictest_game::{FitRecord, Game, Noise};
use strictest_inference::{
    CompareOptions, NoiseOptions, ScoreOptions, compare, likelihood, predict, score,
};

use crate::games::*;

const SIZES: [usize; 5] = [2, 3, 2, 4, 2];

fn at(noise: Noise, level: f64) -> NoiseOptions {
    if noise == Noise::Global { signal(level) } else { flip(level) }
}

#[test]
fn samples_follow_the_model() {
    let game = polymatrix(&[2, 3, 2], 2, 3, 1);
    for noise in [signal(0.8), flip(0.15)] {
        let rows = draw(&game, 40_000, noise, 0.0);
        let counts = rows.rows().map(|row| row.iter().flatten().copied().collect_vec()).counts();
        for (profile, probability) in distribution(&game, noise) {
            let expected = 40_000.0 * probability;
            assert!(
                (counts[&profile] as f64 - expected).abs() < 4.0 * expected.sqrt(),
                "{profile:?}"
            );
        }
    }
}

#[test]
fn the_likelihood_sums_over_missing_cells_and_its_level_is_the_best() {
    for (seed, (noise, level)) in
        (0..12).cartesian_product([(Noise::Global, 0.7), (Noise::Local, 0.1)])
    {
        let game = polymatrix(&SIZES, 2, 4, seed);
        let rows = draw(&game, 200, at(noise, level), 0.2 * (seed % 2) as f64);
        let plain = |level: f64| {
            let distribution = distribution(&game, at(noise, level));
            rows.rows().map(|row| row_probability(&distribution, row).ln()).sum::<f64>() / 200.0
        };
        let fitted = likelihood(&game, &rows, noise, &Progress::default()).unwrap();
        assert!(
            fitted.exact && (fitted.log_likelihood - plain(fitted.level)).abs() < 1e-9,
            "{seed} {noise}"
        );
        assert!(
            plain(fitted.level - 0.003).max(plain(fitted.level + 0.003)) < fitted.log_likelihood
        );
    }
}

#[test]
fn predictions_are_the_models_conditionals() {
    for (seed, noise) in (0..8).cartesian_product([signal(0.7), flip(0.1)]) {
        let game = polymatrix(&SIZES, 2, 4, seed);
        let (rows, distribution) = (draw(&game, 30, noise, 0.2), distribution(&game, noise));
        for (row, predicted) in
            rows.rows().zip(predict(&game, &rows, &noise, &Progress::default()).unwrap())
        {
            let plain = SIZES
                .iter()
                .enumerate()
                .flat_map(|(player, &size)| (0..size as u16).map(move |action| (player, action)));
            for ((player, action), predicted) in plain.zip(predicted) {
                let with = |cell| {
                    row_probability(
                        &distribution,
                        &[&row[..player], &[cell], &row[player + 1..]].concat(),
                    )
                };
                assert!(
                    (predicted - with(Some(action)) / with(None)).abs() < 1e-6,
                    "{seed} {noise:?}"
                );
            }
        }
    }
}

/// Free players multiply the equilibria past what is listed, and change nothing else.
#[test]
fn counted_equilibria_give_what_listed_ones_do() {
    let small = hierarchy(9, 6, 3);
    let large = Game::new(players(&[2; 29]), small.terms()).unwrap();
    for (noise, tolerance) in [(signal(0.7), 1e-9), (flip(0.05), 0.02)] {
        let (rows, options) =
            (draw(&large, 100, noise, 0.1), ScoreOptions { noise, likelihood: None });
        let [few, many] = [&small, &large]
            .map(|game| score(game, &rows, &options, &Progress::default()).unwrap());
        let cells =
            |players: usize| rows.rows().flat_map(|row| &row[..players]).flatten().count() as f64;
        let free_loss = (cells(29) - cells(9)) * 2f64.ln();
        assert!(
            ((many.prediction.log_loss * cells(29) - free_loss) / cells(9)
                - few.prediction.log_loss)
                .abs()
                < tolerance
        );
        let [few_rows, many_rows] = [&few, &many].map(|score| score.likelihood.unwrap());
        assert!(
            (many_rows.log_likelihood + free_loss / 100.0 - few_rows.log_likelihood).abs()
                < 1e-6 + tolerance
        );
        assert_eq!(
            (few.exact, many.exact, many.coverage.matched),
            (true, noise.flip.is_none(), few.coverage.matched)
        );
    }
}

#[test]
fn precision_recall_and_divergence_agree_with_plain_sums() {
    let models = [(Noise::Global, 0.6), (Noise::Local, 0.2)];
    for (seed, true_noise, (noise, level)) in
        itertools::iproduct!(0..10, [signal(0.8), flip(0.1)], models)
    {
        let (truth, mut game) =
            (polymatrix(&SIZES, 1, 2, seed), polymatrix(&SIZES, 1, 2, seed + 100));
        game.fit = Some(FitRecord { method: "search".into(), noise, level, observations: 1 });
        let found = compare(
            &game,
            &truth,
            &CompareOptions { noise: true_noise, seed: 0 },
            &Progress::default(),
        )
        .unwrap();
        let (ours, theirs) = (equilibria(&game), equilibria(&truth));
        let shared = ours.iter().filter(|profile| theirs.contains(profile)).count() as f64;
        assert_eq!(
            (found.precision.value, found.recall.value),
            (shared / ours.len() as f64, shared / theirs.len() as f64)
        );
        let pairs =
            distribution(&truth, true_noise).into_iter().zip(distribution(&game, at(noise, level)));
        let plain: f64 = pairs.map(|((_, p), (_, q))| p * (p / q).ln()).sum();
        let divergence = found.divergence.unwrap();
        assert!(
            divergence.exact && (divergence.value - plain).abs() < 1e-9,
            "{seed} {divergence:?} {plain}"
        );
    }
}
