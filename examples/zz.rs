//! scratch
#![allow(dead_code)]
use fleetmix::{optimize::*, serving::Menu, units::Share};
#[path = "../tests/suite/optimizer/generate.rs"]
mod generate;
use generate::Size;
fn main() {
    let args: Vec<String> = std::env::args().collect();
    if args[1] == "gen" {
        let n = |i: usize| args[i].parse::<f64>().unwrap();
        println!(
            "{}",
            generate::scenario(
                n(2) as u64,
                Size {
                    workloads: n(3) as usize,
                    offers: n(4) as usize,
                    months: n(5) as u32,
                    steps: n(6) as usize,
                    gpus: n(7),
                    features: n(8),
                    predicted: n(9) > 0.0
                }
            )
        );
        return;
    }
    let scenario = fleetmix::input::load(std::path::Path::new(&args[1])).unwrap();
    let t = std::time::Instant::now();
    let menu = Menu::new(&scenario);
    let mut options = Options::default();
    if let Some(gap) = args.get(2) {
        options.gap = Share(gap.parse().unwrap());
    }
    if let Some(gap) = args.get(3) {
        options.time_limit = std::time::Duration::from_secs_f64(gap.parse().unwrap());
    }
    if std::env::var("WHOLE").is_ok() {
        options.method = Method::Whole;
    }
    if std::env::var("DECOMP").is_ok() {
        options.method = Method::Decomposition;
    }
    if std::env::var("TRACE").is_ok() {
        options.progress =
            std::sync::Arc::new(move |p| eprintln!("{:.2} {p:?}", t.elapsed().as_secs_f64()));
    }
    match optimize(&scenario, &menu, &options) {
        Ok(s) => println!(
            "{} total {:.2} bound {:.0} gap {:.3}% cut {} {:.2}s commits {}",
            args[1].rsplit('/').next().unwrap(),
            s.total.0,
            s.lower_bound.0,
            s.gap.0 * 100.0,
            s.cut_short,
            t.elapsed().as_secs_f64(),
            s.plan.commitments.len()
        ),
        Err(e) => println!("{} {e} {:.2}s", args[1], t.elapsed().as_secs_f64()),
    }
}
