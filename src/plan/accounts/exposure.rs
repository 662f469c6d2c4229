//! The hours whose price is not locked in.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Usage;
use crate::scenario::Scenario;
use crate::units::{HOURS_PER_MONTH, Hours, Usd};

/// One chip's rentals over the horizon.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Exposure {
    /// The chip's name.
    pub gpu: String,
    /// The GPU-hours rented on demand.
    pub on_demand_gpu_hours: Hours,
    /// The GPU-hours rented on spot.
    pub spot_gpu_hours: Hours,
    /// What both cost at the planned prices, undiscounted.
    pub cost: Usd,
    /// Both as futures contracts, each for one GPU for a month of 730 hours.
    pub futures: f64,
    /// Those contracts, for each month of the horizon.
    pub futures_by_month: Vec<f64>,
}

pub(super) fn by_chip(scenario: &Scenario, usage: &Usage) -> Vec<Exposure> {
    let mut chips = BTreeMap::<&str, Exposure>::new();
    for (month, row) in usage.rows().filter(|(_, row)| (row.on_demand + row.spot).0 > 0.0) {
        let gpu = &scenario.offers[row.offer].accelerator.name;
        let chip = chips.entry(gpu).or_insert_with(|| Exposure {
            gpu: gpu.clone(),
            futures_by_month: vec![0.0; scenario.horizon.months as usize],
            ..Exposure::default()
        });
        let gpus = row.gpus_per_node * month.probability;
        let futures = (row.on_demand + row.spot) * gpus / HOURS_PER_MONTH;
        chip.on_demand_gpu_hours += row.on_demand * gpus;
        chip.spot_gpu_hours += row.spot * gpus;
        chip.cost += (row.on_demand_cost() + row.spot_cost()) * month.probability;
        chip.futures += futures;
        chip.futures_by_month[month.month.index()] += futures;
    }
    chips.into_values().collect()
}
