//! The pure part of Fragment: a source's cut, its fragments, and the shapes of what remains. Each is cached.

use std::sync::Arc;

use flinders_geom::cut::{self, Cut, Pattern};
use flinders_geom::shell::{self, Depths, Shells};
use flinders_mesh::{Alpha, Bounds, Shape, Shapes};
use flinders_value::{Angle, Key, Limits, Notes, Result};
use glam::DVec3;

use super::Fragment;
use super::materials::{MaterialChoice, Palette};
use crate::body::{Bodies, Body, Skin};
use crate::input::Scope;
use crate::{Input, Surroundings};

/// Where the cracks run.
#[derive(Clone)]
pub struct Cracks {
    /// Faces, smooth, count or pieces.
    pub kind: Input,
    pub count: Input,
    pub clean_edges: Input,
    pub smoothing_angle: Input,
    pub radius: Input,
    pub visible_edges_only: Input,
}

#[derive(Clone)]
pub struct Thickness {
    pub thickness: Input,
    pub segments: Input,
    pub size_dependence: Input,
    pub exclude_closed: Input,
    /// For the outside, the edge and the back.
    pub materials: [MaterialChoice; 3],
}

/// What stays behind.
#[derive(Clone)]
pub struct Remaining {
    /// None or hollow.
    pub kind: Input,
    /// Without one, that of the fragments.
    pub thickness: Option<Input>,
    pub segments: Input,
    pub materials: [MaterialChoice; 3],
}

impl Cracks {
    fn read(&self, scope: &Scope, size: f64) -> Result<cut::Settings> {
        let pattern = match scope.whole(&self.kind)? {
            0 => Pattern::Faces,
            1 => Pattern::Smooth {
                angle: Angle { degrees: scope.number(&self.smoothing_angle)? },
                radius: scope.length(&self.radius, size)?,
            },
            2 => Pattern::Count {
                count: scope.whole(&self.count)?,
                clean_edges: scope.switch(&self.clean_edges)?,
            },
            _ => Pattern::Pieces,
        };
        Ok(cut::Settings {
            pattern,
            visible_edges_only: scope.switch(&self.visible_edges_only)?,
            random: scope.random,
        })
    }
}

/// How a cut is made into shapes, in numbers.
#[derive(Clone, Debug, PartialEq)]
struct Recipe {
    thickness: f64,
    segments: usize,
    size_dependence: bool,
    exclude_closed: bool,
    materials: [MaterialChoice; 3],
}

impl Recipe {
    /// Rows of a flat wall do not show.
    fn looks_like(&self, other: &Self) -> bool {
        *self == Self { segments: self.segments, ..other.clone() }
    }
}

/// Makes shapes of one cut by one recipe.
pub(super) struct Mould {
    cut: Arc<Cut>,
    recipe: Recipe,
    depths: Option<Arc<Depths>>,
    palette: Palette,
}

impl Mould {
    fn settings(&self) -> shell::Settings<'_> {
        let Recipe { segments, size_dependence, exclude_closed, .. } = self.recipe;
        shell::Settings { depths: self.depths.as_deref(), segments, size_dependence, exclude_closed }
    }

    fn bodies(&self, key: Key, limits: &Limits) -> Result<Bodies> {
        let mut shells = Shells::of_fragments(&self.cut, &self.settings(), limits)?;
        self.palette.paint(&mut shells);
        let Shells { mesh, offsets, points, masses, .. } = shells;
        let middle = Bounds::around(self.cut.patches.iter().map(|patch| patch.bounds));
        let skin = |fragment: usize| {
            let patch = &self.cut.patches[fragment];
            // The normals of a closed fragment, or of a ring, cancel out.
            let has_a_front = !patch.closed && patch.area_vector.length() > 1e-3 * patch.area;
            let away = Some(masses[fragment].centre - middle.centre())
                .filter(|away| away.length() > 1e-6 * middle.size());
            let outward = if has_a_front { patch.area_vector } else { away.unwrap_or(DVec3::Y) };
            Skin { area: patch.area, outward: outward.normalize_or(DVec3::Y) }
        };
        let shapes = Shapes { mesh, offsets, pivots: masses.iter().map(|mass| mass.centre).collect() };
        Ok(Bodies::new(shapes, &points, &masses, skin, key))
    }

    /// The `chosen` fragments as one shell.
    pub fn shell(&self, chosen: impl Fn(usize) -> bool, pivot: DVec3, limits: &Limits) -> Result<Shape> {
        let mut shells = Shells::joined(&self.cut, chosen, &self.settings(), limits)?;
        self.palette.paint(&mut shells);
        Ok(Shapes::whole(shells.mesh, pivot))
    }

    /// Whether the whole shell looks just like the source.
    fn looks_like_source(&self) -> bool {
        let is_opaque = self.cut.source.materials.iter().all(|material| {
            let extensions = material.native.as_ref().map(|native| &native.json["extensions"]);
            material.alpha == Alpha::Opaque
                && extensions.is_none_or(|all| all["KHR_materials_transmission"].is_null())
        });
        self.palette.keeps_outside() && (self.depths.is_none() || (is_opaque && self.cut.hides_its_inside()))
    }
}

/// The shapes of what remains of a source.
pub(super) struct Hollow {
    pub mould: Mould,
    /// The shell before the first birth, unless the source itself serves.
    pub whole: Option<Shape>,
    /// Each fragment as a slab of the shell, unless the fragments themselves serve.
    pub slabs: Option<Arc<Shapes>>,
}

/// All that is fixed about the breaking of one source.
pub(super) struct Broken {
    pub cut: Arc<Cut>,
    pub fragments: Arc<Bodies>,
    pub hollow: Option<Hollow>,
    pub notes: Notes,
}

impl Broken {
    /// Reads what decides the shapes in the source's `scope`, and makes or finds them.
    pub fn of(body: &Body, rule: &Fragment, scope: &Scope) -> Result<Arc<Self>> {
        let Surroundings { limits, cache, progress } = scope.step.surroundings;
        let (size, thick, left) = (body.build().size, &rule.thickness, &rule.remaining);
        let settings = rule.cracks.read(scope, size)?;
        let thickness = scope.length(&thick.thickness, size)?;
        let own = Recipe {
            thickness,
            segments: scope.whole(&thick.segments)?,
            size_dependence: scope.switch(&thick.size_dependence)? && thickness > 0.0,
            exclude_closed: scope.switch(&thick.exclude_closed)?,
            materials: thick.materials.clone(),
        };
        let hollow = Recipe {
            thickness: left
                .thickness
                .as_ref()
                .map_or(Ok(thickness), |thickness| scope.length(thickness, size))?,
            segments: scope.whole(&left.segments)?,
            size_dependence: false,
            exclude_closed: own.exclude_closed,
            materials: left.materials.clone(),
        };
        let hollow = (scope.whole(&left.kind)? == 1).then_some(hollow);
        let cut_key = body.key().and((settings, limits));
        let key = cut_key.and((&own, &hollow));
        cache.get_or(
            key,
            |broken: &Self| 3 * broken.fragments.bytes(),
            || {
                progress.report("Cutting", 0, 0);
                let cut = cache
                    .get_or(cut_key, Cut::bytes, || Cut::new(&body.shape().mesh(), &settings, limits))?;
                limits.check_particles(cut.patches.len())?;
                progress.report("Thickening", 0, 0);
                Self::new(cut, [cut_key, key], own, hollow, body, scope.step.surroundings)
            },
        )
    }

    fn new(
        cut: Arc<Cut>,
        [cut_key, key]: [Key; 2],
        own: Recipe,
        hollow: Option<Recipe>,
        body: &Body,
        surroundings: &Surroundings,
    ) -> Result<Self> {
        let Surroundings { limits, cache, .. } = surroundings;
        let mut notes = cut.notes.clone();
        let left = hollow.as_ref().unwrap_or(&own);
        if own.thickness > 0.0 || left.thickness > 0.0 {
            cut.note_repairs(&mut notes);
        }
        let [own_palette, left_palette] =
            Palette::resolve(&cut.source, [&own.materials, &left.materials], &mut notes);
        let mould = |recipe: Recipe, palette: Palette| {
            let make = || Ok(Depths::new(&cut, recipe.thickness));
            let depths = (recipe.thickness > 0.0)
                .then(|| cache.get_or(cut_key.and(recipe.thickness), Depths::bytes, make))
                .transpose()?;
            Result::Ok(Mould { cut: cut.clone(), recipe, depths, palette })
        };
        let own = mould(own, own_palette)?;
        let fragments = Arc::new(own.bodies(key, limits)?);
        let hollow = hollow.map(|recipe| {
            let mould = mould(recipe, left_palette)?;
            let whole = (!mould.looks_like_source())
                .then(|| mould.shell(|_| true, body.shape().pivot(), limits))
                .transpose()?;
            let slabs =
                (!mould.recipe.looks_like(&own.recipe)).then(|| mould.bodies(key, limits)).transpose()?;
            Result::Ok(Hollow { mould, whole, slabs: slabs.map(|slabs| slabs.shapes) })
        });
        Ok(Self { hollow: hollow.transpose()?, cut, fragments, notes })
    }
}
