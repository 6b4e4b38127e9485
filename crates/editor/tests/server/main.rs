//! The server, over real HTTP on loopback.

mod client;
mod cooking;
mod files;
mod guards;
mod spelling;
