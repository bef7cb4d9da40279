//! The `observations` command.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde_json::json;
use strictest::Result;
use strictest::observations::Observations;

use crate::context::{Context, DataArguments, is_standard_stream};
use crate::row;
use crate::text::{counted, table};

pub const EXAMPLES: &str = "Examples:
  strictest observations votes.csv --skip date
  strictest observations sen110kh.ord -o wide.csv";

#[derive(clap::Args)]
pub struct Arguments {
    /// Where to save the table; `-` prints it in place of the summary
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    data: DataArguments,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<()> {
        self.data.check_output(self.output.as_deref())?;
        emit(&self.data.load()?, self.output.as_deref(), context)
    }
}

/// Prints the table, or else saves it if there is an output, and prints a summary.
pub fn emit(observations: &Observations, output: Option<&Path>, context: &Context) -> Result<()> {
    context.notes(&observations.notes);
    let players = observations.players();
    if output.is_some_and(is_standard_stream) {
        if !context.json {
            return context.stream(|out| observations.write(out, b','));
        }
        let labels = |row: &[Option<u16>]| {
            row.iter()
                .zip(players)
                .map(|(&action, player)| Some(&player.actions[usize::from(action?)]))
                .collect_vec()
        };
        let names = players.iter().map(|player| &player.name).collect_vec();
        return context.show(
            &json!({"players": names, "rows": observations.rows().map(labels).collect_vec()}),
            String::new,
        );
    }
    output.map(|output| observations.save(output)).transpose()?;
    if !context.json {
        let wrote =
            |output: &Path| format!("Wrote {} to {}.", size(observations), output.display());
        return context.show(&(), || output.map_or_else(|| text(observations), wrote));
    }
    let (rows, counts) = (observations.row_count(), observations.action_counts());
    let described = players.iter().zip(&counts).map(|(player, counts)| json!({"name": player.name, "actions": player.actions, "counts": counts}));
    let covariates =
        observations.covariates().iter().map(|covariate| &covariate.name).collect_vec();
    context.show(&json!({"observations": rows, "players": described.collect_vec(), "covariates": covariates}), String::new)
}

fn size(observations: &Observations) -> String {
    let (rows, players) = (observations.row_count(), observations.players().len());
    format!("{} of {}", counted(rows, "row"), counted(players, "player"))
}

pub fn text(observations: &Observations) -> String {
    let lines =
        observations.players().iter().zip(observations.action_counts()).map(|(player, counts)| {
            let missing = observations.row_count() - counts.iter().sum::<usize>();
            let played =
                counts.iter().zip(&player.actions).map(|(count, label)| format!("{count} {label}"));
            row![
                player.name,
                played.chain((missing > 0).then(|| format!("{missing} missing"))).join(", ")
            ]
        });
    let covariates =
        observations.covariates().iter().map(|covariate| row![covariate.name, "a covariate"]);
    format!("{}:\n{}", size(observations), table("ll", &lines.chain(covariates).collect_vec()))
}
