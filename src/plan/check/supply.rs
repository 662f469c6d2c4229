//! The nodes held are those under contract and rentals that can be had, within every limit on supply.

use super::{Judge, Verdict, require};
use crate::plan::{Nodes, Period};
use crate::scenario::OfferId;

pub(super) fn check(judge: &Judge, period: &Period) -> Verdict {
    let offers = &judge.scenario.offers;
    let mut nodes: Vec<_> = (0..offers.len())
        .map(|offer| Nodes { offer, reserved: 0, on_demand: 0, spot: 0 })
        .collect();
    for held in &period.nodes {
        nodes[held.offer] = *held;
    }
    for held in &nodes {
        check_offer(judge, period, held)?;
    }
    for quota in &judge.scenario.constraints.quotas {
        let shared = || quota.offers.iter().map(|&id| (&offers[id], nodes[id].count()));
        let held: u64 = shared().map(|(_, nodes)| nodes).sum();
        let gpus: u64 = shared().map(|(offer, nodes)| nodes * u64::from(offer.gpus_per_node)).sum();
        require!(
            within(held, quota.max_nodes) && within(gpus, quota.max_gpus),
            Quotas,
            "{} does not allow {held} nodes with {gpus} GPUs",
            quota.name
        );
    }
    for pin in &judge.scenario.constraints.pin {
        let (offer, held) = (&offers[pin.offer], nodes[pin.offer].off_spot());
        require!(
            period.when.month < offer.available_from || held >= u64::from(pin.nodes),
            Pin,
            "{held} nodes of {} are held off spot, not {}",
            offer.name,
            pin.nodes
        );
    }
    Ok(())
}

/// New nodes may be taken from the offer.
pub(super) fn check_open(judge: &Judge, id: OfferId) -> Verdict {
    let (constraints, offer) = (&judge.scenario.constraints, &judge.scenario.offers[id]);
    require!(!constraints.exclude.contains(&id), Exclude, "new nodes come from {}", offer.name);
    require!(
        constraints.max_rack_power.is_none_or(|limit| offer.rack_power <= limit),
        MaxRackPower,
        "{} needs a rack of {:.0} W",
        offer.name,
        offer.rack_power.0
    );
    Ok(())
}

fn check_offer(judge: &Judge, period: &Period, held: &Nodes) -> Verdict {
    let offer = &judge.scenario.offers[held.offer];
    let rates = &judge.rates(period.when)[held.offer];
    let name = &offer.name;
    require!(
        held.reserved == rates.reserved,
        Reserved,
        "{} nodes of {name} are listed, and {} are under contract",
        held.reserved,
        rates.reserved
    );
    if held.on_demand > 0 || held.spot > 0 {
        check_open(judge, held.offer)?;
    }
    require!(held.on_demand == 0 || rates.on_demand.is_some(), OnSale, "{name} has no on-demand");
    require!(held.spot == 0 || rates.spot.is_some(), OnSale, "{name} has no spot");
    require!(within(held.count(), offer.max_nodes), MaxNodes, "{name} holds {}", held.count());
    require!(
        within(held.on_demand.into(), offer.max_on_demand_nodes),
        MaxOnDemandNodes,
        "{name} rents {}",
        held.on_demand
    );
    Ok(())
}

fn within(count: u64, limit: Option<u32>) -> bool {
    limit.is_none_or(|limit| count <= u64::from(limit))
}
