//! The master problem: whole orders, against periods grouped and relaxed.

use itertools::Itertools;

use crate::optimize::Error;
use crate::optimize::model::{Fleet, Form, Group, HorizonModel, Orders, PeriodModel};
use crate::optimize::problem::{PeriodId, Problem};
use crate::optimize::program::{Program, Rows, Var};
use crate::optimize::rounding::{dive, round_up, settle};
use crate::optimize::solver::{Limits, Searched, Solver};

pub(super) struct Master<'a> {
    pub model: HorizonModel<'a>,
    pub solver: Solver<'a>,
    /// The rows that replicas and loads are in, but for those on a workload's own demand.
    pub shared: Rows,
}

/// Orders, with the fleets of the periods that were solved whole along with them.
pub(super) struct Proposal<'a> {
    pub orders: Orders<'a>,
    pub fleets: Vec<(PeriodId, Fleet<'a>)>,
}

impl<'a> Master<'a> {
    pub fn new(problem: &'a Problem<'a>, groups: &[Group]) -> Result<Self, Error> {
        Self::in_form(problem, groups, Form { budget_share: 1.0, linked: false })
    }

    pub fn in_form(problem: &'a Problem<'a>, groups: &[Group], form: Form) -> Result<Self, Error> {
        let mut program = Program::default();
        let (model, cost) = HorizonModel::new(&mut program, problem, groups, form)?;
        let shared = Rows::new(&program, model.periods().flat_map(PeriodModel::shared_rows));
        Ok(Self { model, shared, solver: Solver::new(program, cost, problem.clock)? })
    }

    /// The relaxation's cost in dollars, without existing contracts. `None` if it is infeasible.
    pub fn relax(&mut self) -> Result<Option<f64>, Error> {
        Ok(self.solver.relax()?.map(|cost| cost * HorizonModel::UNIT))
    }

    /// Each contract's reduced cost a node in the solved relaxation, in dollars.
    pub fn premiums(&self) -> Vec<f64> {
        let contracts = self.model.orders.contracts.iter();
        contracts
            .map(|&(step, steps)| self.solver.reduced_cost(steps) * HorizonModel::UNIT / step)
            .collect()
    }

    /// What the solved relaxation spends on each offer, roughly.
    pub fn spend(&self) -> Vec<f64> {
        let problem = self.model.problem;
        let mut spend = vec![0.0; problem.scenario.offers.len()];
        for (contract, &(step, steps)) in problem.contracts.iter().zip(&self.model.orders.contracts)
        {
            let charged: f64 = contract.costs.iter().map(|cost| cost.charged.0).sum();
            spend[contract.offer] += charged * step * self.solver.value(steps);
        }
        for period in self.model.periods() {
            for &(rental, nodes) in &period.rentals {
                spend[rental.offer] += period.need.hours * rental.price * self.solver.value(nodes);
            }
        }
        spend
    }

    /// Rounds a solved relaxation. Returns whether it could.
    pub fn round(&mut self, careful_below: usize) -> Result<bool, Error> {
        let Self { model, solver, .. } = self;
        let steady = model.problem.steady_workloads();
        let workloads =
            (model.settling_blocks().flat_map(|block| block.period.replica_vars(steady.clone())))
                .chain(
                    model.whole_blocks().flat_map(|block| {
                        block.period.replica_vars(0..block.period.workloads.len())
                    }),
                )
                .collect_vec();
        // Trying a rounding both ways pays where one node matters, and is slow where it does not.
        let careful = if solver.columns() < careful_below { 4 } else { 0 };
        let contracts: Vec<Var> = model.orders.contracts.iter().map(|&(_, var)| var).collect();
        let mut rounded = dive(solver, &model.switches(), 24)?
            && dive(solver, &model.period_switches(), careful)?
            && dive(solver, &model.job_counts(), careful)?
            && settle(solver, &workloads)?;
        for stage in 0..3 {
            let vars: Vec<_> = model
                .whole_blocks()
                .flat_map(|block| block.period.hardware()[stage].clone())
                .collect();
            rounded = rounded && round_up(solver, &vars)?;
        }
        Ok(rounded && dive(solver, &contracts, careful)? && dive(solver, &model.whole(), careful)?)
    }

    /// Fixes the nodes of each contract.
    pub fn hold(&mut self, contracts: &[u32]) {
        for (&(step, steps), &nodes) in self.model.orders.contracts.iter().zip(contracts) {
            self.solver.bound(steps, f64::from(nodes) / step, f64::from(nodes) / step);
        }
    }

    /// Hands the program to HiGHS. The bound is in dollars, without existing contracts.
    pub fn search(
        &mut self,
        gap: f64,
        iterations: i64,
        must_solve: bool,
    ) -> Result<Searched, Error> {
        self.search_with(&self.model.whole(), gap, iterations, must_solve)
    }

    /// A short search in which every group's nodes are whole too.
    pub fn search_whole_nodes(&mut self, gap: f64) -> Result<Searched, Error> {
        let nodes = self.model.blocks.iter().flat_map(|block| {
            block
                .period
                .hardware()
                .concat()
                .into_iter()
                .chain(block.jobs.iter().map(|&(.., var)| var))
        });
        self.search_with(&nodes.chain(self.model.whole()).collect_vec(), gap, 2000, false)
    }

    fn search_with(
        &mut self,
        whole: &[Var],
        gap: f64,
        iterations: i64,
        must_solve: bool,
    ) -> Result<Searched, Error> {
        let absolute_gap = 0.005 / HorizonModel::UNIT;
        let limits = Limits { relative_gap: gap, absolute_gap, iterations, must_solve };
        let searched = self.solver.search(whole, limits)?;
        Ok(Searched { bound: searched.bound * HorizonModel::UNIT, ..searched })
    }

    pub fn proposal(&self) -> Proposal<'a> {
        let fleets = self.model.whole_blocks().flat_map(|block| {
            let fleet = Fleet::read(&block.period, &self.solver);
            block.group.periods.iter().map(move |&period| (period, fleet.clone()))
        });
        Proposal { orders: self.model.orders(&self.solver), fleets: fleets.collect() }
    }
}
