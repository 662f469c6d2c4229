//! The sizes and timing of requests, and the techniques used to serve them.

use std::ops::RangeInclusive;
use std::sync::Arc;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rand_distr::{Distribution, StandardNormal};

use crate::units::{BytesPerSecond, Rate, Seconds, Share, Tokens};

/// Requests that a router can tell apart from the others.
#[derive(Debug, Clone, PartialEq)]
pub struct RequestClass {
    /// Unique in the workload.
    pub name: String,
    /// Its share of the workload's requests.
    pub share: Share,
    /// How long its requests are. Only a measured workload may leave this out.
    pub sizes: Option<Sizes>,
}

/// The lengths of a class's requests.
#[derive(Debug, Clone, PartialEq)]
pub struct Sizes {
    /// The mean prompt.
    pub input: Tokens,
    /// The mean reply; 0 for prefill-only work.
    pub output: Tokens,
    /// Equally likely requests that stand for the class, in the planner and the replay alike.
    pub sample: Arc<[Size]>,
    /// The prompt lengths that make a request one of this class, if it was cut from a trace.
    pub prompts: Option<RangeInclusive<u32>>,
}

/// The length of one request, in tokens.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Size {
    /// The prompt, at least 1.
    pub input: u32,
    /// The reply.
    pub output: u32,
    /// The start of the prompt that a prefix cache holds, always less than `input`.
    pub cached: u32,
}

impl Size {
    /// The prompt and the reply together.
    pub fn context(self) -> Tokens {
        Tokens(f64::from(self.input) + f64::from(self.output))
    }

    /// The same request with this share of its prompt in the prefix cache.
    pub(crate) fn with_hit_rate(self, hit_rate: Share) -> Self {
        let cached = (f64::from(self.input) * hit_rate.0).round() as u32;
        Self { cached: cached.min(self.input - 1), ..self }
    }
}

/// How much lengths vary: the standard deviation as a multiple of the mean.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Spread {
    /// Of prompts.
    pub input: f64,
    /// Of replies.
    pub output: f64,
}

impl Spread {
    /// Every request has the mean length, as in most benchmarks.
    pub const NONE: Self = Self { input: 0.0, output: 0.0 };
}

impl Default for Spread {
    fn default() -> Self {
        Self { input: 0.5, output: 0.5 }
    }
}

impl Sizes {
    /// The longest prompt or reply that a scenario may give.
    pub const LONGEST: Tokens = Tokens(1e7);
    /// The requests in a sample: enough for a 99.9th percentile.
    const SAMPLE: usize = 4096;

    /// Lengths that are log-normal around these means. Prompt and reply together stay within
    /// `max_context`, which must hold the two means.
    pub fn around(
        input: Tokens,
        output: Tokens,
        spread: Spread,
        max_context: Option<Tokens>,
    ) -> Self {
        let count = if spread == Spread::NONE { 1 } else { Self::SAMPLE };
        let room = max_context.map_or(f64::INFINITY, |limit| limit / (input + output)).max(1.0);
        let mut random = ChaCha8Rng::seed_from_u64(0);
        let inputs = log_normal(input, spread.input, room, &mut random);
        let outputs = log_normal(output, spread.output, room, &mut random);
        let sample = inputs
            .zip(outputs)
            .take(count)
            .map(|(input, output)| Size { input: input.max(1), output, cached: 0 })
            .collect();
        Self { input, output, sample, prompts: None }
    }

    /// The same lengths with this share of every prompt in the prefix cache.
    pub fn with_hit_rate(self, hit_rate: Share) -> Self {
        let sample = self.sample.iter().map(|size| size.with_hit_rate(hit_rate)).collect();
        Self { sample, ..self }
    }

    /// The longest prompt and reply together.
    pub fn longest(&self) -> Tokens {
        self.sample.iter().map(|size| size.context()).fold(Tokens(0.0), Tokens::max)
    }
}

/// A sample with exactly this mean, none of it above `room` times the mean.
fn log_normal(
    mean: Tokens,
    spread: f64,
    room: f64,
    random: &mut ChaCha8Rng,
) -> impl Iterator<Item = u32> + use<> {
    // Beyond three deviations, one freak draw would decide how much memory a replica needs.
    const WIDEST: f64 = 3.0;
    let sigma = spread.mul_add(spread, 1.0).ln().sqrt();
    let count = if spread > 0.0 { Sizes::SAMPLE } else { 1 };
    let mut lengths: Vec<f64> = Distribution::<f64>::sample_iter(StandardNormal, random)
        .take(count)
        .map(|z| (sigma * z.clamp(-WIDEST, WIDEST)).exp())
        .collect();
    let cap = (mean.0 * room).floor().max(mean.0);
    for _ in 0..64 {
        let scale = mean.0 * count as f64 / lengths.iter().sum::<f64>().max(1e-9);
        lengths.iter_mut().for_each(|length| *length = (*length * scale).min(cap));
        if (scale - 1.0).abs() < 1e-5 {
            break;
        }
    }
    let least = if mean.0 > 0.0 { 1.0 } else { 0.0 };
    lengths.into_iter().map(move |length| length.round().max(least) as u32).cycle()
}

/// How unevenly requests arrive.
#[derive(Debug, Clone, PartialEq)]
pub enum Burst {
    /// Arrivals are random, and the target must hold through a period's busiest minutes.
    Random {
        /// The rate in those minutes as a multiple of the period's mean, at least 1.
        peak: f64,
        /// The standard deviation of the gap between requests over its mean; 1 is Poisson.
        gap_spread: f64,
    },
    /// Requests arrive as they did in a trace.
    Trace(Arc<Trace>),
}

impl Burst {
    /// Poisson arrivals at a constant rate.
    pub const NONE: Self = Self::Random { peak: 1.0, gap_spread: 1.0 };
    /// In Alibaba's ServeGen data, the median hour's busiest ten minutes run at 1.12 times its mean
    /// for a general model and 1.18 times for DeepSeek-R1.
    pub const USUAL_PEAK: f64 = 1.15;

    /// Gaps that vary more than Poisson's are of two exponential kinds, short and long, which each
    /// take half of the time. This is the share that are short, given the square of `gap_spread`.
    pub(crate) fn short_gaps(square: f64) -> f64 {
        (1.0 + ((square - 1.0) / (square + 1.0)).max(0.0).sqrt()) / 2.0
    }
}

impl Default for Burst {
    fn default() -> Self {
        Self::Random { peak: Self::USUAL_PEAK, gap_spread: 1.0 }
    }
}

/// The busiest stretch of a request trace, an hour at most.
#[derive(Debug, Clone, PartialEq)]
pub struct Trace {
    /// The requests, in order of time.
    pub arrivals: Vec<Arrival>,
    /// The time from the first request until the stretch would repeat.
    pub length: Seconds,
    /// The mean rate of the hour that the stretch is from.
    pub rate: Rate,
}

/// One request of a trace.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Arrival {
    /// When it came.
    pub time: Seconds,
    /// Its length.
    pub size: Size,
    /// The place of its class in the workload.
    pub class: u32,
}

impl Trace {
    /// The trace's requests, repeating without end, at another mean rate.
    ///
    /// At a lower rate the trace is slowed down. At a higher one each minute is sped up and repeated
    /// to fill that minute, so that busy minutes stay as long and as busy as they were.
    pub fn at_rate(&self, rate: Rate) -> impl Iterator<Item = Arrival> + Clone {
        const MINUTE: f64 = 60.0;
        // Rounded, so that the trace's own rate never starts a second repeat of a minute.
        let speed = rate / self.rate;
        let speed =
            if (speed - speed.round()).abs() < 1e-6 * speed { speed.round() } else { speed };
        let stretch = speed.min(1.0);
        let length = self.length.0;
        let minutes = self
            .arrivals
            .chunk_by(|a, b| (a.time.0 / MINUTE).floor() == (b.time.0 / MINUTE).floor());
        let once = minutes.flat_map(move |minute| {
            let start = (minute[0].time.0 / MINUTE).floor() * MINUTE;
            let width = MINUTE.min(length - start);
            (0..speed.ceil() as u64)
                .flat_map(move |repeat| {
                    minute.iter().map(move |arrival| {
                        ((arrival.time.0 - start + repeat as f64 * width) / speed.max(1.0), arrival)
                    })
                })
                .take_while(move |(offset, _)| *offset < width)
                .map(move |(offset, arrival)| (start + offset, arrival))
        });
        (0u64..).flat_map(move |lap| {
            once.clone().map(move |(time, arrival)| Arrival {
                time: Seconds((lap as f64 * length + time) / stretch),
                ..*arrival
            })
        })
    }
}

/// The serving techniques that a workload allows. Prefix-cache hits are part of its [`Sizes`].
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Levers {
    /// Prefill and decode may run on separate replicas.
    pub disaggregated: Option<Disaggregation>,
    /// Every replica decodes speculatively.
    pub speculative: Option<Speculation>,
    /// A replica may be a MIG slice of a GPU.
    pub mig: bool,
}

/// How prefill replicas hand requests to decode replicas.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Disaggregation {
    /// The speed at which each GPU of a prefill replica sends a request's KV cache.
    pub kv_transfer: BytesPerSecond,
}

impl Default for Disaggregation {
    /// Half of a 400 Gb/s port for each GPU.
    fn default() -> Self {
        Self { kv_transfer: BytesPerSecond(25e9) }
    }
}

/// Speculative decoding: a cheap draft proposes tokens, and one step of the model checks them all.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Speculation {
    /// The tokens proposed in each step.
    pub draft_tokens: u32,
    /// The chance that a proposed token is kept, given that those before it were.
    pub acceptance: Share,
}

impl Speculation {
    /// The mean tokens that one step adds to a reply.
    pub fn tokens_per_step(&self) -> f64 {
        (0..=self.draft_tokens).map(|kept| self.acceptance.0.powi(kept as i32)).sum()
    }
}
