//! What the periods of one month rent, on demand and on spot.

use super::{EntryKind, Period, Pricing};
use crate::scenario::{OfferId, Scenario, When};
use crate::units::{Hours, Usd, UsdPerNodeHour};

/// The node-hours rented from one offer in one way.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Rental {
    pub offer: OfferId,
    /// On demand or spot.
    pub kind: EntryKind,
    pub hours: Hours,
    /// Undiscounted.
    pub price: UsdPerNodeHour,
}

/// A month's rentals. Those that are not on sale have no price, and are left out.
pub(crate) fn rentals(scenario: &Scenario, periods: &[Period]) -> impl Iterator<Item = Rental> {
    let (pricing, When { outlook, month, .. }) = (Pricing::new(scenario), periods[0].when);
    let mut counts = vec![(0.0, 0.0); scenario.offers.len()];
    for held in periods.iter().flat_map(|period| &period.nodes) {
        counts[held.offer].0 += f64::from(held.on_demand);
        counts[held.offer].1 += f64::from(held.spot);
    }
    let rented = counts.into_iter().enumerate().filter(|&(_, counts)| counts != (0.0, 0.0));
    let ways = rented.flat_map(move |(offer, (on_demand, spot))| {
        [
            (offer, EntryKind::OnDemand, on_demand, pricing.on_demand(offer, outlook, month)),
            (offer, EntryKind::Spot, spot, pricing.spot(offer, outlook, month)),
        ]
    });
    ways.filter(|&(_, _, nodes, _)| nodes > 0.0).filter_map(|(offer, kind, nodes, price)| {
        Some(Rental { offer, kind, hours: scenario.period_hours() * nodes, price: price? })
    })
}

/// What a month's rentals cost, undiscounted.
pub(super) fn rent(scenario: &Scenario, periods: &[Period]) -> Usd {
    rentals(scenario, periods).map(|each| each.price * each.hours).sum()
}
