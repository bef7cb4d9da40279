//! When equilibria are few, a plain list of them describes the rows more cheaply than any rules.

use itertools::Itertools;
use rand::seq::IndexedRandom;
use strictest_base::random::Stream;
use strictest_base::{Action, Progress, Result};
use strictest_game::Noise;

use super::data::Data;
use crate::model::global::{LogCounts, ln_completions};
use crate::model::local::{Shells, best_flip_near, landing_share};
use crate::model::packed::{Packed, PackedRow};
use crate::numerics::ln_choose;

/// Rules describe a larger set more cheaply.
const MOST_CENTRES: usize = 64;
/// How many rows are tried as the next centre, and how many additions in a row may fail.
const SEEDS: usize = 6;
const PATIENCE: usize = 2;
/// Centres settle in two or three moves, if at all.
const MOST_REFINEMENTS: usize = 8;
/// With missing cells a row seldom repeats, so only a few seeds are the commonest rows, and this
/// many are drawn.
const COMMONEST_WITH_HOLES: usize = 2;
const DRAWN_WITH_HOLES: usize = 24;
/// A seed that more rows than this agree with is no accident, and is the only one tried.
const CONVINCING_SUPPORT: u32 = 3;
/// The first list is moved as if at this flip probability, and none as if at more than the second,
/// which would pull every centre to the middle.
const FIRST_FLIP: f64 = 0.1;
const MOST_FLIP: f64 = 0.25;

#[derive(Clone, Debug)]
pub struct Centres {
    pub profiles: Vec<Vec<Action>>,
    /// The log-likelihood less the list's description length.
    pub score: f64,
    pub level: f64,
}

struct Clustering<'a> {
    data: &'a Data<'a>,
    noise: Noise,
    rows: &'a [PackedRow],
    /// The work done, in pairs of a row and a centre.
    pairs: usize,
}

/// Grows the list while that pays, or until `most_pairs` of a row and a centre have been compared.
pub fn find(
    data: &Data,
    noise: Noise,
    most_pairs: usize,
    random: &mut Stream,
    progress: &Progress,
) -> Result<Centres> {
    let mut clustering = Clustering { data, noise, rows: &data.packed, pairs: 0 };
    let mut current = Centres { profiles: Vec::new(), score: f64::NEG_INFINITY, level: FIRST_FLIP };
    let (mut best, mut failures) = (current.clone(), 0);
    while failures < PATIENCE
        && current.profiles.len() < MOST_CENTRES
        && clustering.pairs < most_pairs
    {
        progress.check()?;
        let grown = clustering.seeds(&current, random).into_iter().map(|seed| {
            clustering.refine([&current.profiles[..], &[seed]].concat(), current.level)
        });
        let Some(grown) = grown.max_by(|a, b| a.score.total_cmp(&b.score)) else { break };
        current = grown;
        (best, failures) =
            if current.score > best.score { (current.clone(), 0) } else { (best, failures + 1) };
    }
    Ok(best)
}

impl Clustering<'_> {
    /// Rows that the list explains badly, with their holes filled from the rows most like them.
    fn seeds(&mut self, centres: &Centres, random: &mut Stream) -> Vec<Vec<Action>> {
        let data = self.data;
        let (listed, mut distances) = (Packed::new(data.sizes, &centres.profiles), Vec::new());
        let gaps = self
            .rows
            .iter()
            .map(|row| f64::from(listed.distances(row, &mut distances).min(row.observed as u32)))
            .collect_vec();
        let unexplained = (0..gaps.len()).filter(|&pattern| gaps[pattern] > 0.0).collect_vec();
        let weight = |pattern: usize| f64::from(data.weights[pattern]);
        let drawn = |count: usize, random: &mut Stream| {
            let drawn = unexplained
                .sample_weighted(random, count, |&pattern| weight(pattern) * gaps[pattern].powi(2));
            drawn.into_iter().flatten().copied().collect_vec()
        };
        if self.noise == Noise::Local {
            return drawn(SEEDS, random).into_iter().map(|pattern| self.fill(pattern).0).collect();
        }
        let commonest = unexplained.iter().copied().k_largest_by_key(
            if data.is_complete { SEEDS } else { COMMONEST_WITH_HOLES },
            |&pattern| data.weights[pattern],
        );
        let tried = commonest
            .chain(drawn(if data.is_complete { 0 } else { DRAWN_WITH_HOLES }, random))
            .collect_vec();
        let filled = tried.into_iter().map(|pattern| self.fill(pattern)).unique().collect_vec();
        let most = filled.iter().map(|&(_, support)| support).max().unwrap_or(0);
        filled
            .into_iter()
            .sorted_by_key(|&(_, support)| most - support)
            .take(if most > CONVINCING_SUPPORT { 1 } else { SEEDS })
            .map(|(profile, _)| profile)
            .collect()
    }

    /// The pattern completed, and how many rows agree with it wherever both are observed.
    fn fill(&mut self, pattern: usize) -> (Vec<Action>, u32) {
        let (data, row) = (self.data, self.data.patterns[pattern]);
        if data.is_complete {
            return (row.iter().flatten().copied().collect(), data.weights[pattern]);
        }
        self.pairs += self.rows.len();
        let clashes =
            self.rows.iter().map(|other| other.clashes(&self.rows[pattern])).collect_vec();
        let filled = |player: usize| {
            let others = data
                .patterns
                .iter()
                .zip(&clashes)
                .filter_map(|(other, clashes)| Some((clashes, other[player]?)));
            row[player]
                .or_else(|| others.min_by_key(|&(clashes, _)| clashes).map(|(_, action)| action))
                .unwrap_or(0)
        };
        (
            (0..row.len()).map(filled).collect(),
            clashes
                .iter()
                .zip(&data.weights)
                .filter(|(clashes, _)| **clashes == 0)
                .map(|(_, weight)| weight)
                .sum(),
        )
    }

    /// Moves each centre to the commonest actions of its rows until none moves, and scores the list.
    fn refine(&mut self, mut profiles: Vec<Vec<Action>>, level: f64) -> Centres {
        for _ in 0..if self.noise == Noise::Local { MOST_REFINEMENTS } else { 0 } {
            let moved = self.recentre(&profiles, level);
            if moved == profiles {
                break;
            }
            profiles = moved;
        }
        let (data, listed, mut distances) =
            (self.data, Packed::new(self.data.sizes, &profiles), Vec::new());
        self.pairs += self.rows.len() * (profiles.len() + 100);
        let (rows, ln_equilibria) = (data.rows.len() as f64, (profiles.len() as f64).ln());
        let (level, likelihood) = if self.noise == Noise::Local {
            let shells = data
                .patterns
                .iter()
                .zip(self.rows)
                .map(|(row, packed)| Shells::of_packed(&listed, row, packed, &mut distances))
                .collect_vec();
            let likelihood = |flip: f64| {
                shells
                    .iter()
                    .zip(&data.weights)
                    .map(|(shells, &weight)| {
                        f64::from(weight) * (shells.ln_mass(flip) - ln_equilibria)
                    })
                    .sum()
            };
            let flip = best_flip_near(
                level,
                data.sizes,
                0.5 / (rows * data.sizes.len() as f64),
                likelihood,
            );
            (flip, likelihood(flip))
        } else {
            let census = |((row, packed), &weight): ((&&[_], _), &u32)| {
                listed.distances(packed, &mut distances);
                let matches = distances.iter().filter(|&&distance| distance == 0).count() as f64;
                (
                    LogCounts {
                        ln_equilibria: matches.ln(),
                        ln_profiles: ln_completions(data.sizes, row),
                    },
                    f64::from(weight),
                )
            };
            let (whole, rows) = (
                LogCounts { ln_equilibria, ln_profiles: data.ln_profiles },
                data.patterns.iter().zip(self.rows).zip(&data.weights),
            );
            whole.fit_signal(&rows.map(census).collect_vec(), whole.greatest_signal())
        };
        Centres { score: likelihood - length(&profiles, data), profiles, level }
    }

    fn recentre(&mut self, profiles: &[Vec<Action>], flip: f64) -> Vec<Vec<Action>> {
        let (listed, mut distances, mut shares) =
            (Packed::new(self.data.sizes, profiles), Vec::new(), Vec::new());
        let (offsets, odds) = (&listed.offsets, flip.min(MOST_FLIP) / (1.0 - flip.min(MOST_FLIP)));
        let mut votes = vec![vec![0.0; offsets[offsets.len() - 1]]; profiles.len()];
        self.pairs += self.rows.len() * (profiles.len() + 2 * self.data.sizes.len());
        for (row, &weight) in self.rows.iter().zip(&self.data.weights) {
            let nearest = listed.distances(row, &mut distances);
            let close =
                distances.iter().enumerate().filter(|&(_, &distance)| distance <= nearest + 1);
            shares.clear();
            shares.extend(close.map(|(centre, &distance)| {
                (
                    centre,
                    odds.powi((distance - nearest) as i32) * landing_share(&listed, row, centre),
                )
            }));
            let scale = f64::from(weight) / shares.iter().map(|(_, share)| share).sum::<f64>();
            for &(centre, share) in &shares {
                row.bits().for_each(|bit| votes[centre][bit] += share * scale);
            }
        }
        let commonest = |(votes, profile): (&Vec<f64>, &Vec<Action>)| {
            let choose = |(span, &now): (&[usize], &Action)| {
                let votes = &votes[span[0]..span[1]];
                (0..votes.len()).fold(usize::from(now), |best, action| {
                    if votes[action] > votes[best] { action } else { best }
                }) as Action
            };
            offsets.windows(2).zip(profile).map(choose).collect_vec()
        };
        votes.iter().zip(profiles).map(commonest).unique().collect()
    }
}

/// Each profile is written afresh, or as changes to an earlier one: few, or nearly all.
fn length(profiles: &[Vec<Action>], data: &Data) -> f64 {
    let players = data.sizes.iter().filter(|&&size| size > 1).count() as f64;
    let ln_subsets =
        (0..=players as usize).map(|size| (players + 1.0).ln() + ln_choose(players, size as f64));
    // A player of two actions has only one other to change to.
    let varied = data.sizes.iter().enumerate().filter(|&(_, &size)| size > 2);
    let ln_others = varied.map(|(player, &size)| (player, ((size - 1) as f64).ln())).collect_vec();
    let ln_subsets = ln_subsets.collect_vec();
    let relative = |profile: &[Action], earlier: &[Action]| {
        let differences = || profile.iter().zip(earlier).map(|(own, other)| own != other);
        let choices = ln_others.iter().filter(|&&(player, _)| profile[player] != earlier[player]);
        ln_subsets[differences().filter(|&differs| differs).count()]
            + choices.map(|own| own.1).sum::<f64>()
    };
    let each = profiles.iter().enumerate().map(|(position, profile)| {
        let from_earlier = profiles[..position]
            .iter()
            .map(|earlier| (position as f64).ln() + relative(profile, earlier));
        std::f64::consts::LN_2 + from_earlier.fold(data.ln_profiles, f64::min)
    });
    each.sum()
}
