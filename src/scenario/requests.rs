//! The sizes of requests.

use std::ops::RangeInclusive;
use std::sync::Arc;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rand_distr::{Distribution, StandardNormal};

use crate::units::{Share, Tokens};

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
