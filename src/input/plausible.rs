//! Figures that look as if a GPU's was taken for a node's, or a node's for a GPU's.

use std::ops::RangeInclusive;

use super::Context;
use crate::scenario::{Offer, Payment};
use crate::units::Usd;

/// An hour of a datacentre GPU, in dollars for each kW that it and its part of the node draw. The
/// range holds nearly all public prices of 2026, and leaves out most at eight times or an eighth of them.
const USD_PER_KWH: RangeInclusive<f64> = 0.5..=16.0;

/// A GPU's hour on demand, or else under the first reserved term, and that for each kW.
fn price(offer: &Offer) -> Option<(Usd, f64)> {
    let reserved = offer.terms.iter().find_map(|term| match term.payment {
        Payment::Reserved { price, .. } => Some(price),
        Payment::Owned { .. } => None,
    });
    let per_gpu = offer.on_demand.or(reserved)?.0 / f64::from(offer.gpus_per_node);
    let per_kwh = per_gpu / (offer.accelerator.node_power_per_gpu.0 / 1000.0);
    // With one GPU in a node, there is nothing to confuse.
    (offer.gpus_per_node > 1 && !offer.accelerator.consumer).then_some((Usd(per_gpu), per_kwh))
}

/// Whether its price is far below any published for such a chip.
pub(super) fn is_too_cheap(offer: &Offer) -> bool {
    price(offer).is_some_and(|(_, per_kwh)| per_kwh < *USD_PER_KWH.start())
}

/// Notes the written offers whose price or power is likely to be a slip.
pub(super) fn note(offers: &[Offer], cx: &mut Context) {
    let odd_prices = offers.iter().filter_map(|offer| {
        let (per_gpu, _) = price(offer).filter(|(_, per_kwh)| !USD_PER_KWH.contains(per_kwh))?;
        Some(format!(
            "The offer {:?} costs ${:.2} a GPU-hour, far from the public prices of such a chip. \
             Check its unit and gpus_per_node.",
            offer.name, per_gpu.0
        ))
    });
    let odd_power = offers.iter().filter_map(|offer| {
        let chips = offer.accelerator.power * f64::from(offer.gpus_per_node);
        (offer.node_power < chips * 0.5).then(|| {
            format!(
                "The offer {:?} has a node_power of {}, though its GPUs alone draw {chips}. \
                 Check that it is for a whole node.",
                offer.name, offer.node_power
            )
        })
    });
    // A slip made throughout needs no sentence for each offer.
    odd_prices.take(3).chain(odd_power.take(3)).for_each(|sentence| cx.assume(sentence));
}
