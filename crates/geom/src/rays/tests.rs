//! Among slivers, the tree misses nothing, and tries few triangles.

use std::f64::consts::TAU;
use std::sync::Mutex;

use flinders_value::Random;
use glam::DVec3;

use super::Rays;
use crate::solid::overlap::triangles_cross;

const SIDES: u32 = 1200;

/// Cones of radius 1 and height 2, each two fans of slivers, that stand at `places`.
fn cones(places: &[DVec3]) -> Rays<'static> {
    let mut positions = Vec::new();
    let mut triangles = Vec::new();
    for &place in places {
        let first = positions.len() as u32;
        for side in 0..SIDES {
            let angle = TAU * f64::from(side) / f64::from(SIDES);
            positions.push(place + DVec3::new(angle.cos(), 0.0, -angle.sin()));
            let [own, next, apex, hub] =
                [side, (side + 1) % SIDES, SIDES, SIDES + 1].map(|point| first + point);
            triangles.extend([[own, next, apex], [next, own, hub]]);
        }
        positions.extend([place + 2.0 * DVec3::Y, place]);
    }
    let rays = Rays::new(positions, triangles);
    assert!(!rays.oriented_boxes.is_empty());
    rays
}

fn strangers(rays: &Rays) -> Vec<[usize; 2]> {
    let pairs = Mutex::new(Vec::new());
    rays.each_close_pair_of_strangers(&|| false, &|a, b| pairs.lock().unwrap().push([a.min(b), a.max(b)]));
    pairs.into_inner().unwrap()
}

#[test]
fn a_cone_of_slivers_encloses_what_its_equation_does() {
    let cone = cones(&[DVec3::ZERO]);
    let mut inside_count = 0;
    for seed in 0..500 {
        let point = DVec3::Y * 0.7 + Random::new(seed).direction() * Random::new(seed).named("far").unit();
        let is_inside = point.y > 0.0 && point.with_y(0.0).length() < 1.0 - point.y / 2.0;
        assert_eq!(cone.encloses(point), is_inside, "{point}");
        inside_count += usize::from(is_inside);
    }
    assert!((100..450).contains(&inside_count));
}

#[test]
fn a_sliver_is_paired_with_only_a_few_others() {
    let cone = cones(&[DVec3::ZERO]);
    assert!(strangers(&cone).len() < 4 * cone.len());
}

#[test]
fn every_two_slivers_that_cross_are_paired() {
    let rays = cones(&[DVec3::ZERO, DVec3::new(0.5, 0.3, 0.2)]);
    let crosses = |&[a, b]: &[usize; 2]| triangles_cross(rays.corners(a), rays.corners(b), 1e-9);
    let half = rays.len() / 2;
    let all_pairs = (0..half).flat_map(|a| (half..rays.len()).map(move |b| [a, b]));
    let expected: Vec<[usize; 2]> = all_pairs.filter(crosses).collect();
    let mut found: Vec<[usize; 2]> = strangers(&rays).into_iter().filter(crosses).collect();
    found.sort_unstable();
    assert!(expected.len() > 500);
    assert_eq!(found, expected);
}
