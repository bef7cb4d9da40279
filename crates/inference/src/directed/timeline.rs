//! Rows in time order, and discounted sums of what came before each.

use std::ops::Range;

use itertools::Itertools;
use strictest_base::Result;
use strictest_observations::{Observations, PlayOrder};

use crate::occasion_fit::columns::{Column, cells};
use crate::occasion_fit::table::ChoiceTable;

/// The discounts that are tried: the share of a score that is kept each round.
pub const KEEPS: [f32; 10] = [0.0, 0.3, 0.5, 0.65, 0.8, 0.9, 0.95, 0.98, 0.995, 1.0];
/// A habit is a mix of the player's own past actions under these discounts, the most needed first.
/// The negative one lets a player alternate.
const HABIT_KEEPS: [f32; 5] = [0.0, 0.85, -0.6, 0.98, 0.5];
/// Beyond the first two, a habit's discount is used only if each coefficient still has so many rows.
const ROWS_PER_HABIT_COEFFICIENT: usize = 25;

pub struct Timeline {
    pub table: ChoiceTable,
    /// The runs of rows that one memory spans: a group's or, if it is rematched, a subject's.
    pub histories: Vec<Range<usize>>,
    /// By player: one in the rows where its action is a response to that history.
    pub weights: Vec<Column>,
    /// By player and contrast: its mean, and what was played less that. A missing action is zero.
    pub means: Vec<Vec<f32>>,
    centred: Vec<Vec<Column>>,
    /// By player, and then by discount and contrast.
    pub habits: Vec<Vec<Column>>,
    pub is_rematched: bool,
}

/// Each subject's rows in each seat that it took, with that seat.
fn by_subject(order: &PlayOrder, seats: usize) -> Vec<(usize, Vec<usize>)> {
    let of_group = |rows: Range<usize>| {
        let cells = rows.cartesian_product(0..seats);
        let seated = cells.filter_map(|(row, seat)| Some(((seat, order.subject(row, seat)?), row)));
        seated.into_group_map().into_iter().sorted().map(|((seat, _), rows)| (seat, rows))
    };
    order.groups.iter().flat_map(|group| of_group(group.rows.clone())).collect()
}

impl Timeline {
    pub fn new(observations: &Observations) -> Result<Self> {
        let (order, seats) =
            (observations.order_of_several_rounds()?, observations.players().len());
        let (table, histories, weights);
        if order.is_rematched {
            let subjects = by_subject(order, seats);
            let rows = subjects.iter().flat_map(|(_, rows)| rows).copied().collect_vec();
            table = ChoiceTable::new(&observations.select_rows(&rows))?;
            let ends =
                crate::patterns::offsets(&subjects.iter().map(|own| own.1.len()).collect_vec());
            histories = ends.array_windows().map(|&[start, end]| start..end).collect_vec();
            let own_rows = |seat: usize| {
                let own = subjects.iter().zip(&histories).filter(|(own, _)| own.0 == seat);
                table.weights_of(own.flat_map(|(_, rows)| rows.clone()))
            };
            weights = (0..seats).map(own_rows).collect_vec();
        } else {
            table = ChoiceTable::new(observations)?;
            histories = order.groups.iter().map(|group| group.rows.clone()).collect();
            weights = vec![table.weights_of(0..table.rows); seats];
        }
        let columns = table.columns;
        let centre = |player: usize| -> (Vec<f32>, Vec<Column>) {
            let choice = &table.choices[player];
            let count = columns.dot(&choice.seen, &choice.seen).max(1.0);
            let centre = |played: &Column| {
                let mean = (columns.dot(played, &choice.seen) / count) as f32;
                (mean, columns.combine(&[played, &choice.seen], &[1.0, -mean], 1).remove(0))
            };
            choice.played.iter().map(centre).unzip()
        };
        let (means, centred) = (0..seats).map(centre).unzip();
        let weights = weights.iter().zip(&table.choices);
        let weights = weights.map(|(own, choice)| columns.product(own, &choice.seen)).collect();
        let (habits, is_rematched) = (Vec::new(), order.is_rematched);
        let mut timeline = Self { table, histories, weights, means, centred, habits, is_rematched };
        let habits = |player: usize| {
            let keeps = timeline.habit_keeps(player).iter();
            keeps.flat_map(|&keep| timeline.traces(player, keep)).collect()
        };
        timeline.habits = (0..seats).map(habits).collect();
        Ok(timeline)
    }

    pub fn habit_keeps(&self, player: usize) -> &'static [f32] {
        let rows = self.table.columns.dot(&self.weights[player], &self.table.known[0]) as usize;
        let room = rows / (ROWS_PER_HABIT_COEFFICIENT * self.table.outputs(player).max(1).pow(2));
        &HABIT_KEEPS[..room.clamp(2, HABIT_KEEPS.len())]
    }

    /// The discounted number of rounds that come before the last of the longest history.
    pub fn span(&self, keep: f32) -> f32 {
        let rounds =
            self.histories.iter().map(|rows| rows.len() - 1).max().unwrap_or(0).max(1) as f64;
        let keep = f64::from(keep);
        (if keep == 1.0 { rounds } else { (1.0 - keep.powf(rounds)) / (1.0 - keep) }) as f32
    }

    /// What a discounted sum is multiplied by, so that its spread is that of one action if the rounds
    /// are independent. One prior then suits every discount.
    pub fn scale(&self, keep: f32) -> f32 {
        self.span(keep * keep).sqrt().recip()
    }

    /// In each row: the discounted sum of the earlier values of its history, times the scale.
    pub fn discounted(&self, values: &Column, keep: f32) -> Column {
        let (mut sums, scale) = (self.table.columns.filled(0.0), self.scale(keep));
        let mut pairs = sums.iter_mut().flat_map(|block| &mut block.0).zip(cells(values));
        for rows in &self.histories {
            pairs.by_ref().take(rows.len()).fold(0.0, |sum: f32, (cell, value)| {
                *cell = sum * scale;
                // Without the floor, a sum that fades through missing rounds grows subnormal and slow.
                if sum.abs() < 1e-20 { value } else { keep * sum + value }
            });
        }
        sums
    }

    /// By contrast: the player's *trace*, the discounted sum of its earlier actions.
    pub fn traces(&self, player: usize, keep: f32) -> Vec<Column> {
        self.centred[player].iter().map(|own| self.discounted(own, keep)).collect()
    }

    /// How far a score is from having built up: -1 in a first round, and 0 at the end of the longest
    /// history. It carries the payoffs that depend on nobody.
    pub fn warm_up(&self, keep: f32) -> Column {
        let (ones, unit) = (&self.table.known[0], self.scale(keep) * self.span(keep));
        let inputs = [&self.discounted(ones, keep), ones];
        self.table.columns.combine(&inputs, &[unit.recip(), -1.0], 1).remove(0)
    }
}
