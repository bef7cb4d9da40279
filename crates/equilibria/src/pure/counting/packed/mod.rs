//! The counting search for a part of two-action players, with a SIMD lane for each.
//!
//! A rule there asks only for the sign of a sum of weights. So an action updates every rule's
//! bounds in a few vector operations, and sets of players are the bits of one integer.

mod exhaustive;
mod lanes;
mod walk;

use fearless_simd::{Level, dispatch};

use super::Memory;
use super::tally::Tally;
use crate::budget::{Budget, Exhausted};
use crate::fingerprint::{Feature, Fingerprint};
use crate::pure::parts::{Part, Parts};
use crate::pure::rules::Rules;
use crate::pure::search::Search;
use lanes::{Block, Set, WIDTH, lane_mut};

/// One short of a set's bits, so that every count fits 128 bits too.
const MAX_LANES: usize = 127;

/// Packing a part of fewer players costs more than it saves.
const MIN_PLAYERS: usize = 6;

/// Players who have yet to act, and the open rules among them.
#[derive(Clone, Copy, Default)]
struct Piece {
    waiting: Set,
    /// By their owners, who may have acted.
    rules: Set,
    /// Those who play their second action, of all who have acted.
    seconds: Set,
}

#[derive(Clone, Copy)]
struct Member {
    player: usize,
    parents: Set,
    /// The parents whose second action favours this player's second.
    allies: Set,
    children: Set,
    key: u128,
}

/// A part whose *lanes* are its players, and the other owners of its rules.
#[derive(Default)]
pub(super) struct Packed {
    members: Vec<Member>,
    whole: Piece,
    ties: bool,
    /// The blocks in a row of lanes.
    blocks: usize,
    /// A row for each parent: how much its second action raises each owner's lead of its second.
    effects: Vec<Block>,
    /// A row for each owner: the size of each parent's effect.
    sways: Vec<Block>,
    /// Each owner's largest sway.
    alarms: Vec<Block>,
    /// For each depth a row for each action: the most that it can still lead by.
    slacks: Vec<Block>,
    /// Each player's lane, where it has one.
    lanes: Vec<u8>,
}

impl Packed {
    /// False if the part does not suit.
    pub fn load(&mut self, search: &mut Search, parts: &Parts, part: &Part) -> bool {
        let (players, owners, rules) = (parts.players(part), parts.rules(part), search.rules);
        let acted = || owners.iter().filter(|&&owner| search.has_acted(owner as usize));
        if !(MIN_PLAYERS..=MAX_LANES).contains(&players.len())
            || !owners.iter().all(|&owner| rules.rules[owner as usize].is_small_threshold)
            || players.len() + acted().count() > MAX_LANES
        {
            return false;
        }
        self.members.clear();
        self.members.extend(players.iter().chain(acted()).map(|&player| Member {
            player: player as usize,
            parents: 0,
            allies: 0,
            children: 0,
            key: Fingerprint::of(Feature::Lane, player as usize, 0).into(),
        }));
        // Then the choice among equal pivots does not depend on how the part was reached.
        self.members[..players.len()].sort_unstable_by_key(|member| member.player);
        self.lanes.resize(rules.players(), 0);
        self.members.iter().zip(0..).for_each(|(member, lane)| self.lanes[member.player] = lane);
        let (count, blocks) = (self.members.len(), self.members.len().div_ceil(WIDTH));
        for (table, rows) in [
            (&mut self.effects, players.len()),
            (&mut self.sways, count),
            (&mut self.alarms, 1),
            (&mut self.slacks, 2 * players.len() + 2),
        ] {
            table.clear();
            table.resize(rows * blocks, Block::default());
        }
        (self.blocks, self.ties) = (blocks, parts.ties);
        self.whole = Piece { waiting: (1 << players.len()) - 1, ..Piece::default() };
        owners.iter().for_each(|&owner| self.load_rule(search, owner as usize));
        search.steps += (100 + count * (10 + blocks)) as u64;
        true
    }

    fn load_rule(&mut self, search: &Search, owner: usize) {
        let (rules, lane, blocks) = (search.rules, usize::from(self.lanes[owner]), self.blocks);
        self.whole.rules |= 1 << lane;
        self.whole.seconds |= Set::from(search.state.profile[owner] == 1) << lane;
        let leads = [0, 1].map(|action| rules.leads_of(owner, action).start);
        for (action, lead) in leads.into_iter().enumerate() {
            *lane_mut(&mut self.slacks[action * blocks..], lane) = search.state.slack[lead] as i32;
        }
        for shortfall in rules.leads.shortfalls(&rules.leads.all[leads[1]]) {
            if search.has_acted(shortfall.parent as usize) {
                continue;
            }
            let parent = usize::from(self.lanes[shortfall.parent as usize]);
            let (sway, is_ally) = (shortfall.amount as i32, shortfall.action == 0);
            *lane_mut(&mut self.effects[parent * blocks..], lane) =
                if is_ally { sway } else { -sway };
            *lane_mut(&mut self.sways[lane * blocks..], parent) = sway;
            let alarm = lane_mut(&mut self.alarms, lane);
            *alarm = sway.max(*alarm);
            self.members[lane].parents |= 1 << parent;
            self.members[lane].allies |= Set::from(is_ally) << parent;
            self.members[parent].children |= 1 << lane;
        }
    }

    /// Counts the part that was last loaded.
    pub fn tally(
        &mut self,
        rules: &Rules,
        memory: &mut Memory,
        budget: &mut Budget,
    ) -> Result<Tally, Exhausted> {
        let whole = self.whole;
        let mut walk = walk::Walk::new(self, rules, memory, budget);
        Ok(dispatch!(Level::new(), simd => walk.count(simd, whole, 0))?.into())
    }
}

/// The numbers of equilibria, and of strict ones.
#[derive(Clone, Copy, Default)]
struct Counts {
    all: u128,
    strict: u128,
}

impl From<Counts> for Tally {
    fn from(Counts { all, strict }: Counts) -> Self {
        Self { all: all.into(), strict: strict.into() }
    }
}

impl From<&Tally> for Counts {
    fn from(tally: &Tally) -> Self {
        let narrow = |count| u128::try_from(count).expect("it was widened from 128 bits");
        Self { all: narrow(&tally.all), strict: narrow(&tally.strict) }
    }
}
