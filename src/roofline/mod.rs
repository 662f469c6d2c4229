//! What one engine step costs on one replica, gate by gate.
