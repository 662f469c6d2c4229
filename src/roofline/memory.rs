//! The capacity gate: what a replica keeps in each GPU's memory.

use serde::Serialize;

use super::Setup;
use crate::catalog::{Mixer, Precision, Quantised};
use crate::units::{Bytes, Share, Tokens};

/// The share of a GPU's memory that the engine is allowed.
pub const USABLE_MEMORY: Share = Share(0.92);

/// What the runtime and its graphs take, whatever the model.
const RUNTIME: Bytes = Bytes(1e9);

/// What one GPU of a replica holds. With a pipeline, it is the fullest stage.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Memory {
    /// The part of the GPU's memory that the engine may use.
    pub usable: Bytes,
    /// Weights, with their scales and the copies that the layout makes.
    pub weights: Bytes,
    /// Activations of the largest step, and the runtime's own needs.
    pub activations: Bytes,
    /// What is left for the KV cache. It is negative if the weights do not fit.
    pub kv_space: Bytes,
}

/// Weights of one kind that one GPU of each stage holds, summed over the stages.
#[derive(Debug, Clone, Copy)]
pub(super) struct Tensors {
    pub parameters: f64,
    pub precision: Precision,
}

/// One GPU's part of the model, summed over the pipeline's stages.
#[derive(Debug, Clone, Copy)]
pub(super) struct Shard {
    pub head: Tensors,
    pub attention: Tensors,
    pub feed_forward: Tensors,
    pub experts: Tensors,
}

/// What a sequence keeps on one GPU of each stage, summed over the stages.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Cache {
    /// Bytes for every token.
    pub full: f64,
    /// Bytes for every token inside the window.
    pub windowed: f64,
    pub window: f64,
    /// Bytes of recurrent state.
    pub state: f64,
}

impl Tensors {
    pub fn bytes(self) -> f64 {
        self.parameters * self.precision.bytes()
    }
}

impl Shard {
    pub fn new(setup: &Setup) -> Self {
        let Setup { model, layout, precision, .. } = *setup;
        let (width, kinds) = (layout.attention_width(), model.parameters_by_kind());
        let attention = model.mixers.iter().map(|mixer| {
            let weights = mixer.weights(model.hidden);
            let per_layer = weights.by_head / f64::from(width)
                + weights.by_kv_head / f64::from(width.min(mixer.kv_heads()));
            f64::from(mixer.layers()) * per_layer
        });
        let scope = quantised(setup);
        let format = |quantised: bool| if quantised { precision } else { Precision::Bf16 };
        let divided = |parameters: f64, among: u32, precision| Tensors {
            parameters: parameters / f64::from(among),
            precision,
        };
        let table = f64::from(model.vocabulary) * f64::from(model.hidden);
        Self {
            head: divided(table, width, Precision::Bf16),
            attention: divided(attention.sum(), 1, format(scope == Quantised::All)),
            feed_forward: divided(kinds.feed_forward, width, format(scope != Quantised::Experts)),
            experts: divided(kinds.experts, layout.tp, precision),
        }
    }
}

/// The weights that are in the setup's precision. A checkpoint that is already quantised says so.
/// Published 4-bit checkpoints of models with latent attention keep that attention in 16 bits.
fn quantised(&Setup { model, precision, .. }: &Setup) -> Quantised {
    let latent = model.mixers.iter().any(|mixer| matches!(mixer, Mixer::Latent { .. }));
    if precision != model.precision && precision.bits() == 4 && latent {
        Quantised::FeedForward
    } else {
        model.quantised
    }
}

impl Cache {
    pub fn new(setup: &Setup) -> Self {
        let mut cache = Self::default();
        for mixer in &setup.model.mixers {
            let ranks = setup.layout.attention_width().min(mixer.kv_heads());
            let layers = f64::from(mixer.layers()) / f64::from(ranks);
            let bytes = layers * mixer.cached_values() * setup.kv_precision.bytes();
            if let Mixer::Attention { window: Some(window), .. } = *mixer {
                cache.windowed += bytes;
                cache.window = cache.window.max(f64::from(window));
            } else {
                cache.full += bytes;
            }
            cache.full += layers * mixer.indexer().map_or(0.0, |index| f64::from(index.head_size));
            // Engines keep recurrent state in 32 bits.
            cache.state += layers * mixer.state_values() * 4.0;
        }
        cache
    }

    /// The bytes of one sequence of this length.
    pub fn bytes(&self, Tokens(context): Tokens) -> f64 {
        self.full * context + self.windowed * context.min(self.window) + self.state
    }
}

impl Setup<'_> {
    /// The share of the layers that the fullest pipeline stage holds.
    pub(super) fn fullest_stage(&self) -> f64 {
        let layers = self.model.layers();
        f64::from(layers.div_ceil(self.layout.pp)) / f64::from(layers)
    }

    /// What each GPU would hold, whether or not it fits.
    pub fn memory(&self) -> Memory {
        let Self { model, layout, .. } = *self;
        let Shard { head, attention, feed_forward, experts } = Shard::new(self);
        let tables = if model.tied_embeddings || layout.pp > 1 { 1.0 } else { 2.0 };
        let layers = attention.bytes() + feed_forward.bytes() + experts.bytes();
        let weights = Bytes(tables * head.bytes() + layers * self.fullest_stage());

        // The residual stream's few copies and the widest feed-forward block, in 16 bits.
        let hidden = f64::from(model.hidden);
        let routed = model.experts.map_or(0.0, |experts| {
            f64::from(experts.active) * (hidden + 3.0 * f64::from(experts.width))
        });
        let inner = 3.0 * f64::from(model.dense.width) / f64::from(layout.attention_width());
        let values = self.chunk() * (4.0 * hidden + inner.max(routed));
        let activations = RUNTIME + Bytes(2.0 * values);

        let usable = self.accelerator.memory * USABLE_MEMORY.0;
        Memory { usable, weights, activations, kv_space: usable - weights - activations }
    }
}
