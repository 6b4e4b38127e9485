//! Shatter's patterns, its cut faces, and its pieces' neighbours.

use flinders_geom::pieces::contacts;
use flinders_mesh::{Mesh, Slot, names};
use glam::{DVec3, Vec4Swizzles};

use crate::job::*;
use crate::shatter::{adding_up, solids};

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let values: Vec<f64> = values.collect();
    assert!(!values.is_empty());
    values.iter().sum::<f64>() / values.len() as f64
}

fn count_where(pieces: &[Mesh], holds: impl Fn(DVec3) -> bool) -> usize {
    pieces.iter().filter(|piece| holds(piece.bounds().centre())).count()
}

#[test]
fn the_seed_decides_and_the_threads_do_not() {
    let bytes = |seed: u32, threads: usize| {
        let job = Job::of("torus").shatter(&format!("seed={seed}; count=40; roughness=1%; levels=2"));
        on_threads(threads, || job.export("a.glb", ""));
        job.bytes("a.glb")
    };
    assert!(bytes(1, 1) == bytes(1, 8) && bytes(1, 2) != bytes(2, 2));
}

#[test]
fn pieces_are_numbered_as_separate_pieces_does() {
    let job = Job::of("sphere").shatter("count=30").separate("");
    assert_eq!(job.mesh().labels(names::PIECE), job.mesh_of("shatter").0.labels(names::PIECE));
}

#[test]
fn an_impact_and_a_mask_make_small_pieces_where_they_are() {
    let hit = adding_up(&Job::of("box size=2").shatter("pattern=impact; at=1,0,0; radius=50cm; count=200"));
    // That is 6 % of the volume.
    assert!(count_where(&hit, |centre| centre.distance(DVec3::X) < 0.6) > 120);
    let masked = adding_up(&Job::of("box size=4,0.2,0.2").shatter("mask=radial; count=200"));
    // Under a tent, three quarters lie in the middle half.
    assert!((135..170).contains(&count_where(&masked, |centre| centre.x.abs() < 1.0)));
}

#[test]
fn glass_breaks_in_rays_and_rings_right_through_the_pane() {
    let job = Job::of("box size=2,2,0.02").shatter("pattern=glass; at=0.3,0.2,5; count=150");
    let pieces = adding_up(&job);
    let inside = selected(&job.mesh(), "inside");
    assert!(
        (130..200).contains(&pieces.len())
            && pieces.iter().all(|piece| (piece.bounds().extent().z - 0.02).abs() < 1e-9)
    );
    let is_ray_or_ring = |&face: &usize| {
        let out =
            (flinders_geom::measure::face_centre(&inside, face) - DVec3::new(0.3, 0.2, 0.0)).normalize();
        !(0.25..0.95).contains(&inside.face_normal(face).dot(out).abs())
    };
    assert!(
        (0..inside.face_count())
            .filter(is_ray_or_ring)
            .map(|face| inside.area_vector(face).length())
            .sum::<f64>()
            > 0.8 * area(&inside)
    );
}

#[test]
fn wood_splinters_along_its_grain_and_bricks_lie_in_running_bond() {
    let splinters = adding_up(&Job::of("box size=2").shatter("pattern=wood; grain=0,0,1; count=300"));
    assert!(mean(splinters.iter().map(|piece| piece.bounds().extent().z / piece.bounds().extent().x)) > 4.0);
    let bricks = adding_up(&Job::of("box size=2,1,0.25").shatter("pattern=bricks; count=18"));
    let with_length = |length: f64| {
        bricks
            .iter()
            .filter(|brick| brick.bounds().extent().abs_diff_eq(DVec3::new(length, 0.25, 0.25), 1e-9))
            .count()
    };
    assert_eq!([with_length(0.5), with_length(0.25)], [14, 4]);
}

#[test]
fn apply_to_leaves_other_pieces_alone_and_levels_break_some_again() {
    let two = Job::obj(&(cube([0.0; 3], 1.0) + &cube([3.0, 0.0, 0.0], 1.0)))
        .separate("")
        .shatter("apply_to=piece_1; count=10");
    let pieces = adding_up(&two);
    assert!(
        pieces.len() == 11
            && count_where(&pieces, |centre| centre.x < 1.0) == 1
            && pieces[10].face_count() == 6
    );
    let half = Job::of("box size=4,1,1; segments=8")
        .add("right", "selection", "expression=centre.x > 0")
        .shatter("apply_to=selection");
    assert!(count_where(&adding_up(&half), |centre| centre.x < -0.2) < 20);
    assert_eq!(
        adding_up(&Job::of("box").shatter("count=10; levels=3; level_share=100%; level_count=2")).len(),
        40
    );
    assert!((120..220).contains(&adding_up(&Job::of("box").shatter("levels=2; level_share=20%")).len()));
}

#[test]
fn outer_faces_keep_their_materials_and_values() {
    let job = Job::of("sphere").add("top", "selection", "expression=centre.y > 0").add(
        "red",
        "material",
        "color=red",
    );
    let job =
        job.add("blue", "material", "color=blue; apply_to=selection").shatter("count=20; inside_id=core");
    let mesh = job.mesh();
    let (source, _) = job.mesh_of("blue");
    let area_of = |mesh: &Mesh, material: i32| {
        area(&mesh.filter(|face| mesh.labels(names::MATERIAL).unwrap()[face] == material))
    };
    for material in 0..2 {
        assert!(area_of(&source, material) > 0.0);
        assert_near(area_of(&mesh, material), area_of(&source, material), 1e-9);
    }
    assert_near(area_of(&mesh, 2), area(&selected(&mesh, "inside")), 1e-9);
    let inside = mesh.select(&["inside".into()]).unwrap();
    let normals = corners(&mesh, "normal");
    assert!(!normals.is_empty() && !inside.is_clear());
    for (normal, position, face) in normals {
        let expected = if inside.contains(face) { mesh.face_normal(face) } else { position.normalize() };
        assert!(normal.xyz().distance(expected) < 0.01);
    }
    assert!(mesh.materials[2].name == "core" && job.has_note("new_material"));
}

#[test]
fn cut_faces_have_the_outsides_texel_density_and_tangents() {
    // A box's faces have 1 in UV for its side of 2 m.
    for (settings, density) in [("", 0.5), ("inside_uv_scale=25cm", 4.0)] {
        let inside =
            selected(&Job::of("box size=2").shatter(&format!("count=9; {settings}")).mesh(), "inside");
        let uvs = corners(&inside, "uv");
        let tangents = corners(&inside, "tangent");
        assert!(!uvs.is_empty() && tangents.len() == uvs.len());
        // Each triangle's first edge is measured.
        for corner in (0..uvs.len()).step_by(3) {
            let (start_uv, start, _) = uvs[corner];
            let (end_uv, end, _) = uvs[corner + 1];
            let (tangent, ..) = tangents[corner];
            let uv_edge = (end_uv - start_uv).xy();
            assert_near(uv_edge.length(), density * start.distance(end), 1e-5);
            assert_near(uv_edge.x, density * (end - start).dot(tangent.xyz()), 1e-3);
        }
    }
}

#[test]
fn images_go_on_the_inside_and_into_materials() {
    let job = Job::obj(&cube([0.0; 3], 1.0));
    job.file("a.png", png([9, 8, 7, 255]));
    let job = job.shatter("count=5; inside_texture=a.png");
    let mesh = job.round_trip("a.glb");
    assert_eq!(mesh.materials[0].map(Slot::Color).unwrap().image.bytes, job.bytes("a.png"));
    assert!(corners(&mesh, "uv").iter().any(|(uv, ..)| uv.x > 0.5));
    let job = job.add(
        "stone",
        "material",
        "apply_to=inside; color_image=a.png; normal_image=a.png; roughness_image=a.png",
    );
    let stone = job.round_trip("b.glb").materials[0].clone();
    assert!([Slot::Color, Slot::Normal, Slot::Roughness].iter().all(|&slot| stone.map(slot).is_some()));
}

#[test]
fn rough_neighbours_fit_exactly_under_an_outside_that_has_not_moved() {
    let [flat, rough] = ["", "roughness=3cm; roughness_scale=20cm"]
        .map(|settings| Job::of("sphere").shatter(&format!("count=12; {settings}")));
    let pieces = adding_up(&rough);
    let inside = selected(&rough.mesh(), "inside");
    assert!(pieces.len() == 12 && area(&inside) > 1.02 * area(&selected(&flat.mesh(), "inside")));
    assert!(inside.positions.iter().all(|point| point.length() <= 0.5 + 1e-9));
    let welded = flinders_geom::weld::weld(&inside, 1e-7, |_| 0, &flinders_geom::Never).unwrap();
    let mut faces: Vec<Vec<u32>> =
        (0..welded.face_count()).map(|face| welded.topology.face(face).to_vec()).collect();
    assert!(!faces.is_empty());
    for points in &mut faces {
        points.sort_unstable();
    }
    faces.sort();
    assert!(faces.chunk_by(|a, b| a == b).all(|equal| equal.len() == 2));
}

#[test]
fn a_gap_parts_neighbours_that_still_know_each_other() {
    let job = Job::of("box size=3,1,1").shatter_at([-1.0, 0.0, 1.0].map(|x| [x, 0.0, 0.0]), "gap=10cm");
    assert_near(solids(&job.mesh()).iter().map(volume).sum(), 2.8, 1e-9);
    job.export("a.glb", &format!("neighbours={}", job.path("a.csv").display()));
    let text = job.text("a.csv");
    let rows: Vec<Vec<f64>> = text
        .lines()
        .skip(1)
        .map(|line| line.split(',').map(|cell| cell.parse().unwrap()).collect())
        .collect();
    assert!(
        text.starts_with("piece,neighbour,area\n")
            && rows.len() == 4
            && rows.iter().all(|row| (row[2] - 1.0).abs() < 1e-9)
    );
}

#[test]
fn the_areas_that_neighbours_share_are_the_cut_faces() {
    for settings in ["", "pattern=bricks", "levels=2", "roughness=1%; count=10"] {
        let mesh = Job::of("torus").shatter(settings).mesh();
        let labels: Vec<u32> = mesh.labels(names::PIECE).unwrap().iter().map(|&piece| piece as u32).collect();
        let shared: f64 = contacts(&mesh, &labels, None, &Default::default())
            .unwrap()
            .iter()
            .map(|contact| contact.section.area)
            .sum();
        assert_near(2.0 * shared / area(&selected(&mesh, "inside")), 1.0, 1e-3);
    }
}

/// The length of the open edges of a mesh of triangles.
fn perimeter(patch: &Mesh) -> f64 {
    let (triangles, _) = patch.topology.corners().as_chunks();
    let edges: Vec<[u32; 2]> = triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).collect();
    let open = edges.iter().filter(|&&[from, to]| !edges.contains(&[to, from]));
    open.map(|&[from, to]| patch.positions[from as usize].distance(patch.positions[to as usize])).sum()
}

#[test]
fn clean_edges_straighten_the_cracks_of_smooth_patches_and_keep_its_creases() {
    let cracks = |shape: &str, settings: &str| {
        Job::of(shape)
            .fragment(&format!("type=smooth; radius=25cm; {settings}"))
            .set("", "frame=0")
            .fragments()
    };
    let mean_perimeter_of_unit_area = |settings: &str| {
        let patches = cracks("grid width=2; depth=2; columns=60; rows=60", settings);
        assert_near(patches.iter().map(area).sum(), 4.0, 1e-9);
        mean(patches.iter().map(|patch| perimeter(patch) / area(patch).sqrt()))
    };
    let clean = mean_perimeter_of_unit_area("clean_edges=true");
    let jagged = mean_perimeter_of_unit_area("clean_edges=false");
    // That of a square is 4.
    assert!(clean < 4.2 && jagged > 5.0, "{clean} {jagged}");
    let on_cube = cracks("box", "clean_edges=true");
    assert!(
        on_cube.len() > 30
            && on_cube.iter().all(|patch| patch.bounds().extent().min_element() < 1e-9
                && patch.bounds().extent().max_element() < 0.7)
    );
}
