//! Motion blur: a picture is the mean of several, taken while the shutter is open. It closes at the frame's own time.

use std::collections::HashMap;
use std::sync::Arc;

use flinders_mesh::Pose;
use flinders_value::{linear_from_srgb, srgb_from_linear};
use glam::{DAffine3, DVec3, Vec4};
use image::RgbaImage;

use crate::subject::Instance;

/// How the instances of a frame have moved since the frame before.
pub(crate) struct Motion<'a> {
    instances: &'a [Instance],
    /// For each, its matrix then. One that is new, or has changed its shape, has none and stays sharp.
    earlier: Vec<Option<DAffine3>>,
}

impl<'a> Motion<'a> {
    pub fn new(instances: &'a [Instance], before: &[Instance]) -> Self {
        let key = |instance: &Instance| (instance.id, Arc::as_ptr(&instance.shape.set), instance.shape.index);
        let matrices: HashMap<_, _> =
            before.iter().map(|instance| (key(instance), instance.matrix)).collect();
        let earlier =
            |instance| matrices.get(&key(instance)).copied().filter(|matrix| *matrix != instance.matrix);
        Self { instances, earlier: instances.iter().map(earlier).collect() }
    }

    /// About how far any point has moved.
    pub fn furthest(&self) -> f64 {
        let mut furthest: f64 = 0.0;
        for (Instance { shape, matrix, .. }, earlier) in self.instances.iter().zip(&self.earlier) {
            let Some(earlier) = earlier else { continue };
            let faces = shape.faces();
            let some_faces = faces.clone().step_by(faces.len().div_ceil(8));
            for point in some_faces.flat_map(|face| shape.set.mesh.face_positions(face)) {
                furthest =
                    furthest.max(matrix.transform_point3(point).distance(earlier.transform_point3(point)));
            }
        }
        furthest
    }

    /// The instances a `share` of the way back. Their pivots go in a straight line, and they turn evenly.
    pub fn back(&self, share: f64) -> Vec<Instance> {
        let mut instances = self.instances.to_vec();
        for (instance, earlier) in instances.iter_mut().zip(&self.earlier) {
            let Some(earlier) = earlier else { continue };
            let [now, then] =
                [&instance.matrix, earlier].map(|matrix| Pose::under(matrix, instance.shape.pivot()));
            let turn = now.rotation.slerp(then.rotation, share) * now.rotation.inverse();
            let scale = DVec3::splat(1.0 + share * (then.scale / now.scale - 1.0));
            let position = now.position.lerp(then.position, share);
            instance.matrix = DAffine3::from_scale_rotation_translation(scale, turn, position)
                * DAffine3::from_translation(-now.position)
                * instance.matrix;
        }
        instances
    }
}

/// The sum of some pictures, in premultiplied linear light.
pub(crate) struct Exposure {
    sums: Vec<Vec4>,
    count: f32,
}

impl Exposure {
    pub fn new(first: &RgbaImage) -> Self {
        let mut exposure = Self { sums: vec![Vec4::ZERO; first.len() / 4], count: 0.0 };
        exposure.add(first);
        exposure
    }

    pub fn add(&mut self, picture: &RgbaImage) {
        let linear: [f32; 256] = std::array::from_fn(|byte| linear_from_srgb(byte as f64 / 255.0) as f32);
        for (sum, pixel) in self.sums.iter_mut().zip(picture.pixels()) {
            let [red, green, blue, _] = pixel.0.map(|byte| linear[usize::from(byte)]);
            *sum += Vec4::new(red, green, blue, 1.0) * f32::from(pixel[3]) / 255.0;
        }
        self.count += 1.0;
    }

    /// Writes the mean over `picture`.
    pub fn develop(&self, picture: &mut RgbaImage) {
        for (sum, pixel) in self.sums.iter().zip(picture.pixels_mut()) {
            let byte =
                |level: f32| (255.0 * srgb_from_linear(f64::from(level / sum.w.max(1e-6)))).round() as u8;
            pixel.0 = [byte(sum.x), byte(sum.y), byte(sum.z), (255.0 * sum.w / self.count).round() as u8];
        }
    }
}
