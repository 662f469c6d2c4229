//! What the readers of JSON share.

use std::io::BufRead;
use std::path::Path;

use serde_json::Value;

use super::Problem;
use super::file::{open_text, unreadable};

/// Whether a file that may be either holds JSON and not a table.
pub(super) fn is_json(path: &Path) -> Result<bool, Problem> {
    let is_named = |json| path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case(json));
    let mut text = open_text(path)?;
    let start = text.fill_buf().map_err(|error| unreadable(path, error))?.trim_ascii_start();
    Ok(is_named("json") || is_named("jsonl") || matches!(start, [b'{' | b'[', ..]))
}

/// Python writes infinities and NaN as bare words, though JSON has no such numbers.
pub(super) fn strict(text: &str) -> String {
    text.replace("-Infinity", "null").replace("Infinity", "null").replace("NaN", "null")
}

/// A JSON number, which may be written as text.
pub(super) fn number(value: &Value) -> Option<f64> {
    let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
    number.filter(|number| number.is_finite())
}
