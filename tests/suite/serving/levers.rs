//! Each serving technique lowers the cost where it should, and its plan holds in the replay.

use fleetmix::serving::{Footprint, Role};
use fleetmix::simulate::requests::routing_rule;
use fleetmix::units::Seconds;

use super::chat;
use super::drawn::margin;

#[test]
fn a_prefix_cache_and_speculation_raise_capacity() {
    let usual = chat(&[]).per_gpu();
    let speculation =
        |acceptance| format!("speculative={{ draft_tokens: 3, acceptance: {acceptance} }}");
    for change in ["prefix_cache=70%".to_owned(), speculation("90%")] {
        let case = chat(&[&change]);
        assert!(case.per_gpu() > 1.1 * usual, "{change}");
        assert!(case.replay().outcome.meets_target, "{change}");
    }
    assert!(chat(&[&speculation("0%")]).per_gpu() < usual);
}

#[test]
fn disaggregation_pays_where_prompts_stall_replies() {
    let changes = [
        "requests.input_tokens=12000",
        "latency={ ttft: 6s, tpot: 20ms }",
        "traffic.peak=20 req/s",
    ];
    let together = chat(&changes);
    assert!(together.offered().all(|each| each.role == Role::Whole));
    let apart = chat(&[&changes[..], &["disaggregated=true"]].concat());
    let roles: Vec<_> = apart.chosen().iter().map(|each| each.role).collect();
    assert!(roles.contains(&Role::Prefill) && roles.contains(&Role::Decode));
    assert!(apart.solve().total < together.solve().total * 0.9);
    assert!(apart.replay().outcome.meets_target);
}

#[test]
fn the_kv_transfer_is_part_of_the_first_token() {
    let ttft = |speed: &str| {
        let case =
            chat(&[&format!("disaggregated={{ kv_transfer: {speed} }}"), "requests.spread=0%"]);
        let is_prefill = |each: &&fleetmix::serving::Deployment| {
            each.role == Role::Prefill && each.footprint == Footprint::Gpus(4)
        };
        let capacity =
            &case.offered().find(is_prefill).unwrap().prediction.as_ref().unwrap().capacity;
        capacity.point_at(fleetmix::units::Rate(0.001)).ttft.unwrap()
    };
    // 1,500 tokens of 327,680 bytes, sent by four GPUs at 0.5 GB/s each.
    let extra = ttft("0.5GB/s") - ttft("100TB/s");
    approx::assert_relative_eq!(extra.0, 1500.0 * 327_680.0 / 4.0 / 0.5e9, max_relative = 0.02);
}

#[test]
fn mig_slices_serve_small_models_only_when_allowed() {
    let changes = [
        "model={ parameters: 1B }",
        "traffic.peak=1 req/s",
        "min_replicas=6",
        "offers.h200.gpus_per_node=1",
    ];
    let (whole, sliced) = (chat(&changes), chat(&[&changes[..], &["mig=true"]].concat()));
    assert!(whole.offered().all(|each| each.footprint == Footprint::Gpus(1)));
    assert!(sliced.chosen().iter().all(|each| each.footprint == Footprint::Slice(7)));
    approx::assert_relative_eq!(
        whole.solve().total / sliced.solve().total,
        6.0,
        max_relative = 1e-9
    );
    assert!(sliced.replay().outcome.meets_target);
}

#[test]
fn prefill_only_work_has_no_time_per_token() {
    let case = chat(&[
        "model=llama-3.1-8b",
        "requests.output_tokens=0",
        "latency={ ttft: 500ms }",
        "traffic.peak=400 req/s",
    ]);
    let outcome = case.replay().outcome;
    assert!(outcome.meets_target && outcome.tpot.is_none());
    assert!(outcome.ttft.unwrap().p95 <= Seconds(0.5));
}

#[test]
fn throughput_only_work_is_sized_to_just_keep_up() {
    let case = chat(&["latency="]);
    assert_eq!(case.menu.workloads[0].buffer(fleetmix::units::Rate(1.0)), 1.0);
    let replay = case.replay();
    assert!(replay.outcome.meets_target);
    assert!((1.0..1.15).contains(&margin(&replay)));
}

#[test]
fn classes_go_to_the_chips_that_suit_them() {
    let case = chat(&[
        "model=llama-3.1-8b",
        "requests=[{ name: short, share: 90%, input_tokens: 200, output_tokens: 100 }, \
                   { name: long, share: 10%, input_tokens: 12000, output_tokens: 100 }]",
        "latency={ ttft: 2s, tpot: 80ms }",
        "traffic.peak=200 req/s",
        "offers=[{ name: small, gpu: l40s, gpus_per_node: 1, on_demand: $0.10/gpu-hour }, \
                 { name: large, gpu: h200, gpus_per_node: 1, on_demand: $3/gpu-hour }]",
    ]);
    let rule = routing_rule(&case.scenario, &case.menu, &case.solve().plan.periods[0], 0);
    assert!(
        rule[0].starts_with("Send \"short\" requests to ") && rule[0].contains("on small"),
        "{rule:?}"
    );
    assert!(rule[1].contains("on large") && !rule[1].contains("on small"), "{rule:?}");
    let outcome = case.replay().outcome;
    assert!(outcome.meets_target);
    assert!(outcome.on_target_by_class.iter().all(|kept| kept.unwrap().0 > 0.9));
}
