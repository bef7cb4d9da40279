//! Names as Gambit can read them. The true ones travel in an `.nfg` file's comment.

use itertools::Itertools;
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use strictest_base::make_distinct;

use crate::{Game, Player};

const COMMENT_START: &str = "strictest names: ";
const ESCAPED: &AsciiSet = &CONTROLS.add(b'%').add(b'"').add(b'\\');

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Names {
    pub title: String,
    pub players: Vec<Player>,
}

impl Names {
    pub fn of(game: &Game) -> Self {
        Self { title: game.title.clone().unwrap_or_default(), players: game.players().to_vec() }
    }

    pub fn for_gambit(&self) -> Self {
        let names = labels(self.players.iter().map(|player| &player.name));
        let players = names.into_iter().zip(&self.players);
        let players =
            players.map(|(name, player)| Player { name, actions: labels(&player.actions) });
        Self { title: plain(&self.title), players: players.collect() }
    }

    pub fn need_changes(&self) -> bool {
        self.for_gambit() != *self
    }

    pub fn to_comment(&self) -> String {
        if !self.need_changes() {
            return String::new();
        }
        let json = serde_json::json!(self).to_string();
        format!("{COMMENT_START}{}", utf8_percent_encode(&json, ESCAPED))
    }

    /// The names in the comment, unless these have been edited since it was written.
    pub fn restored(self, comment: &str) -> Self {
        let json =
            comment.strip_prefix(COMMENT_START).map(|rest| percent_decode_str(rest).collect_vec());
        let kept = json.and_then(|json| serde_json::from_slice::<Self>(&json).ok());
        kept.filter(|kept| kept.for_gambit() == self).unwrap_or(self)
    }
}

/// Gambit reads ASCII alone, and a backslash as itself except before a quote, another or the end.
fn plain(text: &str) -> String {
    let text = deunicode::deunicode(text);
    let pairs = text.chars().chain(['"']).tuple_windows();
    pairs.map(|pair| if matches!(pair, ('\\', '\\' | '"')) { '/' } else { pair.0 }).collect()
}

/// It refuses a label with control characters, or with spaces at its ends or side by side.
fn labels<'l>(labels: impl IntoIterator<Item = &'l String>) -> Vec<String> {
    let label = |label: &String| {
        let ascii = deunicode::deunicode(label);
        let words = ascii.split(|letter: char| !letter.is_ascii_graphic());
        let words = words.filter(|word| !word.is_empty()).join(" ");
        if words.is_empty() { "?".into() } else { plain(&words) }
    };
    let mut labels = labels.into_iter().map(label).collect_vec();
    make_distinct(&mut labels);
    labels
}
