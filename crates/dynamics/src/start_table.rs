//! Starting points that the user lists: a row per run, and a column per `player:action`.

use std::convert::Infallible;
use std::path::PathBuf;
use std::str::FromStr;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use strictest_base::{Error, Result, find_label, quoted_list, read_text};
use strictest_game::Game;

use crate::profile::{action_columns, declared_rows, normalize_typed, parse_number};
use crate::regularizer::NEVER;

/// The most rows above a file's header.
const TITLE_ROWS: usize = 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "a file's name, or rows of numbers")]
pub enum StartTable {
    /// CSV, whose columns may come in any order.
    File(PathBuf),
    /// Each row holds every player's actions, in the game's order.
    Rows(Vec<Vec<f64>>),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Holds {
    Strategies,
    Scores,
}

impl FromStr for StartTable {
    type Err = Infallible;

    fn from_str(path: &str) -> Result<Self, Infallible> {
        Ok(Self::File(path.into()))
    }
}

impl StartTable {
    /// The rows end to end, without the columns of actions that were fixed away.
    pub(crate) fn load(&self, game: &Game, holds: Holds) -> Result<Vec<f64>> {
        let mut loader = Loader::new(game, holds);
        match self {
            Self::File(path) => {
                let text = read_text(path)?;
                loader.read_csv(&text).and_then(|()| loader.finish()).map_err(|e| e.in_file(path))
            }
            Self::Rows(rows) => {
                for (at, row) in rows.iter().enumerate() {
                    let placed = |error| Error::input(format!("start {}: {error}", at + 1));
                    loader.push(row.len(), |column| Ok(row[column])).map_err(placed)?;
                }
                loader.finish()
            }
        }
    }
}

struct Loader<'a> {
    game: &'a Game,
    holds: Holds,
    /// How many cells a row has, and which of them holds each of the game's actions.
    width: usize,
    columns: Vec<usize>,
    values: Vec<f64>,
}

impl<'a> Loader<'a> {
    fn new(game: &'a Game, holds: Holds) -> Self {
        let width = (0..game.player_count()).map(|at| game.declared_actions(at).len()).sum();
        Self { game, holds, width, columns: declared_rows(game), values: Vec::new() }
    }

    fn read_csv(&mut self, text: &str) -> Result<()> {
        let records = |delimiter| {
            let mut builder = csv::ReaderBuilder::new();
            builder.has_headers(false).flexible(true).trim(csv::Trim::All).delimiter(delimiter);
            let records = builder.from_reader(text.as_bytes()).into_records();
            records.filter_ok(|record| record.iter().any(|cell| !cell.is_empty()))
        };
        // The table begins at the first row with enough cells. What lies above it is a title.
        let needed = self.columns.len();
        let beginning = |delimiter| {
            let mut early = records(delimiter).take(TITLE_ROWS + 1).map_while(Result::ok);
            early.position(|record| record.iter().filter(|cell| !cell.is_empty()).count() >= needed)
        };
        // A tab or a semicolon that yields enough cells wins, as commas may then be decimal marks.
        let mut marks = [b'\t', b';', b',', b'|', b' '].into_iter();
        let (delimiter, title) =
            marks.find_map(|mark| Some((mark, beginning(mark)?))).unwrap_or((b',', 0));
        let number = |cell: &str| match delimiter {
            b',' => parse_number(cell),
            _ => parse_number(&cell.replace(',', ".")),
        };
        let is_word = |cell: &str| !cell.is_empty() && number(cell).is_err();
        let mut begun = false;
        for (at, record) in records(delimiter).enumerate() {
            let record = record.map_err(Error::input)?;
            if at < title && record.iter().any(is_word) {
                continue;
            }
            let is_first = !std::mem::replace(&mut begun, true);
            let outcome = if is_first && record.iter().any(is_word) {
                self.match_header(&record)
            } else {
                self.push(record.len(), |column| number(&record[column]))
            };
            let offset = record.position().map_or(0, |position| position.byte() as usize);
            outcome.map_err(|error| {
                let rest = text.get(offset..).unwrap_or_default();
                error
                    .at_line(text[..text.len() - rest.trim_start().len()].matches('\n').count() + 1)
            })?;
        }
        Ok(())
    }

    /// Columns that name no action, such as a run's number, are passed over.
    fn match_header(&mut self, header: &csv::StringRecord) -> Result<()> {
        let names = action_columns(self.game);
        let mut positions: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        for (at, name) in header.iter().enumerate() {
            positions.entry(name.strip_prefix('\'').unwrap_or(name)).or_default().push(at);
        }
        for column in &mut self.columns {
            let name = names[*column].trim();
            *column = match positions
                .get(name.strip_prefix('\'').unwrap_or(name))
                .map(Vec::as_slice)
            {
                Some(&[only]) => only,
                Some(_) => return Err(Error::input(format!("two columns are called {name:?}"))),
                None => find_label(header.iter(), name).ok_or_else(|| {
                    let found = quoted_list(header);
                    Error::input(format!("there is no column {name:?}; the columns are {found}"))
                })?,
            };
        }
        self.width = header.len();
        Ok(())
    }

    fn push(&mut self, cells: usize, cell: impl Fn(usize) -> Result<f64>) -> Result<()> {
        if cells != self.width {
            return Err(Error::input(format!(
                "the row has {cells} cells, but needs {}",
                self.width
            )));
        }
        let mut columns = self.columns.iter();
        for player in self.game.players() {
            let first = self.values.len();
            let mut read = || {
                for &column in columns.by_ref().take(player.actions.len()) {
                    self.values.push(cell(column)?);
                }
                match (self.holds, &mut self.values[first..]) {
                    (_, [only]) => *only = 1.0,
                    (Holds::Strategies, weights) => normalize_typed(weights)?,
                    (Holds::Scores, scores) => check_scores(scores)?,
                }
                Ok(())
            };
            read().map_err(|error: Error| Error::input(format!("{:?}: {error}", player.name)))?;
        }
        Ok(())
    }

    fn finish(self) -> Result<Vec<f64>> {
        if self.values.is_empty() {
            Err(Error::input("there is no row to start from"))
        } else {
            Ok(self.values)
        }
    }
}

/// A score of -∞, the logarithm of a weight of 0, is an action that is never played.
fn check_scores(scores: &mut [f64]) -> Result<()> {
    if let Some(score) = scores.iter().find(|&&score| score.is_nan() || score > -NEVER) {
        return Err(Error::input(format!(
            "a score is {score:e}, but must be at most {:e}",
            -NEVER
        )));
    }
    scores.iter_mut().for_each(|score| *score = score.max(NEVER));
    Ok(())
}
