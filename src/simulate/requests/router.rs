//! The router that a plan assumes, in words: each class is split between pools in the plan's
//! proportions, and a pool's replicas take requests in turn.

use itertools::Itertools;

use crate::plan::{Period, Placement};
use crate::scenario::{RequestClass, Scenario, WorkloadId};
use crate::serving::{Deployment, Menu, Role};
use crate::units::{Rate, Share, grouped};

/// How a workload's requests are routed in a period, as a sentence for each class. Empty where all
/// its requests go to one pool.
pub fn routing_rule(
    scenario: &Scenario,
    menu: &Menu,
    period: &Period,
    workload: WorkloadId,
) -> Vec<String> {
    let loaded = period.placements_of(workload).filter(|each| each.is_loaded());
    let pools = loaded.map(|each| (each, each.deployment_in(menu))).collect_vec();
    if pools.len() < 2 {
        return Vec::new();
    }
    let classes = &scenario.workloads[workload].classes;
    let rules = classes.iter().enumerate().filter_map(|(place, class)| {
        let used = pools.iter().copied().filter(|(placement, _)| placement.load[place].0 > 0.0);
        let (decoding, first): (Vec<_>, Vec<_>) =
            used.partition(|(_, each)| each.role == Role::Decode);
        let then = destinations(scenario, &decoding, place);
        let then = then.map_or(String::new(), |pools| format!("; after prefill, to {pools}"));
        let first = destinations(scenario, &first, place)?;
        Some(format!("Send {} to {first}{then}.", requests_of(class, classes.len())))
    });
    rules.collect()
}

/// Pools with their shares of a class, the largest first.
fn destinations(
    scenario: &Scenario,
    pools: &[(&Placement, &Deployment)],
    class: usize,
) -> Option<String> {
    let total: Rate = pools.iter().map(|(placement, _)| placement.load[class]).sum();
    let by_load = pools.iter().sorted_by(|a, b| b.0.load[class].0.total_cmp(&a.0.load[class].0));
    let named = by_load.map(|(placement, deployment)| {
        let mut name = format!("{} × {}", placement.replicas, deployment.footprint);
        if deployment.role != Role::Whole {
            name += &format!(" for {}", deployment.role);
        }
        name += &format!(" on {}", scenario.offers[placement.offer].name);
        if placement.spot {
            name += " spot";
        }
        if pools.len() > 1 {
            name += &format!(" ({})", Share(placement.load[class] / total));
        }
        name
    });
    named.reduce(|list, name| format!("{list} and {name}"))
}

/// A class by what a router can see of it.
fn requests_of(class: &RequestClass, classes: usize) -> String {
    let tokens = |length: u32| grouped(length.into(), 0);
    let prompts = class.sizes.as_ref().and_then(|sizes| sizes.prompts.clone());
    match prompts.map(|range| range.into_inner()) {
        Some((1, last)) => format!("prompts of up to {} tokens", tokens(last)),
        Some((first, u32::MAX)) => format!("prompts of over {} tokens", tokens(first - 1)),
        Some((first, last)) => format!("prompts of {} to {} tokens", tokens(first), tokens(last)),
        None if classes == 1 => "requests".into(),
        None => format!("{:?} requests", class.name),
    }
}
