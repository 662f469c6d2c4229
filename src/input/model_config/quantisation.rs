//! The format of a checkpoint that is already quantised, and which of its weights have it.

use serde_json::Value;

use crate::catalog::{Model, Precision, Quantised};
use crate::input::Problem;

/// The keys under which quantisers list the modules that they left alone.
const LEFT_ALONE: [&str; 5] =
    ["modules_to_not_convert", "ignore", "ignored_layers", "exclude_modules", "exclude"];

pub(super) fn apply(settings: &Value, model: &mut Model) -> Result<(), Problem> {
    let text = |value: &Value| value.as_str().map(str::to_lowercase);
    let method = text(&settings["quant_method"]).unwrap_or_default();
    let groups =
        settings["config_groups"].as_object().into_iter().flat_map(|groups| groups.values());
    let weights = groups.map(|group| &group["weights"]).next().unwrap_or(&Value::Null);
    let integers = |bits: &Value| Some(format!("int{}", bits.as_u64()?));
    let format = match method.as_str() {
        "awq" | "gptq" | "auto-round" => {
            integers(&settings["bits"]).or(integers(&settings["w_bit"]))
        }
        "bitsandbytes" => {
            Some(if settings["load_in_4bit"] == true { "int4" } else { "int8" }.into())
        }
        "compressed-tensors" if weights["type"] == "int" => integers(&weights["num_bits"]),
        "compressed-tensors" => weights["num_bits"].as_u64().map(|bits| format!("fp{bits}")),
        "quark" => text(&settings["global_quant_config"]["weight"]["dtype"]),
        _ => text(&settings["quant_algo"]),
    };
    let format = format.unwrap_or_else(|| method.clone());
    let precision = format.split('_').find_map(|word| word.parse::<Precision>().ok());
    model.precision = precision.ok_or_else(|| {
        Problem::new(format!("the quantisation {format:?} is not understood"))
            .help("a checkpoint in bf16, FP8, NVFP4, MXFP4, AWQ or GPTQ")
    })?;
    model.mxfp4 = format == "mxfp4";
    if model.precision == Precision::Fp8 {
        model.block_scaled = settings["weight_block_size"].is_array()
            || weights["strategy"] == "block"
            || format.starts_with("fp8_pb");
    }

    let lists = LEFT_ALONE.iter().filter_map(|key| settings[key].as_array());
    let left_alone: Vec<&str> = lists.flatten().filter_map(Value::as_str).collect();
    // A part is left alone if a pattern names it in every layer, or a list does in most.
    let is_left_alone = |part: &str| {
        let named = left_alone.iter().filter(|name| name.contains(part) && !is_minor(name));
        let (numbered, patterns): (Vec<&&str>, Vec<_>) =
            named.partition(|name| name.contains(|c: char| c.is_ascii_digit()));
        let mut layers: Vec<_> = numbered.iter().map(|name| name.split(part).next()).collect();
        layers.sort();
        layers.dedup();
        !patterns.is_empty() || layers.len() > model.layers() as usize / 2
    };
    model.quantised = match (is_left_alone("_attn"), is_left_alone("shared_expert")) {
        (true, true) if model.experts.is_some() => Quantised::Experts,
        (true, _) => Quantised::FeedForward,
        (false, _) => Quantised::All,
    };
    Ok(())
}

/// Small tensors inside a block, which quantisers skip even when they convert the block.
fn is_minor(module: &str) -> bool {
    let parts = ["norm", "conv1d", "expert_gate", "indexer", "in_proj_a", "in_proj_b", "vis"];
    parts.iter().any(|part| module.contains(part))
}
