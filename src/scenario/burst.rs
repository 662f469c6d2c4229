//! The timing of requests.

use std::sync::Arc;

use super::Size;
use crate::units::{Rate, Seconds};

/// How unevenly requests arrive.
#[derive(Debug, Clone, PartialEq)]
pub enum Burst {
    /// Arrivals are random, and the target must hold through a period's busiest minutes.
    Random {
        /// The rate in those minutes as a multiple of the period's mean, at least 1.
        peak: f64,
        /// The standard deviation of the gap between requests over its mean; 1 is Poisson.
        gap_spread: f64,
    },
    /// Requests arrive as they did in a trace.
    Trace(Arc<Trace>),
}

impl Burst {
    /// Poisson arrivals at a constant rate.
    pub const NONE: Self = Self::Random { peak: 1.0, gap_spread: 1.0 };
    /// In Alibaba's ServeGen data, the median hour's busiest ten minutes run at 1.12 times its mean
    /// for a general model and 1.18 times for DeepSeek-R1.
    pub const USUAL_PEAK: f64 = 1.15;

    /// Gaps that vary more than Poisson's are of two exponential kinds, short and long, which each
    /// take half of the time. This is the share that are short, given the square of `gap_spread`.
    pub(crate) fn short_gaps(square: f64) -> f64 {
        (1.0 + ((square - 1.0) / (square + 1.0)).max(0.0).sqrt()) / 2.0
    }
}

impl Default for Burst {
    fn default() -> Self {
        Self::Random { peak: Self::USUAL_PEAK, gap_spread: 1.0 }
    }
}

/// The busiest stretch of a request trace, an hour at most.
#[derive(Debug, Clone, PartialEq)]
pub struct Trace {
    /// The requests, in order of time.
    pub arrivals: Vec<Arrival>,
    /// The time from the first request until the stretch would repeat.
    pub length: Seconds,
    /// The mean rate of the hour that the stretch is from.
    pub rate: Rate,
}

/// One request of a trace.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Arrival {
    /// When it came.
    pub time: Seconds,
    /// Its length.
    pub size: Size,
    /// The place of its class in the workload.
    pub class: u32,
}

impl Trace {
    /// The trace's requests, repeating without end, at another mean rate.
    ///
    /// At a lower rate the trace is slowed down. At a higher one each minute is sped up and repeated
    /// to fill that minute, so that busy minutes stay as long and as busy as they were.
    pub fn at_rate(&self, rate: Rate) -> impl Iterator<Item = Arrival> + Clone {
        const MINUTE: f64 = 60.0;
        // Rounded, so that the trace's own rate never starts a second repeat of a minute.
        let speed = rate / self.rate;
        let speed =
            if (speed - speed.round()).abs() < 1e-6 * speed { speed.round() } else { speed };
        let stretch = speed.min(1.0);
        let length = self.length.0;
        let minutes = self
            .arrivals
            .chunk_by(|a, b| (a.time.0 / MINUTE).floor() == (b.time.0 / MINUTE).floor());
        let once = minutes.flat_map(move |minute| {
            let start = (minute[0].time.0 / MINUTE).floor() * MINUTE;
            let width = MINUTE.min(length - start);
            (0..speed.ceil() as u64)
                .flat_map(move |repeat| {
                    minute.iter().map(move |arrival| {
                        ((arrival.time.0 - start + repeat as f64 * width) / speed.max(1.0), arrival)
                    })
                })
                .take_while(move |(offset, _)| *offset < width)
                .map(move |(offset, arrival)| (start + offset, arrival))
        });
        (0u64..).flat_map(move |lap| {
            once.clone().map(move |(time, arrival)| Arrival {
                time: Seconds((lap as f64 * length + time) / stretch),
                ..*arrival
            })
        })
    }
}
