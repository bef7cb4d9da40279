//! The simpler models that a mixture is shown beside, and what the comparison says of the subjects.

use std::collections::BTreeMap;

use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};
use strictest_base::{Progress, Result};
use strictest_dynamics::fitted::{Cue, Stage};
use strictest_equilibria::quantal_response;

use crate::estimate::Estimated;
use crate::folds::{FOLDS, Folds, excess};
use crate::play::Track;
use crate::posterior::Posterior;
use crate::prior::{Prior, SpecialCase};

/// The precisions at which logit equilibria are tried, per unit of a role's payoff, begin here and
/// grow by a factor so many times.
const PRECISIONS: (f64, f64, i32) = (0.25, 1.5, 18);
/// Logit equilibria are left out for a game with more payoffs, or one whose path takes longer.
const MOST_CELLS: usize = 50_000;
const SECONDS: f64 = 0.05;
/// With fewer groups or subjects, a test that finds nothing says nothing.
const FEWEST_UNITS: usize = 6;

#[derive(Clone, Debug, Serialize)]
pub struct Rival {
    pub model: String,
    /// On held-out play, for each decision.
    pub log_loss: f64,
    /// By how much that exceeds the fitted learners'.
    pub behind: f64,
    pub standard_error: f64,
    /// Fitted to all the play that was compared. Steps are per unit of a role's payoff.
    pub parameters: BTreeMap<&'static str, f64>,
}

/// What held-out play shows, by paired t tests at 95%.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Finding {
    /// Payoffs predict actions beyond habits, and subjects move toward what pays.
    Learning,
    /// They predict, but subjects move away from what pays in this game.
    AgainstPayoffs,
    /// The subjects' own past actions predict as well without the payoffs.
    HabitsOnly,
    /// Nothing predicts better than each action's frequency.
    Frequencies,
    /// Nothing is shown, but so few groups or subjects were held out that little could be.
    TooFew,
}

type Tried = (String, Vec<f64>, BTreeMap<&'static str, f64>);

/// The models, the best first, and the finding.
pub(crate) fn compare(
    estimated: &Estimated,
    stage: &Stage,
    progress: &Progress,
) -> Result<(Vec<Rival>, Finding)> {
    use SpecialCase::*;
    let Estimated { folds, setting, trials, chosen, .. } = estimated;
    progress.begin("fitting simpler models", 0);
    let cases = [Attraction, Reinforcement, FictitiousPlay, Ftrl].into_par_iter();
    let cases: Vec<_> =
        cases.map(|case| special_case(estimated, case, progress)).collect::<Result<_>>()?;
    let hold_out = |payoffs| {
        Ok(folds.hold_out(&Prior::of_mixture(1, setting, payoffs), 0, progress)?.losses)
            as Result<_>
    };
    let single =
        if trials[0].0.layout.types == 1 { trials[0].1.losses.clone() } else { hold_out(true)? };
    let (ours, habits, frequencies) =
        (&trials[*chosen].1.losses, hold_out(false)?, frequencies(folds, stage));
    let freedom = StudentsT::new(0.0, 1.0, ours.len() as f64 - 1.0);
    let quantile = freedom.map_or(f64::INFINITY, |own| own.inverse_cdf(0.975));
    let beats = |losses: &[f64], other: &[f64]| {
        let [gain, error] = excess(other, losses);
        gain > quantile * error
    };
    let is_unclear = !beats(ours, &frequencies) || !beats(&single, &habits);
    let finding = match () {
        _ if is_unclear && ours.len() < FEWEST_UNITS => Finding::TooFew,
        _ if !beats(ours, &frequencies) => Finding::Frequencies,
        _ if !beats(&single, &habits) => Finding::HabitsOnly,
        _ if ["step", "forgone_step"].iter().all(|name| cases[0].2[name] < 0.0) => {
            Finding::AgainstPayoffs
        }
        _ => Finding::Learning,
    };
    let types = estimated.prior().layout.types;
    let plain = [
        (format!("fitted learners, {}", strictest_base::counted(types, "type")), ours.clone()),
        ("habits alone, 1 type".into(), habits),
        ("frequencies".into(), frequencies),
    ];
    let plain =
        plain.into_iter().chain((types > 1).then(|| ("fitted learners, 1 type".into(), single)));
    let tried = plain.map(|(model, losses)| (model, losses, BTreeMap::new())).chain(cases);
    let rivals = tried.chain(logit_equilibrium(estimated, stage, progress)?).map(
        |(model, losses, parameters)| {
            let [behind, standard_error] =
                excess(&losses, ours).map(|sum| sum / folds.decisions as f64);
            Rival {
                model,
                log_loss: folds.per_decision(&losses),
                behind,
                standard_error,
                parameters,
            }
        },
    );
    Ok((rivals.sorted_by(|a, b| a.log_loss.total_cmp(&b.log_loss)).collect(), finding))
}

fn special_case(
    Estimated { folds, setting, .. }: &Estimated,
    case: SpecialCase,
    progress: &Progress,
) -> Result<Tried> {
    let prior = Prior::of_special_case(case, setting);
    let mut held_out = folds.hold_out(&prior, 0, progress)?;
    let posterior =
        Posterior { panel: &folds.panel, prior: &prior, weights: &folds.weights(|_| true) };
    let start = held_out.modes.swap_remove(0);
    let mode = posterior.mode(start.at, Some(start.covariance), 0.02, &progress.silent())?;
    let point = prior.point(&mode.at);
    let (rule, [retention, experience]) = (point.mixture.rules[0], point.experience[0]);
    let [step, forgone] = [Cue::Received, Cue::Forgone]
        .map(|cue| (cue.name(), f64::from(rule.weights[cue as usize])));
    let (forget, experience) = (("forget", rule.forget.into()), ("experience", experience));
    let (name, parameters) = match case {
        SpecialCase::Ftrl => ("plain FTRL", vec![step]),
        SpecialCase::Reinforcement => ("reinforcement", vec![step, forget]),
        SpecialCase::FictitiousPlay => ("fictitious play", vec![step, experience]),
        SpecialCase::Attraction => (
            "experience-weighted attraction",
            vec![step, forgone, forget, experience, ("retention", retention)],
        ),
    };
    Ok((name.into(), held_out.losses, parameters.into_iter().collect()))
}

fn loss(track: &Track, chance: impl Fn(usize) -> f64) -> f64 {
    -track.actions.iter().map(|&action| chance(action.into()).max(1e-12).ln()).sum::<f64>()
}

/// Each role's shares of actions in the other folds, with half a count added to each.
fn frequencies(folds: &Folds, stage: &Stage) -> Vec<f64> {
    let (tracks, slots) =
        (&folds.panel.tracks, |track: &Track| &stage.stations[track.player].slots);
    let without = |fold: usize| {
        let kept = tracks.iter().zip(folds.weights(|own| own != fold)).filter(|own| own.1 > 0.0);
        let counts = kept
            .flat_map(|(track, _)| track.actions.iter().map(|&own| slots(track)[usize::from(own)]))
            .counts();
        let of_track = |track: &&Track| {
            let own = slots(track)
                .iter()
                .map(|slot| *counts.get(slot).unwrap_or(&0) as f64 + 0.5)
                .collect_vec();
            let all: f64 = own.iter().sum();
            loss(track, |action| own[action] / all)
        };
        tracks.iter().map(of_track).collect()
    };
    folds.by_unit(&(0..FOLDS).map(without).collect_vec())
}

/// The best precision on a grid along the principal branch, if that can be followed quickly.
fn logit_equilibrium(
    Estimated { folds, setting, .. }: &Estimated,
    stage: &Stage,
    progress: &Progress,
) -> Result<Option<Tried>> {
    let (game, unit) =
        (&*stage.game, setting.roles.iter().map(|role| role.unit).fold(0.0, f64::max));
    let is_small =
        game.crowd().is_none_or(|crowd| crowd.log10_cells() <= (MOST_CELLS as f64).log10());
    if !is_small
        || game.player_count() > 32
        || (0..game.player_count()).map(|own| game.cells(own)).sum::<usize>() > MOST_CELLS
    {
        return Ok(None);
    }
    let (first, factor, count) = PRECISIONS;
    let at_precision = |step: i32| {
        let precision = if step == 0 { 0.0 } else { first * factor.powi(step - 1) };
        let found = quantal_response(game, precision / unit, SECONDS, &progress.silent()).ok()?;
        let of_track =
            |track: &&Track| loss(track, |action| found.strategies[track.player][action]);
        Some((precision, folds.panel.tracks.iter().map(of_track).collect_vec()))
    };
    let grid: Vec<_> = (0..count).into_par_iter().filter_map(at_precision).collect();
    progress.check()?;
    let best = |weights: Vec<f32>| {
        let total = |losses: &[f64]| {
            losses.iter().zip(&weights).map(|(loss, &own)| loss * f64::from(own)).sum::<f64>()
        };
        grid.iter().min_by(|a, b| total(&a.1).total_cmp(&total(&b.1)))
    };
    let by_fold: Option<Vec<_>> =
        (0..FOLDS).map(|fold| Some(best(folds.weights(|own| own != fold))?.1.clone())).collect();
    Ok(by_fold.zip(best(folds.weights(|_| true))).map(|(by_fold, &(precision, _))| {
        ("logit equilibrium".into(), folds.by_unit(&by_fold), [("precision", precision)].into())
    }))
}
