//! The `model` key.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Context, Key, Problem, ShortOrMap};
use crate::catalog::{Catalog, Model};
use crate::units::{Count, compact};

/// A catalog name, a path to a config.json, or a size.
pub(crate) type ModelKeys = ShortOrMap<String, SizeKeys>;

/// A dense model known only by its size.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SizeKeys {
    /// Its parameters, such as 70B.
    parameters: Count,
}

pub(crate) fn read(keys: &ModelKeys, at: &Key, cx: &mut Context) -> Option<Arc<Model>> {
    let name = match keys {
        ShortOrMap::Short(name) => name,
        ShortOrMap::Map(SizeKeys { parameters }) => {
            let (least, most) = Model::PARAMETER_RANGE.into_inner();
            let cause =
                format!("a model has from {} to {} parameters", compact(least), compact(most));
            let model = Model::from_parameters(parameters.0).ok_or(Problem::new(cause).help("70B"));
            let model = cx.check(&at.field("parameters"), model)?;
            model.assumed_shape.iter().for_each(|shape| cx.assume(shape));
            return Some(Arc::new(model));
        }
    };
    let catalog = Catalog::builtin();
    let model = catalog.model(name).cloned();
    cx.check(at, model.ok_or_else(|| Problem::unknown("model", name, catalog.model_names())))
}
