//! The line that shows a search moving on, and Ctrl-C.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::optimize::Progress;
use crate::report::Cell;

/// What shells report for a program that Ctrl-C ended.
const INTERRUPTED: i32 = 130;

/// A spinner on standard error, drawn only on a terminal, and cleared when dropped.
pub(super) struct Spinner(ProgressBar);

impl Spinner {
    pub(super) fn start(stage: &'static str) -> Self {
        let style = ProgressStyle::with_template("{spinner} {elapsed:>3} {wide_msg}");
        let bar = ProgressBar::new_spinner()
            .with_style(style.expect("the template is valid"))
            .with_message(stage)
            .with_finish(ProgressFinish::AndClear);
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(120));
        }
        Self(bar)
    }

    /// The callback for `Options::progress`.
    pub(super) fn follow(&self) -> Arc<dyn Fn(Progress) + Send + Sync> {
        let bar = self.0.clone();
        Arc::new(move |Progress { stage, cost, gap }| {
            let cost = cost.map(|cost| format!(", best so far {}", Cell::from(cost)));
            let gap = gap.map(|gap| format!(", gap {}", Cell::from(gap)));
            bar.set_message(format!(
                "{stage}{}{}",
                cost.unwrap_or_default(),
                gap.unwrap_or_default()
            ));
        })
    }
}

impl Drop for Spinner {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}

/// From now on, the first Ctrl-C sets the flag and the second quits at once.
pub(super) fn catch_interrupts() -> Arc<AtomicBool> {
    let flag = Arc::new(AtomicBool::new(false));
    let seen = flag.clone();
    // Without a handler Ctrl-C still quits, so there is nothing to report if none can be set.
    let _ = ctrlc::set_handler(move || {
        if seen.swap(true, Ordering::SeqCst) {
            std::process::exit(INTERRUPTED);
        }
        super::note("\nstopping with the best plan so far; Ctrl-C again quits at once");
    });
    flag
}
