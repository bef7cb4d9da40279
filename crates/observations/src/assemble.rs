//! Turns columns of text into players, actions and covariates.

use std::cmp::Reverse;

use itertools::Itertools;
use strictest_base::{Action, Error, Result, quoted_list};

use crate::labels::{LabelId, Vocabulary, has_ambiguous_comma, number};
use crate::layout::{Column, Unfolded};
use crate::not_players::{Summary, reasons};
use crate::sheet::Body;
use crate::{Covariate, CovariateValues, MAX_OBSERVED_ACTIONS, Observations, ObservedPlayer};

/// `all_are_players` says that the columns were named as players, so none is taken for an id.
pub(crate) fn assemble(
    body: &Body,
    vocabulary: &Vocabulary,
    Unfolded { candidates, covariates }: Unfolded,
    all_are_players: bool,
    notes: &mut Vec<String>,
) -> Result<Observations> {
    let spellings = spellings(body, vocabulary, candidates.iter().chain(&covariates));
    let mut scratch = vec![None; vocabulary.keys.len()];
    let mut columns = candidates
        .iter()
        .map(|column| (column, distinct_labels(column, vocabulary, &mut scratch)))
        .collect_vec();
    if !all_are_players {
        let filled = |column: &Column| {
            column.cells.iter().filter(|&&cell| vocabulary.label(cell).is_some()).count()
        };
        let summaries = columns.iter().map(|(column, labels)| Summary {
            name: &column.name,
            labels,
            filled: filled(column),
        });
        let mut reasons = reasons(&summaries.collect_vec(), vocabulary)?.into_iter();
        columns.retain(|(column, _)| {
            let reason = reasons.next().flatten();
            notes.extend(
                reason.map(|reason| {
                    format!("left out column {:?}, which holds {reason}", column.name)
                }),
            );
            reason.is_none()
        });
    }
    columns.retain(|(column, labels)| !(labels.is_empty() && column.name.starts_with("Unnamed:")));
    let rows = columns.first().map_or(0, |(column, _)| column.cells.len());
    if rows == 0 {
        return Err(Error::input(
            "has no column of actions; if a player was taken for an id, name the players with --players",
        ));
    }

    let mut cells = vec![None; rows * columns.len()];
    let mut players = Vec::new();
    for (position, (column, labels)) in columns.iter().enumerate() {
        if labels.len() > MAX_OBSERVED_ACTIONS {
            let (name, count) = (&column.name, labels.len());
            return Err(Error::input(format!(
                "{name:?} has {count} different labels, but the limit is {MAX_OBSERVED_ACTIONS} actions; if it is no player, leave it out with --skip"
            )));
        }
        let mut player = ObservedPlayer::new(
            &column.name,
            labels.iter().map(|&label| spellings[label as usize].to_owned()).collect(),
        );
        labels.iter().zip(0..).for_each(|(&label, action)| scratch[label as usize] = Some(action));
        for (row, &cell) in column.cells.iter().enumerate() {
            let Some(action) = vocabulary.label(cell).and_then(|label| scratch[label as usize])
            else {
                continue;
            };
            cells[row * columns.len() + position] = Some(action as Action);
            player.first_lines[action].get_or_insert_with(|| column.line(body, row));
        }
        if let Some(action) = player.actions.iter().position(|label| label.contains('\n')) {
            let error = Error::input(format!(
                "an action of {:?} runs over several lines; is a quotation mark left open?",
                player.name
            ));
            return Err(player.first_lines[action].into_iter().fold(error, Error::at_line));
        }
        players.push(player);
    }
    scratch.fill(None);
    let covariate = |column| covariate(column, body, vocabulary, &spellings, &mut scratch);
    Observations::new(players, cells)?
        .with_covariates(covariates.iter().map(covariate).try_collect()?)
}

/// Each label's commonest spelling; of equally common ones, the shortest and then lower case.
fn spellings<'a, 'c>(
    body: &Body<'a>,
    vocabulary: &Vocabulary,
    columns: impl Iterator<Item = &'c Column>,
) -> Vec<&'a str> {
    let texts = &body.sheet.texts;
    let mut uses = vec![0usize; texts.len()];
    columns.flat_map(|column| &column.cells).for_each(|&cell| uses[cell as usize] += 1);
    let mut best = vec![(0, Reverse(0), ""); vocabulary.keys.len()];
    for ((text, uses), id) in texts.iter().zip(uses).zip(0..) {
        // Among numbers the shortest spelling wins, so that 1.0 is shown as 1.
        let weight = if number(text).is_some() { uses.min(1) } else { uses };
        let best = &mut best[vocabulary.identity(id) as usize];
        *best = (*best).max((weight, Reverse(text.len()), text));
    }
    best.into_iter().map(|(_, _, text)| text).collect()
}

/// The column's labels in order. `seen` is all `None` before and after.
fn distinct_labels(
    column: &Column,
    vocabulary: &Vocabulary,
    seen: &mut [Option<usize>],
) -> Vec<LabelId> {
    let labels = column.cells.iter().filter_map(|&cell| vocabulary.label(cell));
    let mut distinct =
        labels.filter(|&label| seen[label as usize].replace(0).is_none()).collect_vec();
    distinct.iter().for_each(|&label| seen[label as usize] = None);
    if distinct.len() <= MAX_OBSERVED_ACTIONS {
        distinct.sort_by(|&a, &b| vocabulary.order(a, b));
    }
    distinct
}

fn covariate(
    column: &Column,
    body: &Body,
    vocabulary: &Vocabulary,
    spellings: &[&str],
    scratch: &mut [Option<usize>],
) -> Result<Covariate> {
    let name = column.name.clone();
    let labels = distinct_labels(column, vocabulary, scratch);
    let cells = || column.cells.iter().map(|&cell| vocabulary.label(cell));
    let spelled = |label: LabelId| spellings[label as usize];
    let refuse = |label: LabelId, cause: &str| {
        let row = cells().position(|cell| cell == Some(label)).unwrap_or(0);
        Error::input(format!("the covariate {name:?} holds {:?}, {cause}", spelled(label)))
            .at_line(column.line(body, row))
    };
    let (numbers, words): (Vec<_>, Vec<_>) =
        labels.iter().partition(|&&label| number(spelled(label)).is_some());
    let values = if words.is_empty() {
        let commas = numbers.iter().filter(|&&label| spelled(label).contains(',')).collect_vec();
        if !commas.is_empty() && commas.iter().all(|&&label| has_ambiguous_comma(spelled(label))) {
            return Err(refuse(
                *commas[0],
                "whose comma may mark decimals or thousands; write it with a point, or with no comma",
            ));
        }
        CovariateValues::Numeric(cells().map(|label| number(spelled(label?))).collect())
    } else if numbers.len() > 4 * words.len() {
        return Err(refuse(words[0], "among numbers; if that means missing, list it in --missing"));
    } else if labels.len() > MAX_OBSERVED_ACTIONS {
        let examples = quoted_list(labels.iter().map(|&label| spelled(label)));
        return Err(Error::input(format!(
            "the covariate {name:?} has more than the limit of {MAX_OBSERVED_ACTIONS} levels ({examples}); leave it out with --skip"
        )));
    } else {
        let values =
            cells().map(|cell| labels.iter().position(|&label| Some(label) == cell)).collect();
        CovariateValues::Categorical {
            levels: labels.iter().map(|&label| spelled(label).to_owned()).collect(),
            values,
        }
    };
    Ok(Covariate { name, values })
}
