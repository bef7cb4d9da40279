//! A fit as text.

use strictest::inference::{Coverage, Edge, Fit, Leaning, Prediction};

use crate::row;
use crate::text::{counted, percent, table};

const EDGES_SHOWN: usize = 6;

pub fn summary(fit: &Fit) -> String {
    let (players, rows, edges) = (
        counted(fit.players, "player"),
        counted(fit.observations, "row"),
        counted(fit.edges.len(), "edge"),
    );
    let mut text = format!("Fitted a game of {players} and {edges} to {rows}.\n");
    if let Some(held_out) = &fit.cross_validated {
        text += &format!("Held out, {}.\n", prediction(held_out));
    }
    text
}

pub fn prediction(prediction: &Prediction) -> String {
    format!(
        "{} of actions are predicted from the rest of their row (log loss {:.4})",
        percent(prediction.accuracy),
        prediction.log_loss
    )
}

pub fn coverage(coverage: &Coverage) -> String {
    let &Coverage { rows, matched, undecided, unanimous, unanimous_matched } = coverage;
    let share = |part: usize, whole: usize| {
        format!("{part} of {} ({})", counted(whole, "row"), percent(part as f64 / whole as f64))
    };
    let mut text = format!(
        "Its equilibria cover {}{}",
        if undecided > 0 { "at least " } else { "" },
        share(matched, rows)
    );
    if 0 < unanimous && unanimous < rows {
        text += &format!(
            "; without the unanimous ones, {}",
            share(matched - unanimous_matched, rows - unanimous)
        );
    }
    text + ".\n"
}

pub fn edges(edges: &[Edge]) -> String {
    if edges.is_empty() {
        return "No player's action predicts another's.\n".into();
    }
    let line = |edge: &Edge| {
        let leaning = match edge.leaning {
            Leaning::With => "goes with",
            Leaning::Against => "goes against",
            Leaning::Other => "depends on",
        };
        let support = edge
            .support
            .map_or(String::new(), |support| format!("in {} of resamples", percent(support)));
        row![edge.player, leaning, edge.parent, format!("{:.2}", edge.strength), support]
    };
    let rows: Vec<_> = edges.iter().take(EDGES_SHOWN).map(line).collect();
    format!("Strongest edges (they predict; they need not cause):\n{}", table("lllrl", &rows))
}
