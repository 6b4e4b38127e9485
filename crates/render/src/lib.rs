//! Pictures of meshes and clips, ray traced on the CPU. It knows nothing of nodes or of the simulation.
//!
//! `pipeline` runs the steps. `framing` first finds one camera for all the frames. Then, for each frame:
//!
//! 1. `scene` places the shapes, and builds the bounding volume hierarchies that rays search.
//! 2. `picture` makes the pixels from the rays of `tracer`, which asks `hit` what the surface is like, and `glass` how it
//!    bends a ray. For motion blur, `shutter` has steps 1 and 2 repeated.
//! 3. `labels`, `legend` and `sheet` draw over the picture.
//! 4. `output` encodes it.
//!
//! This crate is internal. The stable interface is the `flinders` crate.

mod appearance;
mod bonds;
mod bvh;
mod camera;
mod cancel;
mod canvas;
mod dust;
mod false_color;
mod framing;
mod glass;
mod hit;
mod labels;
mod legend;
mod output;
mod picture;
mod pipeline;
mod sample;
mod scene;
mod settings;
mod sheet;
mod shutter;
mod subject;
mod texture;
mod tracer;
mod vector;

pub use camera::{Camera, View};
pub use output::check_output;
pub use pipeline::{Destination, Rendered, render};
pub use settings::{ColorBy, Settings, parse_size};
pub use sheet::contact_sheet;
pub use subject::Subject;
