//! The answer to `simulate`.
