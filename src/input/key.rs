//! Paths to values in a scenario.

use itertools::Itertools;
use serde_yaml::Value;

/// A path from the top of the scenario to one value.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key(pub(super) Vec<Step>);

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Step {
    Field(String),
    Item(usize),
}

impl Step {
    pub(super) fn within<'a>(&self, parent: &'a Value) -> Option<&'a Value> {
        match self {
            Self::Field(name) => parent.get(name),
            Self::Item(index) => parent.as_sequence()?.get(*index),
        }
    }
}

/// A scalar as text.
pub(super) fn scalar_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        Value::Bool(flag) => Some(flag.to_string()),
        _ => None,
    }
}

/// The name by which a list item is known in a path.
pub(super) fn item_name(item: &Value) -> Option<String> {
    item.get("name").and_then(scalar_text)
}

impl Key {
    /// The key of a field of this map.
    pub(super) fn field(&self, name: &str) -> Self {
        self.then(Step::Field(name.to_owned()))
    }

    /// The key of an item of this list.
    pub(super) fn item(&self, index: usize) -> Self {
        self.then(Step::Item(index))
    }

    fn then(&self, step: Step) -> Self {
        Self(self.0.iter().cloned().chain([step]).collect())
    }

    /// Whether this key is `other`, or lies inside it.
    pub(super) fn is_within(&self, other: &Self) -> bool {
        self.0.starts_with(&other.0)
    }

    /// The value that it leads to.
    pub(super) fn find_mut<'a>(&self, tree: &'a mut Value) -> Option<&'a mut Value> {
        self.0.iter().try_fold(tree, |parent, step| match step {
            Step::Field(name) => parent.get_mut(name),
            Step::Item(index) => parent.as_sequence_mut()?.get_mut(*index),
        })
    }

    /// The dotted path that `--set` would take, with list items by name where they have one.
    pub(super) fn dotted(&self, tree: &Value) -> String {
        let mut value = Some(tree);
        let mut steps = self.0.iter().map(|step| {
            value = value.and_then(|parent| step.within(parent));
            match step {
                Step::Field(name) => name.clone(),
                Step::Item(index) => value.and_then(item_name).unwrap_or(index.to_string()),
            }
        });
        steps.join(".")
    }
}
