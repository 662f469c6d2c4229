//! Each new commitment is one that can be ordered.

use super::{Judge, Verdict, require, supply};

pub(super) fn check(judge: &Judge) -> Verdict {
    for order in &judge.plan.commitments {
        let offer = &judge.scenario.offers[order.offer];
        let term = &offer.terms[order.term];
        supply::check_open(judge, order.offer)?;
        require!(
            offer.can_start(term, order.start),
            Orders,
            "a {}-month term of {} cannot start in month {}",
            term.months,
            offer.name,
            order.start.0
        );
        require!(
            order.nodes >= term.min_nodes && order.nodes.is_multiple_of(term.step_nodes),
            Orders,
            "{} nodes of {} are ordered, where orders start at {} and go in steps of {}",
            order.nodes,
            offer.name,
            term.min_nodes,
            term.step_nodes
        );
    }
    Ok(())
}
