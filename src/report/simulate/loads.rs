//! A workload's latency at each load that was replayed.

use super::{Replayed, times};
use crate::report::labels::percentile_name;
use crate::report::{Axis, Chart, Series, Table, Unit, row};
use crate::serving::Target;
use crate::simulate::requests::{Outcome, Percentiles};
use crate::units::Seconds;

/// Charts stop at this multiple of the target, since an overloaded fleet's latency has no limit.
const CHART_TOP: f64 = 3.0;

impl Replayed<'_> {
    pub(super) fn runs(&self) -> Table {
        let percentile = percentile_name(self.latency.percentile);
        let (ttft, tpot) = (format!("TTFT {percentile}"), format!("TPOT {percentile}"));
        let rows = self.replay.runs.iter().map(|run| {
            let [ttft, tpot] = [run.ttft, run.tpot].map(|times| Some(times?.promised));
            row![run.demand, ttft, tpot, run.on_target, run.meets_target]
        });
        Table::new(self.file("runs"), ["Demand", &ttft, &tpot, "On target", "Met"])
            .rows(rows)
            .csv_only()
    }

    pub(super) fn chart(&self, target: Target) -> Chart {
        let (replay, label) = (self.replay, target.to_string().to_uppercase());
        let limit = self.limit(target).filter(|_| times(&replay.outcome, target).is_some());
        let top = limit.map_or(f64::INFINITY, |limit| limit.0 * CHART_TOP);
        let point = |run: &Outcome, of: fn(Percentiles) -> Seconds| {
            Some((run.demand.0, of(times(run, target)?).0)).filter(|(_, time)| *time <= top)
        };
        let line = |of| replay.runs.iter().filter_map(move |run| point(run, of));
        let ends = [replay.runs.first(), replay.runs.last()].into_iter().flatten();
        let series = [
            Series::line(percentile_name(self.latency.percentile), line(|times| times.promised)),
            Series::line("Median", line(|times| times.p50)),
            Series::dashed("Target", ends.filter_map(|run| Some((run.demand.0, limit?.0)))),
            Series::ring("Planned demand", point(&replay.outcome, |times| times.promised)),
        ];
        Chart::new(
            self.file(&target.to_string()),
            format!("{label} of {} against demand", self.workload.name),
            Axis::fitted("Demand (req/s)", Unit::Rate),
            Axis::linear(label, Unit::Seconds),
            series,
        )
    }
}
