//! A plan's cells: every subject, under every choice of settings, with every seed.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use crate::call::{Map, Value};
use crate::observations::Observations;
use crate::{Error, Game, Result};

pub const MAX_CELLS: usize = 10_000_000;

/// Seeds are kept this short so that a spreadsheet shows them whole.
const SEED_BITS: u32 = 48;

/// It holds its games, so that it can be sent to a machine without their files.
#[derive(Debug, Serialize, Deserialize)]
pub struct Plan {
    pub(super) version: String,
    pub(super) operation: String,
    pub(super) subjects: Vec<SweepSubject>,
    pub(super) choices: Vec<Described>,
    pub(super) seeds: Seeds,
    pub figure: Option<FigurePlan>,
}

/// The mean of the column `y` against the column `x`, with a series for each value of those in `by`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FigurePlan {
    pub x: String,
    pub y: String,
    #[serde(default)]
    pub by: Vec<String>,
    /// What to call `y` on its axis.
    pub label: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct SweepSubject {
    pub name: String,
    pub origin: SubjectOrigin,
    /// A family's options, or those for reading data.
    pub parameters: Described,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum SubjectOrigin {
    Game {
        json: String,
        #[serde(skip)]
        parsed: OnceLock<Arc<Game>>,
    },
    /// A game whose reading depends on the cell's settings, or that JSON would not hold whole.
    GameTable(PathBuf),
    Family,
    Data {
        path: PathBuf,
        #[serde(skip)]
        read: OnceLock<Arc<Observations>>,
    },
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Described {
    /// As written, for the table.
    pub shown: Map,
    /// With the full paths of files.
    pub resolved: Map,
    /// Stands for all that bears on a result, the contents of files included.
    pub digest: u128,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged, expecting = "a number of seeds, or a list of them")]
pub(super) enum Seeds {
    Count(usize),
    Listed(Vec<u32>),
}

pub(super) struct SweepCell<'a> {
    pub subject: &'a SweepSubject,
    pub choice: &'a Described,
    pub seed: u64,
    digest: u128,
}

impl Plan {
    pub fn cell_count(&self) -> usize {
        self.subjects.len().saturating_mul(self.choices.len()).saturating_mul(self.seeds.len())
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a plan has only text for keys")
    }

    /// Reads what [`Plan::to_json`] wrote, in the same release.
    pub fn from_json(text: &str) -> Result<Self> {
        let plan: Self = serde_json::from_str(text).map_err(Error::input)?;
        if plan.version != crate::VERSION {
            let (sent, own) = (&plan.version, crate::VERSION);
            return Err(Error::input(format!(
                "the plan is from strictest {sent}, but this is {own}"
            )));
        }
        Ok(plan)
    }

    /// Seeds vary fastest, and subjects slowest.
    pub(super) fn cell(&self, position: usize) -> SweepCell<'_> {
        let (rest, seed) = (position / self.seeds.len(), position % self.seeds.len());
        let subject = &self.subjects[rest / self.choices.len()];
        let choice = &self.choices[rest % self.choices.len()];
        let seed = match &self.seeds {
            Seeds::Count(_) => seed as u64,
            Seeds::Listed(seeds) => seeds[seed].into(),
        };
        let parts = [subject.parameters.digest, choice.digest, seed.into()];
        SweepCell { subject, choice, seed, digest: combine(parts) }
    }
}

impl SweepSubject {
    pub fn is_data(&self) -> bool {
        matches!(self.origin, SubjectOrigin::Data { .. })
    }
}

impl Seeds {
    pub fn len(&self) -> usize {
        match self {
            Self::Count(count) => *count,
            Self::Listed(seeds) => seeds.len(),
        }
    }
}

impl SweepCell<'_> {
    /// What its result is stored under. Another release may give other numbers, so it has other keys.
    pub fn key(&self) -> String {
        format!("{:032x}", combine([self.digest, xxh3_128(crate::VERSION.as_bytes())]))
    }

    /// The seed of its own random choices, which nothing else in the plan affects.
    pub fn own_seed(&self) -> u64 {
        self.digest as u64 >> (u64::BITS - SEED_BITS)
    }
}

pub(super) fn combine(digests: impl IntoIterator<Item = u128>) -> u128 {
    xxh3_128(&digests.into_iter().flat_map(u128::to_le_bytes).collect::<Vec<_>>())
}

pub(super) fn seeded(settings: &Map, seed: u64) -> impl Iterator<Item = (String, Value)> {
    settings.clone().into_iter().chain([("seed".into(), seed.into())])
}
