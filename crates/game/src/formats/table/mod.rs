//! Games in tables: a two-player payoff table with cells such as `3,1`, or a row for each profile.

mod matrix;
mod numbers;
mod profiles;

use std::fmt::Display;
use std::io::Write;

use itertools::Itertools;
use strictest_base::delimited::{Rows, separator};
use strictest_base::spreadsheet::{io_error, spreadsheet_text, tidy};
use strictest_base::{Error, Result};

use super::arrays_for;
use crate::{Game, next_profile};
use matrix::Matrix;
use profiles::Profiles;

/// The layout is told from this many rows.
const HEAD: usize = 50;

/// Cells past this column can only be empty: a payoff table has at most two for each action.
const MAX_COLUMNS: usize = 2 * strictest_base::MAX_ACTIONS + 2;

/// A row that is not empty.
struct Row {
    line: usize,
    /// Those that are not empty.
    cells: Vec<Cell>,
}

struct Cell {
    column: usize,
    text: String,
}

impl Row {
    fn error(&self, cause: impl Display) -> Error {
        Error::input(cause).at_line(self.line)
    }

    fn place(&self, cell: &Cell) -> (usize, usize) {
        (self.line, cell.column + 1)
    }

    fn last_column(&self) -> Option<usize> {
        self.cells.last().map(|cell| cell.column)
    }

    /// A rule under a header, or a comment.
    fn is_decoration(&self) -> bool {
        let is_rule = |cell: &Cell| {
            cell.text.len() > 2 && cell.text.chars().all(|c| matches!(c, '-' | ':' | '=' | '+'))
        };
        self.cells.iter().all(is_rule) || self.cells[0].text.starts_with("# ")
    }
}

fn rows(text: &str, separator: u8) -> Result<impl Iterator<Item = Result<Row>>> {
    let mut rows = Rows::new(text, separator)?;
    let mut next = move || {
        while let Some((line, cells)) = rows.read()? {
            // A run of spaces is one separator.
            let cells = cells.map(tidy).filter(|text| separator != b' ' || !text.is_empty());
            let cells = cells.enumerate().filter(|(_, text)| !text.is_empty());
            let cells = cells.map(|(column, text)| Cell { column, text: text.into() });
            let row = Row { line, cells: cells.take(MAX_COLUMNS + 1).collect() };
            if row.cells.len() > MAX_COLUMNS {
                return Err(row.error(format!("has more than the limit of {MAX_COLUMNS} cells")));
            }
            if !row.is_decoration() {
                return Ok(Some(row));
            }
        }
        Ok(None)
    };
    Ok(std::iter::from_fn(move || next().transpose()))
}

enum Layout {
    Matrix(Matrix),
    Profiles(Profiles),
}

fn layout(text: &str) -> Result<(u8, Layout)> {
    let head = |separator| rows(text, separator)?.take(HEAD).collect::<Result<Vec<_>>>();
    let usual = separator(text);
    let profiles = match Profiles::find(&head(usual)?) {
        Ok(profiles) if profiles.is_marked => return Ok((usual, Layout::Profiles(profiles))),
        unmarked => unmarked,
    };
    // The commas inside the cells can make a comma look like the separator.
    let others = [b'\t', b';', b'|', b' '].into_iter().filter(|_| usual == b',');
    for separator in [usual].into_iter().chain(others) {
        if let Some(matrix) = head(separator).ok().and_then(|head| Matrix::find(&head)) {
            return Ok((separator, Layout::Matrix(matrix)));
        }
    }
    Ok((usual, Layout::Profiles(profiles?)))
}

pub fn read(text: &str) -> Result<Game> {
    match layout(text)? {
        (separator, Layout::Matrix(matrix)) => matrix.read(rows(text, separator)?),
        (separator, Layout::Profiles(profiles)) => profiles.read(rows(text, separator)?),
    }
}

/// Whether the text is a game, in a layout that a table of observations would not have.
pub(super) fn is_plainly_a_game(text: &str) -> bool {
    match layout(text) {
        Ok((_, Layout::Matrix(matrix))) => matrix.is_plain,
        Ok((_, Layout::Profiles(profiles))) => profiles.is_marked && read(text).is_ok(),
        Err(_) => false,
    }
}

/// Writes a row for each profile: the actions, and then the payoffs.
pub fn write(game: &Game, separator: u8, out: &mut dyn Write) -> Result<()> {
    let arrays = arrays_for(game, "a table")?;
    let mut out = csv::WriterBuilder::new().delimiter(separator).from_writer(out);
    let mut write = |cells: Vec<String>| {
        out.write_record(cells.iter().map(|cell| spreadsheet_text(cell).into_owned()))
            .map_err(io_error)
    };
    let names = game.players().iter().map(|player| player.name.clone());
    write(names.clone().chain(names.map(|name| format!("{name} payoff"))).collect())?;
    let mut profile = vec![0; game.player_count()];
    for number in 0..arrays[0].len() {
        let payoffs = arrays.iter().map(|array| array[number].to_string());
        write(game.labels(&profile).into_iter().chain(payoffs).collect_vec())?;
        next_profile(&mut profile, game.sizes());
    }
    Ok(out.flush()?)
}
