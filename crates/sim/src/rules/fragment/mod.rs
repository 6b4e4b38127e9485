//! Fragment: breaks the shape of a particle into fragments, each carried by a new particle.
//!
//! The geometry is `flinders_fracture::cut`, and what is attached is the source's `Breakable`. This rule joins them:
//!
//! - `shape` reads the rule's values as the settings of a cut.
//! - `trigger` asks the `sensor`s, the `light`s, the helpers (`touch`) and the cracks (`spread`) what is to go.
//! - `birth` makes a particle of each fragment that has split off, and `track` keeps it moving with its source.
//! - `freeze` gives a fragment of a deforming source the shape that it has at its birth.
//! - `actors` shows what remains.

mod actors;
mod birth;
mod freeze;
mod light;
mod rule;
mod sensed;
mod sensor;
mod settings;
mod shape;
mod source;
mod spread;
mod touch;
mod track;
mod trigger;

pub use light::Lighting;
pub use sensor::{Breaking, FromTo};
pub use settings::Fragment;
pub use shape::{
    CutType, Cutting, MaterialChoice, Remaining, RemainingType, ShapeInputs, TessellateWhen, Tessellating,
    Thickness,
};
pub use spread::Spreading;
pub use touch::Helpers;
