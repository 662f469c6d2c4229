//! The capacity gate: what a replica keeps in each GPU's memory.

use serde::Serialize;

use super::Setup;
use crate::catalog::{Mixer, Precision, Quantised};
use crate::units::{Bytes, Share, Tokens};

/// The share of a GPU's memory that the engine is allowed.
pub(crate) const USABLE_MEMORY: Share = Share(0.92);

/// What the runtime and its graphs take, whatever the model.
const RUNTIME: Bytes = Bytes(1e9);

/// Four bits, and a one-byte scale for 32 values.
const MXFP4_BYTES: f64 = 0.5 + 1.0 / 32.0;

/// What one GPU of a replica holds. With a pipeline, it is the fullest stage.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Memory {
    /// The part of the GPU's memory that the engine may use.
    pub usable: Bytes,
    /// Weights, with their scales, any draft model and the copies that the layout makes.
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
    pub bytes: f64,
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
        // Published 4-bit versions of a checkpoint with latent attention leave that much as it was.
        let latent = model.has_latent_attention();
        let (attention_format, feed_forward_format) = match model.quantised {
            Quantised::All if latent && precision.bits() == 4 => (model.precision, precision),
            Quantised::All => (precision, precision),
            Quantised::FeedForward => (Precision::Bf16, precision),
            Quantised::Experts => (Precision::Bf16, Precision::Bf16),
        };
        let divided = |all: f64, among: u32, precision: Precision| {
            let parameters = all / f64::from(among);
            let mxfp4 = model.mxfp4 && precision == Precision::Fp4;
            let each = if mxfp4 { MXFP4_BYTES } else { precision.bytes() };
            Tensors { parameters, bytes: parameters * each, precision }
        };
        let table = f64::from(model.vocabulary) * f64::from(model.hidden);
        Self {
            head: divided(table, width, Precision::Bf16),
            attention: divided(attention.sum(), 1, attention_format),
            feed_forward: divided(kinds.feed_forward, width, feed_forward_format),
            experts: divided(kinds.experts, layout.tp, precision),
        }
    }
}

impl Cache {
    /// The cache of one kind of layer.
    pub fn of(mixer: &Mixer, setup: &Setup) -> Self {
        let ranks = setup.layout.attention_width().min(mixer.kv_heads());
        let layers = f64::from(mixer.layers()) / f64::from(ranks);
        let bytes = layers * mixer.cached_bytes(setup.kv_precision);
        match *mixer {
            Mixer::Attention { window: Some(window), .. } => {
                Self { windowed: bytes, window: f64::from(window), ..Self::default() }
            }
            // Engines keep recurrent state in 32 bits.
            _ => {
                Self { full: bytes, state: layers * mixer.state_values() * 4.0, ..Self::default() }
            }
        }
    }

    pub fn new(setup: &Setup) -> Self {
        let kinds = setup.model.mixers.iter().map(|mixer| Self::of(mixer, setup));
        kinds.fold(Self::default(), |all, kind| Self {
            full: all.full + kind.full,
            windowed: all.windowed + kind.windowed,
            window: all.window.max(kind.window),
            state: all.state + kind.state,
        })
    }

    /// The bytes of one sequence of this length.
    pub fn bytes(&self, Tokens(context): Tokens) -> f64 {
        self.full * context + self.windowed * context.min(self.window) + self.state
    }
}

impl Setup<'_> {
    /// A draft model is one more layer, with its cache, and an output head of its own.
    fn draft_models(&self) -> f64 {
        if self.draft_tokens > 0 { 1.0 } else { 0.0 }
    }

    /// The layers that the fullest pipeline stage holds, as a share of the model's.
    pub(super) fn fullest_stage(&self) -> f64 {
        let layers = self.model.layers();
        (f64::from(layers.div_ceil(self.layout.pp)) + self.draft_models()) / f64::from(layers)
    }

    /// What each GPU would hold, whether or not it fits.
    pub fn memory(&self) -> Memory {
        self.memory_with(&Shard::new(self))
    }

    pub(super) fn memory_with(&self, shard: &Shard) -> Memory {
        let Self { model, layout, .. } = *self;
        let Shard { head, attention, feed_forward, experts } = shard;
        let tables = if model.tied_embeddings || layout.pp > 1 { 1.0 } else { 2.0 };
        let layers = attention.bytes + feed_forward.bytes + experts.bytes;
        let weights =
            Bytes((tables + self.draft_models()) * head.bytes + layers * self.fullest_stage());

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
