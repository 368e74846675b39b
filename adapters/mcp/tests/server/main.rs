//! Drives the `glass-mcp` binary as a client does. Tests that need their own environment, or a
//! host that dies, are here.

mod client;
mod lifetime;
mod protocol;
mod sandbox;
mod x11;
