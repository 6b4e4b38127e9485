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
