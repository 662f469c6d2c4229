//! Batch inference: the serving engine's capacity with no latency target.

use itertools::Itertools;
use rayon::prelude::*;

use super::{JobMiss, JobSize};
use crate::roofline::Replica;
use crate::scenario::{Inference, Offer, Scenario, Serving};
use crate::serving::{Candidate, Capacity, Miss, Promise, candidates};
use crate::units::Seconds;

/// The quickest deployment on each offer, for each of its nodes.
pub(super) fn sizes(scenario: &Scenario, work: &Inference) -> Vec<Result<JobSize, JobMiss>> {
    let Inference { serving, sizes, requests } = work;
    let Serving { latency, burst, levers, max_context, .. } = serving;
    let promise = Promise::new(sizes, *latency, burst, *levers, *max_context);
    let chips = scenario.offers.iter().map(|offer| &offer.accelerator).unique_by(|chip| &chip.name);
    let candidates = chips.flat_map(|chip| candidates::on_chip(scenario, serving, chip));
    let candidates = candidates.filter(|each| !each.offers.is_empty());
    // The widest comes last, so that its reason is the one kept.
    let candidates = candidates.sorted_by_key(|each| each.footprint).collect_vec();
    let capacities: Vec<Result<_, Miss>> = (candidates.par_iter())
        .map(|each| {
            promise.capacity(&Replica::new(&each.setup(serving, &scenario.catalog.calibration))?)
        })
        .collect();

    let mut best: Vec<Result<JobSize, _>> = vec![Err(JobMiss::NoLayout); scenario.offers.len()];
    for (candidate, capacity) in candidates.iter().zip(capacities) {
        for &id in &candidate.offers {
            let size = match &capacity {
                Ok(capacity) => Ok(size(*requests, candidate, capacity, &scenario.offers[id])),
                Err(miss) => Err(JobMiss::Serving(miss.clone())),
            };
            let is_better = match (&best[id], &size) {
                (Ok(known), Ok(size)) => size.node_hours < known.node_hours,
                (known, _) => known.is_err(),
            };
            if is_better {
                best[id] = size;
            }
        }
    }
    best
}

fn size(requests: f64, candidate: &Candidate, capacity: &Capacity, offer: &Offer) -> JobSize {
    let (gpus, in_node) = (candidate.layout.gpus(), offer.gpus_per_node);
    let (min_nodes, replicas) = (gpus.div_ceil(in_node), (in_node / gpus).max(1));
    let seconds = requests / capacity.rate.0 * f64::from(min_nodes) / f64::from(replicas);
    JobSize {
        min_nodes,
        node_hours: Seconds(seconds).into(),
        gate: Some(capacity.gate),
        utilisation: None,
        network_assumed: false,
    }
}
