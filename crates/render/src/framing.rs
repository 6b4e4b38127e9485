//! A first pass over the frames, which finds one camera that suits them all.
//!
//! It takes a few points of each shape in a few frames, drops those of debris that flies far away, and backs the
//! camera off until the rest are in the picture.

use std::collections::{BTreeMap, BTreeSet};

use flinders_job::{Context, Result, bail};
use flinders_mesh::{Bounds, CHUNK, Mesh, by_chunks};
use glam::{DVec2, DVec3, dvec3};
use rayon::prelude::*;

use crate::camera::{Camera, View, direction};
use crate::settings::Settings;
use crate::subject::{Instance, Subject};

/// About how many frames are sampled.
const SAMPLED_FRAMES: usize = 16;
/// About how many points are taken from each, besides the extreme points of each shape.
const POINTS_PER_FRAME: usize = 4000;
/// The share of the shapes, on each side, that may leave the picture.
const OUTLIER_SHARE: f64 = 0.02;
/// The camera follows nothing further from the model than this many of its sizes.
const FOLLOW_DISTANCE: f64 = 1.2;
/// The same where the model is hit for the camera. Things may fly into the picture, and out of it.
const STAGED_FOLLOW_DISTANCE: f64 = 0.7;
const STAGED_OUTLIER_SHARE: f64 = 0.15;
/// The share of the picture's width and height that the points may fill.
const FILL: f64 = 0.9;
/// From how many sides the points must fit, on a turntable.
const TURNTABLE_VIEWS: u32 = 24;

/// The diagonals and the axes, both ways: the directions of a 14-DOP.
const DIRECTIONS: [DVec3; 14] = [
    dvec3(-1.0, -1.0, -1.0),
    dvec3(1.0, -1.0, -1.0),
    dvec3(-1.0, 1.0, -1.0),
    dvec3(1.0, 1.0, -1.0),
    dvec3(-1.0, -1.0, 1.0),
    dvec3(1.0, -1.0, 1.0),
    dvec3(-1.0, 1.0, 1.0),
    dvec3(1.0, 1.0, 1.0),
    DVec3::NEG_Z,
    DVec3::NEG_X,
    DVec3::NEG_Y,
    DVec3::Z,
    DVec3::X,
    DVec3::Y,
];

/// The point that lies furthest along each of the `DIRECTIONS`.
type Extremes = [DVec3; DIRECTIONS.len()];

fn include(extremes: &mut Extremes, point: DVec3) {
    for (extreme, direction) in extremes.iter_mut().zip(DIRECTIONS) {
        if (point - *extreme).dot(direction) > 0.0 {
            *extreme = point;
        }
    }
}

/// A few points that stand for an instance in one frame, in the world's coordinates.
struct Outline {
    identity: (u64, bool),
    bounds: Bounds,
    points: Vec<DVec3>,
}

impl Outline {
    /// Takes the extreme points of `instance`, and about `other_count` others.
    fn new(instance: &Instance, other_count: usize, context: &Context) -> Result<Self> {
        let mesh = &instance.shape.set.mesh;
        let faces = instance.shape.faces();
        let first_corner = mesh.topology.start(faces.start);
        let corner_count = mesh.topology.start(faces.end) - first_corner;
        let position =
            |corner: usize| instance.matrix.transform_point3(mesh.corner_position(first_corner + corner));

        let initial = [position(0); DIRECTIONS.len()];
        let chunks = by_chunks(corner_count, |corners| -> Result<Extremes> {
            context.check()?;
            let mut extremes = initial;
            for corner in corners {
                include(&mut extremes, position(corner));
            }
            Ok(extremes)
        });
        let mut extremes = initial;
        for chunk in chunks {
            for point in chunk? {
                include(&mut extremes, point);
            }
        }
        let stride = 1 + corner_count / other_count.max(1);
        let others = (0..corner_count).step_by(stride).map(position);
        Ok(Self {
            identity: instance.identity(),
            bounds: Bounds::of(extremes),
            points: extremes.into_iter().chain(others).collect(),
        })
    }
}

/// What one play of the subject gives.
struct Sampled {
    /// For each sampled frame, the outline of each instance. The first frame that shows anything is always sampled.
    frames: Vec<Vec<Outline>>,
    instances: Vec<Instance>,
}

impl Sampled {
    fn new(subject: Subject, context: &Context) -> Result<Self> {
        let timeline = subject.timeline().unwrap_or_default();
        let interval = timeline.frame_count().div_ceil(SAMPLED_FRAMES) as u32;
        let mut sampled = Self { frames: Vec::new(), instances: Vec::new() };
        let mut seen = BTreeSet::new();
        subject.play(&mut |frame, contents| {
            context.check()?;
            let instances: Vec<&Instance> =
                contents.instances.iter().filter(|own| !own.is_incidental).collect();
            if instances.is_empty() {
                return Ok(());
            }
            if sampled.frames.is_empty() || (timeline.last - frame).is_multiple_of(interval) {
                let other_count = POINTS_PER_FRAME / instances.len();
                let outlines =
                    instances.par_iter().map(|instance| Outline::new(instance, other_count, context));
                sampled.frames.push(outlines.collect::<Result<_>>()?);
            }
            for (index, &instance) in instances.iter().enumerate() {
                context.check_at(index)?;
                if seen.insert(instance.identity()) {
                    sampled.instances.push(instance.clone());
                }
            }
            Ok(())
        })?;
        Ok(sampled)
    }

    fn outlines(&self) -> impl Iterator<Item = &Outline> {
        self.frames.iter().flatten()
    }

    /// Fails if a point is too far out to compute with.
    fn check_range(&self, context: &Context) -> Result<()> {
        for (index, outline) in self.outlines().enumerate() {
            context.check_at(index)?;
            if !outline.points.iter().all(|point| point.length() <= Mesh::FARTHEST) {
                bail!("an object is out of range: a coordinate is infinite, NaN or over 1e18 m");
            }
        }
        Ok(())
    }

    /// The lowest that anything comes, of what is not still falling when it is last seen.
    fn lowest_landing(&self, tolerance: f64) -> f64 {
        struct Descent {
            lowest: f64,
            has_landed: bool,
        }
        let mut descents = BTreeMap::new();
        for outline in self.outlines() {
            let height = outline.bounds.min.y;
            let descent = descents
                .entry(outline.identity)
                .or_insert(Descent { lowest: f64::INFINITY, has_landed: false });
            descent.has_landed = height > descent.lowest - tolerance;
            descent.lowest = descent.lowest.min(height);
        }
        descents
            .values()
            .filter(|descent| descent.has_landed)
            .map(|descent| descent.lowest)
            .fold(f64::INFINITY, f64::min)
    }

    /// The box around all but the outermost `share` of the shapes of each frame.
    fn bounds_without_outliers(&self, share: f64, context: &Context) -> Result<Bounds> {
        let mut bounds = Bounds::EMPTY;
        for outlines in &self.frames {
            let mut boxes: Vec<Bounds> = outlines.iter().map(|outline| outline.bounds).collect();
            // From ten shapes up, at least one is an outlier.
            let outliers = if boxes.len() < 10 { 0 } else { (share * boxes.len() as f64).ceil() as usize };
            let mut trimmed = Bounds::EMPTY;
            for axis in 0..3 {
                context.check()?;
                trimmed.min[axis] = nth_least(&mut boxes, outliers, |one| one.min[axis]);
                trimmed.max[axis] = -nth_least(&mut boxes, outliers, |one| -one.max[axis]);
            }
            bounds = bounds.union(trimmed);
        }
        Ok(bounds)
    }
}

/// The `value` that comes at `rank` in ascending order. It reorders `boxes`.
fn nth_least(boxes: &mut [Bounds], rank: usize, value: impl Fn(&Bounds) -> f64) -> f64 {
    let (_, nth, _) = boxes.select_nth_unstable_by(rank, |a, b| value(a).total_cmp(&value(b)));
    value(nth)
}

/// What must be known of all the frames before the first is drawn.
pub(crate) struct Framing {
    /// The points that the picture must hold.
    points: Vec<DVec3>,
    /// The box around those.
    pub bounds: Bounds,
    pub ground_height: f64,
    /// The way that the model goes, if it travels.
    heading: Option<DVec3>,
    /// Each instance as it first shows, for finding the range of a value.
    pub instances: Vec<Instance>,
}

impl Framing {
    pub fn new(subject: Subject, context: &Context) -> Result<Self> {
        let sampled = Sampled::new(subject, context)?;
        sampled.check_range(context)?;
        let summary = subject.summary()?;
        let first_frame = sampled.frames.first().map_or(&[][..], Vec::as_slice);
        let mut first_bounds = Bounds::around(first_frame.iter().map(|outline| outline.bounds));
        // Where nothing shows at first, the first thing that does is only a small part of the model.
        let model_bounds = summary.initial_bounds.unwrap_or(first_bounds);
        let mut followed = model_bounds.grown(FOLLOW_DISTANCE * model_bounds.size());
        let mut outlier_share = OUTLIER_SHARE;
        if summary.is_staged {
            outlier_share = STAGED_OUTLIER_SHARE;
            first_bounds = model_bounds;
            followed = model_bounds.grown(STAGED_FOLLOW_DISTANCE * model_bounds.size());
        }
        if let Some(path) = summary.path {
            first_bounds = first_bounds.union(path);
            followed = followed.union(path.grown(0.5 * model_bounds.size()));
        }
        let inliers = sampled.bounds_without_outliers(outlier_share, context)?.union(first_bounds);

        let mut points = Vec::new();
        let mut bounds = Bounds::EMPTY;
        for (index, outline) in sampled.outlines().enumerate() {
            context.check_at(index)?;
            for &point in &outline.points {
                let must_show = first_bounds.holds(point) || (inliers.holds(point) && followed.holds(point));
                if must_show && points.last() != Some(&point) {
                    points.push(point);
                    bounds = bounds.with(point);
                }
            }
        }
        // What lands further down than the camera follows is not on the floor of this scene.
        let landing = sampled.lowest_landing(1e-3 * model_bounds.size());
        let lowest =
            if landing >= followed.min.y { landing.min(model_bounds.min.y) } else { model_bounds.min.y };
        let ground_height = summary.floor.unwrap_or(lowest);
        let way = summary.path.map(|path| (path.centre() - model_bounds.centre()).with_y(0.0));
        let heading = way.filter(|way| way.length() > 0.1 * model_bounds.size());
        Ok(Self { points, bounds, ground_height, heading, instances: sampled.instances })
    }

    pub fn is_empty(&self) -> bool {
        self.points.is_empty()
    }

    /// The diagonal of the bounds, or 1 if they are a point to within rounding.
    pub fn size(&self) -> f64 {
        let size = self.bounds.size();
        let rounding = 1e-12 * self.bounds.reach().max(1e-18);
        if size > rounding { size } else { 1.0 }
    }

    /// The camera that `settings` ask for. `aspect` is the picture's width over its height.
    pub fn camera(&self, settings: &Settings, aspect: f64, context: &Context) -> Result<Camera> {
        let look_at = settings.look_at.unwrap_or(self.bounds.centre());
        let fov = settings.fov;
        let back = match settings.view {
            View::At(position) if position == look_at => {
                bail!("the camera stands on the point that it looks at")
            }
            View::At(position) => return Ok(Camera { position, look_at, fov }),
            View::From(back) => back,
            View::Auto => match self.heading {
                // It crosses the picture from left to right, and comes a little nearer.
                Some(way) => direction(libm::atan2(way.x, way.z) - 65f64.to_radians(), 13f64.to_radians()),
                None => direction(30f64.to_radians(), 22f64.to_radians()),
            },
        };
        let mut camera = Camera { position: look_at + back * self.size(), look_at, fov };
        let half_extent = camera.half_extent(aspect) * FILL;
        if settings.look_at.is_none() && !settings.turntable && !self.is_empty() {
            camera = self.centred(camera, half_extent, context)?;
        }
        let views = if settings.turntable { TURNTABLE_VIEWS } else { 1 };
        let mut distance = 0.1 * self.size();
        for view in 0..views {
            let orbited = camera.orbited(f64::from(view) / f64::from(views));
            distance = distance.max(self.distance_to_fit(&orbited, half_extent, context)?);
        }
        Ok(Camera { position: camera.look_at + back * distance, ..camera })
    }

    /// Calls `visit` with each point in the camera's axes, measured from its target.
    fn visit_points(&self, camera: &Camera, context: &Context, mut visit: impl FnMut(DVec3)) -> Result<()> {
        let to_camera = camera.axes().transpose();
        for chunk in self.points.chunks(CHUNK) {
            context.check()?;
            for &point in chunk {
                visit(to_camera * (point - camera.look_at));
            }
        }
        Ok(())
    }

    /// How far from its target the camera must stand to hold every point.
    fn distance_to_fit(&self, camera: &Camera, half_extent: DVec2, context: &Context) -> Result<f64> {
        let least_depth = 0.05 * self.size();
        let mut distance: f64 = 0.0;
        self.visit_points(camera, context, |point| {
            let depth = (point.truncate().abs() / half_extent).max_element().max(least_depth);
            distance = distance.max(point.z + depth);
        })?;
        Ok(distance)
    }

    /// Moves the camera sideways until the points have equal margins on opposite sides. Each move changes the
    /// perspective, so this is a damped fixed-point iteration.
    fn centred(&self, mut camera: Camera, half_extent: DVec2, context: &Context) -> Result<Camera> {
        const ITERATIONS: usize = 4;
        const DAMPING: f64 = 0.8;

        for _ in 0..ITERATIONS {
            let distance = self.distance_to_fit(&camera, half_extent, context)?;
            let mut projected = Bounds::EMPTY;
            self.visit_points(&camera, context, |point| {
                projected = projected.with(point.with_z(0.0) / (distance - point.z));
            })?;
            let shift = camera.axes() * projected.centre() * distance * DAMPING;
            camera.position += shift;
            camera.look_at += shift;
        }
        Ok(camera)
    }
}

#[cfg(test)]
mod tests {
    use flinders_geom::primitives::cuboid;
    use flinders_job::testing::assert_cancellable;

    use super::*;

    #[test]
    fn framing_can_be_cancelled_inside_one_large_shape() {
        // 240,000 corners are 59 chunks.
        let mesh = cuboid(DVec3::ONE, 100);
        assert_cancellable(59, |context| Framing::new(Subject::Mesh(&mesh), context));
    }

    #[test]
    fn fitting_the_camera_can_be_cancelled_among_many_points() {
        let points = vec![DVec3::ONE; 20 * CHUNK];
        let framing = Framing {
            points,
            bounds: Bounds::EMPTY,
            ground_height: 0.0,
            heading: None,
            instances: Vec::new(),
        };
        let camera = Camera { position: DVec3::Z, look_at: DVec3::ZERO, fov: 30.0 };
        assert_cancellable(20, |context| framing.distance_to_fit(&camera, DVec2::ONE, context));
    }
}
