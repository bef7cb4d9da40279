//! Expected payoffs against mixed strategies: a matrix product across lanes.

use super::rates::Round;
use super::seat::Seat;
use super::tables::{CompiledAxis, CompiledTerm, PlayerTables, Tables};
use crate::lanes::{Lanes, vectorized};

/// So many contexts share the upkeep of a loop.
const UNROLLED: usize = 4;

/// What each of every player's actions gets against the others' `strategies`.
pub(super) fn expected_payoffs<V: Lanes>(
    tables: &Tables,
    seats: &[Seat],
    strategies: &[V],
    scratch: &mut [V],
    into: &mut [V],
) {
    vectorized!(strategies[0], into.fill(strategies[0].splat(0.0)));
    add_expected_payoffs(tables, seats, strategies, scratch, into, None);
}

/// Adds those payoffs, times each player's step if a round is given.
#[inline(never)]
pub(super) fn add_expected_payoffs<V: Lanes>(
    tables: &Tables,
    seats: &[Seat],
    strategies: &[V],
    scratch: &mut [V],
    into: &mut [V],
    round: Option<Round>,
) {
    vectorized!(strategies[0], {
        for (player, seat) in tables.players.iter().zip(seats) {
            let factor = round.map_or(1.0, |round| round.step(seat.rule));
            for term in &player.terms {
                let (outer, inner) = term.halves();
                let (outer, scratch) = joint(outer, strategies, scratch);
                let (inner, _) = joint(inner, strategies, scratch);
                let product = TermProduct { tables, player, term, outer, inner, factor };
                let into = &mut into[seat.rows()];
                // Several actions at once share each load of a probability.
                let mut first = 0;
                while first < player.live() {
                    first += match player.live() - first {
                        1 => product.add::<1>(first, into),
                        2 => product.add::<2>(first, into),
                        3 | 5 => product.add::<3>(first, into),
                        4 | 7 | 8 => product.add::<4>(first, into),
                        _ => product.add::<6>(first, into),
                    };
                }
            }
        }
    })
}

/// The probability of each context of these parents, and the scratch that is left.
#[inline(always)]
fn joint<'a, V: Lanes>(
    axes: &[CompiledAxis],
    strategies: &'a [V],
    scratch: &'a mut [V],
) -> (&'a [V], &'a mut [V]) {
    if let [only] = axes {
        return (&strategies[only.seat.rows()], scratch);
    }
    scratch[0] = strategies[0].splat(1.0);
    let mut size = 1;
    for axis in axes {
        let strategy = &strategies[axis.seat.rows()];
        // Backwards, so that each entry is read before it is overwritten.
        for context in (0..size).rev() {
            let so_far = scratch[context];
            for (entry, &weight) in scratch[context * strategy.len()..].iter_mut().zip(strategy) {
                *entry = so_far * weight;
            }
        }
        size *= strategy.len();
    }
    let (joint, rest) = scratch.split_at_mut(size);
    (joint, rest)
}

struct TermProduct<'a, V> {
    tables: &'a Tables,
    player: &'a PlayerTables,
    term: &'a CompiledTerm,
    outer: &'a [V],
    inner: &'a [V],
    factor: f64,
}

impl<V: Lanes> TermProduct<'_, V> {
    /// Adds the term's expectation for `N` live actions, from rank `first` on, and returns `N`.
    #[inline(always)]
    fn add<const N: usize>(&self, first: usize, into: &mut [V]) -> usize {
        let actions: [usize; N] = std::array::from_fn(|at| self.player.live_action(first + at));
        let (length, (whole, rest)) = (self.inner.len(), self.inner.as_chunks::<UNROLLED>());
        let mut rows: [&[f64]; N] = [&[]; N];
        for (row, &action) in rows.iter_mut().zip(&actions) {
            *row = &self.tables.row(self.term, action)[..self.term.contexts];
        }
        for (block, &outer) in self.outer.iter().enumerate() {
            let mut blocks = rows;
            for row in &mut blocks {
                *row = &row[block * length..][..length];
            }
            let mut sums = [outer.splat(0.0); N];
            for (chunk, chances) in whole.iter().enumerate() {
                for (at, &chance) in chances.iter().enumerate() {
                    for (sum, row) in sums.iter_mut().zip(&blocks) {
                        let payoff = row.as_chunks::<UNROLLED>().0[chunk][at];
                        *sum = chance.mul_add(chance.splat(payoff), *sum);
                    }
                }
            }
            for (context, &chance) in (length - rest.len()..).zip(rest) {
                for (sum, row) in sums.iter_mut().zip(&blocks) {
                    *sum = chance.mul_add(chance.splat(row[context]), *sum);
                }
            }
            let weight = outer * self.factor;
            for (&action, &sum) in actions.iter().zip(&sums) {
                into[action] = weight.mul_add(sum, into[action]);
            }
        }
        N
    }
}
