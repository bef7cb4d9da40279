//! A sweep's table, with a row for each cell.

use std::collections::HashMap;
use std::path::Path;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{FigurePlan, Plan, Record};
use crate::Result;
use crate::base::table_writer::{Cell, Column, Kind, write_table};
use crate::settings::{Map, Value};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Table {
    pub names: Vec<String>,
    /// By column, then row. A column's values are null or of one kind.
    pub columns: Vec<Vec<Value>>,
    pub figure: Option<FigurePlan>,
}

impl Table {
    /// There is a record for each of the plan's cells, in order.
    pub(super) fn new(plan: &Plan, records: &[&Record]) -> Self {
        let cells = (0..records.len()).map(|position| plan.cell(position)).collect_vec();
        let mut table =
            Self { names: Vec::new(), columns: Vec::new(), figure: plan.figure.clone() };
        table.push("game", cells.iter().map(|cell| cell.subject.name.as_str().into()).collect());
        table.extend(cells.iter().map(|cell| &cell.subject.parameters.shown));
        table.extend(cells.iter().map(|cell| &cell.choice.shown));
        table.push("seed", cells.iter().map(|cell| cell.seed.into()).collect());
        table.push("cell_seed", cells.iter().map(|cell| cell.own_seed().into()).collect());
        table.extend(records.iter().map(|record| &record.results));
        table.push("error", records.iter().map(|record| record.error.clone().into()).collect());
        table
    }

    pub fn column(&self, name: &str) -> Option<&[Value]> {
        Some(&self.columns[self.names.iter().position(|own| own == name)?])
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        let described = self.names.iter().zip(&self.columns);
        let columns = described.map(|(name, values)| Column::new(name, kind(values))).collect_vec();
        write_table(path, &columns, |table| {
            (0..self.columns[0].len()).try_for_each(|row| {
                table.row(self.columns.iter().map(|values| {
                    match &values[row] {
                        Value::Bool(value) => Cell::Boolean(*value),
                        Value::String(text) => Cell::Text(text),
                        number => (number.as_i64().map(Cell::Integer))
                            .or(number.as_f64().map(Cell::Float))
                            .unwrap_or(Cell::Missing),
                    }
                }))
            })
        })
    }

    /// Adds a column for each name in any of the rows, in order of appearance.
    fn extend<'a>(&mut self, rows: impl ExactSizeIterator<Item = &'a Map>) {
        let (length, mut positions, mut columns) = (rows.len(), HashMap::new(), Vec::new());
        for (row, values) in rows.enumerate() {
            for (name, value) in values {
                let position = *positions.entry(name).or_insert_with(|| {
                    columns.push((name, vec![Value::Null; length]));
                    columns.len() - 1
                });
                columns[position].1[row] = value.clone();
            }
        }
        columns.into_iter().for_each(|(name, values)| self.push(name, values));
    }

    fn push(&mut self, name: &str, mut values: Vec<Value>) {
        let kind = kind(&values);
        for value in values.iter_mut().filter(|value| !value.is_null()) {
            match kind {
                Kind::Float => *value = value.as_f64().into(),
                Kind::Text if !value.is_string() => *value = value.to_string().into(),
                _ => {}
            }
        }
        self.names.push(name.into());
        self.columns.push(values);
    }
}

fn kind(values: &[Value]) -> Kind {
    let kinds = values.iter().filter_map(|value| match value {
        Value::Null => None,
        Value::Bool(_) => Some(Kind::Boolean),
        Value::Number(number) => Some(if number.is_i64() { Kind::Integer } else { Kind::Float }),
        _ => Some(Kind::Text),
    });
    let widest = kinds.reduce(|first, second| match (first, second) {
        _ if first == second => first,
        (Kind::Integer | Kind::Float, Kind::Integer | Kind::Float) => Kind::Float,
        _ => Kind::Text,
    });
    widest.unwrap_or(Kind::Text)
}
