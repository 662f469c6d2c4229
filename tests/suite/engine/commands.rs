//! `fleetmix estimate`.

use std::fs;
use std::path::Path;

use fleetmix::catalog::Catalog;
use serde_json::Value;

use super::{assert_near, json, number, refusal, run};

fn estimate(arguments: &str) -> Value {
    json(Path::new("."), &format!("estimate {arguments}"))
}

#[test]
fn cost_and_energy_follow_from_price_power_and_throughput() {
    let answer = estimate(
        "--model llama-3.3-70b --gpu h100 --gpus 8 --concurrency 32 --price $2.35/gpu-hour",
    );
    let best = &answer["deployments"][0];
    let throughput = number(&best["output_tok_s"]);
    // At 1,840 tokens a second, these eight GPUs would cost $2.84 a million.
    assert_near(number(&best["usd_per_million_output_tokens"]) * throughput / 1840.0, 2.84, 0.002);
    assert_near(
        number(&best["kwh_per_million_output_tokens"]),
        10.2 * 1e6 / (throughput * 3600.0),
        1e-9,
    );
    assert_near(number(&best["capacity"]) * 300.0, throughput, 1e-9);
}

#[test]
fn every_chip_is_ranked_or_says_why_not() {
    let answer = estimate("--model llama-3.3-70b --precision fp8 --gpus 2 --ttft 1s --tpot 25ms");
    let all = answer["deployments"].as_array().unwrap();
    assert_eq!(all.len(), Catalog::builtin().accelerators.len());
    let costs: Vec<_> =
        all.iter().map_while(|each| each["usd_per_million_tokens"].as_f64()).collect();
    assert!(costs.len() >= 4 && costs.is_sorted());
    for each in all {
        assert_eq!(each["reason"].is_string(), number(&each["capacity"]) == 0.0);
        assert!(each["tpot_ms"].as_f64().is_none_or(|tpot| tpot <= 25.01));
    }
    let of = |gpu| all.iter().find(|each| each["gpu"] == gpu).unwrap();
    assert_eq!((&of("l4")["fits"], &of("l4")["limited_by"]), (&false.into(), &"capacity".into()));
    assert_eq!(
        (&of("l40s")["fits"], &of("l40s")["limited_by"]),
        (&true.into(), &"bandwidth".into())
    );
}

#[test]
fn a_target_gives_the_capacity_that_a_plan_uses() {
    let folder = tempfile::tempdir().unwrap();
    let scenario = "workloads: [{ name: a, model: qwen3-32b, requests: { input_tokens: 1500, output_tokens: 300 }, \
                    traffic: { peak: 50 req/s }, latency: { ttft: 1s, tpot: 50ms } }]\nhorizon: { months: 1 }\n\
                    offers: [{ name: o, gpu: h200, gpus_per_node: 1, on_demand: $3/gpu-hour }]\n";
    fs::write(folder.path().join("s.yaml"), scenario).unwrap();
    let planned = &json(folder.path(), "plan s.yaml")["periods"][0]["deployments"][0];
    let estimated =
        &estimate("--model qwen3-32b --gpu h200 --gpus 1 --ttft 1s --tpot 50ms")["deployments"][0];
    assert_near(number(&estimated["capacity"]), number(&planned["capacity"]), 1e-9);
}

#[test]
fn a_full_cache_is_named_as_the_limit() {
    let at = |input| {
        let flags = format!(
            "--model llama-3.3-70b --precision fp8 --gpu h100 --tp 8 --concurrency 32 --output-tokens 2000 --input-tokens {input}"
        );
        estimate(&flags)["deployments"][0]["limited_by"].clone()
    };
    assert_ne!(at(40_000), "capacity");
    assert_eq!(at(60_000), "capacity");
}

#[test]
fn the_text_shows_each_gate_and_how_far_to_trust_it() {
    let text = |flags: &str| {
        let outcome = run(Path::new("."), &format!("estimate {flags}")).success();
        String::from_utf8_lossy(&outcome.get_output().stdout)
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
    };
    let measured = text("--model 70B --gpu h100 --gpus 4 --concurrency 8");
    for part in [
        "Capacity:",
        "Bandwidth:",
        "ridge point is 295",
        "Interconnect:",
        "off by a median",
        "shaped like Llama 3",
    ] {
        assert!(measured.contains(part), "{part} is missing from {measured}");
    }
    assert!(
        text("--model llama-3.1-8b --gpu l4")
            .contains("no measurements of dense models on l4 itself")
    );
    assert!(
        text("--model nemotron-h-56b --gpu mi300x")
            .contains("no measurements of hybrid models on mi300x or its family")
    );
    assert!(
        text("--model deepseek-r1 --gpu gb200 --tp 32 --dp-attention")
            .contains("more than eight GPUs")
    );
}

#[test]
fn bad_flags_are_refused_with_the_way_out() {
    for (flags, way_out) in [
        ("--model lama-3.3-70b", "llama-3.3-70b"),
        ("--model 70B --gpu h10", "h100"),
        ("--model 70B --ttft 1", "800ms"),
        ("--model 70B --kv-precision int4", "bf16, fp8 or fp4"),
        ("--model 70B --gpus 8 --tp 2", "--gpus"),
        ("--model 70B --price $20/node-hour", "gpu-hour"),
        ("--model 70B --concurrency 4 --tpot 40ms", "cannot be used with"),
        ("--model 70B --input-tokens 0", "from 1"),
    ] {
        let message = refusal(Path::new("."), &format!("estimate {flags}"));
        assert!(message.contains(way_out), "{message}");
    }
}
