//! `fleetmix simulate`.

use super::{Failure, Output, Question};
use crate::report::simulate::Simulation;
use crate::simulate::requests::replay;

const EXAMPLES: &str = "Examples:
  fleetmix simulate chat.yaml
  fleetmix simulate chat.yaml --set workloads.chat.headroom=0% --seed 7 --out replay";

/// Replay requests against the planned fleet, to test its latency targets
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    question: Question,
    /// The seed of the random arrivals and lengths
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    output: Output,
}

pub(super) fn run(Args { question, seed, output }: Args) -> Result<(), Failure> {
    let session = question.open()?;
    let (scenario, menu) = (&session.scenario, &session.menu);
    let plan = &session.solve()?.plan;
    let replays =
        &session.search("replaying", |_| Ok(replay(scenario, menu, plan, seed, &|| true)))?;
    let simulation = Simulation { scenario, menu, plan, seed, replays };
    output.emit("simulate", &simulation.json(), &simulation.document(), &session.inputs)
}
