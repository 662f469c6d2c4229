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
    let (catalog, path) = (Catalog::builtin(), cx.resolve(name));
    if catalog.model(name).is_some() || !model_config::is_path(&path) {
        let model = cx.check(at, named_model(name, &catalog))?;
        model.assumed_shape.iter().for_each(|shape| cx.assume(shape));
        return Some(model);
    }
    let (config, beside) = model_config::files(&path);
    for file in [config].into_iter().chain(beside) {
        cx.file(at, file.strip_prefix(cx.resolve("")).unwrap_or(&file))?;
    }
    cx.check(at, model_config::read(&path)).map(Arc::new)
}

/// The model with this name in the catalog, or a dense one of this size, such as 70B.
pub(crate) fn named_model(name: &str, catalog: &Catalog) -> Result<Arc<Model>, Problem> {
    let sized = || Model::from_parameters(name.parse::<Count>().ok()?.0).map(Arc::new);
    catalog.model(name).cloned().or_else(sized).ok_or_else(|| {
        // The nearest name is often another size of the same family, which would plan another fleet.
        let unknown = Problem::unknown("model", name, catalog.model_names());
        let nearest = unknown.help.clone().unwrap_or_default();
        unknown
            .help(format!("{nearest}\n       for another model, give the path of its config.json"))
    })
}
