//! The yardstick that all estimators share: how well each action is predicted from the rest of its row.

use std::fmt;
use std::iter::Sum;
use std::ops::{Add, Mul};

use serde::Serialize;
use strictest_base::percent;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Tally {
    pub loss: f64,
    pub hits: f64,
    pub actions: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Prediction {
    /// Nats per observed action.
    pub log_loss: f64,
    /// The share of actions that were the likeliest one. A tie counts in part.
    pub accuracy: f64,
}

impl Prediction {
    pub(crate) fn figures(&self) -> String {
        format!("{} (log loss {:.4})", percent(self.accuracy), self.log_loss)
    }
}

impl fmt::Display for Prediction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (share, loss) = (percent(self.accuracy), self.log_loss);
        write!(
            f,
            "{share} of actions are predicted from the rest of their row (log loss {loss:.4})"
        )
    }
}

impl Tally {
    pub fn of(probabilities: &[f64], played: usize) -> Self {
        let own = probabilities[played];
        let is_likeliest = probabilities.iter().all(|&other| other <= own);
        let ties = probabilities.iter().filter(|&&other| other == own).count();
        Self {
            loss: -own.max(f64::MIN_POSITIVE).ln(),
            hits: if is_likeliest { 1.0 / ties as f64 } else { 0.0 },
            actions: 1.0,
        }
    }

    pub fn weighted(tallies: &[Self], weights: &[u32]) -> Self {
        tallies.iter().zip(weights).map(|(&tally, &weight)| tally * weight.into()).sum()
    }

    pub fn prediction(self) -> Prediction {
        let actions = self.actions.max(1.0);
        Prediction { log_loss: self.loss / actions + 0.0, accuracy: self.hits / actions }
    }
}

impl Add for Tally {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            loss: self.loss + other.loss,
            hits: self.hits + other.hits,
            actions: self.actions + other.actions,
        }
    }
}

impl Mul<f64> for Tally {
    type Output = Self;

    fn mul(self, weight: f64) -> Self {
        Self { loss: self.loss * weight, hits: self.hits * weight, actions: self.actions * weight }
    }
}

impl Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), Self::add)
    }
}

/// Turns logits into probabilities.
pub(crate) fn softmax(values: &mut [f64]) {
    let top = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    values.iter_mut().for_each(|value| *value = (*value - top).exp());
    normalise(values);
}

pub(crate) fn normalise(values: &mut [f64]) {
    let total: f64 = values.iter().sum();
    values.iter_mut().for_each(|value| *value /= total);
}
