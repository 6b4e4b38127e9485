//! Makes bodies and shapes of one cut: its fragments, the shell that remains, and a solid core.

use std::sync::Arc;

use flinders_geom::Tessellation;
use flinders_geom::cut::{Cut, Patch};
use flinders_geom::shell::{self, Depths, Shells};
use flinders_job::{Context, Key, Result};
use flinders_mesh::{Bounds, Mesh, Shape, Shapes};
use glam::DVec3;

use super::materials::Palette;
use super::settings::ShellSettings;
use crate::body::{Bodies, Outside, Refined};

/// A cut, with what all the shapes that are made from it share.
#[derive(Clone)]
pub struct KeyedCut {
    pub cut: Arc<Cut>,
    /// Stands for the cut and the refinement in the keys of those shapes.
    pub key: Key,
    /// Shapes are refined by it before they are shown.
    pub refinement: Option<Tessellation>,
}

/// Thickens one cut by one set of settings.
pub struct ShellBuilder {
    source: KeyedCut,
    settings: ShellSettings,
    /// None for sheets.
    depths: Option<Arc<Depths>>,
    palette: Palette,
}

impl ShellBuilder {
    pub fn new(source: &KeyedCut, settings: ShellSettings, context: &Context) -> Result<Self> {
        let mut depths = None;
        if settings.thickness > 0.0 {
            let find_depths = || Depths::new(&source.cut, settings.thickness, context);
            depths = Some(context.cached(
                source.key.with(("depths", settings.thickness)),
                Depths::bytes,
                find_depths,
            )?);
            source.cut.note_repairs(context);
        }
        let palette = Palette::new(&source.cut.source, &settings.materials, context)?;
        Ok(Self { source: source.clone(), settings, depths, palette })
    }

    fn geometry_settings(&self) -> shell::Settings<'_> {
        let ShellSettings { segments, size_dependence, exclude_closed, .. } = self.settings;
        shell::Settings { depths: self.depths.as_deref(), segments, size_dependence, exclude_closed }
    }

    /// A body for each fragment.
    pub(super) fn all_fragments(&self, context: &Context) -> Result<Bodies> {
        let cut = &self.source.cut;
        let shells = Shells::of_fragments(cut, &self.geometry_settings(), context)?;
        self.bodies_of(shells, |index| Some(&cut.patches[index]), self.key().with("all"), context)
    }

    /// A body for each of the `chosen` fragments, which come with their shares of the thickness. It is cached.
    pub fn some_fragments(&self, chosen: &[(usize, f64)], context: &Context) -> Result<Arc<Bodies>> {
        let cut = &self.source.cut;
        let key = self.key().with(("some", chosen));
        context.cached(key, Bodies::bytes, || {
            let shells = Shells::of_some(cut, chosen, &self.geometry_settings(), context)?;
            let patch_of = |index: usize| {
                let (fragment, _) = chosen[index];
                Some(&cut.patches[fragment])
            };
            self.bodies_of(shells, patch_of, key, context)
        })
    }

    /// The solid that lies the thickness under the surface. At a thickness of 0 there is none.
    pub(super) fn core(&self, context: &Context) -> Result<Option<Bodies>> {
        let Some(depths) = &self.depths else { return Ok(None) };
        let shells = Shells::core(&self.source.cut, depths, context)?;
        self.bodies_of(shells, |_| None, self.key().with("core"), context).map(Some)
    }

    /// The `chosen` fragments as one shell, without walls between them, as it is shown.
    pub fn joined(
        &self,
        chosen: impl Fn(usize) -> bool + Sync + Send,
        pivot: DVec3,
        context: &Context,
    ) -> Result<Shape> {
        let mut shells = Shells::joined(&self.source.cut, chosen, &self.geometry_settings(), context)?;
        self.palette.paint(&mut shells);
        self.shown(shells.mesh, pivot, context)
    }

    /// `mesh` as a shape, refined if the cut's shapes are.
    pub(super) fn shown(&self, mesh: Mesh, pivot: DVec3, context: &Context) -> Result<Shape> {
        let coarse = Shapes::whole(mesh, pivot);
        let Some(refinement) = self.source.refinement else { return Ok(coarse) };
        Ok(Shape { set: Refined::new(&coarse.set, refinement, context)?.shapes, index: 0 })
    }

    /// Whether the whole shell looks just like the mesh that was cut.
    pub(super) fn looks_like_source(&self) -> bool {
        let KeyedCut { cut, refinement, .. } = &self.source;
        let keeps_its_shape = refinement.is_none_or(|refinement| refinement.tension == 0.0);
        let hides_its_back =
            || cut.source.materials.iter().all(|material| material.is_opaque()) && cut.hides_its_inside();
        self.palette.keeps_outside() && keeps_its_shape && (self.depths.is_none() || hides_its_back())
    }

    fn key(&self) -> Key {
        self.source.key.with(&self.settings)
    }

    /// Paints and measures `shells`. `patch_of` gives the patch of the surface that each was made from, if any.
    fn bodies_of<'a>(
        &self,
        mut shells: Shells,
        patch_of: impl Fn(usize) -> Option<&'a Patch> + Sync + Send,
        key: Key,
        context: &Context,
    ) -> Result<Bodies> {
        self.palette.paint(&mut shells);
        let Shells { mesh, offsets, points, masses, .. } = shells;
        let source_bounds = Bounds::around(self.source.cut.patches.iter().map(|patch| patch.bounds));
        let outside = |index: usize| match patch_of(index) {
            Some(patch) => {
                Outside { area: patch.area, outward: outward(patch, masses[index].centre, &source_bounds) }
            }
            None => Outside { area: masses[index].area, outward: DVec3::Y },
        };
        let shapes = Shapes { mesh, offsets, pivots: masses.iter().map(|mass| mass.centre).collect() };
        let mut bodies = Bodies::new(shapes, &points, &masses, outside, key, context)?;
        if let Some(refinement) = self.source.refinement {
            bodies.refined = Some(Refined::new(&bodies.shapes, refinement, context)?);
        }
        Ok(bodies)
    }
}

/// The way in which a fragment leaves its source: along its patch's mean normal. The normals of a closed patch or of
/// a ring cancel out, so such a one goes away from the source's middle, or from there, up.
fn outward(patch: &Patch, centre_of_mass: DVec3, source_bounds: &Bounds) -> DVec3 {
    let has_a_front = !patch.closed && patch.area_vector.length() > 1e-3 * patch.area;
    let from_middle = centre_of_mass - source_bounds.centre();
    if has_a_front {
        patch.area_vector.normalize_or(DVec3::Y)
    } else if from_middle.length() > 1e-6 * source_bounds.size() {
        from_middle.normalize_or(DVec3::Y)
    } else {
        DVec3::Y
    }
}
