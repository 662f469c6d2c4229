//! Replays requests one by one.
