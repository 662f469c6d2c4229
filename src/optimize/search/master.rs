//! The master problem: whole orders, against periods grouped and relaxed.

use crate::optimize::Error;
use crate::optimize::model::{Fleet, Group, HorizonModel, Orders};
use crate::optimize::problem::{PeriodId, Problem};
use crate::optimize::program::{Program, Var};
use crate::optimize::rounding::{Room, dive, round_up, settle};
use crate::optimize::solver::{Effort, Searched, Solver};

pub(super) struct Master<'a> {
    pub model: HorizonModel<'a>,
    pub solver: Solver<'a>,
}

/// Orders, with the fleets of the periods that were solved whole along with them.
pub(super) struct Proposal<'a> {
    pub orders: Orders<'a>,
    pub fleets: Vec<(PeriodId, Fleet<'a>)>,
}

impl<'a> Master<'a> {
    pub fn new(
        problem: &'a Problem<'a>,
        groups: &[Group],
        budget_share: f64,
        linked: bool,
    ) -> Result<Self, Error> {
        let mut program = Program::default();
        let (model, cost) = HorizonModel::new(&mut program, problem, groups, budget_share, linked);
        Ok(Self { model, solver: Solver::new(program, cost, &problem.clock)? })
    }

    /// The relaxation's cost in dollars, without existing contracts. `None` if it is infeasible.
    pub fn relax(&mut self) -> Result<Option<f64>, Error> {
        Ok(self.solver.relax()?.map(|cost| cost * HorizonModel::UNIT))
    }

    /// Rounds a solved relaxation. Returns whether it could.
    pub fn round(&mut self) -> Result<bool, Error> {
        let Self { model, solver } = self;
        let problem = model.problem;
        let steady = model.first_blocks().filter(|block| !block.group.whole).flat_map(|block| {
            let workloads = 0..problem.scenario.workloads.len();
            workloads
                .filter(|&id| !problem.scenario.workloads[id].autoscale)
                .map(move |id| (&block.period, id))
        });
        let mut workloads: Vec<_> = steady.collect();
        for block in model.whole_blocks() {
            workloads.extend((0..block.period.workloads.len()).map(|id| (&block.period, id)));
        }
        workloads.sort_by(|a, b| {
            let work = |&(period, id): &(&crate::optimize::model::PeriodModel, usize)| {
                period.need.workloads[id].share_of_work
            };
            work(a).total_cmp(&work(b))
        });
        let in_periods: Vec<Var> =
            model.whole_blocks().flat_map(|block| block.period.switches.clone()).collect();
        let contracts: Vec<Var> = model.orders.contracts.iter().map(|&(_, var)| var).collect();
        let mut rounded = dive(solver, &model.switches(), 24)?
            && dive(solver, &in_periods, 8)?
            && dive(solver, &model.job_counts(), 8)?
            && settle(solver, &workloads, Room::default())?;
        for stage in 0..3 {
            let vars: Vec<_> = model
                .whole_blocks()
                .flat_map(|block| block.period.hardware()[stage].clone())
                .collect();
            rounded = rounded && round_up(solver, &vars)?;
        }
        Ok(rounded && dive(solver, &contracts, 8)? && dive(solver, &model.whole(), 8)?)
    }

    /// Hands the program to HiGHS. The bound is in dollars, without existing contracts.
    pub fn search(&mut self, gap: f64, iterations: i64, warm: bool) -> Result<Searched, Error> {
        let absolute_gap = 0.005 / HorizonModel::UNIT;
        let effort = Effort { relative_gap: gap, absolute_gap, iterations, bound_only: false };
        let searched = self.solver.search(&self.model.whole(), effort, warm)?;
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
