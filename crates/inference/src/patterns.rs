//! Observations with equal rows merged, and their split into folds.

use rand::seq::SliceRandom;
use rustc_hash::FxHashMap;
use strictest_base::{Action, Result, random};
use strictest_observations::Observations;

use crate::tally::Tally;

pub(crate) type Row = [Option<Action>];

/// How many times each pattern counts. Folds and resamples differ only in this.
pub(crate) type Weights = Vec<u32>;

/// The distinct rows of a table, in order of first appearance.
pub(crate) struct Patterns<'a> {
    pub sizes: Vec<usize>,
    pub rows: Vec<&'a Row>,
    /// The pattern of each original row.
    pub of_row: Vec<usize>,
}

pub(crate) struct Fold {
    pub training: Weights,
    pub held_out: Weights,
}

impl<'a> Patterns<'a> {
    pub fn new(observations: &'a Observations) -> Self {
        Self::of_rows(observations.sizes(), observations.rows())
    }

    pub fn of_rows(sizes: Vec<usize>, all: impl Iterator<Item = &'a Row>) -> Self {
        let (mut rows, mut positions) = (Vec::new(), FxHashMap::default());
        let position = |row| {
            *positions.entry(row).or_insert_with(|| {
                rows.push(row);
                rows.len() - 1
            })
        };
        let of_row = all.map(position).collect();
        Self { sizes, rows, of_row }
    }

    /// The weights of a list of original rows.
    pub fn weights_of(&self, rows: impl IntoIterator<Item = usize>) -> Weights {
        let mut weights = vec![0; self.rows.len()];
        rows.into_iter().for_each(|row| weights[self.of_row[row]] += 1);
        weights
    }

    pub fn weights(&self) -> Weights {
        self.weights_of(0..self.of_row.len())
    }

    /// Deals the rows at random into at most `count` folds. One row gives none.
    pub fn folds(&self, count: usize, seed: u64) -> Vec<Fold> {
        let mut order: Vec<usize> = (0..self.of_row.len()).collect();
        order.shuffle(&mut random::stream(seed, 0));
        let count = if order.len() < 2 { 0 } else { count.min(order.len()) };
        let fold = |fold: usize| self.fold(order.iter().copied().skip(fold).step_by(count));
        (0..count).map(fold).collect()
    }

    /// The fold that holds out these original rows.
    pub fn fold(&self, rows: impl IntoIterator<Item = usize>) -> Fold {
        let held_out = self.weights_of(rows);
        let training = self.weights().iter().zip(&held_out).map(|(all, held)| all - held).collect();
        Fold { training, held_out }
    }
}

impl Fold {
    /// Applies `tally` to the held-out rows alone, and spreads its answers over all the patterns.
    pub fn tally(
        &self,
        patterns: &Patterns,
        tally: impl FnOnce(&[&Row]) -> Result<Vec<Tally>>,
    ) -> Result<Vec<Tally>> {
        let (positions, rows): (Vec<_>, Vec<&Row>) = patterns
            .rows
            .iter()
            .enumerate()
            .filter(|&(pattern, _)| self.held_out[pattern] > 0)
            .unzip();
        let mut tallies = vec![Tally::default(); patterns.rows.len()];
        positions
            .into_iter()
            .zip(tally(&rows)?)
            .for_each(|(pattern, tally)| tallies[pattern] = tally);
        Ok(tallies)
    }
}
