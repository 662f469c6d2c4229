//! The `constraints` key.

use indexmap::IndexMap;
use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;
use strum::{EnumString, VariantNames};

use super::decode::all;
use super::{Choice, Context, Key, Name, OneOrList, limits, names};
use crate::catalog::Catalog;
use crate::scenario::{
    Constraints, Domain, MinVendors, Offer, OfferId, Pin, Quota, ShareBasis, Survive,
};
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
    shares_of: Option<Choice<Basis>>,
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

#[derive(Debug, Clone, Copy, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
enum Basis {
    Work,
    Gpus,
    Spend,
}

#[derive(Debug, Clone, Copy, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
enum Loss {
    Vendor,
    Provider,
    Region,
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
    loss_of: Choice<Loss>,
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

fn listed<T>(written: &Option<OneOrList<T>>) -> &[T] {
    written.as_ref().map_or(&[], OneOrList::as_slice)
}

/// Reads the rules. With no offers, because they could not be read, it only looks for problems.
pub(super) fn read(
    keys: ConstraintKeys,
    at: &Key,
    catalog: &Catalog,
    offers: Option<&[Offer]>,
    cx: &mut Context,
) -> Option<Constraints> {
    let has_shares = keys.max_vendor_share.or(keys.max_provider_share).is_some();
    if keys.shares_of.is_some() && !has_shares && keys.min_vendors.is_none() {
        let cause =
            "shares_of has no effect without max_vendor_share, max_provider_share or min_vendors";
        cx.require(at, false, cause);
    }
    if let Some(MinVendorKeys { count, share }) = keys.min_vendors {
        let at = at.field("min_vendors");
        cx.within(&at.field("count"), count, 1..=100);
        let is_possible = share.0 > 0.0 && share.0 * f64::from(count) <= 1.0 + 1e-9;
        let cause = "each vendor's share must be above 0%, and together they cannot pass 100%";
        cx.require(&at.field("share"), is_possible, cause);
    }
    cx.within(&at.field("max_providers"), keys.max_providers.unwrap_or(1), 1..=limits::NODES);
    let porting_cost = keys.porting_cost.iter().flatten().filter_map(|(vendor, cost)| {
        let at = at.field("porting_cost").field(vendor);
        Some((cx.check(&at, names::vendor(vendor, catalog))?, *cost))
    });
    let porting_cost = porting_cost.collect();

    let offers = offers?;
    let survive = listed(&keys.survive).iter().map(|rule| rule.read(offers, cx)).collect();
    let exclude = all(listed(&keys.exclude), &at.field("exclude"), cx, |name, at, cx| {
        cx.check(at, names::offer(name, offers))
    });
    let pin = all(listed(&keys.pin), &at.field("pin"), cx, |pin, at, cx| {
        let nodes = cx.within(&at.field("nodes"), pin.nodes.unwrap_or(1), 1..=limits::NODES);
        let offer = cx.check(&at.field("offer"), names::offer(&pin.offer, offers));
        Some(Pin { offer: offer?, nodes: nodes? })
    });
    let quotas = keys.quotas.unwrap_or_default();
    cx.distinct(&at.field("quotas"), quotas.iter().map(|quota| &*quota.name));
    let quotas =
        all(&quotas, &at.field("quotas"), cx, |quota, at, cx| quota.read(catalog, offers, at, cx));
    Some(Constraints {
        max_vendor_share: keys.max_vendor_share,
        max_provider_share: keys.max_provider_share,
        min_vendors: keys
            .min_vendors
            .map(|keys| MinVendors { count: keys.count, share: keys.share }),
        shares_of: match keys.shares_of {
            None | Some(Choice(Basis::Work)) => ShareBasis::Work,
            Some(Choice(Basis::Gpus)) => ShareBasis::Gpus,
            Some(Choice(Basis::Spend)) => ShareBasis::Spend,
        },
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

impl SurviveKeys {
    fn read(&self, offers: &[Offer], cx: &mut Context) -> Survive {
        let loss_of = match self.loss_of.0 {
            Loss::Vendor => Domain::Vendor,
            Loss::Provider => Domain::Provider,
            Loss::Region => Domain::Region,
        };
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
        offers: &[Offer],
        at: &Key,
        cx: &mut Context,
    ) -> Option<Quota> {
        let has_limit = self.max_nodes.or(self.max_gpus).is_some();
        cx.require(at, has_limit, "a quota needs max_nodes or max_gpus");
        cx.within(&at.field("max_nodes"), self.max_nodes.unwrap_or(0), 0..=limits::NODES);
        cx.within(&at.field("max_gpus"), self.max_gpus.unwrap_or(0), 0..=limits::NODES);
        type Label = fn(&Offer) -> &str;
        let lists: [(_, _, Label); 4] = [
            ("offer", &self.offers, |offer| &offer.name),
            ("provider", &self.providers, |offer| &offer.provider),
            ("region", &self.regions, |offer| Domain::Region.of(offer)),
            ("gpu", &self.gpus, |offer| &offer.accelerator.name),
        ];
        let cause = "a quota needs the offers, providers, regions or gpus that share it";
        cx.require(at, lists.iter().any(|(_, list, _)| list.is_some()), cause)?;
        let mut sharing: Vec<OfferId> = (0..offers.len()).collect_vec();
        for (what, list, label) in lists.into_iter().filter(|(_, list, _)| list.is_some()) {
            let wanted = all(listed(list), &at.field(&format!("{what}s")), cx, |name, at, cx| {
                let found = match what {
                    "gpu" => names::chip(name, catalog).map(|chip| chip.name.clone()),
                    _ => names::among(what, name, offers.iter().map(label)),
                };
                cx.check(at, found)
            })?;
            sharing.retain(|&id| wanted.iter().any(|name| name == label(&offers[id])));
        }
        cx.require(at, !sharing.is_empty(), "no offer matches every list of this quota")?;
        let (max_nodes, max_gpus) = (self.max_nodes, self.max_gpus);
        Some(Quota { name: self.name.0.clone(), offers: sharing, max_nodes, max_gpus })
    }
}
