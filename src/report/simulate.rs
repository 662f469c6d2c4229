//! The answer to `simulate`.

use serde::Serialize;

use super::labels::{counted, month_name, step_name};
use super::{Axis, Cell, Chart, Document, Section, Series, Table, Unit, row};
use crate::plan::Plan;
use crate::scenario::{Burst, Latency, Scenario, Workload, WorkloadId};
use crate::serving::{Menu, Target};
use crate::simulate::requests::{NotReplayed, Outcome, Percentiles, Replay, routing_rule};
use crate::units::{Month, Rate, Seconds, Share, grouped};

/// Charts stop at this multiple of the target, since an overloaded fleet's latency has no limit.
const CHART_TOP: f64 = 3.0;

/// A plan, and the replay of each of its workloads.
pub struct Simulation<'a> {
    /// The question.
    pub scenario: &'a Scenario,
    /// The deployments.
    pub menu: &'a Menu,
    /// The fleet.
    pub plan: &'a Plan,
    /// The seed of the replays.
    pub seed: u64,
    /// One for each workload.
    pub replays: &'a [Result<Replay, NotReplayed>],
}

#[derive(Serialize)]
struct Json<'a> {
    seed: u64,
    workloads: Vec<WorkloadJson<'a>>,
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

fn milliseconds(time: Seconds) -> f64 {
    time.0 * 1e3
}

impl From<Percentiles> for PercentilesJson {
    fn from(Percentiles { p50, p95, p99, promised }: Percentiles) -> Self {
        let [p50, p95, p99, at_target_percentile] = [p50, p95, p99, promised].map(milliseconds);
        Self { p50, p95, p99, at_target_percentile }
    }
}

/// One workload that was replayed.
struct Replayed<'a> {
    id: WorkloadId,
    workload: &'a Workload,
    latency: Latency,
    burst: &'a Burst,
    replay: &'a Replay,
}

impl Simulation<'_> {
    fn replayed(&self, id: WorkloadId) -> Result<Replayed<'_>, NotReplayed> {
        let workload = &self.scenario.workloads[id];
        let replay = self.replays[id].as_ref().map_err(|reason| *reason)?;
        let serving = workload.serving.as_ref().ok_or(NotReplayed::Measured)?;
        Ok(Replayed { id, workload, latency: serving.latency, burst: &serving.burst, replay })
    }

    fn routing(&self, Replayed { id, replay, .. }: &Replayed) -> Vec<String> {
        let periods = self.plan.periods.iter().filter(|period| period.when == replay.when);
        periods.flat_map(|period| routing_rule(self.scenario, self.menu, period, *id)).collect()
    }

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
        Json { seed: self.seed, workloads: workloads.collect() }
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

    /// The answer for reading.
    pub fn document(&self) -> Document {
        let workloads = self.scenario.workloads.iter().enumerate();
        let sections = workloads.map(|(id, workload)| match self.replayed(id) {
            Ok(replayed) => self.section(&replayed),
            Err(reason) => {
                Section::new(&workload.name).sentence(format!("Not replayed: {reason}."))
            }
        });
        let title =
            self.scenario.name.as_ref().map_or("Replay".into(), |name| format!("Replay: {name}"));
        Document::new(title)
            .subtitle(format!(
                "Each workload's fleet in its tightest period, with seed {}",
                self.seed
            ))
            .sections(sections)
    }

    fn section(&self, replayed: &Replayed) -> Section {
        let Replayed { workload, latency, replay, .. } = *replayed;
        let outcome = &replay.outcome;
        let promised =
            format!("p{}", Share(latency.percentile.0).to_string().trim_end_matches('%'));
        let targets = [(Target::Ttft, latency.ttft), (Target::Tpot, latency.tpot)];
        let has_target = latency.ttft.or(latency.tpot).is_some();
        let section = match (outcome.meets_target, has_target) {
            (true, true) => {
                Section::new(&workload.name).sentence("The fleet keeps its latency target.")
            }
            (true, false) => {
                Section::new(&workload.name).sentence("The fleet keeps up with its demand.")
            }
            (false, _) => Section::new(&workload.name).warnings([replayed.remedy()]),
        };
        let latencies = targets.iter().filter_map(|&(target, limit)| {
            let times = times(outcome, target)?;
            let name = target.to_string().to_uppercase();
            let at = limit.map(|limit| format!("{promised} of {} within {limit}", times.promised));
            let at = at.map(|at| {
                if limit < Some(times.promised) { at.replace("within", "over") } else { at }
            });
            Some(row![name, times.p50, times.p95, times.p99, at])
        });
        let classes = workload.classes.iter().zip(&outcome.on_target_by_class);
        let classes = classes.filter(|_| workload.classes.len() > 1 && has_target);
        let name = |part: &str| format!("simulate-{}-{part}", workload.name);
        let breaks = replay.breaking_load.map(|load| {
            let spare = Share(load / outcome.demand - 1.0);
            format!("{load} ({}{spare} on demand)", if spare.0 < 0.0 { "" } else { "+" })
        });
        let section = section
            .sentence(self.setting(replayed))
            .table(
                Table::new(name("latency"), ["Latency", "p50", "p95", "p99", "Target"])
                    .rows(latencies),
            )
            .fact("Requests on target", has_target.then_some(outcome.on_target))
            .fact("Requests preempted", outcome.preempted)
            .fact("Demand", outcome.demand)
            .fact("Planned capacity", replay.planned_capacity)
            .fact("Breaks above", breaks)
            .table(
                Table::new(name("classes"), ["Class", "Share", "On target"])
                    .rows(classes.map(|(class, kept)| row![&class.name, class.share, *kept]))
                    .limit(12),
            )
            .bullets(self.routing(replayed).into_iter().take(12))
            .table(runs_table(name("runs"), replay, &promised));
        targets.into_iter().fold(section, |section, (target, limit)| {
            section.chart(replayed.chart(name(&target.to_string()), target, limit, &promised))
        })
    }

    /// What was replayed, and when.
    fn setting(&self, Replayed { burst, replay, .. }: &Replayed) -> String {
        let scenario = self.scenario;
        let mut when = month_name(scenario, replay.when.month);
        if scenario.steps() > 1 {
            when += &format!(", {}", step_name(scenario, replay.when.step));
        }
        if scenario.outlooks.len() > 1 {
            when += &format!(", in the outlook {:?}", scenario.outlooks[replay.when.outlook].name);
        }
        let arrivals = match burst {
            Burst::Trace(_) => format!("with the trace's own timing, at a mean of {}", replay.rate),
            _ if replay.rate > replay.outcome.demand => {
                format!("at {}, as in the busiest minutes", replay.rate)
            }
            _ => format!("at {}", replay.rate),
        };
        let mut text = format!(
            "The tightest period is {when}, with {}. {} requests were measured, arriving {arrivals}.",
            counted(replay.replicas, "replica"),
            grouped(replay.outcome.requests as f64, 0),
        );
        if replay.part < Share(1.0) {
            text += &format!(" {} of the fleet and its traffic stood for the whole.", replay.part);
        }
        if replay.predicted < Share(0.9995) {
            let measured = Share(1.0) - replay.predicted;
            text += &format!(" The {measured} that goes to measured deployments was left out.");
        }
        text
    }
}

fn times(outcome: &Outcome, target: Target) -> Option<Percentiles> {
    match target {
        Target::Ttft => outcome.ttft,
        Target::Tpot => outcome.tpot,
    }
}

fn runs_table(name: String, replay: &Replay, promised: &str) -> Table {
    let columns = [
        "Demand".into(),
        format!("TTFT {promised}"),
        format!("TPOT {promised}"),
        "On target".into(),
        "Met".into(),
    ];
    let at = |times: Option<Percentiles>| Cell::from(times.map(|times| times.promised));
    let rows = replay
        .runs
        .iter()
        .map(|run| row![run.demand, at(run.ttft), at(run.tpot), run.on_target, run.meets_target]);
    Table::new(name, columns).rows(rows).limit(0)
}

impl Replayed<'_> {
    /// The verdict on a fleet that misses, with the headroom that would have covered it.
    fn remedy(&self) -> String {
        let short = self.replay.planned_capacity / self.replay.breaking_load.unwrap_or_default();
        match short.is_finite() {
            true => format!(
                "The fleet misses its target. Try a headroom of {} or more.",
                Share(((short - 1.0).max(self.workload.headroom.0) * 20.0).floor() / 20.0 + 0.05)
            ),
            false => "The fleet misses its target at any load. Try a looser one.".into(),
        }
    }

    fn chart(&self, name: String, target: Target, limit: Option<Seconds>, promised: &str) -> Chart {
        let (replay, label) = (self.replay, target.to_string().to_uppercase());
        let top = limit.map_or(f64::INFINITY, |limit| limit.0 * CHART_TOP);
        let point = |run: &Outcome, of: fn(Percentiles) -> Seconds| {
            Some((run.demand.0, of(times(run, target)?).0)).filter(|(_, time)| *time <= top)
        };
        let line = |of| replay.runs.iter().filter_map(|run| point(run, of)).collect::<Vec<_>>();
        let ends = [replay.runs.first(), replay.runs.last()].into_iter().flatten();
        let limit = limit.filter(|_| times(&replay.outcome, target).is_some());
        let series = [
            Series::line(promised, line(|times| times.promised)),
            Series::line("Median", line(|times| times.p50)),
            Series::dashed("Target", ends.filter_map(|run| Some((run.demand.0, limit?.0)))),
            Series::ring("Planned demand", point(&replay.outcome, |times| times.promised)),
        ];
        let title = format!("{label} of {} against demand", self.workload.name);
        Chart::new(
            name,
            title,
            Axis::fitted("Demand (req/s)", Unit::Rate),
            Axis::linear(label, Unit::Seconds),
            series,
        )
    }
}
