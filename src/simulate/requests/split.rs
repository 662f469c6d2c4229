//! Weighted round-robin between pools.

use crate::units::Rate;

/// Deals requests out evenly in given proportions.
pub(super) struct Split {
    turns: Vec<Turn>,
}

struct Turn {
    pool: usize,
    /// The time between its turns, and that of its next.
    gap: f64,
    due: f64,
}

impl Split {
    /// `loads` has each pool's part, in order.
    pub fn new(loads: impl Iterator<Item = Rate>) -> Self {
        let loaded = loads.enumerate().filter(|(_, load)| load.0 > 0.0);
        let turns = loaded.map(|(pool, load)| Turn { pool, gap: 1.0 / load.0, due: 0.5 / load.0 });
        Self { turns: turns.collect() }
    }

    /// The pool whose turn it is, unless there are none.
    pub fn next(&mut self) -> Option<usize> {
        let turn = self.turns.iter_mut().min_by(|a, b| a.due.total_cmp(&b.due))?;
        turn.due += turn.gap;
        Some(turn.pool)
    }
}
