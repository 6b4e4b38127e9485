//! Fragment's sensors: masks, gradients, variation and lights.

use flinders_mesh::Bounds;
use glam::DVec3;

use crate::job::*;
use crate::watch::*;

/// A level sheet 1 m square, of `side`² quads that each break alone.
fn tiles(job: Job, settings: &str) -> Job {
    job.fragment(&format!("type=faces; visible_edges_only=true; speed=0; {settings}")).set("", "frames=0..24")
}

fn sheet(side: usize) -> Job {
    Job::of(&format!("grid columns={side}; rows={side}"))
}

fn grey(width: u32, height: u32, level: impl Fn(u32, u32) -> u8) -> Vec<u8> {
    flinders_io::images::png(
        "",
        &image::GrayImage::from_fn(width, height, |x, y| [level(x, y)].into()).into(),
    )
    .bytes
}

/// The sensor value of each fragment, from when it goes under a threshold that falls from 1 to 0 in a second.
fn values(job: Job) -> Vec<(f64, Bounds)> {
    let born = job.set("break", "threshold=0s=1,1s=0").born();
    born.into_iter().map(|(birth, bounds)| (1.0 - birth.time + 0.5 / 120.0, bounds)).collect()
}

const HALF_A_TICK: f64 = 0.501 / 120.0;

#[test]
fn an_image_gives_its_stored_levels_through_the_uvs_and_a_gradient_remaps_them() {
    const LEVELS: [u8; 4] = [0, 64, 128, 255];
    for (gradient, remap) in [
        ("black,white", (|x| x) as fn(f64) -> f64),
        ("white,black", |x| 1.0 - x),
        ("0=0,0.5=1,1=0", |x| 1.0 - (2.0 * x - 1.0).abs()),
    ] {
        let job = sheet(4);
        job.file("mask.png", grey(4, 1, |x, _| LEVELS[x as usize]));
        let found = values(tiles(job, &format!("mask=mask.png; gradient={gradient}")));
        assert_eq!(found.len(), 16);
        for (value, bounds) in found {
            let level = f64::from(LEVELS[(4.0 * (bounds.centre().x + 0.5)) as usize]) / 255.0;
            assert_near(value, remap(level), HALF_A_TICK);
        }
    }
}

#[test]
fn a_mask_is_ignored_while_its_switch_is_off_and_can_be_wired_with_its_gradient() {
    let job = sheet(4);
    job.file("mask.png", grey(1, 1, |_, _| 51));
    let job = tiles(job, "threshold=0.5; mask={from='dark'}; gradient={from='reverse'}; from_to=left_right");
    let job = job.add("dark", "map", "path=mask.png").add("reverse", "gradient", "stops=1,0");
    assert_eq!(job.births().len(), 16);
    let births = job.set("break", "mask_on=false").births();
    assert!(births.len() == 8 && births.iter().all(|birth| birth.centre.x > 0.0));
}

#[test]
fn a_speck_in_the_middle_of_a_large_face_is_found_if_the_samples_are_close_enough() {
    let job = sheet(1);
    job.file("mask.png", grey(50, 50, |x, y| if (x, y) == (30, 12) { 255 } else { 0 }));
    let job = tiles(job, "threshold=0.5; mask=mask.png");
    assert_eq!(job.births().len(), 1);
    let job = job.set("break", "sensor_spacing=2m");
    assert!(job.births().is_empty());
    assert_says(
        &job.set("break", "sensor_spacing=0").error(),
        &["rule `break`", "`sensor_spacing` is so small"],
    );
}

#[test]
fn procedural_maps_need_no_uvs() {
    let checker =
        tiles(sheet(4), "threshold=0.5; mask={from='map'}").add("map", "map", "type=checker; size=25cm");
    let cell = |at: DVec3| ((at.x + 0.5) * 4.0) as usize + ((at.z + 0.5) * 4.0) as usize;
    assert!(checker.births().len() == 8 && checker.births().iter().all(|birth| cell(birth.centre) % 2 == 0));

    let radial = tiles(sheet(4), "mask={from='map'}").add("map", "map", "type=radial; radius=1m");
    for (value, bounds) in exactly(16, values(radial)) {
        let nearest = DVec3::ZERO.clamp(bounds.min, bounds.max);
        assert_near(value, 1.0 - nearest.length(), HALF_A_TICK + 1e-4);
    }

    let noise = |seed: u32| values(tiles(sheet(30), &format!("mask=noise; seed={seed}")));
    let (first, (least, most)) = (noise(0), span(noise(0).iter().map(|one| one.0)));
    assert!(least < 0.3 && most > 0.7 && first != noise(1), "{least} {most}");
    assert!(Job::obj(&cube([0.0; 3], 1.0)).fragment("mask=noise; threshold=0.7").births().len() > 5);
}

#[test]
fn painted_colour_and_the_meshs_own_texture_become_brightness() {
    let painted = "v 0 0 0 .5 .5 .5\nv 1 0 0 .5 .5 .5\nv 0 1 0 .5 .5 .5\nv 2 0 0 0 1 0\nv 3 0 0 0 0 0\nv 2 1 0 0 0 0\nf 1 2 3\nf 4 5 6\n";
    let found = values(tiles(Job::obj(painted), "mask=color"));
    assert_near(found[0].0, 0.7152, HALF_A_TICK);
    assert_near(found[1].0, 0.5, HALF_A_TICK + 1e-6);

    let job = Job::obj("mtllib m.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n");
    job.file("m.mtl", "newmtl a\nmap_Kd t.png\n");
    job.file("t.png", png([255, 0, 0, 255]));
    assert_near(values(tiles(job, "mask=texture"))[0].0, 0.2126, HALF_A_TICK);
}

#[test]
fn a_mask_that_the_mesh_cannot_take_names_the_rule_and_the_cause() {
    for (mask, cause) in
        [("mask.png", "an image needs UVs"), ("color", "no attribute `color`"), ("texture", "no material")]
    {
        let job = Job::obj(&cube([0.0; 3], 1.0));
        job.file("mask.png", png([255; 4]));
        assert_says(&job.fragment(&format!("mask={mask}")).error(), &["rule `break`", "`mask`", cause]);
    }
    let job = sheet(1);
    job.file("mask.png", "no image");
    assert_says(&job.fragment("mask=mask.png").error(), &["mask.png", "not a PNG"]);
    assert_says(&sheet(1).fragment("mask_on=true").error(), &["there is no `mask`"]);
}

#[test]
fn variation_lowers_each_fragment_by_one_even_draw() {
    let found = values(tiles(sheet(30), "gradient=1; variation=40%"));
    let (least, most) = span(found.iter().map(|one| one.0));
    assert!((0.59..0.61).contains(&least) && most > 0.99);
    assert_near(found.iter().map(|one| one.0).sum::<f64>() / 900.0, 0.8, 0.015);
}

fn lit(job: Job, light: &str, settings: &str) -> Job {
    tiles(job, &format!("lights={{from='lamp'}}; {settings}")).add("lamp", "light", light)
}

#[test]
fn light_goes_by_intensity_angle_and_falloff() {
    for (light, expected) in [
        ("type=directional; intensity=0.8; direction=1,-1,0", (|_| 0.8 / 2f64.sqrt()) as fn(f64) -> f64),
        ("intensity=0.9; position=0,1,0", |distance| 0.9 / distance),
        ("intensity=0.9; position=0,1,0; falloff=inverse_square", |distance| 0.9 / distance.powi(3)),
        ("intensity=0.9; position=0,1,0; range=2m", |distance| {
            0.9 / distance * (1.0 - (distance / 2.0).powi(4))
        }),
    ] {
        let found = values(lit(sheet(4), light, ""));
        assert_eq!(found.len(), 16);
        for (value, bounds) in found {
            assert_near(
                value,
                expected(DVec3::Y.clamp(bounds.min, bounds.max).distance(DVec3::Y)),
                HALF_A_TICK + 1e-4,
            );
        }
    }
}

#[test]
fn by_default_only_what_is_in_a_bright_cone_goes() {
    let job = lit(sheet(20), "type=spot; position=0,1,0; cone=20deg", "");
    let reach = 10f64.to_radians().tan();
    let nearest = |bounds: &Bounds| DVec3::ZERO.clamp(bounds.min, bounds.max).length();
    let (born, all) = (job.born(), job.fragments());
    assert!(born.iter().all(|(_, bounds)| nearest(bounds) <= reach));
    assert!(born.len() >= non_empty(all.iter().filter(|mesh| nearest(&mesh.bounds()) < reach - 0.008)).len());
    assert!(job.set("lamp", "intensity=0.9").births().is_empty());
}

#[test]
fn attached_faces_cast_shadows_and_a_mask_multiplies_the_light() {
    let layers = || {
        let job =
            sheet(10).add("roof", "grid", "width=0.5m; depth=1m; columns=1; rows=1; position=0.25,0.5,0");
        job.add("both", "merge", "inputs=shape,roof")
    };
    // The roof goes at once, and only then does the light reach what was under it.
    for (birth, bounds) in exactly(101, lit(layers(), "type=directional", "").born()) {
        assert_eq!(birth.time > 0.0, bounds.min.y < 0.1 && bounds.min.x > -1e-9, "{bounds:?}");
    }
    // A mask that is black at the roof's height keeps the roof, and so its shadow.
    let job = lit(layers(), "type=directional", "mask={from='low'}; gradient=0=0,0.0001=1");
    let births = job.add("low", "map", "type=radial; centre=0,-100,0; radius=100.4m").births();
    assert!(births.len() == 50 && births.iter().all(|birth| birth.centre.x < 0.0));
}

#[test]
fn light_on_the_back_of_a_face_counts_only_when_asked() {
    let job = lit(Job::of("box"), "type=spot; position=0,3,0; cone=2deg", "");
    assert_eq!(job.births().len(), 1);
    let births = job.set("break", "light_backs=true").births();
    assert!(births.len() == 2 && births[1].centre.y == -0.5 && births[1].time > 0.0);
    assert_says(&sheet(1).fragment("use_lights=true").error(), &["rule `break`", "has no light"]);
}

#[test]
fn with_no_fragments_the_level_and_what_remains_are_as_ever() {
    let job = Job::of("sphere").fragment("threshold=0s=1,1s=0; thickness=2%").set("", "frames=0..24");
    let remaining =
        |job: &Job| job.stills()[12].iter().find(|part| part.0 == "remaining_0").unwrap().1.positions.clone();
    let (levels, shell) = (job.summary().levels.clone(), remaining(&job));
    let job = job.set("break", "no_fragments=true");
    assert!(job.births().is_empty() && job.summary().levels == levels && remaining(&job) == shell);
    assert!(job.stills()[12].len() == 1 && job.stills()[24].is_empty());
}
