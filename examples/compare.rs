//! Sets the optimum beside the other ways to buy: `cargo run --release --example compare`.

use fleetmix::analysis::compare::compare;
use fleetmix::input::Source;
use fleetmix::optimize::Options;
use fleetmix::serving::Menu;

const SCENARIO: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/scenarios/quotes.yaml");

pub(crate) fn main() -> Result<(), Box<dyn std::error::Error>> {
    // Overrides are written as they are after `--set`.
    let overrides =
        ["horizon.months=6".parse()?, "workloads.assistant.traffic.peak=90 req/s".parse()?];
    let scenario = Source::open(SCENARIO)?.load(&overrides)?.scenario;
    let options = Options { gap: "5%".parse()?, ..Options::default() };
    let comparison = compare(&scenario, &Menu::new(&scenario), &options)?;

    for outcome in &comparison.strategies {
        let name = outcome.strategy.to_string();
        match &outcome.result {
            Ok(priced) => println!("{name:16}{:>12}", priced.decision.solved.total),
            Err(reason) => println!("{name:16}{reason}"),
        }
    }
    Ok(())
}
