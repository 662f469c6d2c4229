//! Jobs: their hours on each chip, and their place in a plan.

use fleetmix::roofline::Gate;
use fleetmix::serving::{JobMiss, JobSize, size_job};

use super::*;

/// A scenario of one job and one offer.
fn alone(job: &str, offer: &str) -> Scenario {
    let yaml = format!(
        "jobs: [{{ name: job, {job} }}]\noffers: [{{ name: o, on_demand: $2/gpu-hour, {offer} }}]"
    );
    load::<&str>(&yaml, [])
}

fn size(job: &str, offer: &str) -> Result<JobSize, JobMiss> {
    let scenario = alone(job, offer);
    size_job(&scenario, &scenario.jobs[0]).remove(0)
}

fn gpu_hours(job: &str, offer: &str) -> f64 {
    size(job, offer).unwrap().node_hours.0 * 8.0
}

const H100: &str = "gpu: h100-sxm, network: 400Gb/s";
const A100: &str = "gpu: a100-80gb, network: 200Gb/s";

/// The table in `docs/jobs.md`, which names the sources. Run with `--nocapture` to print it.
#[test]
fn the_errors_against_published_runs_are_as_documented() {
    // Throughputs are turned into the GPU-hours of 1T tokens.
    let at = |tokens_a_second: f64| 1e12 / tokens_a_second / 3600.0;
    let runs = [
        ("llama-2-7b", "2T", 4096, "bf16", A100, 184_320.0, -4.0),
        ("llama-2-70b", "2T", 4096, "bf16", A100, 1_720_320.0, 3.0),
        ("llama-3.1-405b", "15T", 8192, "bf16", H100, 30.84e6, -4.0),
        ("llama-3.1-70b", "15T", 8192, "bf16", H100, 7.0e6, -25.0),
        ("llama-3.1-8b", "15T", 8192, "bf16", H100, 1.46e6, -59.0),
        ("llama-4-scout", "40T", 8192, "fp8", H100, 5.0e6, -13.0),
        ("llama-4-maverick", "22T", 8192, "fp8", H100, 2.38e6, 1.0),
        ("deepseek-v3", "14.8T", 4096, "fp8", H100, 2.664e6, 39.0),
        ("{parameters: 64.86B}", "1T", 2048, "bf16", H100, at(1039.0), 14.0),
        ("{parameters: 29.98B}", "1T", 2048, "bf16", H100, at(2308.0), 16.0),
        ("{parameters: 12.85B}", "1T", 2048, "bf16", H100, at(4800.0), 2.0),
        ("{parameters: 13.01B}", "1T", 32768, "bf16", H100, at(1976.0), -39.0),
        ("{parameters: 2.65B}", "1T", 2048, "fp8", H100, at(30586.0), -7.0),
        ("{parameters: 64.86B}", "1T", 2048, "bf16", A100, at(410.0), 19.0),
    ];
    let errors = runs.map(|(model, tokens, sequence, precision, offer, published, documented)| {
        let job = format!(
            "kind: pre-training, model: {model}, tokens: {tokens}, sequence_length: {sequence}, \
             precision: {precision}"
        );
        let predicted = gpu_hours(&job, offer);
        let error = predicted / published - 1.0;
        println!(
            "{model} {sequence} {offer}: {predicted:.0} for {published:.0}, {:+.0}%",
            error * 100.0
        );
        (model, error, documented)
    });
    for (model, error, documented) in errors {
        assert!((error * 100.0 - documented).abs() < 1.5, "{model} is off by {error}");
    }
}

#[test]
fn a_stated_utilisation_gives_the_hours_worked_out_by_hand() {
    // Llama 3.1 8B: 7.505e9 weights that multiply, and 32 layers of width 4,096 attending causally.
    let (weights, attention) = (7.505e9, 32.0 * 4096.0 * 4096.0);
    let hours = |flop: f64| flop * 1e11 / (989.5e12 * 0.5) / 3600.0;
    let job = |kind| format!("kind: {kind}, model: llama-3.1-8b, tokens: 100B, utilisation: 50%");
    let full = gpu_hours(&job("fine-tuning"), H100);
    approx::assert_relative_eq!(full, hours(6.0 * (weights + attention)), max_relative = 0.002);
    let lora = gpu_hours(&job("lora"), H100);
    approx::assert_relative_eq!(lora, hours(4.0 * weights + 6.0 * attention), max_relative = 0.002);
}

#[test]
fn optimiser_state_sets_the_fewest_nodes() {
    let nodes = |job: &str, offer| size(job, offer).unwrap().min_nodes;
    let tuning = "kind: fine-tuning, model: llama-3.3-70b, tokens: 1B";
    // 16 bytes for each of 70.6e9 parameters is 1,129 GB.
    assert_eq!(nodes(tuning, H100), 3);
    assert_eq!(nodes(tuning, "gpu: mi300x"), 1);
    assert_eq!(nodes(&format!("{tuning}, min_gpus: 64"), H100), 8);
    assert_eq!(nodes("kind: lora, model: llama-3.3-70b, tokens: 1B", H100), 1);
    let rlhf =
        "kind: rlhf, model: llama-3.3-70b, requests: 1M, input_tokens: 500, output_tokens: 500";
    assert_eq!(nodes(rlhf, H100), 4);
    assert!(gpu_hours(rlhf, H100) > 1.6 * gpu_hours(tuning, H100));
}

#[test]
fn a_slow_network_is_the_gate_only_for_a_job_that_spans_nodes() {
    let tuning = "kind: fine-tuning, model: llama-3.3-70b, tokens: 1B";
    let (fast, plain) = (size(tuning, H100).unwrap(), size(tuning, "gpu: h100-sxm").unwrap());
    assert_eq!((fast.gate, fast.network_assumed), (Some(Gate::Compute), false));
    assert_eq!((plain.gate, plain.network_assumed), (Some(Gate::Interconnect), true));
    assert!(plain.node_hours > fast.node_hours * 2.0);
    let lora = "kind: lora, model: llama-3.3-70b, tokens: 1B";
    assert_eq!(size(lora, H100), size(lora, "gpu: h100-sxm"));
    let on = |gpus: u32| {
        let small = format!("kind: fine-tuning, model: 7B, tokens: 1B, min_gpus: {gpus}");
        size(&small, "gpu: h100-sxm, network: 1Gb/s").unwrap().gate
    };
    assert_eq!([on(8), on(64)], [Some(Gate::Compute), Some(Gate::Interconnect)]);
}

#[test]
fn a_batch_runs_on_whole_replicas() {
    let batch = "kind: batch-inference, model: llama-3.1-405b, requests: 1M, input_tokens: 900, output_tokens: 9";
    let nodes = |gpus: u32| size(&format!("{batch}, min_gpus: {gpus}"), H100).unwrap().min_nodes;
    let replica = nodes(1);
    assert!(replica > 1);
    assert_eq!(nodes(8 * replica + 1), 2 * replica);
}

#[test]
fn a_rejected_chip_has_its_reason() {
    let tuning = "kind: fine-tuning, model: llama-3.3-70b, tokens: 1B";
    assert!(matches!(size(&format!("{tuning}, precision: fp8"), A100), Err(JobMiss::Format(_))));
    let huge = "kind: pre-training, model: llama-3.1-405b, tokens: 1T";
    assert!(matches!(size(huge, "gpu: l40s"), Err(JobMiss::TooWide { .. })));
    let batch = "kind: batch-inference, model: llama-3.1-405b, requests: 1M, input_tokens: 9, output_tokens: 9";
    assert!(matches!(size(batch, "gpu: l4"), Err(JobMiss::Serving(_))));
    assert!(matches!(
        size("gpu_hours: 100, gpu: h100", "gpu: l4"),
        Err(JobMiss::LessMemory { .. })
    ));
    assert_eq!(size("gpu_hours: {h200: 100}", H100), Err(JobMiss::NotListed));

    let yaml = "jobs: [{name: tune, gpu_hours: 100, gpu: b200}]
offers: [{name: small, gpu: l4, on_demand: $1/gpu-hour}]";
    let (status, _, errors) = run("plan", yaml, &[]);
    assert!(
        status == 3 && errors.contains("\"tune\"") && errors.contains("(capacity)"),
        "{errors}"
    );
}

#[test]
fn a_batch_takes_what_the_same_requests_would_as_a_workload_with_no_target() {
    let requests = "input_tokens: 800, output_tokens: 200";
    let hours =
        gpu_hours(&format!("kind: batch, model: llama-3.1-8b, requests: 36M, {requests}"), H100);
    let workload = format!(
        "workloads: [{{name: w, model: llama-3.1-8b, requests: {{{requests}}}, traffic: {{peak: 1 req/s}}}}]"
    );
    let scenario = load(&workload, ["offers=[{name: o, gpu: h100, on_demand: $2/gpu-hour}]"]);
    let deployments = &Menu::new(&scenario).workloads[0].deployments;
    let offered = deployments.iter().filter(|each| !each.offers.is_empty());
    let a_gpu =
        offered.map(|each| each.capacity[0].unwrap().0 / each.footprint.gpus()).fold(0.0, f64::max);
    approx::assert_relative_eq!(hours, 36e6 / a_gpu / 3600.0, max_relative = 1e-6);
}

#[test]
fn an_interruptible_job_fills_idle_reserved_hours_and_another_holds_its_own_nodes() {
    // Ten reserved nodes serve the day, and eight of them are idle at night: 23,360 GPU-hours.
    let cost = |interruptible: bool| {
        let job = format!(
            "jobs=[{{name: j, gpu_hours: 23360, gpu: h100, interruptible: {interruptible}}}]"
        );
        let reserved = "offers.north.reserved={months: 1, price: $1/gpu-hour}";
        let settings = ["offers.south=", "workloads.chat.traffic.shape=[1, 0.2]", reserved, &job];
        solve(&load(TWO_CHIPS, settings)).unwrap().total
    };
    assert_dollars(cost(true), 10.0 * NODE_MONTH);
    assert_dollars(cost(false), 14.0 * NODE_MONTH);
}

#[test]
fn spot_pays_for_lost_work_and_only_if_the_job_can_be_interrupted() {
    let spot = "gpu: h100, spot: {price: $1/gpu-hour, availability: 100%, mean_lifetime: 1h}";
    let option = |job: &str| {
        Menu::new(&alone(&format!("gpu_hours: 8000, gpu: h100, {job}"), spot))
            .jobs
            .remove(0)
            .remove(0)
    };
    assert_eq!(option("interruptible: false").spot_node_hours, None);
    // An hour between checkpoints, at one loss an hour, takes e − 1 hours.
    let hourly = option("interruptible: true, checkpoint_every: 1h").spot_node_hours.unwrap();
    approx::assert_relative_eq!(hourly.0, 1000.0 * 1_f64.exp_m1(), max_relative = 1e-9);
    assert_eq!(
        option("interruptible: true, checkpoint_every: 1h, min_gpus: 64").spot_node_hours,
        None
    );
}

#[test]
fn a_job_that_is_written_wrongly_is_refused_at_its_key() {
    let cases = [
        ("model: llama-3.1-8b, tokens: 1B", "\"kind\" is missing"),
        ("kind: lora, model: llama-3.1-8b", "\"tokens\" is missing"),
        ("kind: lora, model: llama-3.1-8b, tokens: 20", "write it like 500M"),
        ("kind: lora, model: llama-3.1-8b, tokens: 1B, requests: 5", "requests has no effect"),
        ("kind: lora, model: llama-3.1-8b, tokens: 1B, precision: int4", "bf16 or fp8"),
        ("kind: lora, model: llama-3.1-8b, tokens: 1B, utilisation: 0%", "at least 1%"),
        ("gpu_hours: 500", "gpu: h100-sxm"),
        ("gpu_hours: 0, gpu: h100", "from 1 to 10B"),
        ("gpu_hours: {h100: 5, h100-sxm: 6}", "the same chip"),
        ("gpu_hours: 500, gpu: h100, until: 13", "after the horizon"),
        ("gpu_hours: 500, gpu: h100, from: 5, until: 4", "due before"),
        ("gpu_hours: 500, gpu: h100, checkpoint_every: 1h", "unless the job is interruptible"),
    ];
    for (job, expected) in cases {
        let error =
            fleetmix::input::from_str(&format!("jobs: [{{ name: j, {job} }}]")).unwrap_err();
        assert!(error.to_string().contains(expected), "{job}: {error}");
    }
}

#[test]
fn the_shipped_fleet_serves_and_trains_on_two_vendors_under_its_power_limit() {
    let scenario = load::<&str>(include_str!("../../../scenarios/serve-and-train.yaml"), []);
    let options = Options { gap: Share(0.05), ..patiently() };
    let decision = fleetmix::analysis::decision::decide(&scenario, &Menu::new(&scenario), &options);
    let accounts = decision.unwrap().accounts;
    assert!(accounts.peak_gpus > 1000 && accounts.vendors.len() == 2);
    let of_limit = accounts.peak_power / scenario.constraints.max_power.unwrap();
    assert!(
        (0.98..=1.0).contains(&of_limit),
        "the limit should bind, and {of_limit} of it is used"
    );
    assert!(accounts.jobs.iter().all(|job| job.gpu_hours.0 > 0.0));
}
