//! Climbs the likelihood of global or local noise, less the game's description length.
//!
//! A game is held as each player's best-reply rule, and its equilibria are only ever counted,
//! sampled or, where they are few, listed.
//!
//! | File | Its part |
//! |---|---|
//! | `plan` | The order of work: a list of `centres`, a first game, rounds of restarts, and `tighten` |
//! | `restarts` | One round: `cleaning` the rows, fresh starts such as `layers`, and kicks |
//! | `climb` | Sequences of moves |
//! | `refit` | One move, on the `universe` of profiles that the other players' rules leave |
//! | `ranking` | Its candidates: parents from the `screen`, and rules from `candidates` |
//! | `objective`, `near`, `code` | What a rule gains, and what it costs to describe |

mod candidates;
mod centres;
mod cleaning;
mod climb;
mod climber;
mod code;
pub(crate) mod columns;
mod data;
mod layers;
mod near;
mod objective;
mod plan;
mod ranking;
mod refit;
mod restarts;
pub(crate) mod rule;
mod screen;
mod tighten;
mod universe;

#[cfg(test)]
mod tests;

use strictest_base::random::subseed;
use strictest_base::{Error, Progress, Result};
use strictest_game::{Game, Noise};

use crate::estimator::{Dataset, Estimator, Method};
use crate::prediction::{Record, Scorecard};
use crate::resampling::Fold;
use plan::{Effort, Found, SearchPlan};

/// With more actions than this in all, a search is first sketched, and goes no further if its log
/// loss is this many times the logistic estimator's.
const SKETCHED_ACTIONS: usize = 60;
const OUT_OF_REACH: f64 = 1.3;
/// Above this share of the loss of guessing, nothing has been found. So many held-out rows show that.
const NEAR_TO_GUESSING: f64 = 0.999;
const TELLING_ROWS: usize = 100;
/// A sketch reads about this many cells, but at least this many rows.
const SKETCHED_CELLS: usize = 160_000;
const SKETCHED_ROWS: usize = 320;

pub(crate) struct SearchEstimator {
    noise: Noise,
    max_parents: Option<usize>,
    /// What was found in each fold, from which the fit of all the rows starts.
    starts: Vec<Found>,
    /// Whether a fold showed that it finds nothing, while another estimator was there to take over.
    is_fruitless: bool,
}

impl SearchEstimator {
    pub fn new(noise: Noise, max_parents: Option<usize>) -> Self {
        Self { noise, max_parents, starts: Vec::new(), is_fruitless: false }
    }

    fn plan<'a>(&self, data: &'a Dataset, progress: &'a Progress) -> SearchPlan<'a> {
        SearchPlan {
            patterns: &data.patterns,
            noise: self.noise,
            max_parents: self.max_parents,
            progress,
            phases: progress,
        }
    }
}

/// The log loss on a fold's held-out rows of even chances, and of each player's own frequencies.
fn guessing(Dataset { patterns, .. }: &Dataset, fold: &Fold) -> [f64; 2] {
    let rows = fold.held_out.rows().iter().map(|&row| patterns.rows[patterns.of_row[row]]);
    let cells = rows.flat_map(|row| row.iter().zip(&patterns.sizes));
    let even: f64 = cells.filter_map(|(action, &size)| action.map(|_| (size as f64).ln())).sum();
    let frequencies = Record::independent(patterns, std::slice::from_ref(fold)).total();
    [even, frequencies.loss].map(|loss| loss / frequencies.actions)
}

impl Estimator for SearchEstimator {
    fn method(&self) -> Method {
        Method::Search
    }

    fn noise(&self) -> Noise {
        self.noise
    }

    fn predict_fold(
        &mut self,
        data: &Dataset,
        fold: usize,
        to_beat: f64,
        progress: &Progress,
    ) -> Result<Option<Vec<Scorecard>>> {
        if self.is_fruitless {
            return Ok(None);
        }
        let (plan, seed) = (self.plan(data, progress), subseed(data.seed, fold as u64));
        let (fold, patterns) = (&data.folds[fold], &data.patterns);
        let attempt = |starts: &[Found], effort| {
            let enough = (SKETCHED_CELLS / patterns.sizes.len()).max(SKETCHED_ROWS);
            let rows =
                fold.training.len().min(if effort == Effort::Sketch { enough } else { usize::MAX });
            let found =
                plan.run(&patterns.weights_of(&fold.training[..rows]), starts, effort, seed)?;
            let trained_on = rows as f64;
            match patterns.measure_rows(fold.held_out.rows(), |rows| {
                plan.scorecards(&found, trained_on, rows)
            }) {
                Ok(scorecards) => Ok(Some((scorecards, found))),
                // A game too hard to predict from cannot be the answer.
                Err(Error::Input { .. }) => Ok(None),
                Err(error) => Err(error),
            }
        };
        let is_sketched = patterns.sizes.iter().sum::<usize>() > SKETCHED_ACTIONS;
        let loss =
            |cards: &[Scorecard]| cards.iter().copied().sum::<Scorecard>().prediction().log_loss;
        let [by_chance, by_frequencies] = guessing(data, fold).map(|own| NEAR_TO_GUESSING * own);
        let result = match if is_sketched { attempt(&[], Effort::Sketch)? } else { None } {
            Some(sketch) if loss(&sketch.0) > OUT_OF_REACH * to_beat => Some(sketch),
            // Where neither a sketch nor a regression beats even chances, there is nothing to climb.
            Some(sketch) if to_beat.is_finite() && loss(&sketch.0).min(to_beat) > by_chance => None,
            sketch => attempt(&Vec::from_iter(sketch.map(|(_, found)| found)), Effort::Trial)?,
        };
        let (scorecards, found) = result.unzip();
        self.is_fruitless = to_beat.is_finite()
            && (scorecards.as_ref()).is_some_and(|cards| {
                cards.len() >= TELLING_ROWS && loss(cards) > by_chance.min(by_frequencies)
            });
        self.starts.extend(found);
        Ok(scorecards)
    }

    fn fit(&mut self, data: &Dataset, progress: &Progress) -> Result<Game> {
        let game = self.refit(data, data.units.rows(), data.seed, progress);
        // A resample must not start from rows that it lacks.
        self.starts.clear();
        game
    }

    fn refit(
        &self,
        data: &Dataset,
        rows: &[usize],
        seed: u64,
        progress: &Progress,
    ) -> Result<Game> {
        progress.begin_within("searching for the game", plan::MOST_PHASES);
        let (silent, weights) = (progress.silent(), &data.patterns.weights_of(rows));
        let plan = SearchPlan { phases: progress, ..self.plan(data, &silent) };
        data.game(plan.finish(
            plan.run(weights, &self.starts, Effort::Full, seed)?,
            weights,
            seed,
        )?)
    }
}
