//! What is believed of the parameters before any play is seen. It is the same for every experiment.
//!
//! Parameters are a linear map of independent standard normal *coordinates*. That states ridge
//! penalties, types that resemble each other, and the ties and zeros of the special cases alike.

use itertools::Itertools;
use nalgebra::DVector;
use strictest_dynamics::fitted::{Cue, Stage};
use strictest_game::learners::Role;

use crate::parameters::{Layout, NEVER, Parameter, Parameter::*, Point};
use crate::play::Track;

pub(crate) type Vector = DVector<f64>;

/// With more actions than this over all roles, types share their starting scores and biases.
const MOST_OWN_SLOTS: usize = 24;

/// The spread of payoffs for which the sizes of weights are stated.
const USUAL_SPREAD: f64 = 0.35;

/// What the prior takes from the game, and from the payoffs that were at stake.
pub(crate) struct Setting<'a> {
    pub roles: &'a [Role],
    /// How far a decision's best payoff lies above its worst, on average. The less that is, the
    /// larger weights on payoffs must be to matter as much.
    spread: f64,
    has_numbers: bool,
}

impl<'a> Setting<'a> {
    pub fn of(roles: &'a [Role], stage: &Stage, tracks: &[&Track]) -> Self {
        let rounds =
            tracks.iter().flat_map(|track| track.payoffs.chunks(stage.game.sizes()[track.player]));
        let ends = rounds.filter_map(|payoffs| payoffs.iter().minmax().into_option());
        let (sum, count) = ends.fold((0.0, 0.0), |(sum, count), (low, high)| {
            (sum + f64::from(high - low), count + 1.0)
        });
        let has_numbers =
            stage.stations.iter().flat_map(|own| &own.positions).any(|&place| place > 0.0);
        Self {
            roles,
            spread: if sum > 0.0 { f64::max(sum / count, 1e-3) } else { USUAL_SPREAD },
            has_numbers,
        }
    }
}

pub(crate) struct Prior {
    pub layout: Layout,
    means: Vec<f64>,
    /// For each coordinate, the parameters that it moves, and by how much.
    loadings: Vec<Vec<(usize, f64)>>,
}

/// The special cases that papers compare. Each has one type, and no habit, bias or tremble.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SpecialCase {
    Ftrl,
    Reinforcement,
    FictitiousPlay,
    Attraction,
}

const BOTH_STEPS: [Parameter; 2] = [Weight(Cue::Received), Weight(Cue::Forgone)];

impl Prior {
    fn blank(types: usize, roles: &[Role]) -> Self {
        let layout = Layout { types, slots: roles.iter().map(|role| role.actions.len()).sum() };
        let mut prior = Self { layout, means: vec![0.0; layout.len()], loadings: Vec::new() };
        [Forget, Tremble, Retention].into_iter().for_each(|own| prior.centre(own, NEVER));
        prior
    }

    /// Without `payoffs`, the types have habits alone.
    pub fn of_mixture(types: usize, setting: &Setting, payoffs: bool) -> Self {
        let mut prior = Self::blank(types, setting.roles);
        let per_payoff = f64::from(payoffs) * USUAL_SPREAD / setting.spread;
        for (parameter, mean, shared, apart) in
            [(Forget, -1.4, 1.2, 0.8), (HabitFade, -1.8, 0.8, 0.6), (Tremble, -4.5, 1.0, 0.6)]
        {
            prior.centre(parameter, mean);
            prior.vary(&[(parameter, 1.0)], shared, apart);
        }
        if payoffs {
            prior.vary(&BOTH_STEPS.map(|own| (own, per_payoff)), 1.5, 1.1);
            prior.vary(&[(BOTH_STEPS[0], 1.0), (BOTH_STEPS[1], -1.0)], 0.7, 0.35);
        }
        prior.vary(&[(Habit, 1.0)], 1.5, 1.1);
        for &cue in
            Cue::ALL[Cue::Last as usize..].iter().filter(|cue| payoffs || !cue.reads_payoffs())
        {
            let size = match cue {
                Cue::Nearness | Cue::NearBest if !setting.has_numbers => continue,
                Cue::Nearness | Cue::NearBest | Cue::Maturity => 1.5,
                Cue::Latest | Cue::Earlier | Cue::TrackRecord => per_payoff,
                Cue::Last | Cue::SecondLast | Cue::WinStay => 1.0,
                _ => 0.5,
            };
            prior.vary(&[(Weight(cue), 1.0)], size, size * 0.7);
        }
        let apart = f64::from(prior.layout.slots <= MOST_OWN_SLOTS);
        for slot in 0..prior.layout.slots {
            prior.vary(&[(Start(slot), 1.0)], 0.7, apart * 0.4);
            prior.vary(&[(Bias(slot), 1.0)], 0.3, apart * 0.2);
        }
        if types > 1 {
            prior.vary(&[(Share, 1.0)], 0.0, 1.0);
            let stays =
                (0..types).map(|kind| (prior.layout.at(kind, Becomes(kind)), 1.0)).collect_vec();
            stays.iter().for_each(|&(at, _)| prior.means[at] = 3.0 + (types as f64 - 1.0).ln());
            prior.loadings.push(stays);
            (0..types).for_each(|other| prior.vary(&[(Becomes(other), 1.0)], 0.0, 1.0));
        }
        prior
    }

    pub fn of_special_case(case: SpecialCase, setting: &Setting) -> Self {
        let (mut prior, step) = (Self::blank(1, setting.roles), 3.0 / setting.spread);
        let mut free = |parameter, mean, deviation| {
            prior.centre(parameter, mean);
            prior.vary(&[(parameter, 1.0)], deviation, 0.0);
        };
        if matches!(case, SpecialCase::Reinforcement | SpecialCase::Attraction) {
            free(Forget, -1.4, 3.0);
            free(BOTH_STEPS[0], 0.0, step);
        }
        match case {
            SpecialCase::Attraction => {
                free(BOTH_STEPS[1], 0.0, step);
                free(Retention, 0.0, 3.0);
                free(Experience, 0.5, 2.0);
            }
            SpecialCase::FictitiousPlay => {
                free(Experience, 0.5, 2.0);
                prior.centre(Retention, -NEVER);
            }
            _ => {}
        }
        if matches!(case, SpecialCase::Ftrl | SpecialCase::FictitiousPlay) {
            prior.vary(&BOTH_STEPS.map(|own| (own, 1.0)), step, 0.0);
        }
        (0..prior.layout.slots).for_each(|slot| prior.vary(&[(Start(slot), 1.0)], 2.0, 0.0));
        prior
    }

    fn centre(&mut self, parameter: Parameter, mean: f64) {
        (0..self.layout.types).for_each(|kind| self.means[self.layout.at(kind, parameter)] = mean);
    }

    /// Lets the parameters move along a direction: all types together by one standard deviation,
    /// and each apart from the others by another.
    fn vary(&mut self, direction: &[(Parameter, f64)], shared: f64, apart: f64) {
        let (layout, types) = (self.layout, self.layout.types as f64);
        let common = match apart {
            0.0 => shared,
            _ => ((apart * apart + types * shared * shared).sqrt() - apart) / types,
        };
        for coordinate in 0..if apart == 0.0 { 1 } else { layout.types } {
            let moved =
                (0..layout.types).cartesian_product(direction).map(|(kind, &(parameter, by))| {
                    (
                        layout.at(kind, parameter),
                        by * (common + apart * f64::from(kind == coordinate)),
                    )
                });
            self.loadings.push(moved.filter(|own| own.1 != 0.0).collect());
        }
    }

    pub fn coordinates(&self) -> usize {
        self.loadings.len()
    }

    pub fn parameters(&self, coordinates: &Vector) -> Vec<f64> {
        let mut values = self.means.clone();
        for (loadings, coordinate) in self.loadings.iter().zip(coordinates) {
            loadings.iter().for_each(|&(at, by)| values[at] += by * coordinate);
        }
        values
    }

    pub fn point(&self, coordinates: &Vector) -> Point {
        self.layout.point(&self.parameters(coordinates))
    }

    /// The gradient in the coordinates of a weighted sum of parameters.
    pub fn direction(&self, weights: &[(usize, f64)]) -> Vector {
        let mut gradient = vec![0.0; self.means.len()];
        weights.iter().for_each(|&(at, weight)| gradient[at] += weight);
        self.pull_back(&gradient)
    }

    /// A gradient in the parameters as one in the coordinates.
    pub fn pull_back(&self, gradient: &[f64]) -> Vector {
        let slopes =
            self.loadings.iter().map(|own| own.iter().map(|&(at, by)| by * gradient[at]).sum());
        Vector::from_iterator(self.coordinates(), slopes)
    }
}
