//! What the nodes and rules do, through graphs. Expected values come from geometry.

mod animated;
mod baking;
mod cracks;
mod cutting;
mod examples;
mod files_in;
mod files_out;
mod forces;
mod gltf;
mod gltf_in;
mod graphs;
mod invariants;
mod job;
mod lifetimes;
mod messy;
mod motion;
mod nodes;
mod particles;
mod pictures;
mod pieces;
mod rigid;
mod sensors;
mod streams;
mod tessellation;
mod thickness;
mod watch;
