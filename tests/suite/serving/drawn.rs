//! Seeded scenarios that vary the chip, model, sizes, target, techniques and fleet size. The
//! benchmark and the tests draw from the same ones.

use fleetmix::optimize::{Options, optimize};
use fleetmix::scenario::{Burst, Scenario};
use fleetmix::serving::{Menu, Role};
use fleetmix::simulate::requests::{Replay, replay};
use fleetmix::units::{Rate, Share};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const CHIPS: [&str; 10] = [
    "h100-sxm",
    "h200-sxm",
    "b200",
    "gb200",
    "mi300x",
    "mi355x",
    "a100-80gb",
    "l40s",
    "l4",
    "rtx-pro-6000",
];
const MODELS: [&str; 10] = [
    "llama-3.1-8b",
    "llama-3.3-70b",
    "llama-3.1-405b",
    "qwen3-32b",
    "gemma-3-27b",
    "qwen3-30b-a3b",
    "mixtral-8x7b",
    "gpt-oss-120b",
    "qwen3-235b-a22b",
    "deepseek-r1",
];

const MOST_REPLICAS: f64 = 48.0;

/// The real traces, under `traces` in the folder that `FLEETMIX_DATA` names.
pub const TRACES: [&str; 3] = [
    "AzureLLMInferenceTrace_conv.csv",
    "AzureLLMInferenceTrace_code.csv",
    "mooncake_conversation_trace.jsonl",
];

/// The load at which a replay breaks, over the most that the plan would put on its replicas.
pub fn margin(replay: &Replay) -> f64 {
    replay.breaking_load.expect("there was time to find it") / replay.planned_capacity
}

/// A scenario of one workload with no headroom.
pub struct Drawn {
    pub yaml: String,
    pub scenario: Scenario,
    pub menu: Menu,
}

impl Drawn {
    /// Plans the scenario and replays the plan.
    pub fn replay(&self, seed: u64) -> Replay {
        let options = Options { gap: Share(0.01), ..Options::default() };
        let solved = optimize(&self.scenario, &self.menu, &options);
        let plan = solved.unwrap_or_else(|error| panic!("{error}\n{}", self.yaml)).plan;
        replay(&self.scenario, &self.menu, &plan, seed, &|| true)
            .remove(0)
            .expect("it is predicted")
    }
}

/// The first scenario from this seed that its main offer can serve. Its demand just fills a whole
/// number of the best replicas, so that rounding up lends the plan no margin.
pub fn draw(seed: u64) -> Drawn {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    loop {
        let template = template(&mut random);
        let Drawn { scenario, menu, .. } = load(&template, Rate(1.0));
        if let Some(capacity) = best_capacity(&scenario, &menu) {
            let full = capacity * between(&mut random, 1.0, MOST_REPLICAS + 1.0).floor();
            return load(&template, menu.workloads[0].most_demand(full) * 0.999);
        }
    }
}

/// The first scenario from this seed that serves a real trace, at `speed` times its own rate.
pub fn draw_for_trace(trace: &str, speed: f64, seed: u64) -> Drawn {
    let data = std::env::var("FLEETMIX_DATA").expect("FLEETMIX_DATA names the folder of real data");
    let path = std::path::Path::new(&data).join("traces").join(trace);
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let hashed = trace.ends_with("jsonl");
    loop {
        let requests = format!("{{ trace: {path:?}, classes: {} }}", pick(&mut random, &[1, 1, 3]));
        let ttft = between(&mut random, 500.0, 5_000.0) * if hashed { 6.0 } else { 1.0 };
        let tpot = between(&mut random, 25.0, 120.0);
        let target = format!("latency: {{ ttft: {ttft:.0}ms, tpot: {tpot:.0}ms }}");
        let extra = pick(
            &mut random,
            &["", "", "", "disaggregated: true", if hashed { "prefix_cache: trace" } else { "" }],
        );
        let template = scenario(&mut random, &requests, &target, extra);
        let Drawn { scenario, menu, .. } = load(&template, Rate(1.0));
        let serving = scenario.workloads[0].serving.as_ref().expect("it has a model");
        let Burst::Trace(timing) = &serving.burst else { panic!("{trace} gave no timing") };
        if best_capacity(&scenario, &menu).is_some() {
            return load(&template, timing.rate * speed);
        }
    }
}

fn load(template: &str, peak: Rate) -> Drawn {
    let yaml = template.replace("PEAK", &format!("{:.9} req/s", peak.0));
    let scenario =
        fleetmix::input::from_str(&yaml).unwrap_or_else(|error| panic!("{error}\n{yaml}"));
    Drawn { menu: Menu::new(&scenario), scenario, yaml }
}

/// The capacity, for the whole mix of classes, of the main offer's replica that serves most for its GPUs.
fn best_capacity(scenario: &Scenario, menu: &Menu) -> Option<Rate> {
    let offered = menu.workloads[0].deployments.iter().filter(|each| each.offers.contains(&0));
    let rates = offered.filter(|each| each.role == Role::Whole).filter_map(|each| {
        let classes = scenario.workloads[0].classes.iter().zip(&each.capacity);
        let time: Option<f64> = classes.map(|(class, rate)| Some(class.share.0 / (*rate)?.0)).sum();
        Some((1.0 / time?, each.footprint.gpus()))
    });
    rates.max_by(|a, b| (a.0 / a.1).total_cmp(&(b.0 / b.1))).map(|(rate, _)| Rate(rate))
}

/// Evenly spread on a logarithmic scale.
fn between(random: &mut ChaCha8Rng, low: f64, high: f64) -> f64 {
    low * (high / low).powf(random.random())
}

fn pick<T: Copy>(random: &mut ChaCha8Rng, choices: &[T]) -> T {
    *choices.choose(random).expect("there are choices")
}

fn template(random: &mut ChaCha8Rng) -> String {
    let (input, output) = (between(random, 100.0, 24_000.0), between(random, 20.0, 2_000.0));
    let spread = pick(random, &["0%", "50%", "50%", "50%", "100%"]);
    let sizes = |input: f64, output: f64| {
        format!("input_tokens: {input:.0}, output_tokens: {output:.0}, spread: {spread}")
    };
    let mut requests = format!("{{ {} }}", sizes(input, output));
    let ttft = between(random, 200.0, 10_000.0);
    let mut target = format!(
        "latency: {{ ttft: {ttft:.0}ms, tpot: {:.0}ms, percentile: {} }}",
        between(random, 15.0, 150.0),
        pick(random, &[90, 95, 95, 95, 99]),
    );
    let mut extra = "";
    match random.random_range(0..20) {
        0..3 => {
            let (short, long) = (sizes(input / 8.0, output / 2.0), sizes(input, output));
            requests = format!(
                "[{{ name: short, share: 75%, {short} }}, {{ name: long, share: 25%, {long} }}]"
            );
        }
        3 | 4 => extra = "disaggregated: true",
        5 => extra = "speculative: { draft_tokens: 3, acceptance: 70% }",
        6 => extra = "prefix_cache: 60%",
        7 => extra = "burst: { peak: 1.5x, gap_spread: 200% }",
        8 => {
            requests = format!("{{ {} }}", sizes(input, 0.0));
            target = format!("latency: {{ ttft: {ttft:.0}ms }}");
        }
        9 => target.clear(),
        _ => {}
    }
    scenario(random, &requests, &target, extra)
}

fn scenario(random: &mut ChaCha8Rng, requests: &str, target: &str, extra: &str) -> String {
    let (model, precision) = (pick(random, &MODELS), pick(random, &["", "precision: fp8"]));
    let offer = |name: &str, random: &mut ChaCha8Rng, quota: &str| {
        let chip = pick(random, &CHIPS);
        format!(
            "  - {{ name: {name}, provider: one, gpu: {chip}, on_demand: $3/gpu-hour{quota} }}\n"
        )
    };
    let mut offers = offer("main", random, "");
    if random.random_bool(0.2) {
        offers += &offer("scarce", random, ", max_nodes: 1").replace("$3", "$1");
    }
    format!(
        "horizon: {{ months: 1 }}
workloads:
  - name: drawn
    model: {model}
    {precision}
    requests: {requests}
    traffic: {{ peak: PEAK }}
    headroom: 0%
    {target}
    {extra}
offers:
{offers}"
    )
}
