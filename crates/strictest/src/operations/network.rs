//! Blocs, swing players, and the edges that common causes don't explain.

use itertools::Itertools;

use crate::call::{Answer, Description, Inputs, Operand, Operation, Row, Table};
use crate::inference::Leaning;
use crate::inference::causes::{
    AdjustedEdge, Conclusion, CovariateRange, Effect, Memories, Network, NetworkOptions,
    PlayerPlace, Thresholds, network,
};
use crate::report::charts::Curves;
use crate::report::{Chart, Graph, Illustrated, those};
use crate::text::blocs::make_up;
use crate::text::profiles::{choosers, names};
use crate::text::{counted, first_few, percent, row, table};
use crate::{Progress, Result};

const EXAMPLES: &str = "Examples:
  strictest network S110_votes.csv
  strictest network play.csv --round round --group pair
  strictest network entry.csv --covariates size,region --json";

const EDGES_SHOWN: usize = 15;
const EFFECTS_SHOWN: usize = 40;
const MEMBERS_SHOWN: usize = 6;
const PLAYERS_SHOWN: usize = 12;

pub type Options = NetworkOptions;

impl Operation for Options {
    fn description() -> Description {
        Description {
            name: "network",
            about: "Find blocs, swing players, and the edges that common causes don't explain",
            examples: EXAMPLES,
            operands: &[Operand::Data],
            figures: &["network", "factors"],
            table: Some(|network| {
                let names = [
                    "player",
                    "parent",
                    "weight",
                    "leaning",
                    "p_value",
                    "support",
                    "standard_error",
                ];
                Table::of_list(&network["edges"], &names)
            }),
            is_swept: true,
        }
    }

    fn seed(&mut self) -> Option<&mut u64> {
        Some(&mut self.seed)
    }

    fn run(
        &self,
        inputs: &Inputs,
        notes: &mut Vec<String>,
        progress: &Progress,
    ) -> Result<Box<dyn Answer>> {
        if inputs.observations()?.order().is_some() {
            let given = [self.bootstrap.is_some(), self.quota.is_some(), self.blocs.is_some()];
            let idle = ["bootstrap", "quota", "blocs"].into_iter().zip(given).filter(|own| own.1);
            notes.extend(idle.map(|(name, _)| format!("`{name}` has no effect with `round`")));
        }
        Ok(Box::new(network(inputs.observations()?, self, progress)?))
    }
}

impl Answer for Network {
    fn text(&self) -> String {
        let parts = [
            conclusion(self),
            edges(self, EDGES_SHOWN),
            effects(self),
            thresholds(self),
            self.memory.as_ref().map(memory).unwrap_or_default(),
            blocs(self),
            players(self),
        ];
        parts.iter().filter(|part| !part.is_empty()).join("\n")
    }

    fn row(&self) -> Row {
        Row::default()
            .with("conclusion", self.conclusion)
            .with("hidden_factors", self.factors)
            .with("linked_pairs", self.links().len())
            .with("blocs", self.blocs.len())
            .with("log_loss", self.log_loss.map(|loss| loss.both))
    }

    fn notes(&self) -> &[String] {
        &self.notes
    }
}

/// The statement, the common causes, and how well each account predicts.
fn conclusion(network: &Network) -> String {
    let mut text = format!("{}\n", network.statement);
    let causes = [(network.factors, "hidden factor"), (network.covariates.len(), "covariate")];
    let causes =
        causes.iter().filter(|(count, _)| *count > 0).map(|&(count, noun)| counted(count, noun));
    let causes = causes.collect_vec();
    if !causes.is_empty() {
        text += &format!("Allowed for {}.\n", causes.join(" and "));
    }
    if let Some(loss) = network.log_loss {
        let losses = [
            (loss.both, "for this game"),
            (loss.common_causes, "for common causes alone"),
            (loss.interaction, "for a regression on the other players alone"),
        ];
        let losses = losses.map(|(loss, model)| format!("{loss:.4} {model}"));
        text += &format!("Held-out log loss: {}.\n", losses.join(", "));
    }
    text
}

/// The strongest edges that remain, each pair once.
pub fn edges(network: &Network, shown: usize) -> String {
    let (links, is_in_time) = (network.links(), network.memory.is_some());
    let line = |edge: &&AdjustedEdge| {
        let leaning = match edge.leaning {
            Leaning::With if is_in_time => "follows",
            Leaning::Against if is_in_time => "avoids",
            Leaning::With => "with",
            Leaning::Against => "against",
            Leaning::Other if network.mutual => "and",
            Leaning::Other => "depends on",
        };
        let mut cells = row![edge.player, leaning, edge.parent];
        if let Some(error) = edge.standard_error {
            cells.extend([
                format!("{:+.2}", edge.weight),
                format!("{error:.2}"),
                format!("{:+.2}", 4.0 * edge.weight),
            ]);
        }
        cells.into_iter().chain(edge.support.map(percent)).collect_vec()
    };
    let mut header = row!["", "", ""];
    header.extend(
        ["weight", "s.e.", "in log odds"]
            .map(String::from)
            .into_iter()
            .filter(|_| network.mutual || is_in_time),
    );
    header.extend(links.first().and_then(|edge| edge.support).map(|_| "in resamples".into()));
    let header = Some(header).filter(|header| header.len() > 3);
    let rows = header.into_iter().chain(links.iter().take(shown).map(line)).collect_vec();
    let heading = match (network.conclusion, counted(links.len(), "pair")) {
        _ if is_in_time => format!(
            "{}, at a false discovery rate of {}",
            counted(links.len(), "edge"),
            percent(network.false_discovery_rate)
        ),
        _ if !network.mutual => format!(
            "{}, each to a player from one whose action bears on its best reply",
            counted(links.len(), "edge")
        ),
        (Conclusion::CannotTell, pairs) => {
            format!("{pairs} would be linked with or without hidden factors")
        }
        (_, pairs) => format!(
            "{pairs} linked, at a false discovery rate of {}",
            percent(network.false_discovery_rate)
        ),
    };
    let cut = if links.len() > shown { format!("; the strongest {shown}") } else { String::new() };
    let mut text = String::new();
    if !links.is_empty() {
        text += &format!("{heading}{cut}:\n{}", table("lllrrrr", &rows));
        if network.mutual {
            text += "  (An edge may also be a cause that only those two players share.)\n";
        } else if is_in_time {
            text += "  (The first player responds to the second's earlier actions. The log odds are those of the second\n   keeping to one action, against keeping to another.)\n";
        }
    }
    if !network.edges_if_no_factor.is_empty() {
        let pairs = counted(network.edges_if_no_factor.len() / 2, "pair");
        text += &format!(
            "If you know that no factor is hidden, `factors=0` shows the {pairs} then linked.\n"
        );
    }
    text
}

/// How long the players of repeated play remember, and how strong their habits are.
fn memory(memories: &Memories) -> String {
    let mut text = String::new();
    if let Some(shared) = memories.forget {
        text += &match shared {
            0.0 => "Players weigh all of the others' earlier rounds alike.".into(),
            1.0 => "Players respond to the last round alone.".into(),
            _ => format!(
                "The weight that players give an earlier round falls by {} each round.",
                percent(shared)
            ),
        };
        let others = memories.players.iter().filter_map(|own| {
            Some(format!("{} ({})", own.name, percent(own.forget.filter(|&own| own != shared)?)))
        });
        text += &match &others.collect_vec()[..] {
            [] => "\n".into(),
            others => format!(" These forget at another rate: {}.\n", names(others, MEMBERS_SHOWN)),
        };
    }
    let habits =
        memories.players.iter().map(|own| own.habit).sorted_by(f64::total_cmp).collect_vec();
    if let [least, .., most] = habits[..] {
        text += &format!(
            "Habits: having kept to an action adds from {least:+.1} to {most:+.1} to a player's log odds of it.\n"
        );
    }
    if !memories.persistence.is_empty() {
        let values = memories.persistence.iter().map(|own| format!("{own:.2}")).join(", ");
        text += &format!(
            "From one round to the next, a hidden factor has a correlation of {values}.\n"
        );
    }
    text
}

/// To three significant digits, or all of the whole part.
pub fn figure(value: f64) -> String {
    match value.abs() {
        0.0 => "0".into(),
        size @ 1e-4..1e9 => format!("{value:.*}", (2.0 - size.log10().floor()).max(0.0) as usize),
        _ => format!("{value:.2e}"),
    }
}

fn effects(network: &Network) -> String {
    let Some(first) = network.effects.first() else { return String::new() };
    let is_uniform = network.effects.iter().map(|own| (&own.action, &own.against)).all_equal();
    let z_score = |effect: &Effect| (effect.estimate / effect.standard_error).abs();
    let clearest = network.effects.iter().enumerate();
    let clearest =
        clearest.k_largest_by(EFFECTS_SHOWN, |a, b| z_score(a.1).total_cmp(&z_score(b.1)));
    let line = |(_, effect): (usize, &Effect)| {
        let level = effect.level.as_ref().map_or(String::new(), |level| format!("={level}"));
        let odds = if is_uniform {
            String::new()
        } else {
            format!("{} over {}", effect.action, effect.against)
        };
        let sign = if effect.estimate > 0.0 { "+" } else { "" };
        let (covariate, estimate) =
            (format!("{}{level}", effect.covariate), figure(effect.estimate));
        row![
            effect.player,
            covariate,
            format!("{sign}{estimate}"),
            figure(effect.standard_error),
            odds
        ]
    };
    let lines = clearest.sorted_by_key(|&(at, _)| at).map(line);
    let rows = std::iter::once(row!["", "", "estimate", "s.e."]).chain(lines).collect_vec();
    let odds = if is_uniform {
        format!(" of {} over {}", first.action, first.against)
    } else {
        String::new()
    };
    let levels = match network.effects.iter().any(|effect| effect.level.is_some()) {
        true => " (a level against the commonest one)",
        false => "",
    };
    let cut = match network.effects.len() {
        ..=EFFECTS_SHOWN => String::new(),
        all => format!("; the clearest {EFFECTS_SHOWN} of {all}"),
    };
    format!(
        "What a unit of each covariate{levels} adds to the log odds{odds}{cut}:\n{}",
        table("llrrl", &rows)
    )
}

pub fn stable_outcomes(players: &[String], equilibria: &[Vec<String>]) -> String {
    match equilibria {
        [] => "no strict equilibrium".into(),
        [one] => choosers(players, one),
        many => format!(
            "either {}",
            first_few(many.iter().map(|own| format!("({})", choosers(players, own))), 3)
        ),
    }
}

/// The covariates along which the equilibria change.
pub fn thresholds(network: &Network) -> String {
    let along = |Thresholds { covariate, players, ranges }: &Thresholds| {
        let line = |CovariateRange { from, to, equilibria }: &CovariateRange| {
            row![figure(*from), "to", figure(*to), stable_outcomes(players, equilibria)]
        };
        let rows = ranges.iter().map(line).collect_vec();
        format!(
            "The stable outcomes by {covariate}, on an otherwise typical occasion:\n{}",
            table("rlrl", &rows)
        )
    };
    network.thresholds.iter().filter(|own| own.ranges.len() > 1).map(along).join("\n")
}

pub fn blocs(network: &Network) -> String {
    let line = |(at, members): (usize, &Vec<String>)| {
        let parties = Some(make_up(members)).filter(|parties| !parties.is_empty());
        let who = parties.into_iter().chain([names(members, MEMBERS_SHOWN)]).join(": ");
        row![at + 1, counted(members.len(), "player"), who]
    };
    match &network.blocs[..] {
        [] => String::new(),
        blocs => format!(
            "Blocs that act alike:\n{}",
            table("rrl", &blocs.iter().enumerate().map(line).collect_vec())
        ),
    }
}

/// The few who swing most, where the actions are votes.
pub fn swing(network: &Network) -> String {
    let voters =
        network.players.iter().filter(|player| player.pivotal.is_some() && player.swing > 0.0);
    let ranked = voters.sorted_by(|a, b| b.swing.total_cmp(&a.swing)).map(|player| &player.name);
    match &ranked.take((network.players.len() / 4).min(MEMBERS_SHOWN)).collect_vec()[..] {
        swing if swing.is_empty() || network.blocs.is_empty() => String::new(),
        swing => format!(
            "Nearest to indifference when the vote is close: {}.\n",
            names(swing, swing.len())
        ),
    }
}

/// The players who swing most, with their blocs and ideal points.
fn players(network: &Network) -> String {
    let ranked = network.players.iter().sorted_by(|a, b| b.swing.total_cmp(&a.swing));
    let cells = |player: &PlayerPlace| {
        let point = player.ideal_point.iter().take(2).map(|place| format!("{place:+.2}")).join(" ");
        let bloc = player.bloc.map(|bloc| (bloc + 1).to_string());
        row![
            player.name,
            format!("{:.2}", player.swing),
            player.pivotal.map(percent).unwrap_or_default(),
            bloc.unwrap_or_default(),
            point
        ]
    };
    let mut rows = ranked.take(PLAYERS_SHOWN).map(cells).collect_vec();
    let used = |(column, title): (usize, &str)| {
        if rows.iter().all(|row| row[column].is_empty()) { String::new() } else { title.into() }
    };
    let titles = ["player", "swing", "pivotal", "bloc", "ideal point"]
        .into_iter()
        .enumerate()
        .map(used)
        .collect_vec();
    if titles[2..].iter().all(String::is_empty) {
        return String::new();
    }
    rows.insert(0, titles);
    let when = if network.players.iter().any(|player| player.pivotal.is_some()) {
        " when the vote is close"
    } else {
        ""
    };
    let heading = match network.players.len() {
        ..=PLAYERS_SHOWN => format!("The players, by how near to indifference they are{when}"),
        all => format!(
            "The {PLAYERS_SHOWN} of {all} players who are nearest to indifference{when} (`json` lists all)"
        ),
    };
    format!("{heading}:\n{}", table("lrrrl", &rows))
}

impl Illustrated for Network {
    fn figure_names(&self) -> Vec<&'static str> {
        let graph = Graph { network: Some(self), ..Default::default() };
        those([("network", graph.applies()), ("factors", self.factor_trials.len() > 1)])
    }

    fn chart(&self, name: &str, _: &Progress) -> Result<Option<Chart>> {
        if name == "network" {
            return Ok(Some(Graph { network: Some(self), ..Default::default() }.chart()));
        }
        // Among few players a number of factors may have been tried twice, with edges and without.
        let trials =
            self.factor_trials.iter().sorted_by_key(|own| (own.factors, own.log_loss.to_bits()));
        let trials = trials.map(|own| (own.factors, own.log_loss)).dedup_by(|a, b| a.0 == b.0);
        let fitted = self.players.first().map_or(0, |player| player.ideal_point.len());
        let curves = Curves::of_trials("hidden factors", trials, fitted);
        Ok(Some(Chart::Curves(curves)))
    }
}
