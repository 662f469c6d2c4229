//! Several chips, each with its best layout.

use itertools::Itertools;

use super::Answer;
use crate::analysis::estimate::Estimate;
use crate::report::{Axis, Bar, Chart, Section, Unit};
use crate::units::Usd;

impl Answer<'_> {
    pub(super) fn ranking(&self) -> Section {
        let (tokens, kind) = self.counted();
        let priced = self
            .rows
            .iter()
            .filter_map(|row| Some((row.estimate, row.estimate.cost_per_million(tokens)?)));
        let priced = priced.collect_vec();
        let bars = priced.iter().map(|(each, cost)| {
            Bar::new(&each.accelerator.name, cost.0).chip(&each.accelerator.name)
        });
        let title = format!("Cost of a million {kind} tokens");
        let chart = Chart::bars("estimate-ranking", &title, Axis::linear("", Unit::Price), bars);
        if self.rows.iter().all(|row| row.point.is_none()) {
            return Section::new("").warnings(["No chip can serve this.".to_owned()]);
        }
        Section::new(format!("{title}, with each chip's best layout"))
            .table(self.serving_table("estimate-ranking"))
            .warnings(self.close_call(&priced))
            .sentence(format!(
                "Latencies are {}. kWh is for the same million tokens. Error is the median measured for \
                 the chip's family and this kind of model and layout. Chips with no price come last, by GPU time.",
                self.statistic(),
            ))
            .chart(chart)
    }

    pub(super) fn unable(&self) -> Section {
        let reasons = self.misses().map(|(estimate, miss)| {
            let chip = &estimate.accelerator.name;
            match miss.gate() {
                Some(_) => format!("{chip}, at best ({}): {miss}", estimate.layout),
                None => format!("{chip}: {miss}"),
            }
        });
        Section::new("Chips that cannot serve").bullets(reasons)
    }

    /// A warning if the cheapest chip wins by less than the predictions can be trusted.
    fn close_call(&self, priced: &[(&Estimate, Usd)]) -> Option<String> {
        let &[(first, least), (second, next), ..] = priced else { return None };
        let errors = [first, second].map(|each| self.question.setup(each).trust().error);
        let error = errors.into_iter().flatten().reduce(|a, b| a.max(b))?;
        let (first, second) = (&first.accelerator.name, &second.accelerator.name);
        (next / least - 1.0 < error.0).then(|| {
            format!(
                "The lead of {first} over {second} is inside the predictions' error of {error}."
            )
        })
    }
}
