//! Pieces of readable output that several commands share.

use itertools::Itertools;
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

/// "1 row", "2 rows".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A share to a tenth of a percent, which never reads as none or all unless it is.
pub fn percent(share: f64) -> String {
    match share {
        0.0 => "0%".into(),
        1.0 => "100%".into(),
        ..0.0005 => "<0.1%".into(),
        0.9995.. => ">99.9%".into(),
        _ => format!("{:.1}%", 100.0 * share),
    }
}
