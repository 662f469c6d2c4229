//! Names that users give, and names that they look up.

use std::ops::Deref;
use std::str::FromStr;
use std::sync::Arc;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::de::{Deserialize, Deserializer, Error};
use serde_yaml::Value;
use strum::VariantNames;

use super::key::scalar_text;
use super::{Problem, limits};
use crate::catalog::{Accelerator, Catalog};

/// Text on one line, which may be written as a number.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord, JsonSchema)]
#[schemars(inline, description = "")]
pub(super) struct Name(pub(super) String);

impl Name {
    /// The text trimmed, with spaces for the control characters that would spoil a table or chart.
    pub(super) fn new(text: &str) -> Result<Self, Problem> {
        let is_control = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
        let name = text.replace(is_control, " ").trim().to_owned();
        match name.chars().count() {
            0 => Err(Problem::new("a name cannot be empty")),
            1..=limits::NAME => Ok(Self(name)),
            _ => Err(Problem::new(format!("a name has a limit of {} characters", limits::NAME))),
        }
    }
}

impl Deref for Name {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let text = scalar_text(&Value::deserialize(input)?);
        let text = text.ok_or_else(|| D::Error::custom("expected a name, as text"))?;
        Self::new(&text).map_err(D::Error::custom)
    }
}

/// One of a fixed set of words, in any letter case.
#[derive(Debug, Clone, Copy)]
pub(super) struct Choice<T>(pub(super) T);

impl<'de, T: FromStr + VariantNames> Deserialize<'de> for Choice<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let word = Name::deserialize(input)?;
        word.parse().map(Self).map_err(|_| D::Error::unknown_variant(&word, T::VARIANTS))
    }
}

impl<T: VariantNames> JsonSchema for Choice<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> std::borrow::Cow<'static, str> {
        T::VARIANTS.join("-or-").into()
    }

    // Other cases and spellings are read too, so the words are offered and not enforced.
    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "anyOf": [{ "enum": T::VARIANTS }, { "type": "string" }] })
    }
}

/// Whether two names are the same but for letter case.
pub(super) fn same(one: &str, other: &str) -> bool {
    one.chars().flat_map(char::to_lowercase).eq(other.chars().flat_map(char::to_lowercase))
}

/// The names that the items of a list go by, to be looked up in any letter case.
pub(super) struct Index {
    what: &'static str,
    /// By the name in lower case: its first spelling, and the places of the items that have it.
    entries: IndexMap<String, (String, Vec<usize>)>,
}

impl Index {
    /// Indexes each item's name. An empty one stands for none.
    pub(super) fn new<'a>(what: &'static str, names: impl Iterator<Item = &'a str>) -> Self {
        let mut entries: IndexMap<_, (_, Vec<_>)> = IndexMap::new();
        for (place, name) in names.enumerate().filter(|(_, name)| !name.is_empty()) {
            entries
                .entry(name.to_lowercase())
                .or_insert((name.to_owned(), Vec::new()))
                .1
                .push(place);
        }
        Self { what, entries }
    }

    fn entry(&self, name: &str) -> Result<&(String, Vec<usize>), Problem> {
        let known = self.entries.values().map(|(spelling, _)| spelling);
        self.entries
            .get(&name.to_lowercase())
            .ok_or_else(|| Problem::unknown(self.what, name, known))
    }

    /// The name as the list spells it.
    pub(super) fn spelling(&self, name: &str) -> Result<String, Problem> {
        Ok(self.entry(name)?.0.clone())
    }

    /// The places of the items with this name.
    pub(super) fn places(&self, name: &str) -> Result<&[usize], Problem> {
        Ok(&self.entry(name)?.1)
    }

    /// The place of the first item with this name.
    pub(super) fn place(&self, name: &str) -> Result<usize, Problem> {
        Ok(self.places(name)?[0])
    }
}

/// The chip with this name or alias.
pub(crate) fn chip(name: &str, catalog: &Catalog) -> Result<Arc<Accelerator>, Problem> {
    let chip = catalog.accelerator(name).cloned();
    chip.ok_or_else(|| {
        let chips = catalog.accelerators.iter();
        let spellings = chips.flat_map(|chip| [&chip.name].into_iter().chain(&chip.aliases));
        Problem::unknown("chip", name, catalog.accelerator_names()).or_alias(name, spellings)
    })
}

/// The vendor with this name.
pub(super) fn vendor(name: &str, catalog: &Catalog) -> Result<String, Problem> {
    let vendors = catalog.accelerators.iter().map(|chip| chip.vendor.as_str());
    Index::new("vendor", vendors).spelling(name)
}
