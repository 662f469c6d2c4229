//! What one replica delivers, and at what cost.
