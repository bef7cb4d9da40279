//! Payoffs in a table's cells, where a comma may be the decimal mark.

use itertools::Itertools;
use strictest_base::spreadsheet::has_ambiguous_comma;
use strictest_base::{Error, Result};

use crate::Payoff;

/// A line and a column.
type Place = (usize, usize);

/// Reads one table's numbers, and notes what they show of its decimal mark.
#[derive(Default)]
pub(super) struct Numbers {
    has_decimal_comma: bool,
    /// The first number like `1,000`, and the first like `1.000`.
    doubtful: [Option<(Place, String)>; 2],
}

impl Numbers {
    pub fn parse(&mut self, text: &str, place: Place) -> Result<Payoff> {
        let payoff = parse(text).map_err(|error| error.at(place.0, place.1))?;
        let has_comma = text.contains(',');
        if has_ambiguous_comma(&text.replace('.', ",")) {
            self.doubtful[usize::from(!has_comma)].get_or_insert_with(|| (place, text.into()));
        } else {
            self.has_decimal_comma |= has_comma;
        }
        Ok(payoff)
    }

    /// Refuses a mark that could as well set off thousands.
    pub fn finish(self) -> Result<()> {
        let Some(((line, column), text)) = &self.doubtful[usize::from(self.has_decimal_comma)]
        else {
            return Ok(());
        };
        let cause = format!(
            "the mark in {text:?} could be for decimals or for thousands; write every payoff \
             with a decimal point, and no mark for thousands"
        );
        Err(Error::input(cause).at(*line, *column))
    }
}

fn parse(text: &str) -> Result<Payoff> {
    text.parse().or_else(|error| text.replace(',', ".").parse().or(Err(error)))
}

pub(super) fn is_number(text: &str) -> bool {
    parse(text).is_ok()
}

/// The two parts of `3,1`, `(3, 1)`, `3 1` or `0,5;1,5`.
pub(super) fn split_pair(text: &str) -> Option<(&str, &str)> {
    let inner = text.trim_start_matches(['(', '[']).trim_end_matches([')', ']']).trim();
    let parts = |mark| inner.split(mark).map(str::trim).collect_tuple();
    let pair: (&str, &str) = [";", "|", ", ", ",", " "].into_iter().find_map(parts)?;
    // In `1,000` or `1,05` the comma is part of one number.
    (!matches!(pair.1.as_bytes(), [b'0', b'0'..=b'9', ..])).then_some(pair)
}

pub(super) fn is_pair(text: &str) -> bool {
    split_pair(text).is_some_and(|(first, second)| is_number(first) && is_number(second))
}
