//! Chooses the edges, the discounts and the hidden causes, a little of each in every pass.
//!
//! Edges come first, so that a leader whom everyone follows is not taken for a hidden cause. An edge that
//! only stood for such a cause fails its test once the cause is there, and the reverse.

use std::collections::BTreeMap;

use itertools::Itertools;
use rayon::prelude::*;
use strictest_base::{Progress, Result};

use super::hidden::{leading_direction, needed_evidence};
use super::model::{DirectedModel, TraceDesign};
use super::timeline::{KEEPS, Timeline};
use crate::fit_options::FitOptions;
use crate::occasion_fit::algebra::{Vector, chi_squared_tail, cholesky};
use crate::occasion_fit::columns::Column;
use crate::occasion_fit::regression::{Optimum, Regression};
use crate::occasion_fit::screening::{EdgeScreen, Instruments, discovery_threshold};

pub const MOST_FACTORS: usize = 8;
/// Among fewer players, a hidden cause is no simpler than their responses to each other.
const PLAYERS_FOR_A_FACTOR: usize = 5;
/// A factor is judged after so many passes, and the search for more ends after so many failures.
const SETTLING_PASSES: usize = 3;
const MOST_FAILURES: usize = 2;
/// After so many passes edges are only dropped.
const MOST_PASSES: usize = 60;
/// A player takes no more parents once its regression has this many coefficients for edges.
const MOST_EDGE_COEFFICIENTS: usize = 200;
/// How many absent parents each player tests in full, and how many players share a screening.
const CANDIDATES: usize = 4;
const BATCH: usize = 8;
/// The nats that a player must gain to have a discount other than the shared one: so many against
/// chance, and so many a row against the model's own errors.
const OWN_DISCOUNT: (f64, f64) = (3.0, 0.002);
const FIRST_DISCOUNT: usize = 4;
const MOST_DISCOUNT_SEARCHES: usize = 5;

pub struct Selected<'t> {
    pub model: DirectedModel<'t>,
    /// By player and then parent, in the model's order.
    pub p_values: Vec<Vec<f64>>,
    /// The discount that players have unless they do clearly better with another.
    pub shared_keep: f32,
    /// Whether the residuals still move together, as under a hidden cause that the model lacks.
    pub is_confounded: bool,
}

struct Test {
    parent: usize,
    p_value: f64,
    /// Orders edges whose p-values have underflowed.
    excess: f64,
}

/// What a pass found for one player.
#[derive(Default)]
struct Refit {
    coefficients: Vec<f32>,
    present: Vec<Test>,
    absent: Vec<Test>,
    /// By output: the residuals, and the linear predictors without the factors.
    residuals: Vec<Column>,
    rest: Vec<Column>,
    /// By factor: the Wald statistic of the loadings.
    evidence: Vec<f64>,
}

impl DirectedModel<'_> {
    /// Fits these players under one discount, and passes each with a screen of its absent parents.
    fn each_fit<T: Send>(
        &self,
        players: &[usize],
        discount: usize,
        progress: &Progress,
        visit: impl Fn(&TraceDesign, &Regression, Optimum, &EdgeScreen, &[Vec<Column>]) -> T + Sync,
    ) -> Result<Vec<T>> {
        let (table, keep) = (&self.timeline.table, KEEPS[discount]);
        let traces = (0..table.players()).into_par_iter().map(|at| self.timeline.traces(at, keep));
        let traces: Vec<_> = traces.collect();
        let instruments = Instruments::new(table, traces.iter().flatten());
        let of_batch = |batch: &[usize]| {
            progress.check()?;
            let designs = batch.iter().map(|&player| self.design(player, keep)).collect_vec();
            let fits = designs.iter().map(TraceDesign::fit).collect_vec();
            let screens =
                instruments.screen(&fits.iter().map(|fit| &fit.1.evaluation).collect_vec());
            let all = designs.iter().zip(fits).zip(&screens);
            Ok(all
                .map(|((design, fit), screen)| visit(design, &fit.0, fit.1, screen, &traces))
                .collect())
        };
        let size = BATCH.min(players.len().div_ceil(BATCH)).max(1);
        let batches: Vec<Vec<T>> = players.par_chunks(size).map(of_batch).collect::<Result<_>>()?;
        Ok(batches.into_iter().flatten().collect())
    }

    /// Refits every player, and tests its parents and the likeliest others.
    fn pass(&mut self, progress: &Progress) -> Result<Vec<Refit>> {
        let table = &self.timeline.table;
        let mut findings = (0..table.players()).map(|_| Refit::default()).collect_vec();
        let by_discount =
            table.choosers().into_iter().into_group_map_by(|&at| self.rules[at].discount);
        for (discount, players) in by_discount {
            let found = self.each_fit(
                &players,
                discount,
                progress,
                |design, regression, optimum, screen, traces| {
                    self.finding(design, regression, optimum, screen, traces)
                },
            )?;
            players.into_iter().zip(found).for_each(|(at, found)| findings[at] = found);
        }
        for (rule, finding) in self.rules.iter_mut().zip(&mut findings) {
            rule.coefficients = std::mem::take(&mut finding.coefficients);
        }
        Ok(findings)
    }

    fn finding(
        &self,
        design: &TraceDesign,
        regression: &Regression,
        optimum: Optimum,
        screen: &EdgeScreen,
        traces: &[Vec<Column>],
    ) -> Refit {
        let (table, player) = (&self.timeline.table, design.player);
        let own = table.autocorrelation(&optimum.evaluation.residuals);
        let test = |(parent, statistic): (usize, f64)| {
            let statistic =
                statistic / own.inflation_with(|| table.autocorrelation(&traces[parent]));
            let freedom = table.freedom((player, parent));
            let excess = (statistic - freedom as f64) / (freedom as f64).sqrt();
            Test { parent, p_value: chi_squared_tail(statistic, freedom), excess }
        };
        let present = self.parent_features(player).map(|(parent, features)| {
            (parent, regression.test_present(&optimum, &features.collect_vec(), &traces[parent]))
        });
        let candidates = screen.candidates(table, player, &self.rules[player].parents, CANDIDATES);
        let instruments = candidates.iter().map(|&(other, _)| &traces[other][..]).collect_vec();
        let absent = candidates.iter().zip(regression.test_absent(&optimum, &instruments));
        let absent = absent.map(|(&(other, _), found)| (other, found.statistic));
        let (present, absent) = (present.map(test).collect(), absent.map(test).collect());

        let covariance = cholesky(&optimum.information).inverse();
        let wald = |feature: usize| {
            let range = self.positions(player, feature..feature + 1);
            let loadings = optimum.coefficients[range.clone()].iter().map(|&own| f64::from(own));
            let loadings = Vector::from(loadings.collect_vec());
            let block = covariance.view_range(range.clone(), range).into();
            cholesky(&block).solve(&loadings).dot(&loadings)
        };
        let mut without = optimum.coefficients.clone();
        without[self.positions(player, self.factor_features(player))].fill(0.0);
        Refit {
            present,
            absent,
            evidence: self.factor_features(player).map(wald).collect(),
            rest: table.columns.combine(&regression.features, &without, table.outputs(player)),
            residuals: optimum.evaluation.residuals,
            coefficients: optimum.coefficients,
        }
    }

    /// Gives everyone the likeliest discount, but for those who do clearly better with another.
    /// Returns that discount, and whether any player's changed.
    fn choose_discounts(&mut self, shared: usize, progress: &Progress) -> Result<(usize, bool)> {
        let table = &self.timeline.table;
        let choosers = table.choosers();
        // About the greatest score that chance gives among all the parents and discounts.
        let by_chance = 2.0 * libm::log((choosers.len() * KEEPS.len()) as f64);
        let gain = |design: &TraceDesign,
                    _: &Regression,
                    optimum: Optimum,
                    screen: &EdgeScreen,
                    _: &[Vec<Column>]| {
            let (player, parents) = (design.player, &self.rules[design.player].parents);
            let next = screen.candidates(table, player, parents, 1).pop().map_or(
                0.0,
                |(other, excess)| {
                    (f64::from(excess) - by_chance).max(0.0)
                        * (table.freedom((player, other)) as f64).sqrt()
                },
            );
            0.5 * next - if parents.is_empty() { 0.0 } else { optimum.loss }
        };
        let gains =
            (0..KEEPS.len()).map(|discount| self.each_fit(&choosers, discount, progress, gain));
        let gains: Vec<Vec<f64>> = gains.try_collect()?;
        let best =
            |at: usize| gains.iter().position_max_by(|a, b| a[at].total_cmp(&b[at])).unwrap_or(0);
        let best = (0..choosers.len()).map(best).collect_vec();
        let cost = OWN_DISCOUNT.0 + OWN_DISCOUNT.1 * table.rows as f64;
        let apart = |at: usize| gains[best[at]][at] - cost;
        let total = |discount: usize| {
            gains[discount].iter().enumerate().map(|(at, gain)| gain.max(apart(at))).sum::<f64>()
        };
        let shared = (0..KEEPS.len()).fold(shared, |a, b| if total(b) > total(a) { b } else { a });
        let mut has_changed = false;
        for (at, &player) in choosers.iter().enumerate() {
            let discount = if apart(at) > gains[shared][at] { best[at] } else { shared };
            has_changed |=
                std::mem::replace(&mut self.rules[player].discount, discount) != discount;
        }
        Ok((shared, has_changed))
    }
}

/// What the passes remember.
struct Selector<'a> {
    options: &'a FitOptions,
    /// How often each player has dropped each parent. One that keeps being dropped is at the threshold.
    drops: BTreeMap<(usize, usize), usize>,
    /// The passes since a factor came or went, and how many have gone.
    age: usize,
    failures: usize,
}

impl Selector<'_> {
    /// Each player drops its weakest parent if that fails, and takes the strongest other if that passes.
    fn change_edges(
        &mut self,
        model: &mut DirectedModel,
        findings: &[Refit],
        may_add: bool,
    ) -> bool {
        let table = &model.timeline.table;
        let choosers = table.choosers().len();
        let tests = findings
            .iter()
            .flat_map(|own| own.present.iter().chain(own.absent.iter().filter(|_| may_add)));
        let (pairs, rate) =
            (choosers * choosers.saturating_sub(1), self.options.false_discovery_rate);
        let threshold = discovery_threshold(tests.map(|test| test.p_value), pairs, rate);
        let by_excess = |a: &&Test, b: &&Test| a.excess.total_cmp(&b.excess);
        let mut has_changed = false;
        for (player, Refit { present, absent, .. }) in findings.iter().enumerate() {
            let used: usize = present.iter().map(|own| table.freedom((player, own.parent))).sum();
            let has_room = used < MOST_EDGE_COEFFICIENTS
                && self.options.max_parents.is_none_or(|most| present.len() < most);
            let passing = absent.iter().filter(|test| {
                test.p_value <= threshold && self.drops.get(&(player, test.parent)) < Some(&2)
            });
            if let Some(strongest) = passing.max_by(by_excess).filter(|_| may_add && has_room) {
                model.link(player, strongest.parent);
                has_changed = true;
            }
            if let Some(weakest) =
                present.iter().filter(|own| own.p_value > threshold).min_by(by_excess)
            {
                model.unlink(player, weakest.parent);
                *self.drops.entry((player, weakest.parent)).or_default() += 1;
                has_changed = true;
            }
        }
        has_changed
    }

    /// Drops a factor that has not earned its place, or adds one. Returns whether they are still settling.
    fn change_factors(&mut self, model: &mut DirectedModel, findings: &mut [Refit]) -> bool {
        let (timeline, count) = (model.timeline, model.factors.count());
        let needed = needed_evidence(&timeline.table);
        self.age += 1;
        if self.age >= SETTLING_PASSES {
            let evidence =
                |factor| findings.iter().filter_map(|own| own.evidence.get(factor)).sum::<f64>();
            let weakest = (0..count).min_by(|&a, &b| evidence(a).total_cmp(&evidence(b)));
            let most = match self.options.factors {
                _ if timeline.is_rematched || timeline.table.choosers().len() < 2 => 0,
                Some(wanted) => wanted,
                None if self.failures >= MOST_FAILURES => 0,
                None => MOST_FACTORS.min(timeline.table.choosers().len() / PLAYERS_FOR_A_FACTOR),
            };
            let is_given = self.options.factors.is_some();
            if let Some(weakest) = weakest.filter(|&at| !is_given && evidence(at) < needed) {
                model.remove_factor(weakest);
                (self.age, self.failures) = (0, self.failures + 1);
            } else if count < most
                && let Some(direction) = leading_direction(timeline, &residuals(findings))
                && (is_given || direction.evidence > needed)
            {
                model.add_factor(&direction);
                self.age = 0;
            }
        }
        if model.factors.count() > 0 {
            model.filter(
                &findings.iter_mut().map(|own| std::mem::take(&mut own.rest)).collect_vec(),
            );
        }
        self.age < SETTLING_PASSES
    }
}

fn residuals(findings: &[Refit]) -> Vec<Vec<Column>> {
    findings.iter().map(|own| own.residuals.clone()).collect()
}

pub fn select<'t>(
    timeline: &'t Timeline,
    options: &FitOptions,
    progress: &Progress,
) -> Result<Selected<'t>> {
    progress.begin_within("looking for edges and hidden causes", MOST_PASSES as u64);
    let mut model = DirectedModel::new(timeline, FIRST_DISCOUNT);
    let mut selector =
        Selector { options, drops: BTreeMap::new(), age: SETTLING_PASSES - 2, failures: 0 };
    model.pass(progress)?;
    let (mut shared, _) = model.choose_discounts(FIRST_DISCOUNT, progress)?;
    let mut searches = 1;
    for _ in 0..MOST_PASSES {
        let mut findings = model.pass(progress)?;
        progress.advance(1)?;
        let has_new_edges = selector.change_edges(&mut model, &findings, true);
        if !(selector.change_factors(&mut model, &mut findings) | has_new_edges) {
            let has_changed;
            (shared, has_changed) = model.choose_discounts(shared, progress)?;
            searches += 1;
            if !has_changed || searches == MOST_DISCOUNT_SEARCHES {
                break;
            }
            selector.drops.clear();
        }
    }
    loop {
        let findings = model.pass(progress)?;
        if !selector.change_edges(&mut model, &findings, false) {
            let is_left_out =
                model.factors.count() == 0 && options.factors.is_none() && !timeline.is_rematched;
            let is_confounded = is_left_out
                && timeline.table.choosers().len() < PLAYERS_FOR_A_FACTOR
                && leading_direction(timeline, &residuals(&findings))
                    .is_some_and(|own| own.evidence > needed_evidence(&timeline.table));
            let p_values = |own: &Refit| own.present.iter().map(|test| test.p_value).collect();
            let p_values = findings.iter().map(p_values).collect();
            return Ok(Selected { model, p_values, shared_keep: KEEPS[shared], is_confounded });
        }
    }
}
