//! Request traces.
