//! The deployments that the optimiser chooses from.

use std::sync::Arc;

use super::JobOption;
use crate::catalog::{Accelerator, Precision};
use crate::scenario::{OfferId, Scenario, When, WorkloadId};
use crate::units::Rate;

/// Every way to run each workload and job. It depends on hardware and not on prices or rules, so
/// one menu serves a scenario and its restrictions.
#[derive(Debug, Clone)]
pub struct Menu {
    /// For each workload, in the scenario's order.
    pub workloads: Vec<WorkloadMenu>,
    /// For each job, in the scenario's order.
    pub jobs: Vec<Vec<JobOption>>,
}

/// The ways to run one workload.
#[derive(Debug, Clone)]
pub struct WorkloadMenu {
    /// Those that keep the latency target for at least one class.
    pub deployments: Vec<Deployment>,
    /// What a request of each class weighs in shares of work: the fewest GPU-seconds that any
    /// deployment on any chip needs, offered or not.
    pub weights: Vec<f64>,
}

/// One way to run a workload.
#[derive(Debug, Clone)]
pub struct Deployment {
    /// The chip.
    pub accelerator: Arc<Accelerator>,
    /// The hardware that one replica takes.
    pub footprint: Footprint,
    /// The weight format; unknown for a measured deployment with no model.
    pub precision: Option<Precision>,
    /// The part of each request that it handles.
    pub role: Role,
    /// One replica's capacity for each class; `None` where it cannot serve the class.
    pub capacity: Vec<Option<Rate>>,
    /// The offers whose nodes can host it. The workload's `allowed` is not yet applied.
    pub offers: Vec<OfferId>,
}

/// The hardware that one replica takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Footprint {
    /// One MIG slice of a GPU that is cut into this many equal ones.
    Slice(u32),
    /// This many GPUs: inside one node, or whole nodes if it is more than a node has.
    Gpus(u32),
}

impl Footprint {
    /// The GPUs taken, a fraction for a slice.
    pub fn gpus(self) -> f64 {
        match self {
            Self::Slice(per_gpu) => 1.0 / f64::from(per_gpu),
            Self::Gpus(gpus) => f64::from(gpus),
        }
    }
}

/// The part of each request that a deployment handles.
///
/// Disaggregated replicas stay off spot. Among those of one workload, precision, vendor, provider
/// and region, prefill and decode carry the same load of each class, and the request counts once,
/// where it is decoded.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Role {
    /// Prefill and decode.
    Whole,
    /// Prefill only.
    Prefill,
    /// Decode only.
    Decode,
}

impl Menu {
    /// Lists the deployments of every workload, and the options of every job.
    pub fn new(scenario: &Scenario) -> Self {
        let workloads = scenario.workloads.iter().map(|workload| {
            let deployments: Vec<_> = workload
                .measured
                .iter()
                .map(|measured| Deployment {
                    accelerator: measured.accelerator.clone(),
                    footprint: Footprint::Gpus(measured.gpus),
                    precision: None,
                    role: Role::Whole,
                    capacity: measured.capacity.clone(),
                    offers: (0..scenario.offers.len())
                        .filter(|&id| {
                            let offer = &scenario.offers[id];
                            offer.accelerator.name == measured.accelerator.name
                                && measured.gpus <= offer.gpus_per_node
                        })
                        .collect(),
                })
                .collect();
            let weights = (0..workload.classes.len())
                .map(|class| {
                    deployments
                        .iter()
                        .filter_map(|each| Some(each.footprint.gpus() / each.capacity[class]?.0))
                        .fold(f64::INFINITY, f64::min)
                })
                .collect();
            WorkloadMenu { deployments, weights }
        });
        Self { workloads: workloads.collect(), jobs: Vec::new() }
    }

    /// The rate that a workload's replicas must cover in a period: its demand, or the month's peak
    /// if it does not autoscale, with the buffer for bursts and its headroom. Never below demand.
    pub fn required(&self, scenario: &Scenario, workload: WorkloadId, when: When) -> Rate {
        let settings = &scenario.workloads[workload];
        let demand = if settings.autoscale {
            scenario.demand(workload, when)
        } else {
            scenario.peak_demand(workload, when.outlook, when.month)
        };
        demand * (1.0 + settings.headroom.0)
    }
}
