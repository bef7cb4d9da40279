use rand::RngExt;
use serde_json::json;
use strictest_base::random::stream;
use strictest_dynamics::Regularizer::{self, Entropic, Euclidean, Tsallis};

use crate::reference;
use crate::support::*;

fn random_scores() -> impl Iterator<Item = Vec<f64>> {
    let mut source = stream(0, 0);
    (0..600).map(move |at| {
        let spread = [0.1, 2.0, 300.0][at % 3];
        (0..=at % 11).map(|_| source.random_range(-spread..spread)).collect()
    })
}

#[test]
fn two_actions_have_their_closed_forms() {
    for gap in [0.0, 0.3, 0.99, 1.0, 4.0, 50.0, 600.0] {
        let loser = |regularizer: Regularizer| regularizer.choice_map(&[7.0 + gap, 7.0])[1];
        assert_close(&[loser(Entropic) * (1.0 + f64::exp(gap))], &[1.0], 1e-13, gap);
        assert_close(&[loser(Euclidean)], &[f64::max(0.0, (1.0 - gap) / 2.0)], 1e-15, gap);
    }
    assert_eq!(Euclidean.choice_map(&[1.0, 0.0]), [1.0, 0.0]);
    assert_close(&[Tsallis(0.5).choice_map(&[1e5, 0.0])[1] * 1e10], &[4.0], 1e-3, "Tsallis");
}

#[test]
fn choice_maps_match_bisection_and_scores_invert_them() {
    for regularizer in [Entropic, Euclidean, Tsallis(0.5), Tsallis(0.02), Tsallis(0.999)] {
        for scores in random_scores() {
            let strategy = regularizer.choice_map(&scores);
            assert_close(
                &strategy,
                &reference::choice_map(&regularizer, &scores),
                1e-10,
                &regularizer,
            );
            let again: Vec<_> = strategy.iter().map(|&weight| regularizer.score(weight)).collect();
            assert_close(&regularizer.choice_map(&again), &strategy, 1e-10, &regularizer);
        }
    }
}

#[test]
fn a_tabulated_kernel_learns_as_the_built_in_one_does() {
    type Slope = fn(f64) -> f64;
    let kernels: [(Regularizer, Slope); 3] =
        [(Entropic, f64::ln), (Euclidean, |x| x), (Tsallis(0.5), |x| -2.0 / x.sqrt())];
    for (built_in, slope) in kernels {
        let custom = Regularizer::custom("mine", slope).unwrap();
        for scores in random_scores() {
            assert_close(
                &custom.choice_map(&scores),
                &built_in.choice_map(&scores),
                1e-7,
                &built_in,
            );
        }
        let [found, expected] = [&custom, &built_in].map(|regularizer| {
            let runs = json!({"regularizer": regularizer, "runs": 40, "rounds": 50,
                "start": "random", "feedback": "exact", "measure": ["strategies", "fenchel"],
                "reference": [[1, 0], [0.2, 0.3, 0.5]]});
            ends(&normal_form(&[2, 3], 1), &[&runs]).concat()
        });
        assert_close(&found, &expected, 1e-5, built_in);
    }
    assert!(Regularizer::custom("concave", |x| -x).is_err());
    assert!(Regularizer::custom("undefined", |_| f64::NAN).is_err());
}

#[test]
fn divergences_have_their_closed_forms() {
    let (target, strategy) = ([0.5, 0.5, 0.0], [0.2, 0.7, 0.1]);
    let relative_entropy = 0.5 * (0.5f64 / 0.2).ln() + 0.5 * (0.5f64 / 0.7).ln();
    let found = [
        Entropic.bregman_divergence(&target, &strategy),
        Entropic.fenchel_coupling(&target, &strategy.map(|weight| weight.ln() + 5.0)),
        Euclidean.bregman_divergence(&target, &strategy),
        // Past the simplex's edge the coupling goes on growing, and the divergence does not.
        Euclidean.fenchel_coupling(&[0.0, 1.0], &[3.0, 0.0]),
        Euclidean.bregman_divergence(&[0.0, 1.0], &[1.0, 0.0]),
    ];
    assert_close(
        &found,
        &[relative_entropy, relative_entropy, 0.07, 3.0, 1.0],
        1e-12,
        "divergences",
    );
    assert_eq!(Entropic.bregman_divergence(&[1.0, 0.0], &[0.0, 1.0]), f64::INFINITY);
}
