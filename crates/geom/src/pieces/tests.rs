//! The searches for pieces, cavities and contacts can be cancelled.

use flinders_job::Context;
use flinders_job::testing::assert_cancellable;
use flinders_mesh::{Mesh, Topology};
use glam::DVec3;

use super::{By, Explosion, Pieces, connected_labels, contacts};
use crate::{primitives, triangle_points};

/// A cube of 12 triangles. A negative `side` turns it inside out.
fn cube(centre: DVec3, side: f64) -> Mesh {
    let unit = primitives::cuboid(DVec3::ONE, 1);
    let positions = unit.positions.iter().map(|&position| centre + position * side).collect();
    Mesh::new(positions, Topology::triangles(triangle_points(&unit).concat()))
}

/// Unit cubes that touch. With 1,024 of them, a light loop over their faces checks 12 times.
fn row_of_cubes(count: u32) -> Mesh {
    let cubes: Vec<Mesh> = (0..count).map(|index| cube(DVec3::X * f64::from(index), 1.0)).collect();
    Mesh::merge(&cubes)
}

#[test]
fn the_search_for_pieces_can_be_cancelled() {
    let row = row_of_cubes(1024);
    assert_cancellable(12, |context| connected_labels(&row, context));
    for by in [By::Connected, By::Part, By::Body] {
        assert_cancellable(12, |context| Pieces::find(&row, by, context));
    }
    assert_cancellable(12, |context| Pieces::of_labels(&row, vec![0; row.face_count()], context));
}

#[test]
fn the_search_for_cavities_can_be_cancelled() {
    let mut shells: Vec<Mesh> = (0..50).map(|index| cube(DVec3::X * f64::from(index), -0.5)).collect();
    shells.push(cube(DVec3::ZERO, 200.0));
    let mesh = Mesh::merge(&shells);
    let pieces = Pieces::find(&mesh, By::Connected, &Context::default()).unwrap();
    assert_eq!(pieces.count_cavities(&mesh, &Context::default()).unwrap(), 50);
    assert_cancellable(50, |context| pieces.count_cavities(&mesh, context));
}

#[test]
fn the_search_for_contacts_can_be_cancelled() {
    let row = row_of_cubes(10);
    let labels: Vec<u32> = (0..120).map(|face| face / 12).collect();
    assert_eq!(contacts(&row, &labels, None, &Context::default()).unwrap().len(), 9);
    assert_cancellable(120, |context| contacts(&row, &labels, None, context));
}

#[test]
fn an_explosion_can_be_cancelled() {
    let row = row_of_cubes(1024);
    let pieces = Pieces::find(&row, By::Connected, &Context::default()).unwrap();
    assert_cancellable(12, |context| Explosion::new(&row, &pieces.labels, &pieces.bounds, context));
}

#[test]
fn each_copy_of_a_row_in_one_place_touches_only_its_own_cubes() {
    let rows = Mesh::merge(&vec![row_of_cubes(3); 4]);
    let labels: Vec<u32> = (0..rows.face_count() as u32).map(|face| face / 12).collect();
    let found = contacts(&rows, &labels, None, &Context::default()).unwrap();
    let pairs: Vec<[u32; 2]> = found.iter().map(|contact| contact.pieces).collect();
    assert_eq!(pairs, [[0, 1], [1, 2], [3, 4], [4, 5], [6, 7], [7, 8], [9, 10], [10, 11]]);
    assert!(found.iter().all(|contact| contact.section.area_vector.abs_diff_eq(DVec3::X, 1e-12)));
}

#[test]
fn a_cube_touches_each_copy_of_its_neighbour() {
    let mesh = Mesh::merge(&[cube(DVec3::ZERO, 1.0), cube(DVec3::X, 1.0), cube(DVec3::ZERO, 1.0)]);
    let labels: Vec<u32> = (0..36).map(|face| face / 12).collect();
    let found = contacts(&mesh, &labels, None, &Context::default()).unwrap();
    let [first, second] = found[..] else { panic!("{found:?}") };
    assert_eq!([first.pieces, second.pieces], [[0, 1], [1, 2]]);
    assert!(first.section.area_vector.abs_diff_eq(DVec3::X, 1e-12));
    assert!(second.section.area_vector.abs_diff_eq(DVec3::NEG_X, 1e-12));
}

#[test]
fn two_discs_of_slivers_that_cross_touch_over_their_whole_area() {
    const SIDES: u32 = 2000;
    let tilt = glam::DQuat::from_rotation_x(0.7) * glam::DQuat::from_rotation_z(0.4);
    let rim = (0..SIDES).map(|side| {
        let angle = std::f64::consts::TAU * f64::from(side) / f64::from(SIDES);
        tilt * DVec3::new(angle.cos(), angle.sin(), 0.0)
    });
    // Each is a fan from another point of the rim.
    let fan = |hub: u32| (1..SIDES - 1).map(move |step| [0, step, step + 1].map(|at| (hub + at) % SIDES));
    let corners = fan(0).chain(fan(700).map(|[a, b, c]| [a, c, b])).flatten();
    let discs = Mesh::new(rim.collect(), Topology::triangles(corners.collect()));
    discs.validate().unwrap();
    let labels: Vec<u32> = (0..discs.face_count() as u32).map(|face| face / (SIDES - 2)).collect();
    let found = contacts(&discs, &labels, None, &Context::default()).unwrap();
    let [only] = found[..] else { panic!("{found:?}") };
    assert!(only.section.area_vector.abs_diff_eq(tilt * DVec3::Z * std::f64::consts::PI, 1e-4));
}
