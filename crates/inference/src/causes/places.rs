//! Where the players stand: their ideal points, and the blocs that they form.

use std::cmp::Reverse;

use itertools::Itertools;

use super::algebra::Matrix;
use super::columns::{Column, Columns};
use super::model::Model;
use super::table::Table;

const MOST_BLOCS: usize = 6;
const STARTS: usize = 8;
/// Below this mean silhouette, a division into blocs is arbitrary.
const LEAST_SILHOUETTE: f64 = 0.25;
/// A split into more blocs must be this much the clearer.
const SILHOUETTE_MARGIN: f64 = 0.02;

/// For each label, the players who have it, each with its action.
type Owners = [Vec<(usize, usize)>];

/// Each player's total loadings, about their mean and on the axes along which players differ most.
/// A unit is what one standard deviation of a factor does to the leaning of an action of ±1.
pub fn ideal_points(table: &Table, model: &Model, owners: &Owners) -> Vec<Vec<f64>> {
    let (factors, choosers) = (model.factors(), table.choosers());
    let columns = Columns::new(factors.max(1));
    let distances = distances(columns, owners, &choosers, |player, action| {
        let loading =
            |factor| table.choices[player].logit(model.loadings(table, player, factor).1, action);
        columns.of((0..factors).map(|factor| loading(factor) / 2f32.sqrt()))
    });
    // Classical scaling recovers the points from their distances.
    let size = choosers.len();
    let means =
        (0..size).map(|at| distances.row(at).iter().sum::<f64>() / size as f64).collect_vec();
    let overall = means.iter().sum::<f64>() / size as f64;
    let product = |a: usize, b: usize| 0.5 * (means[a] + means[b] - overall - distances[(a, b)]);
    let mut points = vec![vec![0.0; factors]; table.players()];
    let axes = Matrix::from_fn(size, size, product).leading_eigenvectors(factors, 60);
    for (axis, (value, vector)) in axes.into_iter().enumerate() {
        // The sign of an axis means nothing, so the first player is put on its positive side.
        let length = value.max(0.0).sqrt().copysign(vector[0]);
        choosers
            .iter()
            .zip(vector)
            .for_each(|(&player, part)| points[player][axis] = part * length);
    }
    points
}

/// Groups of players who would act alike on the same occasions, the largest first. There are none
/// if no division stands out.
pub fn blocs(table: &Table, model: &Model, owners: &Owners) -> Vec<Vec<usize>> {
    let (columns, choosers, evidence) = (table.columns, table.choosers(), model.posterior(table));
    let real_rows = table.weights_of(0..table.rows);
    // An action's chance in each row or, without a factor, whether it was taken.
    let distances = distances(columns, owners, &choosers, |player, action| {
        let (choice, own) = (&table.choices[player], f32::from(model.factors() == 0));
        // The contrasts are orthogonal, of squared norm 2, and sum to zero.
        let slopes = || choice.contrasts.iter().map(|contrast| 0.5 * contrast[action]);
        let constant = 1.0 / choice.offsets.len() as f32;
        let weights =
            slopes().chain(slopes().map(|slope| own * slope)).chain([constant]).collect_vec();
        let inputs = evidence.means[player].iter().chain(&evidence.surprises[player]);
        let chances = columns.combine(&inputs.chain(&table.known[..1]).collect_vec(), &weights, 1);
        columns.product(&chances[0], &real_rows)
    });
    let mut best = (LEAST_SILHOUETTE, Vec::new());
    for count in 2..=MOST_BLOCS.min(choosers.len().saturating_sub(1)) {
        let starts = (0..choosers.len()).step_by(choosers.len().div_ceil(STARTS));
        let splits = starts.map(|first| k_means(&distances, count, first));
        let Some((_, split)) = splits.min_by(|a, b| a.0.total_cmp(&b.0)) else { continue };
        let clarity = silhouette(&distances, &split);
        if clarity > best.0 {
            best = (clarity + SILHOUETTE_MARGIN, split);
        }
    }
    let players = |members: Vec<usize>| members.into_iter().map(|at| choosers[at]).collect_vec();
    best.1.into_iter().map(players).sorted_by_key(|bloc| (Reverse(bloc.len()), bloc[0])).collect()
}

/// The squared distances between the choosers, who have a column for each of their labels.
fn distances(
    columns: Columns,
    owners: &Owners,
    choosers: &[usize],
    column: impl Fn(usize, usize) -> Column,
) -> Matrix {
    let mut products = Matrix::from_fn(choosers.len(), choosers.len(), |_, _| 0.0);
    for owners in owners {
        let of_chooser = |&(player, action): &(usize, usize)| {
            Some((choosers.binary_search(&player).ok()?, column(player, action)))
        };
        let (positions, values): (Vec<usize>, Vec<Column>) =
            owners.iter().filter_map(of_chooser).unzip();
        let (cells, values) =
            (positions.iter().cartesian_product(&positions), values.iter().collect_vec());
        for ((&a, &b), product) in cells.zip(columns.cross(&values, &values, true)) {
            products[(a, b)] += f64::from(product);
        }
    }
    Matrix::from_fn(choosers.len(), choosers.len(), |a, b| {
        (products[(a, a)] + products[(b, b)] - 2.0 * products[(a, b)]).max(0.0)
    })
}

/// Lloyd's method from squared distances alone, started at `first` and the points farthest from it.
/// Returns the sum of squares within the groups, and the groups.
fn k_means(distances: &Matrix, count: usize, first: usize) -> (f64, Vec<Vec<usize>>) {
    let (points, mut groups) = (0..distances.height, vec![vec![first]]);
    while groups.len() < count {
        let gap = |&point: &usize| {
            groups.iter().map(|group| distances[(point, group[0])]).fold(f64::MAX, f64::min)
        };
        groups.push(points.clone().max_by(|a, b| gap(a).total_cmp(&gap(b))).into_iter().collect());
    }
    let mut within = f64::MAX;
    loop {
        let to_centre = |group: &Vec<usize>| {
            let mean = |point: usize| {
                group.iter().map(|&other| distances[(point, other)]).sum::<f64>()
                    / group.len() as f64
            };
            let means = points.clone().map(mean).collect_vec();
            let spread =
                group.iter().map(|&member| means[member]).sum::<f64>() / (2 * group.len()) as f64;
            means.into_iter().map(|mean| mean - spread).collect_vec()
        };
        let gaps = groups.iter().map(to_centre).collect_vec();
        let (mut next, mut total) = (vec![Vec::new(); groups.len()], 0.0);
        for point in points.clone() {
            let nearest =
                gaps.iter().position_min_by(|a, b| a[point].total_cmp(&b[point])).unwrap_or(0);
            next[nearest].push(point);
            total += gaps[nearest][point];
        }
        next.retain(|group| !group.is_empty());
        if next == groups || total.partial_cmp(&within).is_none_or(|order| order.is_ge()) {
            return (total, next);
        }
        (groups, within) = (next, total);
    }
}

/// Rousseeuw's measure of how much nearer the points are to their own group than to the next.
fn silhouette(distances: &Matrix, groups: &[Vec<usize>]) -> f64 {
    let mut total = 0.0;
    for (own, group) in
        groups.iter().enumerate().filter(|(_, group)| group.len() > 1 && groups.len() > 1)
    {
        for &point in group {
            let sum = |group: &Vec<usize>| {
                group.iter().map(|&other| distances[(point, other)].sqrt()).sum::<f64>()
            };
            let others = groups.iter().enumerate().filter(|&(at, _)| at != own);
            let outside =
                others.map(|(_, other)| sum(other) / other.len() as f64).fold(f64::MAX, f64::min);
            let inside = sum(group) / (group.len() - 1) as f64;
            total += (outside - inside) / outside.max(inside).max(f64::MIN_POSITIVE);
        }
    }
    total / distances.height as f64
}
