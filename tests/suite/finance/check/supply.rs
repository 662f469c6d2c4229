//! What can be ordered, rented and held.

use fleetmix::scenario::Term;

use super::*;

#[test]
fn orders_keep_to_their_terms() {
    let terms: [fn(&mut Term); 4] = [
        |term| term.lead_months = 1,
        |term| term.valid_until = Some(Month(0)),
        |term| term.min_nodes = 2,
        |term| term.step_nodes = 9,
    ];
    for change in terms {
        plain().rejects(Requirement::Orders, |it| {
            change(&mut it.case.scenario.offers[NORTH].terms[0])
        });
    }
}

#[test]
fn reserved_nodes_are_those_under_contract() {
    plain().rejects(Requirement::Reserved, |it| it.peak().nodes[0].reserved = 2);
    plain().rejects(Requirement::Reserved, |it| it.plan.commitments[0].start = Month(2));
    let existing = "existing: [{ offer: east, nodes: 1, price: $9/node-hour, months_left: 1 }]";
    let held = exhibit("", existing).with(|it| {
        it.plan.periods[..2].iter_mut().for_each(|period| period.nodes.push(nodes(EAST, 1, 0)));
    });
    held.rejects(Requirement::Reserved, |it| it.plan.periods[0].nodes.truncate(2));
}

#[test]
fn only_what_is_on_sale_is_rented() {
    plain().rejects(Requirement::OnSale, |it| it.peak().nodes[1].spot = 1);
    plain().rejects(Requirement::OnSale, |it| it.case.scenario.offers[SOUTH].on_demand = None);
    plain().rejects(Requirement::OnSale, |it| {
        it.case.scenario.offers[SOUTH].available_from = Month(2)
    });
    under("exclude: east").rejects(Requirement::Exclude, Exhibit::rent_east);
    plain().rejects(Requirement::Exclude, |it| it.case.scenario.constraints.exclude = vec![NORTH]);
    under("max_rack_power: 10kW").rejects(Requirement::MaxRackPower, Exhibit::rent_east);
}

#[test]
fn supply_is_limited() {
    let limited = plain().with(|it| {
        it.case.scenario.offers[NORTH].max_nodes = Some(1);
        it.case.scenario.offers[SOUTH].max_on_demand_nodes = Some(1);
    });
    limited.rejects(Requirement::MaxNodes, |it| it.peak().nodes[0].spot = 1);
    limited.rejects(Requirement::MaxOnDemandNodes, |it| it.peak().nodes[1].on_demand = 2);
    for limit in ["max_nodes: 1", "max_gpus: 15"] {
        under(&format!("quotas: [{{ name: us, offers: [north, east], {limit} }}]"))
            .rejects(Requirement::Quotas, Exhibit::rent_east);
    }
}

#[test]
fn a_pinned_offer_is_held() {
    under("pin: { offer: east, nodes: 1 }")
        .in_every_period(|period| period.nodes.push(nodes(EAST, 0, 1)))
        .rejects(Requirement::Pin, |it| it.trough().nodes.truncate(2));
}
