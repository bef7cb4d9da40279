//! Shortlists sets of parents for one player, by a beam search on contingency tables.
//!
//! A set is extended by eight players at once, one in each SIMD lane. In a small game the beam
//! holds every set, so the search is exhaustive.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8, u64x8};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::columns::{BitColumns, count, remove};

const LANES: usize = 8;
/// The screen reads this many words of rows and of profiles; what it shortlists is judged on all.
const WORDS: usize = 32;
/// A larger table has too few rows in each cell to be learned.
const MOST_CELLS: usize = 512;
/// Vector operations for each size of set, which decides the beam's width.
const WORK_PER_SIZE: usize = 150_000;
/// The beam is never narrower than this. Its best few sets of each size get rules fitted.
const LEAST_WIDTH: usize = 12;
const SHORTLISTED_PER_SIZE: usize = 6;
/// Sets of up to this size are always shortlisted, and get most of the work. Larger ones are tried
/// only while each size raises the best gain by this factor, and these nats.
const SMALL_SET: usize = 3;
const GAIN_FACTOR: f64 = 1.02;
const GAIN_NATS: f64 = 5.0;
/// About what an edge saves in the code when its reverse is there already.
const MUTUAL_NATS: f64 = 2.0;
/// Among more candidates than the first number, only the second, who tell most alone, join larger sets.
const MOST_CANDIDATES: (usize, usize) = (128, 64);

/// The first words of some players' columns, by block of players, action, word and lane.
struct LaneBits<'a> {
    columns: &'a BitColumns,
    among: &'a [u64],
    widest: usize,
    lanes: Vec<[u64; LANES]>,
    /// Whether no action is missing, so that the last action's counts follow from the others'.
    is_complete: bool,
    cells: Vec<u64>,
    /// How many rows each cell has.
    totals: Vec<f64>,
    spare: Vec<u64>,
}

impl<'a> LaneBits<'a> {
    fn new(columns: &'a BitColumns, among: &'a [u64], players: &[usize], widest: usize) -> Self {
        let among = &among[..among.len().min(WORDS)];
        let mut lanes = vec![[0; LANES]; players.len().div_ceil(LANES) * widest * among.len()];
        let (mut is_complete, mut unseen) = (true, among.to_vec());
        for (place, &player) in players.iter().enumerate() {
            unseen.copy_from_slice(among);
            for action in 0..columns.size(player) {
                let words = &mut lanes[(place / LANES * widest + action) * among.len()..];
                let column = &columns.column(player, action)[..among.len()];
                words.iter_mut().zip(column).for_each(|(lanes, &word)| lanes[place % LANES] = word);
                remove(&mut unseen, column);
            }
            is_complete &= unseen.iter().all(|&word| word == 0);
        }
        let (cells, totals, spare) = Default::default();
        Self { columns, among, widest, lanes, is_complete, cells, totals, spare }
    }

    #[inline(always)]
    fn split(&mut self, scope: &[usize]) {
        self.columns.split(scope, self.among, &mut self.cells, &mut self.spare);
        self.totals.clear();
        for cell in self.cells.chunks_exact(self.among.len()) {
            self.totals.push(count(cell) as f64);
        }
    }

    /// Counts the cells against each of the first `actions` of the players in a block, and returns
    /// their sum.
    #[inline(always)]
    fn count<S: Simd>(
        &self,
        simd: S,
        block: usize,
        actions: usize,
        counts: &mut Vec<f64x8<S>>,
    ) -> f64x8<S> {
        let (words, mut total) = (self.among.len(), f64x8::splat(simd, 0.0));
        let counted = actions - usize::from(self.is_complete);
        counts.clear();
        for lanes in self.lanes[block * self.widest * words..].chunks_exact(words).take(counted) {
            for cell in self.cells.chunks_exact(words) {
                let mut count = u64x8::splat(simd, 0);
                for (&word, &lanes) in cell.iter().zip(lanes) {
                    count += (u64x8::load_array(simd, lanes) & word).count_ones();
                }
                counts.push(count.to_float());
            }
        }
        for (cell, &rows) in self.totals.iter().enumerate().filter(|_| self.is_complete) {
            let mut rest = f64x8::splat(simd, rows);
            for action in 0..counted {
                rest -= counts[action * self.totals.len() + cell];
            }
            counts.push(rest);
        }
        for &count in &*counts {
            total += count;
        }
        total
    }
}

/// A set of parents: a set in the beam, and one more player.
#[derive(Clone, Copy)]
struct Extension {
    base: usize,
    parent: usize,
    /// About the nats that the best table would gain.
    gain: f64,
    /// How far the player's action, given the parents, differs between rows and profiles. It leads
    /// to good sets whose subsets cut nothing.
    chi_square: f64,
}

pub struct Screen<'a> {
    sizes: &'a [usize],
    widest: usize,
    player: usize,
    /// The possible parents, in the order of the lanes.
    candidates: Vec<usize>,
    rows: LaneBits<'a>,
    profiles: LaneBits<'a>,
    prices: (f64, f64),
    /// Vector operations so far.
    pub work: usize,
}

impl<'a> Screen<'a> {
    pub fn new(
        sizes: &'a [usize],
        player: usize,
        (rows, among): (&'a BitColumns, &'a [u64]),
        profiles: &'a BitColumns,
        prices: (f64, f64),
    ) -> Self {
        let widest = sizes.iter().copied().max().unwrap_or(1);
        let candidates = (0..sizes.len()).collect_vec();
        let (rows, profiles) = (
            LaneBits::new(rows, among, &candidates, widest),
            LaneBits::new(profiles, &profiles.all, &candidates, widest),
        );
        Self { sizes, widest, player, candidates, rows, profiles, prices, work: 0 }
    }

    fn narrow_to(&mut self, candidates: Vec<usize>) {
        for side in [&mut self.rows, &mut self.profiles] {
            *side = LaneBits::new(side.columns, side.among, &candidates, self.widest);
        }
        self.candidates = candidates;
    }

    /// The most promising sets of each size up to `most_parents`. `children` name this player.
    pub fn shortlist(
        &mut self,
        most_parents: usize,
        children: &[usize],
        excluded: &[usize],
    ) -> Vec<Vec<usize>> {
        let (mut beam, mut shortlist) = (vec![Vec::new()], Vec::new());
        let (mut best_gain, mut is_excluded) = (0.0, vec![false; self.sizes.len()]);
        excluded.iter().for_each(|&other| is_excluded[other] = true);
        for size in 1..=most_parents {
            let mut extensions = Vec::new();
            dispatch!(Level::new(), simd => self.extend_all(simd, &beam, &mut extensions));
            extensions.retain(|extension| !is_excluded[extension.parent]);
            if size == 1 && self.sizes.len() > MOST_CANDIDATES.0 {
                let best = (extensions.iter())
                    .k_largest_by(MOST_CANDIDATES.1, |a, b| a.chi_square.total_cmp(&b.chi_square));
                self.narrow_to(best.map(|extension| extension.parent).sorted().collect());
            }
            let returned = |extension: &Extension| {
                children
                    .iter()
                    .filter(|&&child| {
                        child == extension.parent || beam[extension.base].contains(&child)
                    })
                    .count()
            };
            let mut seen = FxHashSet::default();
            let mut best = |count: usize, merit: &dyn Fn(&Extension) -> f64| {
                let mut ranked =
                    extensions.iter().map(|extension| (-merit(extension), extension)).collect_vec();
                // Each set may have been reached from every one of its subsets.
                let enough = (count * size).min(ranked.len());
                if enough < ranked.len() {
                    ranked.select_nth_unstable_by(enough, |a, b| a.0.total_cmp(&b.0));
                    ranked.truncate(enough);
                }
                ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
                let sets = ranked.into_iter().map(|(_, extension)| {
                    beam[extension.base]
                        .iter()
                        .copied()
                        .chain([extension.parent])
                        .sorted()
                        .collect_vec()
                });
                sets.filter(|set| seen.insert(set.clone())).take(count).collect_vec()
            };
            let cells =
                self.sizes[self.player] * self.widest.saturating_pow(size as u32).min(MOST_CELLS);
            let width =
                (WORK_PER_SIZE / self.work_per_set(cells) / if size < SMALL_SET { 1 } else { 4 })
                    .max(LEAST_WIDTH);
            let by_gain = best(width.div_ceil(2), &|extension| {
                extension.gain + MUTUAL_NATS * returned(extension) as f64
            });
            let by_chi_square = best(width, &|extension| extension.chi_square);

            let gain = extensions.iter().map(|extension| extension.gain).fold(0.0, f64::max);
            let gained = gain > GAIN_FACTOR * best_gain + GAIN_NATS;
            best_gain = gain.max(best_gain);
            if size <= SMALL_SET || gained {
                shortlist.extend(by_gain.iter().take(SHORTLISTED_PER_SIZE).cloned());
            } else {
                break;
            }
            beam = [by_gain, by_chi_square].concat();
        }
        shortlist
    }

    fn work_per_set(&self, cells: usize) -> usize {
        self.sizes.len().div_ceil(LANES)
            * self.widest
            * cells
            * (self.rows.among.len() + self.profiles.among.len() + 12)
    }

    #[inline(always)]
    fn extend_all<S: Simd>(
        &mut self,
        simd: S,
        beam: &[Vec<usize>],
        extensions: &mut Vec<Extension>,
    ) {
        let (mut rows, mut profiles, mut scope) = (Vec::new(), Vec::new(), Vec::new());
        for (base, parents) in beam.iter().enumerate() {
            scope.clear();
            scope.extend(parents.iter().chain([&self.player]));
            let cells: usize = scope.iter().map(|&member| self.sizes[member]).product();
            let fits = |parent: usize| {
                self.sizes[parent] > 1
                    && !scope.contains(&parent)
                    && (parents.is_empty() || cells * self.sizes[parent] <= MOST_CELLS)
            };
            if !self.candidates.iter().copied().any(fits) {
                continue;
            }
            self.work += self.work_per_set(cells);
            self.rows.split(&scope);
            self.profiles.split(&scope);
            for (block, parents) in self.candidates.chunks(LANES).enumerate() {
                let actions = parents.iter().map(|&parent| self.sizes[parent]).max().unwrap_or(1);
                let all_rows = self.rows.count(simd, block, actions, &mut rows);
                let all_profiles = self.profiles.count(simd, block, actions, &mut profiles);
                let (gain, chi_square) =
                    self.merits(simd, &rows, &profiles, all_rows / all_profiles.max(1.0));
                for (lane, &parent) in parents.iter().enumerate() {
                    if fits(parent) {
                        extensions.push(Extension {
                            base,
                            parent,
                            gain: gain[lane],
                            chi_square: chi_square[lane],
                        });
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn merits<S: Simd>(
        &self,
        simd: S,
        rows: &[f64x8<S>],
        profiles: &[f64x8<S>],
        rows_per_profile: f64x8<S>,
    ) -> (f64x8<S>, f64x8<S>) {
        let (zero, actions) = (f64x8::splat(simd, 0.0), self.sizes[self.player]);
        let (mut gain, mut chi_square, reward) = (zero, zero, rows_per_profile * self.prices.1);
        for (rows, profiles) in rows.chunks_exact(actions).zip(profiles.chunks_exact(actions)) {
            let (mut least, mut context_rows, mut context_profiles) =
                (f64x8::splat(simd, f64::MAX), zero, zero);
            for (&rows, &profiles) in rows.iter().zip(profiles) {
                let saving = (profiles * reward - rows * self.prices.0).max(zero);
                gain += saving;
                least = least.min(saving);
                context_rows += rows;
                context_profiles += profiles;
            }
            // One action must stay in every context.
            gain -= least;
            let scale = context_rows / context_profiles.max(1.0);
            for (&rows, &profiles) in rows.iter().zip(profiles) {
                let excess = rows - profiles * scale;
                chi_square += excess * excess / (rows + profiles * scale + 1.0);
            }
        }
        (gain, chi_square)
    }
}
