//! An infeasible scenario gets a true conflict, and changes that work as `--set` arguments.

use fleetmix::analysis::conflict::{Diagnosis, diagnose};
use fleetmix::analysis::rules::{Rule, without};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;

const NORTH_ONLY: &str = "offers.south=";

/// Diagnoses a scenario, and checks each claim by solving whole scenarios afresh.
#[track_caller]
fn diagnosed(yaml: &str, settings: &[&str]) -> Diagnosis {
    let scenario = load(yaml, settings);
    let first_plan = Options { gap: Share(1.0), ..patiently() };
    let solve = |it: &Scenario| optimize(it, &Menu::new(it), &first_plan).map(drop);
    assert_eq!(solve(&scenario), Err(Error::Infeasible), "{settings:?}");
    let diagnosis = diagnose(&scenario, &Menu::new(&scenario), &patiently());
    let conflict = diagnosis.conflict.as_ref().unwrap();
    let kept: Vec<_> = conflict.rules.iter().map(|stated| stated.rule).collect();
    let others = || Rule::all(&scenario).into_iter().filter(|rule| !kept.contains(rule));
    assert_eq!(solve(&without(&scenario, others())), Err(Error::Infeasible), "{diagnosis}");
    assert!(conflict.smallest, "{diagnosis}");
    if conflict.month.is_none() && scenario.jobs.is_empty() {
        for &rule in &kept {
            assert_eq!(solve(&without(&scenario, others().chain([rule]))), Ok(()), "{diagnosis}");
        }
    }
    assert_eq!(diagnosis.fixes.is_empty(), kept.is_empty(), "{diagnosis}");
    for fix in &diagnosis.fixes {
        let changes = fix.changes.iter().map(|change| change.setting.as_str());
        assert_eq!(
            solve(&load(yaml, settings.iter().copied().chain(changes))),
            Ok(()),
            "{diagnosis}"
        );
    }
    diagnosis
}

fn advice(diagnosis: &Diagnosis) -> Vec<String> {
    let each = |fix: &fleetmix::analysis::conflict::Fix| {
        fix.changes.iter().map(|it| it.advice.as_str()).collect::<Vec<_>>().join(" + ")
    };
    diagnosis.fixes.iter().map(each).collect()
}

#[test]
fn each_rule_is_loosened_by_the_least_that_works() {
    let cases: &[(&[&str], &[&str])] = &[
        (&[NORTH_ONLY, "offers.north.max_nodes=9"], &["raise max_nodes of north from 9 to 10"]),
        (
            &[NORTH_ONLY, "offers.north.max_on_demand_nodes=2"],
            &["raise max_on_demand_nodes of north from 2 to 10"],
        ),
        (
            &[NORTH_ONLY, "horizon.months=3", "offers.north.available_from=3"],
            &["lower available_from of north from 3 to 1"],
        ),
        (&["constraints.max_vendor_share=40%"], &["raise max_vendor_share from 40% to 50%"]),
        (
            &["constraints.max_provider_share=60%", "offers.south.max_nodes=3"],
            &["raise max_provider_share from 60% to 70%", "raise max_nodes of south from 3 to 4"],
        ),
        (
            &["constraints.min_vendors={count: 2, share: 30%}", "offers.south.max_nodes=2"],
            &[
                "lower min_vendors.share from 30% to 20%",
                "remove min_vendors.count",
                "raise max_nodes of south from 2 to 3",
            ],
        ),
        (
            &["constraints.max_providers=1", "constraints.max_vendor_share=90%"],
            &["raise max_vendor_share from 90% to 100%", "raise max_providers from 1 to 2"],
        ),
        (&["constraints.max_power=61kW"], &["raise max_power from 61kW to 100kW"]),
        (&["constraints.max_rack_power=8kW"], &["raise max_rack_power from 8kW to 10kW"]),
        (
            &["offers.*.liquid_cooled=true", "constraints.max_liquid_cooled_power=0kW"],
            &["raise max_liquid_cooled_power from 0W to 100kW"],
        ),
        (
            &["constraints.monthly_budget=$100k"],
            &["raise monthly_budget from $100,000 to $176,000"],
        ),
        (
            &[
                NORTH_ONLY,
                "offers.north.on_demand=",
                "offers.north.reserved={months: 1, price: $2/gpu-hour, upfront: 50%}",
                "constraints.upfront_budget=$0",
            ],
            &["raise upfront_budget from $0 to $58,400"],
        ),
        (
            &[
                NORTH_ONLY,
                "offers.north.on_demand=",
                "offers.north.reserved={months: 1, price: $2/gpu-hour, min_nodes: 16}",
                "offers.north.max_nodes=12",
            ],
            &[
                "raise max_nodes of north from 12 to 16",
                "lower min_nodes of the 1-month term of north from 16 to 12",
            ],
        ),
        (
            &["constraints.survive={loss_of: vendor}", "offers.south.max_nodes=7"],
            &[
                "lower serving after the loss of a vendor from 100% to 70%",
                "raise max_nodes of south from 7 to 10",
            ],
        ),
        (
            &["constraints.quotas=[{name: all, offers: [north, south], max_gpus: 64}]"],
            &["raise max_gpus of all from 64 to 80"],
        ),
        (
            &["constraints.pin={offer: south, nodes: 5}", "offers.south.max_nodes=3"],
            &["lower pin of south from 5 to 3", "raise max_nodes of south from 3 to 5"],
        ),
        (
            &["constraints.exclude=north", "workloads.chat.allowed={vendors: nvidia}"],
            &["take north out of exclude", "remove allowed of chat"],
        ),
        (
            &[NORTH_ONLY, "offers.north.max_nodes=11", "workloads.chat.spare_replicas=3"],
            &["raise max_nodes of north from 11 to 13", "lower spare_replicas of chat from 3 to 1"],
        ),
        (
            &[NORTH_ONLY, "offers.north.max_nodes=11", "workloads.chat.min_replicas=14"],
            &["raise max_nodes of north from 11 to 14", "lower min_replicas of chat from 14 to 11"],
        ),
        (
            &[NORTH_ONLY, "offers.north.max_nodes=11", "workloads.chat.headroom=25%"],
            &["raise max_nodes of north from 11 to 13", "lower headroom of chat from 25% to 10%"],
        ),
        (
            &[NORTH_ONLY, "offers.north.max_on_demand_nodes=6", "offers.north.spot=$1/gpu-hour"],
            &[
                "raise max_on_demand_nodes of north from 6 to 10",
                "raise max_spot_share from 0% to 40%",
            ],
        ),
        (
            &[
                "workloads.chat.traffic.shape=[1, 0.2]",
                "workloads.chat.autoscale=false",
                "constraints.monthly_budget=$120k",
            ],
            &["raise monthly_budget from $120,000 to $176,000", "set autoscale of chat to true"],
        ),
        (
            &[
                NORTH_ONLY,
                "horizon.months=6",
                "offers.north.max_nodes=12",
                "jobs=[{name: tune, gpu_hours: 35040, gpu: h100, until: 1, interruptible: true}]",
            ],
            &["raise max_nodes of north from 12 to 16", "raise until of tune from 1 to 3"],
        ),
        // Two conflicts, so that no one change is enough.
        (
            &["constraints.max_power=50kW", "constraints.max_vendor_share=40%"],
            &["raise max_vendor_share from 40% to 50% + raise max_power from 50kW to 100kW"],
        ),
    ];
    for (settings, expected) in cases {
        assert_eq!(advice(&diagnosed(TWO_CHIPS, settings)), *expected, "{settings:?}");
    }
}

#[test]
fn the_conflict_leaves_out_rules_that_play_no_part_and_names_the_month() {
    let settings = [
        "horizon.months=12",
        "workloads.chat.traffic.peak={1: 100 req/s, 7: 150 req/s, 8: 100 req/s}",
        "offers.*.max_nodes=7",
        "constraints={max_vendor_share: 80%, max_power: 1MW, monthly_budget: $10M}",
    ];
    let conflict = diagnosed(TWO_CHIPS, &settings).conflict.unwrap();
    assert_eq!(conflict.lines, ["offers.north.max_nodes: 7", "offers.south.max_nodes: 7"]);
    assert_eq!(conflict.month.map(|month| month.0), Some(7));
}

#[test]
fn a_latency_target_can_be_part_of_a_conflict() {
    let offer = "offers=[{name: north, gpu: h200, on_demand: $3/gpu-hour, max_nodes: 19}]";
    let settings = [offer, "horizon.months=1", "workloads.chat.latency={tpot: 20ms}"];
    let advice = advice(&diagnosed(README, &settings));
    assert!(
        advice.iter().any(|it| it.starts_with("raise tpot of chat from 20ms to ")),
        "{advice:?}"
    );
}

#[test]
fn a_hundred_offers_are_counted_and_one_is_raised() {
    let offers = (0..100)
        .map(|n| format!("{{name: o{n}, gpu: h100, on_demand: $3/gpu-hour, max_nodes: 1}}"));
    let offers = format!("offers=[{}]", offers.collect::<Vec<_>>().join(", "));
    let settings = [&offers, "horizon.months=12", "workloads.chat.traffic.peak=1030 req/s"];
    let diagnosis = diagnosed(TWO_CHIPS, &settings);
    assert_eq!(advice(&diagnosis)[0], "raise max_nodes of o0 from 1 to 4");
    assert!(diagnosis.to_string().contains("max_nodes of 100 offers"), "{diagnosis}");
}

#[test]
fn no_rule_is_blamed_when_nothing_more_is_on_sale() {
    let signed = "existing=[{offer: north, nodes: 4, price: $2/gpu-hour, months_left: 1}]";
    let settings = [NORTH_ONLY, "offers.north.on_demand=", signed, "constraints.max_power=1MW"];
    assert!(diagnosed(TWO_CHIPS, &settings).to_string().contains("even with every rule lifted"));
}

#[test]
fn random_rules_get_true_conflicts_and_changes_that_work() {
    let mut random = ChaCha8Rng::seed_from_u64(6);
    let mut infeasible = 0;
    for _ in 0..60 {
        let mut n = |most: u32| random.random_range(1..=most);
        let all = [
            "horizon.months=3".into(),
            format!("workloads.chat.traffic.growth={}%/month", n(20)),
            format!("workloads.chat.traffic.shape=[1, 0.{}]", n(9)),
            format!(
                "offers.north.reserved={{months: 2, price: $2/gpu-hour, min_nodes: {}}}",
                n(14)
            ),
            format!("offers.north.max_nodes={}", n(12)),
            format!("offers.north.max_on_demand_nodes={}", n(8)),
            format!("offers.south.max_nodes={}", n(12)),
            format!("offers.south.available_from={}", n(3)),
            format!("constraints.max_vendor_share={}%", 45 + n(50)),
            format!("constraints.max_power={}kW", 80 + n(80)),
            format!("constraints.monthly_budget=${}k", 150 + n(150)),
            format!("constraints.survive={{loss_of: provider, serving: {}%}}", n(90)),
            format!("workloads.chat.spare_replicas={}", n(2)),
        ];
        let settings: Vec<_> = all.iter().map(String::as_str).filter(|_| n(2) == 1).collect();
        if solve(&load(TWO_CHIPS, &settings)) == Err(Error::Infeasible) {
            diagnosed(TWO_CHIPS, &settings);
            infeasible += 1;
        }
    }
    assert!(infeasible >= 20, "only {infeasible} were infeasible");
}

#[test]
fn every_command_that_plans_exits_3_with_the_change() {
    let set = ["--set", NORTH_ONLY, "--set", "offers.north.max_nodes=9"];
    let vary = [&set[..], &["--vary", "horizon.months=1,2"]].concat();
    let commands = ["plan", "compare", "explain", "sweep", "simulate"].map(|it| (it, &set[..]));
    for (command, arguments) in commands.into_iter().chain([("sweep", &vary[..])]) {
        let (status, output, errors) = run(command, TWO_CHIPS, arguments);
        assert_eq!((status, output.as_str()), (3, ""), "{command}: {errors}");
        assert!(errors.contains("--set offers.north.max_nodes=10"), "{command}: {errors}");
    }
}

#[test]
fn an_impossible_target_names_the_workload_and_its_gate() {
    let (status, _, errors) = run("plan", README, &["--set", "workloads.chat.latency.tpot=1ms"]);
    assert_eq!(status, 3);
    assert!(errors.contains("no deployment of \"chat\" can reach a tpot of 1ms"), "{errors}");
    assert!(errors.contains("closest:"), "{errors}");
}
