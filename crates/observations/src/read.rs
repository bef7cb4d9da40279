//! From a file or a text to observations.

use std::path::Path;

use strictest_base::{Result, extension, read_text};

use crate::assemble::assemble;
use crate::labels::Vocabulary;
use crate::sources::delimited;
use crate::{Observations, ReadOptions, Sheet, layout, voteview};

impl Observations {
    /// Reads a file, or standard input for `-`.
    pub fn load(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        let path = path.as_ref();
        options.validate()?;
        Self::from_file_text(&read_text(path)?, path, options)
    }

    /// Reads the text of the file at `path`, which names the format and places errors.
    pub fn from_file_text(text: &str, path: &Path, options: &ReadOptions) -> Result<Self> {
        options.validate()?;
        let read = if extension(path) == "ord" || voteview::looks_like_ord(text) {
            voteview::read_ord(text, options).and_then(|table| table.finish(options))
        } else {
            delimited::read(text).and_then(|sheet| Self::interpret(&sheet, Some(path), options))
        };
        read.map(|table| Self { file: Some(path.to_owned()), ..table })
            .map_err(|error| error.in_file(path))
    }

    /// Reads CSV, or text with another separator.
    pub fn from_text(text: &str, options: &ReadOptions) -> Result<Self> {
        Self::from_sheet(&delimited::read(text)?, options)
    }

    pub fn from_sheet(sheet: &Sheet, options: &ReadOptions) -> Result<Self> {
        options.validate()?;
        Self::interpret(sheet, None, options)
    }

    fn interpret(sheet: &Sheet, path: Option<&Path>, options: &ReadOptions) -> Result<Self> {
        let mut notes = Vec::new();
        let body = sheet.body(options.no_header, &mut notes)?;
        let mut table = if options.long.is_empty() && voteview::has_vote_columns(&body) {
            voteview::read_votes(&body, path, options)?
        } else {
            let vocabulary = Vocabulary::new(sheet, &options.missing_labels());
            let is_wide = options.long.is_empty() && !options.players_in_rows;
            let unfolded = if is_wide {
                layout::wide(&body, options)?
            } else if options.players_in_rows {
                layout::players_in_rows(&body, &vocabulary, options, &mut notes)?
            } else {
                layout::long(&body, &vocabulary, options)?
            };
            assemble(
                &body,
                &vocabulary,
                unfolded,
                !is_wide || !options.players.is_empty(),
                &mut notes,
            )?
        };
        table.notes.splice(..0, notes);
        table.finish(options)
    }
}
