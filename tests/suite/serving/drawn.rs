//! Seeded scenarios that vary the chip, model, sizes, target, techniques and fleet size. The
//! benchmark and the tests draw from the same ones.

use fleetmix::scenario::Scenario;
use fleetmix::serving::{Menu, Role};
use fleetmix::units::Rate;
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

/// A scenario with no headroom, whose demand just fills a whole number of the best replicas.
pub struct Drawn {
    pub yaml: String,
    pub scenario: Scenario,
    pub menu: Menu,
}

/// The first scenario from this seed that some offered chip can serve.
pub fn draw(seed: u64, most_replicas: f64) -> Drawn {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    loop {
        let template = template(&mut random);
        let load = |peak: Rate| {
            let yaml = template.replace("PEAK", &format!("{:.6} req/s", peak.0));
            (
                fleetmix::input::from_str(&yaml).unwrap_or_else(|error| panic!("{error}\n{yaml}")),
                yaml,
            )
        };
        let (scenario, _) = load(Rate(1.0));
        let menu = Menu::new(&scenario);
        let Some(capacity) = best_capacity(&scenario, &menu) else { continue };
        let full = capacity * between(&mut random, 1.0, most_replicas + 1.0).floor();
        let (scenario, yaml) = load(menu.workloads[0].most_demand(full) * 0.999);
        return Drawn { yaml, scenario, menu };
    }
}

/// The capacity, for the whole mix of classes, of the offered replica that serves most for its GPUs.
fn best_capacity(scenario: &Scenario, menu: &Menu) -> Option<Rate> {
    let offered = menu.workloads[0].deployments.iter().filter(|each| !each.offers.is_empty());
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
    let mut target = format!(
        "latency: {{ ttft: {:.0}ms, tpot: {:.0}ms, percentile: {} }}",
        between(random, 200.0, 10_000.0),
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
        8 => requests = format!("{{ {} }}", sizes(input, 0.0)),
        9 => target.clear(),
        _ => {}
    }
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
