//! A number of equilibria, with how many of them are strict.

use std::ops::{AddAssign, MulAssign};

use dashu_int::UBig;
use dashu_int::ops::BitTest;
use rand::{Rng, RngExt};

/// `strict` means nothing unless ties are being tracked.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Counts<N = UBig> {
    pub all: N,
    pub strict: N,
}

/// What a count is held in: a big number or, where that is known to suffice, a word.
pub(crate) trait Natural:
    Clone + From<u16> + Into<UBig> + for<'a> AddAssign<&'a Self> + for<'a> MulAssign<&'a Self>
{
}

impl Natural for UBig {}
impl Natural for u64 {}

impl Counts {
    pub const ZERO: Self = Self { all: UBig::ZERO, strict: UBig::ZERO };

    #[inline]
    pub fn is_zero(&self) -> bool {
        self.all.is_zero()
    }
}

impl<N: Natural> Counts<N> {
    #[inline]
    pub fn of(count: u16, strict: bool) -> Self {
        Self { all: count.into(), strict: if strict { count } else { 0 }.into() }
    }

    #[inline]
    pub fn add(&mut self, other: &Self) {
        self.all += &other.all;
        self.strict += &other.strict;
    }

    #[inline]
    pub fn multiply(&mut self, other: &Self) {
        self.all *= &other.all;
        self.strict *= &other.strict;
    }
}

/// The natural logarithm of a count of any size; negative infinity for 0.
pub fn ln(count: &UBig) -> f64 {
    let dropped = count.bit_len().saturating_sub(64);
    (count >> dropped).to_f64().value().ln() + dropped as f64 * std::f64::consts::LN_2
}

/// The whole number nearest to `exp(ln)`, to the precision of a float.
pub(crate) fn exp(ln: f64) -> UBig {
    let dropped = (ln / std::f64::consts::LN_2 - 60.0).max(0.0).floor();
    UBig::from((ln - dropped * std::f64::consts::LN_2).exp().round() as u64) << dropped as usize
}

/// Draws a position with a chance in proportion to the exponential of its entry.
pub(crate) fn choose(ln_weights: &[f64], rng: &mut impl Rng) -> usize {
    let largest = ln_weights.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let weight = |&ln_weight: &f64| match ln_weight - largest {
        0.0 => 1.0,
        f64::NEG_INFINITY => 0.0,
        below => below.exp(),
    };
    let weights = || ln_weights.iter().map(weight);
    let mut point = rng.random::<f64>() * weights().sum::<f64>();
    let mut chosen = 0;
    for (position, weight) in weights().enumerate().filter(|&(_, weight)| weight > 0.0) {
        chosen = position;
        point -= weight;
        if point < 0.0 {
            break;
        }
    }
    chosen
}
