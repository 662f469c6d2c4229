//! A bound that knows nodes and replicas are whole, for fleets too small for the relaxation's.
//!
//! Let each period hire reserved nodes by the hour, at prices under which no contract is a
//! bargain. No plan can then beat the sum of the periods' own optima (Lagrangian relaxation).

use good_lp::Expression;
use itertools::Itertools;
use rayon::prelude::*;

use super::master::Master;
use super::schedule::distinct;
use crate::optimize::Error;
use crate::optimize::model::{Given, HorizonModel, PeriodModel};
use crate::optimize::problem::{Need, PeriodId, Problem};
use crate::optimize::program::Program;
use crate::optimize::rounding::best_first;
use crate::optimize::solver::{Limits, Solver};
use crate::scenario::{OfferId, ShareBasis};

/// More than a period gains from.
const MOST_SOLVES: usize = 300;
/// The simplex iterations spent on proving that one period cannot be served.
const PROOF_ITERATIONS: i64 = 20_000;

/// For each period, what an hour of each offer's reserved node is worth, undiscounted.
pub(super) struct HirePrices {
    prices: Vec<Vec<(OfferId, f64)>>,
    /// Each outlook's weight: its probability, tilted toward the worst as far as risk aversion
    /// allows. The blended cost is never below the mean under such weights.
    outlooks: Vec<f64>,
}

impl HirePrices {
    /// Whether leaving out what spans periods still gives a bound worth having.
    pub fn apply_to(problem: &Problem) -> bool {
        problem.scenario.jobs.is_empty()
            && problem.scenario.constraints.shares_of != ShareBasis::Spend
    }

    /// Reads a linked master problem's relaxation.
    pub fn new(master: &Master) -> Self {
        let problem = master.model.problem;
        let outlooks = master.model.outlook_weights(&master.solver);
        let mut hire = Self { prices: vec![Vec::new(); problem.periods.len()], outlooks };
        for block in &master.model.blocks {
            let hours =
                hire.weight(problem, block.group.periods[0]) * block.group.periods.len() as f64;
            let price = |row| {
                if hours > 0.0 {
                    master.solver.price(row) * HorizonModel::UNIT / hours
                } else {
                    0.0
                }
            };
            for &period in &block.group.periods {
                hire.prices[period] =
                    block.links.iter().map(|&(offer, row)| (offer, price(row))).collect();
            }
        }
        hire.raise(problem);
        hire
    }

    /// Raises each offer's prices until one of its contracts breaks even. The relaxation leaves
    /// those it does not want at what a fraction of a node is worth, and a whole one can be worth more.
    fn raise(&mut self, problem: &Problem) {
        let mut rise = vec![f64::INFINITY; problem.scenario.offers.len()];
        for (contract, (margin, hours)) in problem.contracts.iter().zip(self.margins(problem)) {
            rise[contract.offer] = rise[contract.offer].min(margin / hours);
        }
        for (offer, price) in self.prices.iter_mut().flatten() {
            *price += if rise[*offer].is_finite() { rise[*offer].max(0.0) } else { 0.0 };
        }
    }

    /// For each contract, what a node costs beyond its hire, and its weighted hours.
    fn margins(&self, problem: &Problem) -> Vec<(f64, f64)> {
        let scenario = problem.scenario;
        let mut hire = vec![vec![0.0; scenario.offers.len()]; scenario.horizon.months as usize];
        let mut hours = vec![0.0; hire.len()];
        for (period, prices) in self.prices.iter().enumerate() {
            let month = problem.periods[period].month.index();
            hours[month] += self.weight(problem, period);
            prices.iter().for_each(|&(offer, price)| {
                hire[month][offer] += price * self.weight(problem, period)
            });
        }
        let margins = problem.contracts.iter().map(|contract| {
            let costs = contract.costs.iter().zip(&self.outlooks);
            let cost: f64 = costs.map(|(cost, outlook)| cost.charged.0 * outlook).sum();
            let months =
                scenario.horizon.months().filter(|&month| contract.covers(scenario, month));
            months.fold((cost, 0.0), |(margin, total), month| {
                (margin - hire[month.index()][contract.offer], total + hours[month.index()])
            })
        });
        margins.collect()
    }

    /// The distinct periods, and the weighted hours of each.
    fn cases(&self, problem: &Problem) -> Vec<(PeriodId, f64)> {
        let (cases, places) = distinct((0..self.prices.len()).collect(), |&period| {
            let month = problem.periods[period].month;
            let existing = problem.scenario.existing.iter().map(|each| month.0 <= each.months_left);
            let prices = self.prices[period].iter().map(|&(offer, price)| (offer, price.to_bits()));
            (
                problem.like_month(problem.month_of(period)),
                problem.demand_key(period),
                existing.collect_vec(),
                prices.collect_vec(),
            )
        });
        let mut cases = cases.into_iter().map(|period| (period, 0.0)).collect_vec();
        for (period, place) in places.into_iter().enumerate() {
            cases[place].1 += self.weight(problem, period);
        }
        cases
    }

    /// What no plan's new costs can be below, in dollars, after about so many relaxations.
    pub fn bound(&self, problem: &Problem, solves: usize) -> Result<f64, Error> {
        let cases = self.cases(problem);
        let solves = (solves / cases.len()).min(MOST_SOLVES);
        let contracts =
            problem.contracts.iter().zip(self.margins(problem)).map(|(contract, (margin, _))| {
                margin
                    * if margin < 0.0 || contract.fixed.is_some() {
                        problem.most_ordered(contract)
                    } else {
                        0.0
                    }
            });
        let periods = cases
            .par_iter()
            .with_max_len(1)
            .map(|&(period, hours)| Ok(hours * self.least_cost(problem, period, solves)?));
        let costs = contracts.chain(periods.collect::<Result<Vec<_>, Error>>()?);
        Ok(costs.sum::<f64>() + problem.porting_cost().0)
    }

    fn least_cost(&self, problem: &Problem, period: PeriodId, solves: usize) -> Result<f64, Error> {
        let (model, mut solver) = hiring(problem, period, &self.prices[period])?;
        let nodes = model.pools.values().map(|pool| pool.nodes).collect();
        best_first(&mut solver, &[nodes, model.whole()], solves)
    }

    /// A period's hours, discounted and weighed by its outlook.
    fn weight(&self, problem: &Problem, period: PeriodId) -> f64 {
        let when = problem.periods[period];
        problem.scenario.period_hours().0
            * problem.pricing.discount(when.month)
            * self.outlooks[when.outlook]
    }
}

/// Whether it is proven that no orders at all can serve the busiest of some periods.
pub(super) fn is_hopeless(problem: &Problem, periods: &[PeriodId]) -> Result<bool, Error> {
    let busiest = periods.iter().max_by(|&&a, &&b| problem.work(a).total_cmp(&problem.work(b)));
    let Some(&period) = busiest else { return Ok(false) };
    let month = problem.periods[period].month;
    let offers = problem.contracts.iter().filter(|each| each.covers(problem.scenario, month));
    let prices = offers.map(|each| each.offer).unique().map(|offer| (offer, 0.0)).collect_vec();
    let (model, mut solver) = hiring(problem, period, &prices)?;
    let limits = Limits {
        relative_gap: 1.0,
        absolute_gap: f64::MAX,
        iterations: PROOF_ITERATIONS,
        must_solve: false,
    };
    // A share of spend depends on what the contracts cost.
    Ok(problem.scenario.constraints.shares_of != ShareBasis::Spend
        && solver.search(&model.whole(), limits)?.bound == f64::INFINITY)
}

/// A period on its own, which hires reserved nodes by the hour.
fn hiring<'a>(
    problem: &'a Problem<'a>,
    period: PeriodId,
    prices: &[(OfferId, f64)],
) -> Result<(PeriodModel<'a>, Solver<'a>), Error> {
    let mut program = Program::default();
    let mut given = Given::existing(problem, problem.periods[period].month);
    let mut hire = Expression::default();
    for &(offer, price) in prices {
        let nodes = program.var(problem.most_held(offer));
        given.hold(problem, offer, nodes.into(), price);
        hire.add_mul(price, nodes);
    }
    let model = PeriodModel::new(&mut program, problem, Need::of(problem, &[period]), given, None);
    let solver = Solver::new(program, model.rent() + hire, problem.clock)?;
    Ok((model, solver))
}
