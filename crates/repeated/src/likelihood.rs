//! The likelihood of a batch of tracks and its exact gradient: the forward-backward recursion over
//! hidden types (Baum and others 1970), and the adjoint of each type's update.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use strictest_dynamics::fitted::{CUES, Cue, Cues, Mixture, Traces, softmax};
use strictest_vectors::blocks::{Block, WIDTH, ln, splat};

use crate::panel::Batch;
use crate::parameters::{Layout, Parameter, Point};

/// Sums in single precision are moved to double after so many decisions.
const STRETCH: usize = 32;

/// What a pass keeps on its way forward, and what it finds.
#[derive(Default)]
pub(crate) struct Pass {
    /// By type and decision: for each action but the first, and for each action.
    traces: Vec<Traces>,
    weights: Vec<Block>,
    /// By decision and type. On the way back they become derivatives in the likelihoods.
    likelihoods: Vec<Block>,
    beliefs: Vec<Block>,
    chances: Vec<Block>,
    /// By decision: what multiplies the scores, and its derivatives in retention and first experience.
    gains: Vec<[f32; 3]>,
    /// By decision and action, the derivative in its log odds.
    residuals: Vec<Block>,
    /// Laid out as the parameters are, but with the batch's actions for slots.
    gradient: Vec<Block>,
    pub log_likelihoods: [f64; WIDTH],
}

impl Pass {
    pub fn run(&mut self, point: &Point, batch: &Batch) {
        let layout = Layout { types: point.mixture.rules.len(), slots: batch.actions };
        let (rows, cues) = (layout.types * batch.chosen.len(), batch.cues());
        self.traces.resize(rows * (batch.actions - 1), Traces::default());
        self.weights.resize(rows * batch.actions, Block::default());
        self.likelihoods.resize(rows, Block::default());
        self.beliefs.resize(rows + layout.types, Block::default());
        self.chances.resize(batch.chosen.len(), Block::default());
        self.residuals.resize(batch.size(), Block::default());
        self.gradient.clear();
        self.gradient.resize(layout.len(), Block::default());
        dispatch!(Level::new(), simd => match batch.actions {
            2 => self.both_ways(simd, point, batch, &cues, Layout { slots: 2, ..layout }),
            _ => self.both_ways(simd, point, batch, &cues, layout),
        })
    }

    #[inline(always)]
    fn both_ways<S: Simd>(
        &mut self,
        simd: S,
        point: &Point,
        batch: &Batch,
        cues: &[Cues],
        layout: Layout,
    ) {
        for kind in 0..layout.types {
            self.fill_gains(point.experience[kind], batch.chosen.len());
            self.follow(simd, &point.mixture, kind, batch, cues, layout);
        }
        self.filter(simd, &point.mixture, batch);
        self.smooth(simd, &point.mixture, batch, layout);
        for kind in 0..layout.types {
            self.fill_gains(point.experience[kind], batch.chosen.len());
            self.retrace(simd, &point.mixture, kind, batch, cues, layout);
        }
    }

    fn fill_gains(&mut self, [retention, first]: [f64; 2], decisions: usize) {
        self.gains.clear();
        if retention == 0.0 {
            return self.gains.resize(decisions, [1.0, 0.0, 0.0]);
        }
        let (mut now, mut by_retention, mut by_first) = (first, 0.0, 1.0);
        for _ in 0..decisions {
            let gain = first / now;
            self.gains.push(
                [gain, -gain * by_retention / now, (1.0 - gain * by_first) / now]
                    .map(|own| own as f32),
            );
            (now, by_retention, by_first) =
                (retention * now + 1.0, retention * by_retention + now, retention * by_first);
        }
    }

    /// The chance that one type gives each action taken.
    #[inline(always)]
    fn follow<S: Simd>(
        &mut self,
        simd: S,
        mixture: &Mixture,
        kind: usize,
        batch: &Batch,
        cues: &[Cues],
        layout: Layout,
    ) {
        let (rule, actions, length) = (&mixture.rules[kind], layout.slots, batch.chosen.len());
        let traces = &mut self.traces[kind * length * (actions - 1)..][..length * (actions - 1)];
        let weights = &mut self.weights[kind * length * actions..][..length * actions];
        for action in 1..actions {
            let (mut own, bias) = mixture.outset(kind, action, &|lane| &batch.station(lane).slots);
            for decision in 0..length {
                let at = decision * (actions - 1) + action - 1;
                if decision > 0 {
                    rule.learn(simd, &mut own, &cues[at]);
                }
                traces[at] = own;
                let rest = rule.inclination(simd, &own, &cues[at], &bias);
                weights[decision * actions + action]
                    .store(own.score.load(simd).mul_add(self.gains[decision][0], rest));
            }
        }
        for (decision, (weights, chosen)) in
            weights.chunks_exact_mut(actions).zip(&batch.chosen).enumerate()
        {
            softmax(simd, weights);
            let likelihood = rule.trembling(picked(simd, weights, chosen), actions);
            let likelihood = chosen.load(simd).simd_ge(0.0).select(likelihood, splat(simd, 1.0));
            self.likelihoods[decision * layout.types + kind].store(likelihood);
        }
    }

    #[inline(always)]
    fn filter<S: Simd>(&mut self, simd: S, mixture: &Mixture, batch: &Batch) {
        let (types, length) = (mixture.rules.len(), batch.chosen.len());
        self.beliefs
            .iter_mut()
            .zip(&mixture.shares)
            .for_each(|(own, &share)| *own = Block([share; WIDTH]));
        self.log_likelihoods = [0.0; WIDTH];
        for first in (0..length).step_by(STRETCH) {
            let mut loss = splat(simd, 0.0);
            for decision in first..length.min(first + STRETCH) {
                let (now, later) =
                    self.beliefs[decision * types..][..2 * types].split_at_mut(types);
                let chance =
                    Mixture::weigh(simd, now, &self.likelihoods[decision * types..][..types]);
                mixture.switch(simd, now, later);
                let odds = splat(simd, 1.0) / chance;
                self.chances[decision].store(odds);
                loss += ln(simd, odds.max(1.0));
            }
            let loss: [f32; WIDTH] = loss.into();
            self.log_likelihoods.iter_mut().zip(loss).for_each(|(sum, own)| *sum -= f64::from(own));
        }
    }

    /// The gradient in the shares and switches, and in each type's likelihood of each action.
    #[inline(always)]
    fn smooth<S: Simd>(&mut self, simd: S, mixture: &Mixture, batch: &Batch, layout: Layout) {
        let types = layout.types;
        let (mut future, mut evidence) =
            (vec![Block([1.0; WIDTH]); types], vec![Block::default(); types]);
        for decision in (0..batch.chosen.len()).rev() {
            let is_present = batch.chosen[decision].load(simd).simd_ge(0.0);
            for kind in 0..types {
                let at = decision * types + kind;
                let (likelihood, future) =
                    (self.likelihoods[at].load(simd), future[kind].load(simd));
                evidence[kind].store(likelihood * future * self.chances[decision].load(simd));
                let slope = self.beliefs[at].load(simd) * future / likelihood;
                self.likelihoods[at].store(is_present.select(slope, splat(simd, 0.0)));
            }
            for kind in (0..types).filter(|_| decision > 0) {
                let (before, mut sum) =
                    (self.beliefs[(decision - 1) * types + kind].load(simd), splat(simd, 0.0));
                let slopes = &mut self.gradient[layout.at(kind, Parameter::Becomes(0))..][..types];
                for ((slope, evidence), &switch) in
                    slopes.iter_mut().zip(&evidence).zip(&mixture.switches[kind * types..])
                {
                    slope.store(before.mul_add(evidence.load(simd), slope.load(simd)));
                    sum = evidence.load(simd).mul_add(switch, sum);
                }
                future[kind].store(sum);
            }
        }
        for (kind, evidence) in evidence.into_iter().enumerate() {
            self.gradient[layout.at(kind, Parameter::Share)] = evidence;
        }
    }

    /// The gradient in one type's own parameters.
    #[inline(always)]
    fn retrace<S: Simd>(
        &mut self,
        simd: S,
        mixture: &Mixture,
        kind: usize,
        batch: &Batch,
        cues: &[Cues],
        layout: Layout,
    ) {
        let (rule, actions, length) = (&mixture.rules[kind], layout.slots, batch.chosen.len());
        let (zero, one, rivals) = (splat(simd, 0.0), splat(simd, 1.0), actions - 1);
        let traces = &self.traces[kind * length * rivals..][..length * rivals];
        let weights = self.weights[kind * length * actions..].chunks_exact(actions);
        let mut tremble = zero;
        for (decision, (weights, chosen)) in weights.zip(&batch.chosen).enumerate() {
            let (slope, taken) = (
                self.likelihoods[decision * layout.types + kind].load(simd),
                picked(simd, weights, chosen),
            );
            tremble = slope.mul_add(-taken + 1.0 / actions as f32, tremble);
            let pull = slope * taken * (1.0 - rule.tremble);
            for action in 1..actions {
                let is_taken = chosen.load(simd).simd_eq(action as f32).select(one, zero);
                self.residuals[decision * rivals + action - 1]
                    .store(pull * (is_taken - weights[action].load(simd)));
            }
        }
        let [
            mut forget,
            mut fade,
            mut habit,
            mut retention,
            mut experience,
            mut received,
            mut forgone,
        ] = [zero; 7];
        for action in 1..actions {
            let [mut by_score, mut by_habit, mut bias] = [zero; 3];
            for decision in (0..length).rev() {
                let at = decision * rivals + action - 1;
                let (residual, [gain, by_retention, by_first]) =
                    (self.residuals[at].load(simd), self.gains[decision]);
                by_score = by_score.mul_add(1.0 - rule.forget, residual * gain);
                by_habit = by_habit.mul_add(1.0 - rule.habit_fade, residual);
                bias += residual;
                habit = residual.mul_add(traces[at].habit.load(simd), habit);
                if gain != 1.0 {
                    let by_gain = residual * traces[at].score.load(simd);
                    retention = by_gain.mul_add(by_retention, retention);
                    experience = by_gain.mul_add(by_first, experience);
                }
                if decision > 0 {
                    let (before, cues) = (&traces[at - rivals], &cues[at]);
                    forget = by_score.mul_add(before.score.load(simd), forget);
                    fade = by_habit.mul_add(
                        cues[Cue::Last as usize].load(simd) - before.habit.load(simd),
                        fade,
                    );
                    received = by_score.mul_add(cues[Cue::Received as usize].load(simd), received);
                    forgone = by_score.mul_add(cues[Cue::Forgone as usize].load(simd), forgone);
                }
            }
            self.gradient[layout.at(kind, Parameter::Start(action))].store(by_score);
            self.gradient[layout.at(kind, Parameter::Bias(action))].store(bias);
        }
        for (parameter, slope) in [
            (Parameter::Forget, -forget),
            (Parameter::HabitFade, fade * rule.habit),
            (Parameter::Tremble, tremble),
            (Parameter::Habit, habit),
            (Parameter::Retention, retention),
            (Parameter::Experience, experience),
            (Parameter::Weight(Cue::Received), received),
            (Parameter::Weight(Cue::Forgone), forgone),
        ] {
            self.gradient[layout.at(kind, parameter)].store(slope);
        }
        // A few sums at a time stay in registers.
        const AT_ONCE: usize = 5;
        const { assert!((CUES - Cue::Last as usize).is_multiple_of(AT_ONCE)) };
        for first in (Cue::Last as usize..CUES).step_by(AT_ONCE) {
            let mut sums = [zero; AT_ONCE];
            for (residual, cues) in self.residuals.iter().zip(cues) {
                for (sum, cue) in sums.iter_mut().zip(&cues[first..first + AT_ONCE]) {
                    *sum = residual.load(simd).mul_add(cue.load(simd), *sum);
                }
            }
            for (sum, &cue) in sums.into_iter().zip(&Cue::ALL[first..]) {
                self.gradient[layout.at(kind, Parameter::Weight(cue))].store(sum);
            }
        }
    }

    /// Adds the gradient of these lanes, each with a weight, to one laid out as the parameters are.
    pub fn add_gradient(
        &self,
        batch: &Batch,
        layout: Layout,
        lanes: &[(usize, f32)],
        into: &mut [f64],
    ) {
        let (own, mut weights) = (Layout { slots: batch.actions, ..layout }, [0.0; WIDTH]);
        lanes.iter().for_each(|&(lane, weight)| weights[lane] = weight);
        for kind in 0..layout.types {
            let shared =
                &self.gradient[own.at(kind, Parameter::Forget)..own.at(kind, Parameter::Start(0))];
            for (sum, slopes) in into[layout.at(kind, Parameter::Forget)..].iter_mut().zip(shared) {
                *sum += f64::from(match lanes {
                    [(lane, weight)] => slopes.0[*lane] * weight,
                    _ => dot(&slopes.0, &weights),
                });
            }
            for &(lane, weight) in lanes {
                let slots = &batch.station(lane).slots;
                for (action, &slot) in slots.iter().enumerate().skip(1) {
                    for leaning in [Parameter::Start, Parameter::Bias] {
                        let slope = f64::from(
                            weight * self.gradient[own.at(kind, leaning(action))].0[lane],
                        );
                        into[layout.at(kind, leaning(slot))] += slope;
                        into[layout.at(kind, leaning(slots[0]))] -= slope;
                    }
                }
            }
        }
    }
}

/// In four sums, which the compiler can keep in one register.
fn dot(a: &[f32; WIDTH], b: &[f32; WIDTH]) -> f32 {
    let sum = |first: usize| (first..WIDTH).step_by(4).map(|lane| a[lane] * b[lane]).sum::<f32>();
    std::array::from_fn::<_, 4, _>(sum).iter().sum()
}

/// Each lane's weight on its chosen action.
#[inline(always)]
fn picked<S: Simd>(simd: S, weights: &[Block], chosen: &Block) -> fearless_simd::f32x16<S> {
    let mut picked = weights[0].load(simd);
    for (action, weight) in weights.iter().enumerate().skip(1) {
        picked = chosen.load(simd).simd_eq(action as f32).select(weight.load(simd), picked);
    }
    picked
}
