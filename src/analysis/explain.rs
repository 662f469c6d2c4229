//! Why this fleet and not another.
