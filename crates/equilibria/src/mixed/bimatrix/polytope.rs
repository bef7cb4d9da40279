//! A best-response polytope: the `x >= 0` against which no action of the opponent earns over 1.
//!
//! A *column* is an action of the player who mixes, and a *row* is an action of its opponent.
//! Variable `c` is column `c`'s weight, and variable `columns + r` is row `r`'s slack.

use std::cmp::Ordering;

use dashu_int::ops::{BitTest, Gcd};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use itertools::Itertools;
use strictest_game::Payoff;

use super::tableau::{Ball, Number, Tableau};

pub(super) struct Polytope {
    pub columns: usize,
    pub rows: usize,
    /// The opponent's payoffs as positive integers, row-major.
    exact: Vec<IBig>,
    small: Vec<i64>,
    balls: Vec<Ball>,
    bits: usize,
}

/// As many columns that may be positive as rows that are tight, each in ascending order.
#[derive(Clone, Debug, Default)]
pub(super) struct Basis {
    pub columns: Vec<usize>,
    pub rows: Vec<usize>,
}

/// A vertex, which its support and the opponent's best replies identify.
#[derive(Clone, Debug)]
pub(super) struct Vertex {
    pub support: Vec<usize>,
    pub best_replies: Vec<usize>,
    pub basis: Basis,
}

/// What a basis turns out to be.
pub(super) enum Corner {
    Singular,
    Infeasible,
    /// With the variables that enter and leave along each edge, if they were asked for.
    Feasible(Vertex, Vec<(usize, usize)>),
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

    /// Whether some row plainly earns more than `row` against each of these columns.
    pub fn is_dominated(&self, row: usize, columns: &[usize]) -> bool {
        let own = &self.balls[row * self.columns..];
        // Rounding keeps the order of the payoffs, short of making them equal.
        let beats = |other: &[Ball]| columns.iter().all(|&c| other[c].centre > own[c].centre);
        self.balls.chunks_exact(self.columns).any(beats)
    }

    /// Examines a basis of the face on which only the columns of `face` may be positive, in the
    /// cheapest arithmetic that settles every sign. It adds the work to `steps`.
    pub fn examine(&self, face: &[usize], basis: &Basis, edges: bool, steps: &mut u64) -> Corner {
        let order = basis.rows.len() + 1;
        let operations = (self.rows * (face.len() + 1) * (order + 1)) as u64;
        *steps += 100 + operations / 2;
        // Hadamard's bound on the minors.
        let minor_bits = order as f64 * (self.bits as f64 + (order as f64).log2() / 2.0);
        let corner = if minor_bits < 63.0 {
            self.corner(&self.small, face, basis, edges)
        } else {
            self.corner(&self.balls, face, basis, edges).or_else(|| {
                *steps += operations * exact_steps(minor_bits as u64);
                self.corner(&self.exact, face, basis, edges)
            })
        };
        corner.unwrap_or(Corner::Singular)
    }

    /// The vertex as a mixed strategy.
    pub fn strategy(&self, basis: &Basis, steps: &mut u64) -> Vec<RBig> {
        let order = basis.rows.len();
        *steps += 200 + (order as u64 + 2).pow(3) * exact_steps((order * self.bits) as u64);
        let square = (0..order).collect_vec();
        let tableau = self.origin(&self.exact, &basis.columns, basis.rows.iter().copied());
        let tableau = tableau.exchange(&square, &square).expect("a vertex's basis is regular");
        let total: IBig = (0..order).map(|row| tableau.bound(row)).sum();
        let mut strategy = vec![RBig::ZERO; self.columns];
        for (row, &column) in tableau.basic.iter().enumerate() {
            strategy[column] = RBig::from_parts_signed(tableau.bound(row).clone(), total.clone());
        }
        strategy
    }

    fn origin<N: Number>(
        &self,
        payoffs: &[N],
        face: &[usize],
        rows: impl ExactSizeIterator<Item = usize> + Clone,
    ) -> Tableau<N> {
        let mut entries = Vec::with_capacity(rows.len() * (face.len() + 1));
        for row in rows.clone() {
            entries.extend(face.iter().map(|column| payoffs[row * self.columns + column].clone()));
            entries.push(N::one());
        }
        let basic = rows.map(|row| self.columns + row).collect();
        Tableau { entries, scale: N::one(), basic, nonbasic: face.to_vec() }
    }

    fn corner<N: Number>(
        &self,
        payoffs: &[N],
        face: &[usize],
        basis: &Basis,
        edges: bool,
    ) -> Option<Corner> {
        let entering =
            basis.columns.iter().flat_map(|column| face.binary_search(column)).collect_vec();
        let tableau = self.origin(payoffs, face, 0..self.rows).exchange(&entering, &basis.rows)?;
        let (mut support, mut best_replies) =
            (Vec::with_capacity(entering.len()), basis.rows.clone());
        for (row, &variable) in tableau.basic.iter().enumerate() {
            match (tableau.bound(row).sign()?, variable.checked_sub(self.columns)) {
                (Ordering::Less, _) => return Some(Corner::Infeasible),
                (Ordering::Equal, Some(tight)) => best_replies.push(tight),
                (Ordering::Greater, None) => support.push(variable),
                _ => {}
            }
        }
        support.sort_unstable();
        best_replies.sort_unstable();
        let mut exchanges = Vec::new();
        if edges {
            let slacks =
                entering.iter().copied().sorted_by_key(|&c| tableau.nonbasic[c]).collect_vec();
            exchanges.reserve(face.len());
            for (column, &variable) in tableau.nonbasic.iter().enumerate() {
                exchanges
                    .push((variable, tableau.basic[self.leaving_row(&tableau, column, &slacks)?]));
            }
        }
        Some(Corner::Feasible(Vertex { support, best_replies, basis: basis.clone() }, exchanges))
    }

    fn leaving_row<N: Number>(
        &self,
        tableau: &Tableau<N>,
        column: usize,
        slacks: &[usize],
    ) -> Option<usize> {
        let mut first = None;
        for row in 0..self.rows {
            if tableau.entry(row, column).sign()?.is_gt() {
                first = Some(match first {
                    Some(other) if self.blocks_sooner(tableau, column, other, row, slacks)? => {
                        other
                    }
                    _ => row,
                });
            }
        }
        first
    }

    /// The ratio test, with ties broken as if row `r`'s bound were raised by the `r`th power of a
    /// tiny number. `slacks` are the columns of the nonbasic slacks, in the order of their rows.
    #[inline]
    fn blocks_sooner<N: Number>(
        &self,
        tableau: &Tableau<N>,
        column: usize,
        row: usize,
        other: usize,
        slacks: &[usize],
    ) -> Option<bool> {
        let compare = |at: usize| {
            let (own_rate, other_rate) = (tableau.entry(row, column), tableau.entry(other, column));
            N::compare_products(
                tableau.entry(row, at),
                other_rate,
                tableau.entry(other, at),
                own_rate,
            )
        };
        let mut order = compare(tableau.nonbasic.len())?;
        if order.is_ne() {
            return Some(order.is_lt());
        }
        let slack_of = |row: usize| {
            Some(tableau.basic[row]).filter(|&v| v >= self.columns).unwrap_or(usize::MAX)
        };
        let first_own = slack_of(row).min(slack_of(other));
        for &at in slacks.iter().take_while(|&&at| tableau.nonbasic[at] < first_own) {
            order = compare(at)?;
            if order.is_ne() {
                return Some(order.is_lt());
            }
        }
        Some(slack_of(other) < slack_of(row))
    }
}

/// The steps in one update of an entry of so many bits.
fn exact_steps(bits: u64) -> u64 {
    20 + (bits / 128).pow(2) + bits / 32
}
