//! Opening files as text, and fingerprinting them.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::{Problem, limits};
use crate::units::Bytes;

/// A file that a scenario was read from.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct InputFile {
    /// Its name as the scenario writes it.
    pub name: String,
    /// Where it was opened.
    #[serde(skip)]
    pub path: PathBuf,
    /// The SHA-256 of its bytes, in hexadecimal.
    pub sha256: String,
}

impl InputFile {
    pub(super) fn new(name: String, path: PathBuf, mut bytes: impl BufRead) -> io::Result<Self> {
        let mut hash = Sha256::new();
        while let chunk @ [_, ..] = bytes.fill_buf()? {
            hash.update(chunk);
            let length = chunk.len();
            bytes.consume(length);
        }
        let sha256 = hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect();
        Ok(Self { name, path, sha256 })
    }
}

/// The problem that an I/O error on a file amounts to.
pub(super) fn unreadable(path: &Path, error: impl std::fmt::Display) -> Problem {
    Problem::new(format!("cannot read {}: {error}", path.display()))
}

fn too_large(path: &Path, limit: u64) -> Problem {
    let limit = Bytes(limit as f64);
    Problem::new(format!("the file is larger than the limit of {limit}")).in_file(path)
}

/// Opens a regular file of at most `limit` bytes.
pub(super) fn open(path: &Path, limit: u64) -> Result<BufReader<File>, Problem> {
    let metadata = path.metadata().map_err(|error| unreadable(path, error))?;
    if !metadata.is_file() {
        return Err(unreadable(path, "it is not a regular file"));
    }
    if metadata.len() > limit {
        return Err(too_large(path, limit));
    }
    let file = File::open(path).map_err(|error| unreadable(path, error))?;
    Ok(BufReader::with_capacity(1 << 16, file))
}

/// Streams a file of any size as UTF-8, with no byte-order mark.
pub(super) fn open_text(path: &Path) -> Result<impl BufRead + use<>, Problem> {
    let file = open(path, limits::TABLE_BYTES)?;
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file);
    Ok(BufReader::with_capacity(1 << 16, text))
}

/// Reads the whole of a small file, which may be a pipe.
pub(super) fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>, Problem> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
        .map_err(|error| unreadable(path, error))?;
    if bytes.len() as u64 > limit {
        return Err(too_large(path, limit));
    }
    Ok(bytes)
}

/// A document's text. One pasted from a page often has no-break spaces, which YAML takes for letters.
pub(super) fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.replace('\u{a0}', " ")
}

/// Reads the whole of a small text file, such as YAML or JSON.
pub(super) fn read_text(path: &Path) -> Result<String, Problem> {
    read_bytes(path, limits::DOCUMENT_BYTES).map(|bytes| decode(&bytes))
}
