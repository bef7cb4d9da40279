//! The listed profiles that could lie behind each row, which give any rule's likelihood quickly.

use itertools::Itertools;
use rand::RngExt;
use strictest_base::random::Stream;

use super::columns::{count, has};
use super::data::Data;
use crate::model::global::{LogCounts, ln_completions};
use crate::model::local::landing_share;
use crate::model::packed::Packed;

/// Under local noise a row keeps the profiles within this many changes of its nearest...
const REACH: u32 = 1;
/// ...and reaches further until it has this many.
const LEAST_NEIGHBOURS: usize = 6;

pub struct Near<'a> {
    weights: &'a [u32],
    /// Where each row's neighbours begin, and where the last ends.
    starts: Vec<usize>,
    /// A profile, and the row's probability under it, relative to the nearest.
    neighbours: Vec<(u32, f32)>,
    /// By row. Local noise: a stand-in for the profiles out of reach. Global: the log of its completions.
    beyond: Vec<f64>,
    /// Present under global noise.
    ln_profiles: Option<f64>,
}

impl<'a> Near<'a> {
    /// The profiles that agree with each row.
    pub fn matching(listed: &Packed, data: &'a Data) -> Self {
        let Data { sizes, patterns, packed, weights, .. } = data;
        let ln_profiles = Some(sizes.iter().map(|&size| (size as f64).ln()).sum());
        let beyond = patterns.iter().map(|row| ln_completions(sizes, row)).collect();
        let (mut near, mut distances) = (
            Self { weights, starts: vec![0], neighbours: Vec::new(), beyond, ln_profiles },
            Vec::new(),
        );
        for row in packed {
            if listed.distances(row, &mut distances) == 0 {
                near.neighbours.extend(within(&distances, 0).map(|profile| (profile as u32, 1.0)));
            }
            near.starts.push(near.neighbours.len());
        }
        near
    }

    /// The profiles that a few changes turn into each row.
    pub fn nearby(listed: &Packed, data: &'a Data, flip: f64) -> Self {
        let Data { sizes, packed, weights, .. } = data;
        let (mut near, mut distances) = (
            Self {
                weights,
                starts: vec![0],
                neighbours: Vec::new(),
                beyond: Vec::new(),
                ln_profiles: None,
            },
            Vec::new(),
        );
        let equal_size = sizes.iter().filter(|&&size| size > 1).all_equal_value().ok();
        let odds = flip / (1.0 - flip) / equal_size.map_or(1.0, |size| (size - 1) as f64);
        for row in packed {
            let nearest = listed.distances(row, &mut distances);
            let start = near.neighbours.len();
            let mut reach = nearest + REACH;
            while distances.iter().filter(|&&distance| distance <= reach).count()
                < LEAST_NEIGHBOURS.min(listed.len())
            {
                reach += 1;
            }
            near.neighbours.extend(within(&distances, reach).map(|profile| {
                let landing =
                    if equal_size.is_some() { 1.0 } else { landing_share(listed, row, profile) };
                (
                    profile as u32,
                    (odds.powi((distances[profile] - nearest) as i32) * landing) as f32,
                )
            }));
            let faintest =
                near.neighbours[start..].iter().map(|&(_, chance)| chance).fold(1.0, f32::min);
            near.beyond.push((f64::from(faintest) * odds).max(1e-30));
            near.starts.push(near.neighbours.len());
        }
        near
    }

    pub fn size(&self) -> usize {
        self.neighbours.len() + 4 * self.weights.len()
    }

    fn of_row(&self, row: usize) -> &[(u32, f32)] {
        &self.neighbours[self.starts[row]..self.starts[row + 1]]
    }

    pub fn has_neighbour(&self, row: usize) -> bool {
        !self.of_row(row).is_empty()
    }

    /// A profile drawn from those behind the row.
    pub fn draw(&self, row: usize, random: &mut Stream) -> usize {
        let neighbours = self.of_row(row);
        let mut left =
            random.random::<f32>() * neighbours.iter().map(|&(_, chance)| chance).sum::<f32>();
        let drawn = neighbours.iter().find_or_last(|(_, chance)| {
            left -= chance;
            left < 0.0
        });
        drawn.map_or(0, |&(profile, _)| profile as usize)
    }

    /// The log-likelihood, up to a constant, if the equilibria are the `kept` profiles.
    pub fn likelihood(&self, kept: &[u64]) -> f64 {
        let ln_equilibria = (count(kept) as f64).ln();
        if ln_equilibria == f64::NEG_INFINITY {
            return ln_equilibria;
        }
        let mass = |row: usize| {
            f64::from(
                self.of_row(row)
                    .iter()
                    .map(
                        |&(profile, chance)| if has(kept, profile as usize) { chance } else { 0.0 },
                    )
                    .sum::<f32>(),
            )
        };
        let rows = self
            .weights
            .iter()
            .zip(&self.beyond)
            .enumerate()
            .map(|(row, (&weight, &beyond))| (mass(row), f64::from(weight), beyond));
        match self.ln_profiles {
            None => rows
                .map(|(mass, weight, beyond)| weight * ((mass + beyond).ln() - ln_equilibria))
                .sum(),
            Some(ln_profiles) => {
                let whole = LogCounts { ln_equilibria, ln_profiles };
                let rows = rows.map(|(mass, weight, ln_profiles)| {
                    (LogCounts { ln_equilibria: mass.ln(), ln_profiles }, weight)
                });
                whole.fit_signal(&rows.collect_vec(), whole.greatest_signal()).1
            }
        }
    }
}

/// The positions of the distances that are at most `reach`, found a word of them at a time.
fn within(distances: &[u32], reach: u32) -> impl Iterator<Item = usize> {
    let word = move |distances: &[u32]| {
        distances
            .iter()
            .enumerate()
            .fold(0, |word, (bit, &distance)| word | u64::from(distance <= reach) << bit)
    };
    crate::model::packed::ones(distances.chunks(64).map(word))
}
