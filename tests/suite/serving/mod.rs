//! Capacity under a latency target, the files that describe traffic, and the replay.

mod capacity;
mod drawn;
mod levers;
mod replay;
mod traces;

use std::path::Path;

use fleetmix::input::{Error, Source};
use fleetmix::optimize::{Options, Solved, optimize};
use fleetmix::scenario::Scenario;
use fleetmix::serving::{Deployment, Menu, Role};
use fleetmix::simulate::requests::Replay;
use fleetmix::units::Share;

/// A chat workload on H200s for one month, with no headroom.
const CHAT: &str = "
horizon: { months: 1 }
workloads:
  - name: chat
    model: llama-3.3-70b
    requests: { input_tokens: 1500, output_tokens: 300 }
    traffic: { peak: 40 req/s }
    latency: { ttft: 1s, tpot: 50ms }
    headroom: 0%
offers:
  - { name: h200, provider: one, gpu: h200-sxm, on_demand: $3/gpu-hour }
";

/// [`CHAT`] with keys set as by `--set`. Those of the workload go without their prefix.
fn load_in(folder: &Path, changes: &[&str]) -> Result<Scenario, Error> {
    let changes = changes.iter().map(|change| match change.starts_with("offers") {
        true => change.parse().unwrap(),
        false => format!("workloads.chat.{change}").parse().unwrap(),
    });
    Ok(Source::from_text(CHAT, folder)?.load(&changes.collect::<Vec<_>>())?.scenario)
}

fn refusal(changes: &[&str]) -> String {
    load_in(Path::new("."), changes).unwrap_err().to_string()
}

struct Case {
    scenario: Scenario,
    menu: Menu,
}

fn chat(changes: &[&str]) -> Case {
    Case::new(load_in(Path::new("."), changes).unwrap())
}

impl Case {
    fn new(scenario: Scenario) -> Self {
        Self { menu: Menu::new(&scenario), scenario }
    }

    fn offered(&self) -> impl Iterator<Item = &Deployment> {
        self.menu.workloads[0].deployments.iter().filter(|each| !each.offers.is_empty())
    }

    /// The most requests a second of the first class that a GPU on offer serves.
    fn per_gpu(&self) -> f64 {
        let whole = self.offered().filter(|each| each.role == Role::Whole);
        whole
            .filter_map(|each| Some(each.capacity[0]?.0 / each.footprint.gpus()))
            .fold(0.0, f64::max)
    }

    fn solve(&self) -> Solved {
        optimize(&self.scenario, &self.menu, &Options { gap: Share(0.01), ..Options::default() })
            .unwrap()
    }

    /// The deployments that carry load in the plan.
    fn chosen(&self) -> Vec<&Deployment> {
        let placements = self.solve().plan.periods.remove(0).placements;
        let loaded = placements.iter().filter(|each| each.load.iter().any(|load| load.0 > 0.0));
        loaded.map(|each| &self.menu.workloads[0].deployments[each.deployment]).collect()
    }

    fn replay(&self) -> Replay {
        let plan = self.solve().plan;
        fleetmix::simulate::requests::replay(&self.scenario, &self.menu, &plan, 0, &|| true)
            .remove(0)
            .unwrap()
    }
}
