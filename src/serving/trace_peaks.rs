//! How much harder a trace is to serve than random arrivals of the same mean.
//!
//! The trace's tokens go through one ideal server, which is made just fast enough that few requests
//! wait long. The peak is how many times faster the same requests, shuffled and at random times,
//! could come to that server.

use std::sync::{Arc, OnceLock};

use itertools::{Itertools, izip};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::scenario::{Arrival, Burst, Latency, Size, Sizes, Trace};
use crate::units::{Rate, Seconds, Share, Tokens};

/// The multiples of a trace's own rate at which its peak is measured, each twice the last.
const SPEEDS: [f64; 9] = [0.0625, 0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0];
/// The most requests that one measurement goes through.
const MOST_REQUESTS: usize = 400_000;
/// A long wait, as a share of the TTFT target. The rest of it goes to the prompt's own prefill.
const LONG_WAIT: f64 = 0.5;
/// A long stall, as a share of the time that a reply may take.
const LONG_STALL: f64 = 0.33;
/// A short reply may be stalled for this many times as long as it may take.
const SHORT_STALL: f64 = 1.5;
/// The share of the allowed misses that waits may cause.
const MISSES_KEPT: f64 = 0.9;
/// The target is the whole workload's, so a small class may take this share of all its misses,
const CLASS_MISSES: f64 = 0.5;
/// as long as that is no more than this many times its own part.
const MOST_MISSES: f64 = 5.0;

#[derive(Debug)]
pub(super) struct TracePeaks {
    trace: Arc<Trace>,
    /// The share of requests that may wait long.
    miss: f64,
    /// What counts as long: for prompts, and for replies.
    delays: [Seconds; 2],
    /// The prompt and reply tokens that each class brings to the workload's mean request.
    planned: Vec<[Tokens; 2]>,
    at_speed: [OnceLock<Peaks>; SPEEDS.len()],
}

/// The peaks at one speed, each the worse of prompts and replies.
#[derive(Debug)]
struct Peaks {
    /// Of all requests.
    whole: f64,
    /// Of each class on replicas of its own. Empty if there is only one.
    by_class: Vec<f64>,
}

/// When each request comes, in seconds, and its tokens.
type Stream = Vec<(f64, f64)>;

impl TracePeaks {
    /// `lifetime` is how long a request takes when it just keeps the target.
    pub fn new(
        trace: Arc<Trace>,
        latency: Latency,
        lifetime: Seconds,
        classes: &[(Share, &Sizes)],
    ) -> Self {
        let miss = 1.0 - latency.percentile.0;
        // A wait for prefill delays a first token, and the same backlog stalls running replies. The
        // shortest have the least time to make up for it.
        let replies =
            trace.arrivals.iter().map(|each| each.size.output).filter(|&tokens| tokens > 1);
        let replies = replies.sorted_unstable().collect_vec();
        let short = replies.get((replies.len() as f64 * (2.0 * miss).min(0.5)) as usize);
        let stall = latency.tpot.zip(short).map(|(tpot, &tokens)| {
            let mean = lifetime - latency.ttft.unwrap_or_default();
            (mean * LONG_STALL).min(tpot * (SHORT_STALL * f64::from(tokens)))
        });
        let wait = latency.ttft.map(|ttft| ttft * LONG_WAIT);
        let planned =
            classes.iter().map(|(share, sizes)| [sizes.input * share.0, sizes.output * share.0]);
        Self {
            trace,
            miss: miss * MISSES_KEPT,
            delays: [
                wait.into_iter().chain(stall).fold(lifetime, Seconds::min),
                lifetime * LONG_STALL,
            ],
            planned: planned.collect(),
            at_speed: Default::default(),
        }
    }

    /// How many times higher each class's peak is than the whole workload's, and at least 1, when
    /// there is so much traffic that only lasting bursts are left.
    pub fn roughness(&self) -> Vec<f64> {
        if self.planned.len() == 1 {
            return vec![1.0];
        }
        let Peaks { whole, by_class } = self.peaks(SPEEDS.len() - 1);
        by_class.iter().map(|peak| (peak / whole).max(1.0)).collect()
    }

    /// The factor on this demand, where each class's capacities already allow for its `roughness`.
    pub fn at(&self, demand: Rate, roughness: &[f64]) -> f64 {
        let speed = (demand / self.trace.rate).clamp(SPEEDS[0], SPEEDS[SPEEDS.len() - 1]);
        let place = (speed / SPEEDS[0]).log2();
        let [below, above] = [place.floor() as usize, place.ceil() as usize].map(|place| {
            let Peaks { whole, by_class } = self.peaks(place);
            let left = by_class.iter().zip(roughness).map(|(peak, allowed)| peak / allowed);
            SPEEDS[place] * left.fold(*whole, f64::max)
        });
        (below + (above - below) * (place.fract().exp2() - 1.0)) / speed
    }

    fn peaks(&self, place: usize) -> &Peaks {
        self.at_speed[place].get_or_init(|| self.measure(place))
    }

    fn measure(&self, place: usize) -> Peaks {
        let fastest = (MOST_REQUESTS / self.trace.arrivals.len()).max(1) as f64;
        let speed = SPEEDS[place].min(fastest);
        // Past the last speed random arrivals would be smoother still, so they count as even.
        let is_last = speed < SPEEDS[place] || place + 1 == SPEEDS.len();
        let (rate, length) = (self.trace.rate * speed, self.trace.length / speed.min(1.0));
        let all = self.trace.at_rate(rate).take_while(|each| each.time < length).collect_vec();

        let peak = |arrivals: &[Arrival], planned: [Tokens; 2]| {
            let part = CLASS_MISSES * all.len() as f64 / arrivals.len() as f64;
            let miss = (self.miss * part.clamp(1.0, MOST_MISSES)).min(0.5);
            let lengths: [fn(Size) -> u32; 2] = [|size| size.input, |size| size.output];
            let peaks =
                izip!(lengths, self.delays, planned).filter_map(|(tokens, delay, planned)| {
                    let real =
                        arrivals.iter().map(|each| (each.time.0, f64::from(tokens(each.size))));
                    let real = real.collect_vec();
                    let even = real.iter().map(|(_, tokens)| tokens).sum::<f64>() / length.0;
                    let patience = Patience { delay: delay.0, miss };
                    let peak = (even > 0.0).then(|| match patience.needs(&real, even) {
                        server if is_last => server / even,
                        server => patience.tolerates(&shuffled(&real, length), server, even),
                    })?;
                    // The busiest hour's requests may be longer than the whole trace's.
                    Some(peak * even / (planned.0 * rate.0))
                });
            // One even hour does not show that every hour is.
            peaks.fold(Burst::USUAL_PEAK, f64::max)
        };

        let means = [0, 1].map(|part| self.planned.iter().map(|tokens| tokens[part]).sum());
        let mut classes = vec![Vec::new(); self.planned.len()];
        all.iter().for_each(|each| classes[each.class as usize].push(*each));
        let by_class = classes.iter().zip(&self.planned).filter(|_| self.planned.len() > 1);
        Peaks {
            whole: peak(&all, means),
            by_class: by_class.map(|(arrivals, planned)| peak(arrivals, *planned)).collect(),
        }
    }
}

/// At most a share `miss` of requests may wait longer than `delay` seconds.
#[derive(Clone, Copy)]
struct Patience {
    delay: f64,
    miss: f64,
}

impl Patience {
    /// The slowest server that will do for a stream whose mean is `even`, in tokens a second.
    fn needs(self, stream: &Stream, even: f64) -> f64 {
        even * last_where(|factor| !self.is_kept(stream, even * factor))
    }

    /// How many times faster a stream could come to this server.
    fn tolerates(self, stream: &Stream, server: f64, even: f64) -> f64 {
        // Time that passes faster is the same as a slower server and a longer delay.
        last_where(|factor| {
            let longer = Self { delay: self.delay * factor, ..self };
            even * factor < server && longer.is_kept(stream, server / factor)
        })
    }

    /// Lindley's recursion.
    fn is_kept(self, stream: &Stream, server: f64) -> bool {
        let (mut free_at, mut late, per_token) = (0.0_f64, 0_u32, 1.0 / server);
        for (time, tokens) in stream {
            late += u32::from(free_at > time + self.delay);
            free_at = free_at.max(*time) + tokens * per_token;
        }
        f64::from(late) <= self.miss * stream.len() as f64
    }
}

/// The largest factor from 1 up for which something holds, to within 1%.
fn last_where(holds: impl Fn(f64) -> bool) -> f64 {
    let (mut low, mut ratio) = (1.0, 16_384.0_f64);
    while ratio > 1.01 {
        ratio = ratio.sqrt();
        if holds(low * ratio) {
            low *= ratio;
        }
    }
    low
}

/// The same requests in another order, at random times.
fn shuffled(stream: &Stream, length: Seconds) -> Stream {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let mut tokens = stream.iter().map(|(_, tokens)| *tokens).collect_vec();
    tokens.shuffle(&mut random);
    let times = stream.iter().map(|_| random.random::<f64>() * length.0);
    times.sorted_unstable_by(f64::total_cmp).zip(tokens).collect()
}
