//! The `spot` key of an offer, and of a price list.

use schemars::JsonSchema;
use serde::Deserialize;

use super::term::Node;
use super::{Context, Key, Problem, ShortOrMap};
use crate::scenario::Spot;
use crate::units::{Hours, Price, Share};

/// The spot price, alone or with how the market behaves.
pub(super) type SpotInput = ShortOrMap<Price, SpotKeys>;

/// A spot market.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct SpotKeys {
    /// The spot price.
    price: Option<Price>,
    /// The share of the time in which nodes can be had. Default 75%.
    availability: Option<Share>,
    /// How long a node lasts, on average. Default 6h.
    mean_lifetime: Option<Hours>,
    /// The paid time that a new node takes before it serves. Default 5min.
    restart: Option<Hours>,
    /// The warning given before a node is taken back. Default 2min.
    notice: Option<Hours>,
    /// What is paid while none can be had. Default: the offer's on-demand price.
    fallback: Option<Price>,
}

/// How a spot market behaves.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct MarketKeys {
    /// The share of the time in which nodes can be had. Default 75%.
    availability: Option<Share>,
    /// How long a node lasts, on average. Default 6h.
    mean_lifetime: Option<Hours>,
    /// The paid time that a new node takes before it serves. Default 5min.
    restart: Option<Hours>,
    /// The warning given before a node is taken back. Default 2min.
    notice: Option<Hours>,
}

impl SpotInput {
    fn spelled_out(&self) -> SpotKeys {
        match self {
            Self::Short(price) => SpotKeys { price: Some(*price), ..SpotKeys::default() },
            Self::Map(keys) => keys.clone(),
        }
    }

    /// The same keys, with a price list's wherever they are silent.
    pub(super) fn or(&self, market: &MarketKeys) -> Self {
        let own = self.spelled_out();
        Self::Map(SpotKeys {
            availability: own.availability.or(market.availability),
            mean_lifetime: own.mean_lifetime.or(market.mean_lifetime),
            restart: own.restart.or(market.restart),
            notice: own.notice.or(market.notice),
            ..own
        })
    }
}

pub(super) fn read(
    written: &SpotInput,
    on_demand: Option<Price>,
    node: Node,
    offer: &Key,
    cx: &mut Context,
) -> Option<Spot> {
    let at = offer.field("spot");
    let keys = written.spelled_out();
    let Some(price) = keys.price else {
        return cx.refuse(&at, Problem::new("the key \"price\" is missing"));
    };
    let spot = Spot {
        price: node.price(price, &at.field("price"), cx)?,
        availability: keys.availability.unwrap_or(Share(0.75)),
        mean_lifetime: keys.mean_lifetime.unwrap_or(Hours(6.0)),
        restart: keys.restart.unwrap_or(Hours(5.0 / 60.0)),
        notice: keys.notice.unwrap_or(Hours(2.0 / 60.0)),
        fallback: match keys.fallback {
            Some(price) => Some(node.price(price, &at.field("fallback"), cx)?),
            None => on_demand.map(|price| price.of_node(node.gpus)),
        },
    };
    let cause = "spot that is never available is not offered; leave the key spot out";
    cx.require(&at.field("availability"), spot.availability.0 > 0.0, cause)?;
    let lasts = spot.mean_lifetime.0 >= 1.0 / 60.0;
    cx.require(&at.field("mean_lifetime"), lasts, "mean_lifetime must be at least 1min")?;
    let cause = "restart is more than 100 times mean_lifetime, so a node would never serve";
    cx.require(&at.field("restart"), spot.restart <= spot.mean_lifetime * 100.0, cause)?;
    if spot.fallback.is_none() && spot.availability.0 < 1.0 {
        let problem =
            Problem::new("spot is not always available, and has no price to fall back on");
        return cx
            .refuse(offer, problem.help("an on_demand price, or a fallback price under spot"));
    }
    let assumed = [
        keys.availability.is_none().then(|| format!("availability {}", spot.availability)),
        keys.mean_lifetime.is_none().then(|| format!("mean lifetime {}", spot.mean_lifetime)),
        keys.restart.is_none().then(|| format!("restart {}", spot.restart)),
    ];
    let assumed: Vec<String> = assumed.into_iter().flatten().collect();
    if !assumed.is_empty() {
        cx.assume(format!("Where a spot price does not say, it has {}.", assumed.join(", ")));
    }
    Some(spot)
}
