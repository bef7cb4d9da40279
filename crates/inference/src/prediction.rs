//! The yardstick that all estimators share: how well each action is predicted from the rest of its row.

use std::fmt;
use std::iter::Sum;
use std::ops::{Add, Mul};

use itertools::Itertools;
use serde::Serialize;
use strictest_base::percent;

use crate::numerics::normalise;
use crate::patterns::Patterns;
use crate::resampling::{Fold, Gap};

/// Sums over some predicted actions.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Scorecard {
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

impl Scorecard {
    pub fn of(probabilities: &[f64], played: usize) -> Self {
        // Taking a row's own action out of a sum leaves rounding that leans towards that action.
        let (own, rounding) = (probabilities[played], 1e-9);
        let is_likeliest = probabilities.iter().all(|&other| other <= own + rounding);
        let ties = probabilities.iter().filter(|&&other| other >= own - rounding).count();
        Self {
            loss: -own.max(f64::MIN_POSITIVE).ln(),
            hits: if is_likeliest { 1.0 / ties as f64 } else { 0.0 },
            actions: 1.0,
        }
    }

    pub fn weighted(scorecards: &[Self], weights: &[u32]) -> Self {
        scorecards.iter().zip(weights).map(|(&scorecard, &weight)| scorecard * weight.into()).sum()
    }

    pub fn prediction(self) -> Prediction {
        let actions = self.actions.max(1.0);
        Prediction { log_loss: self.loss / actions + 0.0, accuracy: self.hits / actions }
    }
}

impl Add for Scorecard {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            loss: self.loss + other.loss,
            hits: self.hits + other.hits,
            actions: self.actions + other.actions,
        }
    }
}

impl Mul<f64> for Scorecard {
    type Output = Self;

    fn mul(self, weight: f64) -> Self {
        Self { loss: self.loss * weight, hits: self.hits * weight, actions: self.actions * weight }
    }
}

impl Sum for Scorecard {
    fn sum<I: Iterator<Item = Self>>(scorecards: I) -> Self {
        scorecards.fold(Self::default(), Self::add)
    }
}

/// The scorecard of each held-out row, by fold, for the first so many folds.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Record(pub Vec<Vec<Scorecard>>);

impl Record {
    /// The sum over at most this many folds.
    pub fn over(&self, folds: usize) -> Scorecard {
        self.0.iter().take(folds).flatten().copied().sum()
    }

    pub fn total(&self) -> Scorecard {
        self.over(self.0.len())
    }

    /// On the folds that both records have.
    pub fn behind(&self, other: &Self, folds: &[Fold]) -> Gap {
        let rows = self.0.iter().flatten().zip(other.0.iter().flatten());
        Gap::of(folds, rows.map(|(own, theirs)| own.loss - theirs.loss))
    }

    /// Each player's own frequencies, which is what predicts best when there is no game.
    pub fn independent(patterns: &Patterns, folds: &[Fold]) -> Self {
        let scorecards = |fold: &Fold| {
            let mut shares = patterns.sizes.iter().map(|&size| vec![0.5; size]).collect_vec();
            for (row, weight) in patterns.rows.iter().zip(patterns.weights_of(&fold.training)) {
                for (shares, &action) in shares.iter_mut().zip(*row) {
                    action.inspect(|&action| shares[usize::from(action)] += f64::from(weight));
                }
            }
            let of_player = |shares: &mut Vec<f64>| {
                normalise(shares);
                (0..shares.len()).map(|action| Scorecard::of(shares, action)).collect_vec()
            };
            let by_action = shares.iter_mut().map(of_player).collect_vec();
            let of_row = |&row: &usize| {
                let cells = patterns.rows[patterns.of_row[row]].iter().zip(&by_action);
                cells.filter_map(|(&action, cards)| Some(cards[usize::from(action?)])).sum()
            };
            fold.held_out.rows().iter().map(of_row).collect()
        };
        Self(folds.iter().map(scorecards).collect())
    }
}
