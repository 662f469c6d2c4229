//! The orders and every period in one program: the master problem, or with each period whole and
//! apart, the MILP itself.

use good_lp::{Expression, IntoAffineExpression};

use super::{Given, OrderModel, Orders, PeriodModel, Steady};
use crate::optimize::problem::{ChoiceId, Gate, Need, PeriodId, Problem};
use crate::optimize::program::{Program, Row, Var, known};
use crate::optimize::solver::Solver;
use crate::optimize::{Error, constraints};
use crate::scenario::{JobId, OfferId};
use crate::serving::JobOption;
use crate::units::HOURS_PER_MONTH;

/// How many of a choice's replicas are left for annealing to place, where a month is not settled.
const OPEN_REPLICAS: u32 = 2;

/// Periods of one month that are modelled once, at their mean.
#[derive(Debug, Clone)]
pub(in crate::optimize) struct Group {
    pub periods: Vec<PeriodId>,
    /// Whether its nodes and replicas are whole. Only identical periods are grouped so.
    pub whole: bool,
    /// The share that is required beyond its demand. Above 0, the model proves no bound.
    pub margin: f64,
}

/// How the program differs from the plain one.
#[derive(Clone, Copy)]
pub(in crate::optimize) struct Form {
    /// The share of the monthly budget that may be spent.
    pub budget_share: f64,
    /// Whether each block has its own copy of the reserved nodes, so that they get a price there.
    pub linked: bool,
}

/// One group's variables.
pub(in crate::optimize) struct Block<'a> {
    pub group: Group,
    pub period: PeriodModel<'a>,
    /// For jobs that can be interrupted: whether on spot, and the multiples of the least nodes.
    pub jobs: Vec<(JobId, &'a JobOption, bool, Var)>,
    /// The rows whose prices say what a reserved node of each offer is worth here.
    pub links: Vec<(OfferId, Row)>,
}

pub(in crate::optimize) struct HorizonModel<'a> {
    pub problem: &'a Problem<'a>,
    pub orders: OrderModel<'a>,
    pub blocks: Vec<Block<'a>>,
    /// The share of the monthly budget that may be spent.
    pub budget_share: f64,
    outlooks: Vec<(f64, Option<Row>)>,
}

impl<'a> HorizonModel<'a> {
    /// The objective counts in this many dollars, which keeps its coefficients near hourly prices.
    pub const UNIT: f64 = HOURS_PER_MONTH.0;

    /// Writes the program, and returns its cost without existing contracts. Groups come in the
    /// order of their months.
    pub fn new(
        program: &mut Program,
        problem: &'a Problem<'a>,
        groups: &[Group],
        Form { budget_share, linked }: Form,
    ) -> Result<(Self, Expression), Error> {
        let orders = OrderModel::new(program, problem);
        let mut model =
            Self { problem, orders, blocks: Vec::new(), budget_share, outlooks: Vec::new() };
        let month_of = |group: &Group| problem.month_of(group.periods[0]);
        for groups in groups.chunk_by(|a, b| month_of(a) == month_of(b)) {
            let mut given = model.orders.given(problem.periods[groups[0].periods[0]]);
            if !linked {
                copy_reserved(program, problem, &mut given);
            }
            for group in groups {
                problem.clock.check()?;
                let block = Block::new(program, problem, group, given.clone(), linked);
                if given.steady.is_none() {
                    given.steady = Some(block.steady().map(|(id, var)| (id, var.into())).collect());
                }
                model.blocks.push(block);
            }
        }
        constraints::add_to_horizon(program, &model);
        let outlooks = 0..problem.scenario.outlooks.len();
        let costs = outlooks.map(|outlook| model.cost_in(outlook) / Self::UNIT).collect();
        let blend = constraints::blend(program, problem.scenario, costs);
        model.outlooks = blend.outlooks;
        Ok((model, blend.cost))
    }

    /// What a dollar in each outlook adds to a solved relaxation's cost.
    pub fn outlook_weights(&self, solver: &Solver) -> Vec<f64> {
        let in_tail = |row: Option<Row>| row.map_or(0.0, |row| solver.price(row).abs());
        self.outlooks.iter().map(|&(weight, row)| weight + in_tail(row)).collect()
    }

    /// The present value of what is new in one outlook.
    fn cost_in(&self, outlook: usize) -> Expression {
        let Problem { scenario, pricing, contracts, .. } = self.problem;
        let mut cost = self.orders.ordered(|id| contracts[id].costs[outlook].charged.0);
        cost += self.problem.porting_cost().0;
        for (vendor, porting) in &scenario.constraints.porting_cost {
            if let Some(&ported) = self.orders.gates.get(&Gate::Ported(vendor)) {
                cost.add_mul(porting.0, ported);
            }
        }
        for period in self.periods().filter(|period| period.need.when.outlook == outlook) {
            cost.add_mul(
                period.need.hours * pricing.discount(period.need.when.month),
                period.rent(),
            );
        }
        cost
    }

    pub fn periods(&self) -> impl Iterator<Item = &PeriodModel<'a>> {
        self.blocks.iter().map(|block| &block.period)
    }

    pub fn months(&self) -> impl Iterator<Item = &[Block<'a>]> {
        self.blocks.chunk_by(|a, b| a.period.need.month == b.period.need.month)
    }

    /// The blocks that hold the replicas of the months whose replicas are settled here.
    pub fn settling_blocks(&self) -> impl Iterator<Item = &Block<'a>> {
        self.months().filter(|month| self.settles(month)).map(|month| &month[0])
    }

    /// Annealing chooses the replicas that stay all month, unless the month is whole or has failed.
    fn settles(&self, month: &[Block]) -> bool {
        !self.problem.has_steady_workloads()
            || month.iter().any(|block| block.group.whole || block.group.margin > 0.0)
    }

    pub fn whole_blocks(&self) -> impl Iterator<Item = &Block<'a>> {
        self.blocks.iter().filter(|block| block.group.whole)
    }

    /// The yes-or-no variables.
    pub fn switches(&self) -> Vec<Var> {
        let held_jobs = self.orders.held_jobs.iter().map(|(_, chosen)| chosen);
        self.orders.gates.values().chain(held_jobs).chain(&self.orders.switches).copied().collect()
    }

    /// The periods' yes-or-no variables, where they must be whole.
    pub fn period_switches(&self) -> Vec<Var> {
        let steady = self
            .settling_blocks()
            .flat_map(|block| self.problem.steady_workloads().map(|id| &block.period.switches[id]));
        steady
            .chain(self.whole_blocks().flat_map(|block| &block.period.switches))
            .flatten()
            .copied()
            .collect()
    }

    /// The nodes that jobs take, where they must be whole.
    pub fn job_counts(&self) -> Vec<Var> {
        self.whole_blocks().flat_map(|block| &block.jobs).map(|&(.., var)| var).collect()
    }

    /// Every variable that must be whole.
    pub fn whole(&self) -> Vec<Var> {
        let contracts = self.orders.contracts.iter().map(|&(_, var)| var);
        let steady = self.settling_blocks().flat_map(Block::steady).map(|(_, var)| var);
        let periods = self.whole_blocks().flat_map(|block| block.period.whole());
        [
            self.switches(),
            self.period_switches(),
            self.job_counts(),
            contracts.chain(steady).chain(periods).collect(),
        ]
        .concat()
    }

    /// Reads a solution in which [`Self::whole`] is whole.
    pub fn orders(&self, solver: &Solver) -> Orders<'a> {
        let contracts = self.orders.contracts.iter();
        let steady = self.months().map(|month| {
            let settled = self.settles(month);
            let count =
                |var| solver.count(var).saturating_sub(if settled { 0 } else { OPEN_REPLICAS });
            let replicas = month[0].steady().map(|(choice, var)| (choice, count(var)));
            Steady { replicas: replicas.filter(|&(_, replicas)| replicas > 0).collect(), settled }
        });
        Orders {
            contracts: contracts.map(|&(step, steps)| step as u32 * solver.count(steps)).collect(),
            gates: self
                .orders
                .gates
                .iter()
                .map(|(&gate, &var)| (gate, solver.count(var) > 0))
                .collect(),
            jobs: constraints::job_runs(self, solver),
            steady: steady.collect(),
        }
    }
}

impl<'a> Block<'a> {
    fn new(
        program: &mut Program,
        problem: &'a Problem<'a>,
        group: &Group,
        mut given: Given<'a>,
        linked: bool,
    ) -> Self {
        let need = Need::of(problem, &group.periods).with_margin(problem, group.margin);
        let links = if linked { copy_reserved(program, problem, &mut given) } else { Vec::new() };
        let jobs = constraints::job_vars(program, problem, need.when.month, &mut given);
        let period = PeriodModel::new(program, problem, need, given, None);
        Self { group: group.clone(), period, jobs, links }
    }

    /// The replicas of workloads that do not autoscale.
    pub fn steady(&self) -> impl Iterator<Item = (ChoiceId, Var)> {
        self.period.problem.steady_workloads().flat_map(|id| self.period.replicas_of(id)).copied()
    }
}

/// Gives each offer's new reserved nodes a variable, so that rows need not repeat the sum.
fn copy_reserved(
    program: &mut Program,
    problem: &Problem,
    given: &mut Given,
) -> Vec<(OfferId, Row)> {
    let sums = given.reserved.iter_mut().enumerate().filter(|(_, nodes)| known(nodes).is_none());
    let links = sums.map(|(offer, nodes)| {
        let existing = (*nodes).constant();
        let copy = program.var(problem.most_held(offer)) * 1.0 + existing;
        (offer, program.require(std::mem::replace(nodes, copy.clone()).eq(copy)))
    });
    links.collect()
}
