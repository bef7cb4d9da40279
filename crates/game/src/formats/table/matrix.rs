//! A two-player payoff table: a row for each action of one player, and a column for the other's.

use itertools::Itertools;
use strictest_base::{Error, MAX_ACTIONS, Result, make_distinct};

use super::numbers::{Numbers, is_pair, split_pair};
use super::{Cell, Row};
use crate::{Game, Player, table_size};

pub(super) struct Matrix {
    first_line: usize,
    /// Where the payoffs begin. The cell before it, if any, names the row's action.
    first_column: usize,
    has_labels: bool,
    /// The cells for one pair of payoffs: two if its comma was not quoted.
    span: usize,
    row_player: String,
    column_player: Player,
    /// Whether the labels and the corner rule out observations with decimal commas.
    pub is_plain: bool,
}

fn join(cells: &[Cell]) -> String {
    cells.iter().map(|cell| &cell.text).join(",")
}

impl Matrix {
    pub fn find(head: &[Row]) -> Option<Self> {
        let quoted = head.iter().enumerate().find_map(|(at, row)| {
            Some((at, row.cells.iter().position(|cell| is_pair(&cell.text))?))
        });
        if let Some((at, labels)) = quoted {
            return Self::at(head, at, labels, 1);
        }
        (1..head.len()).find_map(|at| {
            let (label, payoffs) = head[at].cells.split_first()?;
            let paired = payoffs.len() % 2 == 0 && payoffs.chunks(2).all(|two| is_pair(&join(two)));
            let under_header = head[at - 1].cells.len() > 1 && payoffs.len() >= 4;
            (paired && under_header && label.column == 0).then(|| Self::at(head, at, 1, 2))?
        })
    }

    /// The layout in which row `at` begins with so many labels and goes on with payoffs.
    fn at(head: &[Row], mut at: usize, labels: usize, span: usize) -> Option<Self> {
        let (before, payoffs) = head[at].cells.split_at(labels);
        let (columns, first_column) = (payoffs.len() / span, payoffs[0].column);
        // A row whose every cell is mistyped must not pass for the header.
        while at > 1 && head[at - 2..=at].iter().map(Row::last_column).all_equal() {
            at -= 1;
        }
        let header = head[..at].last().filter(|row| row.cells.len() > 1 || columns == 1);
        let (corner, actions) = match header.map(|row| &row.cells[..]) {
            None if labels < 2 => (None, Player::numbered("", columns).actions),
            Some(cells) if (1..=2).contains(&labels) => {
                let (corner, actions) = cells.split_at(cells.len().checked_sub(columns)?);
                let corner = corner.iter().at_most_one().ok()?;
                (corner, actions.iter().map(|cell| cell.text.clone()).collect())
            }
            _ => return None,
        };
        let corner = corner.map(|cell| cell.text.as_str());
        let both =
            corner.and_then(|text| ["\\", "/", " vs "].iter().find_map(|m| text.split_once(m)));
        let above = head[..at.saturating_sub(1)].last().map(|row| &row.cells[..]);
        let (row_name, column_name) = match (both, before, above) {
            (Some(names), ..) => names,
            (_, [beside, _], Some([above])) if above.column >= first_column => {
                (beside.text.as_str(), above.text.as_str())
            }
            _ => (corner.unwrap_or_default(), ""),
        };
        let name = |given: &str, default: &str| match given.trim() {
            "" => default.to_owned(),
            given => given.to_owned(),
        };
        let mut names = [name(row_name, "Row"), name(column_name, "Column")];
        make_distinct(&mut names);
        let is_worded = before.last().is_some_and(|label| label.text.contains(char::is_alphabetic));
        let [row_player, column_player] = names;
        Some(Self {
            first_line: head[at].line,
            first_column,
            has_labels: labels > 0,
            span,
            row_player,
            column_player: Player::new(column_player, actions),
            is_plain: is_worded && header.is_some() && (corner.is_none() || both.is_some()),
        })
    }

    pub fn read(self, rows: impl Iterator<Item = Result<Row>>) -> Result<Game> {
        let columns = self.column_player.actions.len();
        let (mut actions, mut arrays) = (Vec::new(), vec![Vec::new(); 2]);
        let mut numbers = Numbers::default();
        for row in rows.filter_ok(|row| row.line >= self.first_line) {
            let row = row?;
            let labels = row.cells.partition_point(|cell| cell.column < self.first_column);
            let (labels, payoffs) = row.cells.split_at(labels);
            if payoffs.len() != columns * self.span {
                let (found, wanted) = (payoffs.len(), columns * self.span);
                return Err(row.error(format!("has {found} cells of payoffs, but needs {wanted}")));
            }
            actions.push(match labels.last() {
                Some(label) => label.text.clone(),
                None if self.has_labels => return Err(row.error("the row's action has no name")),
                None => (actions.len() + 1).to_string(),
            });
            if actions.len() > MAX_ACTIONS {
                return Err(row.error(format!("is past the limit of {MAX_ACTIONS} actions")));
            }
            table_size([2, actions.len(), columns]).map_err(|error| error.at_line(row.line))?;
            for cells in payoffs.chunks(self.span) {
                let (text, place) = (join(cells), row.place(&cells[0]));
                let (own, other) = split_pair(&text).ok_or_else(|| {
                    Error::input(format!("expected two payoffs such as `3,1`, but found {text:?}"))
                        .at(place.0, place.1)
                })?;
                arrays[0].push(numbers.parse(own, place)?);
                arrays[1].push(numbers.parse(other, place)?);
            }
        }
        numbers.finish()?;
        Game::normal_form(vec![Player::new(self.row_player, actions), self.column_player], arrays)
    }
}
