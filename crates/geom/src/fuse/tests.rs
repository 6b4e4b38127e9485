//! Each long step of making and slicing a solid can be cancelled, and a fused solid is cached.

use flinders_job::testing::assert_cancellable;
use flinders_job::{Context, Key};
use flinders_mesh::Mesh;
use flinders_value::Amount;
use glam::{DAffine3, DVec3};

use super::patches::patches;
use super::union::fuse;
use crate::Rays;
use crate::hollow::hollow;
use crate::primitives::{cuboid, sphere, torus};
use crate::shatter::{Pattern, Settings, shatter};
use crate::slice::{self, Cuts, Dowels};
use crate::solidify::{Method, Solidify};

const THICKNESS: Amount = Amount::share(0.02);

/// Two rings that pass through each other.
fn rings() -> Mesh {
    let ring = torus(1.0, 0.3, 16, 8);
    Mesh::merge(&[ring.transformed(&DAffine3::from_translation(DVec3::new(0.9, 0.1, 0.0))), ring])
}

#[test]
fn fusing_can_be_cancelled_also_within_the_library() {
    // Faces in one plane need the library's exact arithmetic.
    let cube = cuboid(DVec3::ONE, 4);
    let flush = Mesh::merge(&[cube.transformed(&DAffine3::from_translation(DVec3::X * 0.3)), cube]);
    assert_cancellable(200, |context| fuse(&flush, THICKNESS, context));
}

#[test]
fn three_balls_in_general_position_are_cut_without_exact_arithmetic() {
    let centres = [DVec3::ZERO, DVec3::new(0.9, 0.13, 0.07), DVec3::new(0.41, 0.83, -0.11)];
    let balls = Mesh::merge(
        &centres.map(|centre| sphere(1.0, 24, 12).transformed(&DAffine3::from_translation(centre))),
    );
    let triangles = crate::triangle_points(&balls);
    let rays = Rays::new(&balls.positions[..], &triangles[..]);
    let cut = |context: &Context| patches(&balls.positions, triangles.len(), &rays, context);
    // The two other balls divide each into four.
    assert_eq!(cut(&Context::default()).unwrap().unwrap().count, 12);
    assert_cancellable(20, cut);
}

#[test]
fn hollowing_can_be_cancelled() {
    let cube = fuse(&cuboid(DVec3::ONE, 1), THICKNESS, &Context::default()).unwrap();
    assert_cancellable(500, |context| hollow(&cube, 0.35, 1.0, None, context));
}

#[test]
fn slicing_and_drilling_can_be_cancelled() {
    let cube = cuboid(DVec3::ONE, 1);
    let dowels = Some(Dowels { diameter: 0.05, clearance: 0.001 });
    let settings =
        slice::Settings { cuts: Cuts::Fit(DVec3::splat(0.6)), solid: Solidify::plain(&cube), dowels };
    assert_cancellable(200, |context| slice::slice(&cube, &settings, context));
}

#[test]
fn another_count_or_wall_does_not_fuse_again() {
    let rings = rings();
    let context = Context::default();
    let made_after = |count: usize, method: Method| {
        let solid = Solidify { key: Some(Key::default()), method, ..Solidify::plain(&rings) };
        let settings = Settings { solid, ..Settings::plain(&rings, Pattern::Uniform, count) };
        shatter(&rings, &settings, &context).unwrap().validate().unwrap();
        context.cache.made()
    };
    assert_eq!([made_after(5, Method::Fuse), made_after(9, Method::Fuse)], [1, 1]);
    assert_eq!([made_after(5, Method::Hollow(0.15)), made_after(9, Method::Hollow(0.15))], [2, 2]);
    assert_eq!(made_after(5, Method::Hollow(0.2)), 3);
}
