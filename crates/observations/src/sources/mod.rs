//! File formats, each read into a [`crate::Sheet`].

pub(crate) mod delimited;
pub(crate) mod parquet;
pub(crate) mod workbook;
