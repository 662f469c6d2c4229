//! The buffer on a predicted workload's demand: what bursts and a small fleet call for.
//!
//! It depends on the workload alone, so no offer or precision that is added can raise it.

use std::sync::{Arc, OnceLock};

use itertools::Itertools;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::profile::Profile;
use super::queue::knob;
use crate::scenario::{Arrival, Burst, Latency, Trace};
use crate::units::{Rate, Seconds, Tokens};

/// The TPOT taken for a reply's length in time where the target gives none.
const USUAL_TPOT: Seconds = Seconds(0.05);
/// The multiples of a trace's own rate at which its bursts are measured.
const SPEEDS: [f64; 9] = [0.0625, 0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0];
/// The most requests that one such measurement goes through.
const MOST_REQUESTS: usize = 400_000;

/// The margin that random arrivals need, which shrinks as more replicas share them.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Smoothing {
    /// The squared coefficient of variation of the gaps between the workload's requests.
    pub gap_scv: f64,
    /// How long a request takes when it just keeps the target; `None` with no target.
    lifetime: Option<Seconds>,
    /// The spare rate that keeps prompts from colliding, for Poisson arrivals.
    spare: Rate,
}

impl Smoothing {
    pub fn new(profile: &Profile, latency: Latency, burst: &Burst) -> Self {
        let gap_scv = match burst {
            Burst::Random { gap_spread, .. } => gap_spread * gap_spread,
            Burst::Trace(_) => 1.0,
        };
        let reply = latency.tpot.unwrap_or(USUAL_TPOT) * profile.decoded;
        // A prompt that meets another delays its own first token, or stalls a reply.
        let stall = latency.tpot.filter(|_| profile.decoded > 0.0).map(|_| reply * knob(31, 0.3));
        let window = latency.ttft.into_iter().chain(stall).reduce(Seconds::min);
        let in_prompts = profile.fresh / (profile.fresh + 20.0 * profile.decoded + 500.0);
        let spare = window.map_or(0.0, |window| knob(32, 1.2) * in_prompts / window.0);
        let lifetime = window.map(|_| latency.ttft.unwrap_or_default() + reply);
        Self { gap_scv, lifetime, spare: Rate(spare) }
    }

    /// The factor on a rate: the square-root rule on the requests in flight.
    pub fn factor(&self, rate: Rate) -> f64 {
        let Some(lifetime) = self.lifetime else { return 1.0 };
        let in_flight = (rate.0 * lifetime.0).max(1e-9);
        let swell = knob(19, 0.7) * (self.gap_scv / in_flight).sqrt();
        let collisions = self.gap_scv * self.spare.0 / rate.0.max(1e-9);
        1.0 + swell.hypot(collisions).min(knob(20, 0.6))
    }
}

/// From a workload's mean demand to the rate that its replicas must cover.
#[derive(Debug, Clone)]
pub(super) struct Buffer {
    smoothing: Smoothing,
    peak: Peak,
}

#[derive(Debug, Clone)]
enum Peak {
    Stated(f64),
    Measured(Arc<TracePeaks>),
}

impl Buffer {
    pub fn new(smoothing: Smoothing, burst: &Burst, latency: Latency, means: [Tokens; 2]) -> Self {
        let peak = match (burst, smoothing.lifetime) {
            (Burst::Random { peak, .. }, _) => Peak::Stated(*peak),
            (Burst::Trace(_), None) => Peak::Stated(1.0),
            (Burst::Trace(trace), Some(lifetime)) => Peak::Measured(Arc::new(TracePeaks {
                trace: trace.clone(),
                latency,
                lifetime,
                means,
                at_speed: Default::default(),
            })),
        };
        Self { smoothing, peak }
    }

    /// The rate of steady random arrivals that is as hard to serve as this demand, over the demand.
    pub fn burst(&self, demand: Rate) -> f64 {
        match &self.peak {
            Peak::Stated(peak) => *peak,
            Peak::Measured(peaks) => peaks.at(demand),
        }
    }

    /// The whole factor on this demand.
    pub fn factor(&self, demand: Rate) -> f64 {
        let burst = self.burst(demand);
        burst * self.smoothing.factor(demand * burst)
    }
}

/// How much harder a trace is to serve than random arrivals of the same mean.
#[derive(Debug)]
struct TracePeaks {
    trace: Arc<Trace>,
    latency: Latency,
    lifetime: Seconds,
    /// The mean prompt and reply that capacities were worked out for.
    means: [Tokens; 2],
    at_speed: [OnceLock<f64>; SPEEDS.len()],
}

impl TracePeaks {
    fn at(&self, demand: Rate) -> f64 {
        let last = SPEEDS.len() - 1;
        let place = (demand / self.trace.rate / SPEEDS[0]).log2().clamp(0.0, last as f64);
        let peak = |place: usize| *self.at_speed[place].get_or_init(|| self.measure(place));
        let (below, above) = (peak(place.floor() as usize), peak(place.ceil() as usize));
        below + (above - below) * place.fract()
    }

    /// Compares the service rates that the trace and its shuffled twin need, for the prompts and
    /// for the replies.
    fn measure(&self, place: usize) -> f64 {
        let fastest = (MOST_REQUESTS / self.trace.arrivals.len()).max(1) as f64;
        let speed = SPEEDS[place].min(fastest);
        let (rate, length) = (self.trace.rate * speed, self.trace.length / speed.min(1.0));
        let real = self.trace.at_rate(rate).take_while(|each| each.time < length).collect_vec();
        let twin = shuffled(&real, length);
        let miss = 1.0 - self.latency.percentile.0;
        // Past the last speed the twin would be smoother still, so it is taken as perfectly even.
        let is_last = speed < SPEEDS[place] || place + 1 == SPEEDS.len();
        let ratio = |work: fn(&Arrival) -> u32, mean: Tokens, delay: Seconds| {
            let total: f64 = real.iter().map(|each| f64::from(work(each))).sum();
            if total == 0.0 {
                return 1.0;
            }
            let even = total / length.0;
            let needs =
                |arrivals: &[Arrival], miss| service_rate(arrivals, work, even, delay, miss);
            let random = if is_last { even } else { needs(&twin, miss) };
            needs(&real, miss * knob(21, 0.5)) / random * even / (mean.0 * rate.0)
        };
        let reply = self.lifetime - self.latency.ttft.unwrap_or_default();
        let wait = self.latency.ttft.unwrap_or(reply) * knob(22, 0.4);
        let stall = if reply > Seconds(0.0) { wait.min(reply * knob(23, 0.2)) } else { wait };
        let prompts = ratio(|each| each.size.input, self.means[0], stall);
        let replies = ratio(|each| each.size.output, self.means[1], self.lifetime * knob(24, 0.2));
        prompts.max(replies).max(1.0)
    }
}

/// The same requests in another order, at random times.
fn shuffled(arrivals: &[Arrival], length: Seconds) -> Vec<Arrival> {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let times = arrivals.iter().map(|_| random.random::<f64>()).sorted_unstable_by(f64::total_cmp);
    let mut twin = arrivals.to_vec();
    twin.shuffle(&mut random);
    twin.iter_mut().zip(times).for_each(|(arrival, time)| arrival.time = length * time);
    twin
}

/// The slowest single server, at least `even`, for which at most `miss` of the requests wait longer
/// than `delay` (Lindley's recursion).
fn service_rate(
    arrivals: &[Arrival],
    work: fn(&Arrival) -> u32,
    even: f64,
    delay: Seconds,
    miss: f64,
) -> f64 {
    let is_enough = |speed: f64| {
        let (mut free_at, mut late) = (0.0_f64, 0_u32);
        for arrival in arrivals {
            late += u32::from(free_at > (arrival.time + delay).0);
            free_at = free_at.max(arrival.time.0) + f64::from(work(arrival)) / speed;
        }
        f64::from(late) <= miss * arrivals.len() as f64
    };
    let (mut low, mut ratio) = (even, 4096.0_f64);
    while ratio > 1.01 {
        ratio = ratio.sqrt();
        if !is_enough(low * ratio) {
            low *= ratio;
        }
    }
    low * ratio
}
