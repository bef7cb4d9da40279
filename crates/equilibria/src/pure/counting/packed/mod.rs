//! The counting search for a part of two-action players, with a SIMD lane for each.
//!
//! A rule there asks only for the sign of a sum of weights. So an action updates every rule's
//! bounds in a few vector operations, and sets of players are the bits of one integer.

mod exhaustive;
mod lanes;
mod layout;
mod walk;

use fearless_simd::{Level, dispatch};

use super::counts::Counts;
use super::memory::CountCaches;
use crate::budget::{Budget, Exhausted};
use crate::pure::rules::Rules;
pub(super) use layout::PackedRules;

impl PackedRules {
    /// Counts the part that was last loaded.
    pub fn counts(
        &mut self,
        rules: &Rules,
        memory: &mut CountCaches,
        budget: &mut Budget,
    ) -> Result<Counts, Exhausted> {
        let whole = self.whole;
        let mut walk = walk::PackedWalk::new(self, rules, memory, budget);
        Ok(dispatch!(Level::new(), simd => walk.count(simd, whole, 0))?.into())
    }
}
