//! The answer to `explain`.
