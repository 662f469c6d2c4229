//! Which inputs move the cost most: each is moved down and up, and the fleet planned afresh.

use std::borrow::Cow;

use itertools::Itertools;
use serde::Serialize;

use crate::analysis::compare::Budget;
use crate::analysis::decision::Difference;
use crate::analysis::mix::MATERIAL;
use crate::analysis::rules::{Menus, Rule};
use crate::analysis::trials::{Fleet, Outcome, Trials, carried_over, repriced};
use crate::optimize::{Error, Options};
use crate::scenario::Scenario;
use crate::serving::Menu;
use crate::units::Share;

/// The plan, and how it moves with each input.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Sensitivity {
    /// The plan for the scenario as it stands.
    pub plan: Fleet,
    /// The inputs, with the one that moves the cost most first.
    pub inputs: Vec<Driver>,
    /// The plan for twice the demand, if there are workloads.
    pub doubled_demand: Option<Shift>,
    /// Whether the changed scenarios had only a quick search, which may leave them a little dear.
    pub estimated: bool,
    /// Whether the time limit ended any solve, so that a rerun may differ.
    pub cut_short: bool,
}

/// One input, moved each way.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Driver {
    /// The input, and how far it is moved.
    pub name: String,
    /// With less of it.
    pub down: Shift,
    /// With more of it.
    pub up: Shift,
}

/// The plan with one input moved.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Shift {
    /// What it costs more than the plan.
    pub above_plan: Option<Difference>,
    /// How its fleet differs in kind.
    pub flip: Option<String>,
    /// The plan itself.
    #[serde(flatten)]
    pub outcome: Outcome,
}

/// How far demand, prices and latency targets are moved.
const MOVE: Share = Share(0.2);
/// The error taken for a prediction on chips that have no measurements.
const UNMEASURED: Share = Share(0.25);
/// How many of the plan's chips have their prices moved alone.
const CHIPS: usize = 2;

#[derive(Debug, Clone, PartialEq)]
enum Input {
    Demand,
    Prices,
    PriceOf(String),
    Latency,
    Throughput,
}

/// Plans a scenario, and again with each input moved, within the options' time limit in all.
///
/// # Errors
/// If the scenario itself has no plan, or if the solver fails.
pub fn sensitivity(
    scenario: &Scenario,
    menu: &Menu,
    options: &Options,
) -> Result<Sensitivity, Error> {
    let mut trials = Trials::start(options);
    let solved = trials.base(scenario, menu)?;
    let plan = Fleet::new(scenario, &solved);
    let placements = solved.plan.periods.iter().flat_map(|period| &period.placements);
    let in_use = placements.map(|each| (each.workload, each.deployment)).unique();
    let errors = in_use.filter_map(|(workload, at)| error(scenario, menu, workload, at));
    let errors = errors.sorted_by(|a, b| a.0.total_cmp(&b.0)).collect_vec();

    let serves = !scenario.workloads.is_empty();
    let one_chip = scenario.offers.iter().map(|offer| &offer.accelerator.name).all_equal();
    let chips = plan.mix.chips.iter().take(CHIPS).filter(|it| it.share >= MATERIAL && !one_chip);
    let has_target = latency_rules(scenario).next().is_some();
    let mut inputs = Vec::from_iter(serves.then(|| (Input::Demand, format!("demand ±{MOVE}"))));
    inputs.push((Input::Prices, format!("all prices ±{MOVE}")));
    inputs.extend(has_target.then(|| (Input::Latency, format!("latency targets ±{MOVE}"))));
    inputs.extend(errors.last().map(|most| {
        let range =
            errors.first().into_iter().chain([most]).map(Share::to_string).dedup().join(" to ");
        (Input::Throughput, format!("predicted capacity ±{range}"))
    }));
    inputs.extend(
        chips.map(|it| (Input::PriceOf(it.name.clone()), format!("{} price ±{MOVE}", it.name))),
    );

    let moves = inputs.iter().flat_map(|(input, _)| [(input, -1.0), (input, 1.0)]);
    let moves = moves.chain(serves.then_some((&Input::Demand, 1.0 / MOVE.0))).collect_vec();
    trials.pace(moves.len(), scenario);
    let menus = Menus::new(scenario, menu);
    let run = |&(input, steps): &(&Input, f64), budget: &Budget| {
        let changed = input.moved(scenario, 1.0 + steps * MOVE.0);
        let moved_menu = match input {
            Input::Throughput => Cow::Owned(mispredicted(scenario, menu, steps)),
            _ => menus.of(&changed),
        };
        let start = carried_over(&solved.plan, menu, &moved_menu);
        let result = budget.solve(&changed, &moved_menu, Vec::from_iter(start), None);
        let outcome = Outcome::new(&changed, &result)?;
        Ok(Shift {
            above_plan: outcome.fleet().map(|fleet| fleet.above(&plan)),
            flip: outcome.fleet().and_then(|fleet| plan.mix.flip_to(&fleet.mix)),
            outcome,
        })
    };
    let mut shifts: Vec<Shift> =
        trials.each(&moves, 0, run).into_iter().collect::<Result<_, Error>>()?;
    let doubled_demand = shifts.pop_if(|_| serves);
    let drivers = inputs.iter().zip(shifts.into_iter().tuples());
    let drivers = drivers.map(|((_, name), (down, up))| Driver { name: name.clone(), down, up });
    let inputs = drivers.sorted_by(|a, b| b.swing().total_cmp(&a.swing())).collect();
    let (estimated, cut_short) = (trials.estimated(), trials.cut_short());
    Ok(Sensitivity { plan, inputs, doubled_demand, estimated, cut_short })
}

impl Driver {
    /// How far the cost moves in all. An input that can leave no fleet at all comes first.
    fn swing(&self) -> f64 {
        let of = |shift: &Shift| match shift.outcome {
            Outcome::Infeasible => f64::INFINITY,
            _ => shift.above_plan.map_or(0.0, |above| above.amount.0.abs()),
        };
        of(&self.down) + of(&self.up)
    }
}

impl Input {
    fn moved(&self, scenario: &Scenario, factor: f64) -> Scenario {
        let mut changed = scenario.clone();
        match self {
            Self::Prices => return repriced(scenario, |_| true, factor),
            Self::PriceOf(chip) => {
                return repriced(scenario, |it| it.accelerator.name == *chip, factor);
            }
            Self::Demand => {
                let peaks = changed.workloads.iter_mut().flat_map(|it| &mut it.traffic.peaks);
                peaks.for_each(|peak| *peak = *peak * factor);
            }
            Self::Latency => {
                for rule in latency_rules(scenario) {
                    rule.set(&mut changed, rule.level(scenario).map(|time| time * factor));
                }
            }
            Self::Throughput => {}
        }
        changed
    }
}

fn latency_rules(scenario: &Scenario) -> impl Iterator<Item = Rule> {
    Rule::all(scenario).into_iter().filter(|rule| matches!(rule, Rule::Ttft(_) | Rule::Tpot(_)))
}

/// A deployment's median error in throughput; `None` for the user's own benchmark.
fn error(scenario: &Scenario, menu: &Menu, workload: usize, deployment: usize) -> Option<Share> {
    let serving = scenario.workloads[workload].serving.as_ref()?;
    let prediction = menu.workloads[workload].deployments[deployment].prediction.as_ref()?;
    let setup = prediction.candidate.setup(serving, &scenario.catalog.calibration);
    Some(setup.trust().error.unwrap_or(UNMEASURED).min(Share(0.9)))
}

/// The menu with every predicted capacity off by its own error, all the same way.
fn mispredicted(scenario: &Scenario, menu: &Menu, direction: f64) -> Menu {
    let mut changed = menu.clone();
    for (workload, listed) in changed.workloads.iter_mut().enumerate() {
        for (at, deployment) in listed.deployments.iter_mut().enumerate() {
            let factor =
                1.0 + direction * error(scenario, menu, workload, at).unwrap_or_default().0;
            deployment.capacity.iter_mut().flatten().for_each(|rate| *rate = *rate * factor);
        }
    }
    changed
}
