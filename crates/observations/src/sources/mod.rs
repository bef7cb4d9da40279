//! File formats, each read into a [`crate::Sheet`].

pub(crate) mod delimited;
pub(crate) mod parquet;
mod parquet_dictionary;
pub(crate) mod workbook;
