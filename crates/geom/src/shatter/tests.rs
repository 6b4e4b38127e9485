//! Each long step of a shatter can be cancelled, and a job that is too large is refused before it starts.

use std::sync::Arc;

use flinders_job::testing::{CancelAfter, assert_cancellable};
use flinders_job::{Context, Limits};
use flinders_mesh::{Attribute, Bounds, Mesh};
use flinders_value::{Amount, Random};
use glam::DVec3;

use super::cells;
use super::sampler::SurfaceSampler;
use super::{Level, Pattern, Roughness, Settings, shatter, sites};
use crate::solid::assemble::{BodyLump, assemble};
use crate::solid::bodies::Bodies;
use crate::solid::cell::NumberedCell;
use crate::solid::clip::clip;
use crate::solid::cycle::{Plane, Solid};
use crate::solid::lumps::{Lump, RoughCut, lumps_of};
use crate::solid::manifold::make_manifold;
use crate::solid::mend::mend;
use crate::solid::partition::partition;
use crate::solid::slivers::remove_slivers;
use crate::solid::{Open, cap};
use crate::{Rays, primitives};

const TOLERANCE: f64 = 1e-7;

/// A unit cube of 12 × 32 × 32 triangles, which light loops check 12 times.
fn fine_cube() -> Mesh {
    primitives::cuboid(DVec3::ONE, 32)
}

fn plain_cube() -> Mesh {
    primitives::cuboid(DVec3::ONE, 1)
}

fn bodies_of(mesh: &Mesh) -> Bodies {
    mend(mesh, Open::Auto, Amount::share(0.02), &Context::default()).unwrap()
}

fn solid_of(mesh: &Mesh) -> Solid {
    let bodies = bodies_of(mesh);
    Solid::of_triangles(&bodies, &bodies.members.items, &Context::default()).unwrap()
}

fn lump_of(mesh: &Mesh) -> Lump {
    lumps_of(&solid_of(mesh), TOLERANCE, None, &Context::default()).unwrap().remove(0)
}

fn lower_half(solid: &Solid, context: &Context) -> flinders_job::Result<Solid> {
    let plane = Plane { point: DVec3::splat(0.01), normal: DVec3::Y };
    Ok(clip(solid, plane, TOLERANCE, context)?.expect("the plane cuts it"))
}

fn settings(mesh: &Mesh, count: usize, levels: Vec<Level>) -> Settings {
    Settings { levels, ..Settings::plain(mesh, Pattern::Uniform, count) }
}

fn unit_box() -> Bounds {
    Bounds { min: DVec3::splat(-0.5), max: DVec3::splat(0.5) }
}

#[test]
fn mending_can_be_cancelled() {
    let cube = fine_cube();
    let with_hole = cube.filter(|face| face > 0);
    assert_cancellable(24, |context| mend(&with_hole, Open::Auto, Amount::share(0.02), context));
}

#[test]
fn placing_sites_can_be_cancelled() {
    let bodies = bodies_of(&plain_cube());
    let surface = SurfaceSampler::new(&bodies, &bodies.members.items, &Context::default()).unwrap();
    let random = Random::new(0);
    assert_cancellable(100, |context| sites::scatter(&surface, 100, None, None, random, context));
    assert_cancellable(10, |context| sites::glass(&surface, 200, DVec3::ZERO, random, context));
    assert_cancellable(10, |context| sites::in_convex_piece(&surface, 10_240, random, context));
}

#[test]
fn making_cells_can_be_cancelled() {
    let sites: Vec<DVec3> = (0..100).map(|index| 0.4 * Random::new(index).direction()).collect();
    assert_cancellable(100, |context| cells::voronoi(sites.clone(), &Pattern::Uniform, &unit_box(), context));
    assert_cancellable(10, |context| cells::bricks(10_240, &unit_box(), context));
}

#[test]
fn clipping_can_be_cancelled_between_cells_and_within_one() {
    let solid = solid_of(&plain_cube());
    let bricks = cells::bricks(100, &unit_box(), &Context::default()).unwrap();
    assert_cancellable(100, |context| {
        let mut numbered: Vec<_> =
            bricks.iter().enumerate().map(|(number, cell)| NumberedCell::new(number, cell)).collect();
        partition(&solid, &mut numbered, TOLERANCE, &|_, _| Ok(()), context)
    });
    let fine = solid_of(&fine_cube());
    assert_cancellable(12, |context| lower_half(&fine, context));
}

#[test]
fn capping_and_roughening_can_be_cancelled() {
    let cube = solid_of(&plain_cube());
    let half = lower_half(&cube, &Context::default()).unwrap();
    assert_cancellable(20, |context| {
        cap::fill(&half.caps[0], &mut half.points.clone(), 1e-9, Some(0.05), context)
    });

    // About 19 × 19 points lie inside the cap, and each of them is displaced.
    let roughness = Roughness { depth: 0.01, scale: 0.2, random: Random::new(0) };
    let (triangles, _) = cube.corners.as_chunks();
    let rough = RoughCut { roughness, outside: Rays::new(&cube.points[..], triangles) };
    assert_cancellable(300, |context| lumps_of(&half, TOLERANCE, Some(&rough), context));
}

#[test]
fn tidying_can_be_cancelled() {
    let Lump { points, triangles, .. } = lump_of(&fine_cube());
    assert_cancellable(12, |context| {
        remove_slivers(&mut triangles.clone(), Vec::new(), &points, 1e-9, context)
    });
    assert_cancellable(18, |context| make_manifold(&triangles, &points, context));
}

#[test]
fn assembling_can_be_cancelled() {
    let cube = plain_cube();
    let bodies = bodies_of(&cube);
    let lumps: Vec<_> = (0..20).map(|_| BodyLump { lump: lump_of(&cube), body: 0 }).collect();
    assert_cancellable(40, |context| assemble(&bodies, &lumps, Default::default(), context));
}

#[test]
fn a_whole_shatter_can_be_cancelled() {
    let cube = plain_cube();
    let settings = settings(&cube, 20, vec![Level { share: 1.0, count: 5 }]);
    assert_cancellable(500, |context| shatter(&cube, &settings, context));
}

#[test]
fn levels_that_would_pass_the_limits_are_refused_before_any_site_is_placed() {
    let cube = plain_cube();
    for count in [100, 5] {
        let settings = settings(&cube, 100, vec![Level { share: 1.0, count }; 9]);
        // Placing the 100 sites would use up these checks, and so end in a cancellation.
        let context = Context { progress: Arc::new(CancelAfter::new(100)), ..Context::default() };
        let error = shatter(&cube, &settings, &context).unwrap_err().to_string();
        assert!(error.contains("--max-faces"), "{error}");
    }
}

#[test]
fn levels_that_just_keep_within_the_limits_are_not_refused() {
    let cube = plain_cube();
    // The last level has 4 × 3 × 3 × 3 cells, and each counts as 50 faces.
    let context = Context { limits: Limits { faces: 108 * 50, ..Limits::default() }, ..Context::default() };
    shatter(&cube, &settings(&cube, 4, vec![Level { share: 1.0, count: 3 }; 3]), &context).unwrap();
    // The one piece would most likely stay whole at each level, though the mean grows elevenfold.
    shatter(&cube, &settings(&cube, 1, vec![Level { share: 0.001, count: 10_000 }; 9]), &context).unwrap();
}

#[test]
fn the_users_attributes_are_kept_apart_from_the_scratch_ones() {
    let mut cube = plain_cube();
    cube.set_attribute(Attribute::labels("cut", vec![7; 6]));
    let broken = shatter(&cube, &settings(&cube, 5, Vec::new()), &Context::default()).unwrap();
    assert!(broken.face_count() > 12);
    assert_eq!(**broken.labels("cut").unwrap(), vec![7; broken.face_count()]);
    assert!(!broken.attributes.iter().any(|attribute| attribute.is_scratch));
}
