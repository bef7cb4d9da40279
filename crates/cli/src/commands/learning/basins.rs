//! The `basins` command.

use itertools::Itertools;
use strictest::Result;
use strictest::dynamics::{Basins, BasinsOptions, RISK, basins};

use super::text::{ROWS, footer, interval, more};
use crate::context::{Context, GameArguments};
use crate::figures::FigureArguments;
use crate::row;
use crate::text::{counted, percent, table};

pub const EXAMPLES: &str = "Examples:
  strictest basins stag-hunt
  strictest basins game.json --feedback bandit --precision 0.005";

/// With more players than this, a profile is summed up rather than spelled out.
const SPELLED_OUT: usize = 12;
/// How many actions, or players who differ, such a summary names.
const NAMED: usize = 3;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    game: GameArguments,
    #[command(flatten)]
    options: BasinsOptions,
    #[command(flatten)]
    figures: FigureArguments,
}

impl Arguments {
    pub fn run(mut self, context: &Context) -> Result<()> {
        self.options.learning.seed = context.seed;
        let found = basins(&self.game.load(context)?, &self.options, &context.progress)?;
        if self.options.precision.is_some_and(|wanted| found.precision > wanted) {
            context.note(format_args!("--runs ran out at a precision of {:.4}", found.precision));
        }
        context.show_and_draw(&found, || text(&found), &self.figures)
    }
}

pub fn text(found: &Basins) -> String {
    let reached = match found.basins.len() {
        0 => "none settled at a strict equilibrium".into(),
        1 => format!("{} settled, at one strict equilibrium", percent(1.0 - found.unsettled)),
        count => {
            format!("{} settled, at {count} strict equilibria", percent(1.0 - found.unsettled))
        }
    };
    let (runs, rounds) = (counted(found.runs, "run"), counted(found.rounds as usize, "round"));
    let mut text = format!("Of {runs} of up to {rounds}, {reached}.\n");
    if !found.basins.is_empty() {
        text += &format!("\n{}{}", settled(found), more(found.basins.len(), "equilibria"));
        text += &match &found.uncertified {
            Some(cause) => format!("No run is certified: {cause}.\n"),
            None => format!("A certified run stays for ever, but for a chance of {RISK:e}.\n"),
        };
    }
    if found.unsettled > 0.0 {
        let share = percent(found.unsettled);
        text += &format!(
            "\n{share} did not settle ({}):\n\n{}",
            interval(found.unsettled_interval),
            unsettled(found)
        );
    }
    text + &footer(&found.assumptions, &found.settings)
}

fn settled(found: &Basins) -> String {
    let mut rows = vec![row!["share", "95% interval", "certified", "equilibrium"]];
    if found.players.len() > SPELLED_OUT && found.basins.len() > 1 {
        rows[0].push("differs from the row above".into());
    }
    for (at, basin) in found.basins.iter().enumerate().take(ROWS) {
        let certified = percent(basin.certified_share);
        let mut cells = row![
            percent(basin.share),
            interval(basin.interval),
            certified,
            profile(&basin.actions)
        ];
        if at > 0 && found.players.len() > SPELLED_OUT {
            let plays = found.players.iter().zip(&basin.actions).zip(&found.basins[at - 1].actions);
            let changed = plays.filter(|((_, now), before)| now != before);
            cells.push(first_few(changed.map(|((name, now), _)| format!("{name}={now}"))));
        }
        rows.push(cells);
    }
    table("rrrll", &rows)
}

fn unsettled(found: &Basins) -> String {
    let kinds = &found.unsettled_kinds;
    let kinds = [
        (&kinds.tied, "at a tied equilibrium", "most often"),
        (&kinds.vertex, "at a profile that is no equilibrium", "most often"),
        (&kinds.interior, "still mixing", "most often nearest"),
    ];
    let rows = kinds.into_iter().filter_map(|(kind, place, often)| {
        let commonest = kind.profiles.first()?;
        let example =
            format!("{often} {} ({})", profile(&commonest.actions), percent(commonest.share));
        Some(row![percent(kind.share.share), place, example])
    });
    table("rll", &rows.collect_vec())
}

pub fn profile(actions: &[String]) -> String {
    if actions.len() <= SPELLED_OUT {
        return actions.join(", ");
    }
    let counts = actions.iter().counts().into_iter().sorted();
    first_few(counts.map(|(action, count)| format!("{count} play {action}")))
}

fn first_few(mut items: impl Iterator<Item = String>) -> String {
    let named = items.by_ref().take(NAMED).join(", ");
    let rest = items.count();
    if rest == 0 { named } else { format!("{named} and {rest} more") }
}
