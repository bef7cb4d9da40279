//! Runs one cell.

use std::borrow::Cow;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::columns::{self, Columns};
use super::plan::{Cell, Plan, Source, Subject, seeded};
use crate::game::formats::Format;
use crate::game::generate::generate;
use crate::inference::{FitOptions, SampleOptions};
use crate::observations::Observations;
use crate::operation::{Inputs, Operation};
use crate::power::recover;
use crate::settings::{Map, Settings};
use crate::{Error, Game, Progress, Result};

const ON_GAMES: [&str; 7] =
    ["simulate", "basins", "stability", "certify", "equilibria", "influence", "fit"];
const ON_DATA: [&str; 2] = ["fit", "network"];
pub(super) const OPERATIONS: [&str; 8] =
    ["simulate", "basins", "stability", "certify", "equilibria", "influence", "fit", "network"];

/// A finished cell, as it is stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub(super) key: String,
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub(super) results: Map,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) error: Option<String>,
}

pub(super) struct Task {
    fix: Vec<String>,
    work: Work,
}

#[allow(clippy::large_enum_variant, reason = "a cell makes one")]
enum Work {
    Operation(Operation),
    /// Draws rows from the game, fits them, and compares the fit with the game.
    Recovery(SampleOptions, FitOptions),
}

impl Task {
    pub fn new(operation: &str, has_data: bool, mut settings: Settings) -> Result<Self> {
        let (allowed, subject) =
            if has_data { (&ON_DATA[..], "data") } else { (&ON_GAMES[..], "a game") };
        if !allowed.contains(&operation) {
            return Err(Error::usage(format!("{operation} does not apply to {subject}")));
        }
        let fix = if has_data { Vec::new() } else { settings.value("fix")? };
        let work = match operation {
            "fit" if !has_data => Work::Recovery(settings.options()?, settings.options()?),
            _ => Work::Operation(Operation::new(operation, &mut settings)?),
        };
        settings.finish().map(|()| Self { fix, work })
    }
}

impl Plan {
    /// Runs the cell at this position. Its failure is part of the record, unless it was cancelled.
    pub fn record(&self, position: usize, progress: &Progress) -> Result<Record> {
        if position >= self.cell_count() {
            return Err(Error::usage(format!("the plan has no cell {position}")));
        }
        progress.check()?;
        let cell = self.cell(position);
        let (results, error) = match self.results(&cell, progress) {
            Ok(Columns(results)) => (results, None),
            Err(Error::Cancelled) => return Err(Error::Cancelled),
            Err(error) => (Map::new(), Some(error.to_string())),
        };
        Ok(Record { key: cell.key(), results, error })
    }

    fn results(&self, cell: &Cell, progress: &Progress) -> Result<Columns> {
        let settings = Settings::new(seeded(&cell.choice.resolved, cell.own_seed()));
        let Task { fix, work } = Task::new(&self.operation, cell.subject.is_data(), settings)?;
        // A family's game depends on the plan's seed alone, so all settings meet the same games.
        let parameters = || Settings::new(seeded(&cell.subject.parameters.resolved, cell.seed));
        let (mut game, observations): (Option<Cow<Game>>, _) = match &cell.subject.source {
            Source::Game { json, parsed } => {
                (Some(Cow::Borrowed(cached(parsed, || Format::Json.read(json))?)), None)
            }
            Source::Family => {
                (Some(Cow::Owned(generate(&parameters().options()?, progress)?)), None)
            }
            Source::Data { path, read } => {
                (None, Some(cached(read, || Observations::load(path, &parameters().options()?))?))
            }
        };
        if let Some(free) = game.take_if(|_| !fix.is_empty()) {
            game = Some(Cow::Owned(free.into_owned().fix_named(&fix)?));
        }
        match (work, game.as_deref()) {
            (Work::Operation(operation), game) => {
                let inputs = Inputs { game, observations, truth: None };
                Ok(columns::of_answer(&operation.run(inputs, progress)?))
            }
            (Work::Recovery(sampling, fitting), Some(game)) => {
                let (fit, trial) = recover(game, &sampling, &fitting, progress)?;
                Ok(columns::of_trial(&fit, trial))
            }
            (Work::Recovery(..), None) => Err(Error::usage("recovery needs a game")),
        }
    }
}

impl Subject {
    pub fn is_data(&self) -> bool {
        matches!(self.source, Source::Data { .. })
    }
}

fn cached<T>(slot: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match slot.get() {
        Some(made) => Ok(made),
        None => make().map(|made| slot.get_or_init(|| made)),
    }
}
