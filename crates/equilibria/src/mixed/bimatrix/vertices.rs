//! Visits every vertex of a face of a polytope, breadth first from the origin.

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::polytope::{Basis, Corner, Polytope, Vertex};
use crate::budget::{Budget, Exhausted};
use crate::fingerprint::{Feature, Fingerprint};

/// Bases are examined this many at a time, in parallel, and at least this many to a thread.
const BATCH: usize = 2_048;
const GRAIN: usize = 32;

/// Keeps in `found` what `inspect` makes of each vertex but the origin, adding its own steps.
/// A degenerate vertex comes once for each of its lexicographically feasible bases.
pub(super) fn for_each_vertex<T: Send>(
    polytope: &Polytope,
    face: &[usize],
    budget: &mut Budget,
    found: &mut Vec<T>,
    inspect: impl Fn(Vertex, &mut u64) -> Option<T> + Sync,
) -> Result<(), Exhausted> {
    let keys =
        (0..polytope.columns + polytope.rows).map(|v| Fingerprint::of(Feature::Nonbasic, v, 0));
    let keys = keys.collect_vec();
    let mut level = vec![(Basis::default(), Fingerprint::default())];
    // A neighbour is on the level before, this one or the next, so older ones can be forgotten.
    let mut seen: [FxHashSet<Fingerprint>; 3] = Default::default();
    seen[1].insert(Fingerprint::default());
    let batch = (BATCH * 1024 / (polytope.rows * face.len())).clamp(2, BATCH);
    while !level.is_empty() {
        let mut next_level = Vec::new();
        let [before, current, next] = &mut seen;
        for bases in level.chunks(batch) {
            let visit = |(basis, key): &(Basis, Fingerprint)| {
                let mut steps = 20 * face.len() as u64;
                let Corner::Feasible(vertex, edges) =
                    polytope.examine(face, basis, true, &mut steps)
                else {
                    unreachable!("the ratio test leads from one feasible basis to another")
                };
                let onward = edges.into_iter().filter_map(|(entering, leaving)| {
                    let mut key = *key;
                    key.remove(keys[entering]);
                    key.add(keys[leaving]);
                    (!before.contains(&key) && !current.contains(&key))
                        .then_some((entering, leaving, key))
                });
                let onward = onward.collect_vec();
                let kept = (!vertex.support.is_empty()).then(|| inspect(vertex, &mut steps));
                (kept.flatten(), onward, steps)
            };
            let visited: Vec<_> =
                bases.par_iter().with_min_len(GRAIN.min(batch / 2)).map(visit).collect();
            for ((basis, _), (kept, onward, steps)) in bases.iter().zip(visited) {
                found.extend(kept);
                budget.spend(steps)?;
                for (entering, leaving, key) in onward {
                    if next.insert(key) {
                        next_level
                            .push((exchanged(basis, [entering, leaving], polytope.columns), key));
                    }
                }
            }
        }
        level = next_level;
        before.clear();
        seen.rotate_left(1);
    }
    Ok(())
}

fn exchanged(basis: &Basis, variables: [usize; 2], columns: usize) -> Basis {
    let roomy = |list: &[usize]| {
        let mut copy = Vec::with_capacity(list.len() + 2);
        copy.extend_from_slice(list);
        copy
    };
    let mut basis = Basis { columns: roomy(&basis.columns), rows: roomy(&basis.rows) };
    for variable in variables {
        let (list, item) = match variable.checked_sub(columns) {
            Some(row) => (&mut basis.rows, row),
            None => (&mut basis.columns, variable),
        };
        match list.binary_search(&item) {
            Ok(at) => drop(list.remove(at)),
            Err(at) => list.insert(at, item),
        }
    }
    basis
}
