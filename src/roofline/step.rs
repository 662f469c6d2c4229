//! The calibrated time of one engine step.

use serde::Serialize;

use super::Setup;
use super::links::Path;
use super::memory::{Cache, Shard};
use crate::catalog::{Engine, Family, Mixer};
use crate::units::{Seconds, Tokens};

/// What can limit a replica.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Gate {
    /// Memory decides what fits.
    Capacity,
    /// Memory bandwidth decides decode.
    Bandwidth,
    /// FLOPS decide prefill.
    Compute,
    /// The link decides what splitting a model costs.
    Interconnect,
}

/// The work of one step, over the whole replica. Every count may be a mean.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Batch {
    /// Sequences being decoded.
    pub sequences: f64,
    /// The tokens that they have cached, all together.
    pub context: Tokens,
    /// The tokens that each puts through the model: 1, or one more than the draft when verifying.
    pub tokens_per_sequence: f64,
    /// Prompt tokens.
    pub prefill: Tokens,
    /// The mean number of tokens before each of those: half the prompt, when it is done whole.
    pub prefill_context: Tokens,
}

impl Batch {
    /// A step that decodes sequences of this mean length.
    pub fn decode(sequences: f64, mean_context: Tokens) -> Self {
        Self {
            sequences,
            context: mean_context * sequences,
            tokens_per_sequence: 1.0,
            prefill: Tokens(0.0),
            prefill_context: Tokens(0.0),
        }
    }

    /// A step that prefills one whole prompt.
    pub fn prompt(length: Tokens) -> Self {
        Self::decode(0.0, Tokens(0.0)).with_prefill(length, length / 2.0)
    }

    /// The same decoding, beside this prefill.
    pub fn with_prefill(self, prefill: Tokens, prefill_context: Tokens) -> Self {
        Self { prefill, prefill_context, ..self }
    }
}

/// A step's time, by what it is spent on.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, derive_more::Add)]
pub struct StepCost {
    /// Reading weights, the cache and activations.
    pub bandwidth: Seconds,
    /// Matrix arithmetic.
    pub compute: Seconds,
    /// Exchanging activations between GPUs.
    pub interconnect: Seconds,
    /// Launching kernels and scheduling.
    pub overhead: Seconds,
}

impl StepCost {
    /// The whole time.
    #[inline]
    pub fn time(&self) -> Seconds {
        self.bandwidth + self.compute + self.interconnect + self.overhead
    }

    /// The gate that takes the most time.
    pub fn gate(&self) -> Gate {
        if self.interconnect > self.bandwidth.max(self.compute) {
            Gate::Interconnect
        } else if self.compute > self.bandwidth {
            Gate::Compute
        } else {
            Gate::Bandwidth
        }
    }
}

impl std::ops::Mul<f64> for StepCost {
    type Output = Self;
    fn mul(self, steps: f64) -> Self {
        Self {
            bandwidth: self.bandwidth * steps,
            compute: self.compute * steps,
            interconnect: self.interconnect * steps,
            overhead: self.overhead * steps,
        }
    }
}

/// Seconds for each unit of a step's work.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Coefficients {
    groups: f64,
    stages: f64,
    chunk: f64,
    dense_read: f64,
    dense_math: f64,
    expert_read: f64,
    expert_math: f64,
    log_miss: f64,
    cache: Cache,
    cache_read: f64,
    attention_math: f64,
    elementwise: f64,
    link_latency: f64,
    link: f64,
    fixed: f64,
    per_sequence: f64,
}

impl Coefficients {
    pub fn new(setup: &Setup) -> Self {
        let Setup { model, accelerator: chip, layout, .. } = *setup;
        let [read, math, expert_read, expert_math, kv, attention, link, layer, expert_layer] =
            match chip.family {
                Family::Hopper | Family::Ampere => {
                    [0.86, 0.64, 0.8, 0.26, 0.77, 0.57, 0.5, 56., 26.]
                }
                Family::Blackwell => [0.75, 0.7, 0.75, 0.3, 0.71, 0.64, 0.29, 46., 14.],
                Family::Cdna3 => [0.68, 0.38, 0.58, 0.23, 0.48, 0.61, 0.6, 54., 50.],
                Family::Cdna4 => [0.67, 0.52, 0.8, 0.2, 0.51, 0.6, 0.58, 41., 23.],
                Family::Gddr => [0.77, 0.46, 0.9, 0.55, 0.91, 0.77, 0.48, 8., 22.],
            };
        let shard = Shard::new(setup);
        let dense = [shard.attention, shard.feed_forward];
        let (layers, hidden) = (f64::from(model.layers()), f64::from(model.hidden));
        let picked =
            model.experts.map_or(0.0, |each| f64::from(each.active) / f64::from(each.count));
        let pair_flops = model.mixers.iter().map(|mixer| match *mixer {
            Mixer::Attention { layers, heads, head_size, .. } => 4 * layers * heads * head_size,
            Mixer::Latent { layers, heads, .. } => 640 * layers * heads,
            Mixer::Recurrent { .. } => 0,
        });
        let width = f64::from(layout.attention_width());
        Self {
            groups: f64::from(layout.attention_groups()),
            stages: f64::from(layout.pp),
            chunk: setup.chunk(),
            dense_read: (dense[0].bytes() + dense[1].bytes() + shard.head.bytes())
                / (chip.bandwidth.0 * read),
            dense_math: dense
                .map(|each| 2.0 * each.parameters / (chip.flops(each.precision).0 * math))
                .iter()
                .sum(),
            expert_read: shard.experts.bytes() / (chip.bandwidth.0 * expert_read),
            expert_math: 2.0 * picked * shard.experts.parameters
                / (chip.flops(setup.precision).0 * expert_math),
            log_miss: (1.0 - picked).max(1e-9).ln(),
            cache: Cache::new(setup),
            cache_read: 1.0 / (chip.bandwidth.0 * kv),
            attention_math: f64::from(pair_flops.sum::<u32>()) / (width * chip.bf16.0 * attention),
            elementwise: 24.0 * hidden * layers / chip.bandwidth.0,
            link_latency: 2.0 * layers * 7e-6 * f64::from(layout.tp).log2().sqrt(),
            link: 4.0 * layers * hidden * Path::among(layout.tp, setup).all_reduce() / link,
            fixed: 130e-6
                + 1e-6
                    * (layers * layer
                        + expert_layer * model.experts.map_or(0, |e| e.layers) as f64),
            per_sequence: if setup.engine == Engine::Trtllm { 8e-6 } else { 20e-6 },
        }
    }

    #[inline]
    pub fn step(&self, batch: &Batch) -> StepCost {
        let (prefill, prompt) = (batch.prefill.0, 2.0 * batch.prefill_context.0);
        let busiest = |all: f64, unit: f64, lanes: f64| (all / lanes).max(all.min(unit));
        let stage_sequences = busiest(batch.sequences, 1.0, self.stages);
        let stage_prefill = busiest(prefill, prompt.min(self.chunk), self.stages);
        let routed = stage_sequences * batch.tokens_per_sequence + stage_prefill;
        let sequences = busiest(stage_sequences, 1.0, self.groups);
        let prefill = busiest(stage_prefill, prompt, self.groups);
        let tokens = sequences * batch.tokens_per_sequence + prefill;
        let context = batch.context / batch.sequences.max(1e-9);

        let (read, math) = (self.dense_read, self.dense_math * tokens);
        let dense = (read.powi(4) + math.powi(4)).sqrt().sqrt();
        let dense_math = dense * math.powi(4) / (read.powi(4) + math.powi(4));
        let hit = if self.expert_read > 0.0 {
            1.0 - (self.log_miss * routed.powf(0.85)).exp()
        } else {
            0.0
        };
        StepCost {
            bandwidth: Seconds(
                dense - dense_math
                    + hit * self.expert_read
                    + sequences * self.cache.bytes(context) * self.cache_read
                    + tokens * self.elementwise,
            ),
            compute: Seconds(
                dense_math
                    + routed * self.expert_math
                    + prefill * batch.prefill_context.0 * self.attention_math,
            ),
            interconnect: Seconds(self.link_latency + routed * self.link),
            overhead: Seconds(self.fixed + sequences * self.per_sequence),
        }
    }
}
