//! What one run of a replay measured.

use itertools::Itertools;

use super::engine::Request;
use crate::scenario::{Burst, Serving};
use crate::units::{Rate, Seconds, Share};

/// A fleet keeps up while its queue grows by less than this share of the time that passes.
const BACKLOG: f64 = 0.01;

/// The latencies of one run.
#[derive(Debug, Clone, PartialEq)]
pub struct Outcome {
    /// The period's mean rate that was replayed, bursts aside.
    pub demand: Rate,
    /// The requests measured.
    pub requests: usize,
    /// Whether the fleet kept up, and kept each target at its percentile.
    pub meets_target: bool,
    /// Time to first token.
    pub ttft: Option<Percentiles>,
    /// A request's mean time per output token; `None` if no reply has a second token.
    pub tpot: Option<Percentiles>,
    /// The share of requests that kept both targets.
    pub on_target: Share,
    /// That share for each class; `None` for one that had no requests.
    pub on_target_by_class: Vec<Option<Share>>,
    /// The share of requests that lost their place in the KV cache.
    pub preempted: Share,
}

/// Points of a latency's distribution.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Percentiles {
    /// The median.
    pub p50: Seconds,
    /// The 95th percentile.
    pub p95: Seconds,
    /// The 99th.
    pub p99: Seconds,
    /// The percentile that the target names.
    pub promised: Seconds,
}

impl Percentiles {
    fn of(mut times: Vec<f64>, promised: Share) -> Option<Self> {
        let last = times.len().checked_sub(1)?;
        let [p50, p95, p99, promised] = [0.5, 0.95, 0.99, promised.0].map(|share| {
            let rank = (share * last as f64).ceil() as usize;
            Seconds(*times.select_nth_unstable_by(rank, f64::total_cmp).1)
        });
        Some(Self { p50, p95, p99, promised })
    }
}

impl Request {
    fn ttft(&self) -> f64 {
        self.first_token - self.arrived
    }

    fn tpot(&self) -> Option<f64> {
        let tokens = self.size.output.checked_sub(1).filter(|&tokens| tokens > 0)?;
        Some((self.finished - self.first_token) / f64::from(tokens))
    }
}

impl Outcome {
    pub(super) fn of(
        demand: Rate,
        requests: &[Request],
        serving: &Serving,
        classes: usize,
    ) -> Self {
        let latency = serving.latency;
        // A trace may simply be busier in its second half.
        let is_steady = matches!(serving.burst, Burst::Random { .. });
        let within = |time: Option<f64>, target: Option<Seconds>| {
            time.zip(target).is_none_or(|(time, target)| time <= target.0)
        };
        let mut counts = vec![(0_u32, 0_u32); classes];
        for request in requests {
            let (kept, all) = &mut counts[request.class as usize];
            *kept += u32::from(
                within(Some(request.ttft()), latency.ttft) && within(request.tpot(), latency.tpot),
            );
            *all += 1;
        }
        let share = |count: usize| Share(count as f64 / requests.len().max(1) as f64);
        let ttft =
            Percentiles::of(requests.iter().map(Request::ttft).collect(), latency.percentile);
        let tpot = Percentiles::of(
            requests.iter().filter_map(Request::tpot).collect(),
            latency.percentile,
        );
        let keeps = |times: Option<Percentiles>, target| {
            within(times.map(|times| times.promised.0), target)
        };
        Self {
            demand,
            requests: requests.len(),
            meets_target: keeps(ttft, latency.ttft)
                && keeps(tpot, latency.tpot)
                && (!is_steady || keeps_up(requests)),
            ttft,
            tpot,
            on_target: share(counts.iter().map(|&(kept, _)| kept as usize).sum()),
            on_target_by_class: (counts.iter())
                .map(|&(kept, all)| (all > 0).then(|| Share(f64::from(kept) / f64::from(all))))
                .collect(),
            preempted: share(requests.iter().filter(|request| request.preempted).count()),
        }
    }
}

/// Whether requests late in the run queue about as long as early ones. An overloaded fleet can keep
/// a loose target for a while, or have none, and still falls behind for good.
fn keeps_up(requests: &[Request]) -> bool {
    let Some((start, end)) = requests.iter().map(|each| each.arrived).minmax().into_option() else {
        return true;
    };
    let middle = (start + end) / 2.0;
    let [early, late] = [true, false].map(|early| {
        let half = requests.iter().filter(|each| (each.arrived < middle) == early);
        let times = half.map(|each| each.queued).collect_vec();
        times.iter().sum::<f64>() / times.len().max(1) as f64
    });
    late - early <= BACKLOG * (end - middle)
}
