//! The `whatif` operation: how play would change if some players acted otherwise, on the same occasions.

use itertools::Itertools;
use rand::seq::IndexedRandom;
use serde::{Serialize, Serializer};
use strictest_base::{Action, Error, Progress, Result, make_distinct, quoted_list};
use strictest_game::{Game, Player};
use strictest_observations::Observations;

use super::interval::{hull, interval};
use super::options::WhatIfOptions;
use super::response::{Amounts, Scenario, shares};
use super::study::{Study, Version};
use crate::fit::fit;
use crate::numerics::spread;
use crate::occasion_fit::Conclusion;
use crate::patterns::offsets;
use crate::resampling::each_resample;
use crate::stage::Links;

const ASSUMPTIONS: &str = "This assumes that the covariates and hidden factors are all the common \
    causes and stay as they were, and that each remaining edge is a mutual influence to which \
    players respond as they did in the data.";
const SEARCH_ASSUMPTIONS: &str = "This assumes that the fitted game is the one being played, and \
    that players take turns to reply best, starting from where they were.";
const GAME_AS_GIVEN: &str =
    "the intervals take the search's game as given; `bootstrap=20` repeats the search on resamples";
/// About this many rows are played, again if need be, so that chance adds little. A resample plays fewer.
const PLAYS: usize = 16_000;
const RESAMPLED_PLAYS: usize = 1_000;

/// A value for each label, which serialises as a map.
#[derive(Clone, Debug, PartialEq)]
pub struct Shares<T = f64>(pub Vec<(String, T)>);

impl<T: Serialize> Serialize for Shares<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(label, value)| (label, value)))
    }
}

/// The shares of one player's actions in the rows where it acted, or of the winners.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Forecast {
    pub name: String,
    /// Whether its actions were set, to one action or to another player's.
    pub fixed: bool,
    pub observed: Shares,
    /// With the set actions put in, and nobody responding.
    pub alone: Shares,
    pub predicted: Shares,
    /// At 95%, like `change_interval`. Both span both readings where there are two.
    pub interval: Option<Shares<[f64; 2]>>,
    /// The predicted shares less the observed ones.
    pub change: Shares,
    pub change_interval: Option<Shares<[f64; 2]>>,
    /// Where edges and factors cannot be told apart: the prediction if there is no factor.
    pub predicted_if_no_factor: Option<Shares>,
}

#[derive(Clone, Debug, Serialize)]
pub struct WhatIf {
    /// Each fixed player's action.
    pub fixed: Shares<String>,
    /// Each player who is to act like another, and that other.
    pub like: Shares<String>,
    pub observations: usize,
    /// The rows in which one of those players acted. No other row changes.
    pub rows_affected: usize,
    pub conclusion: Conclusion,
    pub statement: String,
    pub assumptions: String,
    /// How many hidden factors are claimed.
    pub factors: usize,
    pub players: Vec<Forecast>,
    /// The label that wins, or a tie. It needs actions that are votes.
    pub majority: Option<Forecast>,
    pub quota: Option<f64>,
    pub notes: Vec<String>,
}

/// The players whose actions are set: to an action, or to those of another player.
pub(super) struct Interventions {
    fixed: Vec<(usize, Action)>,
    like: Vec<(usize, usize)>,
}

/// What one version of the game predicts, and the observed and predicted shares of each resample.
pub(super) struct Replay {
    pub predicted: Amounts,
    pub resamples: Vec<[Amounts; 2]>,
}

/// What the predictions rest on.
pub(super) struct Grounds {
    pub conclusion: Conclusion,
    pub statement: String,
    pub assumptions: &'static str,
    pub factors: usize,
    /// How many independent pieces each resample was drawn from.
    pub units: usize,
    pub notes: Vec<String>,
}

impl Interventions {
    fn parse(observations: &Observations, options: &WhatIfOptions) -> Result<Self> {
        if options.fix.is_empty() && options.like.is_empty() {
            return Err(Error::usage(
                "name a player, with `fix=PLAYER=ACTION` or `like=PLAYER=OTHER`",
            ));
        }
        let players = observations.players().iter().map(|own| Player::new(&own.name, &own.actions));
        let game = Game::new(players.collect(), [])?;
        let like = |text: &String| {
            let pair =
                |(at, _)| Ok((game.find_player(&text[..at])?, game.find_player(&text[at + 1..])?));
            let malformed = Err(Error::usage(format!("{text:?} should be PLAYER=OTHER")));
            let (player, other) = text
                .match_indices('=')
                .map(pair)
                .find_or_last(Result::is_ok)
                .unwrap_or(malformed)?;
            let [own, theirs] = [player, other].map(|at| &game.players()[at]);
            if !own.actions.iter().sorted().eq(theirs.actions.iter().sorted()) {
                let (name, actions) = (&own.name, quoted_list(&own.actions));
                return Err(Error::input(format!(
                    "to act like {:?}, {name:?} needs the same actions, but has {actions}",
                    theirs.name
                )));
            }
            Ok((player, other))
        };
        let fixed: Vec<_> = options.fix.iter().map(|text| game.parse_choice(text)).try_collect()?;
        let like: Vec<_> = options.like.iter().map(like).try_collect()?;
        let (fixed, like) =
            (fixed.into_iter().unique().collect_vec(), like.into_iter().unique().collect_vec());
        match fixed.iter().map(|own| own.0).chain(like.iter().map(|own| own.0)).duplicates().next()
        {
            Some(player) => Err(Error::input(format!(
                "{:?} is fixed to two actions",
                game.players()[player].name
            ))),
            None => Ok(Self { fixed, like }),
        }
    }

    /// See [`Scenario::set`]. A player who is like another does what that one did or, where that is
    /// not known, what a `study` says it would have done. With no study it then acts as it did.
    pub fn chances(
        &self,
        observations: &Observations,
        study: Option<&Study>,
    ) -> Result<Vec<(usize, Vec<Vec<f64>>)>> {
        let starts = offsets(&observations.sizes());
        let surely = |player: usize, action: usize| {
            (starts[player]..starts[player + 1])
                .map(|at| f64::from(at == starts[player] + action))
                .collect_vec()
        };
        let mut set = self
            .fixed
            .iter()
            .map(|&(at, action)| (at, vec![surely(at, action.into())]))
            .collect_vec();
        for &(player, other) in &self.like {
            let [own, theirs] = [player, other].map(|at| &observations.players()[at].actions);
            let position = |label: &String| theirs.iter().position(|theirs| theirs == label);
            let known = |row: &[Option<Action>]| match (row[other], row[player]) {
                (Some(action), _) => Some(usize::from(action)),
                (None, Some(action)) if study.is_none() => position(&own[usize::from(action)]),
                (None, Some(_)) => None,
                (None, None) => Some(0),
            };
            let unknown = observations.rows().positions(|row| known(row).is_none()).collect_vec();
            let predicted = study.map(|study| study.predict(&unknown)).transpose()?;
            let mut predicted = predicted.into_iter().flatten();
            let chances = observations.rows().map(|row| {
                let all = match known(row) {
                    Some(action) => surely(other, action),
                    None => predicted.next().unwrap_or_default()[starts[other]..starts[other + 1]]
                        .to_vec(),
                };
                own.iter().map(|label| position(label).map_or(0.0, |at| all[at])).collect_vec()
            });
            set.push((player, chances.collect()));
        }
        Ok(set)
    }
}

pub fn whatif(
    observations: &Observations,
    options: &WhatIfOptions,
    progress: &Progress,
) -> Result<WhatIf> {
    let interventions = Interventions::parse(observations, options)?;
    options.network.validate()?;
    if observations.order().is_some() {
        return super::direction::whatif(observations, &interventions, options, progress);
    }
    let fitted = fit(observations, &options.network.fit_options(), progress)?;
    let study = Study::new(observations, &fitted, &options.network, progress)?;
    let (vote, set) = (study.vote.as_ref(), interventions.chances(observations, Some(&study))?);
    let scenario = Scenario { observations, vote, noise: fitted.noise, set };
    let rows = (0..observations.row_count()).collect_vec();
    let alone =
        scenario.counts(&rows, Some((&mut study.stream("alone", 0), PLAYS.div_ceil(rows.len()))));
    let predict = |version| predict(&study, version, &scenario, &alone);
    let predictions: Vec<Replay> = study.versions.iter().map(predict).try_collect()?;
    let is_searched = study.versions[0].account.is_none();
    let is_given = is_searched && options.network.bootstrap.is_none();
    let basis = Grounds {
        conclusion: study.conclusion(),
        statement: study.statement(),
        assumptions: if is_searched { SEARCH_ASSUMPTIONS } else { ASSUMPTIONS },
        factors: study.claimed_factors(),
        units: fitted.units.count(),
        notes: fitted.notes.iter().cloned().chain(is_given.then(|| GAME_AS_GIVEN.into())).collect(),
    };
    Ok(WhatIf::new(&scenario, &interventions, options, alone, &predictions, basis))
}

impl WhatIf {
    /// `alone` has the counts when nobody responds, and `predictions` one for each version of the game.
    pub(super) fn new(
        scenario: &Scenario,
        interventions: &Interventions,
        options: &WhatIfOptions,
        alone: Amounts,
        predictions: &[Replay],
        basis: Grounds,
    ) -> Self {
        let Scenario { observations, vote, .. } = *scenario;
        let seen = scenario.counts(&(0..observations.row_count()).collect_vec(), None);
        let (observed, alone) = (shares(seen.clone(), None), shares(alone, None));
        let describe = |at: usize, name: &str, labels: &[String]| {
            let by_label = |value: &dyn Fn(usize) -> f64| {
                Shares(labels.iter().cloned().zip((0..).map(value)).collect())
            };
            let span = |is_change: bool| {
                let value = |[observed, predicted]: [&Amounts; 2], action: usize| {
                    predicted[at][action] - if is_change { observed[at][action] } else { 0.0 }
                };
                let ends = |action: usize| {
                    let ends = predictions.iter().flat_map(|Replay { predicted, resamples }| {
                        // A resample may miss every row of a player who is rarely seen.
                        let resamples = resamples
                            .iter()
                            .filter(|[own, _]| own[at].iter().any(|&share| share > 0.0));
                        let values =
                            resamples.map(|own| value(own.each_ref(), action)).collect_vec();
                        // Shares are made of whole rows, and one more could have gone either way.
                        let step = if values.iter().all_equal() {
                            0.0
                        } else {
                            seen[at].iter().sum::<f64>().recip()
                        };
                        let ends = interval(&values, basis.units)
                            .map(|[low, high]| [low - step, high + step]);
                        ends.into_iter().flatten().chain([value([&observed, predicted], action)])
                    });
                    hull(ends, [-f64::from(is_change), 1.0])
                };
                (options.network.resamples() > 1)
                    .then(|| Shares(labels.iter().cloned().zip((0..).map(ends)).collect()))
            };
            let predicted = &predictions[0].predicted[at];
            Forecast {
                name: name.into(),
                fixed: scenario.is_set(at),
                observed: by_label(&|action| observed[at][action]),
                alone: by_label(&|action| alone[at][action]),
                predicted: by_label(&|action| predicted[action]),
                interval: span(false),
                change: by_label(&|action| predicted[action] - observed[at][action]),
                change_interval: span(true),
                predicted_if_no_factor: predictions
                    .get(1)
                    .map(|own| by_label(&|action| own.predicted[at][action])),
            }
        };
        let players = observations.players();
        let majority = vote.map(|vote| {
            let mut outcomes =
                vote.labels.names.iter().cloned().chain(["tie".into()]).collect_vec();
            make_distinct(&mut outcomes);
            describe(players.len(), "majority", &outcomes)
        });
        let fixed = interventions.fixed.iter().map(|&(at, own)| {
            (players[at].name.clone(), players[at].actions[usize::from(own)].clone())
        });
        Self {
            fixed: Shares(fixed.collect()),
            like: Shares(
                interventions
                    .like
                    .iter()
                    .map(|&(at, other)| (players[at].name.clone(), players[other].name.clone()))
                    .collect(),
            ),
            observations: observations.row_count(),
            rows_affected: observations
                .rows()
                .filter(|row| scenario.set.iter().any(|own| row[own.0].is_some()))
                .count(),
            players: players
                .iter()
                .enumerate()
                .map(|(at, own)| describe(at, &own.name, &own.actions))
                .collect(),
            majority,
            quota: options.network.quota,
            conclusion: basis.conclusion,
            statement: basis.statement,
            assumptions: basis.assumptions.into(),
            factors: basis.factors,
            notes: basis.notes,
        }
    }
}

fn predict(
    study: &Study,
    version: &Version,
    scenario: &Scenario,
    alone: &Amounts,
) -> Result<Replay> {
    study.progress.begin("replaying the occasions", 0);
    let all = study.observations.row_count();
    let rows = spread(all, PLAYS);
    let (settings, repeats) = (study.drawn_settings(version, &rows), PLAYS.div_ceil(rows.len()));
    let plays = (0..repeats).flat_map(|_| rows.iter().copied().zip(0..)).collect_vec();
    let shifts =
        scenario.responses(&version.links, &settings, &plays, &mut study.stream("plays", 0));

    let sources = scenario.set.iter().map(|&(player, _)| player).collect_vec();
    let errors = version.account.map(|account| account.edge_errors(&sources)).unwrap_or_default();
    let refits =
        study.refits()?.iter().map(|game| Version { game, links: Links::new(game), account: None });
    let refits =
        refits.map(|version| (study.settings(&version, &rows), version.links)).collect_vec();
    let resamples = each_resample(study.options.resamples(), study.progress, |resample| {
        let random = &mut study.stream("resamples", resample);
        let drawn = study.fit.units.resample(random);
        let positions = drawn.iter().map(|row| row * rows.len() / all);
        let mut plays = positions.map(|at| (rows[at], at)).collect_vec();
        plays = match RESAMPLED_PLAYS / plays.len() {
            0 => plays.sample(random, RESAMPLED_PLAYS).copied().collect(),
            repeats => plays.repeat(repeats),
        };
        let perturbed = version.links.perturbed(&errors, random);
        let refit = refits.get(resample as usize % refits.len().max(1));
        let (settings, links) =
            refit.map_or((&settings, &perturbed), |(settings, links)| (settings, links));
        let shifts = scenario.responses(links, settings, &plays, random);
        let alone = scenario.counts(&drawn, Some((random, 1)));
        Ok([
            shares(scenario.counts(&drawn, None), None),
            shares(alone, Some((&shifts, drawn.len()))),
        ])
    })?;
    Ok(Replay { predicted: shares(alone.clone(), Some((&shifts, all))), resamples })
}
