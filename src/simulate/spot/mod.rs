//! What losing spot nodes does to a plan's cost and service, by seeded simulation.
//!
//! Months are independent, so each is simulated a number of times, and whole horizons are then
//! drawn from those months.

mod market;
mod month;

use rand::distr::weighted::WeightedIndex;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use serde::Serialize;

use self::month::{Outcome, SpotMonth};
use super::quantile;
use crate::plan::{self, Plan, Pricing};
use crate::scenario::Scenario;
use crate::serving::Menu;
use crate::units::Usd;

/// The horizons drawn.
const RUNS: usize = 2000;
/// Each month is simulated until about this many pools have been lost in all.
const LOSSES: f64 = 400_000.0;
/// But it is simulated at most this often,
const MOST_SAMPLES: f64 = 200.0;
/// and at least this often, unless one pass alone loses more pools than that.
const FEWEST_SAMPLES: f64 = 8.0;

/// A plan's total and its service, over many runs of the spot market.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct SpotRisk {
    /// The mean total. It agrees with the planned one unless the fallback is limited.
    pub mean_cost: Usd,
    /// The median total.
    pub median_cost: Usd,
    /// The total that 95% of runs stay within.
    pub p95_cost: Usd,
    /// The mean minutes a month in which some workload's replicas cannot carry its demand.
    pub minutes_short: f64,
    /// The minutes short that 95% of months stay within.
    pub p95_minutes_short: f64,
}

/// Simulates a plan that passes [`plan::check`]. `None` if it holds no spot node.
pub fn simulate(scenario: &Scenario, menu: &Menu, plan: &Plan, seed: u64) -> Option<SpotRisk> {
    let months: Vec<_> = plan.months().collect();
    let months: Vec<_> =
        months.par_iter().map(|&(_, periods)| SpotMonth::new(scenario, menu, periods)).collect();
    if months.iter().all(SpotMonth::is_empty) {
        return None;
    }
    let passes = LOSSES / months.iter().map(SpotMonth::expected_losses).sum::<f64>();
    let samples = passes.clamp(FEWEST_SAMPLES * passes.min(1.0), MOST_SAMPLES).ceil() as usize;
    let outcomes: Vec<Vec<Outcome>> = (months.par_iter().enumerate())
        .map(|(index, month)| {
            let mut random = stream(seed, index + 1);
            (0..samples).map(|_| month.run(&mut random)).collect()
        })
        .collect();
    let by_outlook: Vec<_> = outcomes.chunks(scenario.horizon.months as usize).collect();

    let planned = plan::total(scenario, plan);
    let pricing = Pricing::new(scenario);
    let discounts: Vec<_> = scenario.horizon.months().map(|m| pricing.discount(m)).collect();
    let probabilities = || scenario.outlooks.iter().map(|outlook| outlook.probability.0);
    let outlooks = WeightedIndex::new(probabilities()).ok()?;
    let mut random = stream(seed, 0);
    let (mut totals, mut minutes) = (Vec::new(), Vec::new());
    for _ in 0..RUNS {
        let mut total = planned;
        for (samples, &discount) in by_outlook[random.sample(&outlooks)].iter().zip(&discounts) {
            let outcome = samples.choose(&mut random)?;
            total += outcome.beyond_plan * discount;
            minutes.push(outcome.minutes_short);
        }
        totals.push(total.0);
    }
    Some(SpotRisk {
        mean_cost: Usd(mean(&totals)),
        median_cost: Usd(quantile(&mut totals, 0.5)?),
        p95_cost: Usd(quantile(&mut totals, 0.95)?),
        minutes_short: mean(&minutes),
        p95_minutes_short: quantile(&mut minutes, 0.95)?,
    })
}

fn stream(seed: u64, index: usize) -> ChaCha8Rng {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    random.set_stream(index as u64);
    random
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}
