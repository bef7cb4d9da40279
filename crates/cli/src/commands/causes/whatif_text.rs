//! The answer to "what if?" as text.

use itertools::Itertools;
use strictest::inference::causes::{Forecast, Shares, WhatIf};

use crate::row;
use crate::text::{counted, percent, table};

const PLAYERS_SHOWN: usize = 12;

pub fn all(answer: &WhatIf) -> String {
    let fixed =
        answer.fixed.0.iter().map(|(player, action)| format!("{player} always played {action}"));
    let mut text = format!("If {}:\n\n", { fixed }.join(" and "));
    let others = answer.players.iter().filter(|player| !player.fixed);
    let ranked = others.sorted_by(|a, b| movement(b).total_cmp(&movement(a))).collect_vec();
    let shown = if ranked.len() <= PLAYERS_SHOWN {
        ranked.len()
    } else {
        ranked.iter().take(PLAYERS_SHOWN).take_while(|player| movement(player) >= 0.0005).count()
    };
    let mut rows = vec![row!["", "", "observed", "if no one responds", "predicted"]];
    if let Some(first) = answer.players.first() {
        rows[0]
            .extend(first.predicted_if_no_factor.iter().map(|_| "if no factor is hidden".into()));
        rows[0].extend(first.interval.iter().map(|_| "95% interval".into()));
    }
    if let Some(majority) = &answer.majority {
        let occurs = |&at: &usize| {
            [&majority.observed, &majority.predicted].iter().any(|shares| shares.0[at].1 > 0.0)
        };
        rows.extend(lines(majority, (0..majority.observed.0.len()).filter(occurs)));
    }
    for player in &ranked[..shown] {
        // Of two actions, one says it all.
        let labels = player.observed.0.iter().map(|(label, _)| label).collect_vec();
        let told = labels.iter().position(|&label| *label == answer.fixed.0[0].1).unwrap_or(0);
        rows.extend(lines(
            player,
            if labels.len() == 2 { told..told + 1 } else { 0..labels.len() },
        ));
    }
    text += &table("llrrrrr", &rows);
    if let Some(next) = ranked.get(shown) {
        let rest = counted(ranked.len() - shown, "other player");
        text += &match movement(next) {
            0.0 => format!("No change for {rest}.\n"),
            most => format!(
                "The shares of {rest} move by {} at most (--json lists all).\n",
                percent(most)
            ),
        };
    }
    format!("{text}\n{}\n{}\n", answer.statement, answer.assumptions)
}

/// The most that any share moves, under either reading.
fn movement(forecast: &Forecast) -> f64 {
    let readings = forecast.predicted_if_no_factor.iter().chain([&forecast.predicted]);
    let pairs = readings.flat_map(|predicted| predicted.0.iter().zip(&forecast.observed.0));
    pairs.map(|(predicted, observed)| (predicted.1 - observed.1).abs()).fold(0.0, f64::max)
}

fn lines(forecast: &Forecast, actions: impl Iterator<Item = usize>) -> Vec<Vec<String>> {
    let line = |(position, action): (usize, usize)| {
        let share = |shares: &Shares| percent(shares.0[action].1);
        let name = if position == 0 { &forecast.name } else { "" };
        let mut cells = row![name, forecast.observed.0[action].0];
        cells.extend([&forecast.observed, &forecast.alone, &forecast.predicted].map(share));
        cells.extend(forecast.predicted_if_no_factor.as_ref().map(share));
        cells.extend(
            forecast.interval.as_ref().map(|ends| ends.0[action].1.map(percent).join(" to ")),
        );
        cells
    };
    actions.enumerate().map(line).collect()
}
