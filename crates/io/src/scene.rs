//! A file's scene apart from its format: a tree of joints that may move, and the meshes that hang from them.

use std::sync::Arc;

use flinders_job::Result;
use flinders_mesh::{
    Animation, Footage, Instance, Light, Mesh, Mover, Object, Shape, Shapes, Topology, Viewer,
};
use flinders_value::Timeline;
use glam::DAffine3;

use crate::reading::Reading;

#[derive(Default)]
pub(crate) struct Joint {
    pub name: String,
    /// It comes before this one.
    pub parent: Option<usize>,
    /// From its own axes to its parent's: at rest, and at some times in seconds.
    pub rest: DAffine3,
    pub keys: Vec<(f64, DAffine3)>,
    /// Whether it shows, with all that hangs from it: at rest, and from some times on.
    pub is_hidden: bool,
    pub switches: Vec<(f64, bool)>,
    pub light: Option<Light>,
}

/// A part.
pub(crate) struct Placed {
    pub joint: usize,
    /// From the mesh's axes to the joint's.
    pub matrix: DAffine3,
    pub mesh: Arc<Mesh>,
}

#[derive(Default)]
pub(crate) struct Joints(pub Vec<Joint>);

#[derive(Default)]
pub(crate) struct Scene {
    pub joints: Joints,
    pub placed: Vec<Placed>,
}

impl Joint {
    fn at(&self, time: Option<f64>) -> DAffine3 {
        let Some(time) = time.filter(|_| !self.keys.is_empty()) else { return self.rest };
        let next = self.keys.partition_point(|key| key.0 <= time);
        let (from, to) = (self.keys[next.saturating_sub(1)], self.keys[next.min(self.keys.len() - 1)]);
        let share = (time - from.0) / (to.0 - from.0);
        let [a, b] = [from.1, to.1].map(|matrix| matrix.to_scale_rotation_translation());
        let between = DAffine3::from_scale_rotation_translation(
            a.0.lerp(b.0, share),
            a.1.slerp(b.1, share),
            a.2.lerp(b.2, share),
        );
        if share > 0.0 && between.is_finite() { between } else { from.1 }
    }

    fn shows(&self, time: Option<f64>) -> bool {
        let switch = time
            .and_then(|time| self.switches.iter().rfind(|switch| switch.0 <= time).or(self.switches.first()));
        switch.map_or(!self.is_hidden, |switch| switch.1)
    }
}

impl Joints {
    /// A joint, its parent, and so on up.
    fn line(&self, joint: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(joint), |&joint| self.0[joint].parent)
    }

    /// Each joint's matrix to the world, and whether it shows: at `time`, or else at rest.
    pub fn pose(&self, time: Option<f64>) -> Vec<(DAffine3, bool)> {
        self.0.iter().fold(Vec::with_capacity(self.0.len()), |mut all, joint| {
            let (matrix, shows) = joint.parent.map_or((DAffine3::IDENTITY, true), |parent| all[parent]);
            all.push((matrix * joint.at(time), shows && joint.shows(time)));
            all
        })
    }

    /// The time of the last key, if anything changes.
    pub fn end(&self) -> Option<f64> {
        self.0
            .iter()
            .flat_map(|joint| {
                [joint.keys.last().map(|key| key.0), joint.switches.last().map(|switch| switch.0)]
            })
            .flatten()
            .reduce(f64::max)
    }
}

impl std::fmt::Debug for Joints {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{} joints", self.0.len())
    }
}

impl Animation for Joints {
    fn change(&self, joint: usize, time: f64) -> DAffine3 {
        let matrix =
            |time| self.line(joint).fold(DAffine3::IDENTITY, |below, joint| self.0[joint].at(time) * below);
        matrix(Some(time)) * matrix(None).inverse()
    }
}

impl Scene {
    /// All that shows at rest, as one mesh with a part for each.
    pub fn into_mesh(self, reading: &mut Reading) -> Result<Mesh> {
        let pose = self.joints.pose(None);
        let (shown, hidden): (Vec<&Placed>, Vec<_>) =
            self.placed.iter().partition(|placed| pose[placed.joint].1);
        reading.context.limits.check_faces(shown.iter().map(|placed| placed.mesh.face_count()).sum())?;
        reading.ignored.count(hidden.len(), "hidden object");
        let part = |placed: &&Placed| {
            let mut part = placed.mesh.transformed(&(pose[placed.joint].0 * placed.matrix));
            part.set_part(&self.joints.0[placed.joint].name);
            part
        };
        let mesh = Mesh::merge(
            &shown.iter().filter(|placed| placed.mesh.face_count() > 0).map(part).collect::<Vec<_>>(),
        );
        if !reading.options.objects {
            reading.ignored.count(
                usize::from(self.joints.end().is_some() && reading.options.pose.is_none()),
                "animation",
            );
            reading
                .ignored
                .count(self.joints.0.iter().filter(|joint| joint.light.is_some()).count(), "light");
            return Ok(mesh);
        }
        let joints = Arc::new(self.joints);
        let object = |(at, joint): (usize, &Joint)| {
            let moving = joints
                .line(at)
                .find(|&one| !joints.0[one].keys.is_empty())
                .filter(|&one| pose[one].0.inverse().is_finite());
            Object {
                name: joint.name.clone(),
                rest: pose[at].0,
                mover: moving.map(|one| Mover::new(joints.clone(), one)),
                light: joint.light,
            }
        };
        Ok(Mesh { objects: Arc::new(joints.0.iter().enumerate().map(object).collect()), ..mesh })
    }

    /// Its rigid animation, brought to our space by `inward`.
    pub fn into_footage(
        self,
        inward: DAffine3,
        timeline: Timeline,
        reading: &mut Reading,
    ) -> Result<Puppets> {
        reading
            .context
            .limits
            .check_faces(self.placed.iter().map(|placed| placed.mesh.face_count()).sum())?;
        let mut shapes = Vec::new();
        for placed in self.placed.into_iter().filter(|placed| placed.mesh.face_count() > 0) {
            let mut mesh = Arc::unwrap_or_clone(placed.mesh);
            crate::reading::mend_directions(&mut mesh, reading.context);
            mesh.check_positions()?;
            shapes.push((placed.joint, placed.matrix, Shapes::centred(mesh)));
        }
        Ok(Puppets { joints: self.joints, shapes, inward, timeline })
    }
}

pub(crate) struct Puppets {
    joints: Joints,
    shapes: Vec<(usize, DAffine3, Shape)>,
    inward: DAffine3,
    timeline: Timeline,
}

impl Footage for Puppets {
    fn timeline(&self) -> Option<Timeline> {
        Some(self.timeline)
    }

    fn roll(&self, view: Viewer) -> Result<()> {
        let start = self.joints.pose(Some(self.timeline.seconds(self.timeline.first)));
        self.timeline.frames().try_for_each(|frame| {
            let pose = self.joints.pose(Some(self.timeline.seconds(frame)));
            let shown = self
                .shapes
                .iter()
                .zip(0..)
                .filter(|((joint, ..), _)| pose[*joint].1 && pose[*joint].0.inverse().is_finite());
            let instances = shown.map(|((joint, matrix, shape), id)| {
                Instance::new(
                    shape.clone(),
                    self.inward * pose[*joint].0 * *matrix,
                    id,
                    pose[*joint].0 == start[*joint].0,
                )
            });
            view(frame, &instances.collect::<Vec<_>>())
        })
    }
}

/// The polygons among some faces, each given as a run of corners. Points and lines are left out.
pub(crate) struct Polygons {
    /// The file's number of each face and corner that is kept.
    pub faces: Vec<u32>,
    pub corners: Vec<u32>,
    sizes: Vec<u32>,
}

impl Polygons {
    pub fn new(
        runs: impl Iterator<Item = std::ops::Range<u32>>,
        is_reversed: bool,
        reading: &mut Reading,
    ) -> Self {
        let (mut faces, mut corners, mut sizes) = (Vec::new(), Vec::new(), Vec::new());
        for (run, face) in runs.zip(0..) {
            if run.len() < 3 {
                reading.ignored.count(1, "line or point");
                continue;
            }
            faces.push(face);
            sizes.push(run.len() as u32);
            if is_reversed { corners.extend(run.rev()) } else { corners.extend(run) }
        }
        Self { faces, corners, sizes }
    }

    /// What `of_corner` holds for each corner that is kept, if each is below `limit`.
    pub fn index(
        &self,
        what: &str,
        limit: usize,
        of_corner: impl Fn(usize) -> Option<u32>,
    ) -> Result<Vec<u32>> {
        let checked = |&corner: &u32| match of_corner(corner as usize) {
            Some(index) if (index as usize) < limit => Ok(index),
            Some(index) => flinders_job::bail!(
                "an index of its {what}, {}, is out of range: there are {limit}",
                index as i32
            ),
            None => flinders_job::bail!("it has too few {what} for its faces"),
        };
        self.corners.iter().map(checked).collect()
    }

    pub fn topology(&self, points: Vec<u32>) -> Topology {
        Topology::polygons(self.sizes.iter().copied(), points)
    }
}

/// Fails for UVs and colours that are no numbers.
pub(crate) fn check_finite(mesh: &Mesh) -> Result<()> {
    use flinders_mesh::Meaning::{Color, Uv};
    let has_fault = |attribute: &&flinders_mesh::Attribute| {
        matches!(attribute.meaning, Uv | Color)
            && (0..attribute.values.len()).any(|at| !attribute.values.get(at).is_finite())
    };
    mesh.attributes
        .iter()
        .find(has_fault)
        .map_or(Ok(()), |attribute| flinders_job::bail!("a value of `{}` is NaN or infinite", attribute.name))
}
