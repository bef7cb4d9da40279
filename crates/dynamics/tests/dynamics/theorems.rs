//! The paper's theorems at work, and the classic results around them.

use itertools::{Itertools, iproduct};
use serde_json::{Value, json};
use strictest_base::Progress;
use strictest_dynamics::{Stability, parse_strategies, simulate, stability};
use strictest_game::Verdict;

use crate::support::*;

fn measure(game: &str, equilibrium: &str, parts: &[&Value]) -> Stability {
    let game = classic(game);
    let equilibrium = parse_strategies(&game, equilibrium).unwrap();
    stability(&game, &equilibrium, &options(parts), &Progress::default()).unwrap()
}

fn small_steps() -> impl Iterator<Item = Value> {
    iproduct!(REGULARIZERS, ["oracle", "bandit"]).map(|(regularizer, feedback)| {
        json!({"regularizer": regularizer, "feedback": feedback, "payoffs": "rescaled",
            "step": if regularizer == "euclidean" { 0.001 } else { 0.02 }, "offset": 10_000,
            "explore": 0.1, "runs": 96, "rounds": 20_000})
    })
}

#[test]
fn strict_equilibria_hold_and_attract() {
    let strict = [("stag-hunt", "stag,stag"), ("battle-of-the-sexes", "all:football")];
    for (learners, (game, equilibrium)) in iproduct!(small_steps(), strict) {
        let found = measure(game, equilibrium, &[&learners]);
        assert!(found.verdict == Verdict::Stable && found.assumptions.strict_are_stable);
        assert!(found.stayed_and_converged.share >= 0.95, "{game} {learners}: {found:?}");
    }
}

#[test]
fn mixed_equilibria_are_left_even_from_the_very_point() {
    let mixed = [("stag-hunt", "all:7/11:4/11"), ("matching-pennies", "uniform")];
    let on_it = json!({"radius": 0, "boundary": 0.05});
    for (learners, (game, equilibrium)) in iproduct!(small_steps(), mixed) {
        let step = json!({"step": 0.02});
        let found = measure(game, equilibrium, &[&learners, &on_it, &step]);
        assert!(found.verdict == Verdict::Unstable && found.assumptions.mixed_are_unstable);
        assert!(found.left.share == 1.0 && found.converged.share == 0.0, "{learners}: {found:?}");
    }
}

#[test]
fn exact_feedback_stays_on_a_mixed_equilibrium() {
    let on_it = json!({"radius": 0, "feedback": "exact", "runs": 3});
    let found = measure("matching-pennies", "uniform", &[&on_it]);
    assert!(found.mean_distance == 0.0 && !found.assumptions.mixed_are_unstable);
}

#[test]
fn a_profile_that_is_no_equilibrium_is_refused() {
    let game = classic("stag-hunt");
    for profile in ["stag,hare", "uniform"] {
        let strategies = parse_strategies(&game, profile).unwrap();
        let refused = stability(&game, &strategies, &Default::default(), &Progress::default());
        assert!(refused.unwrap_err().to_string().contains("no equilibrium"));
    }
}

/// The Fenchel coupling to the equilibrium of matching pennies, round by round.
fn couplings(learners: Value) -> Vec<f64> {
    let runs = json!({"feedback": "exact", "step": 0.1, "step_power": 0, "rounds": 3000,
        "start": [[0.6, 0.4, 0.45, 0.55]], "measure": ["fenchel"], "at": "every:10",
        "reference": [[0.5, 0.5], [0.5, 0.5]]});
    snapshots(&classic("matching-pennies"), &[&runs, &learners]).concat()
}

#[test]
fn multiplicative_weights_spiral_out_of_matching_pennies_and_optimism_converges() {
    let plain = couplings(json!({}));
    assert!(plain.is_sorted_by(|a, b| a < b) && plain[300] > 100.0 * plain[0]);
    assert!(couplings(json!({"optimistic": true}))[300] < 1e-12);
}

#[test]
fn the_flow_circles_matching_pennies_at_a_constant_coupling() {
    for regularizer in REGULARIZERS {
        let orbit = couplings(json!({"continuous": true, "regularizer": regularizer}));
        assert_close(&orbit, &[orbit[0]; 301], 1e-7, regularizer);
    }
}

#[test]
fn the_flow_is_the_replicator_and_the_projection_dynamics() {
    // In this coordination game, x′ = x (1 - x) (2x - 1) and x′ = x - 1/2.
    let game = symmetric(&[&[1.0, 0.0], &[0.0, 1.0]]);
    let after = |regularizer| {
        let runs = json!({"continuous": true, "regularizer": regularizer, "step": 0.5,
            "step_power": 0, "rounds": 3, "start": [[0.6, 0.4, 0.6, 0.4]]});
        ends(&game, &[&runs])[0][0]
    };
    let grown = |x: f64| ((2.0 * x - 1.0).powi(2) / (x * (1.0 - x))).ln();
    assert_close(&[grown(after("entropic")) - grown(0.6)], &[1.5], 1e-8, "replicator");
    assert_close(&[after("euclidean")], &[0.5 + 0.1 * 1.5f64.exp()], 1e-8, "projection");
}

#[test]
fn each_assumption_fails_when_it_should() {
    for (learners, failed) in [
        (json!({}), ""),
        (json!({"feedback": "bandit"}), ""),
        (json!({"step_power": 1}), ""),
        (json!({"step_power": 0.5}), "A2"),
        (json!({"step_power": [0.7, 1.1]}), "steps"),
        (json!({"feedback": "bandit", "explore_power": 0.3}), "A1"),
        (json!({"feedback": "bandit", "explore_power": 0.4}), "A2"),
        (json!({"feedback": "bandit", "explore": 0}), "A2"),
        (json!({"feedback": "noisy", "bias": 0.1, "bias_power": 0}), "A1"),
        (json!({"feedback": "exact"}), "A3"),
        (json!({"optimistic": true}), "FTRL"),
    ] {
        let options = options(&[&learners, &json!({"rounds": 0})]);
        let found = simulate(&classic("shapley"), &options, &Progress::default()).unwrap();
        assert_eq!(found.assumptions.failed().map(|failed| failed.name).join(" "), failed);
    }
}
