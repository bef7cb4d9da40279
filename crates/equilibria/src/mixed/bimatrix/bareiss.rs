//! Linear systems in whole numbers, by fraction-free elimination (Bareiss 1968).

use dashu_int::IBig;

/// The solution as numerators over one positive denominator, unless the system is singular. Each row
/// ends in its right-hand side.
pub(super) fn solve(mut rows: Vec<Vec<IBig>>) -> Option<(Vec<IBig>, IBig)> {
    let (order, mut determinant) = (rows.len(), IBig::ONE);
    for at in 0..order {
        let regular = (at..order).find(|&row| !rows[row][at].is_zero())?;
        rows.swap(at, regular);
        let (above, below) = rows.split_at_mut(at + 1);
        let pivots = &above[at];
        for row in below {
            for column in at + 1..=order {
                row[column] =
                    (&row[column] * &pivots[at] - &row[at] * &pivots[column]) / &determinant;
            }
        }
        determinant.clone_from(&pivots[at]);
    }
    let denominator = &determinant * determinant.signum();
    let mut numerators = vec![IBig::ZERO; order];
    for (at, row) in rows.iter().enumerate().rev() {
        let known: IBig = (at + 1..order).map(|column| &row[column] * &numerators[column]).sum();
        numerators[at] = (&row[order] * &denominator - known) / &row[at];
    }
    Some((numerators, denominator))
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use rand::RngExt;
    use strictest_base::random::stream;

    use super::*;

    #[test]
    fn every_solution_meets_its_equations() {
        let (mut random, mut solved) = (stream(0, 0), 0);
        for order in (0..8).cycle().take(200) {
            let mut row = |_| (0..=order).map(|_| random.random_range(-2..3).into()).collect_vec();
            let rows: Vec<Vec<IBig>> = (0..order).map(&mut row).collect();
            let Some((numerators, denominator)) = solve(rows.clone()) else { continue };
            for row in &rows {
                let left: IBig = row.iter().zip(&numerators).map(|(a, x)| a * x).sum();
                assert!(denominator > IBig::ZERO && left == &row[order] * &denominator);
            }
            solved += 1;
        }
        assert!((150..200).contains(&solved), "{solved}");
    }
}
