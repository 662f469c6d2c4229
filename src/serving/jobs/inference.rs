//! Batch inference: the serving engine's capacity with no latency target.

use itertools::Itertools;
use rayon::prelude::*;

use super::{JobMiss, JobSize};
use crate::roofline::Replica;
use crate::scenario::{Inference, Scenario, Serving};
use crate::serving::{Miss, Promise, candidates};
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

    let mut best = vec![Err(JobMiss::NoLayout); scenario.offers.len()];
    for (candidate, capacity) in candidates.iter().zip(capacities) {
        for &id in &candidate.offers {
            let (gpus, in_node) = (candidate.layout.gpus(), scenario.offers[id].gpus_per_node);
            let size = capacity.as_ref().map(|capacity| {
                let (min_nodes, replicas) = (gpus.div_ceil(in_node), (in_node / gpus).max(1));
                let seconds =
                    requests / capacity.rate.0 * f64::from(min_nodes) / f64::from(replicas);
                JobSize {
                    min_nodes,
                    node_hours: Seconds(seconds).into(),
                    gate: Some(capacity.gate),
                    utilisation: None,
                    network_assumed: false,
                }
            });
            best[id] = match (&best[id], size) {
                (Ok::<JobSize, _>(known), Ok(size)) if size.node_hours < known.node_hours => {
                    Ok(size)
                }
                (Ok(known), _) => Ok(*known),
                (Err(_), size) => size.map_err(|miss| JobMiss::Serving(miss.clone())),
            };
        }
    }
    best
}
