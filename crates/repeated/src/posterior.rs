//! The posterior of a mixture given a panel whose tracks have weights, and the search for its mode.

use itertools::Itertools;
use nalgebra::DMatrix;
use rayon::prelude::*;
use strictest_base::{Progress, Result};

use crate::likelihood::Pass;
use crate::panel::{Batch, Panel};
use crate::parameters::Point;
use crate::prior::{Prior, Vector};

pub(crate) type Matrix = DMatrix<f64>;

/// Batches go to a thread together until they have this many blocks of decisions.
const WORK_PER_TASK: usize = 512;
pub(crate) const MOST_STEPS: usize = 160;
const MOST_RETREATS: usize = 12;
/// No coordinate moves farther in one step, in the prior's standard deviations.
const LONGEST_STRIDE: f64 = 2.0;
/// The search stops once so many steps have together gained less than the tolerance.
const PATIENCE: usize = 5;
/// The step of the differences that give the Hessian, in the posterior's rough standard deviations.
const NUDGE: f64 = 0.1;
/// A profile is measured this many times as far out as the normal approximation puts the rim, to
/// within so much log-likelihood, and the rim is taken to lie at most so many times farther still.
const PROBED: f64 = 1.5;
const PROFILE_TOLERANCE: f64 = 0.25;
const MOST_STRETCH: f64 = 2.0;

#[derive(Clone, Copy)]
pub(crate) struct Posterior<'a> {
    pub panel: &'a Panel<'a>,
    pub prior: &'a Prior,
    pub weights: &'a [f32],
}

#[derive(Clone)]
pub(crate) struct Mode {
    pub at: Vector,
    /// Minus the logarithm of the posterior.
    pub value: f64,
    /// What the search made of the inverse Hessian.
    pub covariance: Matrix,
}

impl Posterior<'_> {
    /// Runs a pass over each batch that has any weight, and gathers something for each task.
    fn gather<T: Send>(
        &self,
        point: &Point,
        blank: impl Fn() -> T + Sync,
        add: impl Fn(&mut T, &Batch, &Pass, &[(usize, f32)]) + Sync,
    ) -> Vec<T> {
        thread_local!(static PASS: std::cell::RefCell<Pass> = Default::default());
        let batches = &self.panel.batches;
        let per_task = WORK_PER_TASK.div_ceil(batches.first().map_or(1, Batch::size));
        let task = |batches: &[Batch]| {
            let mut gathered = blank();
            for batch in batches {
                let lanes = batch.members.iter().map(|&member| self.weights[member]).enumerate();
                let lanes = lanes.filter(|own| own.1 > 0.0).collect_vec();
                if !lanes.is_empty() {
                    PASS.with_borrow_mut(|pass| {
                        pass.run(point, batch);
                        add(&mut gathered, batch, pass, &lanes);
                    });
                }
            }
            gathered
        };
        batches.par_chunks(per_task).map(task).collect()
    }

    /// Minus the logarithm of the posterior, and its gradient.
    pub fn value(&self, at: &Vector) -> (f64, Vector) {
        let layout = self.prior.layout;
        let point = self.prior.point(at);
        let blank = || (0.0, vec![0.0; layout.len()]);
        let tasks = self.gather(&point, blank, |(value, gradient), batch, pass, lanes| {
            *value += lanes
                .iter()
                .map(|&(lane, weight)| f64::from(weight) * pass.log_likelihoods[lane])
                .sum::<f64>();
            pass.add_gradient(batch, layout, lanes, gradient);
        });
        let (mut value, mut gradient) = blank();
        for (part, slopes) in tasks {
            value += part;
            gradient.iter_mut().zip(slopes).for_each(|(sum, slope)| *sum += slope);
        }
        layout.chain(&point, &mut gradient);
        (at.norm_squared() / 2.0 - value, at - self.prior.pull_back(&gradient))
    }

    /// The log loss of each track that has any weight, summed over its decisions. Others have 0.
    pub fn losses(&self, at: &Vector) -> Vec<f64> {
        let point = self.prior.point(at);
        let found = self.gather(&point, Vec::new, |found, batch, pass, lanes| {
            found.extend(
                lanes.iter().map(|&(lane, _)| (batch.members[lane], -pass.log_likelihoods[lane])),
            )
        });
        let mut losses = vec![0.0; self.weights.len()];
        found.into_iter().flatten().for_each(|(track, loss)| losses[track] = loss);
        losses
    }

    /// The gradient of each unit's log-likelihood, as a column, times the root of its weight.
    pub fn gradients(&self, at: &Vector, unit_of: &[usize]) -> Matrix {
        let layout = self.prior.layout;
        let point = self.prior.point(at);
        let found = self.gather(&point, Vec::new, |found, batch, pass, lanes| {
            for &(lane, weight) in lanes {
                let mut gradient = vec![0.0; layout.len()];
                pass.add_gradient(batch, layout, &[(lane, weight.sqrt())], &mut gradient);
                layout.chain(&point, &mut gradient);
                found.push((unit_of[batch.members[lane]], self.prior.pull_back(&gradient)));
            }
        });
        let mut columns = Matrix::zeros(at.len(), unit_of.iter().max().map_or(0, |last| last + 1));
        found
            .into_iter()
            .flatten()
            .for_each(|(unit, own)| columns.column_mut(unit).axpy(1.0, &own, 1.0));
        columns
    }

    /// The inverse Hessian as the outer product of the tracks' gradients has it (Berndt, Hall, Hall
    /// and Hausman 1974).
    fn rough_covariance(&self, at: &Vector) -> Matrix {
        let gradients = self.gradients(at, &(0..self.weights.len()).collect_vec());
        let precision = &gradients * gradients.transpose() + Matrix::identity(at.len(), at.len());
        precision
            .cholesky()
            .map_or_else(|| Matrix::identity(at.len(), at.len()), |factor| factor.inverse())
    }

    /// Climbs by BFGS. A `covariance` from a like problem saves most of the steps.
    pub fn mode(
        &self,
        mut at: Vector,
        covariance: Option<Matrix>,
        tolerance: f64,
        progress: &Progress,
    ) -> Result<Mode> {
        let mut covariance = covariance.unwrap_or_else(|| self.rough_covariance(&at));
        let (mut value, mut gradient) = self.value(&at);
        let (mut values, mut direction) = (vec![value], &covariance * -&gradient);
        while values.len() <= MOST_STEPS
            && values.iter().nth_back(PATIENCE).is_none_or(|earlier| earlier - value > tolerance)
        {
            progress.advance(1)?;
            let longest = (LONGEST_STRIDE / direction.amax()).min(1.0);
            let tried = (0..MOST_RETREATS).find_map(|retreats| {
                let step = &direction * (longest * 0.4f64.powi(retreats as i32));
                let (next, slopes) = self.value(&(&at + &step));
                (next < value + 1e-4 * step.dot(&gradient)).then_some((step, next, slopes))
            });
            let Some((step, next, slopes)) = tried else { break };
            let change = &slopes - &gradient;
            (at, value, gradient) = (at + &step, next, slopes);
            values.push(value);
            let product = step.dot(&change);
            if product > 1e-9 {
                let image = &covariance * &change;
                let half = &step * ((1.0 + change.dot(&image) / product) / 2.0) - image;
                covariance.ger(1.0 / product, &half, &step, 1.0);
                covariance.ger(1.0 / product, &step, &half, 1.0);
            }
            direction = &covariance * -&gradient;
        }
        Ok(Mode { at, value, covariance })
    }

    /// The step from the mode, along the profile of the posterior in a `direction`, to where that has
    /// fallen as far as a normal one does at so many standard `deviations`.
    pub fn excursion(
        &self,
        mode: &Mode,
        root: &Matrix,
        direction: &Vector,
        deviations: f64,
        progress: &Progress,
    ) -> Result<Vector> {
        let unit_step = root * root.tr_mul(direction).normalize();
        // A search whose covariance is flat in the direction never moves in it.
        let across = root * root.transpose() - &unit_step * unit_step.transpose();
        let start = &mode.at + unit_step * (PROBED * deviations);
        let found = self.mode(start, Some(across), PROFILE_TOLERANCE, progress)?;
        let fallen = (2.0 * (found.value - mode.value).max(0.0)).sqrt();
        Ok((found.at - &mode.at) * (deviations / fallen).min(MOST_STRETCH))
    }

    /// A square root of the inverse Hessian, which comes from differences of the exact gradient. No
    /// direction is taken to be less known than it was before.
    pub fn covariance_root(&self, mode: &Mode, progress: &Progress) -> Result<Matrix> {
        let (count, (_, gradient)) = (mode.at.len(), self.value(&mode.at));
        // Along these axes the curvature is near 1, so that one size of step suits them all.
        let axes = mode
            .covariance
            .clone()
            .cholesky()
            .map_or_else(|| Matrix::identity(count, count), |own| own.unpack());
        let difference = |axis: usize| {
            progress.advance(1)?;
            Ok((self.value(&(&mode.at + axes.column(axis) * NUDGE)).1 - &gradient) / NUDGE)
        };
        let columns = (0..count).into_par_iter().map(difference).collect::<Result<Vec<_>>>()?;
        let along = axes.transpose() * Matrix::from_columns(&columns);
        let back = axes.solve_lower_triangular(&Matrix::identity(count, count)).unwrap_or(axes);
        let mut eigen =
            (back.transpose() * ((&along + along.transpose()) / 2.0) * back).symmetric_eigen();
        for (mut axis, curvature) in eigen.eigenvectors.column_iter_mut().zip(&eigen.eigenvalues) {
            axis /= curvature.max(1.0).sqrt();
        }
        Ok(eigen.eigenvectors)
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use strictest_base::random::stream;
    use strictest_dynamics::fitted::{Stage, roles_of};
    use strictest_game::formats::Format;

    use super::*;
    use crate::play::Track;
    use crate::prior::{Setting, SpecialCase};
    use crate::score::score_tracks;

    #[test]
    fn the_gradient_is_that_of_the_value_which_is_that_of_the_score() {
        let players =
            r#"[{"name": "A", "actions": ["1", "2", "4"]}, {"name": "B", "actions": ["x", "y"]}]"#;
        let game =
            Format::Json.read(&format!(r#"{{"strictest": 1, "players": {players}}}"#)).unwrap();
        let (roles, mut source) = (roles_of(&game), stream(0, 0));
        let stage = Stage::new(&game, &roles);
        let track = |at: usize| {
            let (player, length) = (at % 2, 3 + at);
            let actions = (0..length).map(|_| source.random_range(0..3 - player as u16)).collect();
            let payoffs = (0..length * (3 - player))
                .map(|_| f32::from(source.random_range(0..2u8)))
                .collect();
            Track { player, actions, payoffs, ..Track::default() }
        };
        let tracks = (0..10).map(track).collect_vec();
        let panel = Panel::new(&stage, tracks.iter().collect(), false, |_| 0);
        let setting = Setting::of(&roles, &stage, &panel.tracks);
        let priors = [
            Prior::of_mixture(3, &setting, true),
            Prior::of_special_case(SpecialCase::Attraction, &setting),
        ];
        for prior in &priors {
            let posterior = Posterior { panel: &panel, prior, weights: &[1.0; 10] };
            let at = Vector::from_fn(prior.coordinates(), |_, _| source.random_range(-0.2..0.2));
            let (value, gradient) = posterior.value(&at);
            for (axis, slope) in gradient.iter().enumerate() {
                let step = Vector::from_fn(at.len(), |own, _| 2e-3 * f64::from(own == axis));
                let difference =
                    (posterior.value(&(&at + &step)).0 - posterior.value(&(&at - &step)).0) / 4e-3;
                assert!(
                    (difference - slope).abs() < 0.02 + 0.005 * slope.abs(),
                    "{axis}: {slope} {difference}"
                );
            }
            if prior.layout.types > 1 {
                let scores =
                    score_tracks(&panel, &[prior.point(&at).mixture], &Progress::default())
                        .unwrap();
                let loss: f64 = scores.iter().map(|own| own.loss).sum();
                assert!((value - at.norm_squared() / 2.0 - loss).abs() < 1e-3);
            }
        }
    }
}
