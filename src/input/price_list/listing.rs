//! What every format of price list is read into.

use std::path::Path;

use itertools::Itertools;
use serde_yaml::{Mapping, Value};

use crate::input::{Problem, limits};

/// One offer as a list gives it.
#[derive(Debug, Clone)]
pub(super) struct Listing {
    /// The first of its rows.
    pub line: usize,
    /// How many rows it was made from.
    pub rows: usize,
    /// The keys that would write it in a scenario.
    pub keys: Mapping,
    pub is_marketplace: bool,
    /// Why it cannot be used, if its format already shows that.
    pub fault: Option<String>,
}

impl Listing {
    pub fn new(line: usize) -> Self {
        Self { line, rows: 1, keys: Mapping::new(), is_marketplace: false, fault: None }
    }

    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.keys.insert(key.into(), value.into());
    }

    pub fn text(&self, key: &str) -> &str {
        self.keys.get(key).and_then(Value::as_str).unwrap_or_default()
    }
}

/// What a file holds, before any filter.
#[derive(Debug, Clone, Default)]
pub(super) struct Contents {
    pub listings: Vec<Listing>,
    /// Whether it is a table of quotes, in which a unit may have been mistaken.
    pub is_quotes: bool,
    /// The headings of columns that mean nothing here.
    pub unread_columns: Vec<String>,
}

/// A name for an offer that has none, from the parts that tell it apart.
pub(super) fn name_from(parts: &[&str]) -> String {
    let is_gap = |c: char| !c.is_alphanumeric() && !"._-".contains(c);
    let words = parts.iter().flat_map(|part| part.split(is_gap)).filter(|word| !word.is_empty());
    words.map(str::to_lowercase).join("-")
}

/// Refuses a table that has run past the limit on rows.
pub(super) fn check_length(line: usize, path: &Path) -> Result<(), Problem> {
    if line > limits::PRICE_ROWS {
        let cause = format!("the price list passes the limit of {} rows", limits::PRICE_ROWS);
        return Err(Problem::new(cause).in_file(path));
    }
    Ok(())
}
