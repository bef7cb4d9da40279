//! Snapshots written to a file as they come.

use std::io;
use std::path::Path;

use strictest_base::{Result, write_atomically};

use super::Observer;

pub(super) fn write<T>(
    path: &Path,
    columns: &[String],
    simulate: impl FnOnce(Observer) -> Result<T>,
) -> Result<T> {
    write_atomically(path, |sink| {
        let mut writer = csv::Writer::from_writer(sink);
        let header = ["run", "round"].into_iter().chain(columns.iter().map(String::as_str));
        writer.write_record(header).map_err(io::Error::from)?;
        let value = simulate(&mut |snapshot| {
            let row = (snapshot.run, snapshot.round, snapshot.values);
            Ok(writer.serialize(row).map_err(io::Error::from)?)
        })?;
        writer.flush()?;
        Ok(value)
    })
}
