//! Values that can be worked out by hand from datasheets and model cards.

use fleetmix::catalog::Precision::{Bf16, Fp4, Fp8};
use fleetmix::catalog::{Catalog, Model};
use fleetmix::roofline::{Layout, Misfit, Replica, Setup};
use fleetmix::units::Tokens;

use super::{assert_near, setup};

#[test]
fn seventy_billion_parameters_in_bf16_fit_a_b200_and_not_an_h100() {
    let (catalog, model) = (Catalog::builtin(), Model::from_parameters(70e9).unwrap());
    let on = |chip| setup(&catalog, &model, chip, Layout::tensor(1), Bf16);
    let weights = on("b200").memory().weights;
    assert_near(weights.0, 140e9, 0.001);
    assert_near((on("b200").accelerator.labelled_memory - weights).0, 40e9, 0.01);
    assert!(Replica::new(&on("b200")).is_ok());
    assert!(matches!(Replica::new(&on("h100")), Err(Misfit::Weights(_))));
}

#[test]
fn a_bare_size_has_that_many_parameters_and_says_its_shape() {
    for size in [1e7, 1.35e8, 1e9, 7e9, 13e9, 70e9, 175e9, 1e12, 1e13] {
        let model = Model::from_parameters(size).unwrap();
        assert_near(model.parameters(), size, 0.002);
        assert!(
            model.assumed_shape.as_ref().unwrap().contains(&format!("{} layers", model.layers()))
        );
    }
    assert_eq!(Model::from_parameters(70.0), None);
    assert_eq!(Model::from_parameters(f64::NAN), None);
}

#[test]
fn the_cache_of_a_token_has_its_published_size() {
    let catalog = Catalog::builtin();
    let bytes = |name, format| catalog.model(name).unwrap().kv_bytes_per_token(format).0;
    assert_eq!(bytes("llama-3.3-70b", Bf16), 327_680.0);
    assert_eq!(bytes("llama-3.3-70b", Fp8), 163_840.0);
    assert_eq!(bytes("deepseek-v3", Bf16), 70_272.0);
}

#[test]
fn parameter_counts_match_the_checkpoints() {
    let catalog = Catalog::builtin();
    for (name, all) in [
        ("llama-3.1-70b", 70_553_706_496.0),
        ("qwen3-32b", 32_762_123_264.0),
        ("gemma-2-9b", 9_241_705_984.0),
        ("mixtral-8x7b", 46_702_792_704.0),
        ("kimi-k2", 1_026_470_731_056.0),
        ("nemotron-3-nano-30b-a3b", 31_577_937_344.0),
    ] {
        assert_near(catalog.model(name).unwrap().parameters(), all, 0.001);
    }
    for (name, active) in
        [("deepseek-v3", 37e9), ("gpt-oss-120b", 5.1e9), ("qwen3-235b-a22b", 22e9)]
    {
        assert_near(catalog.model(name).unwrap().active_parameters(), active, 0.025);
    }
}

#[test]
fn one_stream_is_bound_by_reading_the_weights() {
    let (catalog, model) = (Catalog::builtin(), Model::from_parameters(70e9).unwrap());
    for (chip, ceiling) in [("h100", 24.0), ("b200", 55.0), ("rtx-pro-6000", 11.0)] {
        let ideal = setup(&catalog, &model, chip, Layout::tensor(1), Bf16).ceilings();
        assert_eq!(ideal.decode.0.floor(), ceiling, "{chip}");
    }
}

#[test]
fn prefill_is_bound_by_flops() {
    let (catalog, model) = (Catalog::builtin(), Model::from_parameters(70e9).unwrap());
    for (chip, seconds) in [("h100", 0.72), ("b200", 0.32)] {
        let ideal = setup(&catalog, &model, chip, Layout::tensor(1), Fp8).ceilings();
        assert_near(4096.0 / (0.4 * ideal.prefill.0), seconds, 0.01);
    }
}

#[test]
fn ridge_points_use_dense_flops() {
    let catalog = Catalog::builtin();
    let ridge = |chip, format| catalog.accelerator(chip).unwrap().ridge_point(format).round();
    assert_eq!(
        [ridge("h100", Bf16), ridge("h100", Fp8), ridge("b200", Fp8)],
        [295.0, 591.0, 584.0]
    );
    // A format with no matrix units is multiplied in 16 bits.
    assert_eq!(ridge("h100", Fp4), 295.0);
}

#[test]
fn splitting_llama_70b_exchanges_two_vectors_a_layer() {
    let catalog = Catalog::builtin();
    let model = catalog.model("llama-3.3-70b").unwrap();
    let ideal = setup(&catalog, model, "rtx-pro-6000", Layout::tensor(2), Bf16).ceilings();
    assert_near(ideal.exchanged_per_token.0, 2.6e6, 0.01);
    assert_near(ideal.exchange_per_token.0, 41e-6, 0.01);
}

#[test]
fn memory_bounds_the_context_of_32_streams() {
    let catalog = Catalog::builtin();
    let model = catalog.model("llama-3.3-70b").unwrap();
    let each = |chip, kv_precision| {
        let setup = Setup { kv_precision, ..setup(&catalog, model, chip, Layout::tensor(8), Fp8) };
        Replica::new(&setup).unwrap().kv_tokens() / 32.0
    };
    assert_near(each("h100", Bf16).0, 50e3, 0.05);
    assert!(each("h200", Bf16) < Tokens(128e3) && each("h200", Fp8) > Tokens(131_072.0));
}

#[test]
fn names_ignore_case_and_every_entry_has_its_source() {
    let catalog = Catalog::builtin();
    for (written, name) in [("H100", "h100-sxm"), ("A100", "a100-80gb"), ("GB200 NVL72", "gb200")] {
        assert_eq!(catalog.accelerator(written).unwrap().name, name);
    }
    for written in ["Meta-Llama/Llama-3.3-70B-Instruct", "Llama-3.3-70B-Instruct", "LLAMA-3.3-70B"]
    {
        assert_eq!(catalog.model(written).unwrap().name, "llama-3.3-70b");
    }
    for chip in &catalog.accelerators {
        assert!(!chip.source.is_empty() && !chip.date.is_empty());
        assert!(chip.aliases.iter().all(|alias| catalog.accelerator(alias) == Some(chip)));
    }
    for model in &catalog.models {
        assert!(!model.source.is_empty() && !model.date.is_empty());
        assert!(model.aliases.iter().all(|alias| catalog.model(alias) == Some(model)));
    }
}

#[test]
fn small_dense_models_have_their_published_sizes() {
    let catalog = Catalog::builtin();
    for (name, billions) in [
        ("llama-3.2-3b", 3.21),
        ("qwen2.5-3b", 3.09),
        ("qwen2.5-14b", 14.7),
        ("qwen3-4b", 4.0),
        ("qwen3-8b", 8.2),
    ] {
        let counted = catalog.model(name).unwrap().parameters() / 1e9;
        assert!((counted / billions - 1.0).abs() < 0.01, "{name}: {counted}");
    }
}
