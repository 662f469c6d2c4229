//! The months planned, and the futures that they may bring.

use super::Scenario;
use crate::units::{Month, PerYear, Share};

/// The months planned, and how money is valued over them.
#[derive(Debug, Clone, PartialEq)]
pub struct Horizon {
    /// The first day of month 1, for labels only.
    pub start: Option<jiff::civil::Date>,
    /// How many months are planned.
    pub months: u32,
    /// The share of its cost that a contracted month after the horizon is taken to be worth.
    pub tail_value: Share,
    /// The cost of capital.
    pub discount_rate: PerYear,
    /// How listed prices move, for offers with no price path of their own.
    pub price_change: PerYear,
}

impl Horizon {
    /// Each month, in order.
    pub fn months(&self) -> impl Iterator<Item = Month> + Clone + use<> {
        (1..=self.months).map(Month)
    }
}

/// One named future of demand and prices.
#[derive(Debug, Clone, PartialEq)]
pub struct Outlook {
    /// The user's name for it.
    pub name: String,
    /// How likely it is.
    pub probability: Share,
    /// The factor on each workload's demand in each month.
    pub demand: Vec<Vec<f64>>,
    /// The factor in each month on rentals, and on contracts that start then after month 1.
    /// A contract that starts in month 1 is signed at today's price in every outlook.
    pub price: Vec<f64>,
}

impl Scenario {
    /// The place of the outlook with the highest probability; the first, among equals.
    pub fn likeliest_outlook(&self) -> usize {
        let probability = |&outlook: &usize| self.outlooks[outlook].probability.0;
        let last_first = (0..self.outlooks.len()).rev();
        last_first.max_by(|a, b| probability(a).total_cmp(&probability(b))).unwrap_or(0)
    }
}

/// The plan minimises (1 − aversion) × the expected cost + aversion × the mean of the worst tail.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Risk {
    /// The weight on the worst tail (CVaR).
    pub aversion: Share,
    /// The probability that the tail holds, above 0.
    pub tail: Share,
}
