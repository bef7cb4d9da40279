//! How one type learns and chooses. Everything about an action is relative to the first.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;
use strictest_base::{Error, Result, nearest};
use strictest_game::learners::LearnerType;
use strictest_vectors::blocks::{Block, exp, splat};

use super::cues::{CUES, Cue, Cues};

#[derive(Clone, Copy, Debug, Default)]
pub struct Rule {
    pub forget: f32,
    pub habit_fade: f32,
    pub tremble: f32,
    /// The weight of the habit, and of each cue.
    pub habit: f32,
    pub weights: [f32; CUES],
}

/// What a type has built up for an action.
#[derive(Clone, Copy, Default)]
pub struct Traces {
    pub score: Block,
    /// A fading mean of whether it was taken.
    pub habit: Block,
}

impl Rule {
    /// The name of the habit's weight.
    pub const HABIT: &str = "habit";

    pub fn of(written: &LearnerType) -> Result<Self> {
        let names = || Cue::ALL.into_iter().map(Cue::name).chain([Self::HABIT]);
        if let Some(name) = written.weights.keys().find(|own| names().all(|name| name != *own)) {
            let known = nearest(&Vec::from_iter(names()), name);
            return Err(Error::input(format!("learners have no weight {name:?}; {known}")));
        }
        let weight = |name: &str| written.weights.get(name).map_or(0.0, |&weight| weight as f32);
        Ok(Self {
            forget: written.forget as f32,
            habit_fade: written.habit_fade as f32,
            tremble: written.tremble as f32,
            habit: weight(Self::HABIT),
            weights: Cue::ALL.map(|cue| weight(cue.name())),
        })
    }

    /// The update, after the round that gave these cues.
    #[inline(always)]
    pub fn learn<S: Simd>(&self, simd: S, traces: &mut Traces, cues: &Cues) {
        // Keeps what fades from becoming a denormal number, which is slow.
        const FLOOR: f32 = 1e-15;
        let [received, forgone, last] =
            [Cue::Received, Cue::Forgone, Cue::Last].map(|cue| cue as usize);
        let gain = cues[received].load(simd).mul_add(self.weights[received], FLOOR);
        let gain = cues[forgone].load(simd).mul_add(self.weights[forgone], gain);
        traces.score.store(traces.score.load(simd).mul_add(1.0 - self.forget, gain));
        let practice = cues[last].load(simd).mul_add(self.habit_fade, FLOOR);
        traces.habit.store(traces.habit.load(simd).mul_add(1.0 - self.habit_fade, practice));
    }

    /// All of an action's log odds but its score.
    #[inline(always)]
    pub fn inclination<S: Simd>(
        &self,
        simd: S,
        traces: &Traces,
        cues: &Cues,
        bias: &Block,
    ) -> f32x16<S> {
        const FIRST: usize = Cue::Last as usize;
        const { assert!((CUES - FIRST).is_multiple_of(2)) };
        let (mut even, mut odd) = (bias.load(simd), traces.habit.load(simd) * self.habit);
        let pairs = cues[FIRST..].as_chunks::<2>().0.iter();
        for (cues, weights) in pairs.zip(self.weights[FIRST..].as_chunks::<2>().0) {
            even = cues[0].load(simd).mul_add(weights[0], even);
            odd = cues[1].load(simd).mul_add(weights[1], odd);
        }
        even + odd
    }

    /// The chance of an action that has this weight in the softmax, among so many.
    #[inline(always)]
    pub fn trembling<S: Simd>(&self, weight: f32x16<S>, actions: usize) -> f32x16<S> {
        weight.mul_add(1.0 - self.tremble, self.tremble / actions as f32)
    }
}

/// Turns log odds into weights. The first action's log odds are taken as 0.
#[inline(always)]
pub fn softmax<S: Simd>(simd: S, values: &mut [Block]) {
    let (zero, one) = (splat(simd, 0.0), splat(simd, 1.0));
    if let [first, second] = values {
        let odds = exp(simd, -second.load(simd).abs());
        let (leads, heavier) = (second.load(simd).simd_gt(0.0), one / (odds + 1.0));
        first.store(leads.select(heavier * odds, heavier));
        return second.store(leads.select(heavier, heavier * odds));
    }
    let (mut top, mut sum) = (zero, zero);
    values[0].store(zero);
    for value in &*values {
        top = top.max(value.load(simd));
    }
    for value in &mut *values {
        value.store(exp(simd, value.load(simd) - top));
        sum += value.load(simd);
    }
    let share = one / sum;
    for value in values {
        value.store(value.load(simd) * share);
    }
}
