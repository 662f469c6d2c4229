//! Every chip, layout and precision that a workload could run on.

use std::sync::Arc;

use itertools::{Itertools, iproduct};

use super::Footprint;
use crate::catalog::{Accelerator, Calibration, Precision};
use crate::roofline::{Fabric, Layout, Setup};
use crate::scenario::{OfferId, Scenario, Serving};

/// One way to place a model on hardware, before its capacity is known.
#[derive(Debug, Clone)]
pub struct Candidate {
    /// The chip.
    pub accelerator: Arc<Accelerator>,
    /// The hardware that one replica takes.
    pub footprint: Footprint,
    /// How it is split.
    pub layout: Layout,
    /// The weights' format.
    pub precision: Precision,
    /// The offers whose nodes can host it.
    pub offers: Vec<OfferId>,
    /// The chip, or the MIG slice of it.
    device: Arc<Accelerator>,
    fabric: Fabric,
}

impl Candidate {
    /// What the roofline is asked about.
    pub fn setup<'a>(&'a self, serving: &'a Serving, calibration: &'a Calibration) -> Setup<'a> {
        Setup {
            model: &serving.model,
            accelerator: &self.device,
            fabric: self.fabric,
            layout: self.layout,
            precision: self.precision,
            kv_precision: serving.kv_precision,
            engine: serving.engine,
            draft_tokens: serving.levers.speculative.map_or(0, |each| each.draft_tokens),
            calibration,
        }
    }
}

impl std::fmt::Display for Candidate {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}, {}", self.accelerator.name, self.footprint)?;
        if self.layout != Layout::tensor(self.layout.tp) {
            write!(f, " as {}", self.layout)?;
        }
        write!(f, ", {}", self.precision)
    }
}

/// The candidates on one chip: on the nodes of each offer, and on its usual cluster.
pub(super) fn on_chip(
    scenario: &Scenario,
    serving: &Serving,
    chip: &Arc<Accelerator>,
) -> impl Iterator<Item = Candidate> {
    let mut fabrics = vec![(Fabric::cluster_of(chip), Vec::new())];
    for (id, offer) in scenario.offers.iter().enumerate() {
        if offer.accelerator.name == chip.name {
            let fabric = Fabric { gpus_per_node: offer.gpus_per_node, network: offer.network };
            add(&mut fabrics, fabric, &[id], |known| *known == fabric);
        }
    }
    let mut layouts = Vec::new();
    for (fabric, offers) in &fabrics {
        for layout in Layout::candidates(&serving.model, chip, *fabric) {
            // What fits in one node runs the same on all of them.
            let inside = |fabric: Fabric| layout.gpus() <= fabric.gpus_per_node;
            add(&mut layouts, (layout, *fabric), offers, |&(known, on)| {
                known == layout && (on == *fabric || (inside(on) && inside(*fabric)))
            });
        }
    }
    let whole = layouts.into_iter().map(|((layout, fabric), offers)| {
        (Footprint::Gpus(layout.gpus()), chip.clone(), layout, fabric, offers)
    });
    let cuts = chip.mig_slices.iter().rev().filter(|&&per_gpu| serving.levers.mig && per_gpu > 1);
    let slices = cuts.filter_map(|&per_gpu| {
        let offers = fabrics.iter().flat_map(|(_, offers)| offers).copied().collect();
        let slice = Arc::new(chip.slice(per_gpu)?);
        Some((Footprint::Slice(per_gpu), slice, Layout::tensor(1), Fabric::node_of(chip), offers))
    });
    iproduct!(slices.chain(whole).collect_vec(), &serving.precisions).map(
        |((footprint, device, layout, fabric, mut offers), &precision)| {
            offers.sort_unstable();
            Candidate {
                accelerator: chip.clone(),
                footprint,
                layout,
                precision,
                offers,
                device,
                fabric,
            }
        },
    )
}

/// Adds offers to the group that `is_same` finds, or to a new one.
fn add<K>(
    groups: &mut Vec<(K, Vec<OfferId>)>,
    key: K,
    offers: &[OfferId],
    is_same: impl Fn(&K) -> bool,
) {
    match groups.iter_mut().find(|(known, _)| is_same(known)) {
        Some((_, known)) => known.extend(offers),
        None => groups.push((key, offers.to_vec())),
    }
}
