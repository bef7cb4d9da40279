//! A sweep's table, with a row for each cell.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::cell::Record;
use super::plan::{FigurePlan, Plan};
use crate::call::{Map, Table};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Results {
    #[serde(flatten)]
    pub table: Table,
    /// A row for each cell and measured round, if the plan says `at` which rounds to measure.
    pub rounds: Option<Table>,
    pub figure: Option<FigurePlan>,
}

impl Results {
    /// There is a record for each of the plan's cells, in order.
    pub(super) fn new(plan: &Plan, records: &[&Record]) -> Self {
        let cells = (0..records.len()).map(|position| plan.cell(position)).collect_vec();
        let mut table = Table::default();
        table.push("game", cells.iter().map(|cell| cell.subject.name.as_str().into()).collect());
        table.extend(cells.iter().map(|cell| &cell.subject.parameters.shown));
        let mut settings = Table::default();
        settings.extend(cells.iter().map(|cell| &cell.choice.shown));
        for (name, column) in settings.names.iter().zip(settings.columns) {
            let prefix = if table.names.contains(name) { "given_" } else { "" };
            table.push(&format!("{prefix}{name}"), column);
        }
        table.push("seed", cells.iter().map(|cell| cell.seed.into()).collect());
        table.push("cell_seed", cells.iter().map(|cell| cell.own_seed().into()).collect());
        let rounds = by_round(&table, records);
        table.extend(records.iter().map(|record| &record.results));
        table.push("error", records.iter().map(|record| record.error.clone().into()).collect());
        Self { table, rounds, figure: plan.figure.clone() }
    }
}

/// Repeats each cell's own columns for each round that it measured.
fn by_round(cells: &Table, records: &[&Record]) -> Option<Table> {
    let measured = records
        .iter()
        .enumerate()
        .filter_map(|(cell, record)| Some((cell, record.rounds.as_ref()?)));
    let rows = measured.flat_map(|(cell, own)| {
        (0..own.columns[0].len()).map(move |row| {
            let values = own.columns.iter().map(|column| column[row].clone());
            (cell, own.names.iter().cloned().zip(values).collect::<Map>())
        })
    });
    let (owners, rows): (Vec<_>, Vec<_>) = rows.unzip();
    let repeated =
        |column: &Vec<_>| owners.iter().map(|&cell| Clone::clone(&column[cell])).collect();
    let mut table =
        Table { names: cells.names.clone(), columns: cells.columns.iter().map(repeated).collect() };
    table.extend(rows.iter());
    (!rows.is_empty()).then_some(table)
}
