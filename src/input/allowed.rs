//! The `allowed` key: the hardware that a workload or job may use.

use schemars::JsonSchema;
use serde::Deserialize;

use super::decode::optional;
use super::market::Market;
use super::{Context, Key, Name, OneOrList, Problem, names};
use crate::catalog::Catalog;
use crate::scenario::Allowed;

/// The hardware that may be used. Each key that is left out allows any.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct AllowedKeys {
    /// Chip vendors, such as nvidia and amd.
    vendors: Option<OneOrList<Name>>,
    /// Chips.
    gpus: Option<OneOrList<Name>>,
    /// Regions, as the offers name them.
    regions: Option<OneOrList<Name>>,
}

/// Reads the keys at `at`. With no market, because it could not be read, regions go unchecked.
pub(super) fn read(
    keys: Option<&AllowedKeys>,
    at: &Key,
    catalog: &Catalog,
    market: Option<&Market>,
    cx: &mut Context,
) -> Option<Allowed> {
    let Some(keys) = keys else { return Some(Allowed::default()) };
    let vendors =
        list(&keys.vendors, &at.field("vendors"), cx, |name| names::vendor(name, catalog));
    let gpus = list(&keys.gpus, &at.field("gpus"), cx, |name| {
        Ok(names::chip(name, catalog)?.name.clone())
    });
    let regions = list(&keys.regions, &at.field("regions"), cx, |name| {
        market.map_or(Ok(name.to_owned()), |market| market.regions.spelling(name))
    });
    Some(Allowed { vendors: vendors?, gpus: gpus?, regions: regions? })
}

fn list(
    written: &Option<OneOrList<Name>>,
    at: &Key,
    cx: &mut Context,
    find: impl Fn(&str) -> Result<String, Problem>,
) -> Option<Option<Vec<String>>> {
    optional(written.as_ref(), |names| {
        let cause = "the list is empty, which would allow nothing; leave the key out to allow any";
        cx.require(at, !names.as_slice().is_empty(), cause)?;
        names.read_each(at, cx, |name, at, cx| cx.check(at, find(name)))
    })
}
