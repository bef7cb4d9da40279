//! Small dense matrices, and the tail of the chi-squared distribution.

use std::ops::{Index, IndexMut};

use itertools::Itertools;

#[derive(Clone, Debug)]
pub struct Matrix {
    pub height: usize,
    pub width: usize,
    values: Vec<f64>,
}

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    // Separate sums let the compiler use vectors.
    let ((a_fours, a_rest), (b_fours, b_rest)) =
        (a.as_chunks::<4>(), b[..a.len()].as_chunks::<4>());
    let mut sums = [0.0; 4];
    for (a, b) in a_fours.iter().zip(b_fours) {
        sums = std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
    }
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}

/// Where a pair of indices lies in a packed symmetric matrix.
pub fn packed(a: usize, b: usize) -> usize {
    a.max(b) * (a.max(b) + 1) / 2 + a.min(b)
}

/// The pairs of indices of a packed symmetric matrix, in order.
pub fn packed_pairs(size: usize) -> impl Iterator<Item = (usize, usize)> + Clone {
    (0..size).flat_map(|a| (0..=a).map(move |b| (a, b)))
}

impl Matrix {
    pub fn from_fn(height: usize, width: usize, entry: impl Fn(usize, usize) -> f64) -> Self {
        let mut values = Vec::with_capacity(height * width);
        (0..height).for_each(|row| values.extend((0..width).map(|column| entry(row, column))));
        Self { height, width, values }
    }

    pub fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.width..][..self.width]
    }

    pub fn times(&self, vector: &[f64]) -> Vec<f64> {
        (0..self.height).map(|row| dot(self.row(row), vector)).collect()
    }

    /// Factors a symmetric matrix. Pivots that rounding has wiped out are given a floor.
    pub fn cholesky(mut self) -> Cholesky {
        for (row, column) in packed_pairs(self.height) {
            let entry = self[(row, column)];
            let rest = entry - dot(&self.row(row)[..column], self.row(column));
            self[(row, column)] = if row == column {
                rest.max(1e-5 * entry).max(1e-12).sqrt()
            } else {
                rest / self[(column, column)]
            };
        }
        Cholesky(self)
    }

    /// The greatest eigenvalues of a symmetric matrix with their vectors, by orthogonal iteration.
    pub fn leading_eigenvectors(&self, count: usize, steps: usize) -> Vec<(f64, Vec<f64>)> {
        let mut found: Vec<(f64, Vec<f64>)> = Vec::new();
        let iterate = |found: &[(f64, Vec<f64>)], shift: f64| {
            let start = |at: usize| ((at + 1) as f64 * (found.len() as f64 + 1.7)).powi(2).sin();
            let mut vector = (0..self.height).map(start).collect_vec();
            for _ in 0..steps {
                let image = self.times(&vector);
                vector.iter_mut().zip(image).for_each(|(own, image)| *own = image + shift * *own);
                for (_, earlier) in found {
                    let overlap = dot(&vector, earlier);
                    vector.iter_mut().zip(earlier).for_each(|(own, other)| *own -= overlap * other);
                }
                let norm = dot(&vector, &vector).sqrt().max(1e-100);
                vector.iter_mut().for_each(|own| *own /= norm);
            }
            (dot(&vector, &self.times(&vector)), vector)
        };
        for _ in 0..count {
            // The iteration finds the eigenvalue that is greatest in size, so a negative one is
            // shifted away.
            let (greatest, _) = iterate(&found, 0.0);
            let shift = (self.values.iter().map(|value| value * value).sum::<f64>()
                - found.iter().map(|(value, _)| value * value).sum::<f64>())
            .max(0.0)
            .sqrt();
            found.push(iterate(&found, (0.5 * greatest.abs()).max(0.1 * shift)));
        }
        found
    }
}

impl Index<(usize, usize)> for Matrix {
    type Output = f64;

    fn index(&self, (row, column): (usize, usize)) -> &f64 {
        &self.values[row * self.width + column]
    }
}

impl IndexMut<(usize, usize)> for Matrix {
    fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut f64 {
        &mut self.values[row * self.width + column]
    }
}

/// The lower triangle `L` of a matrix `L Lᵀ`.
pub struct Cholesky(Matrix);

impl Cholesky {
    pub fn entry(&self, row: usize, column: usize) -> f64 {
        if column <= row { self.0[(row, column)] } else { 0.0 }
    }

    /// Applies the inverse of `L`.
    pub fn whiten(&self, mut vector: Vec<f64>) -> Vec<f64> {
        for row in 0..vector.len() {
            vector[row] = (vector[row] - dot(&vector[..row], self.0.row(row))) / self.0[(row, row)];
        }
        vector
    }

    pub fn solve(&self, vector: Vec<f64>) -> Vec<f64> {
        let mut vector = self.whiten(vector);
        for row in (0..vector.len()).rev() {
            vector[row] /= self.0[(row, row)];
            let known = vector[row];
            let earlier = vector[..row].iter_mut().zip(self.0.row(row));
            earlier.for_each(|(value, entry)| *value -= entry * known);
        }
        vector
    }
}

/// The chance that a chi-squared variable exceeds `value` (Abramowitz and Stegun 26.4.4-5).
pub fn chi_squared_tail(value: f64, freedom: usize) -> f64 {
    let half = value.max(0.0) / 2.0;
    let (mut tail, mut term, mut order) = if freedom.is_multiple_of(2) {
        (0.0, libm::exp(-half), 1.0)
    } else {
        (
            libm::erfc(half.sqrt()),
            libm::exp(-half) * half.sqrt() * std::f64::consts::FRAC_2_SQRT_PI,
            1.5,
        )
    };
    for _ in 0..freedom / 2 {
        tail += term;
        term *= half / order;
        order += 1.0;
    }
    tail
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tail_matches_tables_of_critical_values() {
        for (value, freedom) in [(3.841, 1), (5.991, 2), (7.815, 3), (9.488, 4), (16.919, 9)] {
            assert!((chi_squared_tail(value, freedom) - 0.05).abs() < 1e-4, "{freedom}");
        }
    }

    #[test]
    fn a_solution_satisfies_its_equations() {
        let matrix = Matrix::from_fn(7, 7, |a, b| 0.6f64.powi(a.abs_diff(b) as i32));
        let wanted = (0..7).map(f64::from).collect_vec();
        let solved = matrix.clone().cholesky().solve(matrix.times(&wanted));
        assert!(solved.iter().zip(wanted).all(|(solved, wanted)| (solved - wanted).abs() < 1e-9));
    }

    #[test]
    fn a_large_negative_eigenvalue_does_not_lead() {
        let matrix =
            Matrix::from_fn(4, 4, |a, b| if a == b { [-9.0, 1.0, 3.0, 0.0][a] } else { 0.0 });
        let values = matrix.leading_eigenvectors(2, 200).into_iter().map(|(value, _)| value);
        assert!(values.zip([3.0, 1.0]).all(|(value, wanted)| (value - wanted).abs() < 1e-6));
    }
}
