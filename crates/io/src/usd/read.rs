//! Walks a composed stage, and builds its scene.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use flinders_geom::primitives;
use flinders_job::{Result, bail};
use flinders_mesh::{Material, Mesh, Space, Up};
use glam::{DAffine3, DVec3};
use openusd::usd::Stage;

use super::layers::{Layers, Store};
use super::material::Materials;
use super::values::{Moment, Numbers, RESET, word};
use super::{fault, geometry};
use crate::reading::Reading;
use crate::scene::{Joint, Placed, Scene};

struct Reader<'a, 'b> {
    reading: &'a mut Reading<'b>,
    store: &'a RefCell<Store>,
    materials: Materials,
    /// Those of instances, by their prims in the prototypes and their materials.
    shared: BTreeMap<(String, Option<usize>), Arc<Mesh>>,
    /// The faces that a prim comes to, by the places in the layers that it is composed of.
    sizes: BTreeMap<Vec<(String, openusd::sdf::Path)>, usize>,
    codes_per_second: f64,
    faces: usize,
}

/// What a prim has from those above it.
#[derive(Clone, Default)]
struct Above {
    joint: Option<usize>,
    material: Option<Arc<Material>>,
    depth: usize,
}

impl Reader<'_, '_> {
    fn count(&mut self, faces: usize) -> Result<()> {
        self.faces = self.faces.saturating_add(faces);
        self.reading.context.limits.check_faces(self.faces)
    }

    /// Counts before anything is built, and what references repeat only once. A prim counts as at least a face.
    fn size(&mut self, at: &Moment, depth: usize) -> Result<usize> {
        self.reading.context.limits.check_nesting(depth)?;
        let places = at.prim.prim_stack().map_err(fault)?;
        if let Some(&known) = self.sizes.get(&places) {
            return Ok(known);
        }
        let mut size = at.numbers("faceVertexCounts")?.len().max(1);
        for child in at.prim.children().map_err(fault)? {
            size = size.saturating_add(self.size(&at.of(child), depth + 1)?);
            self.reading.context.limits.check_faces(size)?;
        }
        Ok(*self.sizes.entry(places).or_insert(size))
    }

    fn joint(&self, at: &Moment, parent: Option<usize>) -> Result<Joint> {
        /// Between two samples that are far apart, angles may run through more than half a turn.
        const MOST_BETWEEN: f64 = 240.0;
        let (steps, times) =
            (at.steps()?, |name: &str| at.prim.attribute(name).time_sample_times().map_err(fault));
        let mut sampled = steps
            .iter()
            .map(|step| times(step.trim_start_matches("!invert!")))
            .collect::<Result<Vec<_>>>()?
            .concat();
        sampled.sort_by(f64::total_cmp);
        sampled.dedup();
        let has_angles = steps.iter().any(|step| step.contains("rotate"));
        let between = sampled.windows(2).flat_map(|ends| {
            let parts = if has_angles { (ends[1] - ends[0]).clamp(1.0, MOST_BETWEEN) as usize } else { 1 };
            (0..parts).map(move |part| ends[0] + (ends[1] - ends[0]) * part as f64 / parts as f64)
        });
        let then = |time: f64| Moment { time, ..at.clone() };
        let key = |time: f64| Ok((time / self.codes_per_second, then(time).matrix(&steps)?));
        let switch =
            |time: f64| Ok((time / self.codes_per_second, then(time).word("visibility")? != "invisible"));
        Ok(Joint {
            name: at.prim.path().name().unwrap_or_default().to_owned(),
            parent: parent.filter(|_| !steps.iter().any(|step| step == RESET)),
            rest: at.matrix(&steps)?,
            keys: between
                .chain(sampled.last().copied().filter(|_| sampled.len() > 1))
                .map(key)
                .collect::<Result<_>>()?,
            is_hidden: at.word("visibility")? == "invisible",
            switches: times("visibility")?.into_iter().map(switch).collect::<Result<_>>()?,
            light: None,
        })
    }

    fn mesh(&mut self, at: &Moment, kind: &str, material: Option<Arc<Material>>) -> Result<Mesh> {
        let size =
            |name: &str, usual: f64| Result::Ok(at.numbers(name)?.values.first().copied().unwrap_or(usual));
        let (mut mesh, faces) = match kind {
            "Cube" => (primitives::cuboid(DVec3::splat(size("size", 2.0)?), 1), Vec::new()),
            "Sphere" => (primitives::sphere(size("radius", 1.0)?, 32, 16), Vec::new()),
            _ => geometry::read(at, self.reading)?,
        };
        material.into_iter().for_each(|material| mesh.set_material(material));
        let mut own = vec![None; faces.last().map_or(0, |last| *last as usize + 1)];
        for subset in at.prim.children().map_err(fault)?.into_iter().map(|child| at.of(child)) {
            if subset.kind()? == "GeomSubset"
                && let Some(material) = self.materials.of(&subset, &self.store.borrow(), self.reading)?
            {
                let index = mesh.add_material(material);
                subset.numbers("indices")?.indices().into_iter().for_each(|face| {
                    own.get_mut(face as usize).into_iter().for_each(|own| *own = Some(index))
                });
            }
        }
        if own.iter().any(Option::is_some) {
            mesh.assign_materials(|face| own[faces[face] as usize]);
        }
        Ok(mesh)
    }

    /// Places each prototype of a PointInstancer where its points say.
    fn scatter(&mut self, at: &Moment, above: &Above, joint: usize, scene: &mut Scene) -> Result<()> {
        let mut prototypes = Vec::new();
        for path in at.prim.relationship("prototypes").targets().map_err(fault)? {
            let mut own = Scene::default();
            self.visit(
                &at.of(at.prim.stage().prim(path)),
                &Above { joint: None, ..above.clone() },
                &mut own,
            )?;
            prototypes.push((own.joints.pose(None), own.placed));
        }
        let [chosen, places, turns, scales, ids, hidden] =
            ["protoIndices", "positions", "orientations", "scales", "ids", "invisibleIds"]
                .map(|name| at.numbers(name));
        let (chosen, places, turns, scales, ids, hidden): (Vec<u32>, Numbers, _, _, _, _) =
            (chosen?.indices(), places?, turns?, scales?, ids?, hidden?);
        let faces: Vec<usize> = prototypes
            .iter()
            .map(|own| own.1.iter().map(|placed| placed.mesh.face_count().max(1)).sum())
            .collect();
        self.count(chosen.iter().filter_map(|&own| faces.get(own as usize)).sum())?;
        let hidden: std::collections::BTreeSet<u32> = hidden.indices().into_iter().collect();
        for (instance, &own) in chosen
            .iter()
            .enumerate()
            .filter(|(at, _)| !hidden.contains(&ids.values.get(*at).map_or(*at as u32, |&id| id as u32)))
        {
            let Some((pose, placed)) = prototypes.get(own as usize) else {
                bail!("the index of prototype {} is out of range", own as i32)
            };
            let matrix = DAffine3::from_scale_rotation_translation(
                scales.vector(instance).unwrap_or(DVec3::ONE),
                turns.rotation(instance).unwrap_or_default(),
                places.vector(instance).unwrap_or_default(),
            );
            let shown = placed.iter().filter(|placed| pose[placed.joint].1);
            scene.placed.extend(shown.map(|placed| Placed {
                joint,
                matrix: matrix * pose[placed.joint].0 * placed.matrix,
                mesh: placed.mesh.clone(),
            }));
        }
        Ok(())
    }

    fn visit(&mut self, at: &Moment, above: &Above, scene: &mut Scene) -> Result<()> {
        self.reading.context.limits.check_nesting(above.depth)?;
        let (prim, kind) = (&at.prim, at.kind()?);
        let is_there = || Ok(prim.is_active()? && prim.is_defined()? && !prim.is_abstract()?);
        if !is_there().map_err(|error: Box<dyn std::error::Error + Send + Sync>| fault(error))?
            || ["Material", "Shader", "GeomSubset"].contains(&kind.as_str())
        {
            return Ok(());
        }
        if ["guide", "proxy"].contains(&at.word("purpose")?.as_str()) {
            self.reading.ignored.count(1, "guide or proxy");
            return Ok(());
        }
        if prim.prim_stack().map_err(fault)?.len() > 1 {
            let size = self.size(at, above.depth)?;
            self.reading.context.limits.check_faces(self.faces.saturating_add(size))?;
        }
        let named = |error: flinders_job::Error| error.about(prim.path().as_str());
        let (joint, material) = (
            scene.joints.0.len(),
            self.materials.of(at, &self.store.borrow(), self.reading)?.or(above.material.clone()),
        );
        scene.joints.0.push(self.joint(at, above.joint).map_err(named)?);
        let own = Above { joint: Some(joint), material: material.clone(), depth: above.depth + 1 };
        match kind.as_str() {
            "PointInstancer" => return self.scatter(at, &own, joint, scene),
            "Mesh" | "Cube" | "Sphere" => {
                let original = prim
                    .prim_in_prototype()
                    .map_err(fault)?
                    .map(|original| original.path().as_str().to_owned());
                let key = original
                    .map(|path| (path, above.material.as_ref().map(|material| Arc::as_ptr(material).addr())));
                let mesh = match key.as_ref().and_then(|key| self.shared.get(key)) {
                    Some(known) => known.clone(),
                    None => Arc::new(self.mesh(at, &kind, material).map_err(named)?),
                };
                self.shared.extend(key.map(|key| (key, mesh.clone())));
                self.count(mesh.face_count())?;
                scene.placed.push(Placed { joint, matrix: DAffine3::IDENTITY, mesh });
            }
            "" | "Xform" | "Scope" | "SkelRoot" => {}
            other => self.reading.ignored.count(1, &format!("{other} prim")),
        }
        prim.children()
            .map_err(fault)?
            .into_iter()
            .try_for_each(|child| self.visit(&at.of(child), &own, scene))
    }
}

/// A name that several prims have gets its parent's before it.
fn tell_apart(joints: &mut [Joint]) {
    let parent_name = |joints: &[Joint], at: usize| Some(joints[joints[at].parent?].name.clone());
    let mut counts = BTreeMap::<String, usize>::new();
    // A mesh is often named as the prim that holds it.
    for at in (0..joints.len()).filter(|&at| parent_name(joints, at).as_ref() != Some(&joints[at].name)) {
        *counts.entry(joints[at].name.clone()).or_default() += 1;
    }
    for at in 0..joints.len() {
        if let Some(parent) = parent_name(joints, at).filter(|_| counts[&joints[at].name] > 1) {
            joints[at].name = format!("{parent}/{}", joints[at].name);
        }
    }
}

/// The library and the walk recurse once for each level, so they get a stack for as many as are allowed.
pub(crate) fn read(bytes: &[u8], reading: &mut Reading) -> Result<Scene> {
    let thread =
        std::thread::Builder::new().stack_size(reading.context.limits.nesting.clamp(200, 10_000) << 16);
    std::thread::scope(|scope| {
        let running = thread.spawn_scoped(scope, || read_stage(bytes, reading)).map_err(fault)?;
        running.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn read_stage(bytes: &[u8], reading: &mut Reading) -> Result<Scene> {
    let (layers, root) = Layers::new(bytes, reading)?;
    let store = layers.store.clone();
    let opened = Stage::builder().resolver(layers).open(&root.to_string_lossy());
    let stage = opened.map_err(|error| store.borrow_mut().error.take().unwrap_or_else(|| fault(error)))?;
    let about = |name: &str| stage.stage_metadata(name).map_err(fault);
    let unit = about("metersPerUnit")?
        .and_then(Numbers::of)
        .and_then(|unit| unit.values.first().copied())
        .unwrap_or(0.01);
    let codes_per_second = stage.time_codes_per_second();
    if !(1e-12..1e12).contains(&unit) || !(1e-6..1e9).contains(&codes_per_second) {
        bail!("its metersPerUnit or its timeCodesPerSecond is out of range");
    }
    reading.stated = Some(Space {
        unit,
        up: if about("upAxis")?.and_then(word).as_deref() == Some("Z") { Up::Z } else { Up::Y },
    });
    let time = reading.options.pose.map_or(stage.start_time_code(), |seconds| seconds * codes_per_second);
    let ((materials, shared, sizes, faces), mut scene) = (Default::default(), Scene::default());
    let mut reader = Reader { reading, store: &store, materials, shared, sizes, codes_per_second, faces };
    for name in stage.root_prims().map_err(fault)? {
        let path = openusd::sdf::path(format!("/{name}")).map_err(fault)?;
        reader.visit(&Moment { prim: stage.prim(path), time }, &Above::default(), &mut scene)?;
    }
    tell_apart(&mut scene.joints.0);
    let Store { read, error, .. } = store.take();
    reading.files.extend(read);
    error.map_or(Ok(()), Err)?;
    for error in stage.composition_errors().iter().take(5) {
        reading.context.note("missing_layer", format!("went on without a part of the stage: {error}"));
    }
    Ok(scene)
}
