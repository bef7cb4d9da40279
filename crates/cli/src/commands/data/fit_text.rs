//! A fit as text.

use strictest::analysis::describe;
use strictest::inference::{Bootstrap, Contender, Edge, Fit, Leaning};

use crate::row;
use crate::text::{counted, percent, table};

const EDGES_SHOWN: usize = 6;
const EQUILIBRIA_SHOWN: usize = 8;

pub fn text(fit: &Fit) -> String {
    let parts = [
        Some(fit.summary().join("\n") + "\n"),
        (fit.comparison.len() > 1).then(|| comparison(&fit.comparison)),
        Some(edges(&fit.edges, EDGES_SHOWN)),
        fit.bootstrap.as_ref().filter(|bootstrap| !bootstrap.equilibria.is_empty()).map(support),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join("\n")
}

fn comparison(contenders: &[Contender]) -> String {
    let mut rows =
        vec![row!["estimator", "noise", "log loss", "accuracy", "rows", "behind the best"]];
    rows.extend(contenders.iter().enumerate().map(|(place, contender)| {
        let &Contender { method, noise, prediction, rows, behind, standard_error } = contender;
        let gap =
            if place == 0 { String::new() } else { format!("{behind:.4} ± {standard_error:.4}") };
        row![
            method,
            noise,
            format!("{:.4}", prediction.log_loss),
            percent(prediction.accuracy),
            rows,
            gap
        ]
    }));
    format!(
        "On held-out rows (an estimator stops once it is clearly behind):\n{}",
        table("llrrrr", &rows)
    )
}

fn support(bootstrap: &Bootstrap) -> String {
    let mut rows = vec![row!["", "is one in", "is strict in"]];
    rows.extend(bootstrap.equilibria.iter().take(EQUILIBRIA_SHOWN).map(|equilibrium| {
        row![
            describe(&equilibrium.actions),
            percent(equilibrium.support),
            percent(equilibrium.strict_support)
        ]
    }));
    let resamples = counted(bootstrap.resamples, "resample");
    format!("The equilibria nearest the most rows, over {resamples}:\n{}", table("lrr", &rows))
}

pub fn edges(edges: &[Edge], shown: usize) -> String {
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
    let rows: Vec<_> = edges.iter().take(shown).map(line).collect();
    format!("Strongest edges (they predict; they need not cause):\n{}", table("lllrl", &rows))
}
