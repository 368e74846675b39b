//! Drives real apps through the public API, and judges by what the apps themselves report.
//!
//! The suite runs on the backend in `GLASS_BACKEND`. A missing app fails it.

mod keyboard;
mod support;
