//! The same input gives the same bytes, on one thread or many.

use std::collections::BTreeMap;

use super::*;

/// Two chips, two terms, spot and two outlooks, so that every command has many solves to share out.
const VARIED: &str = "
horizon: { months: 2 }
workloads:
  - name: chat
    traffic: { peak: 95 req/s, shape: [2, 5], growth: 10%/month }
    measured:
      - { gpu: h100, gpus: 4, capacity: 10 req/s }
      - { gpu: mi300x, gpus: 2, capacity: 5 req/s }
offers:
  - name: north
    gpu: h100
    on_demand: $30/node-hour
    spot: $12/node-hour
    reserved: [{ months: 2, price: $20/node-hour }, { months: 6, price: $14/node-hour }]
  - { name: south, gpu: mi300x, max_nodes: 4, on_demand: $29/node-hour }
outlooks:
  - { name: slow, probability: 40%, demand: 70% }
  - { name: brisk, probability: 60% }
constraints: { max_spot_share: 30% }
";

/// Compares what the command prints and every file that it writes.
#[track_caller]
fn assert_repeats(scenario: &str, arguments: &str) {
    let desk = Desk::with(scenario);
    let run = |threads: &str| {
        let mut command =
            desk.command(&format!("{arguments} s.yaml --time-limit 1h --out {threads}"));
        let ran = Ran::of(command.env("RAYON_NUM_THREADS", threads));
        assert_eq!(ran.status, 0, "{arguments}: {}", ran.err);
        let files = fs::read_dir(desk.path(threads)).unwrap().map(|entry| entry.unwrap());
        let files = files.map(|file| (file.file_name(), fs::read(file.path()).unwrap()));
        files.chain([("the text".into(), ran.out.into_bytes())]).collect::<BTreeMap<_, _>>()
    };
    let (one, many) = (run("1"), run("4"));
    assert!(one.len() > 3 && one.keys().eq(many.keys()), "{arguments}");
    for (name, bytes) in &one {
        assert!(*bytes == many[name], "{arguments}: {name:?} differs");
    }
}

#[test]
fn a_plan_and_its_report_repeat() {
    assert_repeats(PREDICTED, "plan");
    assert_repeats(VARIED, "plan");
}

#[test]
fn comparisons_explanations_and_sweeps_repeat() {
    for command in
        ["compare", "explain", "sweep", "sweep --vary workloads.chat.headroom=0%..30%:10%"]
    {
        assert_repeats(VARIED, command);
    }
}

#[test]
fn a_replay_repeats() {
    assert_repeats(PREDICTED, "simulate");
}
