//! Reading benchmark results, scoring them, and calibrating on them.

use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{assert_near, json, number, refusal, run};

const HEADER: &str =
    "gpu,model,precision,gpus,input_tokens,output_tokens,concurrency,output_tok_s,ttft_ms,tpot_ms";

/// Llama 3.3 70B in fp8 on four H200s under vLLM, at 7,372 tokens in and 921 out: concurrency, TTFT
/// and TPOT in ms, rounded. Measured by SemiAnalysis for InferenceMAX, October 2025.
const SWEEP: [(f64, f64, f64); 5] = [
    (4.0, 473.0, 11.3),
    (8.0, 611.0, 13.2),
    (16.0, 774.0, 17.5),
    (32.0, 1101.0, 28.4),
    (64.0, 1821.0, 46.0),
];

/// Rows of that sweep, on a system that is `slower` times as slow.
fn rows(points: &[usize], slower: f64) -> String {
    let rows = points.iter().map(|&point| {
        let (clients, ttft, tpot) = SWEEP[point];
        format!(
            "h200,llama-3.3-70b,fp8,4,7372,921,{clients},,{},{}\n",
            ttft * slower,
            tpot * slower
        )
    });
    format!("{HEADER}\n{}", rows.collect::<String>())
}

fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    folder
}

fn predictions(answer: &Value) -> Vec<&Value> {
    answer["rows"].as_array().unwrap().iter().map(|row| &row["predicted"]).collect()
}

#[test]
fn a_published_sweep_is_predicted() {
    let folder = folder_with(&[("all.csv", &rows(&[0, 1, 2, 3, 4], 1.0))]);
    let answer = json(folder.path(), "accuracy all.csv --out scores");
    for (predicted, (_, ttft, tpot)) in predictions(&answer).into_iter().zip(SWEEP) {
        assert_near(number(&predicted["tpot_ms"]), tpot, 0.15);
        assert_near(number(&predicted["ttft_ms"]), ttft, 0.25);
    }
    assert_eq!(answer["by_gpu"]["h200-sxm"]["tpot_ms"]["rows"], 5);
    assert!(folder.path().join("scores/accuracy-tpot.svg").is_file());
}

#[test]
fn rows_that_cannot_be_predicted_keep_their_place_and_say_why() {
    let table = format!(
        "{HEADER}\nh2000,llama-3.3-70b,fp8,4,10,10,1,5,,\nh100,llama-3.3-70b,bf16,1,10,10,1,5,,\n\
         h100,my-model,bf16,1,10,10,1,5,,\nh100,llama-3.1-8b,bf16,1,10,10,1,,,\n"
    );
    let answer = json(folder_with(&[("rows.csv", &table)]).path(), "accuracy rows.csv");
    for (row, reason) in ["did you mean", "GB is usable", "my-model"].into_iter().enumerate() {
        assert!(answer["rows"][row]["predicted"].is_null());
        assert!(answer["rows"][row]["reason"].as_str().unwrap().contains(reason));
    }
    assert!(number(&answer["rows"][3]["predicted"]["output_tok_s"]) > 0.0);
}

#[test]
fn a_spreadsheets_copy_gives_the_clean_files_result() {
    let clean = "gpu,model,date,gpus,dp_attention,load,input_tokens,output_tokens,concurrency,tpot_ms\n\
                 b200,deepseek-r1,2025-10,8,true,closed-loop,921.5,921.5,64,25.5\n";
    let saved = "\u{feff}Our runs\r\n\r\nGPU;Model;Date;GPUs;DP attention;Load;Input tokens;Output tokens;Concurrency;TPOT (ms)\r\n\
                 B200;DeepSeek-R1;Oct-25;8;TRUE;Closed loop;921,5;921,5;64;25,5\r\n;;;;;;;;;\r\n";
    let folder = folder_with(&[("clean.csv", clean), ("saved.csv", saved)]);
    let [clean, saved] =
        ["clean", "saved"].map(|name| json(folder.path(), &format!("accuracy {name}.csv")));
    assert_eq!((predictions(&clean), &clean["overall"]), (predictions(&saved), &saved["overall"]));
    assert_eq!(clean["overall"]["rows"], 1);
}

#[test]
fn a_malformed_cell_is_refused_with_its_line() {
    for (cell, cause) in [("fast", "not a number"), ("-4", "between 0")] {
        let table = format!("{HEADER}\nh100,llama-3.1-8b,bf16,1,10,10,1,{cell},,\n");
        let message = refusal(folder_with(&[("bad.csv", &table)]).path(), "accuracy bad.csv");
        assert!(message.contains(cause) && message.contains("bad.csv:2"), "{message}");
    }
}

#[test]
fn three_points_correct_their_sweep_and_nothing_else() {
    let others = format!(
        "{HEADER}\nh100,llama-3.3-70b,fp8,4,900,900,8,,,\nh200,qwen3-32b,fp8,4,900,900,8,,,\n"
    );
    let folder = folder_with(&[
        ("three.csv", &rows(&[0, 2, 4], 1.5)),
        ("rest.csv", &rows(&[1, 3], 1.5)),
        ("others.csv", &others),
    ]);
    run(folder.path(), "calibrate three.csv").success();
    let error = |flags| {
        number(
            &json(folder.path(), &format!("accuracy rest.csv{flags}"))["overall"]["tpot_ms"]["median"],
        )
    };
    assert!(error("") > 0.25 && error(" --calibration calibration.yaml") < 0.05);
    assert_eq!(
        json(folder.path(), "accuracy others.csv"),
        json(folder.path(), "accuracy others.csv --calibration calibration.yaml")
    );
}

#[test]
fn a_scenario_plans_with_its_calibration() {
    let scenario = "workloads: [{ name: a, model: llama-3.3-70b, precision: fp8, requests: { input_tokens: 7000, output_tokens: 900 }, \
                    traffic: { peak: 50 req/s }, latency: { ttft: 5s, tpot: 60ms } }]\nhorizon: { months: 1 }\n\
                    offers: [{ name: o, gpu: h200, on_demand: $3/gpu-hour }]\n";
    let folder = folder_with(&[("three.csv", &rows(&[0, 2, 4], 1.5)), ("s.yaml", scenario)]);
    run(folder.path(), "calibrate three.csv --out fitted").success();
    let cost =
        |flags| number(&json(folder.path(), &format!("plan s.yaml{flags}"))["cost"]["total"]);
    assert!(cost(" --set calibration=fitted/calibration.yaml") > 1.3 * cost(""));
}

#[test]
fn saved_runs_calibrate_as_their_rows_do() {
    let saved = [0, 2, 4].map(|point| {
        let (clients, ttft, tpot) = SWEEP[point];
        let requests = 10.0 * clients;
        let run = json!({
            "backend": "openai", "model_id": "nvidia/Llama-3.3-70B-Instruct-FP8", "request_rate": "inf",
            "max_concurrency": clients, "completed": requests, "total_input_tokens": 7372.0 * requests,
            "total_output_tokens": 921.0 * requests, "mean_ttft_ms": ttft, "mean_tpot_ms": tpot,
        });
        run.to_string()
    });
    let folder =
        folder_with(&[("runs.json", &saved.join("\n")), ("rows.csv", &rows(&[0, 2, 4], 1.0))]);
    assert!(refusal(folder.path(), "calibrate runs.json --gpus 4").contains("--gpu h100"));
    assert!(refusal(folder.path(), "calibrate runs.json --gpu h200").contains("--gpus"));
    let [runs, rows] = ["runs.json --gpu h200 --gpus 4", "rows.csv"]
        .map(|input| json(folder.path(), &format!("calibrate {input}")));
    assert_eq!(runs, rows);
}

#[test]
fn calibrating_loses_no_earlier_work_and_no_input() {
    let other = format!("{HEADER}\nh100,qwen3-32b,bf16,2,900,900,8,300,,\n");
    let folder = folder_with(&[("a.csv", &rows(&[0], 1.0)), ("b.csv", &other)]);
    run(folder.path(), "calibrate a.csv").success();
    assert!(refusal(folder.path(), "calibrate b.csv").contains("would be lost"));
    assert!(
        refusal(folder.path(), "calibrate b.csv --output b.csv").contains("overwrite an input")
    );
    let both =
        json(folder.path(), "calibrate b.csv --calibration calibration.yaml --output both.yaml");
    assert_eq!(both["calibration"]["corrections"].as_array().unwrap().len(), 2);
}

#[test]
fn a_calibration_file_is_checked_and_completed() {
    let folder = folder_with(&[
        ("rows.csv", &rows(&[0], 1.0)),
        ("bare.yaml", "format: 1"),
        ("later.yaml", "format: 2\nnew_part: 1"),
        ("share.yaml", "format: 1\nconstants: { weight_read: { base: 1.5 } }"),
        ("nan.yaml", "format: 1\nconstants: { launch: { vllm: .nan } }"),
    ]);
    assert_eq!(
        json(folder.path(), "accuracy rows.csv --calibration bare.yaml"),
        json(folder.path(), "accuracy rows.csv")
    );
    for (file, cause) in [
        ("later.yaml", "later release"),
        ("share.yaml", "weight_read"),
        ("nan.yaml", "launch"),
        ("rows.csv", "not a calibration"),
    ] {
        assert!(
            refusal(folder.path(), &format!("accuracy rows.csv --calibration {file}"))
                .contains(cause)
        );
    }
}
