//! Looks over all the frames once, to find where the action is and a camera that holds all of it.

use flinders_job::{Result, bail};
use flinders_mesh::{Bounds, Footage, Instance, by_chunks};
use glam::{DVec2, DVec3};
use rayon::prelude::*;

use crate::{Camera, Settings, View};

/// How many frames are looked at.
const LOOKS: usize = 16;
/// How many points of each are looked at, besides those at the extremes of each shape.
const POINTS: usize = 4000;
/// The share of the shapes, on each side, that may leave the picture.
const STRAYS: f64 = 0.02;
/// The camera follows nothing further from the model than this many of its sizes.
const REACH: f64 = 1.2;

pub(crate) struct Action {
    /// Points that the picture must hold.
    points: Vec<DVec3>,
    pub bounds: Bounds,
    /// The height of the ground.
    pub ground: f64,
    /// The instances of the frames looked at, one for each shape, for finding the range of a value.
    pub cast: Vec<Instance>,
}

/// The box of an instance as it stands; and its points that lie furthest along each diagonal and axis, with about
/// `extra` others.
fn outline(instance: &Instance, extra: usize) -> (Bounds, Vec<DVec3>) {
    let directions: [DVec3; 14] = std::array::from_fn(|at| match at {
        0..8 => DVec3::from_array([1, 2, 4].map(|bit| if at & bit == 0 { -1.0 } else { 1.0 })),
        _ => DVec3::AXES[at % 3] * if at < 11 { -1.0 } else { 1.0 },
    });
    let (mesh, faces) = (&instance.shape.set.mesh, instance.shape.faces());
    let corners = mesh.topology.start(faces.start)..mesh.topology.start(faces.end);
    let place =
        |corner: usize| instance.matrix.transform_point3(mesh.corner_position(corners.start + corner));
    let extend = |mut furthest: [DVec3; 14], point: DVec3| {
        let passed =
            furthest.iter_mut().zip(directions).filter(|(best, way)| (point - **best).dot(*way) > 0.0);
        passed.for_each(|(best, _)| *best = point);
        furthest
    };
    let chunks = by_chunks(corners.len(), |range| range.map(place).fold([place(0); 14], extend));
    let furthest = chunks.into_iter().flatten().fold([place(0); 14], extend);
    let others = (0..corners.len()).step_by(1 + corners.len() / extra.max(1)).map(place);
    (Bounds::of(furthest), furthest.into_iter().chain(others).collect())
}

impl Action {
    pub fn of(footage: &dyn Footage) -> Result<Self> {
        let timeline = footage.timeline().unwrap_or_default();
        let step = timeline.frame_count().div_ceil(LOOKS) as u32;
        let (mut looks, mut cast, mut seen) = (Vec::new(), Vec::new(), std::collections::BTreeSet::new());
        let mut home = Bounds::EMPTY;
        footage.roll(&mut |frame, instances| {
            if !instances.is_empty() && (looks.is_empty() || (timeline.last - frame).is_multiple_of(step)) {
                let outlines: Vec<_> =
                    instances.par_iter().map(|one| outline(one, POINTS / instances.len())).collect();
                if looks.is_empty() {
                    home = Bounds::around(outlines.iter().map(|outline| outline.0));
                }
                looks.push(outlines);
            }
            cast.extend(
                instances
                    .iter()
                    .filter(|instance| seen.insert((instance.id, instance.sensor.is_some())))
                    .cloned(),
            );
            Ok(())
        })?;
        let all = || looks.iter().flatten();
        if !all()
            .flat_map(|outline| outline.1.iter().copied())
            .all(|point| point.length() <= flinders_mesh::Mesh::FARTHEST)
        {
            bail!("an object is out of range: a coordinate is infinite, NaN or over 1e18 m");
        }
        // Where nothing shows at first, the first thing that does is only a small part of the model.
        let rest = footage.home()?.unwrap_or(home);
        let allowed = rest.grown(REACH * rest.size());
        let bulk =
            Bounds::around(looks.iter().map(|look| bulk(look.iter().map(|outline| outline.0).collect())))
                .union(home);

        let mut points: Vec<DVec3> = all()
            .flat_map(|outline| outline.1.iter().copied())
            .filter(|&at| home.holds(at) || (bulk.holds(at) && allowed.holds(at)))
            .collect();
        points.dedup();
        // What falls further than the camera follows has no floor under it.
        let lowest = Bounds::around(all().map(|outline| outline.0)).min.y;
        let ground = if lowest >= allowed.min.y { lowest } else { rest.min.y };
        Ok(Self { bounds: Bounds::of(points.iter().copied()), points, ground, cast })
    }

    pub fn is_empty(&self) -> bool {
        self.points.is_empty()
    }

    /// Never 0.
    pub fn size(&self) -> f64 {
        Some(self.bounds.size()).filter(|size| *size > 1e-12 * self.bounds.reach().max(1e-18)).unwrap_or(1.0)
    }

    pub fn camera(&self, settings: &Settings, aspect: f64) -> Result<Camera> {
        let (look_at, fov) = (settings.look_at.unwrap_or(self.bounds.centre()), settings.fov);
        let back = match settings.view {
            View::At(position) if position == look_at => {
                bail!("the camera stands on the point that it looks at")
            }
            View::At(position) => return Ok(Camera { position, look_at, fov }),
            View::From(back) => back,
        };
        let mut camera = Camera { position: look_at + back * self.size(), look_at, fov };
        let half = camera.half_extent(aspect) * 0.9;
        if settings.look_at.is_none() && !settings.turntable && !self.is_empty() {
            camera = self.centred(camera, half);
        }
        let turns = if settings.turntable { 24 } else { 1 };
        let distances =
            (0..turns).map(|turn| self.distance(&camera.turned(f64::from(turn) / f64::from(turns)), half));
        Ok(Camera { position: camera.look_at + back * distances.fold(0.1 * self.size(), f64::max), ..camera })
    }

    fn seen_by(&self, camera: &Camera) -> impl Iterator<Item = DVec3> {
        let (to_camera, target) = (camera.axes().transpose(), camera.look_at);
        self.points.iter().map(move |&point| to_camera * (point - target))
    }

    /// How far from its target the camera must stand to hold every point.
    fn distance(&self, camera: &Camera, half: DVec2) -> f64 {
        self.seen_by(camera)
            .map(|at| at.z + (at.truncate().abs() / half).max_element().max(0.05 * self.size()))
            .fold(0.0, f64::max)
    }

    /// Moves the camera sideways until the points have equal margins on opposite sides.
    fn centred(&self, mut camera: Camera, half: DVec2) -> Camera {
        for _ in 0..4 {
            let distance = self.distance(&camera, half);
            let on_screen = Bounds::of(self.seen_by(&camera).map(|at| at.with_z(0.0) / (distance - at.z)));
            let shift = camera.axes() * on_screen.centre() * distance * 0.8;
            (camera.position, camera.look_at) = (camera.position + shift, camera.look_at + shift);
        }
        camera
    }
}

/// The box around all but the outermost of `boxes`.
fn bulk(mut boxes: Vec<Bounds>) -> Bounds {
    // From ten shapes up, at least one may stray.
    let strays = if boxes.len() < 10 { 0 } else { (STRAYS * boxes.len() as f64).ceil() as usize };
    let mut nth = |value: &dyn Fn(&Bounds) -> f64| {
        value(boxes.select_nth_unstable_by(strays, |a, b| value(a).total_cmp(&value(b))).1)
    };
    let min = [0, 1, 2].map(|axis| nth(&|one| one.min[axis]));
    Bounds { min: min.into(), max: [0, 1, 2].map(|axis| -nth(&|one| -one.max[axis])).into() }
}
