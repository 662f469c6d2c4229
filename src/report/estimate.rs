//! The answer to `estimate`.
