//! `network` and `whatif` on play in time order, where the edges have a direction.

use itertools::Itertools;
use serde::Serialize;
use strictest_base::random::{Stream, stream, subseed};
use strictest_base::{Error, Progress, Result, counted};
use strictest_game::{FitRecord, Game, Noise};
use strictest_observations::Observations;

use super::network::{AdjustedEdge, Network, PlayerPlace, adjusted, standard_error};
use super::options::WhatIfOptions;
use super::response::{Amounts, Scenario, shares};
use super::swing::nearness_to_indifference;
use super::vote::{Vote, base_action};
use super::whatif::{Grounds, Interventions, Replay, WhatIf};
use crate::dependence::block_length;
use crate::directed::{Estimates, MOST_FACTORS, Replayer, Selected, Timeline, select};
use crate::edges::edges;
use crate::estimator::Method;
use crate::fit_options::FitOptions;
use crate::occasion_fit::Conclusion;
use crate::patterns::Row;
use crate::resampling::{Units, each_resample};

const ASSUMPTIONS: &str = "This assumes that the covariates and hidden causes stay as they were, and that \
    each player goes on responding to the earlier rounds, its own included, as it did in the data.";
const REMATCHED: &str = "subjects were rematched, so each player is a seat, a subject remembers only the \
    rounds that it played in that seat, and no hidden cause was looked for";
/// About this many rows are played, again if need be, so that chance adds little. A resample plays fewer.
const PLAYS: usize = 64_000;
const RESAMPLED_PLAYS: usize = 4_000;
/// With this many groups or more, resamples draw whole groups, and otherwise blocks of rounds.
const GROUPS_TO_RESAMPLE: usize = 20;

/// How the players of repeated play carry the past.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Memories {
    pub groups: usize,
    /// The share of a score that most players lose each round. It needs an edge.
    pub forget: Option<f64>,
    /// Each hidden cause's correlation from one round to the next.
    pub persistence: Vec<f64>,
    pub players: Vec<PlayerMemory>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PlayerMemory {
    pub name: String,
    /// It needs a parent.
    pub forget: Option<f64>,
    /// What having always taken an action adds to its log odds, against never having taken it.
    pub habit: f64,
}

/// A game fitted to play in time order, and the evidence for its edges.
#[derive(Clone, Debug)]
pub struct DirectedFit {
    /// Its payoffs are the log odds that scores settle at, with habits and common causes at their means.
    pub game: Game,
    pub network: Network,
}

/// Finds who responds to whom. The observations must have an [order](Observations::order).
pub fn directed_network(
    observations: &Observations,
    options: &FitOptions,
    progress: &Progress,
) -> Result<DirectedFit> {
    options.validate()?;
    if options.method != Method::Auto || options.noise.is_some_and(|own| own != Noise::Logit) {
        return Err(Error::usage(
            "`method` and `noise` are for rows with no order, and not for `round`",
        ));
    }
    let timeline = Timeline::new(observations)?;
    let selected = select(&timeline, options, progress)?;
    describe(observations, options, &selected, &Estimates::new(&selected.model, &[]))
}

fn conclude(selected: &Selected, has_edges: bool, has_causes: bool) -> (Conclusion, &'static str) {
    match (has_edges, has_causes) {
        (true, _) if selected.is_confounded => (
            Conclusion::CannotTell,
            "Some players seem to respond to others' earlier actions. But within a round they also act \
             together more than the past explains, and among so few players a hidden cause that lasts \
             could give the same edges.",
        ),
        (true, true) => (
            Conclusion::Both,
            "Some players respond to others' earlier actions, beyond their own habits and the common causes.",
        ),
        (true, false) => (
            Conclusion::Interaction,
            "Some players respond to others' earlier actions, beyond their own habits.",
        ),
        _ if has_causes || selected.is_confounded => (
            Conclusion::CommonCauses,
            "Once habits and common causes are allowed for, no player is seen to respond to another's \
             earlier actions.",
        ),
        _ => (
            Conclusion::Independent,
            "Once habits are allowed for, no player is seen to respond to another's earlier actions, and \
             no common cause was found.",
        ),
    }
}

fn describe(
    observations: &Observations,
    options: &FitOptions,
    selected: &Selected,
    estimates: &Estimates,
) -> Result<DirectedFit> {
    let (model, players) = (&selected.model, observations.players());
    let (table, factors) = (&model.timeline.table, model.factors.count());
    let mut game = estimates.game(observations)?;
    let (method, noise, rows) = ("directed".into(), Noise::Logit, observations.row_count());
    game.fit = Some(FitRecord { method, noise, level: 1.0, observations: rows });

    let mut evidence =
        estimates.edges().zip(selected.p_values.concat()).into_group_map_by(|((_, own), _)| {
            (players[own.ends.0].name.clone(), players[own.ends.1].name.clone())
        });
    let edges = edges(&game).into_iter().filter_map(|edge| {
        let ((payoffs, error), p_value) =
            evidence.remove(&(edge.player.clone(), edge.parent.clone()))?.pop()?;
        Some(AdjustedEdge {
            standard_error: Some(standard_error(&payoffs, game.sizes()[error.ends.1], &error)),
            p_value: Some(p_value),
            ..adjusted(&edge, payoffs[0] < 0.0)
        })
    });
    let edges = edges.collect_vec();
    let (conclusion, statement) =
        conclude(selected, !edges.is_empty(), factors + table.known.len() > 1);

    let place = |player: usize| {
        let (choice, mut chances) = (&table.choices[player], Vec::new());
        let seen = choice.actions.iter().positions(Option::is_some);
        let nearness = seen.map(|row| {
            choice.chances(&estimates.linear_predictors[player], row, &mut chances);
            nearness_to_indifference(&chances)
        });
        let (sum, count) = nearness.fold((0.0, 0.0), |(sum, count), own| (sum + own, count + 1.0));
        let (name, ideal_point) = (players[player].name.clone(), Vec::new());
        PlayerPlace {
            name,
            ideal_point,
            bloc: None,
            pivotal: None,
            swing: sum / f64::max(count, 1.0),
        }
    };
    let memory = |player: usize| PlayerMemory {
        name: players[player].name.clone(),
        forget: (!model.rules[player].parents.is_empty())
            .then(|| forget(model.rules[player].keep())),
        habit: estimates.habit(player),
    };
    let mut notes = observations.notes.clone();
    notes.extend(model.timeline.is_rematched.then(|| REMATCHED.into()));
    notes.extend((factors == MOST_FACTORS && options.factors.is_none()).then(|| {
        format!(
            "the search stopped at {}, and more might explain more of the edges",
            counted(factors, "hidden cause")
        )
    }));
    let bases = players.iter().map(|own| base_action(&own.actions)).collect_vec();
    let network = Network {
        conclusion,
        statement: statement.into(),
        factors,
        covariates: observations.covariates().iter().map(|own| own.name.clone()).collect(),
        observations: rows,
        log_loss: None,
        mutual: false,
        memory: Some(Memories {
            groups: observations.order().map_or(1, |order| order.groups.len()),
            forget: (!edges.is_empty()).then(|| forget(selected.shared_keep)),
            persistence: model.factors.persistences.clone(),
            players: (0..players.len()).map(memory).collect(),
        }),
        edges,
        edges_if_no_factor: Vec::new(),
        false_discovery_rate: options.false_discovery_rate,
        effects: estimates.effects(observations, &bases),
        thresholds: Vec::new(),
        blocs: Vec::new(),
        players: (0..players.len()).map(place).collect(),
        factor_trials: Vec::new(),
        notes,
    };
    Ok(DirectedFit { game, network })
}

/// The discounts are round numbers, which single precision has blurred.
fn forget(keep: f32) -> f64 {
    (1e4 * (1.0 - f64::from(keep))).round() / 1e4
}

pub(super) fn whatif(
    observations: &Observations,
    interventions: &Interventions,
    options: &WhatIfOptions,
    progress: &Progress,
) -> Result<WhatIf> {
    if observations.order().is_some_and(|order| order.is_rematched) {
        return Err(Error::usage(
            "whatif follows players who keep their seats, and these were rematched; leave out `round` to \
             ask it of the rows as they stand",
        ));
    }
    let (fitting, timeline) = (options.network.fit_options(), Timeline::new(observations)?);
    let selected = select(&timeline, &fitting, progress)?;
    let set = interventions.chances(observations, None)?;
    let estimates = Estimates::new(&selected.model, &set.iter().map(|own| own.0).collect_vec());
    let DirectedFit { game, network } = describe(observations, &fitting, &selected, &estimates)?;
    let vote = Vote::new(observations, &edges(&game), options.network.quota)?;
    let scenario = Scenario { observations, vote: vote.as_ref(), noise: Noise::Logit, set };

    let all = observations.row_count();
    let set = |row: usize, profile: &mut Row| {
        for (player, chances) in &scenario.set {
            let action = chances[row % chances.len()].iter().position(|&chance| chance == 1.0);
            profile[*player] = profile[*player].and(action.map(|own| own as _));
        }
    };
    // Each row counts as often as `weights` says, but every history that has one is played whole.
    let counts = |replayer: &mut Replayer, weights: &[f64], repeats: usize, random: &mut Stream| {
        let mut sums: Amounts = scenario.zeros();
        let histories = timeline
            .histories
            .iter()
            .filter(|&rows| weights[rows.clone()].iter().any(|&own| own > 0.0));
        for (rows, _) in histories.cartesian_product(0..repeats) {
            progress.check()?;
            replayer.play(rows.clone(), random, set, |row, profile| {
                if weights[row] > 0.0 {
                    scenario.add(&mut sums, observations.row(row), profile, weights[row]);
                }
            });
        }
        Ok::<_, Error>(shares(sums, None))
    };
    progress.begin("replaying the rounds", 0);
    let (seed, rows) = (options.network.seed, (0..all).collect_vec());
    let (replayer, random) = (&mut Replayer::new(&estimates, None), &mut stream(seed, 0));
    let predicted = counts(replayer, &vec![1.0; all], PLAYS.div_ceil(all), random)?;

    let units = if timeline.histories.len() >= GROUPS_TO_RESAMPLE {
        Units::of(timeline.histories.iter().map(|own| &rows[own.clone()]))
    } else {
        Units::blocks(all, block_length(observations))
    };
    let resamples = each_resample(options.network.resamples(), progress, |resample| {
        let random = &mut stream(subseed(seed, 1), resample);
        let (drawn, mut weights) = (units.resample(random), vec![0.0; all]);
        drawn.iter().for_each(|&row| weights[row] += 1.0);
        let replayer = &mut Replayer::new(&estimates, Some(random));
        let predicted = counts(replayer, &weights, RESAMPLED_PLAYS.div_ceil(all), random)?;
        Ok([shares(scenario.counts(&drawn, None), None), predicted])
    })?;
    let basis = Grounds {
        conclusion: network.conclusion,
        statement: network.statement,
        assumptions: ASSUMPTIONS,
        factors: network.factors,
        units: units.count(),
        notes: network.notes,
    };
    let alone = scenario.counts(&rows, Some((random, 1)));
    Ok(WhatIf::new(
        &scenario,
        interventions,
        options,
        alone,
        &[Replay { predicted, resamples }],
        basis,
    ))
}
