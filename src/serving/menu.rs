//! The deployments that the optimiser chooses from.

use itertools::Itertools;
use rayon::prelude::*;

use super::buffer::Buffer;
use super::jobs::job_options;
use super::predict::{Predicted, Predictor};
use super::{Deployment, JobOption, Rejection, Role};
use crate::scenario::{Scenario, When, Workload, WorkloadId};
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
    /// Those measured, and those that an offer can host and that keep the target for some class.
    pub deployments: Vec<Deployment>,
    /// What a request of each class weighs in shares of work: the fewest GPU-seconds that any
    /// deployment on any chip needs, offered or not.
    pub weights: Vec<f64>,
    /// The other candidates that an offer can host, each with the reason why it is left off.
    pub rejected: Vec<Rejection>,
    buffer: Option<Buffer>,
}

impl WorkloadMenu {
    fn new(scenario: &Scenario, workload: &Workload) -> Self {
        let predictor = Predictor::new(scenario, workload);
        let Predicted { deployments: predicted, rejected } =
            predictor.as_ref().map(Predictor::predict).unwrap_or_default();
        let measured =
            workload.measured.iter().map(|each| Deployment::measured(scenario, workload, each));
        let deployments = measured.chain(predicted).collect_vec();

        let unoffered = predictor.as_ref().map(Predictor::unoffered).unwrap_or_default();
        let weight = |class: usize| {
            let [whole, prefill, decode] = Role::ALL.map(|role| {
                let listed = (deployments.iter().filter(|each| each.role == role))
                    .filter_map(|each| Some(each.footprint.gpus() / each.capacity[class]?.0))
                    .fold(f64::INFINITY, f64::min);
                predictor.as_ref().map_or(listed, |predictor| {
                    predictor.least_gpu_seconds(&unoffered, class, role, listed)
                })
            });
            whole.min(prefill + decode)
        };
        let weights = (0..workload.classes.len()).into_par_iter().map(weight).collect();
        Self { weights, deployments, rejected, buffer: predictor.map(|predictor| predictor.buffer) }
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
