//! Branches on a player, propagates, splits what is left into pieces, and remembers their counts.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16};

use super::exhaustive;
use super::lanes::{LaneSet, LaneWords, Set, WIDTH, holds, lane, mask_of, prepend};
use super::layout::{PackedPart, PackedRules, SmallCounts};
use crate::budget::{Budget, Exhausted};
use crate::fingerprint::Fingerprint;
use crate::pure::counting::memory::{CountCaches, remember};
use crate::pure::rules::Rules;
use crate::pure::standing::UNDECIDED_PRESSURE;

const MAX_BLOCKS: usize = Set::BITS as usize / WIDTH;

pub(super) struct PackedWalk<'w, 's> {
    packed: &'w mut PackedRules,
    rules: &'w Rules<'w>,
    memory: &'w mut CountCaches<'s>,
    budget: &'w mut Budget,
    /// The players who are known to have ties, or may have.
    indecisive: Set,
}

impl<'w, 's> PackedWalk<'w, 's> {
    pub fn new(
        packed: &'w mut PackedRules,
        rules: &'w Rules<'w>,
        memory: &'w mut CountCaches<'s>,
        budget: &'w mut Budget,
    ) -> Self {
        Self { packed, rules, memory, budget, indecisive: 0 }
    }

    #[inline(always)]
    fn slacks(&self, depth: usize) -> [&[LaneWords]; 2] {
        let blocks = self.packed.blocks;
        let (first, second) =
            self.packed.slacks[2 * depth * blocks..][..2 * blocks].split_at(blocks);
        [first, second]
    }

    #[inline(never)]
    pub fn count<S: Simd>(
        &mut self,
        simd: S,
        piece: PackedPart,
        depth: usize,
    ) -> Result<SmallCounts, Exhausted> {
        simd.vectorize(
            #[inline(always)]
            || {
                let (blocks, rules) = (self.packed.blocks, u64::from(piece.rules.count_ones()));
                if piece.waiting.count_ones() as usize <= exhaustive::MAX_PLAYERS {
                    self.budget.spend(15 + 3 * rules)?;
                    let slacks = &self.packed.slacks[2 * depth * blocks..];
                    return Ok(exhaustive::count(simd, self.packed, piece, slacks));
                }
                self.budget.spend(100 + 8 * rules)?;
                let fingerprint = self.fingerprint(piece, depth);
                if let Some(known) = self.memory.get(&fingerprint) {
                    return Ok(known.into());
                }
                let (pivot, mut sum) =
                    (1 << self.pivot(simd, piece, depth), SmallCounts::default());
                for plays in [[pivot, 0], [0, pivot]] {
                    if let Some(rest) = self.propagate(simd, piece, plays, depth) {
                        let counts = self.count_pieces(simd, rest, depth + 1)?;
                        sum = SmallCounts {
                            all: sum.all + counts.all,
                            strict: sum.strict + counts.strict,
                        };
                    }
                }
                remember(&mut self.memory.own, fingerprint, &sum.into());
                Ok(sum)
            },
        )
    }

    /// Given who is waiting, one slack of a rule fixes the other.
    #[inline(always)]
    fn fingerprint(&self, piece: PackedPart, depth: usize) -> Fingerprint {
        let (members, [slacks, _]) = (&self.packed.members, self.slacks(depth));
        let mut sum = 0u128;
        for (set, kind) in [
            (piece.rules & piece.waiting, 1),
            (piece.rules & !piece.waiting & piece.seconds, 2),
            (piece.rules & !piece.waiting & !piece.seconds, 3),
        ] {
            for owner in LaneSet(set) {
                let value = u64::from(lane(slacks, owner) as u32) << 3 | kind;
                sum = sum.wrapping_add(members[owner].key.wrapping_mul(value.into()));
            }
        }
        LaneSet(piece.waiting & !piece.rules)
            .fold(sum, |sum, at| sum.wrapping_add(members[at].key << 2))
            .into()
    }

    /// The player with the most sway over the rules that are nearest to failing.
    #[inline(always)]
    fn pivot<S: Simd>(&self, simd: S, piece: PackedPart, depth: usize) -> usize {
        let (blocks, [first, second]) = (self.packed.blocks, self.slacks(depth));
        let mut pressures = [0f32; Set::BITS as usize];
        for (block, pressures) in
            pressures.as_chunks_mut::<WIDTH>().0.iter_mut().enumerate().take(blocks)
        {
            let [first, second]: [f32x16<S>; 2] =
                [first[block].load(simd).to_float(), second[block].load(simd).to_float()];
            let waiting = mask_of(simd, piece.waiting, block);
            let own = mask_of(simd, piece.seconds, block).select(second, first);
            let room = waiting.select(first.min(second), own);
            let span = first + second;
            let pressure = (span - room) / ((span + 1.0) * (room + 1.0));
            waiting.select(pressure * UNDECIDED_PRESSURE, pressure).store_slice(pressures);
        }
        let (mut owners, mut count) = ([0u8; Set::BITS as usize], 0);
        for owner in LaneSet(piece.rules) {
            owners[count] = owner as u8;
            count += 1;
        }
        let (mut best, mut pivot) = (-1.0, 0);
        for block in (0..blocks).take_while(|block| piece.waiting >> (WIDTH * block) != 0) {
            let mut scores = f32x16::splat(simd, 0.0);
            for owner in owners[..count].iter().map(|&owner| usize::from(owner)) {
                let sways: f32x16<S> =
                    self.packed.sways[owner * blocks + block].load(simd).to_float();
                scores += sways * pressures[owner];
            }
            let scores =
                mask_of(simd, piece.waiting, block).select(scores, f32x16::splat(simd, -1.0));
            let highest = scores.reduce_max();
            let at = WIDTH * block + scores.simd_eq(highest).to_bitmask().trailing_zeros() as usize;
            (best, pivot) = if highest > best { (highest, at) } else { (best, pivot) };
        }
        pivot
    }

    /// Plays each action for its set of players, and all that follows, one depth further down.
    #[inline(always)]
    fn propagate<S: Simd>(
        &mut self,
        simd: S,
        mut piece: PackedPart,
        mut plays: [Set; 2],
        depth: usize,
    ) -> Option<PackedPart> {
        let PackedRules { members, effects, sways, alarms, slacks, blocks, .. } = &mut *self.packed;
        let (blocks, zero) = ((*blocks).min(MAX_BLOCKS), i32x16::splat(simd, 0));
        let (before, after) = slacks[2 * depth * blocks..][..4 * blocks].split_at_mut(2 * blocks);
        after.iter_mut().zip(before).for_each(|(copy, block)| copy.store(block.load(simd)));
        let (first, second) = after.split_at_mut(blocks);
        loop {
            let acting = plays[0] | plays[1];
            if acting == 0 {
                return Some(piece);
            }
            (plays[0] & plays[1] == 0).then_some(())?;
            piece.waiting &= !acting;
            piece.seconds |= plays[1];
            let mut changed = acting;
            for player in LaneSet(acting) {
                changed |= members[player].children;
                let flip = i32::from(holds(plays[1], player)) - 1;
                for (block, effects) in effects[player * blocks..][..blocks].iter().enumerate() {
                    let effects = (effects.load(simd) ^ flip) - flip;
                    let slacks = [first[block].load(simd), second[block].load(simd)];
                    first[block].store(slacks[0] - effects.max(zero));
                    second[block].store(slacks[1] + effects.min(zero));
                }
            }
            let ([mut first_fails, mut second_fails], mut alarmed) = ([0; 2], 0);
            for block in (0..blocks).rev() {
                let (first, second) = (first[block].load(simd), second[block].load(simd));
                prepend(&mut first_fails, first.simd_lt(zero));
                prepend(&mut second_fails, second.simd_lt(zero));
                let own = mask_of(simd, piece.seconds, block).select(second, first);
                prepend(&mut alarmed, own.simd_lt(alarms[block].load(simd)));
            }
            let acted = piece.rules & !piece.waiting;
            (acted & (piece.seconds & second_fails | !piece.seconds & first_fails) == 0)
                .then_some(())?;
            plays = [second_fails & piece.rules, first_fails & piece.rules];
            for owner in LaneSet(acted & changed & alarmed) {
                let is_second = holds(piece.seconds, owner);
                let slack = lane(if is_second { second } else { first }, owner);
                let mut needed = 0;
                for sways in sways[owner * blocks..][..blocks].iter().rev() {
                    prepend(&mut needed, sways.load(simd).simd_gt(slack));
                }
                let seconds = members[owner].allies ^ Set::from(is_second).wrapping_sub(1);
                plays = [plays[0] | needed & !seconds, plays[1] | needed & seconds];
            }
            plays = [plays[0] & piece.waiting, plays[1] & piece.waiting];
        }
    }

    /// Drops the rules that can no longer fail, and tells whether they all hold strictly.
    #[inline(always)]
    fn drop_met_rules<S: Simd>(&self, simd: S, piece: &mut PackedPart, depth: usize) -> bool {
        let ([first, second], zero) = (self.slacks(depth), i32x16::splat(simd, 0));
        let (mut strict, mut safe, mut level) = (0, 0, 0);
        for (block, (first, second)) in first.iter().zip(second).enumerate().rev() {
            let (first, second) = (first.load(simd), second.load(simd));
            let rival = mask_of(simd, piece.seconds, block).select(first, second);
            prepend(&mut strict, rival.simd_lt(zero));
            prepend(&mut safe, rival.simd_le(zero));
            prepend(&mut level, (first | second).simd_eq(zero));
        }
        let tied = if self.packed.ties { level } else { level | safe & !piece.waiting };
        let is_strict = piece.rules & tied == 0;
        piece.rules &= !(strict | tied);
        is_strict
    }

    /// Drops the players on whom no rule depends, if they always have one best reply.
    #[inline(always)]
    fn drop_followers(&mut self, piece: &mut PackedPart) {
        let members = &self.packed.members;
        loop {
            let mut followers = 0;
            for player in LaneSet(piece.waiting & piece.rules & !self.indecisive) {
                if members[player].children & piece.rules == 0 {
                    let decisive = self.rules.is_decisive(members[player].player);
                    *(if decisive { &mut followers } else { &mut self.indecisive }) |= 1 << player;
                }
            }
            if followers == 0 {
                return;
            }
            (piece.waiting, piece.rules) = (piece.waiting & !followers, piece.rules & !followers);
        }
    }

    /// Takes out of `rest` the piece that holds its first player.
    #[inline(always)]
    fn detach(&self, rest: &mut PackedPart) -> PackedPart {
        let members = &self.packed.members;
        let mut piece = PackedPart { waiting: 0, rules: 0, seconds: rest.seconds };
        let mut reached = rest.waiting & rest.waiting.wrapping_neg();
        while reached != 0 {
            piece.waiting |= reached;
            if piece.waiting == rest.waiting {
                return std::mem::take(rest);
            }
            let rules = LaneSet(reached).fold(reached, |set, at| set | members[at].children);
            let rules = rules & rest.rules & !piece.rules;
            piece.rules |= rules;
            reached = LaneSet(rules).fold(rules, |set, at| set | members[at].parents);
            reached &= rest.waiting & !piece.waiting;
        }
        (rest.waiting, rest.rules) = (rest.waiting & !piece.waiting, rest.rules & !piece.rules);
        piece
    }

    #[inline(always)]
    fn count_pieces<S: Simd>(
        &mut self,
        simd: S,
        mut rest: PackedPart,
        depth: usize,
    ) -> Result<SmallCounts, Exhausted> {
        let strict = self.drop_met_rules(simd, &mut rest, depth);
        let mut product = SmallCounts { all: 1, strict: strict.into() };
        let is_few =
            |piece: &PackedPart| piece.waiting.count_ones() as usize <= exhaustive::MAX_PLAYERS;
        if !is_few(&rest) {
            self.drop_followers(&mut rest);
        }
        while rest.waiting != 0 && product.all != 0 {
            let piece =
                if is_few(&rest) { std::mem::take(&mut rest) } else { self.detach(&mut rest) };
            let counts = match piece.rules {
                0 => SmallCounts {
                    all: 1 << piece.waiting.count_ones(),
                    strict: 1 << piece.waiting.count_ones(),
                },
                _ => self.count(simd, piece, depth)?,
            };
            product = SmallCounts {
                all: product.all * counts.all,
                strict: product.strict * counts.strict,
            };
        }
        Ok(product)
    }
}
