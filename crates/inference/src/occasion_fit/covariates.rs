//! The features by which a covariate enters a regression.

use itertools::Itertools;
use strictest_game::occasions::{Reading, Scale};
use strictest_observations::{Covariate, CovariateValues};

/// A curved response is linear between these quantiles.
const KNOT_QUANTILES: [f64; 17] =
    [0.0, 0.005, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98, 0.995, 1.0];
/// Legendre's polynomials, which are applied to the rank. Without them, a covariate that acts through
/// its logarithm, say, would leave behind something that looks like interaction.
const CURVES: [fn(f64) -> f64; 3] =
    [|rank| 1.5 * rank * rank - 0.5, |rank| rank, |rank| (2.5 * rank * rank - 1.5) * rank];

pub struct CovariateBasis {
    pub scale: Scale,
    /// By row.
    pub readings: Vec<Reading>,
    pub features: Vec<Feature>,
}

pub struct Feature {
    pub role: Role,
    /// At each knot or level of the scale, and then for a missing value.
    pub values: Vec<f64>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// The number, less its mean and over this spread.
    Slope {
        spread: f64,
    },
    Curve,
    /// Marks one position of the scale.
    Indicator,
}

pub fn readings(covariate: &Covariate) -> Vec<Reading> {
    match &covariate.values {
        CovariateValues::Numeric(values) => {
            values.iter().map(|value| value.map_or(Reading::Missing, Reading::Number)).collect()
        }
        CovariateValues::Categorical { levels, values } => {
            let level = |level: usize| Reading::Level(levels[level].clone());
            values.iter().map(|value| value.map_or(Reading::Missing, level)).collect()
        }
    }
}

/// The median, or the commonest level.
pub fn typical<'a>(readings: impl Iterator<Item = &'a Reading>) -> Reading {
    let (mut numbers, mut levels) = (Vec::new(), Vec::new());
    for reading in readings {
        match reading {
            Reading::Number(number) => numbers.push(*number),
            Reading::Level(level) => levels.push(level),
            Reading::Missing => {}
        }
    }
    numbers.sort_by(f64::total_cmp);
    let commonest =
        levels.into_iter().counts().into_iter().max_by_key(|&(level, rows)| (rows, level));
    let level = commonest.map_or(Reading::Missing, |(level, _)| Reading::Level(level.clone()));
    numbers.get(numbers.len() / 2).copied().map_or(level, Reading::Number)
}

impl CovariateBasis {
    pub fn new(covariate: &Covariate, is_curved: bool) -> Self {
        let mut scale =
            Scale { name: covariate.name.clone(), knots: Vec::new(), levels: Vec::new() };
        let (readings, mut features) = (readings(covariate), Vec::new());
        match &covariate.values {
            CovariateValues::Numeric(values) => {
                let sorted =
                    values.iter().flatten().copied().sorted_by(f64::total_cmp).collect_vec();
                let quantiles = if is_curved { &KNOT_QUANTILES[..] } else { &[0.0, 1.0] };
                let at = |share: &f64| sorted.get((share * (sorted.len() as f64 - 1.0)) as usize);
                scale.knots = quantiles.iter().filter_map(at).copied().dedup().collect();
                features = numeric_features(&sorted, &scale.knots);
            }
            CovariateValues::Categorical { levels, values } => {
                // The commonest comes first, as the others' effects are told against it.
                let counts = values.iter().flatten().counts().into_iter();
                let used = counts.sorted_by_key(|&(&level, rows)| (usize::MAX - rows, level));
                scale.levels = used.map(|(&level, _)| levels[level].clone()).collect();
            }
        }
        let missing = readings.contains(&Reading::Missing).then(|| scale.feature_count() - 1);
        features.extend((0..scale.levels.len()).chain(missing).map(|at| indicator(&scale, at)));
        Self { scale, readings, features }
    }

    /// With a feature for each position of the scale, as a saved game has.
    pub fn saved(scale: &Scale, readings: Vec<Reading>) -> Self {
        let features = (0..scale.feature_count()).map(|at| indicator(scale, at)).collect();
        Self { scale: scale.clone(), readings, features }
    }

    /// Each feature's value in each row.
    pub fn columns(&self) -> Vec<Vec<f32>> {
        let mut columns = vec![vec![0.0; self.readings.len()]; self.features.len()];
        for (row, reading) in self.readings.iter().enumerate() {
            for (at, weight) in self.scale.features(reading) {
                for (column, feature) in columns.iter_mut().zip(&self.features) {
                    column[row] += (weight * feature.values[at]) as f32;
                }
            }
        }
        columns
    }
}

fn indicator(scale: &Scale, position: usize) -> Feature {
    let values = (0..scale.feature_count()).map(|at| f64::from(at == position)).collect();
    Feature { role: Role::Indicator, values }
}

fn numeric_features(sorted: &[f64], knots: &[f64]) -> Vec<Feature> {
    if knots.len() < 2 {
        return Vec::new();
    }
    let feature = |role: Role, value: &dyn Fn(f64) -> f64| Feature {
        role,
        values: knots.iter().map(|&knot| value(knot)).chain([0.0]).collect(),
    };
    // Dividing by the largest first keeps the squares finite.
    let (unit, count) = (knots[0].abs().max(knots[knots.len() - 1].abs()), sorted.len() as f64);
    let mean = sorted.iter().map(|value| value / unit).sum::<f64>() / count;
    let variance = sorted.iter().map(|value| (value / unit - mean).powi(2)).sum::<f64>() / count;
    let spread = variance.sqrt().max(1e-13);
    let slope =
        feature(Role::Slope { spread: spread * unit }, &|value| (value / unit - mean) / spread);
    let rank = |value: f64| {
        let below = sorted.partition_point(|&other| other < value);
        (below + sorted.partition_point(|&other| other <= value)) as f64 / count - 1.0
    };
    let curves = CURVES.iter().take(knots.len() - 2);
    let curves = curves.map(|curve| feature(Role::Curve, &|value| curve(rank(value))));
    std::iter::once(slope).chain(curves).collect()
}
