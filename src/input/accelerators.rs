//! The `accelerators` key: the user's own chips, and changed figures for built-in ones.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Context, Key, Name, Problem, limits, names};
use crate::catalog::{Accelerator, Catalog, Link};
use crate::units::{Bytes, BytesPerSecond, FlopPerSecond, Watts};

/// A chip of your own, or changed figures for a built-in one.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct AcceleratorKeys {
    /// A new name, or a built-in chip's to change that chip.
    name: Name,
    /// The chip whose figures and efficiency it starts from.
    like: Option<Name>,
    /// The maker.
    vendor: Option<Name>,
    /// Memory, as the driver reports it.
    memory: Option<Bytes>,
    /// Memory bandwidth.
    bandwidth: Option<BytesPerSecond>,
    /// Dense 16-bit arithmetic.
    bf16: Option<FlopPerSecond>,
    /// Dense 8-bit arithmetic.
    fp8: Option<FlopPerSecond>,
    /// Dense 4-bit arithmetic.
    fp4: Option<FlopPerSecond>,
    /// One GPU's link to its neighbours, in one direction.
    link_bandwidth: Option<BytesPerSecond>,
    /// The most GPUs that the link joins.
    link_domain: Option<u32>,
    /// The chip's own rated draw. A node's draw moves with it.
    power: Option<Watts>,
    /// Whether its nodes need liquid cooling.
    liquid_cooled: Option<bool>,
}

/// Adds a chip to the catalog, or changes one that is there, and gives its name.
pub(super) fn add(
    keys: AcceleratorKeys,
    at: &Key,
    catalog: &mut Catalog,
    cx: &mut Context,
) -> Option<String> {
    let known = catalog.accelerator(&keys.name).cloned();
    let like = match &keys.like {
        Some(like) => cx.check(&at.field("like"), names::chip(like, catalog)),
        None => known.clone().or_else(|| {
            let problem = Problem::new(format!("the new chip {:?} needs \"like\"", &*keys.name));
            cx.refuse(at, problem.help("like: h100-sxm, or whichever built-in chip is nearest"))
        }),
    };
    // A chip that cannot be read still gets its name, so that each use of it is not a problem too.
    let base = like.as_deref().or(catalog.accelerators.first().map(Arc::as_ref))?;
    let figures = [
        ("memory", keys.memory.map(|size| size.0), 1e9, "1GB"),
        ("bandwidth", keys.bandwidth.map(|speed| speed.0), 1e10, "10GB/s"),
        ("bf16", keys.bf16.map(|speed| speed.0), 1e12, "1 TFLOPS"),
        ("fp8", keys.fp8.map(|speed| speed.0), 1e12, "1 TFLOPS"),
        ("fp4", keys.fp4.map(|speed| speed.0), 1e12, "1 TFLOPS"),
        ("link_bandwidth", keys.link_bandwidth.map(|speed| speed.0), 1e8, "100MB/s"),
        ("power", keys.power.map(|power| power.0), 1.0, "1W"),
    ];
    for (field, figure, least, shown) in figures {
        let holds = figure.is_none_or(|figure| figure >= least);
        cx.require(&at.field(field), holds, &format!("{field} must be at least {shown}"));
    }
    let domain = (keys.link_domain)
        .and_then(|gpus| cx.within(&at.field("link_domain"), gpus, 1..=limits::GPUS_PER_NODE));
    let power = keys.power.unwrap_or(base.power);
    let chip = Arc::new(Accelerator {
        name: known.as_ref().map_or(keys.name.0.clone(), |known| known.name.clone()),
        aliases: known.as_ref().map(|known| known.aliases.clone()).unwrap_or_default(),
        vendor: keys.vendor.map_or(base.vendor.clone(), |vendor| vendor.to_lowercase()),
        memory: keys.memory.unwrap_or(base.memory),
        labelled_memory: keys.memory.unwrap_or(base.labelled_memory),
        bandwidth: keys.bandwidth.unwrap_or(base.bandwidth),
        bf16: keys.bf16.unwrap_or(base.bf16),
        fp8: keys.fp8.or(base.fp8),
        fp4: keys.fp4.or(base.fp4),
        link: Link {
            bandwidth: keys.link_bandwidth.unwrap_or(base.link.bandwidth),
            domain: domain.unwrap_or(base.link.domain),
            ..base.link
        },
        power,
        node_power_per_gpu: base.node_power_per_gpu + (power - base.power),
        liquid_cooled: keys.liquid_cooled.unwrap_or(base.liquid_cooled),
        source: format!("the scenario, starting from {}", base.name),
        date: String::new(),
        ..base.clone()
    });
    let name = chip.name.clone();
    match catalog.accelerators.iter_mut().find(|old| old.name == chip.name) {
        Some(old) => *old = chip,
        None => catalog.accelerators.push(chip),
    }
    Some(name)
}
