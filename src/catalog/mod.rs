//! Chips, model architectures and efficiency constants, each with its source.

use std::sync::Arc;

use crate::units::Watts;

/// A chip.
#[derive(Debug, Clone, PartialEq)]
pub struct Accelerator {
    /// The catalog name, such as `h100-sxm`.
    pub name: String,
    /// The maker, in lower case.
    pub vendor: String,
    /// A node's whole draw divided by its GPUs.
    pub node_power_per_gpu: Watts,
    /// Whether its nodes need liquid cooling.
    pub liquid_cooled: bool,
}

/// A model architecture.
#[derive(Debug, Clone, PartialEq)]
pub struct Model {
    /// The catalog name.
    pub name: String,
}

/// The efficiency constants behind predictions.
#[derive(Debug, Clone, PartialEq)]
pub struct Calibration {}

/// The chips and constants that a scenario draws on.
#[derive(Debug, Clone)]
pub struct Catalog {
    /// The built-in chips and the user's own.
    pub accelerators: Vec<Arc<Accelerator>>,
    /// The constants.
    pub calibration: Arc<Calibration>,
}

/// A number format for weights or the KV cache.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Precision {
    /// 16 bits.
    Bf16,
    /// 8 bits.
    Fp8,
    /// 4 bits.
    Fp4,
}

/// The serving software.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Engine {
    /// vLLM.
    Vllm,
    /// SGLang.
    Sglang,
    /// TensorRT-LLM.
    Trtllm,
}
