//! The whole method put to the test: groups are dealt into three folds, and each fold is forecast
//! from its first quarter of rounds, by a fit to the other two.

use itertools::Itertools;
use serde::Serialize;
use strictest_base::{Action, Progress, Result};
use strictest_dynamics::Share;
use strictest_dynamics::fitted::{Conduct, Model, Stage, roles_of, usual_last};
use strictest_game::Game;
use strictest_observations::Observations;

use crate::endings::{Outlook, Tally};
use crate::estimate::{Experiment, LearnersOptions};
use crate::folds::{FOLDS, excess};
use crate::futures::{Opening, follow, usual_runs};
use crate::panel::Panel;
use crate::paths::{self, Gauge, Path};
use crate::play::{Group, Play};
use crate::score::score_tracks;

/// Of more groups than this, an even sample is tested.
const MOST_GROUPS: usize = 600;
/// A shorter group has no quarter to forecast from.
const FEWEST_ROUNDS: usize = 4;

#[derive(Clone, Debug, Serialize)]
pub struct Validation {
    /// How many groups had their endings forecast.
    pub groups: usize,
    /// For the median group: the rounds that a forecast saw, and that make an ending.
    pub seen: usize,
    pub last: usize,
    /// Of each action, given its group's earlier rounds.
    pub log_loss: f64,
    /// The learners' Brier score on endings, and then those of plain baselines.
    pub endings: Vec<Measured>,
    pub calibration: Vec<Fifth>,
    /// What the groups did, and their forecasts.
    pub observed: Vec<Path>,
    pub paths: Vec<Path>,
    /// The mean forecast.
    pub forecast: Outlook,
}

#[derive(Clone, Debug, Serialize)]
pub struct Measured {
    pub model: &'static str,
    pub brier: f64,
    /// By how much that exceeds the learners'.
    pub behind: f64,
    pub standard_error: f64,
}

/// The forecasts whose chances lay in one fifth of the way from 0 to 1.
#[derive(Clone, Debug, Serialize)]
pub struct Fifth {
    pub range: [f64; 2],
    pub forecasts: usize,
    /// Their mean chance, and how often they came true.
    pub chance: f64,
    pub happened: Share,
}

/// A pure equilibrium, or none.
type End = Option<Vec<Action>>;

/// One group's ending, and the chances that the learners and each baseline gave each.
struct EndingTrial {
    truth: End,
    forecasts: [Vec<(End, f64)>; 3],
}

/// The group as it stood after its first quarter.
fn opening(play: &Play, group: usize) -> Opening<'_> {
    let own = &play.groups[group];
    let seen = own.rounds[0] - 1 + (own.span() / 4) as i64;
    Opening {
        past: Some(play.past(group)),
        seen,
        until: own.last_round(),
        last: usual_last(own.span()),
    }
}

/// Those whose endings can be told.
fn openings(play: &Play) -> Vec<Opening<'_>> {
    let is_whole = |group: &Group| {
        let width = group.profiles.len() / group.rounds.len();
        let rows = group.rounds.iter().zip(group.profiles.chunks(width.max(1)));
        let mut late =
            rows.filter(|row| *row.0 > group.last_round() - usual_last(group.span()) as i64);
        late.any(|(_, profile)| !profile.contains(&Action::MAX))
    };
    let fit = play.groups.iter().positions(|own| own.span() >= FEWEST_ROUNDS && is_whole(own));
    fit.map(|group| opening(play, group)).collect()
}

/// How a group conducted itself in the last rounds up to one that was seen.
fn conduct(game: &Game, opening: &Opening, until: i64, last: usize) -> Conduct {
    let window = Opening { seen: until, until, last, ..*opening }.window(game.player_count());
    window.conduct(game.player_count(), opening.is_in_order())
}

fn end(game: &Game, opening: &Opening, until: i64, last: usize) -> End {
    match conduct(game, opening, until, last) {
        Conduct::Holds(profile) if game.verdict(&profile).is_some() => Some(profile),
        _ => None,
    }
}

/// How the groups ended, in their last quarters, unless that cannot be told of any.
pub fn observed_endings(game: &Game, observations: &Observations) -> Result<Option<Outlook>> {
    let play = Play::new(&Stage::new(game, &roles_of(game)), observations)?;
    let (openings, mut tally) = (openings(&play), Tally::default());
    openings.iter().for_each(|own| tally.add(conduct(game, own, own.until, own.last), 1));
    Ok((!openings.is_empty()).then(|| tally.outlook(game, true)))
}

/// `game_of` gives the game, which it may fit to the groups that it is shown. There is no test with
/// fewer than three groups, or where no group's ending can be told.
pub fn validate(
    game: &Game,
    game_of: &dyn Fn(&Observations) -> Result<Game>,
    observations: &Observations,
    options: &LearnersOptions,
    progress: &Progress,
) -> Result<Option<Validation>> {
    let (order, roles) = (observations.order_of_several_rounds()?, roles_of(game));
    let stage = Stage::new(game, &roles);
    let whole = Play::new(&stage, observations)?;
    let usable = openings(&whole)
        .iter()
        .filter_map(|own| own.past)
        .map(|(group, _)| &group.name)
        .collect::<rustc_hash::FxHashSet<_>>();
    let groups = order.groups.iter().positions(|group| usable.contains(&group.name)).collect_vec();
    let groups =
        groups.iter().copied().step_by(groups.len().div_ceil(MOST_GROUPS).max(1)).collect_vec();
    if groups.len() < FOLDS {
        return Ok(None);
    }
    let (first, until) = order.rounds.iter().copied().minmax().into_option().unwrap_or_default();
    let gauge = Gauge::new(&stage, &roles, first, until);
    let (mut trials, mut overall, mut loss, mut decisions) = (Vec::new(), Tally::default(), 0.0, 0);
    let (mut observed, mut runs, mut counts) = (gauge.blank(), None, Vec::new());
    progress.begin("forecasting held-out groups", FOLDS as u64);
    for fold in 0..FOLDS {
        let [kept, held] = [false, true].map(|is_held| {
            let part = groups.iter().enumerate().filter(|(at, _)| (at % FOLDS == fold) == is_held);
            observations.select_groups(&part.map(|(_, &group)| group).collect_vec())
        });
        let (kept, silent) = (kept?, &progress.silent());
        let game = &game_of(&kept)?;
        let experiment = Experiment::new(game, &kept, options)?;
        let mixtures = experiment.estimate(options, silent)?.draws;
        let model = Model {
            stage: experiment.stage.clone(),
            mixtures,
            bandit: experiment.bandit,
            rounds: 0,
        };
        let play = Play::new(&model.stage, &held?)?;
        let panel = Panel::new(&model.stage, play.tracks.iter().collect(), model.bandit, |_| 0);
        for score in score_tracks(&panel, &model.mixtures, silent)? {
            (loss, decisions) = (loss + score.loss, decisions + score.decisions);
        }

        let (others, openings) = (openings(&experiment.play), openings(&play));
        let runs = *runs.get_or_insert_with(|| usual_runs(&model, &openings));
        let (tallies, found) = follow(&model, &openings, &gauge, runs, options.seed, silent)?;
        counts.resize(found.len(), gauge.blank());
        counts.iter_mut().zip(&found).for_each(|(sums, own)| paths::add(sums, own));
        let ended = others
            .iter()
            .map(|own| end(game, own, own.until, own.last))
            .sorted()
            .dedup_with_count();
        let frequencies =
            ended.map(|(count, end)| (end, count as f64 / others.len() as f64)).collect_vec();
        for (own, tally) in openings.iter().zip(tallies) {
            own.past.inspect(|(group, _)| {
                gauge.count_seen(&model.stage, group, own.until, &mut observed)
            });
            let outlook = tally.outlook(game, false);
            let none = (None, (1.0 - outlook.strict - outlook.tied).max(0.0));
            let ours = outlook
                .endings
                .into_iter()
                .map(|own| (Some(own.profile), own.chance))
                .chain([none]);
            let stays = vec![(end(game, own, own.seen, own.last.div_ceil(2)), 1.0)];
            let truth = end(game, own, own.until, own.last);
            trials.push(EndingTrial {
                truth,
                forecasts: [ours.collect(), frequencies.clone(), stays],
            });
            overall.add_all(&tally);
        }
        progress.advance(1)?;
    }
    let briers = [0, 1, 2].map(|model| trials.iter().map(|trial| trial.brier(model)).collect_vec());
    let models = ["fitted learners", "other groups' frequencies", "each group stays as it is"];
    let endings = models.into_iter().zip(&briers).map(|(model, own)| {
        let [behind, standard_error] = excess(own, &briers[0]).map(|sum| sum / own.len() as f64);
        Measured {
            model,
            brier: own.iter().sum::<f64>() / own.len() as f64,
            behind,
            standard_error,
        }
    });
    Ok(Some(Validation {
        groups: trials.len(),
        seen: whole.usual_rounds() / 4,
        last: usual_last(whole.usual_rounds()),
        log_loss: loss / decisions.max(1) as f64,
        endings: endings.collect(),
        calibration: calibration(&trials),
        observed: gauge.paths(&[observed]),
        paths: gauge.paths(&counts),
        forecast: overall.outlook(game, true),
    }))
}

impl EndingTrial {
    fn brier(&self, model: usize) -> f64 {
        let terms = self.forecasts[model]
            .iter()
            .map(|(end, chance)| chance * (chance - 2.0 * f64::from(*end == self.truth)));
        (1.0 + terms.sum::<f64>()).max(0.0)
    }
}

/// Over every group, and every ending that some group reached or was given a fair chance of.
fn calibration(trials: &[EndingTrial]) -> Vec<Fifth> {
    let likely = trials
        .iter()
        .flat_map(|trial| &trial.forecasts[0])
        .filter(|own| own.1 >= 0.05)
        .map(|own| &own.0);
    let ends = likely.chain(trials.iter().map(|trial| &trial.truth)).sorted().dedup().collect_vec();
    let mut fifths = [(0, 0, 0.0); 5];
    for (trial, &end) in trials.iter().cartesian_product(&ends) {
        let chance = trial.forecasts[0].iter().find(|own| own.0 == *end).map_or(0.0, |own| own.1);
        let (forecasts, hits, sum) = &mut fifths[((5.0 * chance) as usize).min(4)];
        (*forecasts, *hits, *sum) =
            (*forecasts + 1, *hits + usize::from(trial.truth == *end), *sum + chance);
    }
    let filled = fifths.into_iter().enumerate().filter(|(_, own)| own.0 > 0);
    let fifth = |(at, (forecasts, hits, sum)): (usize, (usize, usize, f64))| Fifth {
        range: [at, at + 1].map(|end| end as f64 / 5.0),
        forecasts,
        chance: sum / forecasts as f64,
        happened: Share::of(hits, forecasts),
    };
    filled.map(fifth).collect()
}
