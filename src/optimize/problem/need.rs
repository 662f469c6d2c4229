//! What must be served in a group of one month's periods.
//!
//! A group stands at its mean. The relaxed cost of a period is convex in its demand, so that never
//! costs more than the periods themselves, and bounds drawn from it hold.

use itertools::Itertools;

use super::{ChoiceId, PeriodId, Problem};
use crate::scenario::{When, WorkloadId};

/// The demand in a period, or the mean of several.
#[derive(Debug, Clone)]
pub(in crate::optimize) struct Need {
    /// Its first period.
    pub when: When,
    /// The place of its month in [`Problem::months`].
    pub month: usize,
    pub hours: f64,
    pub workloads: Vec<WorkloadNeed>,
    /// Each workload's share of all the work served. Shares must hold under each of these mixes.
    pub mixes: Vec<Vec<f64>>,
}

/// One workload's part, in requests a second.
#[derive(Debug, Clone, Copy, Default)]
pub(in crate::optimize) struct WorkloadNeed {
    pub demand: f64,
    /// The most in any of the periods.
    pub peak_demand: f64,
    /// Demand with its buffer and headroom.
    pub required: f64,
    /// The most required in any of the periods.
    pub busiest: f64,
}

impl WorkloadNeed {
    fn raise_to_peak(&mut self) {
        (self.demand, self.required) = (self.peak_demand, self.busiest);
    }
}

impl Need {
    pub fn of(problem: &Problem, periods: &[PeriodId]) -> Self {
        let Problem { scenario, .. } = *problem;
        let count = periods.len() as f64;
        let mut workloads = vec![WorkloadNeed::default(); scenario.workloads.len()];
        let weights: Vec<_> = (0..workloads.len()).map(|id| weight(problem, id)).collect();
        let work = |rates: &[f64]| rates.iter().zip(&weights).map(|(rate, each)| rate * each).sum();
        // Shares count demand and the model routes what is required. Their ratio differs between
        // workloads and periods, and taking its least keeps the group a relaxation.
        let mut least_ratio = vec![f64::INFINITY; workloads.len()];
        for &period in periods {
            let when = problem.periods[period];
            let required = &problem.required[period];
            let demand: Vec<_> =
                (0..required.len()).map(|id| scenario.demand(id, when).0).collect();
            let (required_work, work): (f64, f64) = (work(required), work(&demand));
            for (id, need) in workloads.iter_mut().enumerate() {
                need.demand += demand[id] / count;
                need.peak_demand = need.peak_demand.max(demand[id]);
                need.required += required[id] / count;
                need.busiest = need.busiest.max(required[id]);
                if required[id] > 0.0 {
                    let scale = if work > 0.0 { required_work / work } else { 0.0 };
                    least_ratio[id] = least_ratio[id].min(demand[id] / required[id] * scale);
                }
            }
        }
        let total: f64 = work(&workloads.iter().map(|need| need.required).collect::<Vec<_>>());
        let mix = workloads.iter().enumerate().map(|(id, need)| {
            if need.required > 0.0 {
                least_ratio[id] * need.required * weights[id] / total
            } else {
                0.0
            }
        });
        Self {
            when: problem.periods[periods[0]],
            month: problem.month_of(periods[0]),
            hours: scenario.period_hours().0 * count,
            mixes: vec![mix.collect()],
            workloads,
        }
    }

    /// The most of each workload in any of the periods, so that a fleet for it serves them all.
    pub fn envelope(problem: &Problem, periods: &[PeriodId]) -> Self {
        let mut need = Self::of(problem, periods);
        need.workloads.iter_mut().for_each(WorkloadNeed::raise_to_peak);
        let mixes = periods.iter().flat_map(|&period| Self::of(problem, &[period]).mixes);
        Self { mixes: mixes.dedup().collect(), ..need }
    }

    /// Gives each workload that does not autoscale its month's peak.
    pub fn with_steady_peaks(mut self, problem: &Problem) -> Self {
        let month = problem.months().swap_remove(self.month).collect_vec();
        let peaks = Self::of(problem, &month).workloads;
        for id in problem.steady_workloads() {
            self.workloads[id] = peaks[id];
            self.workloads[id].raise_to_peak();
        }
        self
    }

    /// Asks for a share more of each workload that autoscales.
    pub fn with_margin(mut self, problem: &Problem, margin: f64) -> Self {
        let needs = self.workloads.iter_mut().zip(&problem.scenario.workloads);
        for (need, _) in needs.filter(|(_, workload)| workload.autoscale) {
            for rate in
                [&mut need.demand, &mut need.peak_demand, &mut need.required, &mut need.busiest]
            {
                *rate *= 1.0 + margin;
            }
        }
        self
    }

    /// More replicas of a choice than any rule can call for.
    pub fn enough_replicas(&self, problem: &Problem, choice: ChoiceId) -> f64 {
        let id = problem.choices[choice].workload;
        let workload = &problem.scenario.workloads[id];
        let busiest = if workload.autoscale {
            self.workloads[id].busiest
        } else {
            problem.peaks[self.month][id].max(self.workloads[id].busiest)
        };
        let busy = busiest * problem.seconds_a_request(choice).flatten().sum::<f64>();
        // In a loose problem one choice stands for those on both sides of a loss.
        let survives = !problem.scenario.constraints.survive.is_empty();
        let sides = if problem.scope.forgets.is_some() && survives { 2.0 } else { 1.0 };
        (sides * busy.ceil() + f64::from(workload.spare_replicas))
            .max(f64::from(workload.min_replicas))
    }
}

impl Problem<'_> {
    /// For each class, the replica-seconds that its share of one request takes on a choice.
    pub fn seconds_a_request(&self, choice: ChoiceId) -> impl Iterator<Item = Option<f64>> {
        let classes = &self.scenario.workloads[self.choices[choice].workload].classes;
        let capacities = self.deployment(choice).capacity.iter();
        classes.iter().zip(capacities).map(|(class, &capacity)| Some(class.share.0 / capacity?.0))
    }

    /// Each class's part of its workload's work.
    pub fn work_by_class(&self, workload: WorkloadId) -> Vec<f64> {
        let total = weight(self, workload);
        class_weights(self, workload).map(|weight| weight / total).collect()
    }

    /// The work required in a period, in GPUs.
    pub fn work(&self, period: PeriodId) -> f64 {
        self.required[period].iter().enumerate().map(|(id, rate)| rate * weight(self, id)).sum()
    }
}

/// What a workload's mean request weighs, in GPU-seconds.
fn weight(problem: &Problem, workload: WorkloadId) -> f64 {
    class_weights(problem, workload).sum::<f64>().max(f64::MIN_POSITIVE)
}

fn class_weights(problem: &Problem, workload: WorkloadId) -> impl Iterator<Item = f64> {
    let classes = problem.scenario.workloads[workload].classes.iter();
    let weights = classes.zip(&problem.menu.workloads[workload].weights);
    // A class that nothing serves has no weight; its demand makes the scenario infeasible.
    weights.map(|(class, &weight)| if weight.is_finite() { class.share.0 * weight } else { 0.0 })
}
