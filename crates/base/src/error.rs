//! The one error type, which names the place and the cause.

use std::fmt;
use std::path::{Path, PathBuf};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Input that cannot be used, or is past a limit.
    #[error("{place}{cause}")]
    Input { place: Place, cause: String },
    /// Options that are out of range or contradict each other.
    #[error("{0}")]
    Usage(String),
    #[error("{place}{source}")]
    Io { place: Place, source: std::io::Error },
    #[error("cancelled")]
    Cancelled,
}

/// Where in the input something is. Lines and columns count from 1.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Place {
    pub file: Option<PathBuf>,
    pub line: Option<usize>,
    pub column: Option<usize>,
}

impl Error {
    pub fn input(cause: impl fmt::Display) -> Self {
        Self::Input { place: Place::default(), cause: cause.to_string() }
    }

    pub fn usage(cause: impl fmt::Display) -> Self {
        Self::Usage(cause.to_string())
    }

    /// Names the file, unless one is named already.
    pub fn in_file(self, path: impl AsRef<Path>) -> Self {
        self.placed(|place| {
            place.file.get_or_insert_with(|| path.as_ref().to_owned());
        })
    }

    pub fn at_line(self, line: usize) -> Self {
        self.placed(|place| place.line = Some(line))
    }

    pub fn at(self, line: usize, column: usize) -> Self {
        self.placed(|place| (place.line, place.column) = (Some(line), Some(column)))
    }

    /// Places the error where `part`, a slice of `text`, begins.
    pub fn at_slice(self, text: &str, part: &str) -> Self {
        let offset = part.as_ptr().addr().wrapping_sub(text.as_ptr().addr());
        let Some(before) = text.get(..offset) else { return self };
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        self.at(before.matches('\n').count() + 1, before[line_start..].chars().count() + 1)
    }

    fn placed(mut self, change: impl FnOnce(&mut Place)) -> Self {
        if let Self::Input { place, .. } | Self::Io { place, .. } = &mut self {
            change(place);
        }
        self
    }
}

impl From<std::io::Error> for Error {
    fn from(source: std::io::Error) -> Self {
        Self::Io { place: Place::default(), source }
    }
}

/// Ends in ": " unless it is empty, so that it can lead a message.
impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [
            self.file.as_ref().map(|file| file.display().to_string()),
            self.line.map(|line| format!("line {line}")),
            self.column.map(|column| format!("column {column}")),
        ];
        let parts: Vec<_> = parts.into_iter().flatten().collect();
        if parts.is_empty() { Ok(()) } else { write!(f, "{}: ", parts.join(", ")) }
    }
}
