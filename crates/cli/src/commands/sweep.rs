//! The `sweep` command.

use std::path::PathBuf;

use strictest::sweep::{Plan, Sweep, SweepOptions, sweep};
use strictest::{Error, Result};

use crate::context::Context;
use crate::figures::FigureArguments;
use crate::text::counted;

pub const EXAMPLES: &str = "A plan, in which each list stands for its values in turn:
  operation = \"basins\"
  games = [\"stag-hunt\", { family = \"random\", actions = [2, 3] }]
  seeds = 20
  settings = { feedback = [\"oracle\", \"bandit\"], runs = 200 }

Examples:
  strictest sweep plan.toml -o results
  strictest sweep plan.toml -o results --shard $SLURM_ARRAY_TASK_ID/16 --format parquet";

#[derive(clap::Args)]
pub struct Arguments {
    /// The plan, in TOML
    #[arg(value_name = "PLAN.toml")]
    plan: PathBuf,
    /// The folder for the finished cells and the table. Cells that it holds are not run again
    #[arg(short, long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    options: SweepOptions,
    #[command(flatten)]
    figures: FigureArguments,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<()> {
        let plan = Plan::load(&self.plan)?;
        if context.seed != 0 {
            context.note("--seed has no effect here: each cell's seed comes from the plan");
        }
        if !self.figures.is_empty() && plan.figure.is_none() {
            return Err(
                Error::input("needs a [figure] with x and y, for --figure").in_file(&self.plan)
            );
        }
        let (summary, table) = sweep(&plan, &self.out, &self.options, &context.progress)?;
        context.show(&summary, || text(&summary))?;
        table.map_or(Ok(()), |table| self.figures.save(&table, context))
    }
}

pub fn text(sweep: &Sweep) -> String {
    let mut text = format!("Ran {} of {}.\n", sweep.ran, counted(sweep.cells, "cell"));
    if let Some(error) = &sweep.first_error {
        text += &format!("{} failed; the first says: {error}\n", counted(sweep.failed, "cell"));
    }
    text + &match &sweep.table {
        Some(table) => format!("The table is {}.\n", table.display()),
        None => format!("{} are left; the last shard writes the table.\n", sweep.unfinished),
    }
}
