//! Render: pixels that geometry predicts.

use flinders_value::{linear_from_srgb, srgb_from_linear};
use image::{AnimationDecoder, RgbaImage};

use crate::job::*;

/// From 100 m with this field of view, a metre at the origin is 50 of 100 pixels, with next to no perspective.
pub const CLOSE: &str = "size=100x100; look_at=0,0,0; fov=1.145877";

pub fn shoot(job: Job, settings: &str) -> (RgbaImage, Job) {
    let job = job.add("picture", "render", &format!("path=a.png; {settings}"));
    job.run().unwrap();
    (image::load_from_memory(&job.bytes("a.png")).unwrap().into_rgba8(), job)
}

pub fn from_front(job: Job, settings: &str) -> RgbaImage {
    shoot(job, &format!("{CLOSE}; camera=0,0,100; {settings}")).0
}

pub fn from_above(job: Job, settings: &str) -> RgbaImage {
    shoot(job, &format!("{CLOSE}; camera=0,100,0; background=white; {settings}")).0
}

pub fn light(picture: &RgbaImage, x: u32, y: u32) -> f64 {
    linear_from_srgb(f64::from(picture[(x, y)][1]) / 255.0)
}

/// The area that is not transparent, in pixels.
pub fn cover(picture: &RgbaImage) -> f64 {
    picture.pixels().map(|pixel| f64::from(pixel[3]) / 255.0).sum()
}

/// Whether all its pixels are the same. Two such pictures would be equal whatever they were meant to show.
fn is_blank(picture: &RgbaImage) -> bool {
    picture.pixels().all(|pixel| *pixel == picture[(0, 0)])
}

pub const CUT_OUT: &str = "background=transparent; ground=false";

#[test]
fn a_silhouette_has_its_area_and_a_smooth_edge() {
    let picture = from_front(Job::of("sphere radius=0.8; segments=96; rings=48"), CUT_OUT);
    assert_near(cover(&picture), std::f64::consts::PI * 40.0 * 40.0, 15.0);
    assert!(picture.pixels().filter(|pixel| (20..235).contains(&pixel[3])).count() > 150);
    assert_eq!((picture[(50, 50)][3], picture[(2, 2)][3]), (255, 0));
}

#[test]
fn a_lit_face_shows_its_colour_in_srgb_and_the_side_away_from_the_light_is_darker() {
    let top = |color: &str| {
        from_above(Job::of("box").add("paint", "material", &format!("color={color}; roughness=1")), "")
    };
    let (white, grey) = (top("0.9,0.9,0.9"), top("0.45,0.45,0.45"));
    assert_near(
        light(&grey, 50, 50) / light(&white, 50, 50),
        linear_from_srgb(0.45) / linear_from_srgb(0.9),
        0.015,
    );
    let ball = from_front(Job::of("sphere radius=0.9"), "ground=false");
    assert!(light(&ball, 30, 30) > 2.0 * light(&ball, 72, 72));
    // Smooth normals leave no steps between the facets.
    assert!((25..75).all(|x| ball[(x, 40)][1].abs_diff(ball[(x + 1, 40)][1]) <= 3));
}

#[test]
fn a_shadow_falls_away_from_the_light_with_a_soft_edge() {
    // The light is over the camera's left shoulder, so a sheet 1 m up throws its shadow 0.65 m right and 0.48 m back.
    let sheet = Job::of("grid width=0.6; depth=0.6; position=-0.3,1,0.2").add(
        "peg",
        "box",
        "size=1cm; position=-0.9,0.005,0.9",
    );
    let picture = from_above(sheet.add("all", "merge", "inputs=shape,peg"), "");
    let (shade, edge, open) = (light(&picture, 68, 36), light(&picture, 83, 36), light(&picture, 90, 90));
    assert!(open == 1.0 && shade < 0.7 && edge > shade + 0.08 && edge < open - 0.08, "{shade} {edge} {open}");
}

#[test]
fn the_ground_darkens_beside_a_box_even_on_its_lit_side() {
    let picture = from_above(Job::of("box position=0,0.5,0"), "");
    assert!(light(&picture, 23, 60) < 0.85 && light(&picture, 2, 97) == 1.0);
    assert_eq!(light(&from_above(Job::of("box position=0,0.5,0"), "ground=false"), 23, 60), 1.0);
}

const CARD: &str = "mtllib a.mtl\nusemtl m\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n";

/// Which of red, green and blue are lit in a pixel.
fn hue(picture: &RgbaImage, x: u32, y: u32) -> [bool; 3] {
    [0, 1, 2].map(|channel| picture[(x, y)][channel] > 110)
}

#[test]
fn a_texture_is_the_right_way_up_and_its_alpha_cuts_holes() {
    let quarters = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255, 255, 255, 0]];
    let image = RgbaImage::from_fn(16, 16, |x, y| quarters[(y / 8 * 2 + x / 8) as usize].into());
    let job = Job::obj(CARD);
    job.file("a.mtl", "newmtl m\nmap_Kd t.png\nmap_d t.png\n");
    job.file("t.png", flinders_io::images::png("", &image.into()).bytes);
    let picture = from_front(job, CUT_OUT);
    assert_eq!(
        [hue(&picture, 25, 25), hue(&picture, 75, 25), hue(&picture, 25, 75)],
        [[true, false, false], [false, true, false], [false, false, true]]
    );
    assert_eq!(picture[(75, 75)][3], 0);
}

#[test]
fn vertex_colours_show_and_a_missing_texture_is_a_note() {
    let picture = from_front(Job::obj("v -1 -1 0 1 0 0\nv 1 -1 0 0 1 0\nv 0 1 0 0 0 1\nf 1 2 3\n"), "");
    assert_eq!(
        [hue(&picture, 6, 96), hue(&picture, 93, 96), hue(&picture, 50, 8)],
        [[true, false, false], [false, true, false], [false, false, true]]
    );
    let job = Job::obj(CARD);
    job.file("a.mtl", "newmtl m\nKd 1 0 0\nmap_Kd absent.png\n");
    let (picture, job) = shoot(job, "camera=front; size=40x40");
    assert!(hue(&picture, 20, 20) == [true, false, false] && job.run().unwrap().notes.has("missing_texture"));
}

/// Two cubes, of which the left breaks off at 0.5 s and rises at 1 m/s, and the right stays.
fn rising(settings: &str) -> Job {
    let model = cube([-0.5, -0.5, 0.0], 0.4) + &cube([0.5, -0.5, 0.0], 0.4);
    Job::obj(&model).separate("").fragment(&format!(
        "type=pieces; from_to=left_right; threshold=0.5s=1,0.5s=0.5; direction=0,1,0; {settings}"
    ))
}

#[test]
fn unborn_and_dead_fragments_are_hidden_and_the_others_are_where_they_flew() {
    let frame = |frame: u32| {
        from_front(rising("remaining=none; life_span=1.2s"), &format!("{CUT_OUT}; frame={frame}"))
    };
    assert_eq!((cover(&frame(6)), cover(&frame(48))), (0.0, 0.0));
    assert_near(cover(&frame(36)), 400.0, 8.0);
    assert_eq!(frame(36)[(25, 25)][3], 255);
}

#[test]
fn a_matte_is_white_where_the_model_remains() {
    let matte = |frame: u32| from_front(rising(""), &format!("matte=true; frame={frame}"));
    let levels = |picture: RgbaImage| [(25, 75), (75, 75), (25, 25), (50, 50)].map(|at| picture[at].0);
    let (white, black) = ([255; 4], [0, 0, 0, 255]);
    assert_eq!(
        (levels(matte(0)), levels(matte(36))),
        ([white, white, black, black], [black, white, black, black])
    );
}

#[test]
fn an_animated_file_plays_as_the_simulation_that_made_it() {
    let job = Job::of("sphere")
        .fragment("count=12; thickness=5%; spin=200; speed=0.3; threshold=0s=1,1s=0")
        .set("", "frames=0..30");
    job.export("moving.glb", "");
    let replay = Job::new().add("model", "playback", "path=moving.glb");
    replay.file("moving.glb", job.bytes("moving.glb"));
    let settings = format!("{CLOSE}; camera=0,0,100; frame=20");
    let ((live, _), (played, replay)) = (shoot(job, &settings), shoot(replay, &settings));
    assert!(!is_blank(&live) && live.dimensions() == played.dimensions());
    assert!(live.iter().zip(played.iter()).filter(|(a, b)| a.abs_diff(**b) > 24).count() < 100);
    assert_says(
        &replay.set("picture", "frame=31").run().unwrap_err().to_string(),
        &["outside the frames 0..30"],
    );
}

#[test]
fn labels_and_values_get_colours_of_their_own() {
    let two = |by: &str| {
        let picture = from_front(rising(""), &format!("color_by={by}; frame=0; size=600x600; ground=false"));
        [picture[(150, 450)].0, picture[(450, 450)].0]
    };
    for by in ["piece", "fragment", "sensor", "birth"] {
        let [left, right] = two(by);
        assert!((0..3).any(|channel| left[channel].abs_diff(right[channel]) > 25), "{by}");
    }
    let [left, right] = two("part");
    assert!(left.iter().zip(right).all(|(a, b)| a.abs_diff(b) < 3));
    // The sensor's 1 is yellow; and what is never born is grey.
    assert!(two("sensor")[0][2] < two("sensor")[0][0] / 2 && two("birth")[1][0] == two("birth")[1][2]);
    let roles = from_front(
        Job::of("grid").fragment("count=1; thickness=20cm; speed=0"),
        "color_by=role; size=600x600; ground=false",
    );
    assert!(roles[(300, 330)][0] > roles[(300, 330)][2] + 80, "a wall is orange");
    let error = |by: &str| {
        Job::of("box")
            .add("picture", "render", &format!("path=a.png; color_by={by}"))
            .run()
            .unwrap_err()
            .to_string()
    };
    assert_says(&error("birth"), &["only a simulation"]);
    assert_says(&error("peice"), &["did you mean `piece`"]);
}

#[test]
fn a_range_has_a_legend_and_each_piece_its_number() {
    let dark = |picture: &RgbaImage, left: u32, top: u32| {
        (0..400)
            .filter(|at| picture[(left + at % 20, top + at / 20)].0[..3].iter().all(|level| *level < 80))
            .count()
    };
    let shot =
        |settings: &str| from_front(rising(""), &format!("size=400x400; frame=0; ground=false; {settings}"));
    let (plain, labelled, ranged) = (shot(""), shot("labels=true"), shot("color_by=sensor"));
    assert!([90, 290].iter().all(|&left| dark(&plain, left, 290) == 0 && dark(&labelled, left, 290) > 80));
    assert!(dark(&plain, 100, 345) == 0 && dark(&ranged, 100, 345) > 150);
}

#[test]
fn the_camera_holds_the_model_and_does_not_chase_a_stray() {
    let framed = |speed: &str| {
        let (picture, job) = shoot(
            Job::of("box").fragment(&format!("count=50; speed={speed}")),
            &format!("{CUT_OUT}; size=120x80; frame=0"),
        );
        let is_border = |x: u32, y: u32| x == 0 || y == 0 || x == 119 || y == 79;
        assert!(picture.enumerate_pixels().all(|(x, y, pixel)| pixel[3] == 0 || !is_border(x, y)));
        assert_eq!(
            job.run().unwrap().facts["picture"]["camera"],
            job.set("picture", "frame=60").run().unwrap().facts["picture"]["camera"]
        );
        cover(&picture)
    };
    assert!(framed("0") > 2500.0 && framed("if(id = 7, 50, 0)") > 0.9 * framed("0"));
}

#[test]
fn a_turntable_goes_round_once_in_a_gif_in_numbered_files_and_on_a_sheet() {
    let turning = |settings: &str| {
        let job = Job::of("box size=1.6,1,0.4").set("", "frames=0..3; fps=20");
        let job = job.add(
            "picture",
            "render",
            &format!("{CLOSE}; camera=0,0,100; turntable=true; ground=false; background=black; {settings}"),
        );
        (job.run().unwrap().files.len(), job)
    };
    let width = |picture: &RgbaImage, y: u32, columns: std::ops::Range<u32>| {
        columns.filter(|&x| picture[(x, y)][0] > 100).count()
    };
    let (_, job) = turning("path=a.gif");
    let frames = image::codecs::gif::GifDecoder::new(std::io::Cursor::new(job.bytes("a.gif")))
        .unwrap()
        .into_frames()
        .collect_frames()
        .unwrap();
    assert_eq!(
        frames.iter().map(|frame| width(frame.buffer(), 50, 0..100)).collect::<Vec<_>>(),
        [80, 20, 80, 20]
    );
    assert_eq!(frames[0].delay().numer_denom_ms(), (50, 1));
    let (files, job) = turning("path=turn/##.png");
    assert_eq!(
        (files, width(&image::load_from_memory(&job.bytes("turn/01.png")).unwrap().into_rgba8(), 50, 0..100)),
        (4, 20)
    );
    let sheet = image::load_from_memory(&turning("path=a.png; sheet=4; size=200x200").1.bytes("a.png"))
        .unwrap()
        .into_rgba8();
    assert_eq!([width(&sheet, 50, 0..100), width(&sheet, 150, 100..200)], [80, 20]);
}

#[test]
fn empty_flat_tiny_and_distant_meshes_give_sensible_pictures() {
    let (picture, job) = shoot(Job::of("box").add("none", "delete", ""), "size=9x9; background=#808080");
    assert!(
        picture.pixels().all(|pixel| pixel.0 == [128, 128, 128, 255])
            && job.run().unwrap().notes.has("nothing_shown")
    );
    assert_eq!(cover(&shoot(Job::obj("v 1 1 1\nf 1 1 1\n"), &format!("size=1x1; {CUT_OUT}")).0), 0.0);
    let covered = |shape: &str| cover(&shoot(Job::of(shape), &format!("size=60x60; {CUT_OUT}")).0);
    assert!(covered("grid") > 400.0);
    for shape in ["box size=1um", "box size=100km", "box position=10km,0,0"] {
        assert_near(covered(shape), covered("box"), 3.0);
    }
    // A sheet that lies on the ground is lit, not in the ground's shade.
    assert!(srgb_from_linear(light(&from_above(Job::of("grid"), ""), 50, 50)) > 0.7);
}

#[test]
fn a_picture_is_the_same_at_any_thread_count() {
    let bytes = |threads: usize| {
        on_threads(threads, || shoot(Job::of("torus").fragment("thickness=2%; speed=0.2"), "size=120x90").0)
    };
    let alone = bytes(1);
    assert!(!is_blank(&alone) && alone == bytes(3));
}
