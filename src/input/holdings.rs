//! The `existing` and `own_fleet` keys: nodes already signed for, and those the user means to order.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;

use super::market::Market;
use super::term::{Node, Running};
use super::{Context, Key, Name, Problem, limits};
use crate::scenario::{Commitment, Existing, Offer, Payment, Term};
use crate::units::{Factor, Hosting, Month, Price, Share, UsdPerKwh};

/// A contract already signed, or hardware already paid off.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ExistingKeys {
    /// The offer that describes the nodes.
    offer: Name,
    /// How many nodes.
    nodes: u32,
    /// The months that it still runs, from month 1.
    months_left: u32,
    /// A contract's price.
    price: Option<Price>,
    /// The share of what remains that was paid before month 1. Default 0%.
    prepaid: Option<Share>,
    /// For hardware that is paid off: space, cooling plant and staff.
    hosting: Option<Hosting>,
    /// For hardware that is paid off: the price of electricity.
    electricity: Option<UsdPerKwh>,
    /// The site's power over the nodes' own. Default 1.3.
    pue: Option<Factor>,
}

impl ExistingKeys {
    pub(super) fn read(self, market: &Market, at: &Key, cx: &mut Context) -> Option<Existing> {
        let nodes = cx.within(&at.field("nodes"), self.nodes, 0..=limits::NODES);
        let months = cx.within(&at.field("months_left"), self.months_left, 1..=limits::TERM_MONTHS);
        let is_owned = self.hosting.is_some() || self.electricity.is_some();
        let cause =
            "give a contract's price, or hosting and electricity for hardware that is paid off";
        cx.require(at, self.price.is_some() != is_owned, cause)?;
        let offer = cx.check(&at.field("offer"), market.names.place(&self.offer))?;
        let Offer { gpus_per_node, node_power, .. } = market.offers[offer];
        let node = Node { gpus: gpus_per_node, power: node_power };
        let Self { hosting, electricity, pue, .. } = self;
        let running = node.running(Running { hosting, electricity, pue }, at, cx)?;
        Some(Existing {
            offer,
            nodes: nodes?,
            price: self.price.map_or(running, |price| price.of_node(node.gpus)),
            months_left: months?,
            prepaid: self.prepaid.unwrap_or_default(),
        })
    }
}

/// Refuses existing nodes that are more than their offer's supply, which counts them.
pub(super) fn check_supply(existing: &[Existing], offers: &[Offer], at: &Key, cx: &mut Context) {
    let mut held = vec![0_u64; offers.len()];
    for (index, contract) in existing.iter().enumerate() {
        let (offer, held) = (&offers[contract.offer], &mut held[contract.offer]);
        *held += u64::from(contract.nodes);
        let most = offer.max_nodes.unwrap_or(limits::NODES);
        if *held > u64::from(most) {
            let name = &offer.name;
            let problem = Problem::new(format!(
                "{held} nodes of {name:?} pass its limit of {most}"
            ))
            .help(format!("max_nodes of {held} or more, since it counts existing nodes too"));
            cx.report(&at.item(index).field("nodes"), problem);
        }
    }
}

/// One order in the user's own calendar.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct OrderKeys {
    /// The offer.
    offer: Name,
    /// How many nodes.
    nodes: u32,
    /// The first month of service. Default 1.
    start_month: Option<Month>,
    /// The term's length or the hardware's life, if the offer has several terms.
    months: Option<u32>,
    /// The term's upfront share, if several have that length.
    upfront: Option<Share>,
    /// Whether the nodes are bought, if a reserved term has the same length.
    own: Option<bool>,
}

impl OrderKeys {
    pub(super) fn read(
        self,
        market: &Market,
        months: u32,
        at: &Key,
        cx: &mut Context,
    ) -> Option<Commitment> {
        let start = self.start_month.unwrap_or(Month(1));
        let start = Month(cx.within(&at.field("start_month"), start.0, 1..=months)?);
        let nodes = cx.within(&at.field("nodes"), self.nodes, 1..=limits::NODES)?;
        let id = cx.check(&at.field("offer"), market.names.place(&self.offer))?;
        let offer = &market.offers[id];
        let place = cx.check(at, self.term_of(offer))?;
        let term @ Term { min_nodes, step_nodes, .. } = &offer.terms[place];
        let cause = "the term cannot start then, given available_from, lead_months and valid_until";
        cx.require(&at.field("start_month"), offer.can_start(term, start), cause)?;
        let cause = format!("an order is at least {min_nodes} nodes, in multiples of {step_nodes}");
        let can_be_ordered = nodes >= *min_nodes && nodes.is_multiple_of(*step_nodes);
        cx.require(&at.field("nodes"), can_be_ordered, &cause)?;
        Some(Commitment { start, offer: id, term: place, nodes })
    }

    fn term_of(&self, offer: &Offer) -> Result<usize, Problem> {
        let upfront = |term: &Term| match term.payment {
            Payment::Reserved { upfront, .. } => Some(upfront),
            Payment::Owned { .. } => None,
        };
        let is_meant = |term: &Term| {
            self.months.is_none_or(|months| months == term.months)
                && self.upfront.is_none_or(|share| Some(share) == upfront(term))
                && self.own.is_none_or(|own| own == upfront(term).is_none())
        };
        let spelled = |term: &Term| match upfront(term) {
            Some(share) => format!("months: {}, upfront: {share}", term.months),
            None => format!("months: {}, own: true", term.months),
        };
        let name = &offer.name;
        let cause = match offer.terms.iter().positions(is_meant).collect_vec()[..] {
            [place] => return Ok(place),
            _ if offer.terms.is_empty() => {
                return Err(Problem::new(format!("{name:?} cannot be reserved or bought"))
                    .help("listing commitments only; rentals are chosen around them"));
            }
            [] => format!("{name:?} has no such term"),
            _ => format!("{name:?} has several such terms"),
        };
        Err(Problem::new(cause).help(offer.terms.iter().map(spelled).join("; or ")))
    }
}
