//! One copy of a model, running on its GPUs.

use super::memory::{Cache, Shard};
use super::step::Coefficients;
use super::{Batch, Fabric, Gate, Layout, Memory, StepCost};
use crate::catalog::{
    Accelerator, Calibration, Conditions, Constants, Correction, Engine, Model, Precision,
};
use crate::units::{Bytes, BytesPerSecond, Seconds, Tokens};

/// Engines take smaller steps on cards with less memory than this.
const LARGE_CARD: Bytes = Bytes(70e9);

/// What runs where, and how. For a MIG slice, pass [`Accelerator::slice`] as the chip.
#[derive(Debug, Clone, Copy)]
pub struct Setup<'a> {
    /// The model.
    pub model: &'a Model,
    /// The chip.
    pub accelerator: &'a Accelerator,
    /// The nodes.
    pub fabric: Fabric,
    /// The split.
    pub layout: Layout,
    /// The weights' format.
    pub precision: Precision,
    /// The KV cache's format.
    pub kv_precision: Precision,
    /// The serving software.
    pub engine: Engine,
    /// The tokens that a draft model proposes in each step; 0 with no speculative decoding.
    pub draft_tokens: u32,
    /// The efficiency constants.
    pub calibration: &'a Calibration,
}

/// Why a setup cannot run.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Misfit {
    /// The weights leave no room for a cache.
    #[error(
        "weights and activations need {:.1} GB on each GPU, and {:.1} GB is usable",
        (.0.weights + .0.activations).0 / 1e9, .0.usable.0 / 1e9
    )]
    Weights(Memory),
    /// The longest request does not fit in the cache.
    #[error("the KV cache holds a request of {:.0} tokens, short of {:.0}", .longest.0, .wanted.0)]
    Context {
        /// The length asked for.
        wanted: Tokens,
        /// The longest that fits.
        longest: Tokens,
    },
    /// The model cannot be divided that way.
    #[error("{0}")]
    Split(String),
    /// The replica would span nodes that no network joins.
    #[error("{gpus} GPUs are more than the {island} that can talk without a network")]
    NoNetwork {
        /// The replica's GPUs.
        gpus: u32,
        /// The GPUs of a node, or of an NVL72.
        island: u32,
    },
    /// The engine does not support the chip.
    #[error("{engine} does not run on {vendor} chips")]
    Engine {
        /// The engine.
        engine: Engine,
        /// The chip's maker.
        vendor: String,
    },
}

impl Misfit {
    /// The gate that stops it, if one does.
    pub fn gate(&self) -> Option<Gate> {
        match self {
            Self::Weights(_) | Self::Context { .. } => Some(Gate::Capacity),
            Self::NoNetwork { .. } => Some(Gate::Interconnect),
            Self::Split(_) | Self::Engine { .. } => None,
        }
    }
}

/// The most that the engine puts in one step.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Limits {
    /// Running sequences, over the whole replica.
    pub sequences: u32,
    /// Tokens, prefill and decode together, over the whole replica.
    pub step_tokens: Tokens,
    /// The schedulers that share these limits evenly: one for each data-parallel rank or stage.
    pub lanes: u32,
}

/// A setup that fits, ready to price steps.
#[derive(Debug, Clone, PartialEq)]
pub struct Replica {
    memory: Memory,
    limits: Limits,
    cache: Cache,
    /// The KV space in the terms of `cache`, for one attention group.
    room: f64,
    groups: f64,
    stages: f64,
    coefficients: Coefficients,
}

impl Setup<'_> {
    /// The most tokens that one scheduler puts in a step.
    pub(super) fn chunk(&self) -> f64 {
        if self.accelerator.memory < LARGE_CARD { 2048.0 } else { 8192.0 }
    }

    /// The most sequences that one scheduler runs.
    fn most_sequences(&self) -> u32 {
        if self.engine == Engine::Trtllm { 2048 } else { 1024 }
    }

    pub(super) fn correction(&self) -> Option<&Correction> {
        self.calibration.correction(self.accelerator, self.model, self.precision, self.engine)
    }

    /// What decides its constants, for software `age` years older than plans assume.
    pub(crate) fn conditions(&self, age: f64) -> Conditions {
        Conditions::new(self.accelerator, self.model, self.precision, self.engine, age)
    }

    /// Its constants, for the software that plans assume.
    pub(super) fn constants(&self) -> Constants {
        self.constants_at(0.0)
    }

    /// Its constants for older software. A correction stands for what was measured, whatever `age` is.
    pub(crate) fn constants_at(&self, age: f64) -> Constants {
        let correction = self.correction();
        let conditions = self.conditions(correction.map_or(age, |correction| correction.age));
        let mut constants = self.calibration.constants(&conditions);
        for (&constant, &factor) in correction.iter().flat_map(|correction| &correction.factors) {
            constants.scale(constant, factor);
        }
        constants
    }
}

impl Replica {
    /// Checks that the setup can run, and works out what its steps cost.
    pub fn new(setup: &Setup) -> Result<Self, Misfit> {
        Self::with_constants(setup, &setup.constants())
    }

    pub(crate) fn with_constants(setup: &Setup, constants: &Constants) -> Result<Self, Misfit> {
        let Setup { model, accelerator, fabric, layout, engine, .. } = *setup;
        if !engine.runs_on(&accelerator.vendor) {
            return Err(Misfit::Engine { engine, vendor: accelerator.vendor.clone() });
        }
        layout.check(model, accelerator, fabric)?;
        let shard = Shard::new(setup);
        let memory = setup.memory_with(&shard);
        if memory.kv_space <= Bytes(0.0) {
            return Err(Misfit::Weights(memory));
        }
        let lanes = layout.attention_groups().saturating_mul(layout.pp);
        Ok(Self {
            memory,
            limits: Limits {
                sequences: setup.most_sequences().saturating_mul(lanes),
                step_tokens: Tokens(setup.chunk() * f64::from(lanes)),
                lanes,
            },
            cache: Cache::new(setup),
            room: memory.kv_space.0 / setup.fullest_stage(),
            groups: f64::from(layout.attention_groups()),
            stages: f64::from(layout.pp),
            coefficients: Coefficients::new(setup, &shard, constants),
        })
    }

    /// What each GPU holds.
    pub fn memory(&self) -> Memory {
        self.memory
    }

    /// The engine's batch limits.
    pub fn limits(&self) -> Limits {
        self.limits
    }

    /// The tokens that the whole replica's cache holds, counted as engines report it: with every
    /// attention layer keeping every token.
    pub fn kv_tokens(&self) -> Tokens {
        let per_token = self.cache.full + self.cache.windowed;
        Tokens((self.groups * self.room / per_token.max(1.0)).floor())
    }

    /// The share of the whole replica's cache that one sequence of this length takes, with windows
    /// and recurrent state allowed for. Sequences fit while their shares sum to at most 1.
    pub fn kv_share(&self, context: Tokens) -> f64 {
        self.cache.bytes(context) / (self.groups * self.room)
    }

    /// Whether one request of this length fits.
    pub fn check_context(&self, wanted: Tokens) -> Result<(), Misfit> {
        let Cache { full, windowed, window, state } = self.cache;
        if self.cache.bytes(wanted) <= self.room {
            return Ok(());
        }
        let inside_window = (self.room - state) / (full + windowed);
        let past_window = (self.room - state - windowed * window) / full;
        let longest = if inside_window <= window { inside_window } else { past_window };
        Err(Misfit::Context { wanted, longest: Tokens(longest.max(0.0).floor()) })
    }

    /// The time to send or receive one sequence's cache, with `link` the speed for each GPU.
    pub(crate) fn kv_transfer(&self, context: Tokens, link: BytesPerSecond) -> Seconds {
        Bytes(self.cache.bytes(context) / self.stages) / link
    }

    /// The time in which every sequence of the batch advances, and its prefill tokens are done.
    /// Drafting is included.
    #[inline]
    pub fn step(&self, batch: &Batch) -> StepCost {
        self.coefficients.step(batch)
    }

    /// What a request's first token waits for outside the engine's steps: HTTP and tokenising.
    pub fn request_overhead(&self, prompt: Tokens) -> Seconds {
        let overhead = &self.coefficients.overhead;
        Seconds(overhead.request + overhead.tokenising * prompt.0)
    }
}
