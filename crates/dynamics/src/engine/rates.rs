//! Every rule's schedules, computed a block of rounds at a time.

use crate::lanes::{Lanes, vectorized};
use crate::settings::Rule;
use crate::{Feedback, Schedule};

/// The rounds in a block. Blocks start at multiples of this, wherever the runs happen to stop.
pub(super) const BLOCK: usize = 64;

/// One rule's values, for each round of a block.
#[derive(Clone)]
pub(super) struct RuleRates {
    pub(super) step: [f64; BLOCK],
    /// The exploration under bandit feedback, and otherwise the bias.
    pub(super) distortion: [f64; BLOCK],
}

#[derive(Default)]
pub(super) struct Rates {
    first_round: Option<u64>,
    pub(super) rules: Vec<RuleRates>,
}

impl Rates {
    #[inline(never)]
    pub(super) fn fill<V: Lanes>(
        &mut self,
        lanes: V,
        rules: &[Rule],
        feedback: Feedback,
        first: u64,
    ) {
        if self.first_round.replace(first) == Some(first) {
            return;
        }
        self.rules.resize(rules.len(), RuleRates { step: [0.0; BLOCK], distortion: [0.0; BLOCK] });
        vectorized!(lanes, {
            for (rule, rates) in rules.iter().zip(&mut self.rules) {
                let distortion = rule.bias_order(feedback);
                for (schedule, values) in
                    [(&rule.step, &mut rates.step), (distortion, &mut rates.distortion)]
                {
                    tabulate(lanes, schedule, first as f64, values);
                }
            }
        })
    }
}

/// Here the lanes hold successive rounds. With one lane, the compiler vectorises the loop itself.
#[inline(always)]
fn tabulate<V: Lanes>(mut lanes: V, schedule: &Schedule, first: f64, values: &mut [f64; BLOCK]) {
    if schedule.initial == 0.0 {
        return;
    }
    for (chunk, values) in values.chunks_exact_mut(V::WIDTH).enumerate() {
        for lane in 0..V::WIDTH {
            lanes.set_lane(lane, f64::from((chunk * V::WIDTH + lane) as i32));
        }
        let computed = schedule.in_lanes(lanes + first);
        for (lane, value) in values.iter_mut().enumerate() {
            *value = computed.lane(lane);
        }
    }
}
