//! Each rule binds, and costs what it should. Totals are in dollars an hour, for one month.

use fleetmix::input::{Override, Source};
use fleetmix::optimize::Method;
use fleetmix::plan::check;
use fleetmix::scenario::Scenario;
use fleetmix::serving::Menu;

use super::{load, optimum, solve};

/// Ten nodes for half the day and five for the rest. Unbound, they are all north's, at $75 an hour.
const BASE: &str = "
horizon: { months: 1 }
workloads:
  - name: chat
    headroom: 0%
    traffic: { peak: 100 req/s, shape: [2, 1] }
    measured:
      - { gpu: h100-sxm, gpus: 8, capacity: 10 req/s }
      - { gpu: mi300x, gpus: 8, capacity: 10 req/s }
offers:
  - { name: north, region: us, gpu: h100-sxm, on_demand: $10/node-hour, node_power: 10kW, rack_power: 40kW, liquid_cooled: true }
  - { name: south, region: us, gpu: h100-sxm, on_demand: $12/node-hour, node_power: 10kW, rack_power: 10kW }
  - { name: east, region: eu, gpu: mi300x, on_demand: $20/node-hour, node_power: 5kW, rack_power: 5kW }
";

fn changed(changes: &[&str]) -> Scenario {
    let changes: Vec<Override> = changes.iter().map(|change| change.parse().unwrap()).collect();
    let loaded = Source::from_text(BASE, ".").and_then(|source| source.load(&changes));
    loaded.unwrap_or_else(|error| panic!("{error}")).scenario
}

/// With `given`, adding `rule` moves the optimum to `hourly`, and the check refuses the plan from before.
#[track_caller]
fn binds(given: &[&str], rule: &str, hourly: Option<f64>) {
    let (free, bound) = (changed(given), changed(&[given, &[rule]].concat()));
    let found = optimum(&bound).map(|total| (total / 730.0 * 1e4).round() / 1e4);
    assert_eq!(found, hourly, "{rule}");
    let before = solve(&free, Method::Automatic, 0.0).unwrap().plan;
    assert!(check(&bound, &Menu::new(&bound), &before).is_err(), "{rule}");
}

#[test]
fn supply_binds() {
    binds(&[], "offers.north.max_nodes=6", Some(79.0));
    binds(&[], "offers.north.max_on_demand_nodes=6", Some(79.0));
    binds(&[], "constraints.quotas=[{ name: us, regions: [us], max_gpus: 64 }]", Some(85.0));
    binds(
        &[],
        "constraints.quotas=[{ name: us, offers: [north, south], max_nodes: 8 }]",
        Some(85.0),
    );
    binds(&[], "constraints.exclude=north", Some(90.0));
    binds(&[], "constraints.pin=[{ offer: east, nodes: 2 }]", Some(95.0));
    binds(&[], "workloads.chat.allowed={ regions: [eu] }", Some(150.0));
}

#[test]
fn shares_bind() {
    binds(&[], "constraints.max_vendor_share=80%", Some(90.0));
    binds(&[], "constraints.max_provider_share=60%", Some(81.0));
    binds(&[], "constraints.min_vendors={ count: 2, share: 40% }", Some(105.0));
    binds(&[], "constraints={ max_vendor_share: 80%, shares_of: gpus }", Some(90.0));
    // One node of east's is 20% of the spend on up to eight of north's.
    binds(&[], "constraints={ max_vendor_share: 80%, shares_of: spend }", Some(90.0));
    binds(&["offers.north.max_nodes=6"], "constraints.max_providers=1", Some(90.0));
}

#[test]
fn power_binds() {
    binds(&[], "constraints.max_power=80kW", Some(95.0));
    binds(&[], "constraints.max_rack_power=20kW", Some(90.0));
    binds(&[], "constraints.max_liquid_cooled_power=50kW", Some(80.0));
}

#[test]
fn resilience_binds() {
    binds(&[], "workloads.chat.min_replicas=7", Some(85.0));
    binds(&[], "workloads.chat.spare_replicas=2", Some(95.0));
    binds(&[], "workloads.chat.autoscale=false", Some(100.0));
    binds(&[], "constraints.survive=[{ loss_of: provider, serving: 40% }]", Some(81.0));
    binds(&[], "constraints.survive=[{ loss_of: region, serving: 40% }]", Some(105.0));
    binds(&[], "constraints.survive=[{ loss_of: vendor, serving: 100% }]", Some(225.0));
}

#[test]
fn contract_terms_and_budgets_bind() {
    let prepaid = ["offers.north.reserved=[{ months: 1, price: $6/node-hour, upfront: 100% }]"];
    assert_eq!(optimum(&changed(&prepaid)), Some(55.0 * 730.0));
    binds(&prepaid, "offers.north.reserved.0.min_nodes=8", Some(58.0));
    binds(&prepaid, "offers.north.reserved.0.step_nodes=3", Some(56.0));
    binds(&prepaid, "constraints.upfront_budget=$8760", Some(67.0));
    binds(&prepaid, "constraints.monthly_budget=$7300", Some(58.0));
    binds(&[], "constraints.monthly_budget=$54000", None);
}

#[test]
fn a_job_that_can_pause_fills_idle_reserved_hours() {
    let reserved = ["offers.north.reserved=[{ months: 1, price: $4/node-hour }]"];
    let job = |interruptible| {
        format!(
            "jobs=[{{ name: tune, gpu_hours: 11680, gpu: h100, interruptible: {interruptible} }}]"
        )
    };
    assert_eq!(optimum(&changed(&reserved)), Some(40.0 * 730.0));
    assert_eq!(optimum(&changed(&[reserved[0], &job(true)])), Some(40.0 * 730.0));
    assert_eq!(optimum(&changed(&[reserved[0], &job(false)])), Some(48.0 * 730.0));
}

#[test]
fn sizes_that_do_not_divide_are_packed_exactly() {
    // Two nodes have the sixteen GPUs, and only as 5 + 3 twice over; 5 + 5 + 6 would take three.
    let fleet = |sizes: &[u32]| {
        let workloads = sizes.iter().enumerate().map(|(id, gpus)| {
            format!("{{ name: w{id}, traffic: {{ peak: 1 req/s }}, measured: [{{ gpu: h100, gpus: {gpus}, capacity: 9 req/s }}] }}")
        });
        let workloads = workloads.collect::<Vec<_>>().join(", ");
        optimum(&load(&format!(
            "horizon: {{ months: 1 }}\nworkloads: [{workloads}]\noffers: [{{ name: a, gpu: h100, on_demand: $1/node-hour }}]"
        )))
    };
    assert_eq!(fleet(&[5, 3, 5, 3]), Some(2.0 * 730.0));
    assert_eq!(fleet(&[5, 5, 6]), Some(3.0 * 730.0));
}

#[test]
fn a_saving_within_the_gap_does_not_bring_in_another_provider() {
    // One node a little cheaper elsewhere saves 0.1%.
    let scenario =
        changed(&["offers.south.on_demand=$9.925/node-hour", "offers.south.max_nodes=1"]);
    let offers_used = |gap| {
        let periods = solve(&scenario, Method::Automatic, gap).unwrap().plan.periods;
        periods.iter().map(|period| period.nodes.len()).max()
    };
    assert_eq!((offers_used(0.0), offers_used(0.005)), (Some(2), Some(1)));
}
