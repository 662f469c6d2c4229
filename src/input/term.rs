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

/// The keys that say what owned hardware costs to run.
pub(super) struct Running {
    pub(super) hosting: Option<Hosting>,
    pub(super) electricity: Option<UsdPerKwh>,
    pub(super) pue: Option<Factor>,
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
        Running { hosting, electricity, pue }: Running,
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
    months: u32,
    /// The price, owed for every hour of the term, with any upfront payment spread over it.
    pub(super) price: Price,
    /// The share of the whole contract that is paid in its first month. Default 0%.
    upfront: Option<Share>,
    /// The months between ordering and the start of service. Default 0.
    lead_months: Option<u32>,
    /// The last month in which the quote can be ordered.
    valid_until: Option<Month>,
    /// The smallest order.
    min_nodes: Option<u32>,
    /// Orders are multiples of this.
    step_nodes: Option<u32>,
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
        let Self { lead_months, valid_until, min_nodes, step_nodes, .. } = *self;
        let months = cx.within(&at.field("months"), self.months, 1..=limits::TERM_MONTHS);
        let upfront = self.upfront.unwrap_or_default();
        let price = node.price(self.price, &at.field("price"), cx);
        let payment = price.map(|price| Payment::Reserved { price, upfront });
        Ordering { lead_months, valid_until, min_nodes, step_nodes }.term(months, payment, at, cx)
    }
}

impl OwnKeys {
    pub(super) fn read(&self, node: Node, at: &Key, cx: &mut Context) -> Option<Term> {
        let Self { lead_months, valid_until, min_nodes, step_nodes, .. } = *self;
        let months = cx.within(&at.field("life_months"), self.life_months, 1..=limits::TERM_MONTHS);
        let payment = self.payment(node, at, cx);
        Ordering { lead_months, valid_until, min_nodes, step_nodes }.term(months, payment, at, cx)
    }

    fn payment(&self, node: Node, at: &Key, cx: &mut Context) -> Option<Payment> {
        let Self { hosting, electricity, pue, .. } = *self;
        let purchase = self.purchase.of_node(node.gpus);
        let cause = "a price of zero would make nodes free";
        cx.require(&at.field("purchase"), purchase.0 > 0.0, cause);
        let resale = self.resale.unwrap_or_default();
        cx.require(&at.field("resale"), resale.0 < 1.0, "a resale of 100% would make nodes free");
        let cause = "owned nodes need hosting or electricity, or they would run for nothing";
        cx.require(at, hosting.is_some() || electricity.is_some(), cause);
        let running = node.running(Running { hosting, electricity, pue }, at, cx)?;
        Some(Payment::Owned { purchase, resale, running })
    }
}

/// The keys that contracts and purchases share.
struct Ordering {
    lead_months: Option<u32>,
    valid_until: Option<Month>,
    min_nodes: Option<u32>,
    step_nodes: Option<u32>,
}

impl Ordering {
    /// The term, if these keys and the rest of it could be read.
    fn term(
        self,
        months: Option<u32>,
        payment: Option<Payment>,
        at: &Key,
        cx: &mut Context,
    ) -> Option<Term> {
        let mut count = |field, written: Option<u32>, least, most| {
            cx.within(&at.field(field), written.unwrap_or(least), least..=most)
        };
        let lead_months = count("lead_months", self.lead_months, 0, limits::MONTHS);
        let min_nodes = count("min_nodes", self.min_nodes, 1, limits::NODES);
        let step_nodes = count("step_nodes", self.step_nodes, 1, limits::NODES);
        Some(Term {
            months: months?,
            payment: payment?,
            lead_months: lead_months?,
            valid_until: self.valid_until,
            min_nodes: min_nodes?,
            step_nodes: step_nodes?,
        })
    }
}
