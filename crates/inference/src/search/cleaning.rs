//! The rows with the noise taken out, as far as a rough game can tell.

use itertools::Itertools;
use rand::RngExt;
use strictest_base::Action;

use super::climber::{ClimbGoal, Climber, RuleSet};
use super::columns::{BitColumns, Bits};
use super::near::Near;
use super::universe::Universe;
use crate::model::packed::{Packed, ones};

/// Rows are cleaned once a round, which affords a longer list than a move has.
const MOST_LISTED: usize = 16_384;
/// How many random rows show what noise looks like.
const NOISE_ROWS: usize = 4096;
/// Rows that break the same rules, or as many, are kept if noise would give this many times fewer.
const EXCESS: f64 = 2.0;
/// So many rows may break the same rules by chance.
const COINCIDENCES: usize = 2;

impl Climber<'_> {
    /// `None` if no row is left, or the equilibria are too many to compare with each row.
    pub fn cleaned_rows(&mut self, set: &RuleSet) -> Option<Vec<Vec<Option<Action>>>> {
        let rows = match self.goal {
            ClimbGoal::Local { flip } => self.equilibria_behind_rows(set, flip)?,
            _ => self.rows_unlike_noise(set),
        };
        (!rows.is_empty()).then_some(rows)
    }

    /// The rows that break no rule, and those that break rules unlike noise does. The latter are often
    /// equilibria that several wrong rules agree in cutting, which no change to one rule wins back.
    fn rows_unlike_noise(&mut self, set: &RuleSet) -> Vec<Vec<Option<Action>>> {
        let data = self.data;
        let scrambled = data.rows.iter().cycle().take(NOISE_ROWS).map(|&pattern| {
            let cells = data.patterns[pattern].iter().zip(data.sizes);
            cells
                .map(|(cell, &size)| cell.map(|_| self.random.random_range(0..size as Action)))
                .collect_vec()
        });
        let noise = BitColumns::new(data.sizes, scrambled.collect_vec().iter());
        let by_noise =
            set.rules.iter().enumerate().map(|(player, rule)| noise.breaking(player, rule));
        let (in_noise, in_rows) = (
            rules_broken(&by_noise.collect_vec(), NOISE_ROWS),
            rules_broken(&set.breaking, data.rows.len()),
        );
        let noise_rows = in_rows.iter().filter(|broken| !broken.is_empty()).count() as f64;
        let typical = in_rows.iter().map(Vec::len).sum::<usize>() as f64 / noise_rows.max(1.0);
        let exceeds = |seen: usize, by_chance: Option<&usize>| {
            seen as f64
                > EXCESS * noise_rows * by_chance.copied().unwrap_or(0) as f64 / NOISE_ROWS as f64
        };
        let [by_number, noise_by_number] =
            [&in_rows, &in_noise].map(|rows| rows.iter().map(Vec::len).counts());
        let [by_rules, noise_by_rules] = [&in_rows, &in_noise].map(|rows| rows.iter().counts());
        let is_kept = |broken: &Vec<usize>| {
            let number = broken.len();
            number == 0
                || (number as f64) < typical
                    && exceeds(by_number[&number], noise_by_number.get(&number))
                || exceeds(
                    by_rules[broken].saturating_sub(COINCIDENCES),
                    noise_by_rules.get(broken),
                )
        };
        let kept = data.rows.iter().zip(&in_rows).filter(|(_, broken)| is_kept(broken));
        kept.map(|(&pattern, _)| data.patterns[pattern].to_vec()).collect()
    }

    fn equilibria_behind_rows(
        &mut self,
        set: &RuleSet,
        flip: f64,
    ) -> Option<Vec<Vec<Option<Action>>>> {
        let data = self.data;
        let equilibria =
            Universe::new(&data.game(&set.rules), MOST_LISTED, &mut self.random, &mut self.spent)
                .filter(|universe| universe.is_listed)?;
        let listed = Packed::new(data.sizes, &equilibria.profiles);
        let near = Near::nearby(&listed, data, flip);
        let behind = |&pattern: &usize| {
            equilibria.profiles[near.draw(pattern, &mut self.random)]
                .iter()
                .copied()
                .map(Some)
                .collect()
        };
        Some(data.rows.iter().map(behind).collect())
    }
}

/// The players whose rules each row breaks.
fn rules_broken(breaking: &[Bits], rows: usize) -> Vec<Vec<usize>> {
    let mut broken = vec![Vec::new(); rows];
    for (player, bits) in breaking.iter().enumerate() {
        ones(bits.iter().copied()).for_each(|row| broken[row].push(player));
    }
    broken
}
