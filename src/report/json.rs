//! What every JSON document shares.

use std::io::{self, Write};

use serde::Serialize;

use crate::units::Seconds;

/// Raised when a key is removed or changes its meaning, and not when one is added.
const SCHEMA_VERSION: u32 = 1;

#[derive(Serialize)]
struct Envelope<'a, T> {
    schema_version: u32,
    #[serde(flatten)]
    body: &'a T,
}

/// Streams a struct or map as one JSON document, with `schema_version` as its first key.
pub fn write_json(mut out: impl Write, body: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut out, &Envelope { schema_version: SCHEMA_VERSION, body })?;
    writeln!(out)
}

/// For the keys that end in `_ms`.
pub(super) fn milliseconds(time: Seconds) -> f64 {
    time.0 * 1e3
}
