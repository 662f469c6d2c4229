//! The `<<` key, which may merge maps that have merges of their own.

use serde_yaml::{Mapping, Value};

use super::MERGE;
use crate::input::Key;

/// The tree with each `<<` replaced by what it brings. Written keys win, then earlier merges.
pub(in crate::input) fn merged(value: &Value) -> Value {
    match value {
        Value::Sequence(items) => items.iter().map(merged).collect(),
        Value::Mapping(written) => {
            let own = written.iter().filter(|(key, _)| *key != MERGE);
            let mut map: Mapping = own.map(|(key, value)| (key.clone(), merged(value))).collect();
            for (_, source) in merge_sources(value) {
                let Value::Mapping(source) = merged(source) else { continue };
                for (key, value) in source {
                    map.entry(key).or_insert(value);
                }
            }
            map.into()
        }
        scalar => scalar.clone(),
    }
}

/// The maps that a map merges, each with the steps to it.
pub(super) fn merge_sources(map: &Value) -> Vec<(Key, &Value)> {
    let at = Key::default().field(MERGE);
    match map.get(MERGE) {
        Some(Value::Sequence(maps)) => {
            maps.iter().enumerate().map(|(index, map)| (at.item(index), map)).collect()
        }
        other => other.map(|map| (at, map)).into_iter().collect(),
    }
}
