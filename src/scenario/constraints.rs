//! The procurement rules.

use std::collections::BTreeMap;

use strum::{Display, EnumString, VariantNames};

use super::{Offer, OfferId};
use crate::units::{Share, Usd, Watts};

/// The rules that every plan must keep. The default is none, with no spot.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Constraints {
    /// The most that one chip vendor may have, in every period.
    pub max_vendor_share: Option<Share>,
    /// The most that one provider may have, in every period.
    pub max_provider_share: Option<Share>,
    /// Vendors that must each have a least share, the same ones in every period.
    pub min_vendors: Option<MinVendors>,
    /// What the three rules above are shares of.
    pub shares_of: ShareBasis,
    /// The most providers from which any node is held over the horizon, existing nodes included.
    pub max_providers: Option<u32>,
    /// The most of each request class that goes to spot, in every period.
    pub max_spot_share: Share,
    /// The most that the nodes held may draw, in every period.
    pub max_power: Option<Watts>,
    /// The most that a rack may draw. No new node is taken from an offer that needs more.
    pub max_rack_power: Option<Watts>,
    /// The most that liquid-cooled nodes may draw, in every period.
    pub max_liquid_cooled_power: Option<Watts>,
    /// Paid once, in month 1, if any node of the vendor is held in any outlook.
    pub porting_cost: BTreeMap<String, Usd>,
    /// The losses that the fleet must ride out.
    pub survive: Vec<Survive>,
    /// The most cash paid in any month of any outlook, leaving out upfront payments and porting.
    pub monthly_budget: Option<Usd>,
    /// The most paid in upfront shares and purchases over the horizon, in any outlook.
    pub upfront_budget: Option<Usd>,
    /// Limits that several offers share.
    pub quotas: Vec<Quota>,
    /// Offers that must be held.
    pub pin: Vec<Pin>,
    /// Offers from which no new node is taken. Their existing nodes still serve.
    pub exclude: Vec<OfferId>,
}

impl Constraints {
    /// Whether new nodes may be taken from an offer.
    pub fn allows(&self, id: OfferId, offer: &Offer) -> bool {
        !self.exclude.contains(&id)
            && self.max_rack_power.is_none_or(|limit| offer.rack_power <= limit)
    }
}

/// What a vendor's or provider's share is measured in.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum ShareBasis {
    /// The work served.
    #[default]
    Work,
    /// The GPUs held.
    Gpus,
    /// The amortised hourly cost of the nodes held.
    Spend,
}

/// A least number of vendors.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct MinVendors {
    /// How many.
    pub count: u32,
    /// The least share of each, above 0.
    pub share: Share,
}

/// A loss that the replicas off spot must ride out, rerouted freely and without headroom.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Survive {
    /// Any one of these is gone.
    pub loss_of: Domain,
    /// The share of every class of every workload that is still served.
    pub serving: Share,
}

/// A way to group offers that fail or bargain together.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Domain {
    /// The chip's maker.
    Vendor,
    /// The seller.
    Provider,
    /// The place.
    Region,
}

impl Domain {
    /// The vendor, provider or region of an offer.
    pub fn of(self, offer: &Offer) -> &str {
        match self {
            Self::Vendor => &offer.accelerator.vendor,
            Self::Provider => &offer.provider,
            Self::Region => offer.region.as_deref().unwrap_or_default(),
        }
    }
}

/// A limit on what several offers hold together, in every period.
#[derive(Debug, Clone, PartialEq)]
pub struct Quota {
    /// The user's name for it.
    pub name: String,
    /// The offers that share it.
    pub offers: Vec<OfferId>,
    /// The most nodes.
    pub max_nodes: Option<u32>,
    /// The most GPUs.
    pub max_gpus: Option<u32>,
}

/// A least number of reserved and on-demand nodes of an offer, in every period from its first month.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pin {
    /// The offer.
    pub offer: OfferId,
    /// How many nodes.
    pub nodes: u32,
}

/// The hardware that a workload or job may use. `None` allows any.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Allowed {
    /// Chip vendors.
    pub vendors: Option<Vec<String>>,
    /// Catalog names of chips.
    pub gpus: Option<Vec<String>>,
    /// Regions.
    pub regions: Option<Vec<String>>,
}

impl Allowed {
    /// Whether the offer's nodes may be used.
    pub fn includes(&self, offer: &Offer) -> bool {
        let lists = |names: &Option<Vec<String>>, name: &str| {
            names.as_ref().is_none_or(|names| names.iter().any(|listed| listed == name))
        };
        lists(&self.vendors, Domain::Vendor.of(offer))
            && lists(&self.gpus, &offer.accelerator.name)
            && lists(&self.regions, Domain::Region.of(offer))
    }
}
