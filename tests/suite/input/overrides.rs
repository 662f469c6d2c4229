//! `--set`, and what is kept to repeat a run.

use fleetmix::input::{Override, Source};

use super::{BASE, assert_refused, base_with, load_with};

#[test]
fn items_go_by_name_position_or_all() {
    let text = format!("{BASE}  - {{ name: north.2, gpu: h100, on_demand: $4/gpu-hour }}");
    let supply = |changes: &[&str]| {
        let offers = load_with(&text, changes, &[]).unwrap().scenario.offers;
        offers.iter().map(|offer| offer.max_nodes).collect::<Vec<_>>()
    };
    assert_eq!(supply(&["offers.north.max_nodes=1"]), [Some(1), None]);
    assert_eq!(supply(&["offers.north.2.max_nodes=2"]), [None, Some(2)]);
    assert_eq!(supply(&["offers.1.max_nodes=3"]), [None, Some(3)]);
    assert_eq!(supply(&["offers.*.max_nodes=4", "offers.north.max_nodes="]), [None, Some(4)]);
    assert_eq!(supply(&["offers.north.max_nodes=4", "offers.*.max_nodes="]), [None, None]);
    assert_eq!(supply(&["offers.north.2.max_nodes=5", "offers.north="]), [Some(5)]);
}

#[test]
fn short_forms_can_be_set_like_long_ones() {
    let scenario = base_with(&[
        "offers.North.reserved={ months: 1, price: $2/gpu-hour }",
        "offers.north.reserved[0].months=2",
        "offers.north.spot=$1/gpu-hour",
        "offers.north.spot.availability=50%",
    ]);
    let offer = &scenario.offers[0];
    let spot = offer.spot.as_ref().unwrap();
    assert_eq!((offer.terms[0].months, spot.price.0, spot.availability.0), (2, 8.0, 0.5));
}

#[test]
fn a_missing_section_is_made() {
    assert_eq!(base_with(&["constraints.max_power=1kW"]).constraints.max_power.unwrap().0, 1e3);
}

#[test]
fn a_bad_override_is_blamed_and_not_the_file() {
    for (change, words) in [
        ("horizon.months", "is not KEY=VALUE"),
        ("horizon..months=1", "not a dotted path"),
        ("workloads.caht.headroom=1%", "did you mean \"chat\""),
        ("workloads.chat.traffic.peek=1 req/s", "at: --set workloads.chat.traffic.peek"),
        ("workloads.chat.traffic.peak=200", "at: --set workloads.chat.traffic.peak"),
        ("horizon.months.count=1", "is a single value"),
        ("horizon.monhts=", "did you mean \"months\""),
    ] {
        assert_refused(load_with(BASE, &[change], &[]), words);
    }
}

#[test]
fn a_models_folder_is_hashed_and_resolved() {
    let folder = tempfile::tempdir().unwrap();
    let config = r#"{ "model_type": "llama", "architectures": ["LlamaForCausalLM"],
        "hidden_size": 2048, "intermediate_size": 8192, "num_hidden_layers": 16,
        "num_attention_heads": 32, "num_key_value_heads": 8, "vocab_size": 128256 }"#;
    std::fs::create_dir(folder.path().join("ours")).unwrap();
    std::fs::write(folder.path().join("ours/config.json"), config).unwrap();
    let text = "workloads: [{ name: a, model: ours, traffic: { peak: 1 req/s },
        requests: { input_tokens: 10, output_tokens: 10 } }]";
    let first = Source::from_text(text, folder.path()).unwrap().load(&[]).unwrap();
    let again = load_with(&first.resolved, &[], &[]).unwrap();
    assert_eq!(again.files[1].sha256, first.files[0].sha256);
}

#[test]
fn the_resolved_scenario_repeats_the_run_from_another_folder() {
    let folder = tempfile::tempdir().unwrap();
    let quotes = "gpu,on_demand\nh200,$4/gpu-hour\n";
    std::fs::write(folder.path().join("quotes.csv"), quotes).unwrap();
    let source = Source::from_text(BASE, folder.path()).unwrap();
    let changes = ["price_lists=[quotes.csv]", "horizon.months=5"];
    let first = source.load(&changes.map(|change| change.parse::<Override>().unwrap())).unwrap();
    assert_eq!(first.files.len(), 1);
    assert_eq!(
        first.files[0].sha256,
        "8826f7cdb228b6c87e5bb35645494874066c18598bf2f4fc26bc68513fe0747e"
    );

    let again = load_with(&first.resolved, &[], &[]).unwrap();
    assert_eq!(again.scenario.horizon.months, 5);
    assert_eq!(again.scenario.offers[1].on_demand.unwrap().0, 32.0);
    assert_eq!(again.files[1].sha256, first.files[0].sha256);
    assert_eq!(source.load(&[]).unwrap().scenario.offers.len(), 1);
}
