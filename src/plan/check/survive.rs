//! With any one vendor, provider or region gone, the replicas off spot still serve enough.
//!
//! With one class and whole replicas that is a sum of capacities. Otherwise it is a linear
//! programme, so the plan carries a routing for each loss, and that is what is judged.

use super::demand::pools;
use super::{Judge, Verdict, exceeds, require};
use crate::plan::{Period, Placement};
use crate::serving::Role;
use crate::units::Rate;

pub(super) fn check(judge: &Judge, period: &Period) -> Verdict {
    let rules = &judge.scenario.constraints.survive;
    if rules.is_empty() {
        return Ok(());
    }
    let by_workload = judge.by_workload(period);
    for (index, rule) in rules.iter().enumerate() {
        let groups = judge.groups(rule.loss_of);
        for (group, &lost) in groups.names.iter().enumerate() {
            let mut rerouted = vec![None; period.placements.len()];
            // Another loss's routing will do where this one takes nothing that it uses.
            let mut reroutes = period.reroutes.iter().filter(|each| each.rule == index);
            let reroute =
                reroutes.clone().find(|each| each.lost == lost).or_else(|| reroutes.next());
            for (placement, load) in reroute.iter().flat_map(|reroute| &reroute.loads) {
                rerouted[*placement] = Some(&load[..]);
            }
            for (id, placed) in by_workload.iter().enumerate() {
                let workload = &judge.scenario.workloads[id];
                let left = (placed.iter())
                    .filter(|(_, each)| !each.spot && groups.of_offer[each.offer] != group);
                let plain = workload.classes.len() == 1
                    && placed.iter().all(|(_, each)| judge.deployment(each).role == Role::Whole);
                let served = if plain {
                    vec![left.map(|(_, each)| capacity(judge, each)).sum()]
                } else {
                    let loads = left.filter_map(|&(index, each)| Some((each, rerouted[index]?)));
                    served_by(judge, workload.classes.len(), &loads.collect::<Vec<_>>(), lost)?
                };
                let needed = judge.scenario.demand(id, period.when) * rule.serving.0;
                for (class, served) in workload.classes.iter().zip(served) {
                    let needed = needed.0 * class.share.0;
                    require!(
                        !exceeds(needed, served.0),
                        Survive,
                        "without {} {lost:?}, {} serves {} of {needed} req/s in class {}",
                        rule.loss_of,
                        workload.name,
                        served.0,
                        class.name
                    );
                }
            }
        }
    }
    Ok(())
}

fn capacity(judge: &Judge, placement: &Placement) -> Rate {
    judge.deployment(placement).capacity[0].unwrap_or_default() * f64::from(placement.replicas)
}

/// What a routing serves of each class, provided that its replicas can carry it.
fn served_by(
    judge: &Judge,
    classes: usize,
    loads: &[(&Placement, &[Rate])],
    lost: &str,
) -> Result<Vec<Rate>, super::Violation> {
    let mut served = vec![Rate(0.0); classes];
    for &(placement, load) in loads {
        let deployment = judge.deployment(placement);
        require!(
            !exceeds(deployment.busy(load), f64::from(placement.replicas)),
            Survive,
            "the reroute around {lost:?} overloads {} on {}",
            judge.scenario.workloads[placement.workload].name,
            judge.scenario.offers[placement.offer].name
        );
        if deployment.role != Role::Prefill {
            served.iter_mut().zip(load).for_each(|(served, &load)| *served += load);
        }
    }
    require!(
        pools(judge, loads.iter().copied()).all(|(prefill, decode)| !exceeds(decode, prefill)),
        Survive,
        "the reroute around {lost:?} decodes more than it prefills"
    );
    Ok(served)
}
