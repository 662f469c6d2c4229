//! An estimate as JSON.

use serde::Serialize;

use super::{Answer, Row};
use crate::catalog::{Engine, Precision};
use crate::report::json::milliseconds;
use crate::roofline::{Ceilings, Gate, Layout, Memory, Replica, Trust};
use crate::serving::{Miss, OperatingPoint};
use crate::units::{Bytes, Rate, Tokens, TokensPerSecond, Usd};

/// The model, and its deployments from the best down.
#[derive(Serialize)]
struct Json<'a> {
    model: ModelJson<'a>,
    engine: Engine,
    kv_precision: Precision,
    input_tokens: Tokens,
    output_tokens: Tokens,
    /// `mean`, or a percentile such as `p95`.
    latency_statistic: String,
    deployments: Vec<DeploymentJson<'a>>,
    /// Of the first deployment, when there is one chip.
    curve: Vec<PointJson>,
    assumptions: Vec<String>,
}

#[derive(Serialize)]
struct ModelJson<'a> {
    name: &'a str,
    parameters: u64,
    active_parameters: u64,
    kv_bytes_per_token: Bytes,
    precision: Precision,
}

#[derive(Serialize)]
struct DeploymentJson<'a> {
    gpu: &'a str,
    gpus: u32,
    precision: Precision,
    layout: Layout,
    fits: bool,
    kv_tokens: u64,
    limited_by: Option<Gate>,
    /// Why it cannot serve.
    reason: Option<String>,
    capacity: Rate,
    output_tok_s: TokensPerSecond,
    ttft_ms: Option<f64>,
    tpot_ms: Option<f64>,
    offer: Option<&'a str>,
    usd_per_gpu_hour: Option<Usd>,
    usd_per_million_output_tokens: Option<Usd>,
    usd_per_million_tokens: Option<Usd>,
    kwh_per_million_output_tokens: Option<f64>,
    /// For each GPU.
    memory: Memory,
    ceilings: Ceilings,
    trust: Trust,
}

#[derive(Serialize)]
struct PointJson {
    sequences: f64,
    rate: Rate,
    output_tok_s: f64,
    ttft_ms: Option<f64>,
    tpot_ms: Option<f64>,
}

impl Answer<'_> {
    /// The answer as JSON.
    pub fn json(&self) -> impl Serialize {
        let (question, model) = (self.question, &self.question.model);
        let point = |point: &OperatingPoint| PointJson {
            sequences: point.running,
            rate: point.rate,
            output_tok_s: point.rate.0 * question.output.0,
            ttft_ms: point.ttft.map(milliseconds),
            tpot_ms: point.tpot.map(milliseconds),
        };
        Json {
            model: ModelJson {
                name: &model.name,
                parameters: model.parameters() as u64,
                active_parameters: model.active_parameters() as u64,
                kv_bytes_per_token: model.kv_bytes_per_token(question.kv_precision),
                precision: model.precision,
            },
            engine: question.engine,
            kv_precision: question.kv_precision,
            input_tokens: question.input,
            output_tokens: question.output,
            latency_statistic: self.statistic(),
            deployments: self.rows.iter().map(|row| self.deployment(row)).collect(),
            curve: self.curve.iter().map(point).collect(),
            assumptions: self.assumptions(),
        }
    }

    fn deployment<'a>(&self, &Row { estimate, point }: &Row<'a>) -> DeploymentJson<'a> {
        let (setup, output) = (self.question.setup(estimate), self.question.output);
        let served = estimate.served.as_ref();
        DeploymentJson {
            gpu: &estimate.accelerator.name,
            gpus: estimate.layout.gpus(),
            precision: estimate.precision,
            layout: estimate.layout,
            fits: !matches!(served, Err(Miss::Misfit(_))),
            kv_tokens: Replica::new(&setup).map_or(0, |replica| replica.kv_tokens().0 as u64),
            limited_by: served.map_or_else(Miss::gate, |served| Some(served.gate)),
            reason: served.err().map(Miss::to_string),
            capacity: served.map_or(Rate(0.0), |served| served.rate),
            output_tok_s: estimate.throughput(output),
            ttft_ms: point.and_then(|point| point.ttft).map(milliseconds),
            tpot_ms: point.and_then(|point| point.tpot).map(milliseconds),
            offer: estimate.offer.as_deref(),
            usd_per_gpu_hour: estimate.price,
            usd_per_million_output_tokens: estimate.cost_per_million(output),
            usd_per_million_tokens: estimate.cost_per_million(self.question.input + output),
            kwh_per_million_output_tokens: estimate.kwh_per_million(output),
            memory: setup.memory(),
            ceilings: setup.ceilings(),
            trust: setup.trust(),
        }
    }
}
