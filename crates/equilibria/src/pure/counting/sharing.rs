//! Shares a count among threads, in a way that does not depend on how many there are.
//!
//! The top of the search is cut into subparts, which are counted in waves. Within a wave each job
//! reads only what earlier waves have found.

use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;
use strictest_game::Action;

use super::tally::Tally;
use super::{Counts, MAX_REMEMBERED, Walk};
use crate::budget::{Budget, Exhausted};
use crate::pure::parts::Part;

const JOBS: usize = 512;
const LARGEST_WAVE: usize = 64;

/// A wave that takes this many times its share of the budget shows that the count is hopeless.
const OVERRUN: u64 = 32;

/// The way to a subpart: at each level the pivot's action, and which of the new parts to enter.
type Path = Vec<(Action, usize)>;

/// Counts many subparts of `part`, so that the walk then finds them in its memory.
pub(super) fn count_subparts(
    walk: &mut Walk,
    part: &Part,
    parallel: bool,
    budget: &mut Budget,
) -> Result<(), Exhausted> {
    let jobs = cut(walk, part, budget)?;
    let mut found = Counts::default();
    let mut waiting = &jobs[..];
    while !waiting.is_empty() {
        let size = (jobs.len() - waiting.len()).clamp(2, LARGEST_WAVE).min(waiting.len());
        let allowance =
            (budget.left() / waiting.len() as u64).saturating_mul(size as u64 * OVERRUN);
        let (wave, later) = waiting.split_at(size);
        waiting = later;
        let count = |path: &Path, budget: &mut Budget| {
            let (search, parts) = (walk.search.clone(), walk.parts.clone());
            let shared = Some(&walk.counts);
            let mut own = Walk { search, parts, counts: Counts::default(), shared, depth: 0 };
            own.search.steps = own.search.state.bytes() as u64 / 8;
            let tally: Result<Tally, _> =
                follow(&mut own, part, path, &mut |own, subpart| own.tally(subpart, budget));
            let fingerprint = follow(&mut own, part, path, &mut |_, subpart| subpart.fingerprint);
            own.search.charge(budget)?;
            // Large memories are rarely worth the time that merging them takes.
            let kept = if own.counts.len() > MAX_REMEMBERED / LARGEST_WAVE {
                Counts::default()
            } else {
                own.counts
            };
            Ok((fingerprint, tally?, kept))
        };
        let results = budget.lend(allowance, |budget| budget.spread(wave, parallel, count))?;
        for (fingerprint, tally, counts) in results {
            found.insert(fingerprint, tally);
            if walk.counts.len() + counts.len() < MAX_REMEMBERED / 2 {
                walk.counts.extend(counts);
            }
        }
    }
    // The rest of the walk must not overflow its memory, and forget these.
    if walk.counts.len() > MAX_REMEMBERED / 2 {
        walk.counts.clear();
    }
    walk.counts.extend(found);
    Ok(())
}

/// Splits the largest subpart until there are enough.
fn cut(walk: &mut Walk, part: &Part, budget: &mut Budget) -> Result<Vec<Path>, Exhausted> {
    let mut subparts = BinaryHeap::from([(usize::MAX, Path::new())]);
    let mut seen = FxHashSet::default();
    for _ in 0..4 * JOBS {
        let Some((_, path)) = subparts.pop() else { break };
        follow(walk, part, &path, &mut |walk, subpart| {
            for action in walk.search.actions(subpart.pivot).collect::<Vec<_>>() {
                walk.branch(subpart, action, |walk, split| {
                    for (position, new) in walk.parts.stack[split.parts.clone()].iter().enumerate()
                    {
                        let known = new.is_free() || walk.counts.contains_key(&new.fingerprint);
                        if !known && seen.insert(new.fingerprint) {
                            let longer = [&path[..], &[(action, position)]].concat();
                            subparts.push((walk.parts.players(new).len(), longer));
                        }
                    }
                });
            }
        });
        walk.search.charge(budget)?;
        if subparts.len() >= JOBS {
            break;
        }
    }
    let mut jobs: Vec<_> = subparts.into_iter().map(|(_, path)| path).collect();
    jobs.sort_unstable();
    Ok(jobs)
}

fn follow<T>(
    walk: &mut Walk,
    part: &Part,
    path: &[(Action, usize)],
    work: &mut dyn FnMut(&mut Walk, &Part) -> T,
) -> T {
    let Some((&(action, position), rest)) = path.split_first() else { return work(walk, part) };
    let outcome = walk.branch(part, action, |walk, split| {
        follow(walk, &walk.parts.stack[split.parts.start + position].clone(), rest, work)
    });
    outcome.expect("the path was walked before, from the same state")
}
