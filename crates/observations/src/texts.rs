//! Each distinct text once, so that a cell is a number.

use std::ops::Deref;

use rustc_hash::FxHashMap;

use crate::labels::tidy;

pub(crate) type TextId = u32;

pub(crate) const EMPTY: TextId = 0;

const RECENT_BITS: u32 = 8;

#[derive(Clone, Debug)]
pub(crate) struct Texts {
    list: Vec<String>,
    ids: FxHashMap<String, TextId>,
    /// Short texts that were seen lately, packed into numbers. Most cells are found here.
    recent: Box<[(u64, TextId); 1 << RECENT_BITS]>,
}

impl Default for Texts {
    fn default() -> Self {
        Self {
            list: vec![String::new()],
            ids: FxHashMap::from_iter([(String::new(), EMPTY)]),
            recent: Box::new([(0, EMPTY); _]),
        }
    }
}

impl Texts {
    /// The id of the text without its padding.
    #[inline]
    pub fn intern(&mut self, text: &str) -> TextId {
        if text.len() >= 8 {
            return self.look_up(text);
        }
        let packed =
            text.bytes().fold(text.len() as u64, |packed, byte| packed << 8 | u64::from(byte));
        let slot = (packed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - RECENT_BITS)) as usize;
        if self.recent[slot].0 != packed {
            self.recent[slot] = (packed, self.look_up(text));
        }
        self.recent[slot].1
    }

    fn look_up(&mut self, text: &str) -> TextId {
        if let Some(&id) = self.ids.get(text) {
            return id;
        }
        let tidied = tidy(text);
        let id = if tidied == text {
            self.list.push(text.to_owned());
            (self.list.len() - 1) as TextId
        } else {
            self.look_up(tidied)
        };
        self.ids.insert(text.to_owned(), id);
        id
    }
}

impl Deref for Texts {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.list
    }
}
