//! A workload's roofline and latency curve, each with the point at which its replicas run.

use super::Report;
use super::pools::Pool;
use crate::report::{Axis, Chart, Series, Unit};
use crate::roofline::{Batch, Setup};
use crate::scenario::Latency;
use crate::serving::{Capacity, OperatingPoint, Role};
use crate::units::{Seconds, Tokens};

const POINTS: usize = 24;

impl Report<'_> {
    /// The charts of the busiest predicted pool of one workload, and of its partner if it is one
    /// of a prefill and decode pair.
    pub(super) fn curves(&self, pools: &[Pool]) -> Vec<Chart> {
        let mut predicted = pools.iter().filter(|pool| pool.deployment.prediction.is_some());
        let Some(main) = predicted.next() else { return Vec::new() };
        let roles = |pool: &&Pool| [main.deployment.role, pool.deployment.role];
        let partner = predicted.find(|pool| {
            matches!(roles(pool), [Role::Prefill, Role::Decode] | [Role::Decode, Role::Prefill])
        });
        let charts = |pool: &Pool| {
            let (serving, prediction) =
                (pool.workload.serving.as_ref()?, pool.deployment.prediction.as_ref()?);
            let setup = prediction.candidate.setup(serving, &self.scenario.catalog.calibration);
            let capacity = &prediction.capacity;
            Some([roofline(pool, &setup, capacity), latency(pool, serving.latency, capacity)])
        };
        [main].into_iter().chain(partner).filter_map(charts).flatten().collect()
    }
}

/// The mean tokens of a request that a pool can serve: in the prompt, of those not cached, and in
/// the reply.
fn mean_request(pool: &Pool) -> [f64; 3] {
    let (mut sums, mut total) = ([0.0; 3], 0.0);
    let classes = pool.workload.classes.iter().zip(&pool.deployment.capacity);
    for (class, _) in classes.filter(|(_, capacity)| capacity.is_some()) {
        let sample = class.sizes.as_ref().map_or(&[][..], |sizes| &sizes.sample);
        for size in sample {
            let weight = class.share.0 / sample.len() as f64;
            let tokens = [size.input, size.input - size.cached, size.output];
            sums = [0, 1, 2].map(|at| sums[at] + weight * f64::from(tokens[at]));
            total += weight;
        }
    }
    sums.map(|sum| sum / total)
}

/// Tokens in a step stand for arithmetic intensity, since the weights are read once a step.
fn roofline(pool: &Pool, setup: &Setup, capacity: &Capacity) -> Chart {
    let (server, ceilings) = (&capacity.server, setup.ceilings());
    let [prompt, fresh, reply] = mean_request(pool);
    let prefilled = if server.role == Role::Decode { 0.0 } else { fresh };
    let decoded = if server.role == Role::Prefill { 0.0 } else { reply };
    let tokens = prefilled + decoded;
    let accepted = server.speculation.map_or(1.0, |each| each.tokens_per_step());

    let running = capacity.point().running;
    let most = server.limits.step_tokens.0;
    let usual = if decoded > 0.0 { running * accepted * tokens / decoded } else { fresh.min(most) };
    let widest = most.max(usual * 2.0);
    let steps = || (0..=POINTS).map(|at| widest.powf(at as f64 / POINTS as f64));
    let predicted = steps().map(|step| {
        let decode =
            Batch::decode(step * decoded / tokens / accepted, Tokens(prompt + reply / 2.0));
        let batch =
            decode.with_prefill(Tokens(step * prefilled / tokens), Tokens(prompt - fresh / 2.0));
        (step, step / server.replica.step(&batch).time().0)
    });
    let ridge = (ceilings.prefill / ceilings.decode).clamp(1.0, widest);
    let ideal =
        [1.0, ridge, widest].map(|step| (step, (ceilings.decode * step).min(ceilings.prefill).0));
    Chart::new(
        format!("roofline-{}", pool.workload.name),
        format!("Roofline of {}", pool.describe()),
        Axis::log("Tokens in a step", Unit::Count),
        Axis::log("Tokens a second, in and out", Unit::TokensPerSecond),
        [
            Series::dashed("chip's limit", ideal),
            Series::line("predicted", predicted).chip(&pool.deployment.accelerator.name),
            Series::ring("at capacity", [(usual.max(1.0), capacity.rate.0 * tokens)]),
        ],
    )
}

fn latency(pool: &Pool, target: Latency, capacity: &Capacity) -> Chart {
    type Pick = fn(&OperatingPoint) -> Option<Seconds>;
    let (curve, chosen) = (capacity.curve(POINTS), capacity.point());
    let end = curve.last().map_or(chosen.rate, |last| last.rate).0;
    let kinds: [(&str, Pick, _); 2] =
        [("TTFT", |point| point.ttft, target.ttft), ("TPOT", |point| point.tpot, target.tpot)];
    let mut series = Vec::new();
    let mut marks = Vec::new();
    for (name, pick, target) in kinds {
        let Some(planned) = pick(&chosen) else { continue };
        // A queue grows without bound near saturation, which would flatten the rest.
        let top = target.unwrap_or(planned).max(planned) * 10.0;
        let at = |point: &OperatingPoint| {
            Some((point.rate.0, pick(point).filter(|&time| time <= top)?.0))
        };
        series.push(Series::line(name, curve.iter().filter_map(at)));
        let level = |Seconds(time)| Series::dashed("target", [(0.0, time), (end, time)]).matching();
        series.extend(target.map(level));
        marks.push(Series::ring("at capacity", at(&chosen)));
    }
    Chart::new(
        format!("latency-{}", pool.workload.name),
        format!("Latency of {}", pool.describe()),
        Axis::linear("Requests a second, for one replica", Unit::Rate),
        Axis::log(format!("Kept by {} of requests", target.percentile), Unit::Seconds),
        series.into_iter().chain(marks),
    )
}
