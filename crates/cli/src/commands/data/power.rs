//! The `power` command.

use clap::ValueEnum;
use strictest::game::generate::{Family, GenerateOptions};
use strictest::inference::SampleBounds;
use strictest::power::{Power, PowerOptions, Truth, power};
use strictest::{Error, Result};

use crate::context::{Context, GameArguments};
use crate::figures::FigureArguments;
use crate::row;
use crate::text::{counted, percent, table};

pub const EXAMPLES: &str =
    "GAME may also be a family of `generate`; each trial then draws its own game.

Examples:
  strictest power stag-hunt --signal 0.8
  strictest power coordination --players 8 --flip 0.05 --rows 50,200 --trials 10 --figure recovery.svg";

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    game: GameArguments,
    /// For a family: the number of players
    #[arg(long, value_name = "N")]
    players: Option<usize>,
    /// For a family: each player's number of actions
    #[arg(long, value_name = "A")]
    actions: Option<usize>,
    /// For a family: each player's number of parents
    #[arg(long, value_name = "K")]
    parents: Option<usize>,
    #[command(flatten)]
    options: PowerOptions,
    #[command(flatten)]
    figures: FigureArguments,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<()> {
        let Self { game, players, actions, parents, options, figures } = self;
        let family = Family::from_str(&game.source.to_string_lossy(), true)
            .ok()
            .filter(|_| !game.source.is_file());
        let truth = match family {
            Some(_) if !game.fix.is_empty() => {
                return Err(Error::usage("--fix applies to a game, not a family"));
            }
            Some(family) => Truth::Family(GenerateOptions {
                family,
                players,
                actions,
                parents,
                ..Default::default()
            }),
            None if players.or(actions).or(parents).is_some() => {
                return Err(Error::usage(
                    "--players, --actions and --parents apply to a family, not a game",
                ));
            }
            None => Truth::Game(game.load(context)?),
        };
        let found =
            power(&truth, &PowerOptions { seed: context.seed, ..options }, &context.progress)?;
        context.show_and_draw(&found, || text(&found), &figures)
    }
}

pub fn text(power: &Power) -> String {
    let wanted = percent(power.confidence);
    let bounds = power.bounds.as_ref().map_or(
        "The paper's bounds hold only for complete rows under global noise.\n".into(),
        |found| bounds(found, &wanted),
    );
    let Some(last) = power.curve.last() else { return bounds };
    let answer = match power.rows_needed {
        Some(rows) => format!(
            "In simulation, {} recovered the pure equilibria in at least {wanted} of trials.",
            counted(rows, "row")
        ),
        None => format!(
            "In simulation, even {} recovered the pure equilibria in under {wanted} of trials.",
            counted(last.rows, "row")
        ),
    };
    let mut rows = vec![row!["rows", "recovered", "95% interval", "precision", "recall"]];
    rows.extend(power.curve.iter().map(|point| {
        let [low, high] = point.recovered.interval.map(percent);
        row![
            point.rows,
            percent(point.recovered.share),
            format!("{low} to {high}"),
            format!("{:.3}", point.precision),
            format!("{:.3}", point.recall)
        ]
    }));
    let sampled = if power.curve.iter().all(|point| point.exact) {
        ""
    } else {
        "; equilibria were compared on samples"
    };
    format!(
        "{answer}\n\n{}  ({} at each size{sampled})\n\n{bounds}",
        table("rrrrr", &rows),
        counted(power.trials, "trial")
    )
}

fn bounds(bounds: &SampleBounds, wanted: &str) -> String {
    let amount = |log10: f64| match log10 {
        ..6.0 => format!("{:.0}", 10f64.powf(log10)),
        _ => format!("{:.1}e{}", 10f64.powf(log10.fract()), log10.trunc()),
    };
    let enough = match bounds.sufficient {
        Some(enough) => format!(
            "Enough, by proof: with {}{} rows, the exact estimator keeps every equilibrium {wanted} of the time.",
            if enough.exact { "" } else { "an estimated " },
            amount(enough.log10_rows.max(enough.rows.min(999_999.0).log10()))
        ),
        None => "The bound on what is enough needs two equilibria.".into(),
    };
    let too_few = if bounds.necessary.vacuous {
        "Too few: at this signal the bound is below one row, so it is vacuous.".into()
    } else {
        format!(
            "Too few: on the hardest games of this size, every method fails half the time with {:.0} rows.",
            bounds.necessary.rows.floor()
        )
    };
    let faint = bounds.necessary.faint_log10_rows.map_or(String::new(), |log10| {
        format!("  At the faintest signal, 2/|A|, it is {} rows.\n", amount(log10))
    });
    format!("{enough}\n{too_few}\n{faint}")
}
