//! Follows the logit quantal response equilibria (McKelvey and Palfrey 1995) from uniform play to a
//! Nash equilibrium, by prediction and correction along the path's length (Turocy 2005).
//!
//! A *position* holds each action's score relative to its player's first, and last the precision.

use itertools::Itertools;
use rand::RngExt;
use strictest_base::random::stream;

use super::expectation::{Evaluation, Expectation};
use crate::budget::{Budget, Exhausted};
use crate::matrix::{Factors, distance, dot, largest_size};

/// From this precision on, the end of the path is looked for by Newton's method.
const FIRST_POLISH: f64 = 1e3;
const LAST_PRECISION: f64 = 1e10;

/// The most that a polished point may be from the path, and that an unpolished one may gain.
const NEAR: f64 = 1e-3;
const ACCEPTED_GAIN: f64 = 1e-7;

const MAX_STRIDES: usize = 20_000;
const PERTURBED_PATHS: u64 = 3;

/// An equilibrium, and whether it is the end of the principal path. If that path is lost, others
/// are tried: with each player's payoffs on one scale, and from slightly uneven play.
pub(super) fn trace(
    expectation: &Expectation,
    budget: &mut Budget,
) -> Result<Option<(Vec<f64>, bool)>, Exhausted> {
    let widest = largest_size(expectation.ranges.iter().copied()).max(f64::MIN_POSITIVE);
    let spans = expectation.spans().zip(&expectation.ranges);
    let rows = spans.flat_map(|(span, range)| {
        span.skip(1).map(move |at| Row { at, scale: range / widest, bias: 0.0 })
    });
    let mut path = Path { expectation, rows: rows.collect() };
    for attempt in 0..=PERTURBED_PATHS {
        if let Some(point) = path.follow(budget)? {
            return Ok(Some((point, attempt == 0)));
        }
        let rng = &mut stream(0, attempt);
        path.rows
            .iter_mut()
            .for_each(|row| (row.scale, row.bias) = (1.0, rng.random_range(-0.5..0.5)));
    }
    Ok(None)
}

/// The equation `score = bias + precision * scale * lead` of one action.
struct Row {
    at: usize,
    scale: f64,
    bias: f64,
}

struct Path<'e> {
    expectation: &'e Expectation,
    rows: Vec<Row>,
}

struct Station {
    position: Vec<f64>,
    tangent: Vec<f64>,
    /// The orientation, which flips only at a bifurcation or on a jump to another branch.
    positive: bool,
}

impl Path<'_> {
    fn follow(&self, budget: &mut Budget) -> Result<Option<Vec<f64>>, Exhausted> {
        let size = self.rows.len();
        let position = self.rows.iter().map(|row| row.bias).chain([0.0]).collect();
        let tangent = (0..=size).map(|at| f64::from(at == size)).collect();
        let start = Station { position, tangent, positive: true };
        let Some((mut station, _)) = self.stride(&start, 0.0, &mut 0) else { return Ok(None) };
        let (mut length, mut next_polish) = (0.1, FIRST_POLISH);
        for _ in 0..MAX_STRIDES {
            let (precision, mut steps) = (station.position[size], 0);
            let shortest = 1e-9 * (1.0 + precision);
            if !(0.0..LAST_PRECISION).contains(&precision) || length < shortest {
                break;
            }
            if precision > next_polish {
                next_polish = 4.0 * precision;
                if let Some(point) = self.finish(&station, &mut steps) {
                    return Ok(Some(point));
                }
            }
            match self.stride(&station, length, &mut steps) {
                // Only a true bifurcation flips the orientation on a short stride.
                Some((next, strain))
                    if next.positive == station.positive || length < 1e4 * shortest =>
                {
                    station = next;
                    length *= (0.7 / strain).clamp(0.7, 2.0);
                }
                _ => length *= 0.4,
            }
            budget.spend(steps)?;
        }
        let point = self.point(&station.position);
        let near_enough = largest_size(self.expectation.gains(&point)) < ACCEPTED_GAIN;
        Ok(self.finish(&station, &mut 0).or(near_enough.then_some(point)))
    }

    fn finish(&self, station: &Station, steps: &mut u64) -> Option<Vec<f64>> {
        let point = self.point(&station.position);
        [NEAR, 1e-6, 1e-10].into_iter().find_map(|floor| {
            self.expectation.polish(&point, floor, steps).filter(|end| distance(end, &point) < NEAR)
        })
    }

    /// The station one stride on, and how near the stride came to failing, up to 1.
    fn stride(&self, from: &Station, length: f64, steps: &mut u64) -> Option<(Station, f64)> {
        let size = self.rows.len();
        let mut position =
            from.position.iter().zip(&from.tangent).map(|(x, t)| x + length * t).collect_vec();
        let point = self.point(&position);
        let mut strain = distance(&point, &self.point(&from.position)) / 0.15;
        (strain < 1.0).then_some(())?;
        let evaluation = self.expectation.evaluate(&point);
        let mut matrix = self.jacobian(&point, &evaluation, position[size]);
        matrix.extend(&from.tangent);
        let factors = Factors::new(matrix, size + 1)?;
        *steps += factors.steps;
        let (mut payoffs, mut previous) = (evaluation.payoffs, None);
        let tolerance = 1e-7 + 1e-13 * position[size];
        loop {
            *steps += self.expectation.steps + (size * size / 2) as u64;
            let gap = |(row, score): (&Row, &f64)| {
                score - row.bias - position[size] * row.scale * payoffs[row.at]
            };
            let mut correction =
                self.rows.iter().zip(&position).map(gap).chain([0.0]).collect_vec();
            factors.solve(&mut correction);
            position.iter_mut().zip(&correction).for_each(|(x, by)| *x -= by);
            let moved = largest_size(correction);
            if moved < tolerance {
                break;
            }
            strain =
                strain.max(previous.map_or(moved / 0.5, |previous| moved / previous / 0.3).sqrt());
            (strain < 1.0).then_some(())?;
            previous = Some(moved);
            payoffs = self.expectation.evaluate(&self.point(&position)).payoffs;
        }
        let mut tangent = vec![0.0; size + 1];
        tangent[size] = 1.0;
        factors.solve(&mut tangent);
        let norm = dot(&tangent, &tangent).sqrt();
        tangent.iter_mut().for_each(|component| *component /= norm);
        // The norm is one over the cosine of the turn.
        (length == 0.0 || norm < 1.1)
            .then_some((Station { position, tangent, positive: factors.positive }, strain))
    }

    fn point(&self, position: &[f64]) -> Vec<f64> {
        let mut point = vec![0.0; self.expectation.dimension()];
        self.rows.iter().zip(position).for_each(|(row, &score)| point[row.at] = score);
        for span in self.expectation.spans() {
            let strategy = &mut point[span];
            let best = strategy.iter().copied().fold(f64::NEG_INFINITY, f64::max);
            // Far smaller weights would be subnormal in products, which is slow.
            strategy
                .iter_mut()
                .for_each(|p| *p = if *p - best < -50.0 { 0.0 } else { (*p - best).exp() });
            let total: f64 = strategy.iter().sum();
            strategy.iter_mut().for_each(|p| *p /= total);
        }
        point
    }

    fn jacobian(&self, point: &[f64], evaluation: &Evaluation, precision: f64) -> Vec<f64> {
        let width = self.rows.len() + 1;
        let mut matrix = Vec::with_capacity(width * width);
        for (index, row) in self.rows.iter().enumerate() {
            let slopes = &evaluation.slopes[row.at * point.len()..];
            for span in self.expectation.spans() {
                let mean = dot(&slopes[span.clone()], &point[span.clone()]);
                matrix.extend(
                    span.skip(1).map(|at| precision * row.scale * point[at] * (mean - slopes[at])),
                );
            }
            matrix.push(-row.scale * evaluation.payoffs[row.at]);
            matrix[index * width + index] += 1.0;
        }
        matrix
    }
}
