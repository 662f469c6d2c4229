//! The `constraints` key.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::decode::all;
use super::forms::listed;
use super::market::Market;
use super::{Choice, Context, Key, Name, OneOrList, Problem, limits, names};
use crate::catalog::Catalog;
use crate::scenario::{Constraints, Domain, MinVendors, Offer, Pin, Quota, ShareBasis, Survive};
use crate::units::{Share, Usd, Watts};

/// The procurement rules.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ConstraintKeys {
    /// The most that one chip vendor may have, in every period.
    max_vendor_share: Option<Share>,
    /// The most that one provider may have, in every period.
    max_provider_share: Option<Share>,
    /// A least number of vendors, each with a least share.
    min_vendors: Option<MinVendorKeys>,
    /// What those three rules are shares of. Default: the work served.
    shares_of: Option<Choice<ShareBasis>>,
    /// The most providers used over the horizon.
    max_providers: Option<u32>,
    /// The most of each workload's traffic that goes to spot. Default 0%.
    max_spot_share: Option<Share>,
    /// The most that the nodes held may draw.
    max_power: Option<Watts>,
    /// The most that one rack may draw.
    max_rack_power: Option<Watts>,
    /// The most that liquid-cooled nodes may draw; 0kW if the site has no liquid cooling.
    max_liquid_cooled_power: Option<Watts>,
    /// Paid once if any node of the vendor is held.
    porting_cost: Option<IndexMap<Name, Usd>>,
    /// The losses that the fleet must ride out.
    survive: Option<OneOrList<SurviveKeys>>,
    /// The most cash paid in any month, leaving out upfront payments and porting.
    monthly_budget: Option<Usd>,
    /// The most paid in upfront shares and purchases over the horizon.
    upfront_budget: Option<Usd>,
    /// Limits that several offers share.
    quotas: Option<Vec<QuotaKeys>>,
    /// Offers that must be held.
    pin: Option<OneOrList<PinKeys>>,
    /// Offers from which no new node is taken.
    exclude: Option<OneOrList<Name>>,
}

/// A least number of vendors.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct MinVendorKeys {
    /// How many.
    count: u32,
    /// The least share of each.
    share: Share,
}

/// A loss that the fleet must ride out.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SurviveKeys {
    /// Any one of these is gone.
    loss_of: Choice<Domain>,
    /// The share of every workload that is still served. Default 100%.
    serving: Option<Share>,
}

/// A limit on what several offers hold together. An offer shares it if it matches every list given.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct QuotaKeys {
    /// Unique among the quotas.
    name: Name,
    /// These offers.
    offers: Option<OneOrList<Name>>,
    /// The offers of these providers.
    providers: Option<OneOrList<Name>>,
    /// The offers in these regions.
    regions: Option<OneOrList<Name>>,
    /// The offers of these chips.
    gpus: Option<OneOrList<Name>>,
    /// The most nodes.
    max_nodes: Option<u32>,
    /// The most GPUs.
    max_gpus: Option<u32>,
}

/// An offer that must be held.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct PinKeys {
    /// The offer.
    offer: Name,
    /// The least nodes held in every period. Default 1.
    nodes: Option<u32>,
}

/// Reads the rules. With no market, because it could not be read, it only looks for problems.
pub(super) fn read(
    keys: ConstraintKeys,
    at: &Key,
    catalog: &Catalog,
    market: Option<&Market>,
    cx: &mut Context,
) -> Option<Constraints> {
    let has_shares = keys.max_vendor_share.or(keys.max_provider_share).is_some();
    let cause =
        "shares_of has no effect without max_vendor_share, max_provider_share or min_vendors";
    cx.require(at, keys.shares_of.is_none() || has_shares || keys.min_vendors.is_some(), cause);
    if let Some(MinVendorKeys { count, share }) = keys.min_vendors {
        let at = at.field("min_vendors");
        cx.within(&at.field("count"), count, 1..=100);
        let is_possible = share.0 > 0.0 && share.0 * f64::from(count) <= 1.0 + 1e-9;
        let cause = "each vendor's share must be above 0%, and together they cannot pass 100%";
        cx.require(&at.field("share"), is_possible, cause);
    }
    cx.within(&at.field("max_providers"), keys.max_providers.unwrap_or(1), 1..=limits::NODES);
    let porting_cost = porting_cost(
        &keys.porting_cost.unwrap_or_default(),
        catalog,
        &at.field("porting_cost"),
        cx,
    );

    let market = market?;
    let survive = listed(&keys.survive).iter().map(|rule| rule.read(&market.offers, cx)).collect();
    let exclude = all(listed(&keys.exclude), &at.field("exclude"), cx, |name, at, cx| {
        cx.check(at, market.names.place(name))
    });
    let pin = all(listed(&keys.pin), &at.field("pin"), cx, |pin, at, cx| {
        let nodes = cx.within(&at.field("nodes"), pin.nodes.unwrap_or(1), 1..=limits::NODES);
        let offer = cx.check(&at.field("offer"), market.names.place(&pin.offer));
        Some(Pin { offer: offer?, nodes: nodes? })
    });
    let quotas = keys.quotas.unwrap_or_default();
    cx.distinct(&at.field("quotas"), quotas.iter().map(|quota| &*quota.name));
    let quotas =
        all(&quotas, &at.field("quotas"), cx, |quota, at, cx| quota.read(catalog, market, at, cx));
    Some(Constraints {
        max_vendor_share: keys.max_vendor_share,
        max_provider_share: keys.max_provider_share,
        min_vendors: keys
            .min_vendors
            .map(|keys| MinVendors { count: keys.count, share: keys.share }),
        shares_of: keys.shares_of.map(|basis| basis.0).unwrap_or_default(),
        max_providers: keys.max_providers,
        max_spot_share: keys.max_spot_share.unwrap_or_default(),
        max_power: keys.max_power,
        max_rack_power: keys.max_rack_power,
        max_liquid_cooled_power: keys.max_liquid_cooled_power,
        porting_cost,
        survive,
        monthly_budget: keys.monthly_budget,
        upfront_budget: keys.upfront_budget,
        quotas: quotas?,
        pin: pin?,
        exclude: exclude?,
    })
}

fn porting_cost(
    written: &IndexMap<Name, Usd>,
    catalog: &Catalog,
    at: &Key,
    cx: &mut Context,
) -> BTreeMap<String, Usd> {
    cx.distinct_keys(at, written);
    let by_vendor = |(vendor, cost): (&Name, &Usd)| {
        Some((cx.check(&at.field(vendor), names::vendor(vendor, catalog))?, *cost))
    };
    written.iter().filter_map(by_vendor).collect()
}

impl SurviveKeys {
    fn read(&self, offers: &[Offer], cx: &mut Context) -> Survive {
        let Choice(loss_of) = self.loss_of;
        if loss_of == Domain::Region && offers.iter().any(|offer| offer.region.is_none()) {
            cx.assume(
                "The offers that name no region are taken to share one, and to fail together.",
            );
        }
        Survive { loss_of, serving: self.serving.unwrap_or(Share(1.0)) }
    }
}

impl QuotaKeys {
    fn read(
        &self,
        catalog: &Catalog,
        market: &Market,
        at: &Key,
        cx: &mut Context,
    ) -> Option<Quota> {
        let has_limit = self.max_nodes.or(self.max_gpus).is_some();
        cx.require(at, has_limit, "a quota needs max_nodes or max_gpus");
        cx.within(&at.field("max_nodes"), self.max_nodes.unwrap_or(0), 0..=limits::NODES);
        cx.within(&at.field("max_gpus"), self.max_gpus.unwrap_or(0), 0..=limits::NODES);
        let lists = [
            ("offers", &self.offers, &market.names),
            ("providers", &self.providers, &market.providers),
            ("regions", &self.regions, &market.regions),
        ];
        let mut matches = Vec::new();
        for (field, names, index) in lists {
            let Some(names) = names else { continue };
            matches.push(names.read_each(&at.field(field), cx, |name, at, cx| {
                cx.check(at, index.places(name))
            })?);
        }
        if let Some(chips) = &self.gpus {
            matches.push(chips.read_each(&at.field("gpus"), cx, |name, at, cx| {
                let chip = cx.check(at, names::chip(name, catalog))?;
                Some(market.chips.places(&chip.name).unwrap_or_default())
            })?);
        }
        let matches = matches.iter().map(|ids| BTreeSet::from_iter(ids.concat()));
        let Some(sharing) = matches.reduce(|so_far, next| &so_far & &next) else {
            let cause = "a quota needs the offers, providers, regions or gpus that share it";
            return cx.refuse(at, Problem::new(cause));
        };
        cx.require(at, !sharing.is_empty(), "no offer matches every list of this quota")?;
        let (max_nodes, max_gpus) = (self.max_nodes, self.max_gpus);
        Some(Quota {
            name: self.name.0.clone(),
            offers: sharing.into_iter().collect(),
            max_nodes,
            max_gpus,
        })
    }
}
