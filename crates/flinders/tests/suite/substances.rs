//! Substances: their defaults, their files and their materials.

use flinders_mesh::{Mesh, Slot, names};

use crate::heaps::Heap;
use crate::jagged::{is_inside, written_pieces};
use crate::job::*;
use crate::shatter::{adding_up, solids};

const SUBSTANCES: [&str; 9] =
    ["concrete", "stone", "brick", "plaster", "ceramic", "glass", "tempered_glass", "wood", "ice"];

fn material_names(mesh: &Mesh) -> Vec<&str> {
    let mut used: Vec<&str> = mesh
        .labels(names::MATERIAL)
        .unwrap()
        .iter()
        .map(|&index| mesh.materials[index as usize].name.as_str())
        .collect();
    used.sort_unstable();
    used.dedup();
    used
}

/// A box with the substance whose file has this `text`.
fn of_own(text: &str, settings: &str) -> Job {
    let job = Job::of("box");
    job.file("cheese.toml", text);
    let path = job.path("cheese.toml");
    job.shatter(&format!("substance={}; {settings}", path.display()))
}

#[test]
fn each_substance_gives_about_the_count_and_dresses_a_bare_model() {
    for substance in SUBSTANCES {
        for shape in ["box", "box size=2,1,0.01"] {
            let job = Job::of(shape).shatter(&format!("substance={substance}; count=40; detail=100"));
            let count = adding_up(&job).len();
            assert!((30..=50).contains(&count), "{count} pieces of {substance} in a {shape}");
            let mesh = job.mesh();
            assert_eq!(material_names(&mesh), [substance, &format!("{substance}_inside")]);
            assert_eq!(material_names(&selected(&mesh, "inside")), [format!("{substance}_inside")]);
        }
    }
}

#[test]
fn a_key_that_is_given_overrides_the_substance_even_with_its_default() {
    let job = Job::of("box").shatter("substance=wood; count=20");
    let wooden = job.mesh().face_count();
    let job = job.set("shatter", "pattern=uniform; jagged=0; chips=0; size_spread=0");
    let plain = Job::of("box").shatter("count=20; fuse=true");
    assert!(job.mesh().positions == plain.mesh().positions && wooden > 2 * plain.mesh().face_count());
    assert!(Job::of("box").shatter("substance=concrete; count=2; stretch=5").has_note("no_effect"));
    assert!(!Job::of("box").shatter("substance=wood; count=2; stretch=5; grain=0,1,0").has_note("no_effect"));
}

#[test]
fn a_substance_sets_the_mass_and_a_model_keeps_its_own_outside() {
    for (settings, expected) in [("", 2400.0), ("density=100", 100.0)] {
        let job = Job::of("box")
            .add("paint", "material", "color=red")
            .shatter(&format!("substance=Concrete; count=5; {settings}"));
        assert_eq!(material_names(&job.mesh()), ["concrete_inside", "red"]);
        job.export("a.glb", &format!("table={}", job.path("a.csv").display()));
        let text = job.text("a.csv");
        let masses = text.lines().skip(1).map(|row| row.rsplit(',').next().unwrap().parse::<f64>().unwrap());
        assert_near(masses.sum(), expected, 1e-6);
    }
}

#[test]
fn bricks_follow_the_real_size() {
    let course = |settings: &str| {
        let job = Job::of("box size=4,2,0.1")
            .shatter(&format!("substance=brick; jagged=0; count=30; detail=5000; {settings}"));
        let cut = selected(&job.mesh(), "inside");
        let mut levels: Vec<i64> = (0..cut.face_count())
            .filter(|&face| {
                cut.face_normal(face).y > 0.99 && flinders_geom::measure::face_area(&cut, face) > 1e-5
            })
            .map(|face| (cut.face_positions(face).next().unwrap().y * 1e4).round() as i64)
            .collect();
        levels.sort_unstable();
        levels.array_windows().map(|[low, high]| high - low).filter(|&step| step > 10).min().unwrap() as f64
            / 1e4
    };
    assert_near(course(""), 0.075, 2e-4);
    assert_near(course("real_size=5m"), 0.03, 2e-4);
}

#[test]
fn a_window_in_a_wall_can_have_its_own_substance() {
    let wall = Heap::default().closed_box([0.0; 3], [2.0, 1.0, 0.2]).obj();
    let pane = Heap::default().closed_box([0.5, 0.9, 0.09], [1.5, 2.0, 0.11]).obj();
    let job = Job::obj(&format!("g Wall\n{wall}g Window\n{pane}")).set("shape", "weld=exact");
    let job = job.shatter("substance=brick,Window=glass; count=60");
    let pieces = solids(&job.mesh());
    let volume_of = |substance: &str| {
        let own = pieces
            .iter()
            .filter(|piece| material_names(piece).iter().all(|name| name.starts_with(substance)));
        non_empty(own).into_iter().map(volume).sum::<f64>()
    };
    assert_near(volume_of("brick"), 0.4, 1e-6);
    assert_near(volume_of("glass"), 0.02, 1e-6);
    assert!((45..=75).contains(&pieces.len()));
    assert_says(&job.set("shatter", "substance=brick,Windw=glass").error(), &["`Windw`", "`Window`"]);
}

#[test]
fn a_users_own_file_works_and_is_read_again_when_it_changes() {
    let job = of_own(
        "pattern = \"masonry\"\ninside_figure = \"plain\"\ninside_color = \"#ff0000\"\ndensity = \"1.1g/cm3\"\n",
        "count=8",
    );
    let mesh = job.mesh();
    assert_eq!(
        mesh.materials.iter().find(|material| material.name == "cheese_inside").unwrap().color,
        [1.0, 0.0, 0.0]
    );
    let density = || job.report().facts["shatter"]["substances"][0]["density"].as_f64().unwrap();
    assert_near(density(), 1100.0, 1e-9);
    job.file("cheese.toml", "density = 900");
    assert_near(density(), 900.0, 1e-9);
}

#[test]
fn a_wrong_key_value_or_name_is_reported() {
    assert_says(
        &of_own("# Cheese\n\nchipz = 5\n", "").error(),
        &["cheese.toml", "line 3", "`chipz`", "`chips`"],
    );
    assert_says(
        &of_own("chips = 5\ndensity = \"2cm\"\n", "").error(),
        &["cheese.toml", "line 2", "`density`"],
    );
    assert_says(&of_own("chips = 5\ninside_color = \"nice\"\n", "").error(), &["line 2", "`inside_color`"]);
    assert_says(&of_own("chips = \n", "").error(), &["line 1", "TOML"]);
    assert_says(&Job::of("box").shatter("substance=concret").error(), &["`concrete`"]);
    assert_says(&Job::of("box").shatter("substance=wood,glass").error(), &["Window=glass"]);
}

#[test]
fn the_inside_has_its_three_images_in_each_format_that_holds_images() {
    let job = Job::of("box").shatter("substance=concrete; count=3; detail=20");
    for name in ["a.glb", "a.obj", "a.usdz"] {
        let mesh = job.round_trip(name);
        let inside = mesh.materials.iter().find(|material| material.name == "concrete_inside").unwrap();
        assert!(
            [Slot::Color, Slot::Normal, Slot::Roughness].iter().all(|&slot| inside.map(slot).is_some()),
            "{name}"
        );
    }
}

#[test]
fn fibres_run_along_the_grain_and_glass_is_clear_with_green_edges() {
    let job = Job::of("box").shatter(
        "substance=wood; grain=0,0,1; count=6; jagged=0; chips=0; size_spread=0; inside_uv_scale=1m",
    );
    let cut = selected(&job.mesh(), "inside");
    let uvs = corners(&cut, &names::uv(0));
    for face in non_empty(uvs.chunks(3).filter(|face| cut.face_normal(face[0].2).z.abs() < 0.01)) {
        assert_near(face[1].0.x - face[0].0.x, face[1].1.z - face[0].1.z, 0.02);
    }

    let piece = written_pieces(&Job::of("box size=1,1,0.01").shatter("substance=glass; count=10")).remove(0);
    for face in 0..piece.face_count() {
        let material = &piece.materials[piece.labels(names::MATERIAL).unwrap()[face] as usize];
        assert!(material.transmission.is_some_and(|glass| glass.is_solid && glass.ior == 1.52));
        if is_inside(&piece, face) {
            let pixels =
                image::load_from_memory(&material.map(Slot::Color).unwrap().image.bytes).unwrap().into_rgb8();
            assert!(pixels.pixels().all(|pixel| pixel[1] > pixel[0] + 30));
        }
    }
}
