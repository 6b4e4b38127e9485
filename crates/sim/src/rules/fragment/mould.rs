//! Makes shapes of a cut: fragments, the shell that remains, and a solid core.

use std::sync::Arc;

use flinders_geom::Tessellation;
use flinders_geom::cut::Cut;
use flinders_geom::shell::{self, Depths, Shells};
use flinders_job::{Context, Key, Notes, Result};
use flinders_mesh::{Alpha, Bounds, Mesh, Shape, Shapes};
use glam::DVec3;

use super::materials::{Chosen, MaterialChoice, Palette};
use crate::Input;
use crate::body::{Bodies, Skin, refine};
use crate::scope::Scope;

#[derive(Clone)]
pub struct Thickness {
    pub thickness: Input,
    pub segments: Input,
    pub size_dependence: Input,
    pub exclude_closed: Input,
    /// For the outside, the edge and the back.
    pub materials: [MaterialChoice; 3],
}

impl Thickness {
    pub(super) fn read(&self, scope: &Scope, size: f64) -> Result<Recipe> {
        let thickness = scope.length(&self.thickness, size)?;
        Ok(Recipe {
            thickness,
            segments: scope.whole(&self.segments)?,
            size_dependence: scope.switch(&self.size_dependence)? && thickness > 0.0,
            exclude_closed: scope.switch(&self.exclude_closed)?,
            materials: MaterialChoice::read(&self.materials, scope)?,
        })
    }

    /// Whether it may differ from one fragment to the next.
    pub(super) fn varies(&self) -> bool {
        let own = [&self.thickness, &self.segments, &self.size_dependence, &self.exclude_closed];
        !own.into_iter()
            .chain(self.materials.iter().filter_map(MaterialChoice::input))
            .all(Input::is_constant)
    }
}

/// How a cut is made into shapes, in numbers.
#[derive(Clone, Debug, PartialEq, PartialOrd)]
pub(super) struct Recipe {
    pub thickness: f64,
    pub segments: usize,
    pub size_dependence: bool,
    pub exclude_closed: bool,
    pub materials: [Chosen; 3],
}

impl Recipe {
    /// Rows of a flat wall do not show.
    pub fn looks_like(&self, other: &Self) -> bool {
        *self == Self { segments: self.segments, ..other.clone() }
    }
}

/// A cut, and what all shapes made from it share.
#[derive(Clone)]
pub(super) struct Stock {
    pub cut: Arc<Cut>,
    pub key: Key,
    /// Shapes are refined by it before they are shown.
    pub refinement: Option<Tessellation>,
}

/// Makes shapes of one cut by one recipe.
pub(super) struct Mould {
    stock: Stock,
    pub recipe: Recipe,
    depths: Option<Arc<Depths>>,
    palette: Palette,
    context: Context,
}

impl Mould {
    pub fn new(stock: &Stock, recipe: Recipe, context: &Context, notes: &mut Notes) -> Result<Self> {
        let (cut, thickness) = (&stock.cut, recipe.thickness);
        let make = || Depths::new(cut, thickness, context);
        let depths = (thickness > 0.0)
            .then(|| context.cached(stock.key.and(thickness), Depths::bytes, make))
            .transpose()?;
        if depths.is_some() {
            let own = context.with_own_notes();
            cut.note_repairs(&own);
            notes.extend(&own.notes());
        }
        let palette = Palette::new(&cut.source, &recipe.materials, context, notes)?;
        Ok(Self { stock: stock.clone(), recipe, depths, palette, context: context.clone() })
    }

    fn settings(&self) -> shell::Settings<'_> {
        let Recipe { segments, size_dependence, exclude_closed, .. } = self.recipe;
        shell::Settings { depths: self.depths.as_deref(), segments, size_dependence, exclude_closed }
    }

    /// A body for each fragment.
    pub fn bodies(&self) -> Result<Bodies> {
        let shells = Shells::of_fragments(&self.stock.cut, &self.settings(), &self.context)?;
        self.weigh(shells, Some, Key::default())
    }

    /// A body for each of the `chosen` fragments, with its share of the recipe's thickness.
    pub fn some_bodies(&self, chosen: &[(usize, f64)]) -> Result<Bodies> {
        let shells = Shells::of_some(&self.stock.cut, chosen, &self.settings(), &self.context)?;
        self.weigh(shells, |at| Some(chosen[at].0), Key::default().and(chosen))
    }

    /// The solid that lies the recipe's thickness under the surface. That must not be 0.
    pub fn core(&self) -> Result<Option<Bodies>> {
        let shells = self.depths.as_ref().map(|depths| Shells::core(&self.stock.cut, depths, &self.context));
        shells.map(|shells| self.weigh(shells?, |_| None, Key::default().and("core"))).transpose()
    }

    /// `fragment` says which each shape is, and `key` tells these shapes from the mould's others.
    fn weigh(
        &self,
        mut shells: Shells,
        fragment: impl Fn(usize) -> Option<usize> + Sync + Send,
        key: Key,
    ) -> Result<Bodies> {
        self.palette.paint(&mut shells);
        let (Shells { mesh, offsets, points, masses, .. }, patches) = (shells, &self.stock.cut.patches);
        let middle = Bounds::around(patches.iter().map(|patch| patch.bounds));
        let skin = |at: usize| {
            let Some(patch) = fragment(at).map(|fragment| &patches[fragment]) else {
                return Skin { area: masses[at].area, outward: DVec3::Y };
            };
            // The normals of a closed fragment, or of a ring, cancel out.
            let has_a_front = !patch.closed && patch.area_vector.length() > 1e-3 * patch.area;
            let away =
                Some(masses[at].centre - middle.centre()).filter(|away| away.length() > 1e-6 * middle.size());
            let outward = if has_a_front { patch.area_vector } else { away.unwrap_or(DVec3::Y) };
            Skin { area: patch.area, outward: outward.normalize_or(DVec3::Y) }
        };
        let shapes = Shapes { mesh, offsets, pivots: masses.iter().map(|mass| mass.centre).collect() };
        let mut bodies = Bodies::new(shapes, &points, &masses, skin, self.stock.key.and((&self.recipe, key)));
        if let Some(refinement) = self.stock.refinement {
            bodies.refined = Some((refine(&bodies.shapes, &refinement, &self.context)?, refinement));
        }
        Ok(bodies)
    }

    /// The `chosen` fragments as one shell, as it is shown.
    pub fn shell(&self, chosen: impl Fn(usize) -> bool + Sync + Send, pivot: DVec3) -> Result<Shape> {
        let mut shells = Shells::joined(&self.stock.cut, chosen, &self.settings(), &self.context)?;
        self.palette.paint(&mut shells);
        self.shown(shells.mesh, pivot)
    }

    pub fn shown(&self, mesh: Mesh, pivot: DVec3) -> Result<Shape> {
        let coarse = Shapes::whole(mesh, pivot);
        let Some(refinement) = &self.stock.refinement else { return Ok(coarse) };
        Ok(Shape { set: refine(&coarse.set, refinement, &self.context)?, index: 0 })
    }

    /// Whether the whole shell looks just like the mesh that was cut.
    pub fn looks_like_source(&self) -> bool {
        let Stock { cut, refinement, .. } = &self.stock;
        let is_opaque = cut.source.materials.iter().all(|material| {
            let extensions = material.native.as_ref().map(|native| &native.json["extensions"]);
            material.alpha == Alpha::Opaque
                && extensions.is_none_or(|all| all["KHR_materials_transmission"].is_null())
        });
        self.palette.keeps_outside()
            && refinement.is_none_or(|refinement| refinement.tension == 0.0)
            && (self.depths.is_none() || (is_opaque && cut.hides_its_inside()))
    }
}
