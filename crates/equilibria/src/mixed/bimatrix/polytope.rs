//! A best-response polytope: the `x >= 0` against which no action of the opponent earns over 1.
//!
//! A *column* is an action of the player who mixes, and a *row* is an action of its opponent.
//! Variable `c` is column `c`'s weight, and variable `columns + r` is row `r`'s slack. One
//! more row has negative entries, so that its slack is a *height* which is least at the origin.

use std::cmp::Ordering;

use dashu_int::ops::{BitTest, Gcd};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use itertools::Itertools;
use strictest_base::random::subseed;
use strictest_game::Payoff;

use super::ball::{self, Ball};
use super::bareiss;
use super::edges::PivotEdges;
use super::tableau::{Number, Tableau};

pub(super) struct Polytope {
    pub columns: usize,
    pub rows: usize,
    /// The opponent's payoffs as positive integers, row-major, and then the height's row.
    exact: Vec<IBig>,
    pub small: Vec<i64>,
    pub balls: Vec<Ball>,
    bits: usize,
}

/// As many columns that may be positive as rows that are tight, each in ascending order.
#[derive(Clone, Debug, Default)]
pub(super) struct Basis {
    pub columns: Vec<usize>,
    pub rows: Vec<usize>,
}

impl Basis {
    /// Moves along an edge, in either direction.
    #[inline]
    pub fn exchange(&mut self, (entering, leaving): (usize, usize), columns: usize) {
        for variable in [entering, leaving] {
            match variable.checked_sub(columns) {
                Some(row) => toggle(&mut self.rows, row),
                None => toggle(&mut self.columns, variable),
            }
        }
    }
}

#[inline]
fn toggle(sorted: &mut Vec<usize>, item: usize) {
    let at = sorted.iter().filter(|&&other| other < item).count();
    if sorted.get(at) == Some(&item) {
        sorted.remove(at);
    } else {
        sorted.insert(at, item);
    }
}

/// A vertex, which its support and the opponent's best replies identify.
#[derive(Clone, Debug, Default)]
pub(super) struct Vertex {
    pub support: Vec<usize>,
    pub best_replies: Vec<usize>,
    pub basis: Basis,
}

/// A basis, with room for what is found out about it.
#[derive(Default)]
pub(super) struct Corner {
    pub vertex: Vertex,
    pub edges: PivotEdges,
}

impl Corner {
    pub fn at(basis: Basis) -> Self {
        Self { vertex: Vertex { basis, ..Vertex::default() }, ..Self::default() }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Feasibility {
    Singular,
    Infeasible,
    Feasible,
}

impl Polytope {
    /// `payoffs` are the opponent's, row-major.
    pub fn new(payoffs: &[Payoff], columns: usize) -> Self {
        let ratios = payoffs.iter().map(Payoff::to_ratio).collect_vec();
        let denominator = ratios.iter().fold(UBig::ONE, |common, ratio| {
            ratio.denominator() / (&common).gcd(ratio.denominator()) * common
        });
        let scaled = |ratio: &RBig| ratio.numerator() * (&denominator / ratio.denominator());
        let mut exact = ratios.iter().map(scaled).collect_vec();
        // Adding to a column changes no best reply, and positive payoffs bound the polytope.
        for column in 0..columns {
            let least = exact[column..].iter().step_by(columns).min().cloned().unwrap_or_default();
            exact[column..].iter_mut().step_by(columns).for_each(|entry| *entry -= &least - 1);
        }
        let bits = exact.iter().map(BitTest::bit_len).max().unwrap_or(1);
        // Uneven, so that edges are rarely level, which floats could not tell.
        let half = 1i64 << (bits - 1).min(30);
        let slope = |column| -half - (subseed(0, column) % half as u64) as i64;
        exact.extend(
            (0..columns as u64).map(|column| IBig::from(slope(column)) << bits.saturating_sub(31)),
        );
        let shrunk =
            |entry: &IBig| RBig::from_parts(entry.clone(), UBig::ONE << bits).to_f64().value();
        Self {
            columns,
            rows: payoffs.len() / columns,
            small: exact.iter().map_while(|entry| entry.try_into().ok()).collect(),
            balls: exact.iter().map(|entry| Ball::around(shrunk(entry))).collect(),
            exact,
            bits,
        }
    }

    /// For each row and column, which of the first 64 rows plainly earn more there, as bits.
    pub fn betters(&self) -> Vec<u64> {
        // Rounding keeps the order of the payoffs, short of making them equal.
        let payoff = |row: usize, column: usize| self.balls[row * self.columns + column].centre;
        let betters = |(row, column)| {
            let rivals =
                (0..self.rows.min(64)).filter(|&r| payoff(r, column) > payoff(row, column));
            rivals.fold(0, |bits, rival| bits | 1 << rival)
        };
        (0..self.rows).cartesian_product(0..self.columns).map(betters).collect()
    }

    /// Whether floats alone show that making these rows tight takes a negative weight.
    pub fn has_negative_weight(&self, columns: &[usize], rows: &[usize]) -> bool {
        let mut system = Vec::with_capacity(rows.len() * (columns.len() + 1));
        self.write_rows(&self.balls, columns, rows.iter().copied(), &mut system);
        ball::has_negative_solution(&mut system, rows.len())
    }

    /// Hadamard's bound on the bits in the tableau of a basis with this many columns.
    fn minor_bits(&self, columns: usize) -> usize {
        (columns + 1) * (2 * self.bits + (columns + 1).next_power_of_two().ilog2() as usize) / 2 + 1
    }

    pub fn fits_small(&self, columns: usize) -> bool {
        self.minor_bits(columns) < 63
    }

    /// Examines a basis of the face on which only the columns of `face` may be positive, in the
    /// cheapest arithmetic that settles every sign. It adds the work to `steps`.
    pub fn examine(
        &self,
        face: &[usize],
        corner: &mut Corner,
        edges: bool,
        steps: &mut u64,
    ) -> Feasibility {
        let order = corner.vertex.basis.rows.len();
        let operations = (self.rows * (face.len() + 1) * (order + 2)) as u64;
        *steps += 120 + operations / 2;
        let feasibility = if self.fits_small(order) {
            self.examine_in(&self.small, face, corner, edges)
        } else {
            self.examine_in(&self.balls, face, corner, edges).or_else(|| {
                *steps += operations * exact_steps(self.minor_bits(order) as u64);
                self.examine_in(&self.exact, face, corner, edges)
            })
        };
        feasibility.unwrap_or(Feasibility::Singular)
    }

    /// What [`Self::strategy`] takes, for a basis with this many columns.
    pub fn strategy_steps(&self, order: usize) -> u64 {
        200 + 2 * self.columns as u64
            + (order as u64 + 4).pow(3) / 3 * exact_steps((order * self.bits / 2) as u64)
    }

    /// The vertex as a mixed strategy.
    pub fn strategy(&self, basis: &Basis, steps: &mut u64) -> Vec<RBig> {
        *steps += self.strategy_steps(basis.rows.len());
        self.mixture(basis, &self.weights(basis).expect("a vertex's basis is regular").0)
    }

    /// The vertex of a basis and its strategy, unless the basis is singular or infeasible.
    pub fn exact_vertex(&self, basis: Basis) -> Option<(Vertex, Vec<RBig>)> {
        let (weights, bound) = self.weights(&basis)?;
        let earned = |row: usize| -> IBig {
            let payoffs =
                basis.columns.iter().map(|column| &self.exact[row * self.columns + column]);
            payoffs.zip(&weights).map(|(payoff, weight)| payoff * weight).sum()
        };
        let earned = (0..self.rows).map(earned).collect_vec();
        if weights.iter().any(|own| *own < IBig::ZERO) || earned.iter().any(|own| *own > bound) {
            return None;
        }
        let support = weights.iter().positions(|own| !own.is_zero()).map(|at| basis.columns[at]);
        let best_replies = earned.iter().positions(|own| *own == bound).collect();
        let (support, strategy) = (support.collect(), self.mixture(&basis, &weights));
        Some((Vertex { support, best_replies, basis }, strategy))
    }

    /// The weights of a basis's columns, in whole numbers, and what its rows then earn.
    fn weights(&self, basis: &Basis) -> Option<(Vec<IBig>, IBig)> {
        let equation = |&row: &usize| {
            let mut entries = Vec::new();
            self.write_rows(&self.exact, &basis.columns, [row].into_iter(), &mut entries);
            entries
        };
        bareiss::solve(basis.rows.iter().map(equation).collect())
    }

    fn mixture(&self, basis: &Basis, weights: &[IBig]) -> Vec<RBig> {
        let (total, mut strategy) = (weights.iter().sum::<IBig>(), vec![RBig::ZERO; self.columns]);
        for (&column, weight) in basis.columns.iter().zip(weights) {
            strategy[column] = RBig::from_parts_signed(weight.clone(), total.clone());
        }
        strategy
    }

    #[inline]
    fn write_rows<N: Number>(
        &self,
        payoffs: &[N],
        face: &[usize],
        rows: impl Iterator<Item = usize>,
        entries: &mut Vec<N>,
    ) {
        for row in rows {
            entries.extend(face.iter().map(|column| payoffs[row * self.columns + column].clone()));
            entries.push(N::one());
        }
    }

    fn origin<N: Number>(
        &self,
        payoffs: &[N],
        face: &[usize],
        rows: impl ExactSizeIterator<Item = usize> + Clone,
    ) -> Tableau<N> {
        let mut entries = Vec::with_capacity(rows.len() * (face.len() + 1));
        self.write_rows(payoffs, face, rows.clone(), &mut entries);
        let basic = rows.map(|row| self.columns + row).collect();
        Tableau { entries, scale: N::one(), basic, nonbasic: face.to_vec() }
    }

    /// `None` if the basis may be singular.
    pub fn tableau<N: Number>(
        &self,
        payoffs: &[N],
        face: &[usize],
        basis: &Basis,
    ) -> Option<Tableau<N>> {
        let entering =
            basis.columns.iter().flat_map(|column| face.binary_search(column)).collect_vec();
        self.origin(payoffs, face, 0..self.rows + 1).exchange(&entering, &basis.rows)
    }

    fn examine_in<N: Number>(
        &self,
        payoffs: &[N],
        face: &[usize],
        corner: &mut Corner,
        edges: bool,
    ) -> Option<Feasibility> {
        self.read(&self.tableau(payoffs, face, &corner.vertex.basis)?, corner, edges)
    }

    /// Fills in the corner from its basis's tableau. `None` if some sign is in doubt.
    #[inline]
    pub fn read<N: Number>(
        &self,
        tableau: &Tableau<N>,
        corner: &mut Corner,
        edges: bool,
    ) -> Option<Feasibility> {
        let Vertex { support, best_replies, basis } = &mut corner.vertex;
        support.clone_from(&basis.columns);
        best_replies.clone_from(&basis.rows);
        for (row, &variable) in tableau.basic[..self.rows].iter().enumerate() {
            match tableau.bound(row).sign()? {
                Ordering::Greater => {}
                Ordering::Less => return Some(Feasibility::Infeasible),
                Ordering::Equal if variable < self.columns => toggle(support, variable),
                Ordering::Equal => toggle(best_replies, variable - self.columns),
            }
        }
        if edges {
            corner.edges.find(tableau, self.columns)?;
        }
        Some(Feasibility::Feasible)
    }
}

/// The steps in one update of an entry of so many bits.
fn exact_steps(bits: u64) -> u64 {
    20 + (bits / 128).pow(2) + bits / 32
}
