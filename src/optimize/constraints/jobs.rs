//! Each job is finished within its window, on whole nodes.
//!
//! One that can be interrupted, in each outlook:  Σ nodes × hours ÷ node-hours needed ≥ 1
//! One that cannot takes one option, with the fewest nodes that finish it in the window.

use good_lp::Expression;

use crate::optimize::model::{Given, HorizonModel, OrderModel};
use crate::optimize::problem::Problem;
use crate::optimize::program::{Program, Var};
use crate::optimize::solver::{Solver, TOLERANCE};
use crate::plan::JobRun;
use crate::scenario::JobId;
use crate::serving::JobOption;
use crate::units::{HOURS_PER_MONTH, Month};

pub(super) fn add_held(program: &mut Program, orders: &mut OrderModel) {
    let problem = orders.problem;
    for (id, job) in problem.scenario.jobs.iter().enumerate().filter(|(_, job)| !job.interruptible)
    {
        let months = problem.scenario.horizon.months().filter(|&month| job.runs_in(month)).count();
        let mut taken = Expression::default();
        for option in problem.job_options(id) {
            let at_once = option.node_hours / (HOURS_PER_MONTH * months as f64);
            let multiples = (at_once / f64::from(option.min_nodes) * (1.0 - TOLERANCE)).ceil();
            let chosen = program.var(1.0);
            taken += chosen;
            orders.held_jobs.push((run(id, option, false, multiples as u32), chosen));
        }
        program.require(taken.eq(1.0));
    }
}

/// The variables of the jobs that can be interrupted, for one group of a month's periods.
pub(in crate::optimize) fn job_vars<'a>(
    program: &mut Program,
    problem: &'a Problem<'a>,
    month: Month,
    given: &mut Given,
) -> Vec<(JobId, &'a JobOption, bool, Var)> {
    let mut vars = Vec::new();
    let jobs = problem.scenario.jobs.iter().enumerate();
    for (id, _) in jobs.filter(|(_, job)| job.interruptible && job.runs_in(month)) {
        for (option, spot) in itertools::iproduct!(problem.job_options(id), [false, true]) {
            if let Some(pace) = pace(option, spot) {
                let at_once = (pace * problem.scenario.period_hours().0).recip().ceil();
                let multiples = program.var(at_once);
                given.run_job(option.offer, spot, multiples * f64::from(option.min_nodes));
                vars.push((id, option, spot, multiples));
            }
        }
    }
    vars
}

pub(super) fn add_progress(program: &mut Program, horizon: &HorizonModel) {
    let scenario = horizon.problem.scenario;
    let mut done = vec![vec![Expression::default(); scenario.jobs.len()]; scenario.outlooks.len()];
    for block in &horizon.blocks {
        let need = &block.period.need;
        for &(job, option, spot, multiples) in &block.jobs {
            done[need.when.outlook][job]
                .add_mul(need.hours * pace(option, spot).unwrap_or(0.0), multiples);
        }
    }
    for (done, job) in done.into_iter().flatten().zip(scenario.jobs.iter().cycle()) {
        if job.interruptible {
            program.require(done.geq(1.0));
        }
    }
}

/// The jobs in each period. A group's mean is dealt out in whole multiples, the larger ones to
/// its first periods, and rounded up.
pub(in crate::optimize) fn job_runs(horizon: &HorizonModel, solver: &Solver) -> Vec<Vec<JobRun>> {
    let problem = horizon.problem;
    let held = horizon.orders.held_jobs.iter().filter(|&&(_, chosen)| solver.count(chosen) > 0);
    let held_in = |month| {
        let runs = held.clone().map(|&(run, _)| run);
        runs.filter(|run| problem.scenario.jobs[run.job].runs_in(month)).collect::<Vec<_>>()
    };
    let mut runs: Vec<_> = problem.periods.iter().map(|when| held_in(when.month)).collect();
    for block in &horizon.blocks {
        let periods = &block.group.periods;
        for &(job, option, spot, multiples) in &block.jobs {
            let total =
                ((solver.value(multiples) - TOLERANCE) * periods.len() as f64).ceil() as usize;
            for (place, &period) in periods.iter().enumerate().take(total) {
                let multiples = (total - place).div_ceil(periods.len());
                runs[period].push(run(job, option, spot, multiples as u32));
            }
        }
    }
    runs
}

fn run(job: JobId, option: &JobOption, spot: bool, multiples: u32) -> JobRun {
    JobRun { job, offer: option.offer, spot, nodes: multiples * option.min_nodes }
}

/// The share of a job that an option's least nodes finish in an hour.
fn pace(option: &JobOption, spot: bool) -> Option<f64> {
    let node_hours = if spot { option.spot_node_hours? } else { option.node_hours };
    Some(f64::from(option.min_nodes) / node_hours.0)
}
