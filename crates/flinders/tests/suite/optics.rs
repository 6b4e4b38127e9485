//! Render: glass, layers, normal maps, motion blur and the ground, against what optics and geometry predict.

use image::RgbaImage;

use crate::job::*;
use crate::pictures::{CUT_OUT, cover, from_above, from_front, light, shoot};

impl Job {
    /// Makes the last node's mesh of clear, solid glass.
    fn glazed(self) -> Self {
        self.shatter("substance=glass; count=1")
    }
}

/// The first column of the middle row that is dark.
fn first_dark_column(picture: &RgbaImage) -> f64 {
    (20..80).find(|&x| light(picture, x, 50) < 0.25).unwrap().into()
}

#[test]
fn each_of_many_panes_lets_through_what_fresnel_says() {
    for count in [1, 6] {
        let mut job = Job::new();
        let names: Vec<String> = (0..count).map(|pane| format!("pane{pane}")).collect();
        for (pane, name) in names.iter().enumerate() {
            job = job.add(name, "box", &format!("size=1,1,0.01; position=0,0,{}", pane as f64 / 10.0));
        }
        let job = job.add("all", "merge", &format!("inputs={}", names.join(",")));
        job.file(
            "clear.toml",
            "outside_figure = \"plain\"\noutside_color = \"white\"\noutside_transmission = 100",
        );
        let settings = format!("substance={}; count=1", job.path("clear.toml").display());
        let picture = from_front(job.shatter(&settings), CUT_OUT);
        assert_near(1.0 - f64::from(picture[(50, 50)][3]) / 255.0, 0.96f64.powi(2 * count), 0.01);
    }
}

#[test]
fn what_lies_behind_twenty_translucent_layers_shows() {
    let mut job = Job::new();
    let names: Vec<String> = (0..10).map(|layer| format!("layer{layer}")).collect();
    for (layer, name) in names.iter().enumerate() {
        job = job.add(name, "box", &format!("size=1,1,0.01; position=0,0,{}", layer as f64 / 10.0));
    }
    let job = job.add("all", "merge", &format!("inputs={}", names.join(","))).add(
        "paint",
        "material",
        "color=red; opacity=5%",
    );
    assert_near(1.0 - f64::from(from_front(job, CUT_OUT)[(50, 50)][3]) / 255.0, 0.95f64.powi(20), 0.01);
}

#[test]
fn a_slanted_block_of_glass_shifts_what_lies_behind_it_as_snell_says() {
    let job = Job::of("box size=3,1,0.6").add("turned", "transform", "rotate=0,45,0").glazed();
    let job =
        job.add("card", "box", "size=1,1,0.01; position=0.5,0,-2").add("paint", "material", "color=black");
    let picture =
        from_front(job.add("all", "merge", "inputs=shatter,paint"), "ground=false; background=white");
    let incident = 45f64.to_radians();
    let refracted = (incident.sin() / 1.52).asin();
    let shift = 0.6 * (incident - refracted).sin() / refracted.cos();
    assert_near((first_dark_column(&picture) - 50.0).abs(), 50.0 * shift, 1.5);
}

#[test]
fn a_normal_map_turns_a_face_to_the_light_or_from_it() {
    let brightness = |color: [u8; 4]| {
        let job = Job::of("grid");
        job.file("normal.png", png(color));
        light(&from_above(job.add("paint", "material", "color=grey; normal_image=normal.png"), ""), 50, 50)
    };
    // The light is on the left.
    let [flat, left, right] = [128, 50, 205].map(|red| brightness([red, 128, 230, 255]));
    // By Lambert's law for the key light and the sky, with the normal tilted by 37°.
    assert_near(left / flat, 1.05, 0.03);
    assert_near(right / flat, 0.69, 0.04);
}

#[test]
fn an_open_shutter_smears_a_body_over_its_path_and_keeps_its_area() {
    let picture = |shutter: u32| {
        let job = Job::new().add("shape", "box", "size=0.4").add("sim", "simulation", "");
        let job = job
            .add("gun", "emitter", "shape=shape; burst=1; direction=1,0,0; speed=12; position=-0.6,0,0")
            .set("", "frames=0..2");
        from_front(job, &format!("{CUT_OUT}; frame=2; shutter={shutter}%"))
    };
    let width = |picture: &RgbaImage| (0..100).filter(|&x| picture[(x, 50)][3] > 10).count() as f64;
    let [sharp, blurred] = [0, 50].map(picture);
    // In half a frame it moves 25 cm.
    assert_near(width(&blurred) - width(&sharp), 12.5, 1.5);
    assert_near(cover(&blurred), cover(&sharp), 8.0);
}

#[test]
fn the_ground_is_at_the_floor_and_does_not_follow_what_falls_past_it() {
    let picture = |falls: bool, floor: &str| {
        let job =
            Job::of("box").add("pebble", "box", "size=0.05; position=3,0,0").add("sim", "simulation", "");
        let mut job = job.add("block", "object_to_particle", "mesh=shape; group=still").add(
            "stone",
            "object_to_particle",
            "mesh=pebble; group=loose",
        );
        if falls {
            job = job.add("fall", "gravity", "particle=loose");
        }
        if !floor.is_empty() {
            job = job.add("floor", "floor", &format!("particle=still; height={floor}"));
        }
        let (picture, _) = shoot(
            job.set("", "frames=0..16"),
            "size=60x60; camera=0,3,5; look_at=0,0,0; frame=0; background=white",
        );
        picture.pixels().map(|pixel| f64::from(pixel[1])).collect::<Vec<_>>()
    };
    let difference =
        |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| (a - b).abs()).sum::<f64>() / a.len() as f64;
    let still = picture(false, "");
    assert!(difference(&still, &picture(true, "")) < 1.5);
    assert!(difference(&still, &picture(false, "-2")) > 3.0);
}
