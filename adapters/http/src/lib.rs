//! The REST API, dashboard and network guards of glass.
