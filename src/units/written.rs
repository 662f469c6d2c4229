//! Quantities as a scenario states them, before the context that fixes their value is known.

use super::{Rate, Share, TokensPerSecond, Usd, UsdPerNodeHour};

/// What a price is quoted for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Per {
    /// One GPU.
    Gpu,
    /// One node.
    Node,
}

impl Per {
    fn in_node(self, gpus_per_node: u32) -> f64 {
        match self {
            Self::Gpu => f64::from(gpus_per_node),
            Self::Node => 1.0,
        }
    }
}

/// A price for time: `$3.50/gpu-hour`, `$28/node-hour` or `$900/node-month`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Price {
    /// The price of an hour.
    pub hourly: Usd,
    /// What it is quoted for.
    pub per: Per,
}

impl Price {
    /// The price of a whole node.
    pub fn of_node(self, gpus_per_node: u32) -> UsdPerNodeHour {
        UsdPerNodeHour(self.hourly.0 * self.per.in_node(gpus_per_node))
    }
}

/// A price for hardware: `$250k/node` or `$31000/gpu`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct PurchasePrice {
    /// The amount.
    pub amount: Usd,
    /// What it is quoted for.
    pub per: Per,
}

impl PurchasePrice {
    /// The price of a whole node.
    pub fn of_node(self, gpus_per_node: u32) -> Usd {
        self.amount * self.per.in_node(gpus_per_node)
    }
}

/// A level of traffic: `120 req/s` or `2B tokens/day`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Demand {
    /// In requests.
    Requests(Rate),
    /// In input and output tokens together.
    Tokens(TokensPerSecond),
}

/// The price of electricity: `$0.08/kWh`.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub(crate) struct UsdPerKwh(pub f64);

/// The price of housing a node: `$900/node-month`, or by its rated power, `$150/kW-month`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Hosting {
    /// For each node or GPU.
    Flat(Price),
    /// For each kilowatt held for an hour.
    ByPower(UsdPerKwh),
}

/// The share of requests that a target holds for: `95`, `95%` or `0.95`.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub(crate) struct Percentile(pub Share);

/// A large number with no unit: `70B` or `7e10`.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub struct Count(pub f64);

/// A multiplier: `1.5`, `1.5x` or `150%`.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub(crate) struct Factor(pub f64);

/// An extra on top of a whole, written like a share, but which may pass 100%.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub(crate) struct Margin(pub f64);
