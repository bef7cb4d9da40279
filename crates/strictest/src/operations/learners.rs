//! What `fit` and `analyze` share when the rows are repeated play.

use std::path::PathBuf;
use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::network;
use crate::call::{Answer, Inputs, Row, Table, Value};
use crate::dynamics::Feedback;
use crate::inference::FitOptions;
use crate::inference::causes::{Network, directed_network};
use crate::repeated::{LearnersFit, LearnersOptions, fit_learners};
use crate::report::charts::Curves;
use crate::report::{Chart, Graph, Illustrated, those};
use crate::text::repeated::{comparison, finding, size, types};
use crate::{Error, Game, Progress, Result};

const EDGES_SHOWN: usize = 10;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[command(next_help_heading = "Repeated play", about = None, long_about = None)]
pub struct PlayOptions {
    /// The game that was played, for play read with --round [default: its payoffs are fitted too]
    #[arg(long, value_name = "GAME")]
    pub game: Option<PathBuf>,
    /// How many types of learner there are [default: chosen on held-out groups]
    #[arg(long, value_name = "K")]
    pub types: Option<usize>,
}

#[derive(Clone, Serialize)]
pub struct PlayFit {
    #[serde(flatten)]
    pub learners: LearnersFit,
    /// Present if the payoffs were fitted too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub network: Option<Network>,
}

impl PlayOptions {
    /// Whether the inputs are repeated play. These settings are refused for any others.
    pub fn apply_to(&self, inputs: &Inputs) -> Result<bool> {
        let is_repeated = inputs.observations.as_ref().is_some_and(|own| own.order().is_some());
        if !is_repeated && *self != Self::default() {
            return Err(Error::usage(
                "`game` and `types` are for repeated play; name its column of rounds in `round`",
            ));
        }
        Ok(is_repeated)
    }

    pub fn for_learners(&self, feedback: Option<Feedback>, seed: u64) -> LearnersOptions {
        LearnersOptions { types: self.types, feedback, seed }
    }
}

impl PlayFit {
    /// Without a game among the inputs, one is fitted first.
    pub fn new(
        inputs: &Inputs,
        payoffs: &FitOptions,
        options: &LearnersOptions,
        progress: &Progress,
    ) -> Result<Self> {
        let observations = inputs.observations()?;
        let (game, network) = match &inputs.game {
            Some(game) => (game.clone(), None),
            None => directed_network(observations, payoffs, progress)
                .map(|own| (own.game.into(), Some(own.network)))?,
        };
        let mut learners = fit_learners(&game, observations, options, progress)?;
        learners.notes.extend(match &network {
            Some(network) => {
                let caveat = "the payoffs were fitted to all of the play, so the held-out log losses of \
                              the models that use them are a little too low";
                network.notes.iter().cloned().chain([caveat.into()]).collect()
            }
            None if payoffs.are_defaults() => Vec::new(),
            None => vec!["the settings for fitting payoffs have no effect, as `game` gives them".into()],
        });
        Ok(Self { learners, network })
    }

    /// What was found of the payoffs, if they were fitted.
    pub fn edges(&self) -> Option<String> {
        self.network
            .as_ref()
            .map(|own| format!("{}\n{}", own.statement, network::edges(own, EDGES_SHOWN)))
    }

    fn graph(&self) -> Graph<'_> {
        Graph { network: self.network.as_ref(), ..Default::default() }
    }

    /// A row for each parameter of each type, from the JSON.
    pub fn table(fit: &Value) -> Table {
        let rows = (1..).zip(Table::items(&fit["types"])).flat_map(|(number, kind)| {
            Table::items(&kind["parameters"])
                .iter()
                .map(move |own| Row::of_scalars(own).with("type", number))
        });
        Table::select(rows, &["type", "name", "estimate", "low", "high", "identified", "meaning"])
    }
}

impl Answer for PlayFit {
    fn text(&self) -> String {
        let fit = &self.learners;
        let head = format!("{}\n{}\n", size(fit), finding(fit));
        [head].into_iter().chain(self.edges()).chain([comparison(fit), types(fit)]).join("\n")
    }

    fn row(&self) -> Row {
        let fit = &self.learners;
        let row =
            Row::default().with("fitted_types", fit.types.len()).with("log_loss", fit.log_loss);
        row.with("finding", fit.finding)
    }

    fn notes(&self) -> &[String] {
        &self.learners.notes
    }

    fn game(&self) -> Option<Arc<Game>> {
        Some(self.learners.game.clone().into())
    }
}

impl Illustrated for PlayFit {
    fn figure_names(&self) -> Vec<&'static str> {
        those([
            ("validation", self.learners.trials.len() > 1),
            ("network", self.network.is_some() && self.graph().applies()),
        ])
    }

    fn chart(&self, name: &str, _: &Progress) -> Result<Option<Chart>> {
        if name == "network" {
            return Ok(Some(self.graph().chart()));
        }
        let trials = self.learners.trials.iter().map(|own| (own.types, own.log_loss));
        let chosen = self.learners.types.len();
        Ok(Some(Chart::Curves(Curves::of_trials("types of learner", trials, chosen))))
    }
}
