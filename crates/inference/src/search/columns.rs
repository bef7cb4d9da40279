//! Rows as a bit set per player and action, so that a contingency table is a few popcounts.

use fearless_simd::{Level, dispatch};
use strictest_base::Action;

use super::rule::PayoffRule;
use crate::patterns::offsets;

/// A bit per row.
pub type Bits = Vec<u64>;

/// It is inlined so that a caller's instruction set can count a word at once.
#[inline(always)]
pub fn count(bits: &[u64]) -> usize {
    let mut count = 0;
    for word in bits {
        count += word.count_ones() as usize;
    }
    count
}

pub fn has(bits: &[u64], row: usize) -> bool {
    bits[row / 64] >> (row % 64) & 1 == 1
}

pub fn remove(bits: &mut [u64], others: &[u64]) {
    bits.iter_mut().zip(others).for_each(|(word, other)| *word &= !other);
}

#[derive(Clone)]
pub struct BitColumns {
    offsets: Vec<usize>,
    /// By player and action, and then by word.
    bits: Vec<u64>,
    /// Every row.
    pub all: Bits,
}

impl BitColumns {
    pub fn new<Cell: Copy + Into<Option<Action>>>(
        sizes: &[usize],
        rows: impl ExactSizeIterator<Item = impl AsRef<[Cell]>>,
    ) -> Self {
        let (offsets, words) = (offsets(sizes), rows.len().div_ceil(64));
        let (mut bits, mut all) = (vec![0; offsets[sizes.len()] * words], vec![0; words]);
        for (index, row) in rows.enumerate() {
            let (word, bit) = (index / 64, 1 << (index % 64));
            all[word] |= bit;
            for (&cell, offset) in row.as_ref().iter().zip(&offsets) {
                if let Some(action) = cell.into() {
                    bits[(offset + usize::from(action)) * words + word] |= bit;
                }
            }
        }
        Self { offsets, bits, all }
    }

    /// Each row in which the player is seen, once with each of its actions.
    pub fn with_every_action(&self, player: usize) -> Self {
        let (size, words) = (self.size(player), self.all.len());
        let repeated = |bits: &[u64]| -> Bits {
            bits.iter().flat_map(|&word| std::iter::repeat_n(word, size)).collect()
        };
        let seen: Bits = (0..words)
            .map(|word| (0..size).fold(0, |seen, action| seen | self.column(player, action)[word]))
            .collect();
        let (all, mut bits) = (repeated(&seen), repeated(&self.bits));
        for (action, column) in bits[self.offsets[player] * all.len()..]
            .chunks_exact_mut(all.len())
            .take(size)
            .enumerate()
        {
            for (index, word) in column.iter_mut().enumerate() {
                *word = if index % size == action { all[index] } else { 0 };
            }
        }
        Self { offsets: self.offsets.clone(), bits, all }
    }

    pub fn size(&self, player: usize) -> usize {
        self.offsets[player + 1] - self.offsets[player]
    }

    #[inline(always)]
    pub fn column(&self, player: usize, action: usize) -> &[u64] {
        &self.bits[(self.offsets[player] + action) * self.all.len()..][..self.all.len()]
    }

    /// Splits the rows of `among` by the actions of `scope`, the last player's varying fastest. A
    /// row with one of them missing is in no cell. `among` may cover only the first words.
    #[inline(always)]
    pub fn split(
        &self,
        scope: &[usize],
        among: &[u64],
        cells: &mut Vec<u64>,
        spare: &mut Vec<u64>,
    ) {
        cells.clear();
        cells.extend(among);
        for &player in scope {
            std::mem::swap(cells, spare);
            cells.clear();
            for cell in spare.chunks_exact(among.len().max(1)) {
                for action in 0..self.size(player) {
                    cells.extend(
                        cell.iter()
                            .zip(self.column(player, action))
                            .map(|(cell, column)| cell & column),
                    );
                }
            }
        }
    }

    /// The number of rows in each cell of [`Self::split`].
    pub fn table(&self, scope: &[usize], among: &[u64]) -> Vec<f64> {
        let (mut cells, mut counts) = (Vec::new(), Vec::new());
        dispatch!(Level::new(), _simd => self.count_cells(scope, among, &mut cells, &mut counts));
        counts
    }

    #[inline(always)]
    fn count_cells(
        &self,
        scope: &[usize],
        among: &[u64],
        cells: &mut Vec<u64>,
        counts: &mut Vec<f64>,
    ) {
        self.split(scope, among, cells, &mut Vec::new());
        for cell in cells.chunks_exact(among.len()) {
            counts.push(count(cell) as f64);
        }
    }

    /// The rows in which the player is seen not to play a best reply.
    pub fn breaking(&self, player: usize, rule: &PayoffRule) -> Bits {
        let (mut cells, mut breaking) = (Vec::new(), vec![0; self.all.len()]);
        self.split(&rule.scope(player), &self.all, &mut cells, &mut Vec::new());
        for (cell, _) in
            cells.chunks_exact(self.all.len()).zip(&rule.allowed).filter(|(_, allowed)| !**allowed)
        {
            breaking.iter_mut().zip(cell).for_each(|(word, cell)| *word |= cell);
        }
        breaking
    }
}
