//! Walks the prims of a composed stage depth first, and adds a joint for each and a mesh for each that has faces.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use flinders_geom::primitives;
use flinders_job::{Error, Result};
use flinders_mesh::{Material, Mesh};
use glam::{DAffine3, DVec3};
use openusd::usd::Prim;

use super::error::invalid;
use super::geometry::{Geometry, read_geometry};
use super::instancer::{Instancer, Prototype};
use super::layers::Assets;
use super::material::Materials;
use super::skel::{SkelBindings, Skels};
use super::transform::read_joint;
use super::values::PrimAtTime;
use crate::reading::Reading;
use crate::scene::{Placed, Scene};

/// What a prim gets from its ancestors.
#[derive(Clone, Default)]
pub(super) struct Inherited {
    joint: Option<usize>,
    material: Option<Arc<Material>>,
    skel: SkelBindings,
    is_in_prototype: bool,
    depth: usize,
}

/// Instances share a mesh if it is the same prim of their prototype, and they inherit the same material.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct InstanceKey {
    prototype_path: String,
    material_address: Option<usize>,
}

/// The layer and the path of each spec that a prim is composed of. References to one prim have the same.
type PrimStack = Vec<(String, openusd::sdf::Path)>;

/// The types of prim that have faces.
#[derive(Clone, Copy)]
enum Surface {
    Mesh,
    Cube,
    Sphere,
}

pub(super) struct Walk<'a, 'job> {
    reading: &'a mut Reading<'job>,
    assets: &'a RefCell<Assets>,
    codes_per_second: f64,
    materials: Materials,
    instance_meshes: BTreeMap<InstanceKey, Arc<Mesh>>,
    /// The results of [`Self::estimate_faces`].
    estimates: BTreeMap<PrimStack, usize>,
    /// The faces placed so far.
    face_count: usize,
    pub skels: Skels,
}

impl<'a, 'job> Walk<'a, 'job> {
    pub fn new(reading: &'a mut Reading<'job>, assets: &'a RefCell<Assets>, codes_per_second: f64) -> Self {
        Self {
            reading,
            assets,
            codes_per_second,
            materials: Materials::default(),
            instance_meshes: BTreeMap::new(),
            estimates: BTreeMap::new(),
            face_count: 0,
            skels: Skels::default(),
        }
    }

    /// Adds a prim and its descendants to `scene`.
    pub fn visit(&mut self, at: &PrimAtTime, inherited: &Inherited, scene: &mut Scene) -> Result<()> {
        let context = self.reading.context;
        context.check()?;
        context.limits.check_nesting(inherited.depth)?;
        let type_name = at.type_name()?;
        // These three are read by way of the meshes that use them.
        if !is_in_scene(&at.prim)? || ["Material", "Shader", "GeomSubset"].contains(&type_name.as_str()) {
            return Ok(());
        }
        if ["guide", "proxy"].contains(&at.text("purpose")?.as_str()) {
            self.reading.ignored.count(1, "guide or proxy");
            return Ok(());
        }
        // References can multiply a few prims into billions, so such a subtree is counted before it is built.
        if at.prim.prim_stack().map_err(invalid)?.len() > 1 {
            let estimate = self.estimate_faces(at, inherited.depth)?;
            context.limits.check_faces(self.face_count.saturating_add(estimate))?;
        }

        let about_prim = |error: Error| error.about(at.prim.path().as_str());
        let material = self.bound_material(at)?.or(inherited.material.clone());
        let joint = read_joint(at, inherited.joint, self.codes_per_second, context).map_err(about_prim)?;
        let joint = scene.joints.add(joint);
        let skel = inherited.skel.below(at)?;
        let for_children =
            Inherited { joint: Some(joint), material, skel, depth: inherited.depth + 1, ..*inherited };
        if !inherited.is_in_prototype {
            self.skels.meet(at, &type_name, &for_children.skel, joint, scene.placed.len());
        }

        let surface = match type_name.as_str() {
            // Its children are its prototypes, which show only through its instances.
            "PointInstancer" => return self.expand_instancer(at, &for_children, joint, scene),
            "Mesh" => Some(Surface::Mesh),
            "Cube" => Some(Surface::Cube),
            "Sphere" => Some(Surface::Sphere),
            "" | "Xform" | "Scope" | "SkelRoot" => None,
            "Skeleton" | "SkelAnimation" | "BlendShape" if self.reading.options.reads_rig() => None,
            other => {
                self.reading.ignored.count(1, &format!("{other} prim"));
                None
            }
        };
        if let Some(surface) = surface {
            let key = instance_key(&at.prim, inherited)?;
            let mesh = match key.as_ref().and_then(|key| self.instance_meshes.get(key)) {
                Some(known) => known.clone(),
                None => {
                    Arc::new(self.read_mesh(at, surface, for_children.material.clone()).map_err(about_prim)?)
                }
            };
            if let Some(key) = key {
                self.instance_meshes.insert(key, mesh.clone());
            }
            self.add_faces(mesh.face_count())?;
            scene.placed.push(Placed { joint, matrix: DAffine3::IDENTITY, mesh, deformer: None });
        }
        for child in at.children()? {
            self.visit(&child, &for_children, scene)?;
        }
        Ok(())
    }

    fn add_faces(&mut self, count: usize) -> Result<()> {
        self.face_count = self.face_count.saturating_add(count);
        self.reading.context.limits.check_faces(self.face_count)
    }

    /// The faces of a prim and its descendants, where each prim counts as at least one. It is memoised, so a subtree
    /// that references repeat is walked only once.
    fn estimate_faces(&mut self, at: &PrimAtTime, depth: usize) -> Result<usize> {
        let context = self.reading.context;
        context.check()?;
        context.limits.check_nesting(depth)?;
        let stack = at.prim.prim_stack().map_err(invalid)?;
        if let Some(&known) = self.estimates.get(&stack) {
            return Ok(known);
        }
        let mut faces = at.numbers("faceVertexCounts")?.row_count().max(1);
        for child in at.children()? {
            faces = faces.saturating_add(self.estimate_faces(&child, depth + 1)?);
            context.limits.check_faces(faces)?;
        }
        Ok(*self.estimates.entry(stack).or_insert(faces))
    }

    fn bound_material(&mut self, at: &PrimAtTime) -> Result<Option<Arc<Material>>> {
        self.materials.bound_to(at, &self.assets.borrow(), self.reading)
    }

    /// `material` is for the faces that no subset gives another.
    fn read_mesh(
        &mut self,
        at: &PrimAtTime,
        surface: Surface,
        material: Option<Arc<Material>>,
    ) -> Result<Mesh> {
        const SPHERE_SEGMENTS: usize = 32;
        const SPHERE_RINGS: usize = 16;
        let generated = |mesh| Geometry { mesh, file_faces: Vec::new() };
        let mut geometry = match surface {
            Surface::Mesh => read_geometry(at, self.reading)?,
            Surface::Cube => {
                let size = at.numbers("size")?.first().unwrap_or(2.0);
                generated(primitives::cuboid(DVec3::splat(size), 1))
            }
            Surface::Sphere => {
                let radius = at.numbers("radius")?.first().unwrap_or(1.0);
                generated(primitives::sphere(radius, SPHERE_SEGMENTS, SPHERE_RINGS))
            }
        };
        if let Some(material) = material {
            geometry.mesh.set_material(material);
        }
        self.assign_subset_materials(at, &mut geometry)?;
        Ok(geometry.mesh)
    }

    /// Gives the faces of each GeomSubset below a mesh the material that the subset is bound to.
    fn assign_subset_materials(&mut self, at: &PrimAtTime, geometry: &mut Geometry) -> Result<()> {
        let Geometry { mesh, file_faces } = geometry;
        let file_face_count = file_faces.last().map_or(0, |&last| last as usize + 1);
        let mut material_of_file_face = vec![None; file_face_count];
        for subset in at.children()? {
            self.reading.context.check()?;
            if subset.type_name()? != "GeomSubset" {
                continue;
            }
            let Some(material) = self.bound_material(&subset)? else { continue };
            let material = mesh.add_material(material);
            for face in subset.numbers("indices")?.indices() {
                if let Some(assigned) = material_of_file_face.get_mut(face as usize) {
                    *assigned = Some(material);
                }
            }
        }
        if material_of_file_face.iter().any(Option::is_some) {
            mesh.assign_materials(|face| material_of_file_face[file_faces[face] as usize]);
        }
        Ok(())
    }

    fn expand_instancer(
        &mut self,
        at: &PrimAtTime,
        inherited: &Inherited,
        joint: usize,
        scene: &mut Scene,
    ) -> Result<()> {
        // Each prototype is a scene of its own, in which it is a root.
        let for_prototypes = Inherited { joint: None, is_in_prototype: true, ..inherited.clone() };
        let mut prototypes = Vec::new();
        for root in at.targets("prototypes")? {
            let mut prototype = Scene::default();
            self.visit(&root, &for_prototypes, &mut prototype)?;
            prototypes.push(Prototype::new(prototype));
        }
        let instancer = Instancer::read(at, prototypes)?;
        self.add_faces(instancer.face_count())?;
        instancer.place(joint, scene, self.reading.context)
    }
}

/// Whether a prim is active and defined, and not only an override or a class.
fn is_in_scene(prim: &Prim) -> Result<bool> {
    Ok(prim.is_active().map_err(invalid)?
        && prim.is_defined().map_err(invalid)?
        && !prim.is_abstract().map_err(invalid)?)
}

/// Gives `None` for a prim that is not part of an instance.
fn instance_key(prim: &Prim, inherited: &Inherited) -> Result<Option<InstanceKey>> {
    let Some(original) = prim.prim_in_prototype().map_err(invalid)? else { return Ok(None) };
    Ok(Some(InstanceKey {
        prototype_path: original.path().as_str().to_owned(),
        material_address: inherited.material.as_ref().map(|material| Arc::as_ptr(material).addr()),
    }))
}
