//! Map: a rule that gives grey levels over a surface, which Fragment's sensors read as a mask.

use std::sync::Arc;

use flinders_geom::mask::{Decode, Grey, Mask};
use flinders_job::{Result, bail};
use flinders_value::{Random, choice};

use crate::input::Input;
use crate::rule::{Behaviour, Phase, Rule};
use crate::step::{Batch, Scope, Step};
use crate::world::World;

choice! {
    /// Where the grey levels come from.
    pub enum MapType {
        Image = ("image", "Image"),
        Checker = ("checker", "Checker"),
        Noise = ("noise", "Noise"),
        Radial = ("radial", "Radial"),
        Texture = ("texture", "Material texture"),
        Attribute = ("attribute", "Attribute"),
    }
}

/// Its one output is the mask. It holds the settings of every type, because the type can change over time.
#[derive(Clone)]
pub struct Map {
    /// A [`MapType`].
    pub kind: Input,
    pub image: Option<Arc<Grey>>,
    /// The UVs through which the image is mapped.
    pub uv_set: Input,
    /// Decodes a material's texture, since this crate reads no image format.
    pub decode: Arc<Decode>,
    pub attribute: String,
    /// The size of a checker's square, or of a cloud of noise.
    pub size: Input,
    pub seed: Input,
    /// The distance from `centre` at which a radial map is black.
    pub radius: Input,
    /// Without one, it is the middle of the source.
    pub centre: Option<Input>,
}

impl Map {
    fn mask(&self, scope: &Scope) -> Result<Mask> {
        Ok(match scope.choice(&self.kind)? {
            MapType::Image => {
                let Some(image) = &self.image else { bail!("an image map needs a `path`") };
                Mask::Image(image.clone(), scope.whole(&self.uv_set)?)
            }
            MapType::Checker => Mask::Checker(scope.amount(&self.size)?),
            MapType::Noise => {
                let size = scope.amount(&self.size)?;
                let seed = scope.whole(&self.seed)? as u64;
                Mask::Noise(size, Random::new(seed))
            }
            MapType::Radial => {
                let radius = scope.amount(&self.radius)?;
                let centre = scope.optional(&self.centre, Scope::vector)?;
                Mask::Radial(radius, centre)
            }
            MapType::Texture => Mask::Texture(self.decode.clone()),
            MapType::Attribute => Mask::Attribute(self.attribute.clone()),
        })
    }
}

impl From<Map> for Rule {
    fn from(map: Map) -> Self {
        Self::new(map)
    }
}

impl Behaviour for Map {
    fn phase(&self) -> Phase {
        Phase::Actions
    }

    fn tick(&mut self, world: &mut World, step: &Step) -> Result<Vec<Batch>> {
        Ok(vec![Batch::Mask(self.mask(&step.scope(world, None))?)])
    }
}
