//! Learners fitted to play of a given game, with all that is reported of them.

use itertools::Itertools;
use serde::Serialize;
use strictest_base::{Progress, Result};
use strictest_dynamics::Feedback;
use strictest_game::Game;
use strictest_game::learners::{FittedLearners, Role};
use strictest_observations::Observations;

use crate::estimate::{Experiment, LearnersOptions, TypesTrial};
use crate::intervals::{Estimate, Intervals};
use crate::parameters::written;
use crate::rivals::{Finding, Rival, compare};
use crate::subjects::{Behaviour, Presence, Subject, presences};

#[derive(Clone, Debug, Serialize)]
pub struct LearnersFit {
    /// The game, which now holds the learners.
    #[serde(skip)]
    pub game: Game,
    pub groups: usize,
    /// Those of the median group.
    pub rounds: usize,
    pub decisions: usize,
    pub feedback: Feedback,
    /// Steps are per unit of a role's payoff.
    pub roles: Vec<Role>,
    /// What was held out: groups or, where there are too few, subjects.
    pub held_out: &'static str,
    /// How many decisions the models were compared on. It is a sample where there are very many.
    pub compared: usize,
    /// On held-out play, for each decision.
    pub log_loss: f64,
    pub finding: Finding,
    pub comparison: Vec<Rival>,
    pub trials: Vec<TypesTrial>,
    /// The commonest first.
    pub types: Vec<FittedType>,
    pub subjects: Vec<Subject>,
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct FittedType {
    /// Its share of all decisions.
    pub share: f64,
    pub behaviour: Behaviour,
    pub parameters: Vec<Estimate>,
}

/// Fits a mixture of types of learner to play that was read with `round`.
pub fn fit_learners(
    game: &Game,
    observations: &Observations,
    options: &LearnersOptions,
    progress: &Progress,
) -> Result<LearnersFit> {
    let experiment = Experiment::new(game, observations, options)?;
    let (Experiment { roles, stage, play, bandit }, estimated) =
        (&experiment, experiment.estimate(options, progress)?);
    let (folds, panel) = (&estimated.folds, estimated.panel());
    let (comparison, mut finding) = compare(&estimated, stage, progress)?;
    // A fitted game with no edge pays each player for its own usual action, which is no lesson.
    let has_edges = (0..game.player_count()).any(|player| !game.parents(player).is_empty());
    let reads_payoffs = matches!(finding, Finding::Learning | Finding::AgainstPayoffs);
    if game.fit.is_some() && !has_edges && reads_payoffs {
        finding = Finding::HabitsOnly;
    }

    let mixture = estimated.prior().point(&estimated.mode.at).mixture;
    let by_track = presences(panel, &mixture);
    let total = |kind: usize| {
        by_track.iter().map(|own| own[kind]).fold(Presence::default(), Presence::plus)
    };
    let totals = (0..mixture.rules.len()).map(total).collect_vec();
    let order = (0..totals.len())
        .sorted_by(|&a, &b| totals[b].decisions().total_cmp(&totals[a].decisions()))
        .collect_vec();
    let decisions: usize = panel.tracks.iter().map(|track| track.actions.len()).sum();
    let intervals = Intervals::new(&estimated, progress)?;
    let types = order.iter().map(|&kind| FittedType {
        share: totals[kind].decisions() / totals.iter().map(|own| own.decisions()).sum::<f64>(),
        behaviour: totals[kind].behaviour(),
        parameters: intervals.of_type(kind, roles),
    });
    let subjects = panel.tracks.iter().zip(&by_track).map(|(track, own)| {
        let chances = order
            .iter()
            .map(|&kind| own[kind].decisions() / track.actions.len() as f64)
            .collect_vec();
        let likeliest = chances.iter().position_max_by(|a, b| a.total_cmp(b)).unwrap_or(0);
        Subject {
            group: play.groups[track.group].name.clone(),
            subject: track.subject.clone(),
            player: game.players()[track.player].name.clone(),
            r#type: likeliest + 1,
            chance: chances[likeliest].min(1.0),
        }
    });
    let learners = FittedLearners {
        bandit: *bandit,
        rounds: play.usual_rounds(),
        roles: roles.clone(),
        types: written(&mixture, &order, roles),
        draws: estimated
            .draws
            .iter()
            .map(|own| written(own, &(0..own.rules.len()).collect_vec(), roles))
            .collect(),
    };
    let trials = estimated.trials.iter().map(|(prior, held_out)| TypesTrial {
        types: prior.layout.types,
        log_loss: folds.per_decision(&held_out.losses),
    });
    let mut game = game.clone();
    game.learners = Some(learners.into());
    Ok(LearnersFit {
        game,
        groups: play.groups.len(),
        rounds: play.usual_rounds(),
        decisions,
        feedback: if *bandit { Feedback::Bandit } else { Feedback::Oracle },
        roles: roles.clone(),
        held_out: if folds.are_groups { "groups" } else { "subjects" },
        compared: folds.decisions,
        log_loss: folds.per_decision(&estimated.trials[estimated.chosen].1.losses),
        finding,
        comparison,
        trials: trials.collect(),
        types: types.collect(),
        subjects: subjects.collect(),
        notes: play.notes.clone(),
    })
}
