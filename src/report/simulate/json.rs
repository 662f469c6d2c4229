//! A replay as JSON.

use serde::Serialize;

use super::{Replayed, Simulation};
use crate::report::json::milliseconds;
use crate::simulate::requests::Percentiles;
use crate::units::{Month, Rate, Share};

#[derive(Serialize)]
struct Json<'a> {
    seed: u64,
    cut_short: bool,
    workloads: Vec<WorkloadJson<'a>>,
    assumptions: &'a [String],
}

#[derive(Serialize)]
struct WorkloadJson<'a> {
    name: &'a str,
    meets_target: Option<bool>,
    ttft_ms: Option<PercentilesJson>,
    tpot_ms: Option<PercentilesJson>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(flatten)]
    replay: Option<ReplayJson<'a>>,
}

#[derive(Serialize)]
struct ReplayJson<'a> {
    target: TargetJson,
    share_on_target: Share,
    share_preempted: Share,
    outlook: &'a str,
    month: Month,
    step: usize,
    replicas: u32,
    demand: Rate,
    replayed_rate: Rate,
    requests: usize,
    planned_capacity: Rate,
    breaking_load: Option<Rate>,
    classes: Vec<ClassJson<'a>>,
    routing: Vec<String>,
    runs: Vec<RunJson>,
}

#[derive(Serialize)]
struct TargetJson {
    ttft_ms: Option<f64>,
    tpot_ms: Option<f64>,
    percentile: f64,
}

#[derive(Serialize)]
struct ClassJson<'a> {
    name: &'a str,
    share_on_target: Option<Share>,
}

#[derive(Serialize)]
struct RunJson {
    demand: Rate,
    meets_target: bool,
    ttft_ms: Option<PercentilesJson>,
    tpot_ms: Option<PercentilesJson>,
}

#[derive(Serialize)]
struct PercentilesJson {
    p50: f64,
    p95: f64,
    p99: f64,
    at_target_percentile: f64,
}

impl From<Percentiles> for PercentilesJson {
    fn from(Percentiles { p50, p95, p99, promised }: Percentiles) -> Self {
        let [p50, p95, p99, at_target_percentile] = [p50, p95, p99, promised].map(milliseconds);
        Self { p50, p95, p99, at_target_percentile }
    }
}

impl Simulation<'_> {
    /// The answer as JSON.
    pub fn json(&self) -> impl Serialize {
        let workloads = self.scenario.workloads.iter().enumerate().map(|(id, workload)| {
            let replayed = self.replayed(id);
            let outcome = replayed.as_ref().ok().map(|each| &each.replay.outcome);
            WorkloadJson {
                name: &workload.name,
                meets_target: outcome.map(|outcome| outcome.meets_target),
                ttft_ms: outcome.and_then(|outcome| outcome.ttft).map(Into::into),
                tpot_ms: outcome.and_then(|outcome| outcome.tpot).map(Into::into),
                reason: replayed.as_ref().err().map(ToString::to_string),
                replay: replayed.ok().map(|replayed| self.replay_json(replayed)),
            }
        });
        Json {
            seed: self.seed,
            cut_short: self.cut_short,
            workloads: workloads.collect(),
            assumptions: &self.scenario.assumptions,
        }
    }

    fn replay_json<'a>(&'a self, replayed: Replayed<'a>) -> ReplayJson<'a> {
        let Replayed { workload, latency, replay, .. } = replayed;
        let classes = workload.classes.iter().zip(&replay.outcome.on_target_by_class);
        let runs = replay.runs.iter().map(|run| RunJson {
            demand: run.demand,
            meets_target: run.meets_target,
            ttft_ms: run.ttft.map(Into::into),
            tpot_ms: run.tpot.map(Into::into),
        });
        ReplayJson {
            target: TargetJson {
                ttft_ms: latency.ttft.map(milliseconds),
                tpot_ms: latency.tpot.map(milliseconds),
                percentile: latency.percentile.0 * 100.0,
            },
            share_on_target: replay.outcome.on_target,
            share_preempted: replay.outcome.preempted,
            outlook: &self.scenario.outlooks[replay.when.outlook].name,
            month: replay.when.month,
            step: replay.when.step,
            replicas: replay.replicas,
            demand: replay.outcome.demand,
            replayed_rate: replay.rate,
            requests: replay.outcome.requests,
            planned_capacity: replay.planned_capacity,
            breaking_load: replay.breaking_load,
            classes: classes
                .map(|(class, share)| ClassJson { name: &class.name, share_on_target: *share })
                .collect(),
            routing: self.routing(&replayed),
            runs: runs.collect(),
        }
    }
}
