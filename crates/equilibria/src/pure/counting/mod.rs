//! Exact counts of pure equilibria, and exactly uniform samples.
//!
//! The search splits what is left into independent parts and remembers each part's count (Bacchus,
//! Dalmao and Pitassi 2003). Parts that are long and thin go to variable elimination instead, and
//! small parts of two-action players to a vectorised form of the same search.

mod elimination;
mod packed;
mod plan;
mod sampling;
mod sharing;
pub(crate) mod tally;

use dashu_int::UBig;
use rustc_hash::FxHashMap;
use strictest_game::Action;

use super::parts::{Part, Parts, Split};
use super::search::Search;
use crate::budget::{Budget, Exhausted};
use crate::fingerprint::Fingerprint;
use packed::Packed;
use plan::Plan;
use tally::Tally;

/// Just under a doubling of the hash table, which then takes 68 MB.
const MAX_REMEMBERED: usize = 900_000;

/// Deeper searches would overflow a thread's stack, and would not finish anyway.
const MAX_DEPTH: usize = 1_000;

/// A search this short is cheaper than planning an elimination.
const STEPS_BEFORE_PLANNING: u64 = 30_000;

/// A search this short is cheaper than sharing it among threads.
const STEPS_BEFORE_SHARING: u64 = 1_000_000;

type Counts = FxHashMap<Fingerprint, Tally>;

/// Counts and samples one game's equilibria exactly. What it learns serves its later calls.
pub struct Counter<'r> {
    /// `None` if the game plainly has no equilibrium.
    walk: Option<Walk<'r, 'static>>,
    eliminated: Counts,
    parallel: bool,
}

impl<'r> Counter<'r> {
    pub(super) fn new(root: Option<Search<'r>>, ties: bool, parallel: bool) -> Self {
        let walk = root.map(|search| {
            let parts = Parts::new(&search, ties);
            Walk::new(search, parts, None)
        });
        Self { walk, eliminated: Counts::default(), parallel }
    }

    /// The number of equilibria that agree with `given`, which may be empty.
    pub fn count(
        &mut self,
        given: &[Option<Action>],
        budget: &mut Budget,
    ) -> Result<UBig, Exhausted> {
        Ok(self.tally(given, budget)?.all)
    }

    pub(super) fn tally(
        &mut self,
        given: &[Option<Action>],
        budget: &mut Budget,
    ) -> Result<Tally, Exhausted> {
        let tally = self.with_given(given, |counter, split| counter.tally_split(split, budget));
        tally.unwrap_or(Ok(Tally::ZERO))
    }

    /// Runs `work` on the parts that are left once `given` is played, unless that fails.
    fn with_given<T>(
        &mut self,
        given: &[Option<Action>],
        work: impl FnOnce(&mut Top<'_, 'r>, &Split) -> T,
    ) -> Option<T> {
        let walk = self.walk.as_mut()?;
        walk.search.undo(0);
        walk.parts.stack.clear();
        walk.search.play_given(given).then(|| {
            let split = walk.parts.split(&mut walk.search, &walk.parts.whole());
            work(
                &mut Top { walk, eliminated: &mut self.eliminated, parallel: self.parallel },
                &split,
            )
        })
    }
}

/// Chooses a method for each of the parts that a game first falls into.
struct Top<'c, 'r> {
    walk: &'c mut Walk<'r, 'static>,
    eliminated: &'c mut Counts,
    parallel: bool,
}

impl Top<'_, '_> {
    fn tally_split(&mut self, split: &Split, budget: &mut Budget) -> Result<Tally, Exhausted> {
        let mut product = Tally::of(1, split.strict);
        for at in split.parts.clone() {
            product.multiply(&self.tally_part(&self.walk.parts.stack[at].clone(), budget)?);
            if product.is_zero() {
                break;
            }
        }
        Ok(product)
    }

    fn tally_part(&mut self, part: &Part, budget: &mut Budget) -> Result<Tally, Exhausted> {
        if let Some(tally) = self.eliminated.get(&part.fingerprint) {
            return Ok(tally.clone());
        }
        let walk = &mut *self.walk;
        if let Ok(tally) = budget.lend(STEPS_BEFORE_PLANNING, |budget| walk.tally(part, budget)) {
            return Ok(tally);
        }
        let plan = Plan::new(&walk.search, &walk.parts, part, budget)?;
        let Some(plan) = plan.filter(|plan| plan.steps <= budget.left()) else {
            return self.search(part, budget);
        };
        // The plan's cost is known, but propagation may make the search far cheaper.
        let trial = (plan.steps / 4).min(budget.left() - plan.steps);
        if let Ok(tally) = budget.lend(trial, |budget| self.search(part, budget)) {
            return Ok(tally);
        }
        let tally = elimination::tally(&plan, &mut self.walk.search, budget)?;
        remember(self.eliminated, part.fingerprint, &tally);
        Ok(tally)
    }

    fn search(&mut self, part: &Part, budget: &mut Budget) -> Result<Tally, Exhausted> {
        let walk = &mut *self.walk;
        budget.lend(STEPS_BEFORE_SHARING, |budget| walk.tally(part, budget)).or_else(|Exhausted| {
            sharing::count_subparts(walk, part, self.parallel, budget)?;
            // Only this walk's own splits lead to the subparts that were counted.
            let packed = walk.packed.take();
            let tally = walk.tally(part, budget);
            walk.packed = packed;
            tally
        })
    }
}

/// One thread's depth-first count.
struct Walk<'r, 's> {
    search: Search<'r>,
    parts: Parts,
    memory: Memory<'s>,
    packed: Option<Packed>,
    depth: usize,
}

/// The counts of parts: a thread's own, and those that all threads may read.
struct Memory<'s> {
    own: Counts,
    shared: Option<&'s Counts>,
}

impl Memory<'_> {
    #[inline]
    fn get(&self, fingerprint: &Fingerprint) -> Option<&Tally> {
        self.own.get(fingerprint).or_else(|| self.shared?.get(fingerprint))
    }
}

impl<'r, 's> Walk<'r, 's> {
    fn new(search: Search<'r>, parts: Parts, shared: Option<&'s Counts>) -> Self {
        let memory = Memory { own: Counts::default(), shared };
        Self { search, parts, memory, packed: Some(Packed::default()), depth: 0 }
    }

    fn tally(&mut self, part: &Part, budget: &mut Budget) -> Result<Tally, Exhausted> {
        if part.is_free() {
            return Ok(Tally::of(self.search.state.choices[part.pivot], true));
        }
        if let Some(tally) = self.memory.get(&part.fingerprint) {
            return Ok(tally.clone());
        }
        if let Some(packed) = &mut self.packed
            && packed.load(&mut self.search, &self.parts, part)
        {
            let tally = packed.tally(self.search.rules, &mut self.memory, budget)?;
            remember(&mut self.memory.own, part.fingerprint, &tally);
            return Ok(tally);
        }
        if self.depth >= MAX_DEPTH {
            return Err(Exhausted);
        }
        let mut sum = Tally::ZERO;
        let mut from = 0;
        while let Some(action) = self.search.next_action(part.pivot, from) {
            from = action + 1;
            sum.add(&self.tally_branch(part, action, budget)?);
        }
        self.search.steps += 40;
        remember(&mut self.memory.own, part.fingerprint, &sum);
        Ok(sum)
    }

    /// The part's count when its pivot plays `action`.
    #[inline]
    fn tally_branch(
        &mut self,
        part: &Part,
        action: Action,
        budget: &mut Budget,
    ) -> Result<Tally, Exhausted> {
        self.search.charge(budget)?;
        let tally = self.branch(part, action, |walk, split| {
            let mut product = Tally::of(1, split.strict);
            for at in split.parts.clone() {
                product.multiply(&walk.tally(&walk.parts.stack[at].clone(), budget)?);
                if product.is_zero() {
                    break;
                }
            }
            Ok(product)
        });
        tally.unwrap_or(Ok(Tally::ZERO))
    }

    /// Runs `work` on what is left of the part when its pivot plays `action`, unless that fails.
    #[inline]
    fn branch<T>(
        &mut self,
        part: &Part,
        action: Action,
        work: impl FnOnce(&mut Self, &Split) -> T,
    ) -> Option<T> {
        let (mark, height) = (self.search.trail.len(), self.parts.stack.len());
        self.depth += 1;
        let outcome = self.search.play(part.pivot, action).then(|| {
            let split = self.parts.split(&mut self.search, part);
            work(self, &split)
        });
        self.depth -= 1;
        self.parts.stack.truncate(height);
        self.search.undo(mark);
        outcome
    }
}

fn remember(counts: &mut Counts, fingerprint: Fingerprint, tally: &Tally) {
    if counts.len() >= MAX_REMEMBERED {
        counts.clear();
    }
    counts.insert(fingerprint, tally.clone());
}
