//! The menu: capacities, the buffer on demand, and the reasons for what is left off.

use approx::assert_relative_eq;
use fleetmix::catalog::Catalog;
use fleetmix::roofline::{Gate, Misfit};
use fleetmix::scenario::{Sizes, Spread};
use fleetmix::serving::{Footprint, Limit, Miss, Reason};
use fleetmix::units::{Rate, Seconds, Tokens};
use itertools::Itertools;

use super::{Case, chat, refusal};

/// An offer of every chip, on a network, so that every candidate is on the menu.
fn every_chip() -> String {
    let offers = Catalog::builtin().accelerators.into_iter().map(|chip| {
        let (name, gpus) = (&chip.name, chip.gpus_per_node);
        format!("{{ name: {name}, gpu: {name}, gpus_per_node: {gpus}, network: 400Gb/s, on_demand: $3/gpu-hour }}")
    });
    format!("offers=[{}]", offers.format(", "))
}

fn required(case: &Case) -> f64 {
    case.menu.required(&case.scenario, 0, case.scenario.periods().next().unwrap()).0
}

#[test]
fn a_harder_promise_lowers_capacity() {
    let usual = chat(&[]).per_gpu();
    for change in [
        "latency.tpot=25ms",
        "latency.ttft=300ms",
        "latency.percentile=99.9",
        "requests.spread=150%",
        "requests.input_tokens=3000",
        "burst={ gap_spread: 400% }",
    ] {
        let harder = chat(&[change]).per_gpu();
        assert!(0.0 < harder && harder < 0.99 * usual, "{change}: {harder} against {usual}");
    }
    assert!(chat(&["latency="]).per_gpu() > usual);
}

#[test]
fn a_looser_target_never_asks_for_more_gpus() {
    for (key, times) in
        [("tpot", [40, 50, 60, 115, 300]), ("ttft", [700, 1000, 2000, 8000, 60_000])]
    {
        let cases = times.map(|time| {
            chat(&[&every_chip(), "precision=fp8", &format!("latency.{key}={time}ms")])
        });
        for (tighter, looser) in cases.iter().tuple_windows() {
            assert_eq!(required(tighter), required(looser));
            for before in &tighter.menu.workloads[0].deployments {
                let after = looser.menu.workloads[0].deployments.iter().filter(|each| {
                    (&each.accelerator, each.footprint) == (&before.accelerator, before.footprint)
                });
                let after = after.map(|each| each.capacity[0].unwrap().0).fold(0.0, f64::max);
                let name = &before.prediction.as_ref().unwrap().candidate;
                // Each search for a capacity ends within 1%.
                assert!(after >= 0.99 * before.capacity[0].unwrap().0, "{key}: {name}");
            }
        }
    }
}

#[test]
fn a_measurement_that_cannot_serve_says_why() {
    let message = |changes: &[&str]| {
        let case = chat(changes);
        case.menu.unservable(&case.scenario)[0].to_string()
    };
    let wide = message(&["measured={ gpu: h200, gpus: 16, capacity: 9 req/s }"]);
    assert!(wide.contains("must lie in one node; the largest has 8"), "{wide}");
    let partial = message(&[
        "model=",
        "requests=[{ name: 1, share: 50% }, { name: 2, share: 50% }]",
        "measured={ gpu: h200, gpus: 2, capacity: { 1: 9 req/s } }",
    ]);
    assert!(partial.contains("a capacity for \"2\" on h200-sxm"), "{partial}");
}

#[test]
fn a_context_past_the_models_own_is_stated() {
    let says = |change| chat(&[change]).scenario.assumptions.concat().contains("been extended");
    assert!(says("max_context=200k") && !says("max_context=128k"));
}

#[test]
fn a_model_may_be_a_size_and_an_unknown_one_points_to_its_config() {
    let assumed = |change| chat(&[change]).scenario.assumptions;
    assert_eq!(assumed("model=70B"), assumed("model={ parameters: 70B }"));
    assert!(refusal(&["model=qwen3-1.7b"]).contains("the path of its config.json"));
}

#[test]
fn capacity_does_not_depend_on_demand_or_other_offers() {
    let usual = chat(&[]);
    assert_eq!(chat(&["traffic.peak=4000 req/s"]).per_gpu(), usual.per_gpu());
    assert_eq!(required(&chat(&["offers.h200.gpu=b200"])), required(&usual));
}

#[test]
fn a_request_weighs_the_same_whatever_is_offered() {
    for changes in [
        &["latency="][..],
        &["latency.tpot=15ms"],
        &["requests={ input_tokens: 50, output_tokens: 4000 }", "latency.tpot=500ms"],
        &["requests.input_tokens=20000", "latency.ttft=9s", "disaggregated=true"],
        &["model=deepseek-r1", "speculative={ draft_tokens: 2, acceptance: 80% }"],
        &["model=qwen3-30b-a3b", "requests.output_tokens=0", "latency={ ttft: 1s }"],
    ] {
        let weight =
            |offers: &str| chat(&[changes, &[offers]].concat()).menu.workloads[0].weights[0];
        assert_eq!(weight("offers.h200.gpu=l4"), weight(&every_chip()), "{changes:?}");
    }
}

#[test]
fn a_chip_that_could_serve_is_named_though_it_is_not_offered() {
    let case = chat(&["offers.h200.gpu=l4", "offers.h200.gpus_per_node=1"]);
    let remedies = case.menu.unservable(&case.scenario).remove(0).remedies;
    assert!(
        remedies.last().unwrap().starts_with("an offer that can host 1 GPU of "),
        "{remedies:?}"
    );
}

#[test]
fn latency_at_capacity_is_near_the_target_that_limits_it() {
    let case = chat(&[&every_chip()]);
    let mut limited_by_tpot = 0;
    for deployment in &case.menu.workloads[0].deployments {
        let capacity = &deployment.prediction.as_ref().unwrap().capacity;
        let (point, curve) = (capacity.point(), capacity.curve(4));
        assert!(point.ttft.unwrap() <= Seconds(1.0) && point.tpot.unwrap() <= Seconds(0.05));
        let candidate = &deployment.prediction.as_ref().unwrap().candidate;
        assert!(curve.is_sorted_by_key(|point| point.tpot), "{candidate}: {curve:?}");
        let (light, full) = (curve[0], curve[3]);
        assert!(light.ttft < full.ttft && full.rate >= point.rate * 0.99, "{candidate}: {curve:?}");
        // A reply that has a pipeline's stage to itself is not slowed by those in the other stages.
        let has_spare_stages = full.running + 1.0 < f64::from(candidate.layout.pp);
        assert!(light.tpot < full.tpot || has_spare_stages, "{candidate}: {curve:?}");
        limited_by_tpot +=
            usize::from(capacity.limit == Limit::Tpot && point.tpot > Some(Seconds(0.04)));
    }
    assert!(limited_by_tpot > 10);
}

#[test]
fn the_buffer_covers_the_burst_and_shrinks_with_scale() {
    let case = chat(&["burst=1.4x", "headroom=10%"]);
    let menu = &case.menu.workloads[0];
    let [small, large, vast] = [1.0, 100.0, 1e6].map(|demand| menu.buffer(Rate(demand)));
    assert!(small > 1.1 * large && large > vast && vast > 1.4);
    assert_relative_eq!(vast, 1.4, max_relative = 1e-3);
    assert_relative_eq!(required(&case), 40.0 * menu.buffer(Rate(40.0)) * 1.1);
    assert_relative_eq!(menu.most_demand(Rate(100.0 * large)).0, 100.0, max_relative = 1e-6);
}

#[test]
fn a_measurement_replaces_the_prediction_for_its_chip() {
    let measured = "measured=[{ gpu: h200, gpus: 2, capacity: 10 req/s }]";
    let case = chat(&[measured]);
    let offered: Vec<_> = case.offered().map(|each| (each.footprint, each.capacity[0])).collect();
    assert_eq!(offered, [(Footprint::Gpus(2), Some(Rate(10.0)))]);
    let beside_others = chat(&[measured, &every_chip()]);
    for each in beside_others.offered() {
        assert_eq!(each.prediction.is_none(), each.accelerator.name == "h200-sxm");
    }

    let without_model = chat(&[measured, "model=", "headroom=25%"]);
    assert_eq!(required(&without_model), 50.0);
}

#[test]
fn each_candidate_left_off_has_its_reason() {
    let case = chat(&["precision=[bf16, fp8]", "offers.h200.gpu=h100"]);
    let reason = |gpus: u32| {
        let found = case.menu.workloads[0].rejected.iter().find(|each| {
            let name = each.candidate.to_string();
            name.starts_with(&format!("h100-sxm, {gpus} GPU")) && name.ends_with("bf16")
        });
        &found.unwrap().reason
    };
    assert!(matches!(reason(1), Reason::Miss(Miss::Misfit(Misfit::Weights(_)))));
    assert!(matches!(reason(4), Reason::Beaten { by, .. } if by.to_string().ends_with("fp8")));
}

#[test]
fn a_full_cache_is_the_capacity_gate() {
    let case = chat(&[
        "requests={ input_tokens: 8000, output_tokens: 2000 }",
        "latency={ ttft: 20s, tpot: 200ms }",
    ]);
    let two = case.offered().find(|each| each.footprint == Footprint::Gpus(2)).unwrap();
    let capacity = &two.prediction.as_ref().unwrap().capacity;
    assert_eq!((capacity.limit, capacity.gate), (Limit::Memory, Gate::Capacity));
    let held = capacity.point().running * 9000.0 / capacity.server.replica.kv_tokens().0;
    assert!((0.6..1.0).contains(&held), "{held}");
}

#[test]
fn a_replica_spans_nodes_only_over_a_network() {
    let changes =
        ["model=llama-3.1-405b", "offers.h200.gpu=h100", "latency={ ttft: 5s, tpot: 200ms }"];
    let alone = chat(&changes);
    let message = alone.menu.unservable(&alone.scenario)[0].to_string();
    assert!(message.contains("fit in memory") && message.contains("a network"), "{message}");
    let joined = chat(&[&changes[..], &["offers.h200.network=400Gb/s"]].concat());
    assert!(joined.menu.unservable(&joined.scenario).is_empty());
    assert!(joined.offered().all(|each| each.footprint > Footprint::Gpus(8)));
}

#[test]
fn the_advice_for_a_target_out_of_reach_works() {
    for (target, wanted) in [("tpot", "5ms"), ("ttft", "20ms")] {
        let case = chat(&[&format!("latency.{target}={wanted}")]);
        let problem = &case.menu.unservable(&case.scenario)[0];
        assert_eq!(
            problem.cause,
            format!("no deployment of \"chat\" can reach a {target} of {wanted}")
        );
        assert!(problem.closest.as_ref().unwrap().starts_with("h200-sxm, 8 GPUs, bf16, at "));
        let advice = problem.remedies[0].strip_suffix(" or more").unwrap().replace(" of ", "=");
        assert!(chat(&[&advice]).per_gpu() > 0.0, "{advice}");
    }
}

#[test]
fn lengths_keep_their_mean_and_spread_within_the_context() {
    let moments = |sizes: &Sizes| {
        let lengths = || sizes.sample.iter().map(|size| f64::from(size.input));
        let mean = lengths().sum::<f64>() / sizes.sample.len() as f64;
        let square =
            lengths().map(|length| length * length).sum::<f64>() / sizes.sample.len() as f64;
        (mean, (square / (mean * mean) - 1.0).sqrt())
    };
    let around = |limit| Sizes::around(Tokens(3000.0), Tokens(500.0), Spread::default(), limit);
    let (free, bounded) = (around(None), around(Some(Tokens(4096.0))));
    assert_relative_eq!(moments(&free).0, 3000.0, max_relative = 1e-3);
    assert_relative_eq!(moments(&free).1, 0.5, max_relative = 0.05);
    assert_relative_eq!(moments(&bounded).0, 3000.0, max_relative = 1e-3);
    assert!(bounded.longest() <= Tokens(4096.0) && free.longest() > Tokens(9000.0));
}

#[test]
fn a_ratio_stands_for_either_length() {
    for written in [
        "requests={ output_tokens: 300, prefill_decode_ratio: 5 }",
        "requests={ output_tokens: 300, prefill_decode_ratio: 5:1 }",
        "requests={ input_tokens: 1500, prefill_decode_ratio: '10:2' }",
    ] {
        let classes = |case: Case| case.scenario.workloads[0].classes.clone();
        assert!(classes(chat(&[written])) == classes(chat(&[])), "{written}");
    }
}

#[test]
fn keys_that_cannot_take_effect_are_refused() {
    for (change, cause) in [
        ("requests={ input_tokens: 1500 }", "lengths of requests are missing"),
        ("requests.prefill_decode_ratio=2", "disagrees"),
        ("requests.prefill_decode_ratio=0:1", "not a ratio above 0"),
        ("requests.input_tokens=0", "a prompt has from 1"),
        ("requests.classes=2", "only to a trace"),
        ("requests=[{ name: a, share: 70%, input_tokens: 9, output_tokens: 9 }]", "sum to 70%"),
        ("max_context=1000", "longer than max_context"),
        ("burst=0.5x", "from 1x to 100x"),
        ("prefix_cache=trace", "no trace"),
        ("speculative={ draft_tokens: 0, acceptance: 70% }", "from 1 to 16"),
    ] {
        let message = refusal(&[change]);
        assert!(message.contains(cause), "{change}: {message}");
    }
    assert!(refusal(&["burst=2x", "latency="]).contains("no latency target"));
}
