//! Every extreme equilibrium of a two-player game, exactly, degenerate or not.
//!
//! They are the pairs of vertices, one from each best-response polytope, whose supports are best
//! replies to each other (Avis, Rosenberg, Savani and von Stengel 2010). Only the polytope of the
//! player with fewer actions is walked whole.

mod ball;
mod bareiss;
mod edges;
mod polytope;
mod tableau;
mod vertices;

use dashu_ratio::RBig;
use itertools::Itertools;
use rayon::prelude::*;
use strictest_game::Payoff;

use crate::budget::{Budget, Exhausted};
use polytope::{Basis, Corner, Feasibility, Polytope, Vertex};
use vertices::for_each_vertex;

pub(super) struct Bimatrix {
    /// That of the player with fewer actions comes first.
    polytopes: [Polytope; 2],
    swapped: bool,
    /// See [`Polytope::betters`], of the second.
    betters: Vec<u64>,
}

pub(super) struct ExtremeEquilibrium {
    pub strategies: [Vec<RBig>; 2],
    pub quasi_strict: bool,
}

/// A vertex of the first polytope, with its only possible partner if it has few best replies.
type VertexPairing = (Vertex, Option<Vertex>);

impl Bimatrix {
    /// Each player's payoffs are row-major, with its own action as the row.
    pub fn new(payoffs: [Vec<Payoff>; 2], sizes: [usize; 2]) -> Self {
        let mut polytopes =
            [Polytope::new(&payoffs[1], sizes[0]), Polytope::new(&payoffs[0], sizes[1])];
        let swapped = sizes[1] < sizes[0];
        if swapped {
            polytopes.reverse();
        }
        Self { betters: polytopes[1].betters(), polytopes, swapped }
    }

    /// The extreme equilibria that were found, and whether that is all of them.
    pub fn enumerate(&self, budget: &mut Budget) -> (Vec<ExtremeEquilibrium>, bool) {
        let (first, start) = (&self.polytopes[0], budget.left());
        let mut candidates = Vec::new();
        let face = (0..first.columns).collect_vec();
        let walked = budget.share(0.8, |budget| {
            for_each_vertex(first, &face, budget, &mut candidates, |x, steps| {
                self.candidate(x, steps)
            })
        });
        let (mut pairs, mut degenerate) = (Vec::new(), Vec::new());
        for (x, y) in candidates.into_iter().unique_by(|(x, _)| identity(x)) {
            match y {
                Some(y) => pairs.push([x, y]),
                None => degenerate.push(x),
            }
        }
        let patience = start - budget.left();
        let matched = budget
            .share(0.8, |budget| self.match_degenerate(degenerate, patience, &mut pairs, budget));
        let mut equilibria = Vec::new();
        let solved = pairs.chunks(256).try_for_each(|pairs| {
            let solve = |pair| {
                let mut steps = 0;
                (self.solve(pair, &mut steps), steps)
            };
            let (solved, steps): (Vec<_>, Vec<_>) = match pairs.len() {
                ..8 => pairs.iter().map(solve).unzip(),
                _ => pairs.par_iter().map(solve).unzip(),
            };
            equilibria.extend(solved);
            budget.spend(steps.iter().sum())
        });
        (equilibria, walked.and(matched).and(solved).is_ok())
    }

    /// The equilibrium with these supports, if they are of one size, determine one, and leave
    /// time to solve for it.
    pub fn with_supports(
        &self,
        mut supports: [Vec<usize>; 2],
        budget: &mut Budget,
    ) -> Option<ExtremeEquilibrium> {
        if self.swapped {
            supports.reverse();
        }
        let [columns, rows] = supports;
        (columns.len() == rows.len()).then_some(())?;
        let exact_steps: u64 =
            self.polytopes.iter().map(|own| own.strategy_steps(rows.len())).sum();
        (exact_steps < budget.left()).then_some(())?;
        budget.spend(exact_steps).ok()?;
        let other = Basis { columns: rows.clone(), rows: columns.clone() };
        let (first, second) = rayon::join(
            || self.polytopes[0].exact_vertex(Basis { columns, rows }),
            || self.polytopes[1].exact_vertex(other),
        );
        let ((x, mixture), (y, reply)) = first.zip(second)?;
        Some(self.equilibrium(&[x, y], [mixture, reply]))
    }

    fn candidate(&self, x: &Vertex, steps: &mut u64) -> Option<VertexPairing> {
        let second = &self.polytopes[1];
        let is_dominated = |&played: &usize| {
            let betters = &self.betters[played * second.columns..];
            x.best_replies.iter().fold(!0, |common, &reply| common & betters[reply]) != 0
        };
        if x.support.iter().any(is_dominated) {
            return None;
        }
        if x.support.len() < x.best_replies.len() {
            return Some((x.clone(), None));
        }
        *steps += x.support.len().pow(3) as u64 / 3;
        if second.has_negative_weight(&x.best_replies, &x.support) {
            return None;
        }
        let mut y = Corner::at(Basis { columns: x.best_replies.clone(), rows: x.support.clone() });
        match second.examine(&x.best_replies, &mut y, false, steps) {
            Feasibility::Feasible => Some((x.clone(), Some(y.vertex))),
            Feasibility::Singular => Some((x.clone(), None)),
            Feasibility::Infeasible => None,
        }
    }

    /// A vertex's partners lie on the face of its best replies. Those faces are walked one by one
    /// for `patience` steps, and the rest as one larger face.
    fn match_degenerate(
        &self,
        mut waiting: Vec<Vertex>,
        patience: u64,
        pairs: &mut Vec<[Vertex; 2]>,
        budget: &mut Budget,
    ) -> Result<(), Exhausted> {
        waiting.sort_by(|a, b| a.best_replies.cmp(&b.best_replies));
        let mut done = 0;
        let one_by_one = budget.lend(patience, |budget| {
            waiting.chunk_by(|a, b| a.best_replies == b.best_replies).try_for_each(|alike| {
                pairs.extend(self.partners(alike, &alike[0].best_replies, budget)?);
                done += alike.len();
                Ok(())
            })
        });
        one_by_one.or_else(|Exhausted| {
            let rest = &waiting[done..];
            let face =
                rest.iter().flat_map(|x| &x.best_replies).copied().sorted().dedup().collect_vec();
            pairs.extend(self.partners(rest, &face, budget)?);
            Ok(())
        })
    }

    fn partners(
        &self,
        xs: &[Vertex],
        face: &[usize],
        budget: &mut Budget,
    ) -> Result<Vec<[Vertex; 2]>, Exhausted> {
        let sketch = |set: &[usize]| set.iter().fold(0u64, |bits, item| bits | 1 << (item % 64));
        let sketches =
            xs.iter().map(|x| (sketch(&x.support), sketch(&x.best_replies))).collect_vec();
        let within = |part: &[usize], whole: &[usize]| {
            part.iter().all(|item| whole.binary_search(item).is_ok())
        };
        let inspect = |y: &Vertex, steps: &mut u64| {
            *steps += xs.len() as u64 / 4;
            let (support, replies) = (sketch(&y.support), sketch(&y.best_replies));
            let likely = sketches.iter().positions(|x| (x.0 & !replies) | (support & !x.1) == 0);
            let fits = |&at: &usize| {
                within(&xs[at].support, &y.best_replies) && within(&y.support, &xs[at].best_replies)
            };
            let matches = likely.filter(fits).collect_vec();
            *steps += 200 * matches.len() as u64;
            (!matches.is_empty()).then(|| (y.clone(), matches))
        };
        let mut found = Vec::new();
        for_each_vertex(&self.polytopes[1], face, budget, &mut found, inspect)?;
        let distinct = found.into_iter().unique_by(|(y, _)| identity(y));
        Ok(distinct
            .flat_map(|(y, matches)| matches.into_iter().map(move |at| [xs[at].clone(), y.clone()]))
            .collect())
    }

    fn solve(&self, pair: &[Vertex; 2], steps: &mut u64) -> ExtremeEquilibrium {
        let strategy = |side: usize| self.polytopes[side].strategy(&pair[side].basis, steps);
        self.equilibrium(pair, [0, 1].map(strategy))
    }

    fn equilibrium(
        &self,
        [x, y]: &[Vertex; 2],
        mut strategies: [Vec<RBig>; 2],
    ) -> ExtremeEquilibrium {
        if self.swapped {
            strategies.reverse();
        }
        ExtremeEquilibrium {
            strategies,
            quasi_strict: x.support == y.best_replies && y.support == x.best_replies,
        }
    }
}

fn identity(vertex: &Vertex) -> (Vec<usize>, Vec<usize>) {
    (vertex.support.clone(), vertex.best_replies.clone())
}
