//! Replicas and jobs fit on the nodes held, spot apart from the rest.

use super::{Judge, Verdict, require};
use crate::plan::{Period, Tenants};

pub(super) fn check(judge: &Judge, period: &Period) -> Verdict {
    for ((id, spot), tenants) in Tenants::of(judge.menu, period) {
        let offer = &judge.scenario.offers[id];
        let nodes = period
            .nodes
            .iter()
            .find(|held| held.offer == id)
            .map_or(0, |held| if spot { held.spot.into() } else { held.off_spot() });
        require!(
            tenants.fit(nodes, offer.gpus_per_node),
            Packing,
            "{nodes} nodes of {}{} cannot hold replicas {:?} and {} nodes of jobs",
            offer.name,
            if spot { " on spot" } else { "" },
            tenants.replicas,
            tenants.job_nodes
        );
    }
    Ok(())
}
