//! The statue as a scanner might give it: without a material, among specks of noise and a scrap of the table.

use flinders_geom::primitives::sphere;
use flinders_mesh::Mesh;
use flinders_value::Random;
use glam::{DAffine3, DQuat, DVec3, dvec3};

use crate::statue::statue;

const SPECKS: u64 = 60;

pub fn scan() -> Mesh {
    let speck = |scale: DVec3, position: DVec3| {
        sphere(1.0, 7, 4).transformed(&DAffine3::from_scale_rotation_translation(
            scale,
            DQuat::IDENTITY,
            position,
        ))
    };
    let mut shells = vec![statue(), speck(dvec3(0.16, 0.01, 0.22), dvec3(0.55, 0.01, 0.1))];
    for number in 0..SPECKS {
        let random = Random::new(number);
        let away = random.direction().with_y(0.0).normalize() * (0.5 + 0.25 * random.named("far").unit());
        let height = 0.05 + 1.2 * random.named("high").unit();
        let scale = DVec3::splat(0.01) + 0.02 * random.named("shape").direction().abs();
        shells.push(speck(scale, away + DVec3::Y * height));
    }
    let all = Mesh::merge(&shells);
    Mesh::new(all.positions.to_vec(), all.topology)
}
