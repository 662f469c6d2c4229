//! Replicas and jobs fit on the nodes held, spot apart from the rest.

use std::collections::BTreeMap;

use super::{Judge, Verdict, bins, require};
use crate::plan::Period;
use crate::serving::Footprint;

/// What runs on one offer's nodes, on spot or off it.
#[derive(Default)]
struct Tenants {
    replicas: BTreeMap<Footprint, u64>,
    job_nodes: u64,
}

pub(super) fn check(judge: &Judge, period: &Period) -> Verdict {
    let mut pools = BTreeMap::<_, Tenants>::new();
    for placement in &period.placements {
        let tenants = pools.entry((placement.offer, placement.spot)).or_default();
        *tenants.replicas.entry(judge.deployment(placement).footprint).or_default() +=
            u64::from(placement.replicas);
    }
    for run in &period.jobs {
        pools.entry((run.offer, run.spot)).or_default().job_nodes += u64::from(run.nodes);
    }
    for ((id, spot), tenants) in pools {
        let offer = &judge.scenario.offers[id];
        let nodes = period
            .nodes
            .iter()
            .find(|held| held.offer == id)
            .map_or(0, |held| if spot { held.spot.into() } else { held.off_spot() });
        require!(
            tenants.fit(nodes, offer.gpus_per_node),
            Packing,
            "{nodes} nodes of {}{} cannot hold replicas {:?} and {} nodes of jobs",
            offer.name,
            if spot { " on spot" } else { "" },
            tenants.replicas,
            tenants.job_nodes
        );
    }
    Ok(())
}

impl Tenants {
    fn fit(&self, nodes: u64, gpus_per_node: u32) -> bool {
        let mut whole_nodes = self.job_nodes;
        let mut by_size = BTreeMap::<u64, u64>::new();
        for (&footprint, &replicas) in &self.replicas {
            match footprint {
                Footprint::Slice(per_gpu) => {
                    *by_size.entry(1).or_default() += replicas.div_ceil(per_gpu.into());
                }
                Footprint::Gpus(gpus) if gpus > gpus_per_node => {
                    whole_nodes += replicas * u64::from(gpus.div_ceil(gpus_per_node));
                }
                Footprint::Gpus(gpus) => *by_size.entry(gpus.into()).or_default() += replicas,
            }
        }
        let shared = nodes.checked_sub(whole_nodes);
        shared.is_some_and(|shared| bins::fit(&by_size, shared, gpus_per_node.into()))
    }
}
