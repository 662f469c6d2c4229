//! The `model` key.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Context, Key, Problem, ShortOrMap, limits, model_config};
use crate::catalog::{Catalog, Model};
use crate::units::{Count, compact};

/// A catalog name, a path to a config.json, or a size.
pub(super) type ModelKeys = ShortOrMap<String, SizeKeys>;

/// A dense model known only by its size.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct SizeKeys {
    /// Its parameters, such as 70B.
    parameters: Count,
}

pub(super) fn read(keys: &ModelKeys, at: &Key, cx: &mut Context) -> Option<Arc<Model>> {
    let model = match keys {
        ShortOrMap::Short(name) => {
            let path = cx.resolve(name);
            for file in model_files(name, &path) {
                cx.file(
                    at,
                    file.strip_prefix(cx.resolve("")).unwrap_or(&file),
                    limits::DOCUMENT_BYTES,
                )?;
            }
            cx.check(at, named_model(name, &path))?
        }
        ShortOrMap::Map(size) => cx.check(&at.field("parameters"), sized(size.parameters))?,
    };
    if let Some(shape) = &model.assumed_shape {
        cx.assume(shape);
    }
    Some(model)
}

fn sized(Count(parameters): Count) -> Result<Arc<Model>, Problem> {
    Model::from_parameters(parameters).map(Arc::new).ok_or_else(|| {
        let (least, most) = Model::PARAMETER_RANGE.into_inner();
        let cause = format!("a model has from {} to {} parameters", compact(least), compact(most));
        Problem::new(cause).help("70B")
    })
}

/// The files that [`named_model`] reads.
pub(crate) fn model_files(name: &str, path: &Path) -> Vec<PathBuf> {
    if Catalog::builtin().model(name).is_some() || !model_config::is_path(path) {
        return Vec::new();
    }
    let (config, beside) = model_config::files(path);
    [config].into_iter().chain(beside).collect()
}

/// The model that a name stands for: one in the catalog, the config at `path`, which is where the
/// name leads if it is a path, or a dense one of a size such as 70B.
pub(crate) fn named_model(name: &str, path: &Path) -> Result<Arc<Model>, Problem> {
    let catalog = Catalog::builtin();
    if let Some(model) = catalog.model(name) {
        return Ok(model.clone());
    }
    if model_config::is_path(path) {
        return model_config::read_model(path).map(Arc::new);
    }
    if let Ok(parameters) = name.parse() {
        return sized(parameters);
    }
    // The nearest name is often another size of the same family, which would plan another fleet.
    let unknown = Problem::unknown("model", name, catalog.model_names());
    let nearest = unknown.help.clone().unwrap_or_default();
    Err(unknown
        .help(format!("{nearest}\n       for another model, give the path of its config.json")))
}
