//! Which periods the master problem takes together.

use itertools::Itertools;

use crate::optimize::model::Group;
use crate::optimize::problem::{PeriodId, Problem};

/// Each month's identical periods together, all whole: the MILP itself.
pub(super) fn exact(problem: &Problem) -> Vec<Group> {
    let months = problem.months().into_iter();
    months
        .flat_map(|month| identical(problem, month))
        .map(|periods| Group { periods, whole: true, margin: 0.0 })
        .collect()
}

/// Each month in at most `count` groups of like demand, with its peak apart because a mean hides it.
pub(super) fn coarse(problem: &Problem, count: usize) -> Vec<Group> {
    let by_month = problem.months().into_iter().flat_map(|month| {
        let mut sets = identical(problem, month);
        if sets.len() <= count {
            return sets;
        }
        let peak = sets.pop();
        let work: Vec<_> = sets.iter().map(|set| problem.work(set[0])).collect();
        let cuts = cuts(&work, count - 1).into_iter().tuple_windows();
        cuts.map(|(from, to)| sets[from..to].concat()).chain(peak).collect()
    });
    by_month.map(|periods| Group { periods, whole: false, margin: 0.0 }).collect()
}

/// The group of a period and those identical to it, taken out of a wider one if need be.
pub(super) fn set_apart<'g>(
    problem: &Problem,
    groups: &'g mut Vec<Group>,
    period: PeriodId,
) -> Option<&'g mut Group> {
    let place = groups.iter().position(|group| group.periods.contains(&period))?;
    let (periods, rest): (Vec<_>, Vec<_>) =
        groups[place].periods.iter().partition(|&&other| same(problem, period, other));
    groups[place].periods = periods;
    if !rest.is_empty() {
        groups.insert(place + 1, Group { periods: rest, ..groups[place] });
    }
    groups.get_mut(place)
}

/// A month's periods in sets of the same demand, quietest first.
fn identical(problem: &Problem, month: std::ops::Range<PeriodId>) -> Vec<Vec<PeriodId>> {
    let mut sets = indexmap::IndexMap::<_, Vec<_>>::new();
    for period in month {
        sets.entry(likeness(problem, period)).or_default().push(period);
    }
    let sets = sets.into_values().map(|set| (problem.work(set[0]), set));
    sets.sorted_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, set)| set).collect()
}

fn same(problem: &Problem, a: PeriodId, b: PeriodId) -> bool {
    likeness(problem, a) == likeness(problem, b)
}

/// A job that can be interrupted may run in one of two like periods and not in the other.
fn likeness(problem: &Problem, period: PeriodId) -> (Vec<u64>, Option<PeriodId>) {
    let month = problem.periods[period].month;
    let has_job = problem.scenario.jobs.iter().any(|job| job.interruptible && job.runs_in(month));
    (problem.demand_key(period), has_job.then_some(period))
}

/// Where to cut rising values into runs that each lie close to their mean (k-means). Both ends
/// are included.
fn cuts(values: &[f64], runs: usize) -> Vec<usize> {
    let mut cuts = (0..=runs).map(|run| run * values.len() / runs).collect_vec();
    for _ in 0..8 {
        let mean =
            |(from, to): (usize, usize)| values[from..to].iter().sum::<f64>() / (to - from) as f64;
        let means = cuts.iter().copied().tuple_windows().map(mean);
        let between = means
            .tuple_windows()
            .map(|(low, high)| values.partition_point(|&value| value < (low + high) / 2.0));
        let moved = itertools::chain!([0], between, [values.len()]).collect_vec();
        // Equal values would leave a run empty, though their workloads may differ.
        if !moved.is_sorted_by(|a, b| a < b) {
            break;
        }
        cuts = moved;
    }
    cuts
}
