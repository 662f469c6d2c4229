//! The answer to `sweep`.
