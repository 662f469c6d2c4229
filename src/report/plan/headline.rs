//! The decision in one sentence: what to sign, and what to rent.

use itertools::Itertools;

use super::Report;
use crate::plan::{Nodes, Order};
use crate::report::Cell;
use crate::report::labels::counted;
use crate::scenario::Commitment;
use crate::units::Month;

impl Report<'_> {
    pub(super) fn headline(&self) -> String {
        let rent = match self.rented_gpus() {
            (_, 0) => "rent nothing".into(),
            (0, most) => format!("rent up to {} by the hour", counted(most, "GPU")),
            (least, most) if least == most => format!("rent {} by the hour", counted(most, "GPU")),
            (least, most) => {
                format!("rent {} to {} by the hour", Cell::from(least), counted(most, "GPU"))
            }
        };
        let outlook =
            if self.scenario.outlooks.len() > 1 { " in the likeliest outlook" } else { "" };
        format!("{}, and {rent}{outlook}.", self.what_to_sign())
    }

    fn what_to_sign(&self) -> String {
        let all = &self.decision.accounts.orders;
        let orders = self.plan().commitments.iter().zip(all);
        let (today, later): (Vec<_>, Vec<_>) =
            orders.partition(|(_, order)| order.order_month == Month(1));
        let nodes = |orders: &[(&Commitment, &Order)]| -> u64 {
            orders.iter().map(|(_, order)| u64::from(order.nodes)).sum()
        };
        let hardware = |orders: &[(&Commitment, &Order)]| {
            let offers =
                orders.iter().map(|(each, _)| (&self.scenario.offers[each.offer], each.nodes));
            let gpus = offers
                .clone()
                .map(|(offer, nodes)| u64::from(offer.gpus_per_node) * u64::from(nodes));
            let chip = offers.map(|(offer, _)| &offer.accelerator.name).all_equal_value();
            let noun = chip.map_or("GPU".into(), |chip| format!("{chip} GPU"));
            format!("{} ({})", counted(nodes(orders), "node"), counted(gpus.sum::<u64>(), &noun))
        };
        let (bought, reserved): (Vec<_>, Vec<_>) =
            today.into_iter().partition(|(_, order)| order.owned);
        let now = match (bought.is_empty(), reserved.is_empty()) {
            (true, true) if all.is_empty() => return "Sign no new contract".into(),
            (true, true) => {
                return format!("Order nothing now and {} later", counted(nodes(&later), "node"));
            }
            (true, false) => format!("Commit to {}", hardware(&reserved)),
            (false, true) => format!("Buy {}", hardware(&bought)),
            (false, false) => {
                format!("Buy {} and reserve {}", hardware(&bought), hardware(&reserved))
            }
        };
        match nodes(&later) {
            0 => format!("{now} now"),
            more => format!("{now} now, order {} later", counted(more, "more node")),
        }
    }

    /// The fewest and the most, in any period of the likeliest outlook.
    fn rented_gpus(&self) -> (u64, u64) {
        let rented = |held: &Nodes| {
            u64::from(held.on_demand + held.spot)
                * u64::from(self.scenario.offers[held.offer].gpus_per_node)
        };
        let periods = self.likeliest_periods().iter();
        periods
            .map(|period| period.nodes.iter().map(rented).sum())
            .minmax()
            .into_option()
            .unwrap_or_default()
    }
}
