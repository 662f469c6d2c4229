//! What each job needs from each offer.

mod inference;
mod training;

use rayon::prelude::*;

use super::{Menu, Miss};
use crate::catalog::Precision;
use crate::roofline::Gate;
use crate::scenario::{Job, Offer, OfferId, Scenario, Spot, Work};
use crate::units::{Bytes, Hours, Share};

/// One way to run a job.
#[derive(Debug, Clone, PartialEq)]
pub struct JobOption {
    /// The offer, whose hardware can run it. The job's `allowed` is not yet applied.
    pub offer: OfferId,
    /// The job runs on a multiple of this many whole nodes.
    pub min_nodes: u32,
    /// The node-hours that the whole job takes here.
    pub node_hours: Hours,
    /// The same on spot, with lost work; `None` if it cannot use this offer's spot.
    pub spot_node_hours: Option<Hours>,
}

/// How a job runs on one offer's nodes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct JobSize {
    /// The fewest nodes that hold it.
    pub min_nodes: u32,
    /// The node-hours that it takes.
    pub node_hours: Hours,
    /// What takes most of that time; `None` for hours that the user gave.
    pub gate: Option<Gate>,
    /// The share of the dense bf16 peak that training reaches, with any wait for the link.
    pub utilisation: Option<Share>,
    /// Whether it is slowed by the network that is assumed for an offer that states none.
    pub network_assumed: bool,
}

/// Why a job cannot run on an offer.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum JobMiss {
    /// Its hours were given for other chips.
    #[error("its gpu_hours are not given for this chip")]
    NotListed,
    /// Its hours were given for a chip with more memory.
    #[error("its hours are for a chip of {wanted}, and this one has {has} (capacity)")]
    LessMemory {
        /// That chip's memory.
        wanted: Bytes,
        /// This one's.
        has: Bytes,
    },
    /// It is trained in a format that the chip has no matrix units for.
    #[error("the chip cannot train in {0} (compute)")]
    Format(Precision),
    /// Its state would have to be spread over more GPUs than their link can join.
    #[error(
        "its {state} of state needs {gpus} GPUs, and they have only PCIe between them (interconnect)"
    )]
    TooWide {
        /// Weights, gradients and optimiser state.
        state: Bytes,
        /// The GPUs that would hold it.
        gpus: u32,
    },
    /// No replica can serve its requests.
    #[error("{0}")]
    Serving(Miss),
    /// The model cannot be split over the offer's nodes.
    #[error("the model has no layout on these nodes")]
    NoLayout,
}

/// Past this factor on its hours, a job on spot is taken to make no progress.
const HOPELESS: f64 = 10.0;

/// How a job runs on each offer, in the scenario's order, or why it cannot.
pub fn size_job(scenario: &Scenario, job: &Job) -> Vec<Result<JobSize, JobMiss>> {
    let offers = scenario.offers.iter();
    let sizes: Vec<_> = match &job.work {
        Work::Training(work) => offers.map(|offer| training::size(job, work, offer)).collect(),
        Work::Inference(work) => inference::sizes(scenario, work),
        Work::Rlhf(rollouts, work) => (offers.zip(inference::sizes(scenario, rollouts)))
            .map(|(offer, rollouts)| training::with_rollouts(job, work, offer, rollouts?))
            .collect(),
        Work::GpuHours(known) => offers
            .map(|offer| {
                let found = known.iter().find(|(chip, _)| chip.name == offer.accelerator.name);
                found.map(|&(_, hours)| given(offer, hours)).ok_or(JobMiss::NotListed)
            })
            .collect(),
        Work::GpuHoursLike(chip, hours) => offers
            .map(|offer| {
                let (wanted, has) = (chip.labelled_memory, offer.accelerator.labelled_memory);
                let slower =
                    training::usual_speed(chip) / training::usual_speed(&offer.accelerator);
                let size = (has >= wanted).then(|| given(offer, *hours * slower));
                size.ok_or(JobMiss::LessMemory { wanted, has })
            })
            .collect(),
    };
    let at_least = |(size, offer): (Result<JobSize, _>, &Offer)| {
        let asked = job.min_gpus.div_ceil(offer.gpus_per_node);
        size.map(|size| {
            let min_nodes = match job.work {
                // Replicas that span nodes cannot use the nodes left over.
                Work::Inference(_) => asked.next_multiple_of(size.min_nodes),
                _ => asked.max(size.min_nodes),
            };
            JobSize { min_nodes, ..size }
        })
    };
    sizes.into_iter().zip(&scenario.offers).map(at_least).collect()
}

fn given(offer: &Offer, gpu_hours: Hours) -> JobSize {
    let node_hours = gpu_hours / f64::from(offer.gpus_per_node);
    JobSize { min_nodes: 1, node_hours, gate: None, utilisation: None, network_assumed: false }
}

/// The options of each job, in the scenario's order.
pub(crate) fn job_options(scenario: &Scenario) -> Vec<Vec<JobOption>> {
    let options = |job: &Job| {
        let sizes = size_job(scenario, job).into_iter().enumerate();
        let options = sizes.filter_map(|(offer, size)| {
            let size = size.ok()?;
            let spot = scenario.offers[offer].spot.as_ref().filter(|_| job.interruptible);
            let lost = spot.map(|spot| lost_work(job, &size, spot)).filter(|&by| by < HOPELESS);
            let JobSize { min_nodes, node_hours, .. } = size;
            let spot_node_hours = lost.map(|by| node_hours * by);
            Some(JobOption { offer, min_nodes, node_hours, spot_node_hours })
        });
        options.collect()
    };
    scenario.jobs.par_iter().map(options).collect()
}

/// The factor on a job's hours for what spot losses undo. A lost node's own restart is in its price.
///
/// Nodes that train in step all go back to the checkpoint when any one is lost. With losses at a
/// rate λ, an interval τ takes (e^λτ − 1) ÷ λ on average.
fn lost_work(job: &Job, size: &JobSize, spot: &Spot) -> f64 {
    let least = f64::from(size.min_nodes);
    let together = match job.work {
        Work::Training(_) | Work::Rlhf(..) => (size.node_hours / job.window()).ceil().max(least),
        _ => least,
    };
    let losses = together * (job.checkpoint_every / spot.mean_lifetime);
    let redone = if losses > 0.0 { losses.exp_m1() / losses } else { 1.0 };
    let waiting = (together - 1.0) * (spot.restart / spot.mean_lifetime);
    1.0 + spot.availability.0 * (redone * (1.0 + waiting) - 1.0)
}

/// A message for each job that none of the offers it may use can run.
pub(crate) fn unrunnable_jobs(scenario: &Scenario, menu: &Menu) -> Vec<String> {
    let jobs = scenario.jobs.iter().zip(&menu.jobs);
    let stuck = jobs.filter(|(job, options)| {
        !options.iter().any(|option| job.allowed.includes(&scenario.offers[option.offer]))
    });
    let message = |job: &Job| {
        let sizes = scenario.offers.iter().zip(size_job(scenario, job));
        let misses = sizes.filter(|(offer, _)| job.allowed.includes(offer));
        let closest = misses
            .filter_map(|(offer, size)| Some((offer, size.err()?)))
            .max_by(|a, b| a.0.accelerator.memory.0.total_cmp(&b.0.accelerator.memory.0));
        let closest = closest
            .map_or(String::new(), |(offer, miss)| format!("\n  closest: {}: {miss}", offer.name));
        let name = &job.name;
        format!(
            "no offer that the job {name:?} may use can run it{closest}\n  try: an offer of another chip"
        )
    };
    stuck.map(|(job, _)| message(job)).collect()
}
