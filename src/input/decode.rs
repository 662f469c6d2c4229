//! From the YAML tree to typed keys, finding every slip and not only the first.

use std::borrow::Cow;
use std::marker::PhantomData;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::{Deserialize, DeserializeOwned, Deserializer};
use serde_path_to_error::Segment;
use serde_yaml::Value;

use super::key::Step;
use super::problem::nearest;
use super::{Context, Key, Problem, limits};

/// A part of the scenario that is decoded by itself, so that its slips hide none elsewhere.
#[derive(Debug, Clone)]
pub(super) struct Part<T>(Value, PhantomData<T>);

impl<T> From<Value> for Part<T> {
    fn from(value: Value) -> Self {
        Self(value, PhantomData)
    }
}

/// A part that is not written has no keys.
impl<T> Default for Part<T> {
    fn default() -> Self {
        Value::Null.into()
    }
}

impl<'de, T> Deserialize<'de> for Part<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Value::deserialize(input).map(Self::from)
    }
}

impl<T: JsonSchema> JsonSchema for Part<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<T>()
    }
}

impl<T: DeserializeOwned> Part<T> {
    /// The length of the list at one of its keys, before any work is done on it.
    pub(super) fn items(&self, key: &str) -> usize {
        self.0.get(key).and_then(Value::as_sequence).map_or(0, Vec::len)
    }

    /// The typed keys. Each one that cannot be read is reported and left out, and the rest tried again.
    pub(super) fn decode(self, at: &Key, cx: &mut Context) -> Option<T> {
        let Self(mut value, _) = self;
        while cx.problems.len() <= limits::PROBLEMS {
            let error = match serde_path_to_error::deserialize(&value) {
                Ok(keys) => return Some(keys),
                Err(error) => error,
            };
            let steps = error.path().iter().filter_map(|segment| match segment {
                Segment::Seq { index } => Some(Step::Item(*index)),
                Segment::Map { key } => Some(Step::Field(key.clone())),
                Segment::Enum { .. } | Segment::Unknown => None,
            });
            let mut steps: Vec<Step> = steps.collect();
            let full = |steps: &[Step]| Key([&at.0, steps].concat());
            let (problem, meant) = in_plain_words(&error.inner().to_string());
            cx.report(&full(&steps), problem);
            if let (Some(meant), Some((_, parent))) = (meant, steps.split_last())
                && Key(parent.to_vec()).field(&meant).find_mut(&mut value).is_none()
            {
                cx.dropped.push(full(parent).field(&meant));
            }
            // Taking an item out would renumber the others, so its whole list goes.
            while let Some(Step::Item(_)) = steps.last() {
                steps.pop();
            }
            cx.dropped.push(full(&steps));
            let Step::Field(name) = steps.pop()? else { return None };
            Key(steps).find_mut(&mut value)?.as_mapping_mut()?.shift_remove(name)?;
        }
        None
    }
}

/// Decodes and reads each item of a list, carrying on past those that fail.
pub(super) fn each<K: DeserializeOwned, T>(
    parts: Vec<Part<K>>,
    at: &Key,
    cx: &mut Context,
    mut read: impl FnMut(K, &Key, &mut Context) -> Option<T>,
) -> Option<Vec<T>> {
    all(parts, at, cx, |part, at, cx| read(part.decode(at, cx)?, at, cx))
}

/// Reads each item of a list, carrying on past those that fail.
pub(super) fn all<K, T>(
    items: impl IntoIterator<Item = K>,
    at: &Key,
    cx: &mut Context,
    mut read: impl FnMut(K, &Key, &mut Context) -> Option<T>,
) -> Option<Vec<T>> {
    let items: Vec<K> = items.into_iter().collect();
    cx.limit(at, items.len(), limits::ITEMS, "items")?;
    let read = items.into_iter().enumerate().map(|(index, item)| {
        (cx.problems.len() <= limits::PROBLEMS).then(|| read(item, &at.item(index), cx))?
    });
    read.collect::<Vec<_>>().into_iter().collect()
}

/// Reads a key that may be left out, in which case it gives `Some(None)`.
pub(super) fn optional<K, T>(
    written: Option<K>,
    read: impl FnOnce(K) -> Option<T>,
) -> Option<Option<T>> {
    match written {
        Some(written) => read(written).map(Some),
        None => Some(None),
    }
}

/// Serde's message in the words of a scenario, and the key that an unknown one was meant to be.
fn in_plain_words(message: &str) -> (Problem, Option<String>) {
    let quoted: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
    let problem = match (message.split(" `").next(), quoted.as_slice()) {
        (Some("unknown field"), [name, known @ ..]) => {
            return (Problem::unknown("key", name, known), nearest(name, known).map(str::to_owned));
        }
        (Some("unknown variant"), [name, known @ ..]) => Problem::unknown("choice", name, known),
        (Some("missing field"), [name]) => Problem::new(format!("the key {name:?} is missing")),
        _ => {
            let mismatch = ["invalid type: ", "invalid value: "]
                .iter()
                .find_map(|start| message.strip_prefix(start)?.rsplit_once(", expected "));
            let Some((found, wanted)) = mismatch else { return (Problem::new(message), None) };
            let kind = if found.starts_with("string ") { "the text " } else { "" };
            let found: String = plain(found).chars().take(80).collect();
            Problem::new(format!("expected {}, but found {kind}{found}", plain(wanted)))
        }
    };
    (problem, None)
}

fn plain(term: &str) -> &str {
    match term {
        "u8" | "u16" | "u32" | "u64" | "usize" => "a whole number of 0 or more",
        "f64" => "a number",
        "a boolean" => "true or false",
        "a string" => "text",
        "sequence" | "a sequence" => "a list",
        "unit value" => "nothing",
        "map" | "a map" => "a map of keys",
        _ if term.starts_with("struct ") => "a map of keys",
        _ => (["string ", "integer ", "floating point ", "boolean "].iter())
            .find_map(|kind| term.strip_prefix(kind))
            .map_or(term, |value| value.trim_matches('`')),
    }
}
