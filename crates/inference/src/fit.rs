//! Learning a game from observations.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use strictest_base::{Error, Progress, Result, quoted_list};
use strictest_game::{FitRecord, Game, Noise, Player};
use strictest_observations::Observations;

use crate::logistic::{Logistic, Penalty, PenaltyTrial};
use crate::patterns::Patterns;
use crate::tally::{Prediction, Tally};
use crate::{Edge, edges};

const FOLDS: usize = 5;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum Method {
    /// A penalised softmax regression for each player
    #[default]
    Logistic,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(next_help_heading = "Fitting", about = None, long_about = None))]
pub struct FitOptions {
    /// The estimator
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t))]
    pub method: Method,
    /// The most parents that a player may have
    #[cfg_attr(feature = "clap", arg(long, value_name = "K"))]
    pub max_parents: Option<usize>,
    #[cfg_attr(feature = "clap", arg(skip))]
    pub seed: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct Fit {
    #[serde(skip)]
    pub game: Game,
    pub players: usize,
    pub observations: usize,
    pub method: Method,
    pub noise: Noise,
    pub level: f64,
    /// How well held-out rows are predicted. It needs two rows.
    pub cross_validated: Option<Prediction>,
    pub penalty: Option<Penalty>,
    pub penalty_trials: Vec<PenaltyTrial>,
    /// Strongest first.
    pub edges: Vec<Edge>,
    pub notes: Vec<String>,
}

pub fn fit(observations: &Observations, options: &FitOptions, progress: &Progress) -> Result<Fit> {
    let patterns = Patterns::new(observations);
    let folds = patterns.folds(FOLDS, options.seed);
    let logistic = Logistic::new(&patterns, options.max_parents)
        .map_err(|error: Error| observations.placed(error))?;
    let tuned = logistic.tune(&folds, options.seed, progress)?;
    let players = observations
        .players()
        .iter()
        .map(|player| Player::new(&player.name, &player.actions))
        .collect();
    let mut game = Game::new(players, logistic.fit(&patterns.weights(), tuned.penalty, progress)?)?;
    let (noise, level) = (Noise::Logit, 1.0);
    game.fit = Some(FitRecord {
        method: "logistic".into(),
        noise,
        level,
        observations: observations.row_count(),
    });
    let held_out = tuned
        .held_out
        .iter()
        .zip(&folds)
        .map(|(tallies, fold)| Tally::weighted(tallies, &fold.held_out));
    Ok(Fit {
        players: game.player_count(),
        observations: observations.row_count(),
        method: options.method,
        noise,
        level,
        cross_validated: (!folds.is_empty()).then(|| held_out.sum::<Tally>().prediction()),
        penalty: Some(tuned.penalty),
        penalty_trials: tuned.trials,
        edges: edges(&game),
        notes: observations.notes.iter().cloned().chain(thin_evidence(observations)).collect(),
        game,
    })
}

/// Names the players about whom the rows say little, or cannot be told apart.
fn thin_evidence(observations: &Observations) -> Vec<String> {
    let (players, counts) = (observations.players(), observations.action_counts());
    let named = |remark: &str, names: Vec<&String>| {
        (!names.is_empty()).then(|| format!("{remark}: {}", quoted_list(names)))
    };
    let matching = |test: fn(&[usize]) -> bool| {
        counts.iter().positions(|counts| test(counts)).map(|player| &players[player].name).collect()
    };
    let constant = matching(|counts| counts.iter().filter(|&&count| count > 0).count() == 1);
    let rare = matching(|counts| {
        counts.contains(&1) && counts.iter().filter(|&&count| count > 0).count() > 1
    });
    let column = |player: usize| observations.rows().map(move |row| row[player]).collect_vec();
    let varying = (0..players.len())
        .filter(|&player| counts[player].iter().filter(|&&count| count > 0).count() > 1);
    let twins = varying
        .into_group_map_by(|&player| (&players[player].actions, column(player)))
        .into_values()
        .filter(|group| group.len() > 1);
    let twins = twins.sorted().take(5).map(|group| {
        named(
            "act alike in every row, so cannot be told apart",
            group.iter().map(|&player| &players[player].name).collect(),
        )
    });
    [
        named("always play one action", constant),
        named("have an action that is seen only once", rare),
    ]
    .into_iter()
    .chain(twins)
    .flatten()
    .collect()
}
