//! Seeded replays of a planned fleet.

pub mod requests;
pub mod spot;

/// Interpolates between the two nearest values. `None` if there are none.
pub(crate) fn quantile(values: &mut [f64], share: f64) -> Option<f64> {
    let place = share * values.len().checked_sub(1)? as f64;
    let (_, &mut below, higher) = values.select_nth_unstable_by(place as usize, f64::total_cmp);
    let above = higher.iter().copied().reduce(f64::min).unwrap_or(below);
    Some(below + (above - below) * place.fract())
}
