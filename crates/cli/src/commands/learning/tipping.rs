//! The text of `influence --tip`.

use itertools::Itertools;
use strictest::tipping::Tipping;

use super::text::interval;
use crate::row;
use crate::text::{counted, percent, table};

pub fn tipping_text(found: &Tipping, players: usize) -> String {
    let outcome = match &found.majority {
        Some(action) => format!("ended with a majority for {action}"),
        None => "reached the target".into(),
    };
    let mut text = format!(
        "With {} of {} committed, {} of {} {outcome} ({}).\n",
        found.size,
        counted(players, "player"),
        percent(found.reached.share),
        counted(found.runs, "run"),
        interval(found.reached.interval),
    );
    if found.unsettled > 0.0 {
        text += &format!("{} of the runs had not settled.\n", percent(found.unsettled));
    }
    if found.size > 0 {
        let standing = if found.exhaustive {
            "Every set of one fewer fell short."
        } else {
            "A greedy search found them, so fewer may do."
        };
        let rows = found.fixed.iter().map(|fixed| row![fixed.player, fixed.action]).collect_vec();
        let alone = percent(found.unaided.share);
        text += &format!("With none, {alone} did. {standing}\n\n{}", table("ll", &rows));
    }
    text + &format!("\nSettings: {}\n", found.settings)
}
