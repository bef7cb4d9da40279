//! Errors as ordinary Python exceptions.

use pyo3::exceptions::{PyKeyboardInterrupt, PyValueError};
use pyo3::prelude::*;
use strictest::Error;

pub type Outcome<T> = Result<T, Raised>;

pub struct Raised(PyErr);

impl From<Error> for Raised {
    fn from(error: Error) -> Self {
        Self(match &error {
            Error::Io { source, .. } => {
                std::io::Error::new(source.kind(), error.to_string()).into()
            }
            Error::Cancelled => PyKeyboardInterrupt::new_err(()),
            _ => PyValueError::new_err(with_keywords(&error.to_string())),
        })
    }
}

impl From<PyErr> for Raised {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<Raised> for PyErr {
    fn from(Raised(error): Raised) -> Self {
        error
    }
}

/// Spells a flag such as `--step-power` as its keyword.
fn with_keywords(message: &str) -> String {
    let word = |word: &str| match word.strip_prefix("--") {
        Some(flag) if flag.starts_with(char::is_alphabetic) => flag.replace('-', "_"),
        _ => word.to_owned(),
    };
    message.split_inclusive(' ').map(word).collect()
}
