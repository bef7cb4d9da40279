//! Pieces of readable output that several commands share.

use itertools::Itertools;
pub use strictest::base::{counted, percent};
use unicode_width::UnicodeWidthStr;

/// Lays rows out in indented columns. `alignment` has an `l` or an `r` for each column.
pub fn table(alignment: &str, rows: &[Vec<String>]) -> String {
    let width = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.width()).max()
    };
    let widths = (0..alignment.len()).map(|column| width(column).unwrap_or(0)).collect_vec();
    let line = |row: &Vec<String>| {
        let mut cells =
            row.iter().zip(&widths).zip(alignment.chars()).map(|((cell, width), side)| {
                let padding = " ".repeat(width - cell.width());
                if side == 'r' { format!("{padding}{cell}") } else { format!("{cell}{padding}") }
            });
        format!("  {}\n", cells.join("  ").trim_end())
    };
    rows.iter().map(line).collect()
}

/// A row for [`table`], from anything printable.
#[macro_export]
macro_rules! row {
    ($($cell:expr),* $(,)?) => { vec![$($cell.to_string()),*] };
}
