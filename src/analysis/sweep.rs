//! How the answer moves with an input.
