//! File formats, each read into a [`crate::Sheet`].

pub(crate) mod delimited;
