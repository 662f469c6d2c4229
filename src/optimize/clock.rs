//! The backstop that ends a search early: the time limit, or an interrupt.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::Error;

/// Shared by every solve of one search.
pub(super) struct Clock {
    started: Instant,
    limit: Duration,
    interrupt: Arc<AtomicBool>,
    rang: AtomicBool,
}

impl Clock {
    pub fn start(limit: Duration, interrupt: Arc<AtomicBool>) -> Self {
        Self { started: Instant::now(), limit, interrupt, rang: AtomicBool::new(false) }
    }

    /// Whether work must stop. Asking is what makes a result depend on the clock, so a `true`
    /// is remembered.
    pub fn is_up(&self) -> bool {
        let up = self.interrupt.load(Ordering::Relaxed) || self.started.elapsed() >= self.limit;
        if up {
            self.rang.store(true, Ordering::Relaxed);
        }
        up
    }

    pub fn check(&self) -> Result<(), Error> {
        if self.is_up() { Err(Error::TimeLimit) } else { Ok(()) }
    }

    /// Whether work that began at `since` will overrun at its present rate, and must be hurried.
    pub fn is_short(&self, since: Instant, done: usize, total: usize) -> bool {
        // The rest of the time is for checking and writing the plan.
        let needed = since.elapsed().mul_f64((total - done) as f64 / done.max(1) as f64 * 1.25);
        let short = done * 50 > total && done > 8 && needed > self.left();
        self.rang.fetch_or(short, Ordering::Relaxed);
        short
    }

    /// Whether any work was stopped or hurried.
    pub fn rang(&self) -> bool {
        self.rang.load(Ordering::Relaxed)
    }

    pub fn left(&self) -> Duration {
        self.limit.saturating_sub(self.started.elapsed())
    }
}
