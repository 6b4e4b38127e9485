//! A clay figure, 1.8 m tall, with a skeleton and the clip `Walk`. It walks on the spot towards +Z, at 1 m/s.

use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use flinders_geom::smooth_normals;
use flinders_mesh::Mesh;
use flinders_mesh::rig::{
    Bone, Character, ClipInfo, Influence, Joint, JointTrack, Key, PointBinding, Rig, RigClip, Trs,
};
use glam::{DAffine3, DQuat, DVec3, USizeVec3, dvec3};

use crate::field::{Field, Limb, smooth_min};
use crate::paint::plain;

const FIELD: Field = Field {
    distance: signed_distance,
    origin: dvec3(-0.5805, -0.0505, -0.2205),
    cell_size: 0.02,
    size: USizeVec3::new(59, 96, 26),
};

const HIP: DVec3 = dvec3(0.1, 0.92, 0.0);
const KNEE: DVec3 = dvec3(0.1, 0.5, 0.0);
const ANKLE: DVec3 = dvec3(0.1, 0.08, 0.0);
const SHOULDER: DVec3 = dvec3(0.2, 1.41, 0.0);
const ELBOW: DVec3 = dvec3(0.35, 1.19, 0.0);
const WRIST: DVec3 = dvec3(0.46, 0.97, 0.0);

/// A joint, with the flesh that it carries. One that lies off the middle has a twin on the right.
struct Member {
    name: &'static str,
    parent: Option<&'static str>,
    position: DVec3,
    limbs: &'static [Limb],
}

const fn limb(start: DVec3, end: DVec3, radii: [f64; 2], blend: f64) -> Limb {
    Limb { start, end, radii, blend }
}

#[rustfmt::skip]
const MEMBERS: [Member; 8] = [
    Member { name: "hips", parent: None, position: dvec3(0.0, 0.95, 0.0), limbs: &[
        limb(dvec3(0.05, 0.96, -0.01), dvec3(0.03, 1.12, 0.0), [0.11, 0.095], 0.01),
    ] },
    Member { name: "chest", parent: Some("hips"), position: dvec3(0.0, 1.15, 0.0), limbs: &[
        limb(dvec3(0.03, 1.2, 0.0), dvec3(0.08, 1.37, 0.01), [0.095, 0.115], 0.05),
    ] },
    Member { name: "head", parent: Some("chest"), position: dvec3(0.0, 1.52, 0.0), limbs: &[
        limb(dvec3(0.0, 1.5, -0.01), dvec3(0.0, 1.6, 0.0), [0.055, 0.048], 0.04),
        limb(dvec3(0.0, 1.64, 0.035), dvec3(0.0, 1.705, 0.005), [0.068, 0.095], 0.03),
    ] },
    Member { name: "arm", parent: Some("chest"), position: SHOULDER, limbs: &[limb(SHOULDER, ELBOW, [0.062, 0.045], 0.025)] },
    Member { name: "forearm", parent: Some("arm"), position: ELBOW, limbs: &[
        limb(ELBOW, WRIST, [0.048, 0.033], 0.01),
        limb(dvec3(0.475, 0.94, 0.005), dvec3(0.495, 0.89, 0.01), [0.043, 0.036], 0.02),
    ] },
    Member { name: "thigh", parent: Some("hips"), position: HIP, limbs: &[limb(dvec3(0.108, 0.88, 0.0), KNEE, [0.085, 0.058], 0.03)] },
    Member { name: "shin", parent: Some("thigh"), position: KNEE, limbs: &[limb(dvec3(0.1, 0.44, -0.008), ANKLE, [0.061, 0.038], 0.01)] },
    Member { name: "foot", parent: Some("shin"), position: ANKLE, limbs: &[
        limb(dvec3(0.1, 0.046, -0.02), dvec3(0.11, 0.036, 0.15), [0.046, 0.036], 0.02),
    ] },
];

fn signed_distance(point: DVec3) -> f64 {
    let point = point.with_x(point.x.abs());
    let limbs = MEMBERS.iter().flat_map(|member| member.limbs);
    limbs.fold(f64::MAX, |distance, limb| smooth_min(limb.distance(point), distance, limb.blend))
}

/// A member on one side: 1 is the figure's left, −1 its right and 0 the middle.
#[derive(Clone, Copy)]
struct Sided {
    member: &'static Member,
    side: f64,
}

impl Sided {
    fn all() -> Vec<Self> {
        let sides = |member: &Member| if member.position.x == 0.0 { &[0.0][..] } else { &[1.0, -1.0] };
        MEMBERS
            .iter()
            .flat_map(|member| sides(member).iter().map(move |&side| Self { member, side }))
            .collect()
    }

    fn name(self) -> String {
        let suffix = if self.side > 0.0 {
            "_left"
        } else if self.side < 0.0 {
            "_right"
        } else {
            ""
        };
        format!("{}{suffix}", self.member.name)
    }

    fn position(self) -> DVec3 {
        self.member.position * dvec3(self.side, 1.0, 1.0)
    }

    /// Its hold on a point of the skin, which fades with the distance from its flesh.
    fn weight(self, point: DVec3) -> f32 {
        const REACH: f64 = 0.05;
        let x = if self.side == 0.0 { point.x.abs() } else { point.x * self.side };
        let distance =
            self.member.limbs.iter().map(|limb| limb.distance(point.with_x(x))).fold(f64::MAX, f64::min);
        (1.0 - distance.max(0.0) / REACH).max(0.0).powi(2) as f32
    }

    /// Its turn at a `phase` of the walk, from 0 to 1. The left heel strikes at 0.
    fn rotation(self, phase: f64) -> DQuat {
        let own_phase = if self.side < 0.0 { (phase + 0.5).fract() } else { phase };
        let swing = libm::cos(TAU * own_phase);
        let [thigh, shin, foot] = leg_angles(own_phase);
        match self.member.name {
            "chest" => DQuat::from_rotation_y(0.12 * swing) * DQuat::from_rotation_x(0.06),
            "head" => DQuat::from_rotation_y(-0.1 * swing),
            "arm" => DQuat::from_rotation_x(0.4 * swing) * DQuat::from_rotation_z(-0.33 * self.side),
            "forearm" => DQuat::from_rotation_x(0.2 * swing - 0.4),
            "thigh" => DQuat::from_rotation_x(thigh),
            "shin" => DQuat::from_rotation_x(shin),
            "foot" => DQuat::from_rotation_x(foot),
            _ => DQuat::IDENTITY,
        }
    }
}

/// The time of two steps.
const SECONDS: f64 = 1.0;

/// How far the hips sink. They are lowest while both feet are down.
fn hip_drop(phase: f64) -> f64 {
    0.031 + 0.025 * libm::cos(2.0 * TAU * (phase - 0.05))
}

/// The turns of thigh, shin and foot about X, by two-bone inverse kinematics. A planted foot slides back at 1 m/s.
fn leg_angles(phase: f64) -> [f64; 3] {
    const STANCE: f64 = 0.6;
    let stride = STANCE * SECONDS;
    let swing = ((phase - STANCE) / (1.0 - STANCE)).max(0.0);
    let eased = swing * swing * (3.0 - 2.0 * swing);
    let forward = stride / 2.0 - phase * SECONDS + eased * SECONDS;
    let lift = 0.11 * libm::sin(PI * swing);
    let down = HIP.y - hip_drop(phase) - ANKLE.y - lift;
    let half_bend = libm::acos((libm::hypot(forward, down) / (HIP.y - ANKLE.y)).min(1.0));
    let thigh = -libm::atan2(forward, down) - half_bend;
    let shin = 2.0 * half_bend;
    let toes_down = 0.5 * libm::sin(PI * swing) * (1.0 - swing);
    [thigh, shin, toes_down - thigh - shin]
}

fn walk(members: &[Sided], joints: &[Joint]) -> RigClip {
    const KEYS: u32 = 24;
    let track = |joint: usize| {
        let key = |index: u32| {
            let phase = f64::from(index % KEYS) / f64::from(KEYS);
            let drop = if joints[joint].parent.is_none() { hip_drop(phase) } else { 0.0 };
            let translation = joints[joint].rest.translation - drop * DVec3::Y;
            let value = Trs::new(translation, members[joint].rotation(phase), DVec3::ONE);
            Key { time: SECONDS * f64::from(index) / f64::from(KEYS), value }
        };
        JointTrack { joint, keys: (0..=KEYS).map(key).collect() }
    };
    RigClip {
        info: ClipInfo { name: "Walk".to_owned(), seconds: SECONDS },
        joint_tracks: (0..joints.len()).map(track).collect(),
        morph_tracks: Vec::new(),
    }
}

fn character(mesh: &Mesh) -> Character {
    let members = Sided::all();
    let joint_of = |own: &Sided| {
        let is_parent =
            |other: &Sided| Some(other.member.name) == own.member.parent && other.side * own.side >= 0.0;
        let parent = members.iter().position(is_parent);
        let offset = own.position() - parent.map_or(DVec3::ZERO, |parent| members[parent].position());
        Joint { name: own.name(), parent, rest: DAffine3::from_translation(offset) }
    };
    let joints: Vec<Joint> = members.iter().map(joint_of).collect();
    let bone_of =
        |(joint, own): (usize, &Sided)| Bone { joint, offset: DAffine3::from_translation(-own.position()) };
    let binding_of = |&point: &DVec3| {
        let influences = (0..).zip(&members).map(|(bone, own)| Influence { bone, weight: own.weight(point) });
        let mut binding = PointBinding { influences: influences.collect(), deltas: Vec::new() };
        binding.normalise(4);
        binding
    };
    Character {
        bones: members.iter().enumerate().map(bone_of).collect(),
        morphs: Vec::new(),
        clips: vec![walk(&members, &joints)],
        joints,
        positions: mesh.positions.clone(),
        topology: mesh.topology.clone(),
        binding: mesh.positions.iter().map(binding_of).collect(),
    }
}

pub fn walker() -> Mesh {
    let mut mesh = FIELD.surface_net();
    let one_smoothing_group = vec![1; mesh.face_count()];
    mesh.set_attribute(smooth_normals(&mesh, &one_smoothing_group));
    mesh.set_material(Arc::new(plain("clay", 0xb9714b, 0.8)));
    mesh.set_part("Walker");
    mesh.set_own_rig(Rig { character: Arc::new(character(&mesh)), space: DAffine3::IDENTITY, playing: None });
    mesh
}
