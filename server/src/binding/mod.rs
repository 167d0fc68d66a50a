//! The binding engine.
