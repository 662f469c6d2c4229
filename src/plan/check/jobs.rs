//! Each job runs within its window, on hardware that suits it, until it is finished.

use itertools::Itertools;

use super::{Judge, Verdict, exceeds, require};
use crate::plan::{JobRun, Period};
use crate::units::Hours;

pub(super) fn check_period(judge: &Judge, period: &Period) -> Verdict {
    for run in period.jobs.iter().filter(|run| run.nodes > 0) {
        let (job, offer) = (&judge.scenario.jobs[run.job], &judge.scenario.offers[run.offer]);
        let (name, place) = (&job.name, &offer.name);
        require!(job.runs_in(period.when.month), Jobs, "{name} runs outside its window");
        require!(job.allowed.includes(offer), Allowed, "{name} may not use {place}");
        require!(
            job.interruptible || !run.spot,
            Jobs,
            "{name} cannot be interrupted, so not on spot"
        );
        require!(
            work(judge, run).is_some(),
            Hosting,
            "{name} cannot run on {} nodes of {place}{}",
            run.nodes,
            if run.spot { " on spot" } else { "" }
        );
    }
    Ok(())
}

pub(super) fn check_finished(judge: &Judge) -> Verdict {
    let hours = judge.scenario.period_hours();
    for periods in judge.plan.periods.chunk_by(|a, b| a.when.outlook == b.when.outlook) {
        for (id, job) in judge.scenario.jobs.iter().enumerate() {
            let runs =
                periods.iter().filter(|period| job.runs_in(period.when.month)).map(|period| {
                    period.jobs.iter().filter(|run| run.job == id && run.nodes > 0).collect_vec()
                });
            let done: f64 = (runs.clone().flatten())
                .filter_map(|run| Some(hours * f64::from(run.nodes) / work(judge, run)?))
                .sum();
            require!(
                !exceeds(1.0, done),
                Jobs,
                "{} is {:.2}% done in outlook {}",
                job.name,
                done * 100.0,
                judge.scenario.outlooks[periods[0].when.outlook].name
            );
            require!(
                job.interruptible || runs.dedup().exactly_one().is_ok_and(|runs| runs.len() == 1),
                Jobs,
                "{} does not hold the same nodes of one offer through its window",
                job.name
            );
        }
    }
    Ok(())
}

/// The node-hours that the whole job takes when run this way; `None` if it cannot be.
fn work(judge: &Judge, run: &JobRun) -> Option<Hours> {
    let option = judge.menu.jobs.get(run.job)?.iter().find(|option| option.offer == run.offer)?;
    let hours = if run.spot { option.spot_node_hours? } else { option.node_hours };
    run.nodes.is_multiple_of(option.min_nodes).then_some(hours)
}
