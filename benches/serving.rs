//! Whether plans are safe and not wasteful when replayed, and how fast the replay and the trace
//! reader are. Run one part with `cargo bench --bench serving -- promise`, `traces` or `speed`.

#[path = "../tests/suite/serving/drawn.rs"]
mod drawn;

use std::io::Write;
use std::process::ExitCode;
use std::time::Instant;

use drawn::{Drawn, TRACES, draw, draw_for_trace, margin};
use fleetmix::optimize::{Options, optimize};
use fleetmix::serving::Menu;
use fleetmix::simulate::requests::{Fleet, Replay};
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

fn main() -> ExitCode {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let first_seed = words.iter().find_map(|word| word.parse().ok()).unwrap_or(0);
    let parts = ["promise", "traces", "speed"];
    let named = |part: &str| words.iter().any(|word| word == part);
    let wanted = |part: &str| named(part) || !parts.iter().any(|part| named(part));
    let mut holds = true;
    if wanted("promise") {
        holds &= promise(first_seed);
    }
    if named("traces") || (wanted("traces") && std::env::var_os("FLEETMIX_DATA").is_some()) {
        holds &= traces(first_seed);
    }
    if wanted("speed") {
        holds &= replay_speed();
        trace_speed();
    }
    if holds { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Plans and replays scenarios, and prints each one whose plan misses its target.
fn replayed(seeds: std::ops::Range<u64>, draw: impl Fn(u64) -> Drawn + Sync) -> Vec<Replay> {
    let replay = |seed| {
        let drawn = draw(seed);
        let replay = drawn.replay(seed);
        if !replay.outcome.meets_target {
            let reached = replay.breaking_load.unwrap_or_default() / replay.outcome.demand;
            println!(
                "seed {seed} misses, and breaks at {reached:.2} of its demand:\n{}",
                drawn.yaml
            );
        }
        replay
    };
    seeds.into_par_iter().map(replay).collect()
}

/// Prints a line of figures, and gives the share on target and the median margin.
fn summarise(name: &str, replays: &[Replay]) -> (f64, f64) {
    let mut margins: Vec<f64> = replays.iter().map(margin).collect();
    margins.sort_by(f64::total_cmp);
    let [p5, p50, p75, p95] =
        [5, 50, 75, 95].map(|percent| margins[(margins.len() - 1) * percent / 100]);
    let (all, met) =
        (replays.len(), replays.iter().filter(|each| each.outcome.meets_target).count());
    let when_full = margins.iter().filter(|&&margin| margin >= 1.0).count();
    println!(
        "{name}: {met} of {all} on target, {when_full} when filled to planned capacity; breaking load ÷ \
         planned capacity p5 {p5:.3}, median {p50:.3}, p75 {p75:.3}, p95 {p95:.3}"
    );
    (met as f64 / all as f64, p50)
}

fn promise(first_seed: u64) -> bool {
    let replays = replayed(first_seed..first_seed + 240, draw);
    let (met, median) = summarise("drawn scenarios", &replays);
    met >= 0.95 && (1.0..=1.1).contains(&median)
}

fn traces(first_seed: u64) -> bool {
    let runs = itertools::iproduct!(TRACES, [1.0, 8.0]).map(|(trace, speed)| {
        let replays =
            replayed(first_seed..first_seed + 16, |seed| draw_for_trace(trace, speed, seed));
        summarise(&format!("{trace} at {speed}x"), &replays).0
    });
    runs.fold(1.0, f64::min) == 1.0
}

fn replay_speed() -> bool {
    let speeds = ["llama-3.1-8b", "llama-3.3-70b", "deepseek-r1"].map(|model| {
        let yaml = format!(
            "horizon: {{ months: 1 }}
workloads:
  - name: chat
    model: {model}
    requests: {{ input_tokens: 1024, output_tokens: 1024 }}
    traffic: {{ peak: 100 req/s }}
    latency: {{ ttft: 2s, tpot: 50ms }}
offers: [{{ name: h200, gpu: h200-sxm, on_demand: $3/gpu-hour }}]"
        );
        let scenario = fleetmix::input::from_str(&yaml).expect("the scenario is valid");
        let started = Instant::now();
        let menu = Menu::new(&scenario);
        let listing = started.elapsed();
        let plan = optimize(&scenario, &menu, &Options::default()).expect("it has a plan").plan;
        let period = &plan.periods[0];
        let fleet = Fleet::new(&scenario, &menu, period, 0).expect("it is predicted");
        let one_core =
            rayon::ThreadPoolBuilder::new().num_threads(1).build().expect("a thread starts");
        // Only measured requests are counted, though the time includes the warm-up.
        let runs = (0..5).map(|seed| {
            let started = Instant::now();
            let outcome = one_core.install(|| fleet.run(scenario.demand(0, period.when), seed));
            outcome.requests as f64 / started.elapsed().as_secs_f64()
        });
        let speed = runs.fold(0.0, f64::max);
        println!(
            "{model}: menu in {listing:.1?}, replay of {speed:.0} requests a second on one core"
        );
        speed
    });
    speeds.iter().all(|&speed| speed >= 170_000.0)
}

fn trace_speed() {
    let folder = tempfile::tempdir().expect("a folder can be made");
    let path = folder.path().join("trace.csv");
    let mut file =
        std::io::BufWriter::new(std::fs::File::create(&path).expect("a file can be made"));
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(0);
    writeln!(file, "TIMESTAMP,ContextTokens,GeneratedTokens").expect("the disk has room");
    for row in 0..10_000_000_u64 {
        let (second, fraction) = (row / 16, row % 16 * 625_000);
        let (day, hour, minute) = (1 + second / 86_400, second / 3_600 % 24, second / 60 % 60);
        let (input, output) = (random.random_range(10..8_000), random.random_range(1..1_000));
        let second = second % 60;
        writeln!(
            file,
            "2024-05-{day:02} {hour:02}:{minute:02}:{second:02}.{fraction:07},{input},{output}"
        )
        .expect("the disk has room");
    }
    drop(file);
    let yaml = format!(
        "workloads: [{{ name: chat, model: llama-3.1-8b, requests: {{ trace: {path:?} }} }}]"
    );
    let started = Instant::now();
    fleetmix::input::from_str(&yaml).expect("the trace is valid");
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap_or("unknown");
    println!("ten million rows read in {:.1?}; peak memory {}", started.elapsed(), peak.trim());
}
