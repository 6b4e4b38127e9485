//! The typed calls, as a game makes them.

use flinders::{Anchors, Asset, Hit, Mesh, Shatter, State, Substance};

use crate::job::{assert_near, non_empty};

/// A concrete wall of 3 × 2 × 0.2 m that stands on the floor.
fn wall() -> State {
    let corner =
        |k: u32| [3.0 * (k & 1) as f32 - 1.5, 2.0 * (k >> 1 & 1) as f32, 0.2 * (k >> 2) as f32 - 0.1];
    let corners: Vec<[f32; 3]> = (0..8).map(corner).collect();
    let quads = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    let triangles: Vec<[u32; 3]> = quads.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
    let settings = Shatter { count: 60, substance: Some(Substance::Concrete), ..Shatter::default() };
    let pieces = flinders::shatter(&Mesh::new(&corners, &triangles), &settings).unwrap();
    let mass: f32 = non_empty(&pieces.pieces).iter().map(|piece| piece.mass).sum();
    assert_near(mass.into(), 2400.0 * 1.2, 0.1);
    State::new(&Asset::new(&pieces, &Anchors::Floor).unwrap())
}

#[test]
fn a_wall_bears_a_thrown_brick_and_gives_way_to_a_wrecking_ball() {
    let wall = wall();
    let loosened = |mass: f32, speed: f32| {
        let hit = Hit { point: [0.0, 1.5, 0.1], velocity: [0.0, 0.0, -speed], mass };
        wall.clone().hit(&hit).unwrap().concat().len()
    };
    assert_eq!(loosened(3.0, 10.0), 0);
    assert!(loosened(2000.0, 15.0) > 20);
}
