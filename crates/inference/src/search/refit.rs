//! One move of the search: the best rule for one player, given everyone else's.
//!
//! Take the profiles that keep the other rules, and the rows that do. A good rule keeps those rows
//! and cuts those profiles. Contingency tables propose rules, and the likelihood judges the best.

use std::borrow::Cow;

use itertools::Itertools;

use super::candidates::Contingency;
use super::climb::{Climber, Goal, State};
use super::code::Code;
use super::columns::{Bits, Columns, count, remove};
use super::near::Near;
use super::objective::{Objective, global_likelihood};
use super::rule::{Kind, Rule, Shape, Vocabulary};
use super::screen::Screen;
use super::universe::{self, Universe};
use crate::model::packed::Packed;

/// How many sets of parents get a pairwise fit, and how many rules are then judged.
const FITTED_PAIRWISE: usize = 3;
const JUDGED: usize = 6;
const RECOUNTED: usize = 3;

pub struct Proposal {
    pub rule: Rule,
    /// In nats, net of the change in description length.
    pub improvement: f64,
}

/// Parents that a new rule may not have.
#[derive(Clone, Copy, PartialEq)]
pub enum Barred<'a> {
    Nobody,
    Together(&'a [usize]),
    Each(&'a [usize]),
}

pub(super) struct Evidence<'a> {
    pub rows: Cow<'a, Columns>,
    /// The rows that the rule should keep.
    pub among: Bits,
    pub objective: Objective,
    pub near: Option<Near<'a>>,
}

impl<'a> Climber<'a> {
    /// The player's best rule, if it beats the present one.
    pub fn refit(&mut self, state: &State, player: usize, barred: Barred) -> Option<Proposal> {
        let (data, current) = (self.data, &state.rules[player]);
        let free = Rule::free(data.sizes[player]);
        if data.sizes[player] == 1 {
            return None;
        }
        let universe = Universe::new(
            &data.game_with(&state.rules, player, &free),
            self.most_listed,
            &mut self.random,
            &mut self.spent,
        )?;
        let exact_by_counting =
            matches!(self.goal, Goal::Global) && data.is_complete && universe.is_counted_exactly;
        if data.is_wide()
            && !universe.is_listed
            && !exact_by_counting
            && !matches!(self.goal, Goal::Tight)
        {
            // No other player's move could be judged either.
            self.spent = self.limit;
            return None;
        }
        let evidence = self.evidence(state, player, &universe);
        let mut ranked = self.rank(state, player, &evidence, &universe.columns, barred);
        let own = ranked.iter().position(|(_, rule)| rule == current)?;

        let others = Code::without(&state.rules, player);
        let length = |rule: &Rule| {
            others.with(rule, |parent| state.rules[parent].parents.contains(&player)).length()
        };

        let mut margin = 1e-6;
        if let Some(near) = &evidence.near {
            ranked.swap(own, own.min(JUDGED));
            ranked.truncate(JUDGED + 1);
            for (merit, rule) in &mut ranked {
                let mut kept = universe.columns.all.clone();
                remove(&mut kept, &universe.columns.breaking(player, rule));
                *merit = near.likelihood(&kept) - length(rule);
                self.spent += near.size() as u64;
            }
        } else if !universe.is_listed && exact_by_counting && own > 0 {
            ranked.swap(own, own.min(RECOUNTED));
            ranked.truncate(own.min(RECOUNTED) + 1);
            for (merit, rule) in &mut ranked {
                let mut kept = evidence.among.clone();
                remove(&mut kept, &data.columns.breaking(player, rule));
                let ln_count = if rule.is_free() {
                    Some(universe.ln_count)
                } else {
                    universe::ln_count(&data.game_with(&state.rules, player, rule), &mut self.spent)
                };
                let likelihood = |ln_count| {
                    global_likelihood(
                        data.rows.len() as f64,
                        count(&kept) as f64,
                        ln_count,
                        data.ln_profiles,
                    )
                };
                *merit = ln_count
                    .filter(|ln_count| ln_count.is_finite())
                    .map_or(f64::NEG_INFINITY, likelihood)
                    - length(rule);
            }
        } else if !universe.is_listed && !current.is_free() {
            // Two equal rules differ by about this much on a sample of profiles.
            margin = evidence.objective.prices().1 * count(&evidence.among) as f64
                / (universe.profiles.len() as f64).sqrt();
        }
        let standing = ranked.iter().find(|(_, rule)| rule == current)?.0;
        let (merit, rule) =
            ranked.into_iter().reduce(|best, next| if next.0 > best.0 { next } else { best })?;
        (merit > standing + margin).then_some(Proposal { rule, improvement: merit - standing })
    }

    fn evidence(&mut self, state: &State, player: usize, universe: &Universe) -> Evidence<'a> {
        let data = self.data;
        let pairs = universe.profiles.len() * data.patterns.len();
        let compares = matches!(
            (self.goal, data.is_complete),
            (Goal::Global, false) | (Goal::Local { .. }, _)
        );
        let listed = (compares && universe.is_listed && pairs <= self.most_pairs)
            .then(|| Packed::new(data.sizes, &universe.profiles));
        self.spent += listed.as_ref().map_or(0, |_| pairs as u64 / 8);
        let (mut rows, mut among) = (Cow::Borrowed(&data.columns), data.columns.all.clone());
        let (objective, near) = match (self.goal, listed) {
            (Goal::Tight, _) => (Objective::Tight, None),
            (Goal::Clean { cost }, _) => {
                state
                    .breaking
                    .iter()
                    .enumerate()
                    .filter(|&(other, _)| other != player)
                    .for_each(|(_, breaking)| remove(&mut among, breaking));
                (Objective::Cleaned { change: cost }, None)
            }
            (Goal::Local { .. }, None) => (Objective::Noisy, None),
            (Goal::Local { flip }, Some(listed)) => {
                let near = Near::nearby(&listed, data.sizes, &data.patterns, &data.weights, flip);
                let cleaned = data.rows.iter().map(|&pattern| {
                    let mut row = universe.profiles[near.draw(pattern, &mut self.random)]
                        .iter()
                        .copied()
                        .map(Some)
                        .collect_vec();
                    // With no cell of its own behind it, the player's drawn action is no evidence.
                    row[player] = data.patterns[pattern][player].and(row[player]);
                    row
                });
                rows = Cow::Owned(Columns::new(data.sizes, cleaned));
                (
                    Objective::Cleaned {
                        change: ((1.0 - flip) / flip * (data.sizes[player] - 1) as f64).ln(),
                    },
                    Some(near),
                )
            }
            (Goal::Global, listed) => {
                let others =
                    state.breaking.iter().enumerate().filter(|&(other, _)| other != player);
                others.for_each(|(_, breaking)| remove(&mut among, breaking));
                let near = listed.map(|listed| {
                    Near::matching(&listed, data.sizes, &data.patterns, &data.weights)
                });
                for row in data.rows.iter().positions(|&pattern| {
                    near.as_ref().is_some_and(|near| !near.has_neighbour(pattern))
                }) {
                    among[row / 64] &= !(1 << (row % 64));
                }
                let (all_rows, rows) = (data.rows.len() as f64, count(&among) as f64);
                (
                    Objective::Global {
                        all_rows,
                        rows,
                        ln_universe: universe.ln_count,
                        ln_profiles: data.ln_profiles,
                    },
                    near,
                )
            }
        };
        Evidence { rows, among, objective, near }
    }

    /// Candidate rules, the present one among them, best first by gain less description length.
    pub(super) fn rank(
        &mut self,
        state: &State,
        player: usize,
        evidence: &Evidence,
        profiles: &Columns,
        barred: Barred,
    ) -> Vec<(f64, Rule)> {
        let (sizes, current) = (self.data.sizes, &state.rules[player]);
        let Vocabulary { most_parents, richest } = self.vocabulary;
        let children =
            state.rules.iter().positions(|rule| rule.parents.contains(&player)).collect_vec();
        let mut screen = Screen::new(
            sizes,
            player,
            (&evidence.rows, &evidence.among),
            profiles,
            evidence.objective.prices(),
        );
        let excluded = if let Barred::Each(excluded) = barred { excluded } else { &[] };
        let shortlist = screen.shortlist(most_parents, &children, excluded);
        self.spent += screen.work as u64 / 8 + 20_000;
        let mutual = Some(children.clone()).filter(|children| {
            excluded.is_empty()
                && children.len() <= most_parents
                && children.iter().map(|&child| sizes[child]).product::<usize>() <= 256
        });
        let sets = shortlist
            .into_iter()
            .chain(mutual)
            .chain([Vec::new()])
            .filter(|parents| Barred::Together(parents) != barred);
        let contingency = |parents: Vec<usize>| {
            let scope = parents.iter().copied().chain([player]).collect_vec();
            let tables = [
                (&*evidence.rows, &evidence.among),
                (profiles, &profiles.all),
                (&self.data.columns, &self.data.columns.all),
            ];
            Contingency::new(
                Shape::new(sizes, player, &parents),
                parents,
                tables.map(|(columns, among)| columns.table(&scope, among)),
                evidence.objective,
            )
        };
        let others = Code::without(&state.rules, player);
        let scored = |table: &Contingency, rule: Rule| {
            (
                table.gain(&rule.allowed)
                    - others.with(&rule, |parent| children.contains(&parent)).length(),
                rule,
            )
        };

        let own = contingency(current.parents.clone());
        let mut ranked = vec![
            scored(&own, current.clone()),
            scored(&contingency(Vec::new()), Rule::free(sizes[player])),
        ];
        let mut tables = Vec::new();
        for table in sets
            .chain((barred == Barred::Nobody).then(|| current.parents.clone()))
            .unique()
            .map(contingency)
        {
            if !table.parents.is_empty() {
                ranked.extend(table.agreements().map(|rule| scored(&table, rule)));
            }
            let (merit, rule) = scored(&table, table.table());
            // A pairwise rule would cost at most about half as much as the table.
            tables.extend(
                (table.parents.len() > 1).then(|| (merit + 0.5 * rule.nats, rule.clone(), table)),
            );
            // A table of one parent or none is pairwise too.
            ranked.extend(
                (richest == Kind::Table || rule.parents.len() <= 1).then_some((merit, rule)),
            );
        }
        tables.sort_by(|a, b| b.0.total_cmp(&a.0));
        ranked.extend(
            tables
                .iter()
                .take(if richest >= Kind::Polymatrix { FITTED_PAIRWISE } else { 0 })
                .map(|(_, rule, table)| scored(table, table.polymatrix(rule))),
        );
        ranked.retain(|(_, rule)| {
            rule == current || rule.kind == Kind::Free || rule.allowed.contains(&false)
        });
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        // Of rules that differ only in their kind, the cheapest is enough.
        let mut seen = rustc_hash::FxHashSet::default();
        ranked.retain(|(_, rule)| {
            seen.insert((rule.parents.clone(), rule.allowed.clone())) || rule == current
        });
        ranked
    }
}
