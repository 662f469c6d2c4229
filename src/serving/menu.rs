//! The deployments that the optimiser chooses from.

use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;

use super::buffer::Buffer;
use super::predict::{Predicted, Predictor};
use super::{Candidate, Capacity, JobOption, Rejection, job_options};
use crate::catalog::{Accelerator, Precision};
use crate::roofline::{Layout, Trust};
use crate::scenario::{Measured, OfferId, Scenario, When, Workload, WorkloadId};
use crate::units::{Rate, Share};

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
    /// The candidates that are not among the deployments, each with its reason.
    pub rejected: Vec<Rejection>,
    buffer: Option<Buffer>,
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
    /// Where its capacity comes from; `None` if the user measured it.
    pub prediction: Option<Arc<Prediction>>,
}

/// The working behind a predicted deployment.
#[derive(Debug, Clone)]
pub struct Prediction {
    /// Its layout, and the way to its roofline.
    pub candidate: Arc<Candidate>,
    /// Its batch limits, gate and latencies, for the classes that it serves in the workload's mix.
    pub capacity: Capacity,
    /// How far the engine's predictions have been from measurements of this kind.
    pub trust: Trust,
    /// The share of its time that goes to prompts, for each class that it serves.
    pub(super) prefill_shares: Vec<Option<Share>>,
}

impl Deployment {
    /// How a replica is split; unknown for a measured one.
    pub fn layout(&self) -> Option<Layout> {
        self.prediction.as_ref().map(|prediction| prediction.candidate.layout)
    }

    /// The share of a replica's time at capacity that goes to a class's prompts, if it is known.
    pub fn prefill_share(&self, class: usize) -> Option<Share> {
        self.prediction.as_ref()?.prefill_shares[class]
    }

    /// The median error of predictions like this one, if it is predicted and any were measured.
    pub fn error(&self) -> Option<Share> {
        self.prediction.as_ref()?.trust.error
    }

    fn measured(scenario: &Scenario, workload: &Workload, measured: &Measured) -> Self {
        let hosts = scenario.offers.iter().positions(|offer| {
            offer.accelerator.name == measured.accelerator.name
                && measured.gpus <= offer.gpus_per_node
        });
        let precisions = workload.serving.iter().flat_map(|serving| &serving.precisions);
        Self {
            accelerator: measured.accelerator.clone(),
            footprint: Footprint::Gpus(measured.gpus),
            precision: precisions.copied().exactly_one().ok(),
            role: Role::Whole,
            capacity: measured.capacity.clone(),
            offers: hosts.collect(),
            prediction: None,
        }
    }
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

impl std::fmt::Display for Footprint {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Slice(per_gpu) => write!(f, "1/{per_gpu} GPU"),
            Self::Gpus(1) => f.write_str("1 GPU"),
            Self::Gpus(gpus) => write!(f, "{gpus} GPUs"),
        }
    }
}

/// The part of each request that a deployment handles.
///
/// Disaggregated replicas stay off spot. Among those of one workload, precision, vendor, provider
/// and region, prefill and decode carry the same load of each class, and the request counts once,
/// where it is decoded.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, strum::Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Role {
    /// Prefill and decode.
    Whole,
    /// Prefill only.
    Prefill,
    /// Decode only.
    Decode,
}

impl WorkloadMenu {
    fn new(scenario: &Scenario, workload: &Workload) -> Self {
        let predictor = Predictor::new(scenario, workload);
        let Predicted { deployments: predicted, rejected } =
            predictor.as_ref().map(|predictor| predictor.predict(workload)).unwrap_or_default();
        let measured =
            workload.measured.iter().map(|each| Deployment::measured(scenario, workload, each));
        let deployments = measured.chain(predicted).collect_vec();
        let weights = (0..workload.classes.len()).map(|class| {
            let least = |role: Role| {
                let of_role = deployments.iter().filter(|each| each.role == role);
                let seconds = of_role
                    .filter_map(|each| Some(each.footprint.gpus() / each.capacity[class]?.0));
                seconds.fold(f64::INFINITY, f64::min)
            };
            least(Role::Whole).min(least(Role::Prefill) + least(Role::Decode))
        });
        let buffer = predictor.map(|predictor| predictor.buffer());
        Self { weights: weights.collect(), deployments, rejected, buffer }
    }

    /// The factor on this demand that bursts and the size of the fleet call for: at least 1, and
    /// exactly 1 for a workload with no model.
    pub fn buffer(&self, demand: Rate) -> f64 {
        self.buffer.as_ref().map_or(1.0, |buffer| buffer.factor(demand))
    }

    /// The demand that, with its buffer, comes to `capacity`.
    pub fn most_demand(&self, capacity: Rate) -> Rate {
        (0..24).fold(capacity, |demand, _| capacity / self.buffer(demand))
    }
}

impl Menu {
    /// Lists the deployments of every workload, and the options of every job.
    pub fn new(scenario: &Scenario) -> Self {
        let workloads = scenario.workloads.par_iter().map(|each| WorkloadMenu::new(scenario, each));
        Self { workloads: workloads.collect(), jobs: job_options(scenario) }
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
        demand * self.workloads[workload].buffer(demand) * (1.0 + settings.headroom.0)
    }
}
