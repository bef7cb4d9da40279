//! The simplex tableau of a basis, in any of three kinds of number.

use std::cmp::Ordering;

use dashu_int::IBig;

/// Arithmetic that may be too coarse to tell a sign, and then says so with `None`.
pub(super) trait Number: Clone {
    fn one() -> Self;
    fn sign(&self) -> Option<Ordering>;
    fn negated(&self) -> Self;
    /// Pivots are chosen by this. It is 0 for a number that may be zero.
    fn merit(&self) -> f64;
    /// Compares `a * b` with `c * d`.
    fn compare_products(a: &Self, b: &Self, c: &Self, d: &Self) -> Option<Ordering>;
    fn pivot(tableau: &mut Tableau<Self>, row: usize, column: usize);
}

/// Row `r` says: `scale * basic[r] + sum of entry(r, c) * nonbasic[c] = bound(r)`.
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
    #[inline]
    fn for_other_rows(&mut self, row: usize, mut update: impl FnMut(&mut [N], &[N])) {
        let width = self.width();
        let (above, rest) = self.entries.split_at_mut(row * width);
        let (pivots, below) = rest.split_at_mut(width);
        above
            .chunks_exact_mut(width)
            .chain(below.chunks_exact_mut(width))
            .for_each(|other| update(other, pivots));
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

    fn sign(&self) -> Option<Ordering> {
        Some(self.cmp(&0))
    }

    fn negated(&self) -> Self {
        -self
    }

    fn merit(&self) -> f64 {
        self.abs() as f64
    }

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

/// A float, with a bound on how far the true value is from it.
#[derive(Clone, Copy)]
pub(super) struct Ball {
    pub centre: f64,
    radius: f64,
}

/// Covers the few roundings in one operation, and those in working out its radius.
const ROUNDING: f64 = 4.0 * f64::EPSILON;
const UNDERFLOW: f64 = 1e-150;

impl Ball {
    /// Around a correctly rounded value.
    pub fn around(centre: f64) -> Self {
        Self { centre, radius: centre.abs() * ROUNDING + UNDERFLOW }
    }

    #[inline]
    fn times(self, other: Self) -> Self {
        Self { centre: 0.0, radius: 0.0 }.less_product(self.negated(), other)
    }

    #[inline]
    fn less_product(self, a: Self, b: Self) -> Self {
        let product = a.centre * b.centre;
        let inherited =
            self.radius + a.radius * (b.centre.abs() + b.radius) + a.centre.abs() * b.radius;
        let rounding = (self.centre.abs() + product.abs() + inherited) * ROUNDING + UNDERFLOW;
        Self { centre: self.centre - product, radius: inherited + rounding }
    }

    /// The ball must be well clear of zero.
    fn reciprocal(self) -> Self {
        let centre = self.centre.recip();
        let relative = self.radius / (self.centre.abs() - self.radius);
        Self { centre, radius: centre.abs() * (relative + 2.0 * ROUNDING) + UNDERFLOW }
    }
}

impl Number for Ball {
    fn one() -> Self {
        Self { centre: 1.0, radius: 0.0 }
    }

    #[inline]
    fn sign(&self) -> Option<Ordering> {
        (self.centre.abs() > self.radius).then(|| self.centre.total_cmp(&0.0))
    }

    #[inline]
    fn negated(&self) -> Self {
        Self { centre: -self.centre, radius: self.radius }
    }

    fn merit(&self) -> f64 {
        if self.centre.abs() > 2.0 * self.radius { self.centre.abs() } else { 0.0 }
    }

    #[inline]
    fn compare_products(a: &Self, b: &Self, c: &Self, d: &Self) -> Option<Ordering> {
        a.times(*b).less_product(*c, *d).sign()
    }

    fn pivot(tableau: &mut Tableau<Self>, row: usize, column: usize) {
        let (width, reciprocal) = (tableau.width(), tableau.entry(row, column).reciprocal());
        let pivots = &mut tableau.entries[row * width..][..width];
        pivots.iter_mut().for_each(|entry| *entry = entry.times(reciprocal));
        pivots[column] = reciprocal;
        tableau.for_other_rows(row, |other, pivots| {
            let factor = other[column];
            other
                .iter_mut()
                .zip(pivots)
                .for_each(|(entry, &above)| *entry = entry.less_product(factor, above));
            other[column] = factor.negated().times(reciprocal);
        });
    }
}
