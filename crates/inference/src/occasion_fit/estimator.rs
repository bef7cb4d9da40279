//! The fit of a game that shifts with the occasion, and the questions that it answers.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use itertools::Itertools;
use strictest_base::random::{Stream, stream, subseed};
use strictest_base::{Progress, Result, quoted_list};
use strictest_game::occasions::{Occasion, Occasions};
use strictest_game::{Game, Noise};
use strictest_observations::Observations;

use super::choice::MOST_CONTRASTS;
use super::columns::Column;
use super::errors::{EdgeError, Effect};
use super::model::{OccasionModel, Pair};
use super::pass::Depth;
use super::precedents;
use super::selection::{CLEAR, MANY_FACTORS, RIGIDITIES, Selection, Tested, select};
use super::structure::Fitter;
use super::table::ChoiceTable;
use crate::edges::{Leaning, edges};
use crate::estimator::{Dataset, Estimator, Method};
use crate::fit_options::FitOptions;
use crate::prediction::Record;
use crate::resampling::Units;

pub struct OccasionFit {
    table: ChoiceTable,
    options: FitOptions,
    pub selection: Selection,
    /// Of the chosen model, and then of its rival if it has one.
    games: Vec<Game>,
    notes: Vec<String>,
}

/// One model of the rows: the chosen one, or its rival with no factor.
#[derive(Clone, Copy)]
pub struct Account<'f> {
    table: &'f ChoiceTable,
    tested: &'f Tested,
    pub game: &'f Game,
}

fn fitter<'a>(
    table: &'a ChoiceTable,
    weights: &'a Column,
    options: &FitOptions,
    progress: &'a Progress,
) -> Fitter<'a> {
    let (false_discovery_rate, max_parents) =
        (options.false_discovery_rate, options.max_parents.unwrap_or(usize::MAX));
    Fitter { table, weights, false_discovery_rate, max_parents, progress }
}

impl OccasionFit {
    pub(crate) fn new(
        data: &Dataset,
        dense: &Record,
        options: &FitOptions,
        progress: &Progress,
    ) -> Result<Self> {
        let (observations, table) = (data.observations, ChoiceTable::new(data.observations)?);
        let weights = table.weights_of(0..table.rows);
        let are_rivals = |model: &OccasionModel| {
            let game = model.game(&table, observations);
            game.is_ok_and(|game| edges(&game).iter().all(|edge| edge.leaning == Leaning::Against))
        };
        let whole = fitter(&table, &weights, options, progress);
        let selection = select(whole, &data.folds, dense, options.factors, are_rivals)?;
        let models = std::iter::once(&selection.chosen).chain(&selection.rival);
        let games = models.map(|tested| tested.model.game(&table, observations)).try_collect()?;

        let varied =
            observations.players().iter().filter(|own| own.actions.len() > MOST_CONTRASTS + 1);
        let (varied, mut notes) = (varied.map(|player| &player.name).collect_vec(), Vec::new());
        if !varied.is_empty() {
            notes.push(format!(
                "all but the {MOST_CONTRASTS} commonest actions are taken to respond as one, for {}",
                quoted_list(varied)
            ));
        }
        if selection.cut_short {
            notes.push(format!(
                "{} hidden factors are the most that are tried, and among so many some may stand for a \
                 few players' hold on each other; `factors={MANY_FACTORS}` gives the edges beside fewer",
                selection.chosen.model.factors()
            ));
        }
        Ok(Self { table, options: options.clone(), selection, games, notes })
    }

    /// Lets a game of many factors predict from its own occasions too, if that predicts better.
    pub fn consult_precedents(&mut self, data: &Dataset) -> Result<()> {
        let (table, Selection { chosen, trial, trial_without_edges: alone, .. }) =
            (&self.table, &mut self.selection);
        if chosen.model.factors() >= MANY_FACTORS
            && table.known.len() == 1
            && let Some(occasions) = self.games[0].occasions()
            && let Some((precedence, record)) = precedents::tune(table, &trial.models, &data.folds)
            && trial.record.behind(&record, &data.folds).exceeds(CLEAR)
        {
            let occasions = Occasions { precedence: Some(precedence), ..occasions.clone() };
            self.games[0] = self.games[0].clone().with_occasions(occasions)?;
            trial.record = record;
            alone.record = precedents::record(table, &alone.models, &data.folds, precedence);
        }
        Ok(())
    }

    pub fn factors(&self) -> usize {
        self.selection.chosen.model.factors()
    }

    /// The chosen model, and then its rival if it has one.
    pub fn accounts(&self) -> impl Iterator<Item = Account<'_>> {
        let models = std::iter::once(&self.selection.chosen).chain(&self.selection.rival);
        models.zip(&self.games).map(|(tested, game)| Account { table: &self.table, tested, game })
    }
}

impl Account<'_> {
    pub fn p_value(&self, edge: Pair) -> f64 {
        self.tested.tests[&edge].p_value
    }

    /// See [`Tested::edge_errors`].
    pub fn edge_errors(&self, sources: &[usize]) -> Vec<EdgeError> {
        self.tested.edge_errors(self.table, sources)
    }

    /// For each edge, the share of resamples in which it passes its test.
    pub fn support(
        &self,
        units: &Units,
        resamples: usize,
        seed: u64,
        progress: &Progress,
    ) -> Result<BTreeMap<Pair, f64>> {
        let linked = self.tested.model.rules.iter().filter(|rule| !rule.parents.is_empty());
        progress.begin("resampling the rows", (resamples * linked.count()) as u64);
        let weights = |resample: usize| {
            self.table.weights_of(units.resample(&mut stream(subseed(seed, 1), resample as u64)))
        };
        self.tested.support(self.table, resamples, weights, progress)
    }

    pub fn effects(&self, observations: &Observations, bases: &[usize]) -> Vec<Effect> {
        self.tested.effects(self.table, observations, bases)
    }

    /// The game's occasions, with each one's factors drawn from their posterior.
    pub fn drawn_occasions(&self, random: &mut Stream) -> Vec<Occasion> {
        let rows = self.game.occasions().into_iter().flat_map(|occasions| &occasions.rows);
        let drawn = rows.zip(self.tested.model.scores(self.table, Some(random)));
        drawn.map(|(row, factors)| Occasion { factors, ..row.clone() }).collect()
    }

    /// For each of these rows: each action's chance given the others, by player and then action.
    pub fn predict(&self, rows: &[usize]) -> Vec<Vec<f64>> {
        let predictions = self.tested.model.predictions(self.table);
        rows.iter().map(|&row| predictions.of_row(row)).collect()
    }
}

impl fmt::Debug for OccasionFit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} with {} factors", self.selection.conclusion, self.factors())
    }
}

impl Estimator for Arc<OccasionFit> {
    fn method(&self) -> Method {
        Method::Occasions
    }

    fn noise(&self) -> Noise {
        Noise::Logit
    }

    fn cross_validate(&mut self, data: &Dataset, _: &Progress) -> Result<Record> {
        Ok(Record(self.selection.trial.record.0.iter().take(data.folds.len()).cloned().collect()))
    }

    fn fit(&mut self, _: &Dataset, _: &Progress) -> Result<Game> {
        Ok(self.games[0].clone())
    }

    /// With the same number of factors, and those of the edges that still pass their tests.
    fn refit(&self, data: &Dataset, rows: &[usize], _: u64, progress: &Progress) -> Result<Game> {
        let (table, chosen) = (&self.table, &self.selection.chosen);
        let (mut model, weights) = (chosen.model.clone(), table.weights_of(rows.iter().copied()));
        if model.points.is_empty() {
            let fitter = fitter(table, &weights, &self.options, progress);
            let tests = fitter.tests(&fitter.pass(&mut model, Depth::TestEdges)?);
            let failing = tests.into_iter().filter(|(_, test)| test.p_value > chosen.threshold);
            failing.for_each(|(edge, _)| model.unlink(table, edge));
            fitter.refit(&mut model, 1)?;
            model.make_mutual(table);
        } else {
            model.fit_points(table, &weights, RIGIDITIES[1], progress)?;
        }
        model.game(table, data.observations)
    }

    fn notes(&self) -> Vec<String> {
        self.notes.clone()
    }
}
