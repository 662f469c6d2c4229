//! Offers that no rule tells apart share one pool of nodes, so replicas are counted once for all.

use indexmap::IndexMap;
use itertools::Itertools;

use super::Problem;
use crate::scenario::{OfferId, Scenario, WorkloadId};
use crate::serving::{Footprint, Role};

/// Interchangeable nodes.
#[derive(Debug)]
pub(in crate::optimize) struct Pool {
    pub offers: Vec<OfferId>,
    pub spot: bool,
    pub gpus_per_node: u32,
    /// Each workload's deployments that fit inside one of its nodes.
    pub hosts: Vec<(WorkloadId, usize)>,
    /// The sizes above one GPU of the replicas that it may hold, largest first.
    pub sizes: Vec<u32>,
    /// The ways to fill a node, as a count of each size. Empty where each size divides the next,
    /// since counting GPUs is then exact.
    pub patterns: Vec<Vec<u32>>,
}

impl Pool {
    pub(super) fn hold_sizes(&mut self, sizes: impl Iterator<Item = u32>) {
        self.sizes = sizes.filter(|&size| size > 1).sorted().rev().dedup().collect();
        if !self.sizes.windows(2).all(|pair| pair[0] % pair[1] == 0) {
            self.patterns = fillings(&self.sizes, self.gpus_per_node);
        }
    }
}

pub(super) fn list(problem: &Problem) -> Vec<Pool> {
    let Problem { scenario, menu, .. } = *problem;
    let hosted = hosted(problem);
    let mut pools = IndexMap::<_, Vec<OfferId>>::new();
    for (id, offer) in scenario.offers.iter().enumerate().filter(|&(id, _)| problem.has_nodes[id]) {
        let place = problem.place(id, |domain| problem.distinctions.tells_apart(domain));
        let hardware = (&offer.accelerator.name, offer.gpus_per_node, &hosted[id]);
        for spot in [false, true].into_iter().filter(|&spot| !spot || offer.spot.is_some()) {
            let alone = problem.distinctions.offers.then_some(id);
            pools.entry((spot, hardware, place, alone)).or_default().push(id);
        }
    }
    let pools = pools.into_iter().map(|((spot, (_, gpus_per_node, hosts), ..), offers)| {
        let hosts = hosts.iter().copied().filter(|&(workload, deployment)| {
            may_run(scenario, menu.workloads[workload].deployments[deployment].role, spot)
        });
        let hosts = hosts.collect();
        Pool { offers, spot, gpus_per_node, hosts, sizes: Vec::new(), patterns: Vec::new() }
    });
    pools.collect()
}

/// Whether a replica in this role may run on this kind of node.
pub(super) fn may_run(scenario: &Scenario, role: Role, spot: bool) -> bool {
    !spot || (role == Role::Whole && scenario.constraints.max_spot_share.0 > 0.0)
}

/// The deployments that may run inside one node of each offer.
fn hosted(problem: &Problem) -> Vec<Vec<(WorkloadId, usize)>> {
    let Problem { scenario, menu, .. } = *problem;
    let mut hosted = vec![Vec::new(); scenario.offers.len()];
    for (workload, listed) in menu.workloads.iter().enumerate() {
        for (index, deployment) in listed.deployments.iter().enumerate() {
            for &id in &deployment.offers {
                let offer = &scenario.offers[id];
                if problem.scope.has_deployment(workload, index)
                    && scenario.workloads[workload].allowed.includes(offer)
                    && deployment.footprint <= Footprint::Gpus(offer.gpus_per_node)
                {
                    hosted[id].push((workload, index));
                }
            }
        }
    }
    hosted
}

/// Every way to fill `room` so that not even the smallest size fits in what is left.
fn fillings(sizes: &[u32], room: u32) -> Vec<Vec<u32>> {
    match *sizes {
        [] => vec![Vec::new()],
        [smallest] => vec![vec![room / smallest]],
        [size, ref rest @ ..] => (0..=room / size)
            .flat_map(|count| {
                let rests = fillings(rest, room - count * size);
                rests.into_iter().map(move |rest| [vec![count], rest].concat())
            })
            .collect(),
    }
}
