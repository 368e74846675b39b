//! Named sessions.
