//! Runs an operation, and keeps its answer until Python asks for a part of it.

use std::sync::Arc;

use itertools::Itertools;
use pyo3::prelude::*;
use strictest::game::Action;
use strictest::operation::{self, Inputs, Operation};
use strictest::report::Illustrated;
use strictest::settings::Settings;

use crate::errors::Outcome;
use crate::game::Game;
use crate::observations::Observations;
use crate::threads::{Control, here};
use crate::to_json;

#[pyclass(frozen, module = "strictest._strictest")]
pub struct Answer {
    operation: Operation,
    game: Option<Arc<strictest::Game>>,
    answer: operation::Answer,
}

#[pyfunction]
pub fn run(
    py: Python,
    name: &str,
    settings: &str,
    control: Control,
    game: Option<&Game>,
    observations: Option<&Observations>,
    truth: Option<&Game>,
) -> Outcome<Answer> {
    let operation = match (name, settings) {
        ("equilibria", "{}") => Operation::Equilibria(Default::default()),
        _ => {
            let mut settings = Settings::from_json(settings)?;
            let operation = Operation::new(name, &mut settings)?;
            settings.finish().map(|()| operation)?
        }
    };
    let inputs = Inputs {
        game: game.map(|game| &*game.0),
        observations: observations.map(|observations| &observations.0),
        truth: truth.map(|truth| &*truth.0),
    };
    let answer = if is_instant(&operation, inputs) {
        here(|progress| operation.run(inputs, progress))?
    } else {
        control.run(py, |progress| operation.run(inputs, progress))?
    };
    Ok(Answer { operation, game: game.map(|game| game.0.clone()), answer })
}

/// Whether the work is over before another thread could have woken.
fn is_instant(operation: &Operation, inputs: Inputs) -> bool {
    let (Operation::Equilibria(options), Some(game)) = (operation, inputs.game) else {
        return false;
    };
    let is_tiny = game.player_count() <= 6 && game.log_profiles() < 64.5f64.ln();
    let searches = options.logit || options.mixed && game.player_count() > 2;
    is_tiny && !searches && !options.estimate && options.samples == 0
}

/// The settings that an operation takes, with their defaults.
#[pyfunction]
pub fn defaults(name: &str) -> Outcome<String> {
    let mut settings = Settings::new([("equilibrium".into(), "".into())]);
    match name {
        "read" => _ = settings.options::<strictest::observations::ReadOptions>()?,
        "generate" => _ = settings.options::<strictest::game::generate::GenerateOptions>()?,
        "sample" => _ = settings.options::<strictest::inference::SampleOptions>()?,
        _ => _ = Operation::new(name, &mut settings)?,
    }
    Ok(to_json(settings.defaults()))
}

#[pymethods]
impl Answer {
    fn json(&self, py: Python) -> String {
        py.detach(|| to_json(&self.answer))
    }

    fn text(&self) -> String {
        strictest_cli::answer_text(&self.operation, self.game.as_deref(), &self.answer)
    }

    /// The game that was fitted or analysed.
    fn game(&self) -> Option<Game> {
        match &self.answer {
            operation::Answer::Fit(fit) => Some(fit.game.clone().into()),
            operation::Answer::Analysis(analysis) => Some(analysis.game.clone().into()),
            _ => self.game.clone().map(Game),
        }
    }

    /// A `u16` for each player, in each equilibrium, basin, outcome or last play.
    fn profiles(&self) -> Vec<u8> {
        let profiles: Vec<&Vec<Action>> = match &self.answer {
            operation::Answer::Equilibria(found) => {
                found.pure.listed.iter().map(|listed| &listed.actions.profile).collect()
            }
            operation::Answer::Basins(found) => {
                found.basins.iter().map(|basin| &basin.profile).collect()
            }
            operation::Answer::Analysis(found) => {
                found.outcomes.iter().map(|outcome| &outcome.profile).collect()
            }
            operation::Answer::Simulation(found) => vec![&found.last_play],
            _ => Vec::new(),
        };
        profiles.into_iter().flatten().flat_map(|action| action.to_ne_bytes()).collect_vec()
    }

    /// One of the answers that an analysis holds.
    fn part(&self, name: &str) -> Option<Self> {
        let operation::Answer::Analysis(analysis) = &self.answer else { return None };
        let answer = match name {
            "fit" => operation::Answer::Fit(analysis.fit.clone()?),
            "network" => operation::Answer::Network(analysis.network.clone()?),
            "equilibria" => operation::Answer::Equilibria(analysis.equilibria.clone()),
            "basins" => operation::Answer::Basins(analysis.basins.clone()),
            _ => return None,
        };
        // Of all texts, only that of equilibria looks at the options.
        let operation = Operation::Equilibria(Default::default());
        Some(Self { operation, game: Some(Arc::new(analysis.game.clone())), answer })
    }

    fn figure_names(&self) -> Vec<&'static str> {
        self.answer.figure_names()
    }

    fn figure(&self, py: Python, name: &str, control: Control) -> Outcome<String> {
        Ok(control.run(py, |progress| self.answer.figure(name, progress))?.svg)
    }

    fn report(&self, py: Python, call: &str, control: Control) -> Outcome<Option<String>> {
        let operation::Answer::Analysis(analysis) = &self.answer else { return Ok(None) };
        control.run(py, |progress| analysis.report(call, progress)).map(Some)
    }
}
