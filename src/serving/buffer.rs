//! The buffer on a predicted workload's demand: what bursts and a small fleet call for.
//!
//! It depends on the workload alone, so no offer or precision that is added can raise it.

use std::sync::Arc;

use super::profile::Profile;
use super::trace_peaks::TracePeaks;
use crate::scenario::{Burst, Latency, Serving, Sizes, Workload};
use crate::units::{Rate, Seconds, Share};

/// The TPOT taken for a reply's length in time where the target gives none.
const USUAL_TPOT: Seconds = Seconds(0.05);
// These decide only how much of a large fleet's smoothing is credited, and never whether a plan is
// safe: each capacity is cut to what holds under the buffer that they give. They do not follow the
// target, or a looser one would shrink the buffer and so cut capacity.
/// A typical wait for the first token, apart from the prompt's own time.
const TYPICAL_WAIT: Seconds = Seconds(0.5);
/// A typical time for each token of a prompt.
const TYPICAL_PREFILL: Seconds = Seconds(1.0 / 3000.0);
/// A typical time for each token of a reply.
const TYPICAL_DECODE: Seconds = Seconds(0.04);
/// Replies too short to absorb this stall are protected by small steps, and not by spare replicas.
const SHORTEST_STALL: Seconds = Seconds(0.2);
/// The share of a reply's time for which it may be stalled.
const STALL_SHARE: f64 = 0.3;
/// The prompt tokens that take about as long, on any chip, as a token of a reply and as a request.
const PER_REPLY_TOKEN: f64 = 20.0;
const PER_REQUEST: f64 = 500.0;
/// Standard deviations of the requests in flight.
const DEVIATIONS: f64 = 0.7;
/// Prompts in the time that one may wait.
const SPARE_PROMPTS: f64 = 1.2;
/// The largest margin, as a share of demand.
const LARGEST: f64 = 0.6;

/// The margin that random arrivals need, which shrinks as more replicas share them.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Smoothing {
    /// The squared coefficient of variation of the gaps between the workload's requests.
    pub gap_scv: f64,
    /// How long a request takes when it just keeps the target; `None` with no target.
    lifetime: Option<Seconds>,
    /// How long a request of these lengths typically takes.
    typical: Seconds,
    /// The spare rate that keeps prompts from colliding, for Poisson arrivals.
    spare: Rate,
}

impl Smoothing {
    pub fn new(profile: &Profile, latency: Latency, burst: &Burst) -> Self {
        let gap_scv = match burst {
            Burst::Random { gap_spread, .. } => gap_spread * gap_spread,
            Burst::Trace(_) => 1.0,
        };
        let times_replies = latency.tpot.is_some() && profile.decoded > 0.0;
        let lifetime = (latency.ttft.is_some() || times_replies).then(|| {
            latency.ttft.unwrap_or_default() + latency.tpot.unwrap_or(USUAL_TPOT) * profile.decoded
        });
        let first_token = TYPICAL_WAIT + TYPICAL_PREFILL * profile.fresh;
        let reply = TYPICAL_DECODE * profile.decoded;
        // A prompt that meets another delays its own first token, or stalls a reply.
        let window = first_token.min((reply * STALL_SHARE).max(SHORTEST_STALL));
        let window = if times_replies { window } else { first_token };
        let in_prompts =
            profile.fresh / (profile.fresh + PER_REPLY_TOKEN * profile.decoded + PER_REQUEST);
        let spare = Rate(SPARE_PROMPTS * in_prompts / window.0);
        Self { gap_scv, lifetime, typical: first_token + reply, spare }
    }

    /// The factor on a rate: the square-root rule on the requests in flight, with the spare rate.
    pub fn factor(&self, rate: Rate) -> f64 {
        if self.lifetime.is_none() {
            return 1.0;
        }
        let in_flight = (rate.0 * self.typical.0).max(1e-9);
        let swell = DEVIATIONS * (self.gap_scv / in_flight).sqrt();
        let collisions = self.gap_scv * self.spare.0 / rate.0.max(1e-9);
        1.0 + swell.hypot(collisions).min(LARGEST)
    }
}

/// From a workload's mean demand to the rate that its replicas must cover.
#[derive(Debug, Clone)]
pub(super) struct Buffer {
    smoothing: Smoothing,
    peak: Peak,
    /// What each class's predicted capacities are divided by, because its bursts are that much
    /// higher than the workload's. Otherwise every class would be bought for the roughest one's.
    pub roughness: Vec<f64>,
}

#[derive(Debug, Clone)]
enum Peak {
    Stated(f64),
    Measured(Arc<TracePeaks>),
}

impl Buffer {
    pub fn new(
        workload: &Workload,
        serving: &Serving,
        classes: &[(Share, &Sizes)],
        smoothing: Smoothing,
    ) -> Self {
        let peak = match (&serving.burst, smoothing.lifetime) {
            (Burst::Random { peak, .. }, _) => Peak::Stated(*peak),
            (Burst::Trace(_), None) => Peak::Stated(1.0),
            (Burst::Trace(trace), Some(lifetime)) => {
                let peaks = TracePeaks::new(trace.clone(), serving.latency, lifetime, classes);
                Peak::Measured(Arc::new(peaks))
            }
        };
        let roughness = match &peak {
            // A measured capacity stays as it was given, so the buffer must cover every class.
            Peak::Measured(peaks) if workload.measured.is_empty() => peaks.roughness(),
            _ => vec![1.0; classes.len()],
        };
        Self { smoothing, peak, roughness }
    }

    /// The whole factor on this demand.
    pub fn factor(&self, demand: Rate) -> f64 {
        let burst = match &self.peak {
            Peak::Stated(peak) => *peak,
            Peak::Measured(peaks) => peaks.at(demand, &self.roughness),
        };
        burst * self.smoothing.factor(demand * burst)
    }
}
