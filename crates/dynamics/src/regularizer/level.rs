//! The choice map of a kernel that has no closed form for it.
//!
//! An action's weight is a falling function of its *gap*, θ′(1) - θ′(weight). Gaps differ as
//! scores do, so only the leader's is unknown, and the weights must sum to 1.

use crate::lanes::Lanes;
use crate::lanes::math::{greatest, pow};

const TOLERANCE: f64 = 1e-12;
const MOST_STEPS: usize = 100;

pub(super) trait Falloff {
    /// The weight at `gap`, and how fast it falls there.
    fn weight<V: Lanes>(&self, gap: V) -> (V, V);

    /// What stands for `total - 1` in Newton's step. A kernel may straighten its curve here.
    #[inline(always)]
    fn excess<V: Lanes>(&self, total: V) -> V {
        total - 1.0
    }
}

/// Newton's method on the leader's gap, from 0, falling back on bisection when it overshoots.
/// A lane that has converged stands still, so its weights don't depend on its neighbours.
#[inline(always)]
pub(super) fn balance<V: Lanes>(falloff: &impl Falloff, scores: &[V], weights: &mut [V]) {
    let top = greatest(scores);
    let (zero, one) = (top.splat(0.0), top.splat(1.0));
    let tolerance = top.splat(TOLERANCE * (scores.len() as f64).sqrt());
    let (mut gap, mut low, mut high) = (zero, zero, top.splat(f64::MAX));
    for _ in 0..MOST_STEPS {
        let (mut total, mut steepness) = (zero, zero);
        for (weight, &score) in weights.iter_mut().zip(scores) {
            let (value, fall) = falloff.weight(top - score + gap);
            (*weight, total, steepness) = (value, total + value, steepness + fall);
        }
        let error = (total - one).abs();
        if !tolerance.any_less(error) {
            return;
        }
        (low, high) = (total.if_less(one, low, gap), total.if_less(one, gap, high));
        let (newton, middle) = (gap + falloff.excess(total) / steepness, (low + high) * 0.5);
        let next = low.if_less(newton, newton.if_less(high, newton, middle), middle);
        gap = tolerance.if_less(error, next, gap);
    }
}

/// The Tsallis kernel: the weight is `(1 + (1 - q) gap)^(-1 / (1 - q))`.
pub(super) struct Tsallis {
    spread: f64,
}

impl Tsallis {
    pub(super) fn new(q: f64) -> Self {
        Self { spread: 1.0 - q }
    }
}

impl Falloff for Tsallis {
    #[inline(always)]
    fn weight<V: Lanes>(&self, gap: V) -> (V, V) {
        let base = gap.mul_add(gap.splat(self.spread), gap.splat(1.0));
        let weight = pow(base, -1.0 / self.spread);
        (weight, weight / base)
    }

    /// `total^(q - 1)` is concave in the gap, and linear when the scores are equal.
    #[inline(always)]
    fn excess<V: Lanes>(&self, total: V) -> V {
        (pow(total, self.spread) - 1.0) * total * (1.0 / self.spread)
    }
}

/// The Tsallis kernel at q = 1/2, which needs no logarithm.
pub(super) struct Square;

impl Falloff for Square {
    #[inline(always)]
    fn weight<V: Lanes>(&self, gap: V) -> (V, V) {
        let root = gap.splat(2.0) / (gap + 2.0);
        let weight = root * root;
        (weight, weight * root)
    }

    #[inline(always)]
    fn excess<V: Lanes>(&self, total: V) -> V {
        (total.sqrt() - 1.0) * (total + total)
    }
}
