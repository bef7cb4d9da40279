//! The counts of parts that were met before.

use rustc_hash::FxHashMap;

use super::counts::Counts;
use crate::fingerprint::Fingerprint;

/// Just under a doubling of the hash table, which then takes 68 MB.
pub const MAX_REMEMBERED: usize = 900_000;

pub type CountCache = FxHashMap<Fingerprint, Counts>;

/// The counts of parts: a thread's own, and those that all threads may read.
pub struct CountCaches<'s> {
    pub own: CountCache,
    pub shared: Option<&'s CountCache>,
}

impl CountCaches<'_> {
    #[inline]
    pub fn get(&self, fingerprint: &Fingerprint) -> Option<&Counts> {
        self.own.get(fingerprint).or_else(|| self.shared?.get(fingerprint))
    }
}

pub fn remember(cache: &mut CountCache, fingerprint: Fingerprint, counts: &Counts) {
    if cache.len() >= MAX_REMEMBERED {
        cache.clear();
    }
    cache.insert(fingerprint, counts.clone());
}
