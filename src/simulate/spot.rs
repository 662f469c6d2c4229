//! Replays the loss of spot nodes.
