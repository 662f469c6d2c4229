//! Whether replicas and jobs fit on a number of nodes.

mod bins;

use std::collections::BTreeMap;

use super::Period;
use crate::scenario::OfferId;
use crate::serving::{Footprint, Menu};

/// What runs on one offer's nodes, on spot or off it.
#[derive(Default)]
pub(super) struct Tenants {
    pub replicas: BTreeMap<Footprint, u64>,
    pub job_nodes: u64,
}

impl Tenants {
    /// By offer, and by whether they are on spot.
    pub fn of(menu: &Menu, period: &Period) -> BTreeMap<(OfferId, bool), Self> {
        let mut pools = BTreeMap::<_, Self>::new();
        for placement in &period.placements {
            let tenants = pools.entry((placement.offer, placement.spot)).or_default();
            *tenants.replicas.entry(placement.deployment_in(menu).footprint).or_default() +=
                u64::from(placement.replicas);
        }
        for run in &period.jobs {
            pools.entry((run.offer, run.spot)).or_default().job_nodes += u64::from(run.nodes);
        }
        pools
    }

    /// The fewest nodes that hold them, or `most` if that is less.
    pub fn fewest_nodes(&self, most: u64, gpus_per_node: u32) -> u64 {
        let (mut low, mut high) = (0, most);
        while low < high {
            let middle = low.midpoint(high);
            if self.fit(middle, gpus_per_node) { high = middle } else { low = middle + 1 }
        }
        high
    }

    pub fn fit(&self, nodes: u64, gpus_per_node: u32) -> bool {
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
