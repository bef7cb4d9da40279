//! A plan as people write it, in which a list stands for each of its values in turn.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use serde::Deserialize;
use xxhash_rust::xxh3::xxh3_128;

use super::cell::{prepare, swept};
use super::plan::{
    Described, FigurePlan, MAX_CELLS, Plan, Seeds, SubjectOrigin, SweepSubject, combine,
};
use crate::base::{foreign_message, read_bytes, read_text};
use crate::call::{Entry, Keyword, Map, Settings, Value};
use crate::game::formats::{Format, MatrixKind};
use crate::game::generate::GenerateOptions;
use crate::observations::ReadOptions;
use crate::operations::find;
use crate::{Error, Game, Result};

/// The most subjects, and the most choices of settings.
const MOST_VARIANTS: usize = 100_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenPlan {
    operation: String,
    games: Several,
    settings: Option<Several>,
    seeds: Option<Seeds>,
    figure: Option<FigurePlan>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a table, or a list of tables or names")]
enum Several {
    Many(Vec<Value>),
    One(Value),
}

impl Plan {
    /// Reads a TOML file. The paths in it start from its folder.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let folder = path.parent().unwrap_or(path);
        Self::from_toml(&read_text(path)?, folder).map_err(|error| match error {
            // A fault in a file is bad input, even where the same flag would be bad usage.
            Error::Usage(cause) => Error::input(cause).in_file(path),
            error => error.in_file(path),
        })
    }

    pub fn from_toml(text: &str, folder: &Path) -> Result<Self> {
        let written = toml::from_str(text).map_err(|error: toml::de::Error| {
            let rest = error.span().and_then(|span| text.get(span.start..));
            Error::input(foreign_message(error.message())).at_slice(text, rest.unwrap_or_default())
        })?;
        Self::resolve(written, folder)
    }

    /// Takes what a TOML plan holds.
    pub fn from_value(plan: Value, folder: &Path) -> Result<Self> {
        Self::resolve(
            serde_json::from_value(plan).map_err(|error| Error::input(foreign_message(error)))?,
            folder,
        )
    }

    fn resolve(
        WrittenPlan { operation, games, settings, seeds, figure }: WrittenPlan,
        folder: &Path,
    ) -> Result<Self> {
        let subjects =
            games.variants("games", subject_keywords, |name| Some(vec![("game".into(), name)]))?;
        let kinds = subjects.iter().map(|subject| subject.contains_key("data")).unique();
        let entries: Vec<_> = kinds.map(|has_data| swept(&operation, has_data)).try_collect()?;
        let keywords = entries.iter().flat_map(|entry| entry.keywords()).cloned().collect_vec();
        let settings = settings.unwrap_or(Several::One(Map::new().into()));
        let choices = settings.variants("settings", |_| Ok(&keywords), |_| None)?;
        let seeds = match seeds.unwrap_or(Seeds::Count(1)) {
            Seeds::Listed(seeds) => Seeds::Listed(seeds.into_iter().unique().collect()),
            count => count,
        };
        match subjects.len().saturating_mul(choices.len()).saturating_mul(seeds.len()) {
            0 => return Err(Error::input("the plan has no cell, as one of its lists is empty")),
            1..=MAX_CELLS => {}
            _ => return Err(Error::input(format!("a plan is limited to {MAX_CELLS} cells"))),
        }
        for (entry, choice) in entries.iter().cartesian_product(&choices) {
            prepare(entry, Settings::new(choice.clone()))?;
        }
        let mut files = Files { folder, digests: BTreeMap::new() };
        let subjects: Vec<_> =
            subjects.into_iter().map(|entry| files.subject(entry)).try_collect()?;
        let named = xxh3_128(operation.as_bytes());
        let choices: Vec<_> = choices
            .into_iter()
            .map(|choice| files.describe(choice, &keywords, named))
            .try_collect()?;
        Ok(Self { version: crate::VERSION.into(), operation, subjects, choices, seeds, figure })
    }
}

impl Several {
    /// Every combination that the tables stand for, in order and without repeats.
    fn variants<'a>(
        self,
        what: &str,
        keywords: impl Fn(&[String]) -> Result<&'a [Keyword]>,
        of_name: impl Fn(Value) -> Option<Vec<(String, Value)>>,
    ) -> Result<Vec<Map>> {
        let entries = match self {
            Self::Many(entries) => entries,
            Self::One(entry) => vec![entry],
        };
        let mut variants = Vec::new();
        for entry in entries {
            let fields = match entry {
                Value::Object(table) => Some(table.into_iter().collect()),
                name => of_name(name),
            };
            let fields = fields.ok_or_else(|| Error::input(format!("{what} must be tables")))?;
            let fields = fields.into_iter().map(|(name, value)| (name.replace('-', "_"), value));
            let (names, values): (Vec<_>, Vec<_>) = fields.unzip();
            if names.iter().any(|name| name == "seed") {
                return Err(Error::input(
                    "seed cannot be set for a cell: the plan's seeds give it",
                ));
            }
            let keywords = keywords(&names)?;
            let is_list =
                |name: &String| keywords.iter().any(|known| known.name == *name && known.is_list);
            let axes = names
                .iter()
                .zip(values)
                .map(|(name, value)| axis(value, is_list(name)))
                .collect_vec();
            let count = axes.iter().fold(1usize, |count, axis| count.saturating_mul(axis.len()));
            if count > MOST_VARIANTS - variants.len() {
                return Err(Error::input(format!(
                    "the {what} have more than the limit of {MOST_VARIANTS} combinations"
                )));
            }
            let combinations = axes.into_iter().multi_cartesian_product();
            variants.extend(combinations.map(|values| names.iter().cloned().zip(values).collect()));
        }
        Ok(variants.into_iter().unique().collect())
    }
}

/// The settings of an entry of `games` that has these names: those of reading data, or of a family.
fn subject_keywords(names: &[String]) -> Result<&'static [Keyword]> {
    let is_data = names.iter().any(|name| name == "data");
    find(if is_data { "observations" } else { "generate" }).map(Entry::keywords)
}

/// A setting whose one value is a list is varied by a list of lists.
fn axis(value: Value, is_list: bool) -> Vec<Value> {
    match value {
        Value::Array(values) if !is_list || values.iter().any(Value::is_array) => values,
        one => vec![one],
    }
}

struct Files<'a> {
    folder: &'a Path,
    digests: BTreeMap<PathBuf, u128>,
}

impl Files<'_> {
    fn path(&self, name: &str) -> Result<PathBuf> {
        Ok(std::path::absolute(self.folder.join(name))?)
    }

    fn digest(&mut self, path: &Path) -> Result<u128> {
        if !self.digests.contains_key(path) {
            self.digests.insert(path.to_owned(), xxh3_128(&read_bytes(path)?));
        }
        Ok(self.digests[path])
    }

    /// A file counts by its contents, so that an edit makes new cells and a move does not.
    fn describe(&mut self, shown: Map, keywords: &[Keyword], context: u128) -> Result<Described> {
        let (mut resolved, mut identity) = (shown.clone(), shown.clone());
        for Keyword { name: setting, .. } in keywords.iter().filter(|known| known.names_file) {
            let name = shown.get(setting).and_then(Value::as_str);
            if let Some(name) = name.filter(|&name| !["uniform", "random"].contains(&name)) {
                let path = self.path(name)?;
                if setting == "game" && crate::game::classic(name).is_some() && !path.is_file() {
                    continue;
                }
                identity[setting] = self.digest(&path)?.to_string().into();
                resolved[setting] = path.to_string_lossy().into();
            }
        }
        identity.sort_keys();
        let digest = combine([context, xxh3_128(Value::from(identity).to_string().as_bytes())]);
        Ok(Described { shown, resolved, digest })
    }

    fn subject(&mut self, mut entry: Map) -> Result<SweepSubject> {
        let name = entry.shift_remove("name");
        let (label, origin, mut parameters) =
            match (entry.shift_remove("game"), entry.shift_remove("data"), entry.get("family")) {
                (Some(game), None, None) => self.game(game, entry)?,
                (None, Some(Value::String(name)), None) => self.data(name, entry)?,
                (None, None, Some(Value::String(family))) => {
                    let (family, parameters) =
                        (family.clone(), self.describe(entry, find("generate")?.keywords(), 0)?);
                    Settings::new(parameters.resolved.clone()).only::<GenerateOptions>()?;
                    (family, SubjectOrigin::Family, parameters)
                }
                _ => {
                    return Err(Error::input(
                        "each of the games needs one of game, family and data",
                    ));
                }
            };
        parameters.shown.shift_remove("family");
        let name = name.as_ref().and_then(Value::as_str).map_or(label, str::to_owned);
        Ok(SweepSubject { name, origin, parameters })
    }

    fn game(&mut self, game: Value, rest: Map) -> Result<(String, SubjectOrigin, Described)> {
        if let Some(name) = rest.keys().next() {
            return Err(Error::input(format!("{name} does not apply to a given game")));
        }
        let (name, game) = match game {
            Value::String(name) => {
                let path = self.path(&name)?;
                let built_in = crate::game::classic(&name).filter(|_| !path.is_file());
                if path.is_file() && Format::of_path(&path).is_none() {
                    // A table that no setting could read is refused now, not in each cell.
                    let one_sided =
                        || Game::load_with(&path, Some(MatrixKind::ZeroSum), None, &mut Vec::new());
                    Game::load(&path).or_else(|error| one_sided().or(Err(error)))?;
                    let digest = self.digest(&path)?;
                    return Ok((
                        name,
                        SubjectOrigin::GameTable(path),
                        self.describe(rest, &[], digest)?,
                    ));
                }
                (name, built_in.map_or_else(|| Game::load(path), Ok)?)
            }
            inline => {
                let game = Format::Json.read(&inline.to_string())?;
                (game.title.clone().unwrap_or_else(|| "game".into()), game)
            }
        };
        let json = Format::Json.text(&game)?;
        let parameters = self.describe(rest, &[], xxh3_128(json.as_bytes()))?;
        Ok((name, SubjectOrigin::Game { json, parsed: Arc::new(game).into() }, parameters))
    }

    fn data(&mut self, name: String, reading: Map) -> Result<(String, SubjectOrigin, Described)> {
        let (path, mut parameters) =
            (self.path(&name)?, self.describe(reading, find("observations")?.keywords(), 0)?);
        let files =
            Settings::new(parameters.resolved.clone()).only::<ReadOptions>()?.files_read(&path);
        for file in files.iter().filter(|&file| *file == path || file.is_file()) {
            parameters.digest = combine([parameters.digest, self.digest(file)?]);
        }
        Ok((name, SubjectOrigin::Data { path, read: Default::default() }, parameters))
    }
}
