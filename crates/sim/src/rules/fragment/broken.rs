//! The pure part of Fragment: a source's cut, its fragments, and the shapes of what remains. Each is cached.

use std::sync::Arc;

use flinders_geom::Tessellation;
use flinders_geom::cut::{self, Cut, Pattern};
use flinders_job::{Context, Notes, Result};
use flinders_mesh::Shape;
use flinders_value::Angle;

use super::Fragment;
use super::materials::MaterialChoice;
use super::mould::{Mould, Recipe, Stock};
use crate::Input;
use crate::body::{Bodies, Body};
use crate::scope::Scope;

/// Where the cracks run.
#[derive(Clone)]
pub struct Cutting {
    /// Faces, smooth, count or pieces.
    pub kind: Input,
    pub count: Input,
    pub clean_edges: Input,
    pub smoothing_angle: Input,
    pub radius: Input,
    pub visible_edges_only: Input,
}

#[derive(Clone)]
pub struct Tessellating {
    pub on: Input,
    /// Triangles or polygons.
    pub faces: Input,
    /// Edge or face centre.
    pub method: Input,
    /// From −100 to 100.
    pub tension: Input,
    pub iterations: Input,
    /// What to add to `iterations`.
    pub first_iteration: usize,
    /// Always or rendering.
    pub when: Input,
}

/// What stays behind.
#[derive(Clone)]
pub struct Remaining {
    /// None, hollow or solid.
    pub kind: Input,
    /// Without one, that of the fragments.
    pub thickness: Option<Input>,
    pub segments: Input,
    pub materials: [MaterialChoice; 3],
    /// Without one, a source dies with its last fragment unless it has a core.
    pub dies: Option<Input>,
}

impl Cutting {
    fn read(&self, scope: &Scope, size: f64) -> Result<cut::Settings> {
        let pattern = match scope.whole(&self.kind)? {
            0 => Pattern::Faces,
            1 => Pattern::Smooth {
                angle: Angle { degrees: scope.number(&self.smoothing_angle)? },
                radius: scope.length(&self.radius, size)?,
                clean_edges: scope.switch(&self.clean_edges)?,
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

impl Tessellating {
    /// The tessellation before the cut, and the one after it.
    fn read(&self, scope: &Scope) -> Result<[Option<Tessellation>; 2]> {
        let mut found = [None; 2];
        if scope.switch(&self.on)? {
            found[scope.whole(&self.when)?] = Some(Tessellation {
                on_triangles: scope.whole(&self.faces)? == 0,
                to_corners: scope.whole(&self.method)? == 1,
                tension: scope.number(&self.tension)? / 100.0,
                iterations: scope.whole(&self.iterations)? + self.first_iteration,
            });
        }
        Ok(found)
    }
}

/// All that decides the shapes of one source, in numbers.
#[derive(Debug)]
pub(super) struct Order {
    settings: cut::Settings,
    tessellation: Option<Tessellation>,
    refinement: Option<Tessellation>,
    own: Recipe,
    /// Those of the attached fragments and of the core, where they show.
    attached: Option<Recipe>,
    core: Option<Recipe>,
}

impl Order {
    /// Reads it in the source's `scope`. Lengths there are of the source as it is, at this `scale`.
    pub fn read(rule: &Fragment, scope: &Scope, body: &Body, scale: f64) -> Result<Self> {
        let (size, left) = (body.build().size * scale, &rule.remaining);
        let (mut settings, mut own) = (rule.cutting.read(scope, size)?, rule.thickness.read(scope, size)?);
        if let Pattern::Smooth { radius, .. } = &mut settings.pattern {
            *radius /= scale;
        }
        let depth = scope
            .optional(&left.thickness, |scope, input| scope.length(input, size))?
            .unwrap_or(own.thickness);
        own.thickness /= scale;
        let remaining = Recipe {
            thickness: depth / scale,
            segments: scope.whole(&left.segments)?,
            size_dependence: false,
            exclude_closed: own.exclude_closed,
            materials: MaterialChoice::read(&left.materials, scope)?,
        };
        let (attached, core) = match scope.whole(&left.kind)? {
            0 => (None, None),
            1 => (Some(remaining), None),
            _ => {
                // Any nearer, and it would flicker through the fragments that lie on it.
                let thickness = remaining.thickness.max(1e-3 * body.build().size);
                let materials = [0; 3].map(|_| remaining.materials[0].clone());
                (Some(own.clone()), Some(Recipe { thickness, materials, ..remaining }))
            }
        };
        let [tessellation, refinement] = rule.tessellating.read(scope)?;
        let inherited = body.set.refined.as_ref().map(|refined| refined.1).filter(|_| tessellation.is_none());
        let refinement = refinement.or(inherited).filter(|_| !scope.step.context.draft);
        Ok(Self { settings, tessellation, refinement, own, attached, core })
    }

    /// How many fragments it will give at least.
    pub fn least_count(&self) -> usize {
        if let Pattern::Count { count, .. } = self.settings.pattern { count } else { 1 }
    }
}

/// The shapes of a source's attached fragments.
pub(super) struct Attached {
    pub mould: Mould,
    /// All of them before the first birth, unless the source itself serves.
    pub whole: Option<Shape>,
    /// Each as a slab of the shell, unless the fragments themselves serve.
    pub slabs: Option<Arc<Bodies>>,
}

/// All that is fixed about the breaking of one source.
pub(super) struct Broken {
    pub stock: Stock,
    pub recipe: Recipe,
    pub fragments: Arc<Bodies>,
    pub attached: Option<Attached>,
    pub core: Option<Body>,
    pub notes: Notes,
}

impl Broken {
    /// Makes or finds the shapes.
    pub fn of(body: &Body, order: &Order, context: &Context) -> Result<Arc<Self>> {
        let limits = &context.limits;
        let key = body.key().and((order.settings, order.tessellation, order.refinement, limits));
        let cut = || {
            let mesh = body.shape().mesh();
            let mesh = order
                .tessellation
                .map(|tessellation| tessellation.apply(&mesh, context))
                .unwrap_or(Ok(mesh))?;
            let mesh = order.refinement.map(|refinement| refinement.prepare(&mesh)).unwrap_or(mesh);
            Cut::new(&mesh, &order.settings, context)
        };
        let make = || {
            context.report("Cutting", 0, 0);
            let stock =
                Stock { cut: context.cached(key, Cut::bytes, cut)?, key, refinement: order.refinement };
            limits.check_particles(stock.cut.patches.len())?;
            context.check()?;
            context.report("Thickening", 0, 0);
            Self::new(stock, order, body, context)
        };
        context.cached(key.and(order), |broken: &Self| 3 * broken.fragments.bytes(), make)
    }

    fn new(stock: Stock, order: &Order, body: &Body, context: &Context) -> Result<Self> {
        let mut notes = stock.cut.notes.clone();
        let mut mould = |recipe: &Recipe| Mould::new(&stock, recipe.clone(), context, &mut notes);
        let fragments = Arc::new(mould(&order.own)?.bodies()?);
        let attached = order.attached.as_ref().map(&mut mould).transpose()?.map(|mould| {
            let whole = match mould.looks_like_source() {
                true if order.tessellation.or(order.refinement).is_none() => None,
                true => Some(mould.shown(stock.cut.source.clone(), body.pivot())?),
                false => Some(mould.shell(|_| true, body.pivot())?),
            };
            let slabs = (!mould.recipe.looks_like(&order.own)).then(|| mould.bodies()).transpose()?;
            Result::Ok(Attached { mould, whole, slabs: slabs.map(Arc::new) })
        });
        let attached = attached.transpose()?;
        let core = order.core.as_ref().map(|recipe| {
            // A core has no cracks, so it needs none of the faces that were added for them.
            let (settings, key) =
                (cut::Settings { pattern: Pattern::Pieces, ..order.settings }, stock.key.and("core"));
            let cut = context.cached(key, Cut::bytes, || Cut::new(&stock.cut.source, &settings, context))?;
            Mould::new(&Stock { cut, key, ..stock.clone() }, recipe.clone(), context, &mut notes)?.core()
        });
        let core = core.transpose()?.flatten();
        let core = core.map(|core| Body { set: Arc::new(core), index: 0 });
        Ok(Self { stock, recipe: order.own.clone(), fragments, attached, core, notes })
    }

    /// The fragments as they look while they are attached.
    pub fn slabs(&self) -> &Arc<Bodies> {
        self.attached.as_ref().and_then(|attached| attached.slabs.as_ref()).unwrap_or(&self.fragments)
    }
}
