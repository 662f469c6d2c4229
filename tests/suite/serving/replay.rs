//! The replay, against cases with a known answer and against the planner.

use std::sync::atomic::{AtomicU32, Ordering};

use approx::assert_relative_eq;
use assert_cmd::cargo::cargo_bin_cmd;
use fleetmix::plan::Period;
use fleetmix::roofline::Batch;
use fleetmix::serving::{Footprint, Server};
use fleetmix::simulate::requests::{Fleet, NotReplayed, replay};
use fleetmix::units::{Rate, Seconds, Share, Tokens};

use super::drawn::{draw, margin};
use super::{CHAT, Case, chat};

/// The plan's period with one replica of this many GPUs in place of its fleet.
fn one_replica(case: &Case, gpus: u32) -> (Period, &Server) {
    let deployments = &case.menu.workloads[0].deployments;
    let place = deployments
        .iter()
        .position(|each| !each.offers.is_empty() && each.footprint == Footprint::Gpus(gpus));
    let mut period = case.solve().plan.periods.remove(0);
    period.placements.truncate(1);
    (period.placements[0].deployment, period.placements[0].replicas) = (place.unwrap(), 1);
    (period, &deployments[place.unwrap()].prediction.as_ref().unwrap().capacity.server)
}

#[test]
fn a_lone_request_takes_the_sum_of_its_steps() {
    let case = chat(&["requests.spread=0%", "latency="]);
    let (period, server) = one_replica(&case, 4);
    let outcome = Fleet::new(&case.scenario, &case.menu, &period, 0).unwrap().run(Rate(1e-4), 0);
    let (replica, prompt) = (&server.replica, Tokens(1500.0));
    let ttft = replica.step(&Batch::prompt(prompt)).time() + replica.request_overhead(prompt);
    let steps =
        (1..300).map(|done| replica.step(&Batch::decode(1.0, prompt + Tokens(done.into()))).time());
    assert_relative_eq!(outcome.ttft.unwrap().p95.0, ttft.0, max_relative = 1e-5);
    assert_relative_eq!(
        outcome.tpot.unwrap().p95.0,
        steps.sum::<Seconds>().0 / 299.0,
        max_relative = 1e-4
    );
}

/// Prompts that each fill a step are served one at a time, as in an M/D/1 queue. At a load of one
/// half, Erlang's formula has 82.4% wait at most one service time, and 94.7% at most two.
#[test]
fn prompts_that_fill_a_step_queue_as_erlang_found() {
    let case = chat(&["requests={ input_tokens: 8192, output_tokens: 0, spread: 0% }", "latency="]);
    let (period, server) = one_replica(&case, 4);
    let prompt = Tokens(8192.0);
    let service = server.replica.step(&Batch::prompt(prompt)).time();
    let outcome =
        Fleet::new(&case.scenario, &case.menu, &period, 0).unwrap().run(Rate(0.5 / service.0), 0);
    let waited =
        (outcome.ttft.unwrap().p95 - server.replica.request_overhead(prompt)) / service - 1.0;
    assert_relative_eq!(waited, 2.05, max_relative = 0.05);
}

#[test]
fn an_overloaded_cache_preempts_and_misses() {
    let case = chat(&[
        "requests={ input_tokens: 2000, output_tokens: 2000 }",
        "latency={ ttft: 5s, tpot: 200ms }",
    ]);
    let (period, _) = one_replica(&case, 2);
    let capacity =
        case.menu.workloads[0].deployments[period.placements[0].deployment].capacity[0].unwrap();
    let fleet = Fleet::new(&case.scenario, &case.menu, &period, 0).unwrap();
    let (light, heavy) = (fleet.run(capacity * 0.5, 0), fleet.run(capacity * 1.5, 0));
    assert!(light.meets_target && light.preempted == Share(0.0));
    assert!(!heavy.meets_target && heavy.preempted > Share(0.05) && heavy.on_target < Share(0.5));
}

/// The first forty of the benchmark's scenarios, held to the benchmark's own targets.
#[test]
fn plans_with_no_headroom_are_safe_and_not_wasteful() {
    let replays: Vec<_> = (1000..1040).map(|seed| draw(seed).replay(seed)).collect();
    assert!(replays.iter().filter(|each| each.outcome.meets_target).count() >= 38);
    let mut margins: Vec<_> = replays.iter().map(margin).collect();
    margins.sort_by(f64::total_cmp);
    assert!((1.0..=1.1).contains(&margins[20]), "{margins:?}");
}

/// Each stage takes one piece of a prompt at a time, so long prompts are in nearly every step.
#[test]
fn a_pipeline_with_long_prompts_keeps_its_target() {
    let case = chat(&[
        "model=qwen3-32b",
        "offers.h200.gpu=rtx-pro-6000",
        "requests={ input_tokens: 7500, output_tokens: 250, spread: 0% }",
        "latency={ ttft: 9s, tpot: 100ms }",
    ]);
    let deployments = case.menu.workloads[0].deployments.iter().enumerate();
    let mut pipelines = deployments
        .filter(|(_, each)| !each.offers.is_empty() && each.layout().unwrap().pp > 1)
        .peekable();
    assert!(pipelines.peek().is_some());
    let mut period = case.solve().plan.periods.remove(0);
    period.placements.truncate(1);
    for (place, deployment) in pipelines {
        (period.placements[0].deployment, period.placements[0].replicas) = (place, 8);
        let demand = case.menu.workloads[0].most_demand(deployment.capacity[0].unwrap() * 8.0);
        assert!(
            Fleet::new(&case.scenario, &case.menu, &period, 0).unwrap().run(demand, 0).meets_target
        );
    }
}

#[test]
fn the_tightest_period_is_replayed_in_its_busiest_minutes() {
    let case = chat(&["traffic={ peak: 400 req/s, shape: [1, 100, 1] }", "min_replicas=10"]);
    let replay = case.replay();
    assert_eq!((replay.when.step, replay.outcome.demand), (1, Rate(400.0)));
    assert_relative_eq!(replay.rate.0, 460.0, max_relative = 1e-9);
}

#[test]
fn the_verdict_comes_before_the_search_when_time_is_short() {
    let case = chat(&[]);
    let plan = case.solve().plan;
    let with_time_for = |runs: u32| {
        let asked = AtomicU32::new(0);
        let has_time = || asked.fetch_add(1, Ordering::Relaxed) < runs;
        replay(&case.scenario, &case.menu, &plan, 0, &has_time).remove(0)
    };
    assert_eq!(with_time_for(0), Err(NotReplayed::OutOfTime));
    let cut_short = with_time_for(2).unwrap();
    assert!(cut_short.outcome.meets_target);
    assert_eq!((cut_short.breaking_load, cut_short.runs.len()), (None, 2));
}

#[test]
fn simulate_repeats_for_a_seed_on_any_number_of_threads() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("chat.yaml");
    let measured = "  - { name: known, traffic: { peak: 1 req/s }, measured: { gpu: h200, gpus: 1, capacity: 2 req/s } }";
    std::fs::write(&path, CHAT.replace("offers:", &format!("{measured}\noffers:"))).unwrap();
    let run = |seed: &str, threads: &str| {
        let mut command = cargo_bin_cmd!("fleetmix");
        command.env("RAYON_NUM_THREADS", threads).arg("simulate").arg(&path);
        command.args(["--format", "json", "--seed", seed, "--out"]).arg(folder.path());
        command.assert().success().get_output().stdout.clone()
    };
    let first = run("1", "1");
    assert_eq!(first, run("1", "3"));
    let [first, other] = [first, run("2", "1")]
        .map(|bytes| serde_json::from_slice::<serde_json::Value>(&bytes).unwrap());
    let (chat, known) = (&first["workloads"][0], &first["workloads"][1]);
    assert_ne!(chat["ttft_ms"], other["workloads"][0]["ttft_ms"]);
    assert_eq!(chat["meets_target"], true);
    assert!((25.0..=50.0).contains(&chat["tpot_ms"]["p95"].as_f64().unwrap()));
    assert!(
        known["meets_target"].is_null() && known["reason"].as_str().unwrap().contains("measured")
    );
    assert!(folder.path().join("simulate-chat-ttft.svg").exists());
}

#[test]
fn replies_of_a_few_tokens_are_served_without_waste() {
    for target in ["latency={ ttft: 1s }", "latency={ ttft: 1s, tpot: 50ms }"] {
        let replay = chat(&["requests.output_tokens=3", target]).replay();
        let room = margin(&replay);
        assert!(replay.outcome.meets_target && (1.0..1.3).contains(&room), "{target}: {room}");
    }
}
