//! The optimiser, against known optima, brute force and its own whole MILP.

mod brute_force;
mod generate;
mod known;
mod properties;
mod rules;
mod wide;

use std::time::Duration;

use fleetmix::optimize::{Error, Method, Options, Solved, optimize};
use fleetmix::scenario::Scenario;
use fleetmix::serving::Menu;
use fleetmix::units::Share;

fn load(yaml: &str) -> Scenario {
    fleetmix::input::from_str(yaml).unwrap_or_else(|error| panic!("{error}\n{yaml}"))
}

/// `None` if it is proven that there is no plan.
fn solve(scenario: &Scenario, method: Method, gap: f64) -> Option<Solved> {
    // Work ends each search. The clock must not, however busy the machine is.
    let options =
        Options { gap: Share(gap), method, time_limit: Duration::MAX, ..Options::default() };
    match optimize(scenario, &Menu::new(scenario), &options) {
        Ok(solved) => Some(solved),
        Err(Error::Infeasible) => None,
        Err(error) => panic!("{error} in {:?}", scenario.name),
    }
}

fn optimum(scenario: &Scenario) -> Option<f64> {
    let solved = solve(scenario, Method::Automatic, 0.0)?;
    assert!(solved.optimal, "{:?} ended at a gap of {}", scenario.name, solved.gap);
    Some(solved.total.0)
}

fn agree(a: Option<f64>, b: Option<f64>) -> bool {
    a.zip(b).map_or(a == b, |(a, b)| (a - b).abs() <= 0.02)
}
