//! Learning a game from observations.

use std::sync::Arc;

use itertools::Itertools;
use strictest_base::{Progress, Result};
use strictest_game::{FitRecord, Noise};
use strictest_observations::Observations;

use crate::bootstrap::bootstrap;
use crate::dependence::block_length;
use crate::edges::edges;
use crate::estimator::{Dataset, Estimator, Method};
use crate::exact::Exact;
use crate::fit_options::FitOptions;
use crate::fitted::{Fit, Records};
use crate::logistic::Logistic;
use crate::model::noise_level;
use crate::occasion_fit::OccasionFit;
use crate::outcomes::observed_outcomes;
use crate::penalty::PenaltyTrial;
use crate::prediction::Record;
use crate::race::{Contender, Runner, race, standings};
use crate::resampling::Units;
use crate::search::SearchEstimator;
use crate::thin_evidence;

/// The game must beat the players' own frequencies by this many standard errors to count as structure.
const STRUCTURE: f64 = 2.5;
/// Short of this many, a search has found nothing.
const HINT_OF_STRUCTURE: f64 = 1.0;
/// Common causes predict about as well as the logistic estimator. So they are not tried if a search is
/// ahead of that by this share of its loss, and by this many standard errors.
const FAR_AHEAD: (f64, f64) = (0.1, 3.5);
/// A search must be ahead of common causes by a standard error. But a hidden factor can fit almost any
/// rows of fewer players than this, so there the simpler game of the search may be up to two behind.
const PLAYERS_TO_TEST_A_FACTOR: f64 = 6.0;
/// A search gives each edge a direction, which rows that mutual edges fit as well do not show. So it
/// must also save this share of their loss.
const GAIN_OVER_MUTUAL_EDGES: f64 = 0.02;
/// How many equilibria, those nearest the most rows, get bootstrap support.
const MAIN_EQUILIBRIA: usize = 24;

/// What cross-validation chose, and on what evidence.
struct Winner {
    estimator: Box<dyn Estimator>,
    /// Absent if there was no race.
    record: Option<Record>,
    comparison: Vec<Contender>,
    penalty_trials: Vec<PenaltyTrial>,
    logistic: Record,
    occasions: Option<Arc<OccasionFit>>,
}

/// Learns a game. Only its pure equilibria are identified by the noise models around them.
pub fn fit(observations: &Observations, options: &FitOptions, progress: &Progress) -> Result<Fit> {
    options.validate()?;
    let mut fit =
        fit_once(observations, options, progress).map_err(|error| observations.placed(error))?;
    if options.bootstrap > 0 {
        // A game that shifts has other equilibria on each occasion.
        let outcomes = match fit.game.occasions() {
            Some(_) => Vec::new(),
            None => observed_outcomes(&fit.game, observations, [], progress)?,
        };
        let main: Vec<_> =
            outcomes.into_iter().take(MAIN_EQUILIBRIA).map(|outcome| outcome.profile).collect();
        bootstrap(observations, &mut fit, &main, options, progress, |_, _| Ok(()))?;
    }
    Ok(fit)
}

fn fit_once(observations: &Observations, options: &FitOptions, progress: &Progress) -> Result<Fit> {
    let (rows, block_length) = (observations.row_count(), block_length(observations));
    let data = Dataset::new(observations, Units::blocks(rows, block_length), options.seed)?;
    let independent = Record::independent(&data.patterns, &data.folds);
    let Winner { mut estimator, record, comparison, penalty_trials, logistic, occasions } =
        choose(&data, &independent, options, progress)?;
    let mut game = estimator.fit(&data, progress)?;
    let record = record.map_or_else(|| estimator.cross_validate(&data, progress), Ok)?;

    let (method, noise, tested) = (estimator.method(), estimator.noise(), record.0.len());
    let level = noise_level(&game, noise, &data.patterns.rows, &data.patterns.weights(), progress)?;
    game.fit = Some(FitRecord { method: method.to_string(), noise, level, observations: rows });
    let mut evidence = thin_evidence::notes(observations);
    if let Some(rival) =
        occasions.as_ref().filter(|own| method == Method::Search && own.factors() > 0)
        && !rival.selection.trial.record.behind(&record, &data.folds).exceeds(2.0)
    {
        evidence.push(format!(
            "hidden factors predict about as well as this game, so its edges are not certain; `factors={}` gives that reading",
            rival.factors()
        ));
    }
    let edges = edges(&game);
    Ok(Fit {
        data_summary: observations.summary(),
        players: game.player_count(),
        observations: rows,
        method,
        noise,
        level,
        factors: game.occasions().map_or(0, |occasions| occasions.factors),
        covariates: game
            .occasions()
            .iter()
            .flat_map(|own| &own.covariates)
            .map(|own| own.name.clone())
            .collect(),
        block_length,
        cross_validated: (tested > 0).then(|| record.total().prediction()),
        independent: (tested > 0).then(|| independent.over(tested).prediction()),
        // Among many actions, even chances can beat frequencies that were counted on few rows.
        structure: (!edges.is_empty() || game.occasions().is_some())
            && independent.behind(&record, &data.folds).exceeds(STRUCTURE),
        comparison,
        penalty: estimator.penalty().map(|(penalty, _)| penalty),
        penalty_trials,
        edges,
        bootstrap: None,
        notes: [observations.notes.clone(), evidence, estimator.notes()].concat(),
        estimator: estimator.into(),
        units: data.units,
        game,
        occasions,
        records: Records { independent, logistic, winner: record },
    })
}

/// The estimators that the options leave open. The first wins ties.
fn entrants(options: &FitOptions) -> Result<Vec<Box<dyn Estimator>>> {
    let entrant = |noise| -> Box<dyn Estimator> {
        match noise {
            Noise::Logit => {
                Box::new(Logistic::new(options.max_parents, options.allows_occasions()))
            }
            Noise::Global | Noise::Local => {
                Box::new(SearchEstimator::new(noise, options.max_parents))
            }
        }
    };
    Ok(options.noises()?.into_iter().map(entrant).collect())
}

fn choose(
    data: &Dataset,
    independent: &Record,
    options: &FitOptions,
    progress: &Progress,
) -> Result<Winner> {
    if options.method == Method::Exact {
        let estimator = Box::new(Exact::new(&data.patterns.sizes, options.max_parents)?);
        let (comparison, penalty_trials, logistic) = Default::default();
        return Ok(Winner {
            estimator,
            record: None,
            comparison,
            penalty_trials,
            logistic,
            occasions: None,
        });
    }
    let (mut runners, mut leader) = race(entrants(options)?, data, progress)?;
    let tuned = runners.iter().find(|runner| runner.estimator.penalty().is_some());
    let trials = tuned.and_then(|runner| runner.estimator.penalty());
    let penalty_trials = trials.iter().flat_map(|&(_, trials)| trials).copied().collect_vec();
    let logistic = tuned.map(|runner| runner.record.clone()).unwrap_or_default();

    let mut occasions = None;
    if options.allows_occasions() {
        // The logistic estimator, which ran first, only set the pace.
        let behind = |record: &Record, at: usize| record.behind(&runners[at].record, &data.folds);
        let searches = (1..runners.len()).filter(|&at| {
            !runners[at].is_out && behind(independent, at).exceeds(HINT_OF_STRUCTURE)
        });
        let search = searches
            .max_by(|&a, &b| behind(&logistic, a).total.total_cmp(&behind(&logistic, b).total));
        let is_far_ahead = |&at: &usize| {
            let (gap, loss) =
                (behind(&logistic, at), logistic.over(runners[at].record.0.len()).loss);
            gap.total > FAR_AHEAD.0 * loss
                && gap.exceeds(FAR_AHEAD.1)
                && data.observations.covariates().is_empty()
        };
        if let Some(search) = search.filter(is_far_ahead) {
            leader = search;
        } else {
            let mut fitted = OccasionFit::new(data, &logistic, options, progress)?;
            let record = &fitted.selection.trial.record;
            let shortfall =
                (PLAYERS_TO_TEST_A_FACTOR - data.patterns.sizes.len() as f64).clamp(0.0, 3.0);
            let is_factor_alone = fitted.factors() > 0 && data.observations.covariates().is_empty();
            let margin = 1.0 - if is_factor_alone { shortfall } else { 0.0 };
            let least_gain = if fitted.factors() == 0 { GAIN_OVER_MUTUAL_EDGES } else { f64::MIN };
            let is_ahead = |&at: &usize| {
                let (gap, loss) =
                    (behind(record, at), record.over(runners[at].record.0.len()).loss);
                gap.exceeds(margin) && gap.total / loss > least_gain
            };
            leader = search.filter(is_ahead).unwrap_or(runners.len());
            // Precedents would remember a search's equilibria, so they have no part in that choice.
            if leader == runners.len() {
                fitted.consult_precedents(data)?;
            }
            let mut fitted = Arc::new(fitted);
            let record = fitted.cross_validate(data, progress)?;
            runners.push(Runner { estimator: Box::new(fitted.clone()), record, is_out: false });
            occasions = Some(fitted);
        }
    }
    let comparison = standings(&runners, leader, &data.folds);
    let Runner { estimator, record, .. } = runners.swap_remove(leader);
    Ok(Winner { estimator, record: Some(record), comparison, penalty_trials, logistic, occasions })
}
