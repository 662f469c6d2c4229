//! Spends what the gap allows on a plan that is easier to run: fewer offers, fewer deployments,
//! and the same replicas from one hour to the next.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::schedule::Scheduler;
use crate::optimize::Error;
use crate::optimize::anneal::Annealing;
use crate::optimize::assemble::Draft;
use crate::optimize::model::{Fleet, Shortlist};
use crate::optimize::problem::{ChoiceId, Problem};
use crate::plan;
use crate::scenario::OfferId;
use crate::units::Usd;

/// What starting a replica is taken to cost, as a share of its hour, from the firmest to the mildest.
const START_COSTS: [f64; 3] = [0.5, 0.15, 0.05];

/// Something that a team must look after.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Rental(OfferId),
    Choice(ChoiceId),
}

/// A simpler draft whose total is at most `ceiling`, after solving about `solves` periods.
pub(super) fn simplify<'a>(
    problem: &'a Problem<'a>,
    mut draft: Draft<'a>,
    ceiling: Usd,
    annealing: Annealing<'static>,
    mut solves: usize,
) -> Result<Draft<'a>, Error> {
    let is_affordable =
        |draft: &Draft| plan::total(problem.scenario, &draft.outline(problem)) <= ceiling;
    let orders = draft.orders.clone();
    let scheduler =
        Scheduler { problem, orders: &orders, shortlists: &[], widen: false, annealing };
    let keys = problem.months().into_iter().flat_map(|month| scheduler.keys(month)).collect_vec();
    let mut tried = Vec::new();
    while let Some(part) =
        least_used(problem, &draft).into_iter().find(|part| !tried.contains(part))
    {
        tried.push(part);
        let periods = draft
            .fleets
            .iter()
            .positions(|fleet| parts(problem, fleet).any(|(used, _)| used == part))
            .collect_vec();
        let Some(left) =
            solves.checked_sub(periods.iter().map(|&period| &keys[period]).unique().count())
        else {
            break;
        };
        solves = left;
        let shortlists = shortlists(problem, &draft, Some(part));
        let fleets = Scheduler { shortlists: &shortlists, ..scheduler }.some(&periods)?;
        let Some(fleets) = fleets.into_iter().collect::<Option<Vec<_>>>() else { continue };
        let mut without = draft.clone();
        periods.into_iter().zip(fleets).for_each(|(period, fleet)| without.fleets[period] = fleet);
        if is_affordable(&without) {
            draft = without;
        }
    }
    let shortlists = shortlists(problem, &draft, None);
    for start_cost in START_COSTS.into_iter().filter(|_| problem.scenario.steps() > 1) {
        let annealing = Annealing { start_cost, ..annealing };
        let fleets = Scheduler { shortlists: &shortlists, annealing, ..scheduler }.all()?;
        let fleets = fleets
            .into_iter()
            .zip(&draft.fleets)
            .map(|(new, old)| new.unwrap_or_else(|| old.clone()));
        let steadier = Draft { orders: orders.clone(), fleets: fleets.collect() };
        if starts(problem, &steadier) >= starts(problem, &draft) {
            break;
        }
        if is_affordable(&steadier) {
            return Ok(steadier);
        }
    }
    Ok(draft)
}

/// A fleet's parts, each with roughly what it costs an hour.
fn parts(problem: &Problem, fleet: &Fleet) -> impl Iterator<Item = (Part, f64)> {
    let rentals = fleet
        .rentals
        .iter()
        .map(|&(rental, nodes)| (Part::Rental(rental.offer), rental.price * f64::from(nodes)));
    let replicas = fleet
        .replicas
        .iter()
        .map(|&(id, count)| (Part::Choice(id), problem.worth(id) * f64::from(count)));
    rentals.chain(replicas)
}

fn least_used(problem: &Problem, draft: &Draft) -> Vec<Part> {
    let mut usage = BTreeMap::<Part, f64>::new();
    for (part, dollars) in draft.fleets.iter().flat_map(|fleet| parts(problem, fleet)) {
        *usage.entry(part).or_default() += dollars;
    }
    usage.into_iter().sorted_by(|a, b| a.1.total_cmp(&b.1)).map(|(part, _)| part).collect()
}

/// For every month, only what the draft uses.
fn shortlists(problem: &Problem, draft: &Draft, without: Option<Part>) -> Vec<Shortlist> {
    let used =
        least_used(problem, draft).into_iter().filter(|&part| Some(part) != without).sorted();
    let (offers, choices) = used.partition_map(|part| match part {
        Part::Rental(offer) => itertools::Either::Left(offer),
        Part::Choice(choice) => itertools::Either::Right(choice),
    });
    vec![Shortlist { choices, rentals: Some(offers) }; problem.months().len()]
}

/// What the replicas started over each month's day or week are worth.
fn starts(problem: &Problem, draft: &Draft) -> f64 {
    let hours = draft
        .fleets
        .chunks(problem.scenario.steps())
        .flat_map(|month| month.iter().circular_tuple_windows());
    let started = hours.flat_map(|(before, now)| {
        now.replicas.iter().map(|&(id, count)| {
            problem.worth(id) * f64::from(count.saturating_sub(before.replicas_of(id)))
        })
    });
    started.sum()
}
