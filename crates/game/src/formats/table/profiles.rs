//! A table with a row for each profile, and two columns for each player: its action and its payoff.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use strictest_base::spreadsheet::label_key;
use strictest_base::{Error, MAX_ACTIONS, Result, make_distinct};

use super::numbers::{Numbers, is_number};
use super::{Cell, Row};
use crate::formats::check_listed_players;
use crate::{Action, Game, Payoff, Player, next_profile, table_size};

/// Words that mark a column of payoffs, and words that say nothing of whose a column is.
const PAYOFF_WORDS: [&str; 9] =
    ["payoff", "payoffs", "utility", "reward", "profit", "score", "pay", "u", "pi"];
const FILLER_WORDS: [&str; 8] = ["action", "strategy", "choice", "move", "player", "of", "to", "s"];

const NO_GAME: &str = "is not a game: expected a JSON game file, an .nfg or .gam file, a payoff \
    table with cells such as `3,1`, or a table with each player's action and payoff in each row";

pub(super) struct Profiles {
    first_line: usize,
    last_column: Option<usize>,
    /// Each player's name, and the columns of its action and its payoff.
    players: Vec<(String, usize, usize)>,
    /// Whether the header says which columns hold payoffs.
    pub is_marked: bool,
}

/// The runs of letters and of digits, in lower case.
fn words(title: &str) -> Vec<String> {
    let mut after_lower = false;
    let spaced = title.chars().flat_map(|c| {
        let hump = std::mem::replace(&mut after_lower, c.is_lowercase()) && c.is_uppercase();
        hump.then_some(' ').into_iter().chain(c.to_lowercase())
    });
    let runs = spaced.chunk_by(|c| (c.is_alphabetic(), c.is_numeric()));
    let words = runs.into_iter().filter(|(kind, _)| kind.0 || kind.1);
    words.map(|(_, run)| run.collect()).collect()
}

fn is_payoff_title(cell: &&Cell) -> bool {
    words(&cell.text).iter().any(|word| PAYOFF_WORDS.contains(&word.as_str()))
}

/// What is left of a column's title to say whose it is.
fn owner(cell: &Cell) -> Vec<String> {
    let is_filler = |word: &str| PAYOFF_WORDS.contains(&word) || FILLER_WORDS.contains(&word);
    words(&cell.text).into_iter().filter(|word| !is_filler(word)).collect()
}

/// Where each payoff's title names one other column, any further columns are ids or notes.
fn without_notes(titles: &[Cell]) -> Vec<&Cell> {
    let (payoffs, others): (Vec<_>, Vec<_>) = titles.iter().partition(is_payoff_title);
    let owners: FxHashSet<_> = payoffs.iter().map(|title| owner(title)).collect();
    let named = others.into_iter().filter(|title| owners.contains(&owner(title))).collect_vec();
    if named.len() == payoffs.len() && named.len() > 1 {
        [named, payoffs].concat()
    } else {
        titles.iter().collect()
    }
}

impl Profiles {
    pub fn find(head: &[Row]) -> Result<Self> {
        // Titles above the table are shorter than its rows, of which there may be few.
        let width = head.iter().map(Row::last_column).counts().into_iter();
        let width = width.max_by_key(|&(last, count)| (last > Some(0), count, last));
        let start = head.iter().position(|row| Some(row.last_column()) >= width.map(|w| w.0));
        let [first, body @ ..] = &head[start.ok_or_else(|| Error::input(NO_GAME))?..] else {
            return Err(Error::input(NO_GAME));
        };
        check_listed_players(first.cells.len() / 2).map_err(|error| error.at_line(first.line))?;
        let titles = without_notes(&first.cells);
        let count = titles.len() / 2;
        let is_marked =
            titles.iter().copied().filter(is_payoff_title).count() == count && count > 0;
        let is_numeric = |title: &&Cell| {
            let cells = body.iter().flat_map(|row| &row.cells);
            cells.filter(|cell| cell.column == title.column).all(|cell| is_number(&cell.text))
        };
        let (mut payoffs, mut actions): (Vec<_>, Vec<_>) = match is_marked {
            true => titles.iter().copied().partition(is_payoff_title),
            false => titles.iter().copied().partition(is_numeric),
        };
        if !is_marked && (count < 2 || payoffs.is_empty()) {
            return Err(Error::input(NO_GAME));
        }
        if titles.len() % 2 == 1 {
            return Err(first.error(format!(
                "has {} columns, but needs two for each player: its action and its payoff",
                titles.len()
            )));
        }
        if payoffs.len() != count {
            (actions, payoffs) = (titles[..count].to_vec(), titles[count..].to_vec());
        }
        let has_header = is_marked || !payoffs.iter().all(|title| is_number(&title.text));
        if has_header {
            match_by_name(&actions, &mut payoffs);
        }
        let name = |(title, number): (&&Cell, usize)| match has_header {
            true => title.text.clone(),
            false => format!("Player {number}"),
        };
        let mut names = actions.iter().zip(1..).map(name).collect_vec();
        make_distinct(&mut names);
        let players = itertools::izip!(names, actions, payoffs);
        Ok(Self {
            first_line: first.line + usize::from(has_header),
            last_column: first.last_column(),
            players: players.map(|(name, own, paid)| (name, own.column, paid.column)).collect(),
            is_marked,
        })
    }

    pub fn read(self, rows: impl Iterator<Item = Result<Row>>) -> Result<Game> {
        let count = self.players.len();
        let mut labels = vec![FxHashMap::<String, Action>::default(); count];
        let (mut lines, mut profiles) = (Vec::new(), Vec::new());
        let mut payoffs: Vec<Payoff> = Vec::new();
        let mut numbers = Numbers::default();
        for row in rows.filter_ok(|row| row.line >= self.first_line) {
            let row = row?;
            let cell = |column: usize, what: &str, name: &str| {
                let found = row.cells.binary_search_by_key(&column, |cell| cell.column);
                found.map(|at| &row.cells[at]).map_err(|_| {
                    Error::input(format!("the {what} of {name:?} is missing"))
                        .at(row.line, column + 1)
                })
            };
            for ((name, own, paid), known) in self.players.iter().zip(&mut labels) {
                let (label, next) = (&cell(*own, "action", name)?.text, known.len() as Action);
                let action = known.get(label).copied();
                profiles
                    .push(action.unwrap_or_else(|| *known.entry(label.clone()).or_insert(next)));
                if known.len() > MAX_ACTIONS {
                    return Err(
                        row.error(format!("{name:?} is past the limit of {MAX_ACTIONS} actions"))
                    );
                }
                let payoff = cell(*paid, "payoff", name)?;
                payoffs.push(numbers.parse(&payoff.text, row.place(payoff))?);
            }
            if row.last_column() > self.last_column {
                return Err(row.error("has more cells than the table has columns"));
            }
            lines.push(row.line);
            table_size([lines.len(), count]).map_err(|error| error.at_line(row.line))?;
        }
        numbers.finish()?;
        let player = |((name, ..), known): ((String, usize, usize), FxHashMap<String, Action>)| {
            Player::new(
                name,
                known.into_iter().sorted_by_key(|&(_, at)| at).map(|(label, _)| label),
            )
        };
        let mut players = self.players.into_iter().zip(labels).map(player).collect_vec();
        if table_size(players.iter().map(|own| own.actions.len())).ok() != Some(lines.len()) {
            merge_spellings(&mut players, &mut profiles);
        }
        let order = order_of_rows(&players, &profiles, &lines)?;
        let array =
            |player: usize| order.iter().map(|row| payoffs[row * count + player].clone()).collect();
        Game::normal_form(players, (0..count).map(array).collect())
    }
}

/// Moves each payoff column that names a player to that player. The rest keep their order.
fn match_by_name(actions: &[&Cell], payoffs: &mut Vec<&Cell>) {
    let mut open = payoffs.iter().map(|&cell| (owner(cell), cell)).collect_vec();
    let mut claim = |title: &&Cell| {
        let wanted = owner(title);
        let at = open.iter().position(|(owner, _)| *owner == wanted && !wanted.is_empty())?;
        Some(open.remove(at).1)
    };
    let claimed = actions.iter().map(&mut claim).collect_vec();
    let mut rest = open.into_iter().map(|(_, cell)| cell);
    *payoffs = claimed.into_iter().filter_map(|cell| cell.or_else(|| rest.next())).collect();
}

/// Makes one action of labels that differ only in case, spaces or the spelling of a number.
fn merge_spellings(players: &mut [Player], profiles: &mut [Action]) {
    let count = players.len();
    for (at, player) in players.iter_mut().enumerate() {
        let (mut by_key, mut kept) = (FxHashMap::default(), Vec::new());
        let merge = |label: &String| {
            *by_key.entry(label_key(label)).or_insert_with(|| {
                kept.push(label.clone());
                kept.len() as Action - 1
            })
        };
        let merged = player.actions.iter().map(merge).collect_vec();
        let column = profiles.iter_mut().skip(at).step_by(count);
        column.for_each(|action| *action = merged[usize::from(*action)]);
        player.actions = kept;
    }
}

/// The rows in the order of their profiles, each of which must have exactly one.
fn order_of_rows(players: &[Player], profiles: &[Action], lines: &[usize]) -> Result<Vec<usize>> {
    if lines.is_empty() {
        return Err(Error::input("has a header, but no rows"));
    }
    let profile = |row: usize| &profiles[row * players.len()..][..players.len()];
    let spelled = |profile: &[Action]| {
        players.iter().zip(profile).map(|(own, &at)| &own.actions[usize::from(at)]).join(", ")
    };
    let order = (0..lines.len()).sorted_by_key(|&row| profile(row)).collect_vec();
    if let Some((&first, &again)) =
        order.iter().tuple_windows().find(|&(&a, &b)| profile(a) == profile(b))
    {
        let cause = format!("({}) is on line {} already", spelled(profile(first)), lines[first]);
        return Err(Error::input(cause).at_line(lines[again]));
    }
    let sizes = players.iter().map(|player| player.actions.len()).collect_vec();
    let (mut expected, mut more) = (vec![0; players.len()], true);
    for &row in &order {
        if profile(row) != expected {
            break;
        }
        more = next_profile(&mut expected, &sizes);
    }
    if more {
        let cause = format!("the table ends with no row for ({})", spelled(&expected));
        return Err(Error::input(cause).at_line(lines[lines.len() - 1]));
    }
    Ok(order)
}
