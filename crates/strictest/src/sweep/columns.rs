//! What the table shows of each operation's answer. No column depends on the clock.

use serde::Serialize;
use serde_json::json;

use crate::dynamics::{Basins, Share, Simulation};
use crate::equilibria::{Equilibria, FixedPlayer};
use crate::inference::Fit;
use crate::operation::Answer;
use crate::power::Trial;
use crate::settings::{Map, Value};

/// With more actions or measurements than this, they get no columns of their own.
const MOST_NAMED: usize = 1000;

#[derive(Default)]
pub(super) struct Columns(pub Map);

impl Columns {
    fn with(mut self, name: impl Into<String>, value: impl Serialize) -> Self {
        self.0.insert(name.into(), json!(value));
        self
    }

    fn with_share(self, name: &str, Share { share, interval: [low, high] }: Share) -> Self {
        self.with(name, share).with(format!("{name}_low"), low).with(format!("{name}_high"), high)
    }

    fn with_fixed(self, fixed: &[FixedPlayer]) -> Self {
        let choices = fixed.iter().map(|fixed| (fixed.player.clone(), fixed.action.clone().into()));
        self.with("size", fixed.len()).with("fixed", choices.collect::<Map>())
    }
}

pub(super) fn of_answer(answer: &Answer) -> Columns {
    let columns = Columns::default();
    match answer {
        Answer::Simulation(simulation) => of_simulation(simulation),
        Answer::Basins(basins) => of_basins(basins),
        Answer::Equilibria(found) => of_equilibria(found),
        Answer::Fit(fit) => of_fit(fit),
        Answer::Stability(found) => columns
            .with("verdict", found.verdict)
            .with_share("left", found.left)
            .with_share("converged", found.converged)
            .with_share("stayed_and_converged", found.stayed_and_converged)
            .with("mean_distance", found.mean_distance),
        Answer::Certified(found) => columns
            .with("escape_bound", found.escape_bound)
            .with("doob_bound", found.doob.bound)
            .with("sufficient_mass", found.sufficient.mass),
        Answer::Influence(found) => {
            columns.with_fixed(&found.fixed).with("smallest", found.smallest)
        }
        Answer::Tipping(found) => {
            columns.with_fixed(&found.fixed).with_share("reached", found.reached)
        }
        Answer::Network(network) => columns
            .with("conclusion", network.conclusion)
            .with("hidden_factors", network.factors)
            .with("linked_pairs", network.edges.len() / 2)
            .with("blocs", network.blocs.len())
            .with("log_loss", network.log_loss.map(|loss| loss.both)),
        _ => columns,
    }
}

pub(super) fn of_trial(fit: &Fit, trial: Trial) -> Columns {
    of_fit(fit)
        .with("recovered", trial.is_recovered())
        .with("precision", trial.precision)
        .with("recall", trial.recall)
        .with("exact", trial.exact)
}

fn of_fit(fit: &Fit) -> Columns {
    Columns::default()
        .with("fitted_method", fit.method)
        .with("fitted_noise", fit.noise)
        .with("level", fit.level)
        .with("log_loss", fit.cross_validated.map(|held_out| held_out.log_loss))
        .with("accuracy", fit.cross_validated.map(|held_out| held_out.accuracy))
        .with("fitted_edges", fit.edges.len())
}

fn of_simulation(simulation: &Simulation) -> Columns {
    let mut columns = Columns::default();
    if simulation.mean_final.iter().map(Vec::len).sum::<usize>() <= MOST_NAMED {
        for (player, weights) in simulation.players.iter().zip(&simulation.mean_final) {
            for (action, weight) in player.actions.iter().zip(weights) {
                columns = columns.with(format!("{}:{action}", player.name), weight);
            }
        }
    }
    for curves in simulation.curves.iter().filter(|curves| curves.columns.len() <= MOST_NAMED) {
        for (name, mean) in curves.columns.iter().zip(curves.mean.last().into_iter().flatten()) {
            columns.0.entry(name).or_insert(json!(mean));
        }
    }
    columns
}

fn of_basins(found: &Basins) -> Columns {
    let (kinds, largest) = (&found.unsettled_kinds, found.basins.first());
    let shares = found.basins.iter().take(MOST_NAMED);
    let shares = shares.map(|basin| (basin.actions.join(","), Value::from(basin.share)));
    Columns::default()
        .with("reached", found.basins.len())
        .with("largest", largest.map(|basin| basin.actions.join(",")))
        .with("largest_share", largest.map_or(0.0, |basin| basin.share))
        .with_share(
            "unsettled",
            Share { share: found.unsettled, interval: found.unsettled_interval },
        )
        .with("tied", kinds.tied.share.share)
        .with("vertex", kinds.vertex.share.share)
        .with("interior", kinds.interior.share.share)
        .with("mean_rounds", found.mean_rounds)
        .with("shares", shares.collect::<Map>())
}

fn of_equilibria(found: &Equilibria) -> Columns {
    // A count that outgrows 64 bits makes its column one of text.
    let count = |digits: String| digits.parse::<i64>().map_or(json!(digits), Value::from);
    let pure = &found.pure;
    let mut columns = Columns::default()
        .with("pure_count", count(pure.count.to_string()))
        .with("strict_count", pure.strict_count.as_ref().map(|strict| count(strict.to_string())))
        .with("exact", pure.exact);
    if let Some(mixed) = &found.mixed {
        columns = columns.with("nash_count", mixed.listed.len()).with("complete", mixed.complete);
    }
    let ranges = found.welfare.iter().flat_map(|welfare| {
        let names = ["pure", "mixed", "correlated", "coarse_correlated"];
        let ranges =
            [&welfare.pure, &welfare.mixed, &welfare.correlated, &welfare.coarse_correlated];
        names.into_iter().zip(ranges).filter_map(|(name, range)| Some((name, range.as_ref()?)))
    });
    for (name, range) in ranges {
        columns = columns
            .with(format!("{name}_best_welfare"), range.best)
            .with(format!("{name}_worst_welfare"), range.worst)
            .with(format!("{name}_price_of_anarchy"), range.price_of_anarchy);
    }
    if let Some(dominance) = &found.dominance {
        columns = columns.with("solvable", dominance.solvable);
    }
    match &found.closed_sets {
        Some(sets) => columns.with("closed_set_count", sets.len()),
        None => columns,
    }
}
