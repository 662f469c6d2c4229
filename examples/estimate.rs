//! Ranks the chips for one model by cost a token: `cargo run --release --example estimate`.

use fleetmix::analysis::estimate::{Demand, Layouts, Prices, Question};
use fleetmix::catalog::{Catalog, Engine, Precision};
use fleetmix::input::{Listed, Selection};
use fleetmix::scenario::Latency;
use fleetmix::units::Tokens;

pub(crate) fn main() -> Result<(), Box<dyn std::error::Error>> {
    let catalog = Catalog::builtin();
    let question = Question {
        model: catalog.model("llama-3.3-70b").ok_or("no such model")?.clone(),
        accelerators: catalog.accelerators,
        layouts: Layouts::All,
        precisions: vec![Precision::Fp8],
        kv_precision: Precision::Bf16,
        engine: Engine::Vllm,
        input: Tokens(1500.0),
        output: Tokens(300.0),
        max_context: None,
        demand: Demand::Target(Latency {
            ttft: Some("1s".parse()?),
            tpot: Some("50ms".parse()?),
            percentile: "95%".parse()?,
        }),
        // With no path, the built-in price list.
        prices: Prices::Offers(Listed::read(None, &Selection::default())?.offers),
        calibration: catalog.calibration,
    };

    // They come cheapest first.
    for estimate in question.estimates().iter().take(5) {
        let served = estimate.served.as_ref().map_err(Clone::clone)?;
        let cost = estimate.cost_per_million(question.output).ok_or("no price")?;
        println!(
            "{} as {}: {}, limited by {}; {cost} a million output tokens",
            estimate.accelerator.name, estimate.layout, served.rate, served.gate
        );
    }
    Ok(())
}
