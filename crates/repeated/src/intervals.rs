//! Each parameter with its interval.

use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;
use strictest_base::{Progress, Result};
use strictest_dynamics::fitted::{Cue, Rule};
use strictest_game::learners::Role;

use crate::estimate::Estimated;
use crate::folds::units;
use crate::parameters::{Parameter, logistic};
use crate::posterior::{Matrix, Posterior};
use crate::prior::{Prior, Vector};

/// The normal quantile of a two-sided 95% interval.
const Z: f64 = 1.959963984540054;
/// The play cannot tell a parameter that keeps more than this share of its prior variance.
const UNTOLD: f64 = 0.5;

#[derive(Clone, Debug, Serialize)]
pub struct Estimate {
    pub name: String,
    /// What a positive value means.
    pub meaning: String,
    pub estimate: f64,
    /// At 95%.
    pub interval: [f64; 2],
    /// False where the play hardly narrowed what was believed beforehand.
    pub identified: bool,
}

pub(crate) struct Intervals<'a> {
    prior: &'a Prior,
    values: Vec<f64>,
    root: &'a Matrix,
    /// Each unit's gradient, less their mean.
    gradients: Matrix,
    /// Steps from the mode to the rim of the posterior, which every interval must hold.
    excursions: Vec<Vector>,
}

impl<'a> Intervals<'a> {
    pub fn new(estimated: &'a Estimated, progress: &Progress) -> Result<Self> {
        let (panel, prior, at) = (estimated.panel(), estimated.prior(), &estimated.mode.at);
        let posterior = Posterior { panel, prior, weights: &vec![1.0; panel.tracks.len()] };
        let mut gradients = posterior.gradients(at, &units(&panel.tracks).0);
        let mean = gradients.column_mean();
        gradients.column_iter_mut().for_each(|mut column| column -= &mean);

        // Longer memory trades against smaller steps along a curved ridge, which no ellipse follows.
        // With so much play that it was sampled, the posterior is too narrow for that to show.
        let (layout, root) = (prior.layout, &estimated.root);
        let ridges = (0..if estimated.folds.is_sample { 0 } else { layout.types })
            .cartesian_product([Parameter::Forget, Parameter::Weight(Cue::Received)])
            .cartesian_product([-1.0, 1.0]);
        let excursion = |((kind, parameter), sign)| {
            let direction = prior.direction(&[(layout.at(kind, parameter), sign)]);
            posterior.excursion(&estimated.mode, root, &direction, Z, &progress.silent())
        };
        let excursions =
            ridges.collect_vec().into_par_iter().map(excursion).collect::<Result<_>>()?;
        Ok(Self { prior, values: prior.parameters(at), root, gradients, excursions })
    }

    /// For a function of the parameters with this value and these slopes. Its variance is the
    /// posterior's or, if groups differ more than the model allows, the sandwich estimate.
    fn of(
        &self,
        [name, meaning]: [&str; 2],
        value: f64,
        slopes: &[(usize, f64)],
        link: fn(f64) -> f64,
    ) -> Option<Estimate> {
        let gradient = self.prior.direction(slopes);
        let whitened = self.root.tr_mul(&gradient);
        let influence = self.root * &whitened;
        let sandwich = self.gradients.tr_mul(&influence).norm_squared() + influence.norm_squared();
        let [below, above] = [-1.0, 1.0].map(|sign| {
            let reached = self.excursions.iter().map(|step| sign * step.dot(&gradient));
            reached.fold(Z * whitened.norm(), f64::max)
        });
        let (robust, deviation) = (Z * sandwich.sqrt(), (below + above) / (2.0 * Z));
        (gradient.norm_squared() > 0.0).then(|| Estimate {
            name: name.into(),
            meaning: meaning.into(),
            estimate: link(value),
            interval: [link(value - below.max(robust)), link(value + above.max(robust))],
            identified: deviation.powi(2) <= UNTOLD * gradient.norm_squared(),
        })
    }

    /// One of several chances, whose log odds are at these places.
    fn of_chance(
        &self,
        words: [&str; 2],
        own: usize,
        all: impl Iterator<Item = usize>,
    ) -> Option<Estimate> {
        let others =
            all.filter(|&at| at != own).map(|at| (at, self.values[at].exp())).collect_vec();
        let rest: f64 = others.iter().map(|other| other.1).sum();
        let slopes = others.iter().map(|&(at, odds)| (at, -odds / rest)).chain([(own, 1.0)]);
        self.of(words, self.values[own] - rest.ln(), &slopes.collect_vec(), logistic)
    }

    /// Every parameter of a type that was free to move.
    pub fn of_type(&self, kind: usize, roles: &[Role]) -> Vec<Estimate> {
        use Parameter::*;
        let (layout, same): (_, fn(f64) -> f64) = (self.prior.layout, |value| value);
        let single = |parameter, words, link| {
            let at = layout.at(kind, parameter);
            self.of(words, self.values[at], &[(at, 1.0)], link)
        };
        let weight = |&cue: &Cue| single(Weight(cue), [cue.name(), cue.meaning()], same);
        let (steps, cues) = Cue::ALL.split_at(Cue::Last as usize);
        let mut found = vec![single(
            Forget,
            ["forget", "loses this share of its scores in each round"],
            logistic,
        )];
        found.extend(steps.iter().map(weight));
        found.extend([
            single(Habit, [Rule::HABIT, "favours what it has often done"], same),
            single(
                HabitFade,
                ["habit_fade", "loses this share of its habit in each round"],
                logistic,
            ),
            single(Tremble, ["tremble", "acts at random with this chance"], logistic),
        ]);
        let (kinds, [stays, share]) =
            (0..layout.types, [Becomes(kind), Share].map(|own| layout.at(kind, own)));
        let (becomes, shares) = (
            kinds.clone().map(|to| layout.at(kind, Becomes(to))),
            kinds.map(|own| layout.at(own, Share)),
        );
        found.push(self.of_chance(
            ["share", "is this type in the first round with this chance"],
            share,
            shares,
        ));
        found.push(self.of_chance(
            ["stays", "is still this type a round later with this chance"],
            stays,
            becomes,
        ));
        found.extend(cues.iter().map(weight));
        let mut first = 0;
        for Role { players, actions, .. } in roles {
            let (who, whose) = match roles.len() {
                1 => Default::default(),
                _ => (format!("as {}, ", players[0]), format!("{}:", players[0])),
            };
            for (slot, action) in (first..).zip(actions).skip(1) {
                for (name, when, leaning) in
                    [("start", "at first", Start as fn(_) -> _), ("bias", "always", Bias)]
                {
                    let [at, base] = [slot, first].map(|slot| layout.at(kind, leaning(slot)));
                    let words = [
                        format!("{name}:{whose}{action}"),
                        format!("{who}favours {action} over {} {when}", actions[0]),
                    ];
                    let value = self.values[at] - self.values[base];
                    found.push(self.of(
                        [&words[0], &words[1]],
                        value,
                        &[(at, 1.0), (base, -1.0)],
                        same,
                    ));
                }
            }
            first += actions.len();
        }
        found.into_iter().flatten().collect()
    }
}
