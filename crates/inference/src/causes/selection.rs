//! Chooses the number of factors by cross-validation, and decides what may be claimed.

use itertools::Itertools;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde::Serialize;
use strictest_base::{Progress, Result, random};
use strictest_observations::Observations;

use super::columns::{Column, cell};
use super::conclusion::{Conclusion, HeldOutLoss};
use super::model::{Model, Pair};
use super::options::NetworkOptions;
use super::structure::{Fitter, Tests};
use super::table::Table;
use crate::logistic::Logistic;
use crate::patterns::{Fold, Patterns};

const FOLDS: usize = 5;
/// Large tables hold out fewer of the folds: about this many cells in all.
const HELD_OUT_CELLS: usize = 100_000;
/// The numbers of factors that are tried.
const LADDER: [usize; 12] = [1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 18, 22];
/// Among fewer players than this, all of them interacting is as plausible as a hidden factor.
pub const FEW_PLAYERS: usize = 12;
/// A difference in held-out loss counts from this many standard errors.
const CLEAR: f64 = 2.0;

/// One point of the cross-validation curve.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct FactorTrial {
    pub factors: usize,
    pub log_loss: f64,
    /// The mean over the folds.
    pub linked_pairs: f64,
}

#[derive(Clone)]
struct Trial {
    /// By fold.
    models: Vec<Model>,
    /// Of each held-out row, fold by fold.
    losses: Vec<f64>,
}

impl Trial {
    fn factors(&self) -> usize {
        self.models[0].factors()
    }

    fn mean(&self, measure: impl Fn(&Model) -> f64) -> f64 {
        self.models.iter().map(measure).sum::<f64>() / self.models.len() as f64
    }
}

/// A model fitted to all rows, whose edges all pass their tests.
pub struct Reading {
    pub model: Model,
    pub tests: Tests,
    pub threshold: f64,
}

pub struct Selection {
    pub chosen: Reading,
    /// The reading with no factor, where the data do not rule it out.
    pub rival: Option<Reading>,
    /// The chosen edges that hold under every reading.
    pub claimed: Vec<Pair>,
    pub conclusion: Conclusion,
    pub losses: Option<HeldOutLoss>,
    pub trials: Vec<FactorTrial>,
    /// Whether more factors than were tried might have predicted better.
    pub cut_short: bool,
}

struct Validation<'a> {
    whole: Fitter<'a>,
    /// The rows that each fold holds out, and its training weights.
    folds: Vec<(Vec<usize>, Column)>,
    few_players: bool,
}

pub fn select(
    observations: &Observations,
    whole: Fitter,
    options: &NetworkOptions,
) -> Result<Selection> {
    let table = whole.table;
    let few_players = table.choosers().len() < FEW_PLAYERS;
    let validation = Validation { whole, folds: folds(table, options.seed), few_players };
    let plain = validation.plain_losses(observations, options.seed, &whole.progress.silent())?;
    whole.progress.begin("looking for hidden factors", 0);
    let (trials, best, cut_short) = validation.climb(options.factors)?;

    whole.progress.begin("testing the edges", 0);
    let (chosen, both) = (finish(whole, &trials[best])?, &trials[best].losses);
    let alone = validation.each_fold(&trials[best].models, |fitter, model| {
        let mut model = model.without_edges();
        fitter.refit(&mut model, 4).map(|losses| (model, losses))
    })?;
    let undecided = best > 0 && options.factors.is_none() && few_players;
    let rival = undecided.then(|| finish(whole, &trials[0])).transpose()?;
    let mut claimed = chosen.model.edges();
    if let Some(rival) = &rival {
        let richer = trials.get(best + 1).map(|trial| finish(whole, trial)).transpose()?;
        claimed.retain(|&edge| {
            rival.model.has_edge(edge)
                && richer.as_ref().is_some_and(|richer| richer.model.has_edge(edge))
        });
    }
    let conclusion = match (best > 0 || table.known.len() > 1, claimed.is_empty()) {
        _ if undecided => Conclusion::CannotTell,
        (false, true) => Conclusion::Independent,
        (false, false) => Conclusion::Interaction,
        (true, true) => Conclusion::CommonCauses,
        (true, false) if !few_players && advantage(&plain, &alone.losses) < CLEAR => {
            Conclusion::MostlyCommonCauses
        }
        (true, false) => Conclusion::Both,
    };

    let seen = |row: usize| observations.row(row).iter().flatten().count();
    let actions = validation.held_out_rows().map(seen).sum::<usize>() as f64;
    let mean = |losses: &[f64]| losses.iter().sum::<f64>() / actions.max(1.0);
    let losses = (actions > 0.0).then(|| HeldOutLoss {
        common_causes: mean(&alone.losses),
        interaction: mean(&plain),
        both: mean(both),
    });
    let summary = |trial: &Trial| FactorTrial {
        factors: trial.factors(),
        log_loss: mean(&trial.losses),
        linked_pairs: trial.mean(|model| model.edges().len() as f64),
    };
    let trials = trials.iter().filter(|_| losses.is_some()).map(summary).collect();
    Ok(Selection { chosen, rival, claimed, conclusion, losses, trials, cut_short })
}

/// A table of one row has a single fold, which holds nothing out.
fn folds(table: &Table, seed: u64) -> Vec<(Vec<usize>, Column)> {
    let mut order = (0..table.rows).collect_vec();
    order.shuffle(&mut random::stream(seed, 0));
    let affordable = (FOLDS * HELD_OUT_CELLS).div_ceil(table.rows * table.players());
    let fold = |fold: usize| {
        let is_held_out = |at: &usize| at % FOLDS == fold && table.rows > 1;
        let (held_out, training): (Vec<_>, Vec<_>) = (0..table.rows).partition(is_held_out);
        let rows = |positions: Vec<usize>| positions.into_iter().map(|at| order[at]);
        (rows(held_out).collect(), table.weights_of(rows(training)))
    };
    (0..FOLDS.min(affordable).min(table.rows)).map(fold).collect()
}

/// Continues from the first fold's model on all the rows.
fn finish(whole: Fitter, trial: &Trial) -> Result<Reading> {
    let mut model = trial.models[0].clone();
    whole.refit(&mut model, 3)?;
    whole.seek_edges(&mut model, 12, 0.002)?;
    whole.refit(&mut model, 3)?;
    whole.seek_edges(&mut model, 3, 0.002)?;
    let (tests, threshold) = whole.prune(&mut model)?;
    Ok(Reading { model, tests, threshold })
}

/// By how many standard errors the first losses are the lower, row for row.
fn advantage(first: &[f64], second: &[f64]) -> f64 {
    let gains = || first.iter().zip(second).map(|(first, second)| second - first);
    let (total, count) = (gains().sum::<f64>(), first.len().max(1) as f64);
    // The floor keeps a handful of equal rows, or a gain of no consequence, from counting.
    total / (gains().map(|gain| (gain - total / count).powi(2)).sum::<f64>() + 1.0).sqrt()
}

impl Validation<'_> {
    fn held_out_rows(&self) -> impl Iterator<Item = usize> {
        self.folds.iter().flat_map(|(rows, _)| rows).copied()
    }

    /// The held-out losses of the logistic estimator, which knows nothing of common causes.
    fn plain_losses(
        &self,
        observations: &Observations,
        seed: u64,
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        self.whole.progress.begin("fitting interaction alone", 0);
        let patterns = Patterns::new(observations);
        let fold = |(rows, _): &(Vec<usize>, Column)| {
            let held_out = patterns.weights_of(rows.iter().copied());
            let training =
                patterns.weights().iter().zip(&held_out).map(|(all, held)| all - held).collect();
            Fold { training, held_out }
        };
        let logistic =
            Logistic::new(&patterns, None).map_err(|error| observations.placed(error))?;
        let tuned = logistic.tune(&self.folds.iter().map(fold).collect_vec(), seed, progress)?;
        let by_fold = self.folds.iter().zip(&tuned.held_out);
        let losses = by_fold.flat_map(|((rows, _), tallies)| {
            rows.iter().map(|&row| tallies[patterns.of_row[row]].loss)
        });
        Ok(losses.collect())
    }

    fn each_fold(
        &self,
        models: &[Model],
        fit: impl Fn(Fitter, &Model) -> Result<(Model, Column)> + Sync,
    ) -> Result<Trial> {
        let fit = |((rows, weights), model): (&(Vec<usize>, Column), &Model)| {
            let (model, losses) = fit(Fitter { weights, ..self.whole }, model)?;
            Ok((model, rows.iter().map(|&row| f64::from(cell(&losses, row))).collect_vec()))
        };
        let fits: Vec<_> = self.folds.par_iter().zip(models).map(fit).collect::<Result<_>>()?;
        let (models, losses): (Vec<_>, Vec<_>) = fits.into_iter().unzip();
        Ok(Trial { models, losses: losses.concat() })
    }

    /// Fits this many factors, starting from those of the models given, and then the edges.
    fn try_factors(&self, models: &[Model], factors: usize) -> Result<Trial> {
        self.each_fold(models, |fitter, model| {
            let mut model =
                if factors == 0 { model.clone() } else { fitter.with_factors(model, factors)? };
            fitter.refit(&mut model, 4)?;
            fitter.seek_edges(&mut model, 8, 0.05)?;
            fitter.refit(&mut model, 2).map(|losses| (model, losses))
        })
    }

    /// Adds factors until they stop earning their place, or up to the number `wanted`. Returns the
    /// trials, the position of the best, and whether the ladder ran out too soon.
    fn climb(&self, wanted: Option<usize>) -> Result<(Vec<Trial>, usize, bool)> {
        let table = self.whole.table;
        let mut trials = vec![self.try_factors(&vec![Model::new(table); self.folds.len()], 0)?];
        let pairs = table.choosers().into_iter().tuple_combinations();
        let all_edges: usize = pairs.map(|pair| table.freedom(pair)).sum();
        let steps = match wanted {
            _ if all_edges == 0 => Vec::new(),
            Some(wanted) => LADDER
                .into_iter()
                .filter(|&step| step < wanted)
                .chain((wanted > 0).then_some(wanted))
                .collect(),
            None => LADDER
                .into_iter()
                .take_while(|&step| step == 1 || self.parameters(step) <= all_edges)
                .collect(),
        };
        let mut best = 0;
        for &factors in &steps {
            let trial = self.try_factors(&trials[trials.len() - 1].models, factors)?;
            if wanted.is_some() || self.earns_its_place(&trial, &trials[best], all_edges) {
                best = trials.len();
            }
            trials.push(trial);
            if trials.len() > best + 2 {
                break;
            }
        }
        Ok((trials, best, wanted.is_none() && best == LADDER.len()))
    }

    /// How many loadings are free, once rotations are set aside.
    fn parameters(&self, factors: usize) -> usize {
        let table = self.whole.table;
        let outputs: usize = (0..table.players()).map(|player| table.outputs(player)).sum();
        (0..factors).map(|factor| outputs.saturating_sub(factor).max(1)).sum()
    }

    /// More factors must predict clearly better, or as well with fewer numbers in all.
    fn earns_its_place(&self, trial: &Trial, best: &Trial, all_edges: usize) -> bool {
        let table = self.whole.table;
        let numbers = |trial: &Trial| {
            let edges = |model: &Model| {
                model.edges().into_iter().map(|edge| table.freedom(edge)).sum::<usize>() as f64
            };
            trial.mean(edges) + self.parameters(trial.factors()).min(all_edges) as f64
        };
        let (gain, thriftier) =
            (advantage(&trial.losses, &best.losses), numbers(trial) <= numbers(best));
        if !self.few_players {
            return gain > CLEAR || thriftier && gain > -CLEAR;
        }
        // Among few players a factor can also trade some edges for stronger ones, as when all
        // compete, or mend the shape of a response. Neither explains the edges away.
        let (before, after) = (best.mean(Model::edge_power), trial.mean(Model::edge_power));
        gain > CLEAR && after <= 0.85 * before || thriftier && after <= 0.5 * before
    }
}
