//! YAML text to a plain tree of bounded size, and from a key back to its line.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::fmt;

use itertools::Itertools;
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_yaml::{Mapping, Value};

use super::key::{Key, Step};
use super::{Problem, limits};

const MERGE: &str = "<<";

/// The tree as written: aliases are expanded, merges are not, and every key is text.
pub(super) fn parse(text: &str) -> Result<Value, Problem> {
    refuse_deep_brackets(text)?;
    refuse_redefined_anchors(text)?;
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

/// The lines without their comments, numbered from 1.
fn code_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = (1..).zip(text.lines()).filter(|(_, line)| !line.starts_with('#'));
    lines.map(|(number, line)| (number, line.split_once(" #").map_or(line, |(code, _)| code)))
}

/// The parser takes quadratic time over deep brackets, before it reports anything.
fn refuse_deep_brackets(text: &str) -> Result<(), Problem> {
    let mut depth = 0_usize;
    for (number, line) in code_lines(text) {
        // Inside quotes, with the depth at which they opened, below which nothing in them closes.
        let mut quoted = None;
        for (before, byte) in b" ".iter().copied().chain(line.bytes()).tuple_windows() {
            match (byte, quoted) {
                (b'"' | b'\'', None) if !before.is_ascii_alphanumeric() => {
                    quoted = Some((byte, depth))
                }
                (_, Some((quote, _))) if byte == quote => quoted = None,
                (b'[' | b'{', _) => depth += 1,
                (b']' | b'}', _) if depth > quoted.map_or(0, |(_, floor)| floor) => depth -= 1,
                _ => {}
            }
            // Brackets that text leaves open are counted too, so leave them plenty of room.
            if depth > 32 * limits::NESTING {
                return Err(Problem::new(too_deep()).on_line(number));
            }
        }
    }
    Ok(())
}

/// Once an anchor is redefined, the parser gives its aliases the value of the next anchor.
fn refuse_redefined_anchors(text: &str) -> Result<(), Problem> {
    let marked = |mark: char| {
        code_lines(text).flat_map(move |(number, line)| {
            let words = line.split([' ', '[', ']', '{', '}', ',']);
            words.filter_map(move |word| Some((number, word.strip_prefix(mark)?)))
        })
    };
    let used: BTreeSet<&str> = marked('*').map(|(_, name)| name).collect();
    let anchors = marked('&').filter(|(_, name)| !name.is_empty() && used.contains(name));
    match anchors.duplicates_by(|(_, name)| *name).next() {
        None => Ok(()),
        Some((number, name)) => Err(Problem::new(format!("the anchor &{name} is defined twice"))
            .on_line(number)
            .help("another name for one of them")),
    }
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

/// The tree with each `<<` replaced by what it brings. Written keys win, then earlier merges.
pub(super) fn merged(value: &Value) -> Value {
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
fn merge_sources(map: &Value) -> Vec<(Key, &Value)> {
    let at = Key::default().field(MERGE);
    match map.get(MERGE) {
        Some(Value::Sequence(maps)) => {
            maps.iter().enumerate().map(|(index, map)| (at.item(index), map)).collect()
        }
        other => other.map(|map| (at, map)).into_iter().collect(),
    }
}

/// The line of a key in the text that `tree` was parsed from, or else of its nearest parent.
pub(super) fn line_of(text: &str, tree: &Value, key: &Key) -> Option<usize> {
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
