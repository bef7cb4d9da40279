//! Which texts are the same label.

use std::cmp::Ordering;

use rustc_hash::FxHashMap;
use strictest_base::spreadsheet::FORMULA_STARTS;
pub(crate) use strictest_base::spreadsheet::number;

use crate::sheet::{Sheet, TextId};

/// Trims a cell, and removes the apostrophe that keeps a would-be formula text.
pub(crate) fn tidy(text: &str) -> &str {
    let text = text.trim_matches(|c: char| {
        c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '\u{1a}')
    });
    text.strip_prefix('\'').filter(|rest| rest.starts_with(FORMULA_STARTS)).unwrap_or(text)
}

/// Whether a comma could as well mark thousands, as in `1,000`.
pub(crate) fn has_ambiguous_comma(text: &str) -> bool {
    text.split_once(',').is_some_and(|(whole, rest)| {
        rest.len() == 3 && !whole.trim_start_matches('-').starts_with('0')
    })
}

/// Equal for labels that differ only in case, in spaces, or in how a number is spelled.
pub(crate) fn label_key(text: &str) -> String {
    let squeezed: String =
        text.chars().filter(|c| !c.is_whitespace()).flat_map(char::to_lowercase).collect();
    match number(&squeezed) {
        // Longer numbers would merge with their neighbours.
        Some(value) if value.abs() < 1e15 && !has_ambiguous_comma(&squeezed) => {
            (value + 0.0).to_string()
        }
        _ => squeezed,
    }
}

/// A label, as its position in a [`Vocabulary`].
pub(crate) type LabelId = u32;

/// The labels of a sheet's texts.
pub(crate) struct Vocabulary {
    of_text: Vec<LabelId>,
    pub keys: Vec<String>,
    missing: Vec<bool>,
}

impl Vocabulary {
    pub fn new(sheet: &Sheet, missing: &[&str]) -> Self {
        let (mut keys, mut ids) = (Vec::new(), FxHashMap::default());
        let mut id_of = |text: &String| {
            *ids.entry(label_key(text)).or_insert_with_key(|key| {
                keys.push(key.clone());
                (keys.len() - 1) as LabelId
            })
        };
        let of_text = sheet.texts.iter().map(&mut id_of).collect();
        let missing: Vec<_> = missing.iter().map(|label| label_key(label)).collect();
        let missing = keys.iter().map(|key| key.is_empty() || missing.contains(key)).collect();
        Self { of_text, keys, missing }
    }

    /// The label of a name, to which the list of missing values does not apply.
    pub fn identity(&self, text: TextId) -> LabelId {
        self.of_text[text as usize]
    }

    pub fn label(&self, text: TextId) -> Option<LabelId> {
        Some(self.identity(text)).filter(|&label| !self.missing[label as usize])
    }

    /// Numbers by value, then words alphabetically.
    pub fn order(&self, a: LabelId, b: LabelId) -> Ordering {
        let (a, b) = (&self.keys[a as usize], &self.keys[b as usize]);
        let value = |key| number(key).unwrap_or(f64::INFINITY);
        value(a).total_cmp(&value(b)).then_with(|| a.cmp(b))
    }
}
