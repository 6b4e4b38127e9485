//! What the nodes and rules do, through graphs. Expected values come from geometry.

mod baking;
mod cutting;
mod files_in;
mod files_out;
mod gltf_in;
mod graphs;
mod job;
mod messy;
mod motion;
mod nodes;
mod pictures;
mod pieces;
mod thickness;
