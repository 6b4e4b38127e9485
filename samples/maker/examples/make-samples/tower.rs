//! A lighthouse, 18 m high: solids of revolution, with boxes for its door and windows. They pass through each other.

use flinders_geom::primitives::{Outline, cuboid, lathe};
use flinders_mesh::{Material, Mesh};
use glam::{DAffine3, DVec2, DVec3, dvec2, dvec3};

use crate::paint::plain;

const SIDES: usize = 24;
const SHAFT_HEIGHT: f64 = 13.5;
const BANDS: usize = 5;

fn shaft_radius(height: f64) -> f64 {
    2.5 - 0.9 * height / SHAFT_HEIGHT
}

/// The solid whose side runs through these points, each a radius and a height.
fn turned(side: &[DVec2], name: &str, material: &Material) -> Mesh {
    let on_axis = |point: &DVec2| (point.x > 0.0).then_some(point.with_x(0.0));
    let outline: Vec<DVec2> = side
        .first()
        .and_then(on_axis)
        .into_iter()
        .chain(side.iter().copied())
        .chain(side.last().and_then(on_axis))
        .collect();
    let stroke = |&[from, to]: &[DVec2; 2]| {
        let normal = -(to - from).perp().normalize();
        [from, to].map(|position| Outline { position, normal, v: None }).to_vec()
    };
    finished(lathe(&outline.array_windows().map(stroke).collect::<Vec<_>>(), SIDES), name, material)
}

/// A box that is let into the shaft at this `height`, `degrees` round from the front.
fn let_in(size: DVec3, height: f64, radius: f64, degrees: f64, name: &str, material: &Material) -> Mesh {
    let place = DAffine3::from_rotation_y(degrees.to_radians())
        * DAffine3::from_translation(dvec3(0.0, height, radius));
    finished(cuboid(size, 1).transformed(&place), name, material)
}

fn finished(mut mesh: Mesh, name: &str, material: &Material) -> Mesh {
    mesh.set_material(material.clone().into());
    mesh.set_part(name);
    mesh
}

pub fn tower() -> Mesh {
    let white = plain("whitewash", 0xf1ece1, 0.9);
    let red = plain("red paint", 0xc0392b, 0.8);
    let granite = plain("granite", 0x8c8983, 0.9);
    let iron = plain("iron", 0x2f3b44, 0.5);
    let lamp = plain("lamp", 0xf7d774, 0.3);

    let mut parts = vec![turned(&[dvec2(2.8, 0.0), dvec2(2.8, 0.6), dvec2(2.3, 0.9)], "Plinth", &granite)];
    for band in 0..BANDS {
        let [low, high] =
            [band, band + 1].map(|edge| 0.3 + (SHAFT_HEIGHT - 0.3) * edge as f64 / BANDS as f64);
        // Each red band stands a little proud, and laps over the white ones.
        let (material, lap) = if band % 2 == 0 { (&white, 0.0) } else { (&red, 0.04) };
        let side = [low - lap, high + lap].map(|height| dvec2(shaft_radius(height) + lap, height));
        parts.push(turned(&side, &format!("Band {}", band + 1), material));
    }
    parts.push(turned(&[dvec2(1.5, 12.9), dvec2(2.25, 13.7), dvec2(2.25, 14.3)], "Gallery", &iron));
    parts.push(turned(&[dvec2(1.25, 14.2), dvec2(1.25, 16.2)], "Lantern", &lamp));
    parts.push(turned(
        &[dvec2(1.65, 16.1), dvec2(1.65, 16.3), dvec2(0.25, 17.5), dvec2(0.0, 18.0)],
        "Roof",
        &red,
    ));
    for post in 0..8 {
        let degrees = 45.0 * f64::from(post);
        parts.push(let_in(dvec3(0.16, 2.0, 0.2), 15.22, 1.24, degrees, &format!("Post {}", post + 1), &iron));
    }
    parts.push(let_in(dvec3(1.1, 2.0, 0.6), 1.5, 2.25, 0.0, "Door", &iron));
    for (index, height) in [4.3, 6.9, 9.5, 11.9].into_iter().enumerate() {
        let degrees = [60.0, 0.0][index % 2];
        let name = format!("Window {}", index + 1);
        parts.push(let_in(
            dvec3(0.55, 0.95, 0.4),
            height,
            shaft_radius(height) - 0.08,
            degrees,
            &name,
            &iron,
        ));
    }
    Mesh::merge(&parts)
}
