//! Jobs, in their windows and on their nodes.

use super::*;

/// A job of 730 node-hours, on a node of east all through month 2.
fn with_job(interruptible: bool) -> Exhibit {
    let job = format!(
        "jobs: [{{ name: tune, gpu_hours: {{ h100-sxm: 5840 }}, from: 2, interruptible: {interruptible} }}]"
    );
    exhibit("", &job).with(|it| {
        for period in &mut it.plan.periods[2..] {
            period.nodes.push(nodes(EAST, 0, 1));
            period.jobs.push(JobRun { job: 0, offer: EAST, spot: false, nodes: 1 });
        }
    })
}

#[test]
fn a_job_is_finished_in_its_window_on_nodes_of_its_own() {
    let job = with_job(true);
    job.rejects(Requirement::Jobs, |it| it.peak().jobs.clear());
    job.rejects(Requirement::Jobs, |it| {
        it.plan.periods[0] = Period { when: it.plan.periods[0].when, ..it.peak().clone() }
    });
    job.rejects(Requirement::Packing, |it| it.peak().jobs[0].offer = NORTH);
    job.rejects(Requirement::Allowed, |it| {
        it.case.scenario.jobs[0].allowed.regions = Some(vec!["eu".into()])
    });
    let uneven = job.with(|it| {
        it.peak().nodes[2].on_demand = 3;
        it.peak().jobs[0].nodes = 3;
        it.trough().nodes[2].on_demand = 2;
        it.trough().jobs[0].nodes = 2;
    });
    uneven.rejects(Requirement::Hosting, |it| {
        it.case.menu.jobs[0].iter_mut().for_each(|each| each.min_nodes = 2)
    });
}

#[test]
fn a_job_that_cannot_be_interrupted_keeps_its_nodes() {
    let move_north = |it: &mut Exhibit| {
        it.peak().nodes[0].on_demand = 1;
        it.peak().jobs[0].offer = NORTH;
    };
    assert!(with_job(true).with(move_north).broken().is_empty());
    with_job(false).rejects(Requirement::Jobs, move_north);
}
