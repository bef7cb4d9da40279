//! The columns that say which group a row belongs to, and which round.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use strictest_base::spreadsheet::number;
use strictest_base::table::{Body, TextId};
use strictest_base::{Error, Result, make_distinct};

use crate::ReadOptions;
use crate::conditions::is_iso_date;
use crate::labels::{Vocabulary, is_missing_mark};
use crate::selection::select;

/// Larger numbers are time stamps rather than counts of rounds.
const LAST_ROUND: f64 = 1e9;

pub(super) struct Keys {
    pub groups: Numbering,
    /// Each row's round.
    pub rounds: Vec<i64>,
    pub round_column: usize,
    /// The columns of the groups and of the round.
    pub columns: Vec<usize>,
}

/// The combinations of some columns' labels, in order of appearance.
pub(super) struct Numbering {
    pub of_row: Vec<usize>,
    pub names: Vec<String>,
}

impl Keys {
    pub fn of(
        body: &Body,
        vocabulary: &Vocabulary,
        options: &ReadOptions,
        notes: &mut Vec<String>,
    ) -> Result<Self> {
        let mut columns = columns_named(body, &options.group, "`group`")?;
        let [round_column] = columns_named(body, options.round.as_slice(), "`round`")?[..] else {
            return Err(Error::usage("`round` names one column"));
        };
        if columns.contains(&round_column) {
            return Err(Error::usage("`group` and `round` name the same column"));
        }
        let groups = Numbering::of(body, vocabulary, &columns)?;
        columns.push(round_column);
        Ok(Self { groups, rounds: rounds(body, round_column, notes)?, round_column, columns })
    }

    /// "round 3 of group "a"", for a message about a row.
    pub fn describe(&self, body: &Body, row: usize) -> String {
        let round = format!("round {}", body.text(row, self.round_column));
        match self.columns.len() {
            1 => round,
            _ => format!("{round} of group {:?}", self.groups.names[self.groups.of_row[row]]),
        }
    }

    /// Advice on a column that tells two rows of one round apart, of those that are not `used`.
    pub fn hint(&self, body: &Body, rows: [usize; 2], used: &[usize]) -> String {
        let differs = |column: &usize| {
            !used.contains(column) && body.text(rows[0], *column) != body.text(rows[1], *column)
        };
        // Groups change from row to row less often than actions do.
        let changes = |&column: &usize| body.column(column).dedup().count();
        match (0..body.names.len()).filter(differs).min_by_key(changes) {
            Some(column) if self.columns.len() == 1 => {
                format!("; if {:?} tells groups apart, name it in `group`", body.names[column])
            }
            _ => "; if they are of different groups, name every column that says so in `group`"
                .into(),
        }
    }
}

/// Names may be joined by `+`.
pub(super) fn columns_named(body: &Body, written: &[String], flag: &str) -> Result<Vec<usize>> {
    let names = body.distinct_names();
    let parts = written.iter().flat_map(|own| match names.contains(own) {
        true => vec![own.clone()],
        false => own.split('+').map(String::from).collect(),
    });
    select(&names, &parts.collect_vec(), flag)
}

impl Numbering {
    /// With no column, every row is in one class, called 1.
    pub fn of(body: &Body, vocabulary: &Vocabulary, columns: &[usize]) -> Result<Self> {
        let (mut of_row, mut first_rows) = (vec![0; body.rows.len()], vec![0]);
        for &column in columns {
            let mut numbers = FxHashMap::default();
            first_rows.clear();
            for (row, (number, cell)) in of_row.iter_mut().zip(body.column(column)).enumerate() {
                *number =
                    *numbers.entry((*number, vocabulary.identity(cell))).or_insert_with(|| {
                        first_rows.push(row);
                        first_rows.len() - 1
                    });
            }
            // Among names, NA may be one. Among numbers it stands for a missing one.
            let is_mark = |&&row: &&usize| is_missing_mark(&body.text(row, column).to_lowercase());
            let mut others = first_rows.iter().filter(|row| !is_mark(row)).peekable();
            let are_numbers = others.peek().is_some()
                && others.all(|&row| number(body.text(row, column)).is_some());
            let is_blank =
                |row: &&usize| body.text(**row, column).is_empty() || are_numbers && is_mark(row);
            if let Some(&row) = first_rows.iter().find(is_blank) {
                let cause = format!("{:?} is empty", body.names[column]);
                return Err(body.at(row, column, Error::input(cause)));
            }
        }
        let spelled = |&row: &usize| match columns {
            [] => "1".into(),
            _ => columns.iter().map(|&column| body.text(row, column)).join(" "),
        };
        let mut names = first_rows.iter().map(spelled).collect_vec();
        make_distinct(&mut names);
        Ok(Self { of_row, names })
    }
}

/// Whole numbers stand as they are, also after a word. Dates and other numbers are counted from 1.
fn rounds(body: &Body, column: usize, notes: &mut Vec<String>) -> Result<Vec<i64>> {
    let (texts, written) = (body.sheet.texts(), body.column(column).unique().collect_vec());
    let value = |&cell: &TextId| {
        let word = |c: char| c.is_alphabetic() || " _".contains(c);
        number(texts[cell].trim_start_matches(word))
            .filter(|_| !is_missing_mark(&texts[cell].to_lowercase()))
    };
    let are_dates = is_iso_date(&texts[written[0]]);
    let is_unfit = |cell: &&TextId| {
        if are_dates { !is_iso_date(&texts[**cell]) } else { value(cell).is_none() }
    };
    if let Some(&cell) = written.iter().find(is_unfit) {
        let cause = format!(
            "{:?} is no round: rounds are numbers, or dates written as 2020-01-31",
            &texts[cell]
        );
        let row = body.column(column).position(|own| own == cell).unwrap_or(0);
        return Err(body.at(row, column, Error::input(cause)));
    }
    let values = written.iter().map(|cell| value(cell).unwrap_or(0.0)).collect_vec();
    let is_whole = |value: &f64| value.fract() == 0.0 && value.abs() <= LAST_ROUND;
    let mut numbers = vec![0; texts.count()];
    if !are_dates && values.iter().all(is_whole) {
        written.iter().zip(values).for_each(|(&cell, value)| numbers[cell as usize] = value as i64);
    } else {
        let key = |&at: &usize| (values[at], if are_dates { &texts[written[at]] } else { "" });
        let order =
            |a: &usize, b: &usize| key(a).0.total_cmp(&key(b).0).then(key(a).1.cmp(key(b).1));
        let sorted = (0..written.len()).sorted_by(order).collect_vec();
        for (round, same) in (1..).zip(sorted.chunk_by(|a, b| key(a) == key(b))) {
            same.iter().for_each(|&at| numbers[written[at] as usize] = round);
        }
        notes.push(format!("numbered the rounds from 1, in the order of {:?}", body.names[column]));
    }
    Ok(body.column(column).map(|cell| numbers[cell as usize]).collect())
}
