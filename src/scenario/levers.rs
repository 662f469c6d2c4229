//! The techniques that may be used to serve a workload.

use crate::units::{BytesPerSecond, Share};

/// The serving techniques that a workload allows. Prefix-cache hits are part of its [`Sizes`](super::Sizes).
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
