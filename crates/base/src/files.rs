//! Reading input within a size limit, and writing output whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

use crate::{Error, Result};

/// The largest input, after decompression.
pub const MAX_FILE_BYTES: u64 = 1 << 30;

/// The lower-case extension that names a file's format, looking past `.gz`.
pub fn extension(path: &Path) -> String {
    let named = if is_gzip(path) { Path::new(path.file_stem().unwrap_or_default()) } else { path };
    named.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn is_gzip(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}

/// Reads a file, or standard input for `-`. A name that ends in `.gz` is decompressed.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let too_large =
        || Error::input(format!("is larger than the limit of {} GiB", MAX_FILE_BYTES >> 30));
    let read = || {
        let mut bytes = Vec::new();
        let source: Box<dyn Read> = if path == Path::new("-") {
            Box::new(io::stdin())
        } else {
            let file = File::open(path)?;
            let size = file.metadata()?.len();
            if size > MAX_FILE_BYTES {
                return Err(too_large());
            }
            bytes.reserve(size as usize);
            if is_gzip(path) {
                Box::new(flate2::read::MultiGzDecoder::new(file))
            } else {
                Box::new(file)
            }
        };
        source.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > MAX_FILE_BYTES { Err(too_large()) } else { Ok(bytes) }
    };
    read().map_err(|error| error.in_file(path))
}

/// Turns bytes into text, in whichever encoding they are.
pub fn decode(bytes: &[u8]) -> String {
    let encoding =
        encoding_rs::Encoding::for_label(csv_nose::detect_encoding(bytes).name.as_bytes());
    encoding.unwrap_or(encoding_rs::UTF_8).decode(bytes).0.into_owned()
}

pub fn read_text(path: &Path) -> Result<String> {
    Ok(decode(&read_bytes(path)?))
}

/// Writes a file beside `path` and renames it into place, so that a fault or a kill never leaves
/// half a file. `-` is standard output, and a name that ends in `.gz` is compressed.
pub fn write_atomically<T>(
    path: &Path,
    write: impl FnOnce(&mut (dyn Write + Send)) -> Result<T>,
) -> Result<T> {
    if path == Path::new("-") {
        return write_through(io::stdout(), false, write);
    }
    let replace = || {
        let existing = fs::metadata(path).ok();
        // A pipe or a device must be written to, not replaced.
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            return write_through(File::create(path)?, is_gzip(path), write);
        }
        let target =
            if existing.is_some() { path.canonicalize()? } else { std::path::absolute(path)? };
        // On Linux the draft has no name until it is whole, so a kill leaves nothing behind.
        let mut draft = atomic_write_file::AtomicWriteFile::open(target)?;
        let value = write_through(&mut draft, is_gzip(path), write)?;
        draft.commit()?;
        Ok(value)
    };
    replace().map_err(
        |error| if matches!(error, Error::Io { .. }) { error.in_file(path) } else { error },
    )
}

/// Refuses an output that has no folder, or would replace an input. Call it before the work.
pub fn check_output(output: &Path, input: &Path) -> Result<()> {
    if let Some(folder) = output.parent().filter(|&folder| folder != "" && !folder.is_dir()) {
        return Err(Error::input(format!("there is no folder {folder:?}")).in_file(output));
    }
    if output
        .canonicalize()
        .is_ok_and(|output| input.canonicalize().is_ok_and(|input| input == output))
    {
        return Err(
            Error::input("is also an input; choose another name for the output").in_file(output)
        );
    }
    Ok(())
}

fn write_through<T>(
    sink: impl Write + Send,
    compress: bool,
    write: impl FnOnce(&mut (dyn Write + Send)) -> Result<T>,
) -> Result<T> {
    if compress {
        let mut encoder = flate2::write::GzEncoder::new(sink, flate2::Compression::default());
        let value = write_buffered(&mut encoder, write)?;
        encoder.finish()?;
        Ok(value)
    } else {
        write_buffered(sink, write)
    }
}

fn write_buffered<T>(
    sink: impl Write + Send,
    write: impl FnOnce(&mut (dyn Write + Send)) -> Result<T>,
) -> Result<T> {
    let mut buffered = BufWriter::with_capacity(1 << 16, sink);
    let value = write(&mut buffered)?;
    buffered.flush()?;
    Ok(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_leaves_the_old_file_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("game.json");
        fs::write(&path, "good").unwrap();
        let failed: Result<()> = write_atomically(&path, |out| {
            out.write_all(&[b'x'; 1 << 20])?;
            Err(Error::Cancelled)
        });
        assert!(failed.is_err());
        assert_eq!(read_text(&path).unwrap(), "good");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn gzip_goes_by_the_name() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("votes.CSV.gz");
        write_atomically(&path, |out| Ok(out.write_all("José".as_bytes())?)).unwrap();
        assert_eq!(fs::read(&path).unwrap()[..2], [0x1f, 0x8b]);
        assert_eq!(read_text(&path).unwrap(), "José");
        assert_eq!(extension(&path), "csv");
    }

    #[test]
    fn common_encodings_give_the_same_text() {
        let text = "Müller,José\nyea,nay\n";
        let utf16: Vec<u8> =
            format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(decode(&utf16), text);
        assert_eq!(decode(format!("\u{feff}{text}").as_bytes()), text);
        assert_eq!(decode(&encoding_rs::WINDOWS_1252.encode(text).0), text);
    }
}
