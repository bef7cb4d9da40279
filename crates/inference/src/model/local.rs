//! Local noise: a row is a uniform equilibrium, with each action changed with probability `flip`,
//! to a uniform other one.

use itertools::Itertools;
use strictest_base::Result;

use super::apart::lanes_apart;
use super::belief::{BeliefNetwork, LANES};
use super::equilibria::Equilibria;
use super::noise::channel;
use super::packed::{Packed, PackedRow};
use crate::numerics::{normalise, peak};
use crate::patterns::Row;

/// Keeps logarithms finite when the noise is given as none, or as total.
const LEAST_FLIP: f64 = 1e-12;

/// Beside the nearest equilibria, those that are this much less likely to have given a row add nothing.
const LN_NEGLIGIBLE: f64 = -100.0;

const PILOT_ROWS: usize = 512;

fn usable(flip: f64) -> f64 {
    flip.clamp(LEAST_FLIP, 1.0 - LEAST_FLIP)
}

/// Of all the ways to change the differing players' actions, the share that gives this row.
pub fn landing_share(listed: &Packed, row: &PackedRow, profile: usize) -> f64 {
    listed.differing(row, profile).map(|player| 1.0 / (listed.size(player) - 1) as f64).product()
}

/// All that a row's probability depends on: how many equilibria lie at each distance from it.
#[derive(Clone, Debug, Default)]
pub struct Shells {
    /// The observed actions that could have been changed.
    pub changeable: usize,
    pub nearest: usize,
    /// From the nearest outwards, each equilibrium counted by its [`landing_share`].
    pub masses: Vec<f64>,
}

impl Shells {
    pub fn new(listed: &Packed, row: &Row, distances: &mut Vec<u32>) -> Self {
        Self::of_packed(listed, row, &listed.pack(row), distances)
    }

    pub fn of_packed(
        listed: &Packed,
        row: &Row,
        packed: &PackedRow,
        distances: &mut Vec<u32>,
    ) -> Self {
        let nearest = listed.distances(packed, distances) as usize;
        let farthest = distances.iter().max().map_or(nearest, |&own| own as usize);
        let mut masses = vec![0.0; farthest + 1 - nearest];
        match (0..row.len())
            .map(|player| listed.size(player))
            .filter(|&size| size > 1)
            .all_equal_value()
        {
            Ok(size) => {
                distances.iter().for_each(|&distance| masses[distance as usize - nearest] += 1.0);
                masses
                    .iter_mut()
                    .zip(nearest as i32..)
                    .filter(|(mass, _)| size > 2 && **mass > 0.0)
                    .for_each(|(mass, distance)| *mass *= ((size - 1) as f64).powi(-distance));
            }
            Err(_) => {
                for (profile, &distance) in distances.iter().enumerate() {
                    masses[distance as usize - nearest] += landing_share(listed, packed, profile);
                }
            }
        }
        Self { changeable: changeable(listed, row), nearest, masses }
    }

    /// The log of the row's probability, summed over the equilibria.
    pub fn ln_mass(&self, flip: f64) -> f64 {
        let flip = usable(flip);
        let odds = flip / (1.0 - flip);
        let ln_odds = odds.ln();
        let shells = if ln_odds < 0.0 { (LN_NEGLIGIBLE / ln_odds) as usize } else { usize::MAX };
        let sum = self.masses.iter().take(shells).rev().fold(0.0, |sum, mass| sum * odds + mass);
        self.changeable as f64 * (-flip).ln_1p()
            + self.nearest as f64 * ln_odds
            + sum.max(f64::MIN_POSITIVE).ln()
    }
}

pub fn changeable(listed: &Packed, row: &Row) -> usize {
    row.iter().positions(Option::is_some).filter(|&player| listed.size(player) > 1).count()
}

/// The flip probability with the greatest `likelihood`, from `least` up to where rows are uniform.
pub fn best_flip(sizes: &[usize], least: f64, likelihood: impl Fn(f64) -> f64) -> f64 {
    let fewest = sizes.iter().copied().filter(|&size| size > 1).min().unwrap_or(2);
    let most = 1.0 - 1.0 / fewest as f64;
    peak(least.min(most).ln(), most.ln(), |ln_flip| likelihood(ln_flip.exp())).exp()
}

/// The rows' log probabilities, as a function of the flip probability.
pub enum RowProbabilities<'a> {
    Exact { shells: Vec<Shells>, ln_count: f64 },
    Approximate { network: BeliefNetwork, rows: &'a [&'a Row], ln_count: f64 },
}

impl<'a> RowProbabilities<'a> {
    pub fn new(
        equilibria: &Equilibria,
        rows: &'a [&'a Row],
        progress: &strictest_base::Progress,
    ) -> Result<Self> {
        let ln_count = equilibria.ln_count;
        let Some(listed) = &equilibria.listed else {
            return Ok(Self::Approximate {
                network: BeliefNetwork::new(equilibria.game)?,
                rows,
                ln_count,
            });
        };
        let shells = super::by_chunks(rows, progress, |rows| {
            let mut distances = Vec::new();
            Ok(rows.iter().map(|row| Shells::new(listed, row, &mut distances)).collect())
        })?;
        Ok(Self::Exact { shells, ln_count })
    }

    pub fn at(&self, flip: f64) -> Vec<f64> {
        match self {
            Self::Exact { shells, ln_count } => {
                shells.iter().map(|shells| shells.ln_mass(flip) - ln_count).collect()
            }
            Self::Approximate { network, rows, ln_count } => network
                .ln_masses(rows, usable(flip))
                .into_iter()
                .map(|ln_mass| ln_mass - ln_count)
                .collect(),
        }
    }

    /// The likeliest flip probability that is at least `least`, and the log-likelihood there.
    pub fn fit_flip(&self, sizes: &[usize], weights: &[u32], least: f64) -> (f64, f64) {
        let likelihood = |flip: f64| total(&self.at(flip), weights);
        let flip = match self {
            Self::Approximate { network, rows, .. } if rows.len() > PILOT_ROWS => {
                // Every flip that is tried takes a pass over the rows, so a few of them find the peak.
                let pilot = rows.iter().zip(weights).step_by(rows.len() / PILOT_ROWS + 1);
                let (rows, weights): (Vec<&Row>, Vec<u32>) = pilot.unzip();
                let rough = best_flip(sizes, least, |flip| {
                    total(&network.ln_masses(&rows, usable(flip)), &weights)
                });
                best_flip_near(rough, sizes, least, likelihood)
            }
            _ => best_flip(sizes, least, likelihood),
        };
        (flip, likelihood(flip))
    }
}

fn total(ln_probabilities: &[f64], weights: &[u32]) -> f64 {
    ln_probabilities.iter().zip(weights).map(|(ln, &weight)| ln * f64::from(weight)).sum()
}

/// As [`best_flip`], but by a parabola through the likelihood if its peak is near `rough`.
pub fn best_flip_near(
    rough: f64,
    sizes: &[usize],
    least: f64,
    likelihood: impl Fn(f64) -> f64,
) -> f64 {
    const REACH: f64 = 0.05;
    let [below, at, above] = [-REACH, 0.0, REACH].map(|shift| likelihood(rough * shift.exp()));
    let bend = 2.0 * at - below - above;
    let shift = REACH * (above - below) / (2.0 * bend);
    Some(rough * shift.exp())
        .filter(|flip| bend > 0.0 && shift.abs() < REACH && (least..0.5).contains(flip))
        .unwrap_or_else(|| best_flip(sizes, least, likelihood))
}

pub fn predict(equilibria: &Equilibria, flip: f64, rows: &[&Row]) -> Result<Vec<Vec<f64>>> {
    let (sizes, flip) = (equilibria.game.sizes(), usable(flip));
    let mut beliefs: Vec<Vec<f64>> = match &equilibria.listed {
        Some(listed) => rows.iter().map(|row| listed_beliefs(listed, flip, row)).collect(),
        None => {
            let network = BeliefNetwork::new(equilibria.game)?;
            let blanked_in = lanes_apart(equilibria.game, LANES);
            rows.iter().map(|row| network.beliefs_from_the_rest(row, flip, &blanked_in)).collect()
        }
    };
    for (beliefs, &size) in beliefs
        .iter_mut()
        .flat_map(|beliefs| split_by_player(beliefs, sizes))
        .zip(sizes.iter().cycle())
    {
        normalise(beliefs);
        let (kept, changed) = channel(size, flip);
        beliefs.iter_mut().for_each(|belief| *belief = *belief * kept + (1.0 - *belief) * changed);
    }
    Ok(beliefs)
}

fn split_by_player<'a>(
    mut values: &'a mut [f64],
    sizes: &'a [usize],
) -> impl Iterator<Item = &'a mut [f64]> {
    sizes.iter().map_while(move |&size| values.split_off_mut(..size))
}

/// For each player and action, the weight that the rest of the row puts on equilibria that play it.
fn listed_beliefs(listed: &Packed, flip: f64, row: &Row) -> Vec<f64> {
    let (packed, mut distances, odds) = (listed.pack(row), Vec::new(), flip / (1.0 - flip));
    let nearest = listed.distances(&packed, &mut distances);
    // Further out, all the equilibria together weigh less than a millionth of the nearest.
    let reach = if odds < 1.0 {
        1.0 + (1e-6 / listed.len() as f64).ln() / odds.ln()
    } else {
        f64::INFINITY
    };
    let reach = nearest.saturating_add(reach.ceil() as u32);
    let mut beliefs = vec![f64::MIN_POSITIVE; *listed.offsets.last().unwrap_or(&0)];
    for (profile, &distance) in
        distances.iter().enumerate().filter(|&(_, &distance)| distance <= reach)
    {
        let weight =
            odds.powi((distance - nearest) as i32) * landing_share(listed, &packed, profile);
        listed.bits(profile).for_each(|bit| beliefs[bit] += weight);
    }
    // Take each player's own observation back out.
    for (player, action) in
        row.iter().enumerate().filter_map(|(player, &action)| Some((player, usize::from(action?))))
    {
        let (kept, changed) = channel(listed.size(player), flip);
        if changed > 0.0 {
            beliefs[listed.offsets[player] + action] *= changed / kept;
        }
    }
    beliefs
}
