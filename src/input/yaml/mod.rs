//! YAML text to a plain tree of bounded size.

mod hazards;
mod lines;
mod merge;

use std::cell::Cell;
use std::fmt;

pub(super) use lines::line_of;
pub(super) use merge::merged;
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_yaml::{Mapping, Value};

use super::{Problem, limits};

const MERGE: &str = "<<";

/// The tree as written: aliases are expanded, merges are not, and every key is text.
pub(super) fn parse(text: &str) -> Result<Value, Problem> {
    hazards::refuse_deep_brackets(text)?;
    hazards::refuse_redefined_anchors(text)?;
    let left = Cell::new(limits::VALUES);
    let tree = Tree { left: &left, depth: 0 };
    tree.deserialize(serde_yaml::Deserializer::from_str(text)).map_err(|error| {
        let line = error.location().map(|location| location.line());
        let problem =
            syntax_problem(&error.to_string(), line.and_then(|n| text.lines().nth(n - 1)));
        line.into_iter().fold(problem, Problem::on_line)
    })
}

fn syntax_problem(message: &str, line: Option<&str>) -> Problem {
    if let Some((_, ours)) = message.split_once(OURS) {
        return Problem::new(ours.rsplit_once(" at line ").map_or(ours, |(cause, _)| cause));
    }
    if message.contains("repetition limit") {
        return Problem::new(too_many_values());
    }
    let help = if message.contains("more than one document") {
        "one scenario a file, with no second ---"
    } else if message.contains("unknown anchor") {
        "defining the anchor (&name) above its use"
    } else if line.is_some_and(|line| line.contains('\t')) {
        "spaces, not tabs, to indent"
    } else {
        "checking the indentation, brackets and quotes here and on the line above"
    };
    Problem::new(format!("the text is not valid YAML: {message}")).help(help)
}

/// Marks our own messages among the parser's.
const OURS: &str = "\0";

fn refusal<E: de::Error>(cause: impl fmt::Display) -> E {
    E::custom(format!("{OURS}{cause}"))
}

fn too_many_values() -> String {
    format!("the text passes the limit of {} values, with its aliases expanded", limits::VALUES)
}

fn too_deep() -> String {
    format!("values are nested deeper than the limit of {} levels", limits::NESTING)
}

/// Builds a value, counting it against the limits.
#[derive(Clone, Copy)]
struct Tree<'a> {
    left: &'a Cell<usize>,
    depth: usize,
}

impl Tree<'_> {
    fn spend<E: de::Error>(self, values: usize) -> Result<(), E> {
        let left = self.left.get().checked_sub(values).ok_or_else(|| refusal(too_many_values()))?;
        self.left.set(left);
        Ok(())
    }

    fn inside<E: de::Error>(self) -> Result<Self, E> {
        let depth = self.depth + 1;
        if depth > limits::NESTING { Err(refusal(too_deep())) } else { Ok(Self { depth, ..self }) }
    }
}

impl<'de> DeserializeSeed<'de> for Tree<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<Value, D::Error> {
        self.spend(1)?;
        input.deserialize_any(self)
    }
}

macro_rules! scalars {
    ($($method:ident($($value:ident: $kind:ty)?) => $built:expr;)*) => {$(
        fn $method<E: de::Error>(self $(, $value: $kind)?) -> Result<Value, E> {
            Ok($built)
        }
    )*};
}

impl<'de> Visitor<'de> for Tree<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a plain value, with no !tag")
    }

    scalars! {
        visit_unit() => Value::Null;
        visit_none() => Value::Null;
        visit_bool(flag: bool) => flag.into();
        visit_i64(number: i64) => number.into();
        visit_u64(number: u64) => number.into();
        visit_i128(number: i128) => (number as f64).into();
        visit_u128(number: u128) => (number as f64).into();
        visit_f64(number: f64) => number.into();
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Value, E> {
        self.spend(text.len() / 64)?;
        Ok(text.into())
    }

    fn visit_seq<S: SeqAccess<'de>>(self, mut list: S) -> Result<Value, S::Error> {
        let item = self.inside()?;
        std::iter::from_fn(|| list.next_element_seed(item).transpose()).collect()
    }

    fn visit_map<M: MapAccess<'de>>(self, mut entries: M) -> Result<Value, M::Error> {
        let (inside, mut map) = (self.inside()?, Mapping::new());
        let repeats = |map: &Mapping, key: &str| {
            map.contains_key(key).then(|| format!("the key {key:?} is written twice; keep one"))
        };
        while let Some(key) = entries.next_key_seed(KeyText(|key: &str| repeats(&map, key)))? {
            self.spend(key.len() / 64)?;
            let value = entries.next_value_seed(inside)?;
            if value.is_null() && key.starts_with(|c: char| c.is_ascii_digit()) {
                return Err(refusal(format!(
                    "inside {{ }} a comma ends the value, which cuts off {key:?}; \
                     write the number with a decimal point and no commas"
                )));
            }
            let maps = value.as_sequence().map_or(std::slice::from_ref(&value), Vec::as_slice);
            if key == MERGE && !maps.iter().all(Value::is_mapping) {
                return Err(refusal("<< merges a map or a list of maps, such as <<: *defaults"));
            }
            map.insert(key.into(), value);
        }
        Ok(map.into())
    }
}

/// Reads a key as text. If the function objects to it, fails there, which gives the key's line.
struct KeyText<F>(F);

impl<'de, F: FnOnce(&str) -> Option<String>> DeserializeSeed<'de> for KeyText<F> {
    type Value = String;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<String, D::Error> {
        input.deserialize_str(self)
    }
}

impl<F: FnOnce(&str) -> Option<String>> Visitor<'_> for KeyText<F> {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_str<E: de::Error>(self, key: &str) -> Result<String, E> {
        self.0(key).map_or_else(|| Ok(key.to_owned()), |objection| Err(refusal(objection)))
    }
}
