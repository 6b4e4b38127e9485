//! Walks the prims of a composed stage depth first, and adds a joint for each and a mesh for each that has faces.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use flinders_job::{Error, Result};
use flinders_mesh::Mesh;
use glam::DAffine3;
use openusd::sdf::Specifier;
use openusd::usd::Prim;

use super::bindings::MaterialBindings;
use super::error::invalid;
use super::geometry::InheritedPrimvars;
use super::instancer::{Instancer, Prototype};
use super::layers::Assets;
use super::material::Materials;
use super::skel::{SkelBindings, Skels};
use super::surface::{Surface, SurfaceKind};
use super::transform::read_joint;
use super::values::PrimAtTime;
use crate::reading::Reading;
use crate::scene::{Placed, Scene};

/// The types of prims that only hold others.
const GROUPS: [&str; 3] = ["", "Xform", "Scope"];
/// The library finds out whether a prim is active from all its ancestors, which is slow. So from this depth on, groups
/// are not asked; what is in them still is.
const SHALLOW: usize = 32;

/// What a prim gets from its ancestors.
#[derive(Clone, Default)]
pub(super) struct Inherited {
    joint: Option<usize>,
    bindings: MaterialBindings,
    primvars: InheritedPrimvars,
    skel: SkelBindings,
    is_in_prototype: bool,
    depth: usize,
}

/// Instances share a mesh if it is the same prim of their prototype, and they have their material and their
/// inherited primvars from the same prims.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct InstanceKey {
    prototype_path: String,
    sources: Vec<String>,
}

/// The layer and the path of each spec that a prim is composed of. References to one prim have the same.
type PrimStack = Vec<(String, openusd::sdf::Path)>;

pub(super) struct Walk<'a, 'job> {
    reading: &'a mut Reading<'job>,
    codes_per_second: f64,
    materials: Materials<'a>,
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
            codes_per_second,
            materials: Materials::new(assets),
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
        let has_references = at.prim.prim_stack().map_err(invalid)?.len() > 1;
        let is_plain_group = GROUPS.contains(&type_name.as_str()) && !has_references;
        let asks_if_active = !is_plain_group || inherited.depth < SHALLOW;
        // These three are read by way of the meshes that use them.
        if !is_in_scene(&at.prim, asks_if_active)?
            || ["Material", "Shader", "GeomSubset"].contains(&type_name.as_str())
        {
            return Ok(());
        }
        if ["guide", "proxy"].contains(&at.text("purpose")?.as_str()) {
            self.reading.ignored.count(1, "guide or proxy");
            return Ok(());
        }
        // References can multiply a few prims into billions, so such a subtree is counted before it is built.
        if has_references {
            let estimate = self.estimate_faces(at, inherited.depth)?;
            context.limits.check_faces(self.face_count.saturating_add(estimate))?;
        }

        let about_prim = |error: Error| error.about(at.prim.path().as_str());
        let properties = at.property_names()?;
        let joint =
            read_joint(at, inherited.joint, self.codes_per_second, self.reading).map_err(about_prim)?;
        let joint = scene.joints.add(joint);
        let skel = inherited.skel.below(at)?;
        let for_children = Inherited {
            joint: Some(joint),
            bindings: inherited.bindings.below(at, &properties)?,
            primvars: inherited.primvars.below(at, &properties)?,
            skel,
            is_in_prototype: inherited.is_in_prototype,
            depth: inherited.depth + 1,
        };
        if !inherited.is_in_prototype {
            self.skels.meet(at, &type_name, &for_children.skel, joint, scene.placed.len());
        }

        let kind = match type_name.as_str() {
            // Its children are its prototypes, which show only through its instances.
            "PointInstancer" => return self.expand_instancer(at, &for_children, joint, scene),
            "Mesh" => Some(SurfaceKind::Mesh),
            "Cube" => Some(SurfaceKind::Cube),
            "Sphere" => Some(SurfaceKind::Sphere),
            "" | "Xform" | "Scope" | "SkelRoot" => None,
            "Skeleton" | "SkelAnimation" | "BlendShape" if self.reading.options.reads_rig() => None,
            other => {
                self.reading.ignored.count(1, &format!("{other} prim"));
                None
            }
        };
        if let Some(kind) = kind {
            let surface =
                Surface { at, kind, bindings: &for_children.bindings, primvars: &inherited.primvars };
            let key = instance_key(&surface)?;
            let mesh = match key.as_ref().and_then(|key| self.instance_meshes.get(key)) {
                Some(known) => known.clone(),
                None => Arc::new(surface.read(&mut self.materials, self.reading).map_err(about_prim)?),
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
        let instancer = Instancer::read(at, prototypes, self.codes_per_second, self.reading.context)?;
        self.add_faces(instancer.face_count())?;
        instancer.place(joint, scene, self.reading.context)
    }
}

/// Whether a prim is active and defined, and not only an override or a class. Its ancestors are not looked at, since an
/// instancer's prototypes are often kept out of the scene under an override.
fn is_in_scene(prim: &Prim, asks_if_active: bool) -> Result<bool> {
    let is_active = !asks_if_active || prim.is_active().map_err(invalid)?;
    Ok(is_active && prim.specifier().map_err(invalid)? == Some(Specifier::Def))
}

/// Gives `None` for a prim that is not part of an instance.
fn instance_key(surface: &Surface) -> Result<Option<InstanceKey>> {
    let prim = &surface.at.prim;
    let Some(original) = prim.prim_in_prototype().map_err(invalid)? else { return Ok(None) };
    // What lies within the instance is the same for all, so it goes by its path in the prototype.
    let shared_path = |prim: &Prim| -> Result<String> {
        let in_prototype = prim.prim_in_prototype().map_err(invalid)?;
        Ok(in_prototype.as_ref().unwrap_or(prim).path().as_str().to_owned())
    };
    let material = surface.bindings.material_of(prim.path()).map(|path| prim.stage().prim(path.clone()));
    let sources = material.iter().chain(surface.primvars.0.values().map(|owner| &owner.prim));
    Ok(Some(InstanceKey {
        prototype_path: original.path().as_str().to_owned(),
        sources: sources.map(shared_path).collect::<Result<_>>()?,
    }))
}
