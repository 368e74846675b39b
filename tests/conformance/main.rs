//! Drives real apps through the public API, and judges by what the apps themselves report.
//!
//! The suite runs on the backend in `GLASS_BACKEND`. A missing app fails it. On Windows, the
//! programs in `tests/apps/win32` stand in for the Python ones.

#![cfg(any(target_os = "linux", windows))]
#![cfg_attr(windows, allow(dead_code, unused_imports, reason = "some tests are Linux's alone"))]

#[cfg(target_os = "linux")]
mod attach;
#[cfg(target_os = "linux")]
mod browser;
#[cfg(target_os = "linux")]
mod browser_sessions;
#[cfg(target_os = "linux")]
mod browser_site;
#[cfg(target_os = "linux")]
mod browser_web;
#[cfg(target_os = "linux")]
mod callers;
#[cfg(target_os = "linux")]
mod canvas;
#[cfg(target_os = "linux")]
mod elements;
#[cfg(target_os = "linux")]
mod elements_controls;
#[cfg(target_os = "linux")]
mod expectations;
#[cfg(target_os = "linux")]
mod exports;
#[cfg(target_os = "linux")]
mod hangs;
#[cfg(target_os = "linux")]
mod interaction;
mod keyboard;
#[cfg(target_os = "linux")]
mod leftovers;
#[cfg(target_os = "linux")]
mod lifecycle;
#[cfg(target_os = "linux")]
mod lint;
#[cfg(target_os = "linux")]
mod logs;
#[cfg(target_os = "linux")]
mod looks;
mod pixels;
mod pointer;
#[cfg(target_os = "linux")]
mod reports;
#[cfg(target_os = "linux")]
mod resolve;
#[cfg(target_os = "linux")]
#[path = "../surface/snapshot.rs"]
mod snapshot;
mod support;
#[cfg(target_os = "linux")]
mod toolkits;
#[cfg(target_os = "linux")]
mod traces;
#[cfg(target_os = "linux")]
mod verdicts;
#[cfg(target_os = "linux")]
mod wayland;
#[cfg(windows)]
mod win32;
mod windows;
#[cfg(target_os = "linux")]
mod x11;
