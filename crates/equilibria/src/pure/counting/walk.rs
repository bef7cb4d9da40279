//! The depth-first count of one part.

use strictest_game::Action;

use super::counts::Counts;
use super::memory::{CountCache, CountCaches, remember};
use super::packed::PackedRules;
use crate::budget::{Budget, Exhausted};
use crate::pure::parts::{Part, Parts, Split};
use crate::pure::search::Search;

/// Deeper searches would overflow a thread's stack, and would not finish anyway.
const MAX_DEPTH: usize = 1_000;

/// One thread's depth-first count.
pub(super) struct Walk<'r, 's> {
    pub search: Search<'r>,
    pub parts: Parts,
    pub memory: CountCaches<'s>,
    pub packed: Option<PackedRules>,
    depth: usize,
}

impl<'r, 's> Walk<'r, 's> {
    pub fn new(search: Search<'r>, parts: Parts, shared: Option<&'s CountCache>) -> Self {
        let memory = CountCaches { own: CountCache::default(), shared };
        Self { search, parts, memory, packed: Some(PackedRules::default()), depth: 0 }
    }

    pub fn counts(&mut self, part: &Part, budget: &mut Budget) -> Result<Counts, Exhausted> {
        if part.is_free() {
            return Ok(Counts::of(self.search.state.choices[part.pivot], true));
        }
        if let Some(counts) = self.memory.get(&part.fingerprint) {
            return Ok(counts.clone());
        }
        if let Some(packed) = &mut self.packed
            && packed.load(&mut self.search, &self.parts, part)
        {
            let counts = packed.counts(self.search.rules, &mut self.memory, budget)?;
            remember(&mut self.memory.own, part.fingerprint, &counts);
            return Ok(counts);
        }
        if self.depth >= MAX_DEPTH {
            return Err(Exhausted);
        }
        let mut sum = Counts::ZERO;
        let mut from = 0;
        while let Some(action) = self.search.next_action(part.pivot, from) {
            from = action + 1;
            sum.add(&self.count_branch(part, action, budget)?);
        }
        self.search.steps += 40;
        remember(&mut self.memory.own, part.fingerprint, &sum);
        Ok(sum)
    }

    /// The part's count when its pivot plays `action`.
    #[inline]
    pub fn count_branch(
        &mut self,
        part: &Part,
        action: Action,
        budget: &mut Budget,
    ) -> Result<Counts, Exhausted> {
        self.search.charge(budget)?;
        let counts = self.branch(part, action, |walk, split| {
            let mut product = Counts::of(1, split.strict);
            for at in split.parts.clone() {
                product.multiply(&walk.counts(&walk.parts.stack[at].clone(), budget)?);
                if product.is_zero() {
                    break;
                }
            }
            Ok(product)
        });
        counts.unwrap_or(Ok(Counts::ZERO))
    }

    /// Runs `work` on what is left of the part when its pivot plays `action`, unless that fails.
    #[inline]
    pub fn branch<T>(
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
