//! The rows that one search reads.

use itertools::Itertools;
use rand::seq::SliceRandom;
use strictest_base::Action;
use strictest_base::random::Stream;
use strictest_game::{Game, Noise, Player};

use super::columns::BitColumns;
use super::rule::{self, PayoffRule};
use crate::model::packed::{Packed, PackedRow};
use crate::patterns::{Patterns, Row};

/// Under local noise, or with missing cells, a move compares each row with each equilibrium, so
/// the search reads only this many rows. The level is then fitted on all.
const MOST_COMPARED_ROWS: usize = 8192;

/// With more players than this, moves judged on a sample of equilibria do more harm than good.
const MOST_NARROW_PLAYERS: usize = 40;

pub struct Data<'a> {
    pub sizes: &'a [usize],
    pub ln_profiles: f64,
    players: Vec<Player>,
    /// The distinct rows, and how often each occurs.
    pub patterns: Vec<&'a Row>,
    pub weights: Vec<u32>,
    pub packed: Vec<PackedRow>,
    /// The pattern of each row, in random order.
    pub rows: Vec<usize>,
    pub columns: BitColumns,
    pub is_complete: bool,
}

impl<'a> Data<'a> {
    pub fn new(
        patterns: &'a Patterns<'a>,
        weights: &[u32],
        noise: Noise,
        random: &mut Stream,
    ) -> Self {
        let mut rows = patterns
            .rows
            .iter()
            .zip(weights)
            .flat_map(|(&row, &weight)| std::iter::repeat_n(row, weight as usize))
            .collect_vec();
        rows.shuffle(random);
        if noise == Noise::Local || rows.iter().any(|row| row.contains(&None)) {
            rows.truncate(MOST_COMPARED_ROWS);
        }
        Self::of_rows(&patterns.sizes, rows)
    }

    pub fn of_rows(sizes: &'a [usize], rows: Vec<&'a Row>) -> Self {
        let merged = Patterns::of_rows(sizes.to_vec(), rows.iter().copied());
        let layout = Packed::new(sizes, &[] as &[Vec<Action>]);
        Self {
            sizes,
            packed: merged.rows.iter().map(|row| layout.pack(row)).collect(),
            ln_profiles: sizes.iter().map(|&size| (size as f64).ln()).sum(),
            players: rule::unnamed_players(sizes),
            weights: merged.weights(),
            is_complete: merged.rows.iter().all(|row| !row.contains(&None)),
            columns: BitColumns::new(sizes, rows.iter()),
            patterns: merged.rows,
            rows: merged.of_row,
        }
    }

    pub fn is_wide(&self) -> bool {
        self.sizes.len() > MOST_NARROW_PLAYERS
    }

    /// The game of these rules, with one player's replaced.
    pub fn game_with(&self, rules: &[PayoffRule], player: usize, replacement: &PayoffRule) -> Game {
        let terms = rules.iter().enumerate().flat_map(|(own, rule)| {
            if own == player { replacement } else { rule }.terms(own, self.sizes[own])
        });
        rule::game(&self.players, terms.collect())
    }

    pub fn game(&self, rules: &[PayoffRule]) -> Game {
        rule::game(&self.players, rule::terms(rules, self.sizes))
    }
}
