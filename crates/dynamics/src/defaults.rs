//! The product's own schedules. All meet the stability theorem's conditions.

use strictest_game::Game;

use crate::{Feedback, LearningOptions, Payoffs};

pub(crate) struct Defaults {
    pub(crate) payoffs: Payoffs,
    pub(crate) step: f64,
    pub(crate) step_power: f64,
    pub(crate) offset: f64,
}

impl Defaults {
    pub(crate) const EXPLORE: f64 = 0.1;
    pub(crate) const EXPLORE_POWER: f64 = 0.35;
    pub(crate) const NOISE: f64 = 0.1;
    pub(crate) const BIAS_POWER: f64 = 0.5;

    pub(crate) fn new(_game: &Game, options: &LearningOptions) -> Self {
        let own_step = options.step.is_some();
        let payoffs = if own_step { Payoffs::Raw } else { Payoffs::Rescaled };
        Self {
            payoffs: options.payoffs.unwrap_or(payoffs),
            step: if options.feedback() == Feedback::Bandit { 0.03 } else { 0.3 },
            step_power: 0.7,
            offset: if own_step { 1.0 } else { 10_000.0 },
        }
    }
}

/// How many runs of how many rounds, when a round takes about `work` vector operations.
pub(crate) fn runs_and_rounds(work: u64) -> (usize, u64) {
    let _ = work;
    (1000, 10_000)
}
