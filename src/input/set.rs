//! `--set KEY=VALUE`: changes to a scenario, made before it is checked.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;
use serde_yaml::{Mapping, Value};

use super::key::{Step, item_name};
use super::{Key, Problem, limits, names, yaml};

/// One change to a scenario: `workloads.chat.traffic.peak=200 req/s`.
///
/// The key is a dotted path. List items go by name or by position from 0, and `*` is all of them.
/// The value is YAML, and an empty one removes the key.
#[derive(Debug, Clone, PartialEq)]
pub struct Override {
    key: String,
    text: String,
    value: Value,
}

impl FromStr for Override {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        let (key, value) = text.split_once('=').ok_or_else(|| {
            Problem::new(format!("{text:?} is not KEY=VALUE")).help("horizon.months=24")
        })?;
        Self::new(key, value)
    }
}

impl fmt::Display for Override {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}={}", self.key, self.text)
    }
}

impl Override {
    /// The change that gives a key a value.
    pub fn new(key: &str, value: &str) -> Result<Self, Problem> {
        let key = key.trim().replace('[', ".").replace(']', "");
        if key.split('.').any(str::is_empty) || key.split('.').count() > limits::NESTING {
            return Err(Problem::new(format!("{key:?} is not a dotted path"))
                .help("workloads.chat.traffic.peak"));
        }
        let tree = yaml::parse(value).map_err(|problem| problem.at_key(format!("--set {key}")))?;
        Ok(Self { key, text: value.to_owned(), value: yaml::merged(&tree) })
    }

    /// Makes the change, and gives the outermost keys that it wrote.
    pub(super) fn apply(&self, tree: &mut Value) -> Result<Vec<Key>, Problem> {
        (self.write(tree, &self.key, &Key::default()))
            .map_err(|problem| problem.at_key(format!("--set {}", self.key)))
    }

    fn write(&self, parent: &mut Value, path: &str, at: &Key) -> Result<Vec<Key>, Problem> {
        let (first, rest) = path.split_once('.').unwrap_or((path, ""));
        if parent.is_null() {
            *parent = Mapping::new().into();
        }
        if first == "*" && parent.as_mapping().is_some_and(Mapping::is_empty) {
            return Err(Problem::new("there is no list for * to stand for"));
        }
        // A list of one may be written as its item, and spot as its price.
        if !parent.is_sequence() && matches!(first, "0" | "*") && parent.get(first).is_none() {
            *parent = vec![std::mem::take(parent)].into();
        } else if parent.is_string() && at.0.last() == Some(&Step::Field("spot".into())) {
            *parent = Mapping::from_iter([("price".into(), std::mem::take(parent))]).into();
        }
        match parent {
            Value::Mapping(map) => {
                let (at, is_new) = (at.field(first), !map.contains_key(first));
                if self.value.is_null() && is_new {
                    let written = map.keys().filter_map(Value::as_str);
                    return Err(Problem::unknown("key to remove", first, written));
                }
                if self.value.is_null() && rest.is_empty() {
                    map.shift_remove(first);
                    return Ok(vec![at]);
                }
                if is_new && let Some(problem) = no_such_list(first, rest) {
                    return Err(problem);
                }
                let child = map.entry(first.into()).or_insert(Value::Null);
                let written = self.write_at(child, rest, &at)?;
                Ok(if is_new { vec![at] } else { written })
            }
            Value::Sequence(items) if first == "*" => {
                let each = items.iter_mut().enumerate();
                let written = each.map(|(index, item)| self.write_at(item, rest, &at.item(index)));
                let (written, problems): (Vec<_>, Vec<_>) = written.partition_result();
                // A key is removed from those items that have it, if any does.
                let removed_some = self.value.is_null() && !written.is_empty();
                match problems.into_iter().next() {
                    Some(problem) if !removed_some => Err(problem),
                    _ => Ok(written.concat()),
                }
            }
            Value::Sequence(items) => {
                let (index, rest) = find_item(items, path)?;
                if self.value.is_null() && rest.is_empty() {
                    items.remove(index);
                    // The items after it have moved, so their lines in the file no longer apply.
                    return Ok((index..items.len()).map(|moved| at.item(moved)).collect());
                }
                self.write_at(&mut items[index], rest, &at.item(index))
            }
            _ => {
                let parent = self.key[..self.key.len() - path.len()].trim_end_matches('.');
                Err(Problem::new(format!("{parent:?} is a single value, with no {first:?} in it"))
                    .help(format!("setting it whole: {parent}='{{ {first}: ... }}'")))
            }
        }
    }

    fn write_at(&self, target: &mut Value, rest: &str, at: &Key) -> Result<Vec<Key>, Problem> {
        if !rest.is_empty() {
            return self.write(target, rest, at);
        }
        *target = self.value.clone();
        Ok(vec![at.clone()])
    }
}

/// The problem with a path into offers that the scenario does not write.
fn no_such_list(first: &str, rest: &str) -> Option<Problem> {
    (first == "offers" && !rest.is_empty()).then(|| {
        Problem::new("the scenario writes no offers, and those of a price list cannot be set")
            .help("discounts.PROVIDER=10%, or writing the offer in the scenario")
    })
}

/// The item that a path starts with, and the path beyond it. A name may itself hold dots.
fn find_item<'a>(items: &[Value], path: &'a str) -> Result<(usize, &'a str), Problem> {
    let names: Vec<Option<String>> = items.iter().map(item_name).collect();
    let after = |name: &str| match path.split_at_checked(name.len())? {
        (start, _) if !names::same(start, name) => None,
        (_, "") => Some(""),
        (_, rest) => rest.strip_prefix('.'),
    };
    let named = (names.iter().enumerate())
        .filter_map(|(index, name)| Some((index, after(name.as_deref()?)?)))
        .min_by_key(|(_, rest)| rest.len());
    let (first, rest) = path.split_once('.').unwrap_or((path, ""));
    let numbered =
        first.parse().ok().filter(|index| *index < items.len()).map(|index| (index, rest));
    named.or(numbered).ok_or_else(|| {
        let labels = names.into_iter().enumerate().map(|(n, name)| name.unwrap_or(n.to_string()));
        Problem::unknown("list item", first, labels)
    })
}
