//! The `allowed` key: the hardware that a workload or job may use.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Context, Key, Name, OneOrList, Problem, names};
use crate::catalog::Catalog;
use crate::scenario::{Allowed, Offer};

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

/// Reads the keys at `at`. With no offers, because they could not be read, regions go unchecked.
pub(super) fn read(
    keys: Option<&AllowedKeys>,
    at: &Key,
    catalog: &Catalog,
    offers: &[Offer],
    cx: &mut Context,
) -> Option<Allowed> {
    let Some(keys) = keys else { return Some(Allowed::default()) };
    let mut list = |field,
                    written: &Option<OneOrList<Name>>,
                    find: &dyn Fn(&str) -> Result<_, Problem>| {
        let Some(written) = written else { return Some(None) };
        let at = at.field(field);
        let cause = "the list is empty, which would allow nothing; leave the key out to allow any";
        cx.require(&at, !written.as_slice().is_empty(), cause)?;
        written.read_each(&at, cx, |name, at, cx| cx.check(at, find(name))).map(Some)
    };
    let vendors = list("vendors", &keys.vendors, &|name| names::vendor(name, catalog));
    let gpus = list("gpus", &keys.gpus, &|name| Ok(names::chip(name, catalog)?.name.clone()));
    let regions = list("regions", &keys.regions, &|name| match offers {
        [] => Ok(name.to_owned()),
        _ => {
            names::among("region", name, offers.iter().filter_map(|offer| offer.region.as_deref()))
        }
    });
    Some(Allowed { vendors: vendors?, gpus: gpus?, regions: regions? })
}
