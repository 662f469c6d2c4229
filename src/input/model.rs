//! The `model` key.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Context, Key, Problem, ShortOrMap, model_config};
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
    if let Some(model) = catalog.model(name) {
        return Some(model.clone());
    }
    let path = cx.resolve(name);
    if !model_config::is_path(&path) {
        return cx.refuse(at, Problem::unknown("model", name, catalog.model_names()));
    }
    let (config, beside) = model_config::files(&path);
    for file in [config].into_iter().chain(beside) {
        cx.file(at, file.strip_prefix(cx.resolve("")).unwrap_or(&file))?;
    }
    cx.check(at, model_config::read(&path)).map(Arc::new)
}
