//! Capacity under a latency target, and the replay that judges it.
