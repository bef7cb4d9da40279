//! Which texts are the same label.

use std::cmp::Ordering;

use rustc_hash::FxHashMap;
pub(crate) use strictest_base::spreadsheet::{has_ambiguous_comma, label_key, number, tidy};

use crate::sheet::{Sheet, TextId};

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
