//! Chooses the number of factors by cross-validation, and decides what may be claimed.

use std::collections::BTreeMap;

use itertools::Itertools;
use strictest_base::Result;

use super::conclusion::Conclusion;
use super::model::{OccasionModel, Pair};
use super::pass::Depth;
use super::quadrature::MOST_FACTORS;
use super::structure::{Fitter, Tests};
use super::table::ChoiceTable;
use super::validation::{CrossFit, FactorTrial, Validation};
use crate::prediction::Record;
use crate::resampling::Fold;

/// The numbers of factors that are tried.
const LADDER: [usize; 10] = [1, 2, 3, 4, 5, 6, 8, 12, 20, 32];
/// From this many factors on, the number that predicts best is taken, and more are tried only while the
/// last ones saved the first share of the loss, or the dense regression is ahead by the second.
pub const MANY_FACTORS: usize = 8;
const WORTH_MORE_FACTORS: (f64, f64) = (0.025, 0.03);
/// Among fewer players than this, all of them interacting is as plausible as a hidden factor.
const FEW_PLAYERS: f64 = 11.5;
/// Up to this many, edges must also predict better than factors that are fitted by quadrature.
const QUADRATURE_PLAYERS: f64 = 20.0;
/// How firmly the points of the quadrature are held to a normal sample: nearly fixed, and then free.
pub const RIGIDITIES: [f64; 2] = [100.0, 4.0];
/// A difference in held-out loss counts from this many standard errors.
pub const CLEAR: f64 = 2.0;
/// About the most passes that a fold's model takes, and the chosen one, for telling how much is left.
const PASSES_PER_TRIAL: u64 = 14;
const PASSES_TO_FINISH: u64 = 36;

/// A model fitted to all rows, whose edges all passed their tests.
pub struct Tested {
    pub model: OccasionModel,
    pub tests: Tests,
    /// The greatest p-value that passes.
    pub threshold: f64,
    /// By edge: what pooling multiplied its strength by, if it did.
    pub shrinkage: BTreeMap<Pair, f64>,
}

pub struct Selection {
    pub chosen: Tested,
    /// The model with no factor, where the data do not rule it out.
    pub rival: Option<Tested>,
    pub conclusion: Conclusion,
    /// Whether more factors than were tried might have predicted better.
    pub cut_short: bool,
    pub trials: Vec<FactorTrial>,
    /// Of the chosen model, and of its common causes alone.
    pub trial: CrossFit,
    pub trial_without_edges: CrossFit,
}

struct Selector<'a> {
    validation: Validation<'a>,
    table: &'a ChoiceTable,
    has_few_players: bool,
    /// The number of factors that the user gave.
    wanted: Option<usize>,
    dense: &'a Record,
}

/// `dense` is the logistic estimator's record on the folds.
/// `are_rivals` tells whether a model's edges are all between players who avoid each other's action.
pub fn select(
    whole: Fitter,
    folds: &[Fold],
    dense: &Record,
    wanted: Option<usize>,
    are_rivals: impl Fn(&OccasionModel) -> bool,
) -> Result<Selection> {
    let (table, present) = (whole.table, whole.table.mean_present());
    let validation = Validation::new(whole, folds);
    let selector =
        Selector { validation, table, has_few_players: present < FEW_PLAYERS, wanted, dense };
    let fits = (selector.ladder().len() + 1) * selector.validation.folds.len();
    whole.progress.begin_within("looking for hidden factors", PASSES_PER_TRIAL * fits as u64);
    let (trials, best) = selector.climb()?;
    whole.progress.begin_within("testing the edges", PASSES_TO_FINISH);
    let mut chosen = finish(whole, &trials[best])?;

    // Covariates record what moves rivals together. A factor that parts them is only their edge again.
    let is_rivalry = best == 0 && table.known.len() > 1 && are_rivals(&chosen.model);
    let has_pattern = best > 0 || !chosen.model.edges().is_empty();
    let factors_alone = match present <= QUADRATURE_PLAYERS && has_pattern && !is_rivalry {
        true => selector.factors_alone(&trials[0])?,
        false => None,
    };
    let factors_alone = factors_alone.filter(|(alone, _)| {
        // Any small clique could be written as a factor of its own, so that must do better.
        let is_wide = best > 0 || 2 * largest_component(&chosen.model) > table.choosers().len();
        let allowance = if selector.has_few_players && is_wide { CLEAR } else { 0.0 };
        selector.validation.advantage(&trials[best], alone) < allowance
    });
    let has_factors = best > 0 || factors_alone.is_some();
    let is_undecided = has_factors && wanted.is_none() && selector.has_few_players;
    let rival = is_undecided.then(|| finish(whole, &trials[0])).transpose()?;

    let (trial, trial_without_edges);
    if let Some((alone, rigidity)) = &factors_alone {
        chosen.model = alone.models[0].clone();
        chosen.model.fit_points(table, whole.weights, *rigidity, whole.progress)?;
        chosen.model.settle(table, 10);
        (trial, trial_without_edges) = (alone.clone(), alone.clone());
    } else {
        let mut claimed = whole.without_co_parents(&chosen.model, &chosen.tests)?;
        if let Some(rival) = &rival {
            let richer = trials.get(best + 1).map(|trial| finish(whole, trial)).transpose()?;
            let holds = |edge| richer.as_ref().is_some_and(|richer| richer.model.has_edge(edge));
            claimed.retain(|&edge| rival.model.has_edge(edge) && holds(edge));
        }
        let dropped = chosen.model.edges().into_iter().filter(|edge| !claimed.contains(edge));
        dropped.for_each(|edge| chosen.model.unlink(table, edge));
        chosen = pooled(whole, chosen)?;
        trial = trials[best].clone();
        let alone = selector.validation.trial(&trials[best].models, |fitter, model| {
            *model = model.without_edges();
            fitter.refit(model, 2)
        });
        trial_without_edges = alone?;
    }
    let conclusion = match (has_factors || table.known.len() > 1, chosen.model.edges().is_empty()) {
        _ if is_undecided => Conclusion::CannotTell,
        (false, true) => Conclusion::Independent,
        (false, false) => Conclusion::Interaction,
        (true, true) => Conclusion::CommonCauses,
        (true, false) => Conclusion::Both,
    };
    let quadrature = factors_alone.iter().map(|(trial, _)| trial);
    Ok(Selection {
        chosen,
        rival: rival.map(|rival| pooled(whole, rival)).transpose()?,
        conclusion,
        cut_short: wanted.is_none() && best == LADDER.len(),
        trials: trials.iter().chain(quadrature).map(CrossFit::summary).collect(),
        trial,
        trial_without_edges,
    })
}

/// Continues from the first fold's model on all the rows.
fn finish(whole: Fitter, trial: &CrossFit) -> Result<Tested> {
    let mut model = trial.models[0].clone();
    whole.refit(&mut model, 3)?;
    whole.seek_edges(&mut model, 12, 0.002)?;
    whole.refit(&mut model, 2)?;
    whole.seek_edges(&mut model, 3, 0.002)?;
    let (tests, threshold) = whole.prune(&mut model)?;
    Ok(Tested { model, tests, threshold, shrinkage: BTreeMap::new() })
}

/// Gives each edge one set of payoffs, and fits the rest around them.
fn pooled(whole: Fitter, mut tested: Tested) -> Result<Tested> {
    whole.refit(&mut tested.model, 1)?;
    tested.model.make_mutual(whole.table);
    tested.shrinkage = tested.model.shrink_strengths(whole.table, &tested.tests);
    whole.pass(&mut tested.model, Depth::HoldEdges)?;
    Ok(tested)
}

/// How many players the largest connected set of them has.
fn largest_component(model: &OccasionModel) -> usize {
    let parents = |player: usize| model.rules[player].parents.iter().copied();
    let components = crate::numerics::components(model.rules.len(), 0..model.rules.len(), parents);
    components.iter().map(Vec::len).max().unwrap_or(0)
}

impl Selector<'_> {
    /// Fits this many factors, starting from those of the models given, and then the edges.
    fn try_factors(&self, models: &[OccasionModel], factors: usize) -> Result<CrossFit> {
        self.validation.trial(models, |fitter, model| {
            if factors > 0 {
                *model = fitter.with_factors(model, factors)?;
            }
            fitter.refit(model, 4)?;
            fitter.seek_edges(model, 8, 0.05)?;
            fitter.refit(model, 1)
        })
    }

    /// The numbers of factors that the pairs of players are enough to tell apart.
    fn ladder(&self) -> Vec<usize> {
        match self.wanted {
            _ if self.pair_freedom() == 0 => Vec::new(),
            Some(wanted) => {
                let steps = LADDER.into_iter().filter(|&step| step < wanted);
                steps.chain((wanted > 0).then_some(wanted)).collect()
            }
            None => LADDER
                .into_iter()
                .take_while(|&step| step == 1 || self.parameters(step) <= self.pair_freedom())
                .collect(),
        }
    }

    /// Adds factors until they stop earning their place. Returns the trials, and the position of the
    /// best.
    fn climb(&self) -> Result<(Vec<CrossFit>, usize)> {
        let (mut trials, mut best) =
            (vec![self.try_factors(&[OccasionModel::new(self.table)], 0)?], 0);
        for factors in self.ladder() {
            let trial = self.try_factors(&trials[trials.len() - 1].models, factors)?;
            if self.wanted.is_some() || self.earns_its_place(&trial, &trials[best]) {
                best = trials.len();
            }
            // Edges can do a few factors' work for a while, so the curve may be flat before it falls.
            let is_hopeful = trial.loss() < trials.get(best).map_or(f64::MAX, CrossFit::loss)
                || factors <= 2 * trials.get(best).map_or(0, CrossFit::factors)
                    && factors < MANY_FACTORS;
            let has_levelled_off = factors > MANY_FACTORS
                && self.wanted.is_none()
                && trial.loss()
                    < (1.0 + WORTH_MORE_FACTORS.1) * self.dense.over(trial.models.len()).loss
                && trial.loss() > (1.0 - WORTH_MORE_FACTORS.0) * trials[trials.len() - 1].loss()
                && trial.mean(|model| model.edges().len() as f64)
                    < self.table.players() as f64 / 2.0;
            trials.push(trial);
            if has_levelled_off || trials.len() > best + 2 && !is_hopeful {
                break;
            }
        }
        Ok((trials, best))
    }

    /// The best model that has a few factors and no edge, and the rigidity of its points.
    fn factors_alone(&self, no_factor: &CrossFit) -> Result<Option<(CrossFit, f64)>> {
        let (table, whole, ladder) = (self.table, self.validation.whole, self.ladder());
        let most = ladder.last().map_or(0, |&most| most.min(MOST_FACTORS));
        if most == 0 || self.wanted > Some(MOST_FACTORS) {
            return Ok(None);
        }
        let directions = whole.with_factors(&no_factor.models[0], most)?;
        let fits = most * RIGIDITIES.len() * no_factor.models.len();
        whole.progress.begin_within("fitting factors with no edge", fits as u64);
        let mut models = no_factor.models.iter().map(OccasionModel::without_edges).collect_vec();
        let mut best: Option<(CrossFit, f64)> = None;
        for factor in 0..most {
            let loadings = |player| directions.loadings(table, player, factor).1.iter().copied();
            for model in &mut models {
                model.add_factor(table, (0..table.players()).flat_map(loadings));
            }
            let mut has_gained = false;
            for rigidity in RIGIDITIES {
                let trial = self.validation.trial(&models, |fitter, model| {
                    model.fit_points(table, fitter.weights, rigidity, fitter.progress)?;
                    fitter.progress.advance(1)
                })?;
                models.clone_from(&trial.models);
                let is_better = |(best, _): &(CrossFit, f64)| {
                    trial.loss() < best.loss() || self.wanted > Some(best.factors())
                };
                if best.as_ref().is_none_or(is_better) {
                    (best, has_gained) = (Some((trial, rigidity)), true);
                }
            }
            if !has_gained {
                break;
            }
        }
        Ok(best)
    }

    /// How many numbers would describe every possible edge.
    fn pair_freedom(&self) -> usize {
        let pairs = self.table.choosers().into_iter().array_combinations();
        pairs.map(|[a, b]| self.table.freedom((a, b))).sum()
    }

    /// How many loadings are free, once rotations are set aside.
    fn parameters(&self, factors: usize) -> usize {
        let table = self.table;
        let outputs: usize = (0..table.players()).map(|player| table.outputs(player)).sum();
        (0..factors).map(|factor| outputs.saturating_sub(factor).max(1)).sum()
    }

    /// More factors must predict clearly better, or as well with fewer numbers in all.
    fn earns_its_place(&self, trial: &CrossFit, best: &CrossFit) -> bool {
        let table = self.table;
        let edges = |model: &OccasionModel| {
            model.edges().into_iter().map(|edge| table.freedom(edge)).sum::<usize>() as f64
        };
        let numbers =
            |trial: &CrossFit| trial.mean(edges) + self.parameters(trial.factors()) as f64;
        let (gain, mut is_simpler) =
            (self.validation.advantage(trial, best), numbers(trial) <= numbers(best));
        if self.has_few_players && best.factors() == 0 {
            let balance = best.mean(|model| model.balance(table));
            // A factor can stand in for some of the edges among rivals only by doubling the others.
            if balance < 0.0 {
                return false;
            }
            is_simpler |= balance > 0.0 && 2.0 * best.mean(edges) > self.pair_freedom() as f64;
        }
        // The more factors there are, the less it claims to take another.
        gain > CLEAR * (1.0 - best.factors() as f64 / MANY_FACTORS as f64).max(0.0)
            || is_simpler && gain > -CLEAR
    }
}
