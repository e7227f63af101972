//! Part of mashair.
