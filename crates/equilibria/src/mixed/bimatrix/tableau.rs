//! The simplex tableau of a basis, in any kind of number.

use std::cmp::Ordering;

use dashu_int::IBig;

/// Arithmetic that may be too coarse to tell a sign, and then says so with `None`.
pub(super) trait Number: Clone + Default + Sync {
    fn one() -> Self;
    /// Floats below and above it, to within one rounding.
    fn ends(&self) -> (f64, f64);
    fn sign(&self) -> Option<Ordering>;
    fn negated(&self) -> Self;
    /// Pivots are chosen by this. It is 0 for a number that may be zero.
    fn merit(&self) -> f64;
    /// Compares `a * b` with `c * d`.
    fn compare_products(a: &Self, b: &Self, c: &Self, d: &Self) -> Option<Ordering>;
    fn pivot(tableau: &mut Tableau<Self>, row: usize, column: usize);
}

/// Row `r` says: `scale * basic[r] + sum of entry(r, c) * nonbasic[c] = bound(r)`.
#[derive(Default)]
pub(super) struct Tableau<N> {
    /// Row-major, with the bounds as a last column.
    pub entries: Vec<N>,
    pub scale: N,
    pub basic: Vec<usize>,
    pub nonbasic: Vec<usize>,
}

impl<N: Number> Tableau<N> {
    #[inline]
    pub fn width(&self) -> usize {
        self.nonbasic.len() + 1
    }

    #[inline]
    pub fn entry(&self, row: usize, column: usize) -> &N {
        &self.entries[row * self.width() + column]
    }

    #[inline]
    pub fn bound(&self, row: usize) -> &N {
        self.entry(row, self.nonbasic.len())
    }

    /// Becomes the tableau of a neighbouring basis. `None` if the pivot may be zero.
    #[inline]
    pub fn step_from(&mut self, source: &Self, (entering, leaving): (usize, usize)) -> Option<()> {
        let column = source.nonbasic.iter().position(|&variable| variable == entering)?;
        let row = source.basic.iter().position(|&variable| variable == leaving)?;
        (source.entry(row, column).merit() > 0.0).then_some(())?;
        self.entries.clone_from(&source.entries);
        self.scale.clone_from(&source.scale);
        self.basic.clone_from(&source.basic);
        self.nonbasic.clone_from(&source.nonbasic);
        N::pivot(self, row, column);
        (self.basic[row], self.nonbasic[column]) = (entering, leaving);
        Some(())
    }

    /// Exchanges these columns' variables for these rows'. `None` if that may be singular.
    pub fn exchange(mut self, columns: &[usize], rows: &[usize]) -> Option<Self> {
        let mut rows = rows.to_vec();
        for &column in columns {
            let merits = rows.iter().map(|&row| self.entry(row, column).merit()).enumerate();
            let (best, _) =
                merits.filter(|&(_, merit)| merit > 0.0).max_by(|a, b| a.1.total_cmp(&b.1))?;
            let row = rows.swap_remove(best);
            N::pivot(&mut self, row, column);
            std::mem::swap(&mut self.basic[row], &mut self.nonbasic[column]);
        }
        if self.scale.sign()?.is_lt() {
            self.entries
                .iter_mut()
                .chain([&mut self.scale])
                .for_each(|entry| *entry = entry.negated());
        }
        Some(self)
    }

    /// Calls `update` with each other row, and the pivot row.
    #[inline(always)]
    pub fn for_other_rows(&mut self, row: usize, mut update: impl FnMut(&mut [N], &[N])) {
        let width = self.width();
        let (above, rest) = self.entries.split_at_mut(row * width);
        let (pivots, below) = rest.split_at_mut(width);
        for part in [above, below] {
            for other in part.chunks_exact_mut(width) {
                update(other, pivots);
            }
        }
    }

    /// Bareiss's pivot, in which every division is exact. `cross` is `(a * b - c * d) / e`.
    #[inline]
    fn pivot_integers(&mut self, row: usize, column: usize, cross: impl Fn([&N; 5]) -> N) {
        let (pivot, scale) = (self.entry(row, column).clone(), self.scale.clone());
        self.for_other_rows(row, |other, pivots| {
            let factor = other[column].clone();
            for (entry, above) in other.iter_mut().zip(pivots) {
                *entry = cross([entry, &pivot, &factor, above, &scale]);
            }
            other[column] = factor.negated();
        });
        let at = row * self.width() + column;
        (self.entries[at], self.scale) = (scale, pivot);
    }
}

/// Only for tableaus whose every minor is known to fit.
impl Number for i64 {
    fn one() -> Self {
        1
    }

    #[inline]
    fn ends(&self) -> (f64, f64) {
        (*self as f64, *self as f64)
    }

    #[inline]
    fn sign(&self) -> Option<Ordering> {
        Some(self.cmp(&0))
    }

    fn negated(&self) -> Self {
        -self
    }

    fn merit(&self) -> f64 {
        self.abs() as f64
    }

    #[inline]
    fn compare_products(&a: &Self, &b: &Self, &c: &Self, &d: &Self) -> Option<Ordering> {
        Some((i128::from(a) * i128::from(b)).cmp(&(i128::from(c) * i128::from(d))))
    }

    fn pivot(tableau: &mut Tableau<Self>, row: usize, column: usize) {
        // An exact division is a shift, and a product with an inverse modulo 2^64.
        let twos = tableau.scale.trailing_zeros();
        let odd = tableau.scale >> twos;
        let newton =
            |inverse: i64, _| inverse.wrapping_mul(2i64.wrapping_sub(odd.wrapping_mul(inverse)));
        let inverse = (0..5).fold(odd, newton);
        tableau.pivot_integers(row, column, |[&a, &b, &c, &d, _]| {
            let difference = i128::from(a) * i128::from(b) - i128::from(c) * i128::from(d);
            ((difference >> twos) as i64).wrapping_mul(inverse)
        });
    }
}

impl Number for IBig {
    fn one() -> Self {
        Self::ONE
    }

    fn ends(&self) -> (f64, f64) {
        (f64::NEG_INFINITY, f64::INFINITY)
    }

    fn sign(&self) -> Option<Ordering> {
        Some(self.cmp(&Self::ZERO))
    }

    fn negated(&self) -> Self {
        -self
    }

    fn merit(&self) -> f64 {
        if self.is_zero() { 0.0 } else { 1.0 }
    }

    fn compare_products(a: &Self, b: &Self, c: &Self, d: &Self) -> Option<Ordering> {
        Some((a * b).cmp(&(c * d)))
    }

    fn pivot(tableau: &mut Tableau<Self>, row: usize, column: usize) {
        tableau.pivot_integers(row, column, |[a, b, c, d, e]| (a * b - c * d) / e);
    }
}
