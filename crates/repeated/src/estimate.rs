//! The fit itself: how many types, their best estimate, and draws that carry its uncertainty.

use itertools::Itertools;
use rand::RngExt;
use rand_distr::StandardNormal;
use rayon::prelude::*;
use serde::Serialize;
use strictest_base::random::stream;
use strictest_base::{Error, Progress, Result};
use strictest_dynamics::Feedback;
use strictest_dynamics::fitted::{Mixture, Stage, is_bandit, roles_of};
use strictest_game::Game;
use strictest_game::learners::{MAX_TYPES, Role};
use strictest_observations::Observations;

use crate::folds::{Folds, HeldOut, excess};
use crate::panel::Panel;
use crate::play::{Play, Track};
use crate::posterior::{MOST_STEPS, Matrix, Mode, Posterior};
use crate::prior::{Prior, Setting, Vector};

/// The fewest and the most types that are tried, unless their number is given.
const FEWEST_TRIED: usize = 3;
const MOST_TRIED: usize = 5;
/// Draws come in pairs, on opposite sides of a mode.
const PAIRS: usize = 6;
/// The most actions over all roles. Each has two parameters, and their covariance is a dense matrix.
const MOST_SLOTS: usize = 400;
/// The search for the best estimate stops when it gains less log-likelihood.
const TOLERANCE: f64 = 0.02;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LearnersOptions {
    /// The number of types, if it is not to be chosen on held-out groups.
    pub types: Option<usize>,
    /// What the subjects were shown: every action's payoff, which is the default, or their own.
    pub feedback: Option<Feedback>,
    pub seed: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct TypesTrial {
    pub types: usize,
    pub log_loss: f64,
}

/// A game, and play of it.
pub(crate) struct Experiment {
    pub roles: Vec<Role>,
    pub stage: Stage,
    pub play: Play,
    pub bandit: bool,
}

pub(crate) struct Estimated<'a> {
    pub folds: Folds<'a>,
    /// All of the tracks, if the folds hold only a sample.
    whole: Option<Panel<'a>>,
    pub setting: Setting<'a>,
    pub trials: Vec<(Prior, HeldOut)>,
    /// The trial of the number of types that was chosen.
    pub chosen: usize,
    pub mode: Mode,
    /// A square root of the covariance about it.
    pub root: Matrix,
    pub draws: Vec<Mixture>,
}

impl Experiment {
    pub fn new(
        game: &Game,
        observations: &Observations,
        options: &LearnersOptions,
    ) -> Result<Self> {
        if options.types.is_some_and(|types| !(1..=MAX_TYPES).contains(&types)) {
            return Err(Error::usage(format!("`types` must be from 1 to {MAX_TYPES}")));
        }
        let bandit = options.feedback.map_or(Ok(false), is_bandit)?;
        observations.order_of_several_rounds()?;
        let roles = roles_of(game);
        let slots: usize = roles.iter().map(|role| role.actions.len()).sum();
        if slots > MOST_SLOTS {
            return Err(Error::input(format!(
                "the game's roles have {slots} actions in all, but learners are fitted to at most {MOST_SLOTS}"
            )));
        } else if game.sizes().iter().all(|&size| size == 1) {
            return Err(Error::input(
                "no player has a choice of actions, so there is nothing to learn",
            ));
        }
        let stage = Stage::new(game, &roles);
        Ok(Self { play: Play::new(&stage, observations)?, roles, stage, bandit })
    }

    pub fn estimate(
        &self,
        options: &LearnersOptions,
        progress: &Progress,
    ) -> Result<Estimated<'_>> {
        let chooses = |track: &&Track| track.choices() > 0;
        let tracks = self.play.tracks.iter().filter(chooses).collect_vec();
        let (folds, setting) = (
            Folds::new(&self.stage, &tracks, self.bandit),
            Setting::of(&self.roles, &self.stage, &tracks),
        );
        let counts = options.types.map_or(1..=MOST_TRIED, |types| types..=types);
        progress.begin_within("trying numbers of types", counts.clone().sum::<usize>() as u64);
        // Another type is tried only while the last one gains a standard error on held-out play.
        let (mut trials, mut chosen) = (Vec::<(Prior, HeldOut)>::new(), 0);
        for types in counts {
            let prior = Prior::of_mixture(types, &setting, true);
            let held_out = folds.hold_out(&prior, options.seed, progress)?;
            let gains = trials.get(chosen).is_none_or(|(_, fewer)| {
                let [gain, error] = excess(&fewer.losses, &held_out.losses);
                gain > error
            });
            trials.push((prior, held_out));
            progress.advance(types as u64)?;
            if gains {
                chosen = trials.len() - 1;
            } else if types >= FEWEST_TRIED {
                break;
            }
        }

        // One standard error is often luck, so the types that are reported must gain two.
        let is_as_good = |(_, fewer): &(Prior, HeldOut)| {
            let [loss, error] = excess(&fewer.losses, &trials[chosen].1.losses);
            loss <= 2.0 * error
        };
        let chosen = trials[..chosen].iter().position(is_as_good).unwrap_or(chosen);

        // Each fold's search may have found another mode. Those with more types count too, as the
        // play seldom settles the number of types.
        progress.begin_within("fitting learners", MOST_STEPS as u64);
        let (weights, all) = (vec![1.0; folds.unit_of.len()], vec![1.0; tracks.len()]);
        let is_plausible = |at: &usize| {
            let [loss, error] = excess(&trials[*at].1.losses, &trials[chosen].1.losses);
            loss <= 2.0 * error && !(folds.is_sample && *at > chosen)
        };
        let starts = (chosen..trials.len())
            .filter(is_plausible)
            .flat_map(|at| trials[at].1.modes.iter().map(move |mode| (at, mode)));
        let polish = |(at, mode): (usize, &Mode)| {
            let posterior =
                Posterior { panel: &folds.panel, prior: &trials[at].0, weights: &weights };
            Ok((
                at,
                posterior.mode(
                    mode.at.clone(),
                    Some(mode.covariance.clone()),
                    folds.tolerance(),
                    &progress.silent(),
                )?,
            ))
        };
        let mut modes: Vec<_> =
            starts.collect_vec().into_par_iter().map(polish).collect::<Result<_>>()?;
        modes.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.value.total_cmp(&b.1.value)));

        let whole = folds.is_sample.then(|| Panel::new(&self.stage, tracks, self.bandit, |_| 0));
        let posterior = Posterior {
            panel: whole.as_ref().unwrap_or(&folds.panel),
            prior: &trials[chosen].0,
            weights: &all,
        };
        let Mode { at, covariance, .. } = modes.remove(0).1;
        let mode =
            posterior.mode(at, whole.is_none().then_some(covariance), TOLERANCE, progress)?;
        progress.begin("measuring the uncertainty", mode.at.len() as u64);
        let root = posterior.covariance_root(&mode, progress)?;

        // About the other modes, the searches' own estimates of the covariance serve.
        let others =
            modes.into_iter().filter(|(at, _)| whole.is_none() && trials[*at].0.layout.types > 1);
        let others = others
            .filter_map(|(at, mode)| Some((at, mode.at, mode.covariance.cholesky()?.unpack())));
        // Where there are more modes than pairs, the best of each number of types come first.
        let others = others
            .into_group_map_by(|own| own.0)
            .into_values()
            .flat_map(|all| all.into_iter().enumerate());
        let others = others
            .sorted_by_key(|(rank, own)| (rank + usize::from(own.0 == chosen), own.0))
            .map(|own| own.1);
        let centres =
            [(chosen, mode.at.clone(), root.clone())].into_iter().chain(others).collect_vec();
        let mut source = stream(options.seed, 0);
        let draws = centres.iter().cycle().take(PAIRS).flat_map(|(at, centre, root)| {
            let prior = &trials[*at].0;
            let away = root * Vector::from_fn(centre.len(), |_, _| source.sample(StandardNormal));
            [centre + &away, centre - away].map(|own| prior.point(&own).mixture)
        });
        let draws = draws.collect();
        Ok(Estimated { folds, whole, setting, trials, chosen, mode, root, draws })
    }
}

impl<'a> Estimated<'a> {
    pub fn prior(&self) -> &Prior {
        &self.trials[self.chosen].0
    }

    /// All of the tracks.
    pub fn panel(&self) -> &Panel<'a> {
        self.whole.as_ref().unwrap_or(&self.folds.panel)
    }
}
