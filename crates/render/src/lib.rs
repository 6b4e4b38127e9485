//! Pictures of meshes and clips, ray traced on the CPU. It knows nothing of nodes or of the simulation.
//!
//! `framing` finds a camera for the whole action. For each frame, `scene` places the shapes, `shade` makes the pixels
//! from what `surface` and `paint` say of each hit, `overlay` adds text, and `output` writes the file.
//!
//! This crate is internal. The stable interface is the `flinders` crate.

mod camera;
mod contact;
mod framing;
mod output;
mod overlay;
mod paint;
mod scene;
mod shade;
mod surface;
mod texture;

use std::path::Path;

pub use camera::{Camera, View};
pub use contact::contact_sheet;
use flinders_io::{Pattern, Staging};
use flinders_job::{Context, Error, Limits, Result, bail};
use flinders_mesh::Footage;
use flinders_value::{Color, Timeline};
use framing::Action;
use glam::DVec3;
use image::RgbaImage;
use output::Output;
pub use output::check_output;
pub use paint::ColorBy;
use paint::Paint;
use scene::Stock;

#[derive(Clone, Debug)]
pub struct Settings {
    pub size: [u32; 2],
    pub view: View,
    pub look_at: Option<DVec3>,
    /// The angle from the picture's top to its bottom, in degrees.
    pub fov: f64,
    pub turntable: bool,
    /// Without one, it is transparent.
    pub background: Option<Color>,
    pub ground: bool,
    /// The one frame to show.
    pub frame: Option<u32>,
    /// How many frames to show side by side in one picture.
    pub sheet: Option<usize>,
    pub color_by: Option<ColorBy>,
    pub labels: bool,
    pub matte: bool,
    /// Shadow rays, and as many occlusion rays, for each pixel. Without it, fewer in motion than in a still.
    pub samples: Option<usize>,
}

/// Reads `960x540`.
pub fn parse_size(text: &str, limits: &Limits) -> Result<[u32; 2]> {
    /// An 8K picture. Each pixel takes about 100 bytes while it is made.
    const MOST_PIXELS: u64 = 8192 * 4608;
    let sides = text
        .split_once(['x', 'X', '×', ','])
        .map(|(width, height)| [width, height].map(|side| side.trim().parse::<u32>()));
    let Some([Ok(width @ 1..), Ok(height @ 1..)]) = sides else {
        bail!("`{text}` is not a size of 1 pixel or more, such as 960x540")
    };
    if u64::from(width) * u64::from(height) > MOST_PIXELS {
        bail!("the size {text} is too large: a picture can have as many pixels as 8192x4608");
    }
    limits.check_image_size(width.max(height) as usize).map(|()| [width, height])
}

/// What was rendered.
pub struct Rendered {
    /// For a turntable, as it starts.
    pub camera: Camera,
    pub frames: Vec<u32>,
}

/// Where a picture goes, and who hears of it.
pub struct Destination<'a> {
    pub path: &'a Path,
    pub staging: &'a mut Staging,
    pub context: &'a Context,
}

/// Renders `footage`. One that does not move takes its frames from `timeline`, if it is on a turntable.
pub fn render(
    footage: &dyn Footage,
    timeline: Timeline,
    settings: &Settings,
    to: Destination,
) -> Result<Rendered> {
    let Destination { path, staging, context } = to;
    let moves = footage.timeline().is_some();
    let timeline = footage.timeline().unwrap_or(match settings.frame {
        _ if settings.turntable => timeline,
        frame => Timeline { first: frame.unwrap_or(0), last: frame.unwrap_or(0), ..timeline },
    });
    let holds_many = check_output(path)?.is_movie() || Pattern(path).has_frames();
    let frames = choose_frames(&timeline, settings, holds_many)?;
    let mut sheet = settings
        .sheet
        .map(|_| overlay::Sheet::new(settings.size, frames.len(), settings.background))
        .transpose()?;
    let size = sheet.as_ref().map_or(settings.size, overlay::Sheet::tile_size);

    context.report("Framing", 0, 0);
    let action = Action::of(footage)?;
    if action.is_empty() {
        context.note("nothing_shown", "there are no faces to show, so the picture is empty");
    }
    let camera = action.camera(settings, f64::from(size[0]) / f64::from(size[1]))?;
    let mut paint = Paint::new(settings, &action)?;
    let samples = settings.samples.unwrap_or(if frames.len() > 1 && sheet.is_none() { 2 } else { 8 });
    let mut output = Output::open(path, settings, timeline.fps, staging)?;
    let (mut stock, mut done) = (Stock::new(&action), 0);

    let mut shoot = |frame: u32, instances: &[flinders_mesh::Instance]| {
        if frames.binary_search(&frame).is_err() {
            return Ok(());
        }
        let turns = if settings.turntable {
            f64::from(frame - timeline.first) / timeline.frame_count() as f64
        } else {
            0.0
        };
        let scene = stock.scene(instances, &mut paint, context);
        let (mut picture, pieces) =
            shade::picture(&scene, &paint, &camera.turned(turns), size, samples, settings);
        if settings.labels && overlay::label_pieces(&mut picture, &pieces) > 0 {
            context.note(
                "labels_left_out",
                "some pieces are too crowded to label; try a larger --size, or explode them",
            );
        }
        done += 1;
        context.report("Rendering", done, frames.len());
        context.check()?;
        let Some(sheet) = &mut sheet else { return output.add(frame, with_legend(picture, &paint), staging) };
        sheet.add(&frame.to_string(), picture);
        Ok(())
    };
    footage.roll(&mut |frame, instances| match moves {
        true => shoot(frame, instances),
        false => frames.iter().try_for_each(|&frame| shoot(frame, instances)),
    })?;
    if let Some(sheet) = sheet {
        output.add(frames[0], with_legend(sheet.picture, &paint), staging)?;
    }
    output.finish()?;
    Ok(Rendered { camera, frames })
}

fn with_legend(mut picture: RgbaImage, paint: &Paint) -> RgbaImage {
    paint.legend().iter().for_each(|legend| overlay::draw_legend(&mut picture, legend));
    picture
}

fn choose_frames(timeline: &Timeline, settings: &Settings, holds_many: bool) -> Result<Vec<u32>> {
    let (Timeline { first, last, .. }, span) = (*timeline, u64::from(timeline.last - timeline.first));
    Ok(match (settings.frame, settings.sheet) {
        (Some(_), Some(_)) => return Err(Error::new("give a frame or a sheet of frames, not both").usage()),
        (Some(frame), _) if timeline.frames().contains(&frame) => vec![frame],
        (Some(frame), _) => {
            bail!("frame {frame} is outside the frames {first}..{last}; widen them with --frames")
        }
        (_, Some(count)) => {
            let steps = (count as u64 - 1).min(span);
            (0..=steps).map(|step| first + ((step * span + steps / 2) / steps.max(1)) as u32).collect()
        }
        _ if holds_many => timeline.frames().collect(),
        // At the first frame nothing has happened yet, and at the last it is over.
        _ => vec![first + (span / 4) as u32],
    })
}
