//! The `reserved` and `own` keys of an offer: the ways to commit to a node.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Context, Key, Problem, limits};
use crate::scenario::{Payment, Term};
use crate::units::{
    Factor, Hosting, Month, Price, PurchasePrice, Share, UsdPerKwh, UsdPerNodeHour, Watts,
};

/// The node that prices are for.
#[derive(Debug, Clone, Copy)]
pub(super) struct Node {
    pub(super) gpus: u32,
    pub(super) power: Watts,
}

impl Node {
    /// Its hourly price, which cannot be nothing.
    pub(super) fn price(self, price: Price, at: &Key, cx: &mut Context) -> Option<UsdPerNodeHour> {
        if price.hourly.0 > 0.0 {
            return Some(price.of_node(self.gpus));
        }
        let problem = Problem::new("a price of zero would make nodes free");
        cx.refuse(at, problem.help("leaving the key out, if this is not offered"))
    }

    /// What it costs to keep running for an hour, if the hardware is owned.
    pub(super) fn running(
        self,
        (hosting, electricity, pue): (Option<Hosting>, Option<UsdPerKwh>, Option<Factor>),
        at: &Key,
        cx: &mut Context,
    ) -> Option<UsdPerNodeHour> {
        const USUAL_PUE: f64 = 1.3;
        if let Some(Factor(pue)) = pue {
            let at = at.field("pue");
            cx.require(&at, electricity.is_some(), "pue has no effect without electricity")?;
            let cause = "pue is the site's power over the nodes' own, from 1 to 3";
            cx.require(&at, (1.0..=3.0).contains(&pue), cause)?;
        } else if electricity.is_some() {
            cx.assume(format!("Owned nodes with no stated PUE are taken to have {USUAL_PUE}."));
        }
        if electricity.is_some() {
            cx.assume("Owned nodes pay for electricity at their full rated power, in every hour.");
        }
        let kilowatts = self.power.0 / 1e3;
        let hosting = match hosting {
            Some(Hosting::Flat(price)) => price.of_node(self.gpus).0,
            Some(Hosting::ByPower(UsdPerKwh(price))) => price * kilowatts,
            None => 0.0,
        };
        let energy = kilowatts * pue.map_or(USUAL_PUE, |pue| pue.0);
        Some(UsdPerNodeHour(hosting + electricity.map_or(0.0, |price| price.0 * energy)))
    }
}

/// A reserved contract.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ReservedKeys {
    /// The contract's length.
    pub(super) months: u32,
    /// The price, owed for every hour of the term, with any upfront payment spread over it.
    pub(super) price: Price,
    /// The share of the whole contract that is paid in its first month. Default 0%.
    pub(super) upfront: Option<Share>,
    /// The months between ordering and the start of service. Default 0.
    pub(super) lead_months: Option<u32>,
    /// The last month in which the quote can be ordered.
    pub(super) valid_until: Option<Month>,
    /// The smallest order.
    pub(super) min_nodes: Option<u32>,
    /// Orders are multiples of this.
    pub(super) step_nodes: Option<u32>,
}

/// Hardware bought outright.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct OwnKeys {
    /// The purchase price, paid in the first month of service.
    purchase: PurchasePrice,
    /// How many months it serves.
    life_months: u32,
    /// The share of the purchase price recovered at the end of its life. Default 0%.
    resale: Option<Share>,
    /// Space, cooling plant and staff.
    hosting: Option<Hosting>,
    /// The price of electricity.
    electricity: Option<UsdPerKwh>,
    /// The site's power over the nodes' own. Default 1.3.
    pue: Option<Factor>,
    /// The months between ordering and the start of service. Default 0.
    lead_months: Option<u32>,
    /// The last month in which the quote can be ordered.
    valid_until: Option<Month>,
    /// The smallest order.
    min_nodes: Option<u32>,
    /// Orders are multiples of this.
    step_nodes: Option<u32>,
}

impl ReservedKeys {
    pub(super) fn read(&self, node: Node, at: &Key, cx: &mut Context) -> Option<Term> {
        let months = cx.within(&at.field("months"), self.months, 1..=limits::TERM_MONTHS);
        let price = node.price(self.price, &at.field("price"), cx);
        let order = order([self.lead_months, self.min_nodes, self.step_nodes], at, cx);
        let [lead_months, min_nodes, step_nodes] = order?;
        let payment =
            Payment::Reserved { price: price?, upfront: self.upfront.unwrap_or_default() };
        let valid_until = self.valid_until;
        Some(Term { months: months?, payment, lead_months, valid_until, min_nodes, step_nodes })
    }
}

impl OwnKeys {
    pub(super) fn read(&self, node: Node, at: &Key, cx: &mut Context) -> Option<Term> {
        let months = cx.within(&at.field("life_months"), self.life_months, 1..=limits::TERM_MONTHS);
        let purchase = self.purchase.of_node(node.gpus);
        cx.require(
            &at.field("purchase"),
            purchase.0 > 0.0,
            "a price of zero would make nodes free",
        );
        let resale = self.resale.unwrap_or_default();
        cx.require(&at.field("resale"), resale.0 < 1.0, "a resale of 100% would make nodes free");
        let cause = "owned nodes need hosting or electricity, or they would run for nothing";
        cx.require(at, self.hosting.is_some() || self.electricity.is_some(), cause);
        let running = node.running((self.hosting, self.electricity, self.pue), at, cx);
        let order = order([self.lead_months, self.min_nodes, self.step_nodes], at, cx);
        let [lead_months, min_nodes, step_nodes] = order?;
        let payment = Payment::Owned { purchase, resale, running: running? };
        let valid_until = self.valid_until;
        Some(Term { months: months?, payment, lead_months, valid_until, min_nodes, step_nodes })
    }
}

/// The lead time, least order and step, with their defaults.
fn order([lead, least, step]: [Option<u32>; 3], at: &Key, cx: &mut Context) -> Option<[u32; 3]> {
    let lead = cx.within(&at.field("lead_months"), lead.unwrap_or(0), 0..=limits::MONTHS);
    let least = cx.within(&at.field("min_nodes"), least.unwrap_or(1), 1..=limits::NODES);
    let step = cx.within(&at.field("step_nodes"), step.unwrap_or(1), 1..=limits::NODES);
    Some([lead?, least?, step?])
}
