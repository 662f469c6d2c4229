//! The optimum beside other strategies.
