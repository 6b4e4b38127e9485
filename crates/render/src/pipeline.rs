//! Renders a mesh or a clip to a file: chooses the frames, finds the camera, and then draws and encodes one frame at a time.

use std::path::Path;

use flinders_io::{Pattern, Staging};
use flinders_job::{Context, Error, Result, bail};

use flinders_value::Timeline;
use image::RgbaImage;

use crate::bonds::draw_bonds;
use crate::camera::Camera;
use crate::dust::Dust;
use crate::false_color::FalseColor;
use crate::framing::Framing;
use crate::labels::label_pieces;
use crate::output::{Output, check_output};
use crate::picture::Picture;
use crate::scene::SceneBuilder;
use crate::settings::Settings;
use crate::sheet::Sheet;
use crate::shutter::{Exposure, Motion};
use crate::subject::{Cloudlet, Contents, Instance, Subject};
use crate::tracer::{Resolution, Tracer};

/// The shadow rays for each pixel, unless the settings say.
const RAYS_IN_A_STILL: usize = 8;
const RAYS_IN_MOTION: usize = 2;

/// What was rendered.
pub struct Rendered {
    /// For a turntable, as it starts.
    pub camera: Camera,
    pub frames: Vec<u32>,
}

/// Where a picture goes, and the job that it is part of.
pub struct Destination<'a> {
    pub path: &'a Path,
    pub staging: &'a mut Staging,
    pub context: &'a Context,
}

/// Renders `subject`. If that does not move, a turntable takes its frames from `timeline`.
pub fn render(
    subject: Subject,
    timeline: Timeline,
    settings: &Settings,
    to: Destination,
) -> Result<Rendered> {
    let Destination { path, staging, context } = to;
    let timeline = subject.timeline().unwrap_or_else(|| timeline_of_still(timeline, settings));
    let frames = choose_frames(&timeline, settings, path)?;
    let mut sheet = match settings.sheet {
        Some(_) => Some(Sheet::new(settings.size, frames.len(), settings.background)?),
        None => None,
    };
    let [width, height] = sheet.as_ref().map_or(settings.size, Sheet::tile_size);
    let default_rays = if frames.len() > 1 && sheet.is_none() { RAYS_IN_MOTION } else { RAYS_IN_A_STILL };
    let resolution = Resolution { width, height, shadow_rays: settings.samples.unwrap_or(default_rays) };

    if settings.shutter > 0.0 && subject.timeline().is_none() {
        context.note("no_effect", "`shutter` has no effect, since nothing moves");
    } else if settings.shutter > 0.0 && frames == [timeline.first] {
        let text = "`shutter` has no effect without the frame before; write the animation, and render a --frame of that";
        context.note("no_effect", text);
    }
    if settings.bonds && subject.timeline().is_none() {
        context.note("no_effect", "`bonds` has no effect, since only a simulation has any");
    }
    let mut renderer = Renderer::new(subject, timeline, resolution, settings, context)?;
    let mut output = Output::open(path, settings, timeline.fps, staging)?;
    let mut done = 0;
    visit_frames(subject, &frames, settings.shutter > 0.0, |frame, contents, before| {
        let picture = renderer.draw(frame, contents, before)?;
        done += 1;
        context.report("Rendering", done, frames.len());
        context.check()?;
        match &mut sheet {
            Some(sheet) => sheet.add(&frame.to_string(), picture),
            None => output.add(frame, renderer.with_legend(picture), staging, context)?,
        }
        Ok(())
    })?;
    if let Some(sheet) = sheet {
        output.add(frames[0], renderer.with_legend(sheet.picture), staging, context)?;
    }
    output.finish(context)?;
    Ok(Rendered { camera: renderer.camera, frames })
}

/// A subject that does not move has one frame, unless it is on a turntable.
fn timeline_of_still(timeline: Timeline, settings: &Settings) -> Timeline {
    if settings.turntable {
        return timeline;
    }
    let frame = settings.frame.unwrap_or(0);
    Timeline { first: frame, last: frame, ..timeline }
}

/// The frames to draw for the file at `path`, in ascending order. There is at least one.
fn choose_frames(timeline: &Timeline, settings: &Settings, path: &Path) -> Result<Vec<u32>> {
    let holds_many = check_output(path)?.is_movie() || Pattern(path).has_frames();
    let Timeline { first, last, .. } = *timeline;
    let span = u64::from(last - first);
    match (settings.frame, settings.sheet) {
        (Some(_), Some(_)) => Err(Error::new("give a frame or a sheet of frames, not both").usage()),
        (Some(frame), None) if timeline.frames().contains(&frame) => Ok(vec![frame]),
        (Some(frame), None) => {
            bail!("frame {frame} is outside the frames {first}..{last}; widen them with --frames")
        }
        (None, Some(count)) => {
            // They are spread evenly from the first to the last, each rounded to the nearest frame.
            let steps = (count as u64 - 1).min(span);
            Ok((0..=steps).map(|step| first + ((step * span + steps / 2) / steps.max(1)) as u32).collect())
        }
        (None, None) if holds_many => Ok(timeline.frames().collect()),
        // At the first frame nothing has happened yet, and at the last it is over.
        (None, None) => Ok(vec![first + (span / 4) as u32]),
    }
}

/// Calls `visit` with the contents of each of `frames`, and if it `looks_back` with the instances of the frame before.
/// A subject that does not move has the same ones in all.
fn visit_frames(
    subject: Subject,
    frames: &[u32],
    looks_back: bool,
    mut visit: impl FnMut(u32, &Contents, &[Instance]) -> Result<()>,
) -> Result<()> {
    let moves = subject.timeline().is_some();
    let mut before = Vec::new();
    subject.play(&mut |frame, contents| {
        if !moves {
            for &frame in frames {
                visit(frame, contents, &before)?;
            }
        } else if frames.binary_search(&frame).is_ok() {
            visit(frame, contents, &before)?;
        }
        if looks_back {
            before = contents.instances.clone();
        }
        Ok(())
    })
}

/// What stays the same from frame to frame.
struct Renderer<'a> {
    settings: &'a Settings,
    context: &'a Context,
    timeline: Timeline,
    resolution: Resolution,
    camera: Camera,
    false_color: FalseColor,
    scenes: SceneBuilder,
    /// Its instances keep their sets alive, so that a set that is hidden for a while keeps its appearance in `scenes`.
    _framing: Framing,
}

impl<'a> Renderer<'a> {
    /// Plays the subject once, to find the camera and the range of the false colours.
    fn new(
        subject: Subject,
        timeline: Timeline,
        resolution: Resolution,
        settings: &'a Settings,
        context: &'a Context,
    ) -> Result<Self> {
        context.report("Framing", 0, 0);
        let framing = Framing::new(subject, context)?;
        if framing.is_empty() {
            context.note("nothing_shown", "there are no faces to show, so the picture is empty");
        }
        let camera = framing.camera(settings, resolution.aspect(), context)?;
        let false_color = FalseColor::new(settings, &framing, context)?;
        let scenes = SceneBuilder::new(&framing);
        Ok(Self { settings, context, timeline, resolution, camera, false_color, scenes, _framing: framing })
    }

    fn trace(&mut self, camera: &Camera, instances: &[Instance], dust: &[Cloudlet]) -> Result<Picture> {
        let scene = self.scenes.build(instances, &self.false_color, self.context)?;
        let tracer = Tracer::new(&scene, &self.false_color, camera, self.resolution, self.settings);
        // Dust would hide what a matte or false colours are there to show.
        let shows_dust = !self.settings.matte && self.settings.color_by.is_none();
        Picture::trace(&tracer, &Dust::new(if shows_dust { dust } else { &[] }, &tracer), self.context)
    }

    /// Blurs `image` by the `motion` while the shutter was open.
    fn blur(
        &mut self,
        image: &mut RgbaImage,
        camera: &Camera,
        motion: &Motion,
        dust: &[Cloudlet],
    ) -> Result<()> {
        const PIXELS_PER_STEP: f64 = 1.5;
        const MOST_STEPS: f64 = 24.0;
        let height = 2.0 * camera.half_extent(1.0).y * camera.position.distance(camera.look_at);
        let pixels = self.settings.shutter * motion.furthest() / height * f64::from(self.resolution.height);
        let steps = (pixels / PIXELS_PER_STEP).round().min(MOST_STEPS) as u32;
        if steps > 0 {
            let mut exposure = Exposure::new(image);
            for step in 1..=steps {
                let instances = motion.back(self.settings.shutter * f64::from(step) / f64::from(steps));
                exposure.add(&self.trace(camera, &instances, dust)?.image);
            }
            exposure.develop(image);
        }
        Ok(())
    }

    fn draw(&mut self, frame: u32, contents: &Contents, before: &[Instance]) -> Result<RgbaImage> {
        let Contents { instances, dust, bonds } = contents;
        let turns = if self.settings.turntable {
            f64::from(frame - self.timeline.first) / self.timeline.frame_count() as f64
        } else {
            0.0
        };
        let camera = self.camera.orbited(turns);
        let Picture { mut image, pieces } = self.trace(&camera, instances, dust)?;
        if !before.is_empty() {
            self.blur(&mut image, &camera, &Motion::new(instances, before), dust)?;
        }
        draw_bonds(&mut image, bonds, &camera);
        if self.settings.labels {
            let left_out = label_pieces(&mut image, &pieces, self.context)?;
            if left_out > 0 {
                let text = "some pieces are too crowded to label; try a larger --size, or explode them";
                self.context.note("labels_left_out", text);
            }
        }
        Ok(image)
    }

    fn with_legend(&self, mut picture: RgbaImage) -> RgbaImage {
        if let Some(legend) = self.false_color.legend() {
            legend.draw(&mut picture);
        }
        picture
    }
}

#[cfg(test)]
mod tests {
    use flinders_geom::primitives::cuboid;
    use flinders_job::testing::assert_cancellable;
    use glam::DVec3;

    use super::*;
    use crate::camera::View;

    #[test]
    fn one_picture_can_be_cancelled_in_each_pass_over_its_pixels() {
        let settings = Settings {
            size: [128, 100],
            view: View::From(DVec3::Z),
            look_at: None,
            fov: 30.0,
            turntable: false,
            background: None,
            ground: true,
            frame: None,
            sheet: None,
            color_by: None,
            labels: false,
            bonds: false,
            matte: false,
            samples: None,
            shutter: 0.0,
        };
        let resolution = Resolution { width: 128, height: 100, shadow_rays: 1 };
        let mesh = cuboid(DVec3::ONE, 1);
        // There are four passes, and each checks once for each row of 128 pixels.
        assert_cancellable(4 * 100, |context| {
            let mut renderer =
                Renderer::new(Subject::Mesh(&mesh), Timeline::default(), resolution, &settings, context)?;
            visit_frames(Subject::Mesh(&mesh), &[0], false, |frame, contents, before| {
                renderer.draw(frame, contents, before).map(drop)
            })
        });
    }
}
