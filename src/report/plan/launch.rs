//! The command that starts one replica on its engine.
//!
//! Flags are those of vLLM 0.36, SGLang 1.0, TensorRT-LLM 1.4 and ATOM. Memory fractions are left
//! at each engine's default.

use std::fmt::Display;

use itertools::Itertools;

use crate::catalog::{Engine, Precision};
use crate::roofline::{Layout, Limits};
use crate::scenario::Serving;
use crate::serving::Role;
use crate::units::Tokens;

/// The settings that a deployment was planned with.
pub(super) struct Launch<'a> {
    pub(super) serving: &'a Serving,
    pub(super) layout: Layout,
    pub(super) precision: Precision,
    pub(super) role: Role,
    pub(super) limits: Limits,
    pub(super) context: Tokens,
    /// The nodes that one replica spans.
    pub(super) nodes: u32,
}

/// Shell lines: notes, anything to run first, and one command.
#[derive(Default)]
struct Script {
    preamble: Vec<String>,
    words: Vec<String>,
}

impl Script {
    fn note(&mut self, text: impl Display) {
        self.preamble.push(format!("# {text}"));
    }

    fn word(&mut self, word: impl Display) {
        self.words.push(word.to_string());
    }

    fn flag(&mut self, flag: &str, value: impl Display) {
        self.word(format!("{flag} {value}"));
    }

    fn above_one(&mut self, flag: &str, value: u32) {
        if value > 1 {
            self.flag(flag, value);
        }
    }
}

const NODE_RANK: &str = r#""${NODE_RANK:?}""#;

impl Launch<'_> {
    /// POSIX shell. What the plan cannot know comes from variables that must be set.
    pub(super) fn command(&self) -> String {
        let mut script = Script::default();
        match self.serving.engine {
            Engine::Vllm => self.vllm(&mut script),
            Engine::Sglang => self.sglang(&mut script),
            Engine::Trtllm => self.trtllm(&mut script),
            Engine::Atom => self.atom(&mut script),
        }
        if self.serving.levers.speculative.is_some() {
            script.note(
                "Drafting uses the model's own MTP layers; name a draft model if it has none.",
            );
        }
        script.word(r#""$@""#);
        let command = format!("exec {}", script.words.join(" \\\n  "));
        script.preamble.into_iter().chain([command]).join("\n")
    }

    /// Whether the engine makes the planned weights from the published ones as it loads them.
    fn quantises(&self) -> bool {
        (self.serving.model.precision, self.precision) == (Precision::Bf16, Precision::Fp8)
            && matches!(self.serving.engine, Engine::Vllm | Engine::Sglang)
    }

    fn model(&self, script: &mut Script) -> String {
        let model = &self.serving.model;
        let usable = model.precision == self.precision || self.quantises();
        let published = model.hugging_face_id().filter(|id| usable && !id.starts_with('-'));
        if let Some(id) = published.and_then(|id| shlex::try_quote(id).ok()) {
            return id.into();
        }
        let precision = if self.quantises() { model.precision } else { self.precision };
        script.note(format_args!("Set MODEL to a checkpoint in {precision}."));
        r#""${MODEL:?}""#.into()
    }

    fn fp8_cache(&self) -> bool {
        self.serving.kv_precision == Precision::Fp8
    }

    fn draft_tokens(&self) -> Option<u32> {
        self.serving.levers.speculative.map(|speculation| speculation.draft_tokens)
    }

    fn context(&self) -> u64 {
        self.context.0.ceil() as u64
    }

    /// The limits of one scheduler: each data-parallel rank and each stage has its own.
    fn lane(&self) -> (u32, u32) {
        let Limits { sequences, step_tokens, lanes } = self.limits;
        (sequences.div_ceil(lanes), (step_tokens.0 as u32).div_ceil(lanes))
    }

    fn ranks(&self) -> u32 {
        if self.layout.dp_attention { self.layout.tp } else { 1 }
    }

    fn on_every_node(&self, script: &mut Script) {
        script.note(format_args!(
            "Run on all {} nodes, with NODE_RANK counted from 0 and HEAD the address of node 0.",
            self.nodes
        ));
        script.flag("--nnodes", self.nodes);
        script.flag("--node-rank", NODE_RANK);
    }

    fn vllm(&self, script: &mut Script) {
        let Layout { tp, pp, ep, .. } = self.layout;
        let (sequences, step_tokens) = self.lane();
        let model = self.model(script);
        script.flag("vllm serve", model);
        script.flag("--tensor-parallel-size", tp / self.ranks());
        script.above_one("--data-parallel-size", self.ranks());
        script.above_one("--pipeline-parallel-size", pp);
        if ep > 1 {
            script.word("--enable-expert-parallel");
        }
        if self.quantises() {
            script.flag("--quantization", "fp8_per_tensor");
        }
        if self.fp8_cache() {
            script.flag("--kv-cache-dtype", "fp8");
        }
        script.flag("--max-model-len", self.context());
        script.flag("--max-num-seqs", sequences);
        script.flag("--max-num-batched-tokens", step_tokens);
        if let Some(tokens) = self.draft_tokens() {
            let config = format!(r#"'{{"method":"mtp","num_speculative_tokens":{tokens}}}'"#);
            script.flag("--speculative-config", config);
        }
        if self.role != Role::Whole {
            let role = if self.role == Role::Prefill { "kv_producer" } else { "kv_consumer" };
            let config = format!(r#"'{{"kv_connector":"NixlConnector","kv_role":"{role}"}}'"#);
            script.flag("--kv-transfer-config", config);
        }
        if self.nodes > 1 {
            self.on_every_node(script);
            script.flag("--master-addr", r#""${HEAD:?}""#);
            script.word(r#"$([ "$NODE_RANK" = 0 ] || echo --headless)"#);
        }
    }

    fn sglang(&self, script: &mut Script) {
        let Layout { tp, pp, ep, .. } = self.layout;
        let model = self.model(script);
        script.flag("sglang serve --model-path", model);
        script.flag("--tp-size", tp);
        script.above_one("--attn-dp-size", self.ranks());
        script.above_one("--ep-size", ep);
        script.above_one("--pp-size", pp);
        if self.quantises() {
            script.flag("--quantization", "fp8");
        }
        if self.fp8_cache() {
            script.flag("--kv-cache-dtype", "fp8_e4m3");
        }
        script.flag("--context-length", self.context());
        // SGLang divides both limits among its attention ranks.
        script.flag("--max-running-requests", self.limits.sequences);
        script.flag("--chunked-prefill-size", self.lane().1 * self.ranks());
        if let Some(tokens) = self.draft_tokens() {
            script.flag("--speculative-algorithm", "EAGLE");
            script.flag("--speculative-num-steps", tokens);
            script.flag("--speculative-eagle-topk", 1);
            script.flag("--speculative-num-draft-tokens", tokens + 1);
        }
        match self.role {
            Role::Whole if self.draft_tokens().is_none() => script.word("--enable-mixed-chunk"),
            Role::Whole => {}
            Role::Prefill => script.flag("--disaggregation-mode", "prefill"),
            Role::Decode => script.flag("--disaggregation-mode", "decode"),
        }
        if self.nodes > 1 {
            self.on_every_node(script);
            script.flag("--dist-init-addr", r#""${HEAD:?}:25000""#);
        }
    }

    fn trtllm(&self, script: &mut Script) {
        let Layout { tp, pp, ep, dp_attention } = self.layout;
        let (sequences, step_tokens) = self.lane();
        let model = self.model(script);
        if self.nodes > 1 {
            script.note(format_args!(
                "Run under srun or mpirun, with a task for each of {} GPUs on {} nodes.",
                self.layout.gpus(),
                self.nodes
            ));
            script.word("trtllm-llmapi-launch");
        }
        script.flag("trtllm-serve", model);
        script.flag("--tp_size", tp);
        script.above_one("--ep_size", ep);
        script.above_one("--pp_size", pp);
        script.flag("--max_seq_len", self.context());
        script.flag("--max_batch_size", sequences);
        script.flag("--max_num_tokens", step_tokens);
        script.flag("--config", r#""$config""#);

        let settings = [
            Some("enable_chunked_prefill: true".into()),
            dp_attention.then(|| "enable_attention_dp: true".into()),
            self.fp8_cache().then(|| "kv_cache_config: { dtype: fp8 }".into()),
            (self.role != Role::Whole)
                .then(|| "cache_transceiver_config: { backend: NIXL }".into()),
            self.draft_tokens().map(|tokens| {
                format!("speculative_config: {{ decoding_type: MTP, max_draft_len: {tokens} }}")
            }),
        ];
        let lines =
            settings.into_iter().flatten().map(|line| format!(r#"echo '{line}' >> "$config""#));
        script.preamble.push("config=$(mktemp)".into());
        script.preamble.extend(lines);
    }

    fn atom(&self, script: &mut Script) {
        let Layout { tp, pp, ep, dp_attention } = self.layout;
        let (sequences, step_tokens) = self.lane();
        let model = self.model(script);
        script.flag("python -m atom.entrypoints.openai_server --model", model);
        script.flag("--tensor-parallel-size", tp);
        if dp_attention {
            script.word("--enable-dp-attention");
        }
        if ep > 1 {
            script.word("--enable-expert-parallel");
        }
        if self.fp8_cache() {
            script.flag("--kv_cache_dtype", "fp8");
        }
        script.flag("--max-model-len", self.context());
        script.flag("--max-num-seqs", sequences);
        script.flag("--max-num-batched-tokens", step_tokens);
        if let Some(tokens) = self.draft_tokens() {
            script.flag("--method mtp --num-speculative-tokens", tokens);
        }
        if pp > 1 || self.nodes > 1 || self.role != Role::Whole {
            script.note("Incomplete: add ATOM's flags for the pipeline, nodes or KV transfer.");
        }
    }
}
