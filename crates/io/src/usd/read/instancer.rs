//! Expands a PointInstancer, which places a copy of one of its prototypes at each of its points.

use std::collections::BTreeSet;

use flinders_job::{Context, Result, bail};
use glam::{DAffine3, DVec3};
use openusd::sdf::Value;

use super::error::invalid;
use super::text::ID_OPERATIONS;
use super::values::{Numbers, PrimAtTime};
use crate::scene::{Joint, JointPose, Placed, Scene, TransformKey, VisibilityKey};

/// The attributes by which instances move, appear and vanish.
const ANIMATED: [&str; 5] = ["positions", "orientations", "orientationsf", "scales", "invisibleIds"];

/// A scene that instances copy, at rest.
pub(super) struct Prototype {
    poses: Vec<JointPose>,
    placed: Vec<Placed>,
}

impl Prototype {
    pub fn new(scene: Scene) -> Self {
        Self { poses: scene.joints.pose(None), placed: scene.placed }
    }

    /// An empty mesh counts as one face, since a copy of it takes memory too.
    fn face_count(&self) -> usize {
        self.placed.iter().map(|placed| placed.mesh.face_count().max(1)).sum()
    }
}

/// The instances at one time.
struct Sample {
    seconds: f64,
    positions: Numbers,
    orientations: Numbers,
    scales: Numbers,
    invisible_ids: BTreeSet<i64>,
}

impl Sample {
    fn read(at: &PrimAtTime, codes_per_second: f64) -> Result<Self> {
        let precise = at.numbers("orientationsf")?;
        Ok(Self {
            seconds: at.time / codes_per_second,
            positions: at.numbers("positions")?,
            orientations: if precise.values.is_empty() { at.numbers("orientations")? } else { precise },
            scales: at.numbers("scales")?,
            invisible_ids: ids_of(at.numbers("invisibleIds")?).collect(),
        })
    }

    fn matrix(&self, instance: usize) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(
            self.scales.vector(instance).unwrap_or(DVec3::ONE),
            self.orientations.rotation(instance).unwrap_or_default(),
            self.positions.vector(instance).unwrap_or_default(),
        )
    }
}

fn ids_of(numbers: Numbers) -> impl Iterator<Item = i64> {
    numbers.values.into_iter().map(|id| id as i64)
}

pub(super) struct Instancer {
    prototypes: Vec<Prototype>,
    prototype_of_instance: Vec<u32>,
    /// An instance that has no ID here is known by its index.
    ids: Vec<i64>,
    inactive_ids: BTreeSet<i64>,
    at_rest: Sample,
    /// There are none unless it is animated.
    samples: Vec<Sample>,
}

impl Instancer {
    pub fn read(
        at: &PrimAtTime,
        prototypes: Vec<Prototype>,
        codes_per_second: f64,
        context: &Context,
    ) -> Result<Self> {
        let prototype_of_instance = at.numbers("protoIndices")?.indices();
        let mut codes = Vec::new();
        for name in ANIMATED {
            codes.extend(at.sample_times(name)?);
        }
        codes.sort_by(f64::total_cmp);
        codes.dedup();
        let mut samples = Vec::new();
        if codes.len() > 1 {
            let key_count = codes.len().saturating_mul(prototype_of_instance.len());
            context.limits.check_unpacked(key_count.saturating_mul(2 * size_of::<TransformKey>()))?;
            for code in codes {
                context.check()?;
                samples.push(Sample::read(&at.with_time(code), codes_per_second)?);
            }
        }
        Ok(Self {
            prototypes,
            prototype_of_instance,
            ids: ids_of(at.numbers("ids")?).collect(),
            inactive_ids: inactive_ids(at)?,
            at_rest: Sample::read(at, codes_per_second)?,
            samples,
        })
    }

    /// The faces of all instances, the invisible ones too.
    pub fn face_count(&self) -> usize {
        let counts: Vec<usize> = self.prototypes.iter().map(Prototype::face_count).collect();
        self.prototype_of_instance.iter().filter_map(|&prototype| counts.get(prototype as usize)).sum()
    }

    /// Attaches the visible meshes of every instance to `parent`, by way of a joint of its own if it is animated.
    pub fn place(&self, parent: usize, scene: &mut Scene, context: &Context) -> Result<()> {
        for (instance, &prototype_index) in self.prototype_of_instance.iter().enumerate() {
            context.check_at(instance)?;
            let id = self.ids.get(instance).copied().unwrap_or(instance as i64);
            let is_hidden = self.at_rest.invisible_ids.contains(&id);
            if self.inactive_ids.contains(&id) || (is_hidden && self.samples.is_empty()) {
                continue;
            }
            let Some(prototype) = self.prototypes.get(prototype_index as usize) else {
                bail!("the index of prototype {} is out of range", prototype_index as i32);
            };
            let mut joint = parent;
            let mut matrix = self.at_rest.matrix(instance);
            if !self.samples.is_empty() {
                let name = scene.joints[parent].name.clone();
                let own = Joint {
                    name,
                    parent: Some(parent),
                    rest: matrix,
                    is_hidden,
                    ..self.keys_of(instance, id)
                };
                joint = scene.joints.add(own);
                matrix = DAffine3::IDENTITY;
            }
            for placed in &prototype.placed {
                let pose = prototype.poses[placed.joint];
                if pose.is_visible {
                    let matrix = matrix * pose.to_world * placed.matrix;
                    scene.placed.push(Placed { joint, matrix, mesh: placed.mesh.clone(), deformer: None });
                }
            }
        }
        Ok(())
    }

    /// A joint with only the keys of an instance. It is hidden while the list of positions is too short to have it.
    fn keys_of(&self, instance: usize, id: i64) -> Joint {
        let mut joint = Joint::default();
        for sample in &self.samples {
            let time = sample.seconds;
            let is_visible = instance < sample.positions.row_count() && !sample.invisible_ids.contains(&id);
            joint.transform_keys.push(TransformKey { time, matrix: sample.matrix(instance) });
            if joint.visibility_keys.last().is_none_or(|last| last.is_visible != is_visible) {
                joint.visibility_keys.push(VisibilityKey { time, is_visible });
            }
        }
        joint
    }
}

/// Composes the list operations on the metadata `inactiveIds`, from the weakest layer to the strongest.
fn inactive_ids(at: &PrimAtTime) -> Result<BTreeSet<i64>> {
    let mut ids = Vec::new();
    for (identifier, path) in at.prim.prim_stack().map_err(invalid)?.into_iter().rev() {
        let Some(layer) = at.prim.stage().layer(&identifier) else { continue };
        let field = |name: &str| {
            layer
                .data()
                .try_field(&path, name)
                .map_err(invalid)
                .map(|value| value.map(|own| own.into_owned()))
        };
        match field("inactiveIds")? {
            Some(Value::Int64ListOp(operations)) => ids = operations.compose_over(&ids),
            Some(list) => ids = ids_of(Numbers::of(list).unwrap_or_default()).collect(),
            None => {}
        }
        for operation in ID_OPERATIONS {
            let own = field(&format!("{operation}_inactiveIds"))?.and_then(Numbers::of).unwrap_or_default();
            let own: BTreeSet<i64> = ids_of(own).collect();
            if operation == "delete" { ids.retain(|id| !own.contains(id)) } else { ids.extend(own) }
        }
    }
    Ok(ids.into_iter().collect())
}
