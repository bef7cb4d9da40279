//! Floats that carry a bound on their own error.

use std::cmp::Ordering;

use super::tableau::{Number, Tableau};

/// A float, with a bound on how far the true value is from it.
#[derive(Clone, Copy, Default)]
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

    #[inline(always)]
    fn times(self, other: Self) -> Self {
        Self { centre: 0.0, radius: UNDERFLOW }.less_product(self.negated(), other)
    }

    /// `self - a * b`. The parts that depend on `a` alone are hoisted out of a loop over a row.
    #[inline(always)]
    fn less_product(self, a: Self, b: Self) -> Self {
        let per_size = a.radius + a.centre.abs() * ROUNDING;
        let per_radius = a.radius + a.centre.abs();
        let inherited = self.radius + per_size * b.centre.abs() + per_radius * b.radius;
        let radius = inherited * (1.0 + ROUNDING) + self.centre.abs() * ROUNDING;
        Self { centre: self.centre - a.centre * b.centre, radius }
    }

    /// The ball must be well clear of zero.
    #[inline(always)]
    fn reciprocal(self) -> Self {
        let centre = self.centre.recip();
        let relative = self.radius / (self.centre.abs() - self.radius);
        Self { centre, radius: centre.abs() * (relative + 2.0 * ROUNDING) + UNDERFLOW }
    }
}

#[inline(always)]
fn subtract_multiple(row: &mut [Ball], factor: Ball, pivots: &[Ball]) {
    for (entry, &above) in row.iter_mut().zip(pivots) {
        *entry = entry.less_product(factor, above);
    }
}

/// Whether a square system, with its right-hand sides as a last column, is proved to have one
/// solution and a negative number in it.
pub(super) fn has_negative_solution(system: &mut [Ball], size: usize) -> bool {
    let width = size + 1;
    for at in 0..size {
        let (pivots, below) = system[at * width..].split_at_mut(width);
        if pivots[at].merit() == 0.0 {
            return false;
        }
        pivots[at] = pivots[at].reciprocal();
        for row in below.chunks_exact_mut(width) {
            let factor = row[at].times(pivots[at]);
            subtract_multiple(&mut row[at + 1..], factor, &pivots[at + 1..]);
        }
    }
    (0..size).rev().any(|at| {
        let unknown = system[at * width + size].times(system[at * width + at]);
        for row in system[..at * width].chunks_exact_mut(width) {
            row[size] = row[size].less_product(unknown, row[at]);
        }
        unknown.sign() == Some(Ordering::Less)
    })
}

impl Number for Ball {
    #[inline]
    fn one() -> Self {
        Self { centre: 1.0, radius: UNDERFLOW }
    }

    #[inline(always)]
    fn ends(&self) -> (f64, f64) {
        (self.centre - self.radius, self.centre + self.radius)
    }

    #[inline(always)]
    fn sign(&self) -> Option<Ordering> {
        let sign = if self.centre > 0.0 { Ordering::Greater } else { Ordering::Less };
        (self.centre.abs() > self.radius).then_some(sign)
    }

    #[inline(always)]
    fn negated(&self) -> Self {
        Self { centre: -self.centre, radius: self.radius }
    }

    #[inline(always)]
    fn merit(&self) -> f64 {
        if self.centre.abs() > 2.0 * self.radius { self.centre.abs() } else { 0.0 }
    }

    #[inline(always)]
    fn compare_products(a: &Self, b: &Self, c: &Self, d: &Self) -> Option<Ordering> {
        a.times(*b).less_product(*c, *d).sign()
    }

    fn pivot(tableau: &mut Tableau<Self>, row: usize, column: usize) {
        let (width, reciprocal) = (tableau.width(), tableau.entry(row, column).reciprocal());
        let pivots = &mut tableau.entries[row * width..][..width];
        pivots.iter_mut().for_each(|entry| *entry = reciprocal.times(*entry));
        pivots[column] = reciprocal;
        tableau.for_other_rows(
            row,
            #[inline(always)]
            |other, pivots| {
                let factor = other[column];
                subtract_multiple(other, factor, pivots);
                other[column] = factor.negated().times(reciprocal);
            },
        );
    }
}
