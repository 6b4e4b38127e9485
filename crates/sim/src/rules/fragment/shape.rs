//! The parameters that decide the fragments' shapes, and how they are read as the settings of a cut.

use flinders_fracture::Body;
use flinders_fracture::cut::{CutSettings, MaterialRef, ShellSettings, SideMaterials};
use flinders_geom::Tessellation;
use flinders_geom::cut::{self, Pattern};
use flinders_job::Result;
use flinders_value::{Angle, choice};

use crate::Input;
use crate::step::Scope;

/// A core lies at least this share of the source's size under the surface. Any nearer, and it would flicker through
/// the fragments that lie on it.
const LEAST_CORE_DEPTH: f64 = 1e-3;

choice! {
    /// Where a source breaks.
    pub enum CutType {
        Faces = ("faces", "Single Faces"),
        Smooth = ("smooth", "Smooth and Distance"),
        Count = ("count", "Count"),
        Pieces = ("pieces", "Pieces"),
    }
}

choice! {
    /// What shows of a source while it breaks.
    pub enum RemainingType {
        None = ("none", "None"),
        Hollow = ("hollow", "Hollow"),
        Solid = ("solid", "Solid"),
    }
}

choice! {
    /// Whether faces are divided before the cut, or only for showing.
    pub enum TessellateWhen {
        Always = ("always", "Always"),
        Rendering = ("rendering", "Rendering"),
    }
}

pub struct ShapeInputs {
    pub tessellating: Tessellating,
    pub cutting: Cutting,
    pub thickness: Thickness,
    pub remaining: Remaining,
}

/// Where the cracks run.
pub struct Cutting {
    /// A [`CutType`].
    pub kind: Input,
    pub count: Input,
    pub clean_edges: Input,
    pub smoothing_angle: Input,
    pub radius: Input,
    pub visible_edges_only: Input,
}

pub struct Tessellating {
    pub on: Input,
    /// A [`TessellateOn`].
    pub faces: Input,
    /// A [`TessellateMethod`].
    pub method: Input,
    /// From −100 to 100.
    pub tension: Input,
    pub iterations: Input,
    /// What to add to `iterations`, since a wire counts them from 0.
    pub first_iteration: usize,
    /// A [`TessellateWhen`].
    pub when: Input,
}

/// How the fragments are thickened.
pub struct Thickness {
    pub thickness: Input,
    pub segments: Input,
    pub size_dependence: Input,
    pub exclude_closed: Input,
    pub materials: SideMaterials<MaterialChoice>,
}

/// What stays behind.
pub struct Remaining {
    /// A [`RemainingType`].
    pub kind: Input,
    /// Without one, that of the fragments.
    pub thickness: Option<Input>,
    pub segments: Input,
    pub materials: SideMaterials<MaterialChoice>,
}

/// Which material some faces get.
pub enum MaterialChoice {
    /// Counted from 1. With 0, each face keeps the material of the face that it came from.
    Id(Input),
    Name(String),
}

impl ShapeInputs {
    /// Reads them in the scope of a source, whose `body` stands at this `scale`.
    pub(super) fn read(&self, scope: &Scope, body: &Body, scale: f64) -> Result<CutSettings> {
        // The rule's lengths are in the world, and those of a cut in the body's own coordinates.
        let size = body.properties().size * scale;
        let cracks = self.cutting.read(scope, size, scale)?;
        let mut fragments = self.thickness.read(scope, size)?;
        let remaining_thickness = match &self.remaining.thickness {
            Some(thickness) => scope.length(thickness, size)?,
            None => fragments.thickness,
        };
        fragments.thickness /= scale;
        let shell = ShellSettings {
            thickness: remaining_thickness / scale,
            segments: scope.whole(&self.remaining.segments)?,
            size_dependence: false,
            exclude_closed: fragments.exclude_closed,
            materials: read_materials(&self.remaining.materials, scope)?,
        };

        let mut settings = CutSettings {
            cracks,
            tessellation: None,
            refinement: None,
            fragments,
            remaining: None,
            core: None,
        };
        match scope.choice(&self.remaining.kind)? {
            RemainingType::None => {}
            RemainingType::Hollow => settings.remaining = Some(shell),
            RemainingType::Solid => {
                settings.remaining = Some(settings.fragments.clone());
                settings.core = Some(core_settings(shell, body));
            }
        }

        // The fragments of a body that is refined for showing are too, unless this rule divides them itself.
        settings.refinement = body.set.refined.as_ref().map(|refined| refined.tessellation);
        if let Some(tessellation) = self.tessellating.read(scope)? {
            match scope.choice(&self.tessellating.when)? {
                TessellateWhen::Always => {
                    settings.tessellation = Some(tessellation);
                    settings.refinement = None;
                }
                TessellateWhen::Rendering => settings.refinement = Some(tessellation),
            }
        }
        if scope.step.context.draft {
            settings.refinement = None;
        }
        Ok(settings)
    }
}

/// A core is all of the remaining shell's outside material.
fn core_settings(shell: ShellSettings, body: &Body) -> ShellSettings {
    let material = &shell.materials.outside;
    ShellSettings {
        thickness: shell.thickness.max(LEAST_CORE_DEPTH * body.properties().size),
        materials: SideMaterials {
            outside: material.clone(),
            edge: material.clone(),
            back: material.clone(),
        },
        ..shell
    }
}

impl Cutting {
    fn read(&self, scope: &Scope, size: f64, scale: f64) -> Result<cut::Settings> {
        let pattern = match scope.choice(&self.kind)? {
            CutType::Faces => Pattern::Faces,
            CutType::Smooth => Pattern::Smooth {
                angle: Angle { degrees: scope.number(&self.smoothing_angle)? },
                radius: scope.length(&self.radius, size)? / scale,
                clean_edges: scope.switch(&self.clean_edges)?,
            },
            CutType::Count => Pattern::Count {
                count: scope.whole(&self.count)?,
                clean_edges: scope.switch(&self.clean_edges)?,
            },
            CutType::Pieces => Pattern::Pieces,
        };
        Ok(cut::Settings {
            pattern,
            visible_edges_only: scope.switch(&self.visible_edges_only)?,
            random: scope.random,
        })
    }
}

impl Tessellating {
    fn read(&self, scope: &Scope) -> Result<Option<Tessellation>> {
        if !scope.switch(&self.on)? {
            return Ok(None);
        }
        Ok(Some(Tessellation {
            on: scope.choice(&self.faces)?,
            method: scope.choice(&self.method)?,
            tension: scope.number(&self.tension)? / 100.0,
            iterations: scope.whole(&self.iterations)? + self.first_iteration,
        }))
    }
}

impl Thickness {
    /// The thickness is a length in the world, where the source has this `size`.
    pub(super) fn read(&self, scope: &Scope, size: f64) -> Result<ShellSettings> {
        let thickness = scope.length(&self.thickness, size)?;
        Ok(ShellSettings {
            thickness,
            segments: scope.whole(&self.segments)?,
            size_dependence: scope.switch(&self.size_dependence)? && thickness > 0.0,
            exclude_closed: scope.switch(&self.exclude_closed)?,
            materials: read_materials(&self.materials, scope)?,
        })
    }

    /// Whether it may differ from one fragment to the next.
    pub(super) fn varies(&self) -> bool {
        let numbers = [&self.thickness, &self.segments, &self.size_dependence, &self.exclude_closed];
        let SideMaterials { outside, edge, back } = &self.materials;
        !numbers.into_iter().all(Input::is_constant)
            || [outside, edge, back].into_iter().any(MaterialChoice::varies)
    }
}

impl MaterialChoice {
    fn varies(&self) -> bool {
        match self {
            Self::Id(input) => !input.is_constant(),
            Self::Name(_) => false,
        }
    }
}

fn read_materials(
    choices: &SideMaterials<MaterialChoice>,
    scope: &Scope,
) -> Result<SideMaterials<MaterialRef>> {
    choices.try_map(|choice| match choice {
        MaterialChoice::Id(input) => Ok(MaterialRef::Id(scope.whole(input)?)),
        MaterialChoice::Name(name) => Ok(MaterialRef::Name(name.clone())),
    })
}
