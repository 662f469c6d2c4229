//! The line that shows a search moving on.

use std::sync::Arc;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::optimize::Progress;
use crate::report::Cell;

/// A spinner on standard error, drawn only on a terminal, and cleared when dropped.
pub(super) struct Spinner(ProgressBar);

impl Spinner {
    pub(super) fn start(stage: &'static str) -> Self {
        let style = ProgressStyle::with_template("{spinner} {elapsed:>3} {wide_msg}");
        let style = style.expect("the template is valid");
        let bar = ProgressBar::new_spinner().with_style(style).with_message(stage);
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(120));
        }
        Self(bar)
    }

    pub(super) fn clear(&self) {
        self.0.finish_and_clear();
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
        self.clear();
    }
}
