//! The answer to `compare`.
