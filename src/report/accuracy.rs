//! The answer to `accuracy`.
