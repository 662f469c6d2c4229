//! The spot simulation against what its model implies.

use approx::assert_relative_eq;
use fleetmix::simulate::spot::{SpotRisk, simulate};

use super::Case;

/// Three of ten nodes on spot, for a year.
fn on_spot(market: &str, offer: &str) -> Case {
    let rest = format!(
        "offers:
  - name: north
    gpu: h100-sxm
    on_demand: $30/node-hour
    spot: {{ price: $8/node-hour, {market} }}
    {offer}
constraints: {{ max_spot_share: 30% }}"
    );
    Case::chat("{ peak: 100 req/s }", &rest)
}

fn risk(case: &Case) -> SpotRisk {
    case.decide().spot_risk.unwrap()
}

#[test]
fn the_mean_agrees_with_the_planning_price() {
    for (availability, lifetime, restart) in [(0.75, 6.0, 5.0), (0.4, 1.5, 20.0), (1.0, 2.0, 30.0)]
    {
        let rest = format!(
            "horizon: {{ months: 6, price_change: 30%/year, discount_rate: 20%/year }}
offers:
  - &offer
    name: north
    gpu: h100-sxm
    max_nodes: 5
    on_demand: $30/node-hour
    spot: {{ price: $8/node-hour, availability: {availability}, mean_lifetime: {lifetime}h, restart: {restart}min }}
  - {{ <<: *offer, name: south }}
constraints: {{ max_spot_share: 100% }}"
        );
        let decision = Case::chat("{ peak: 100 req/s, shape: [1, 0.7] }", &rest).decide();
        let useful_hour =
            availability * 8.0 * (1.0 + restart / 60.0 / lifetime) + (1.0 - availability) * 30.0;
        let months: f64 = (0..6).map(|month| (1.3_f64 / 1.2).powf(f64::from(month) / 12.0)).sum();
        let planned = 8.5 * useful_hour * 730.0 * months;
        let risk = decision.spot_risk.unwrap();
        assert_relative_eq!(decision.solved.total.0, planned, max_relative = 1e-9);
        assert_relative_eq!(risk.mean_cost.0, planned, max_relative = 0.003);
        assert!(risk.median_cost < risk.p95_cost);
    }
}

#[test]
fn each_loss_is_short_for_the_restart_less_the_notice() {
    let losses = 730.0 * 0.75 / 6.0;
    let short = risk(&on_spot("restart: 5min, notice: 2min", ""));
    assert_relative_eq!(short.minutes_short, losses * 3.0, max_relative = 0.02);
    assert!(short.p95_minutes_short > short.minutes_short);
    assert_eq!(risk(&on_spot("restart: 2min, notice: 2min", "")).minutes_short, 0.0);
}

#[test]
fn headroom_absorbs_a_loss() {
    let mut case = on_spot("restart: 5min", "");
    case.scenario.workloads[0].headroom.0 = 0.5;
    assert_eq!(risk(&case).minutes_short, 0.0);
}

#[test]
fn a_limited_fallback_is_short_for_the_whole_outage() {
    let limited = |most| risk(&on_spot("restart: 2min", &format!("max_on_demand_nodes: {most}")));
    assert_relative_eq!(limited(9).minutes_short, 730.0 * 60.0 * 0.25, max_relative = 0.02);
    assert_eq!(limited(10).minutes_short, 0.0);
}

#[test]
fn a_seed_repeats() {
    let case = on_spot("restart: 5min", "");
    let plan = case.decide().solved.plan;
    let run = |seed| simulate(&case.scenario, &case.menu, &plan, seed);
    assert_eq!(run(1), run(1));
    assert_ne!(run(1), run(2));
}
