//! From a key back to its line.

use std::fmt;

use itertools::Itertools;
use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_yaml::Value;

use super::merge::merge_sources;
use super::{KeyText, refusal};
use crate::input::key::{Key, Step};

/// The line of a key in the text that `tree` was parsed from, or else of its nearest parent.
pub(in crate::input) fn line_of(text: &str, tree: &Value, key: &Key) -> Option<usize> {
    let steps = as_written(tree, &key.0);
    let stop = (!steps.is_empty()).then_some(Walk(&steps))?;
    let error = stop.deserialize(serde_yaml::Deserializer::from_str(text)).err()?;
    Some(error.location()?.line())
}

/// As much of a path as the tree has, through any merge that brings a key.
fn as_written(tree: &Value, steps: &[Step]) -> Vec<Step> {
    let Some((step, rest)) = steps.split_first() else { return Vec::new() };
    if let Some(child) = step.within(tree) {
        return [step.clone()].into_iter().chain(as_written(child, rest)).collect();
    }
    let through = merge_sources(tree).into_iter().find_map(|(Key(to_source), source)| {
        let inside = as_written(source, steps);
        (!inside.is_empty()).then(|| to_source.into_iter().chain(inside).collect_vec())
    });
    through.unwrap_or_default()
}

/// Follows steps through the text and fails at their end, because only errors carry a line.
struct Walk<'a>(&'a [Step]);

impl<'de> DeserializeSeed<'de> for Walk<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        input.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Walk<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("the end of the walk")
    }

    fn visit_seq<S: SeqAccess<'de>>(self, mut list: S) -> Result<(), S::Error> {
        let [Step::Item(index), rest @ ..] = self.0 else { return Err(refusal("")) };
        for _ in 0..*index {
            list.next_element::<IgnoredAny>()?;
        }
        list.next_element_seed(Walk(rest)).map(drop)
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<(), M::Error> {
        let [Step::Field(wanted), rest @ ..] = self.0 else { return Err(refusal("")) };
        let is_end = |key: &str| (key == wanted && rest.is_empty()).then(String::new);
        while let Some(key) = map.next_key_seed(KeyText(is_end))? {
            if key == *wanted {
                return map.next_value_seed(Walk(rest));
            }
            map.next_value::<IgnoredAny>()?;
        }
        Ok(())
    }
}
