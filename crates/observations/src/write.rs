//! Observations as wide CSV.

use std::io::Write;
use std::path::Path;

use strictest_base::spreadsheet::{io_error, spreadsheet_text};
use strictest_base::{Action, Result, extension, write_atomically};

use crate::{CovariateValues, Observations, ObservedPlayer};

/// Writes rows as they come, so that a long table need not be held.
pub struct WideWriter<W: Write> {
    out: csv::Writer<W>,
    labels: Vec<Vec<String>>,
}

impl<W: Write> WideWriter<W> {
    /// Writes the header: the players, then any further columns.
    pub fn new(
        out: W,
        players: &[ObservedPlayer],
        further: &[&str],
        separator: u8,
    ) -> Result<Self> {
        let mut out = csv::WriterBuilder::new().delimiter(separator).from_writer(out);
        let names =
            players.iter().map(|player| player.name.as_str()).chain(further.iter().copied());
        out.write_record(names.map(|name| spreadsheet_text(name).into_owned()))
            .map_err(io_error)?;
        let guard = |player: &ObservedPlayer| {
            player.actions.iter().map(|label| spreadsheet_text(label).into_owned()).collect()
        };
        Ok(Self { out, labels: players.iter().map(guard).collect() })
    }

    pub fn row(
        &mut self,
        actions: impl IntoIterator<Item = Option<Action>>,
        further: &[String],
    ) -> Result<()> {
        let cells = actions
            .into_iter()
            .zip(&self.labels)
            .map(|(action, labels)| action.map_or("", |action| &labels[usize::from(action)]));
        Ok(self
            .out
            .write_record(cells.chain(further.iter().map(String::as_str)))
            .map_err(io_error)?)
    }

    pub fn finish(mut self) -> Result<()> {
        Ok(self.out.flush()?)
    }
}

impl Observations {
    /// Writes wide CSV, with tabs if the name ends in `.tsv`. `-` is standard output.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let separator = if extension(path.as_ref()) == "tsv" { b'\t' } else { b',' };
        write_atomically(path.as_ref(), |out| self.write(out, separator))
    }

    pub fn write(&self, out: impl Write, separator: u8) -> Result<()> {
        let covariates: Vec<&str> =
            self.covariates.iter().map(|covariate| covariate.name.as_str()).collect();
        let mut writer = WideWriter::new(out, &self.players, &covariates, separator)?;
        for (row, actions) in self.rows().enumerate() {
            let values = self.covariates.iter().map(|covariate| match &covariate.values {
                CovariateValues::Numeric(values) => values[row].map(|value| value.to_string()),
                CovariateValues::Categorical { levels, values } => {
                    values[row].map(|level| spreadsheet_text(&levels[level]).into_owned())
                }
            });
            writer.row(
                actions.iter().copied(),
                &values.map(Option::unwrap_or_default).collect::<Vec<_>>(),
            )?;
        }
        writer.finish()
    }
}
