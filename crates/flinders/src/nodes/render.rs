//! The Render node: its parameters, and how they become the renderer's settings.

use flinders_graph::{Cook, Data, Kind, Param, Pick, Type, Work};
use flinders_io::{Pattern, Staging, rig_clip};
use flinders_job::{Limits, Result};
use flinders_render::{ColorBy, Destination, Settings, Subject, View, parse_size, render};
use flinders_value::{Color, Unit};
use serde_json::json;

pub(crate) static KIND: Kind = Kind {
    name: "render",
    label: "Render",
    help: "Writes a picture or a movie of a mesh, a simulation or a Playback",
    params: &[
        Param::required("input", "Input", Type::Footage, "What to show"),
        Param::required(
            "path",
            "Path",
            Type::Path,
            "A .png, .gif or .mp4 file. #### in the name of a PNG writes one for each frame",
        ),
        Param::new("size", "Size", Type::Text, "960x540", "Width and height, in pixels")
            .checked_by(check_size),
        Param::new(
            "camera",
            "Camera",
            Type::Text,
            "auto",
            "front, back, left, right, top or bottom; the angles AROUND,UP; or a position X,Y,Z",
        )
        .checked_by(|text| View::parse(text).map(drop)),
        Param::new(
            "look_at",
            "Look at",
            Type::Vector(Unit::Length),
            "auto",
            "The point in the middle of the picture",
        )
        .or_words(&["auto"]),
        Param::new(
            "fov",
            "Field of view",
            Type::Number(Unit::Angle),
            "30deg",
            "The angle from the picture's top to its bottom",
        )
        .within(1.0, 160.0),
        Param::new("turntable", "Turntable", Type::Switch, "false", "Go round once over the frames"),
        Param::new("background", "Background", Type::Text, "#e6e8eb", "A colour such as #rrggbb or white")
            .picks(Pick::Colors)
            .or_words(&["transparent"])
            .checked_by(|text| Color::parse(text).map(drop))
            .shown_when("matte", &["false"]),
        Param::new("ground", "Ground", Type::Switch, "true", "Show shadows on a ground under the model")
            .shown_when("matte", &["false"]),
        Param::new(
            "frame",
            "Frame",
            Type::Whole,
            "",
            "Show this frame alone. Without it, one PNG shows the frame a quarter of the way through",
        )
        .within(0.0, u32::MAX as f64),
        Param::new("sheet", "Sheet", Type::Whole, "", "Show this many frames side by side, in one picture")
            .within(1.0, 10_000.0),
        Param::new(
            "color_by",
            "Colour by",
            Type::Text,
            "",
            "piece, part, fragment, sensor, birth, stress, role, or an attribute, in place of the materials",
        )
        .shown_when("matte", &["false"]),
        Param::new("labels", "Labels", Type::Switch, "false", "Write each piece's number on it"),
        Param::new(
            "matte",
            "Matte",
            Type::Switch,
            "false",
            "Show what remains of the model white, and all else black",
        ),
        Param::new(
            "samples",
            "Samples",
            Type::Whole,
            "auto",
            "Rays to the light and to the sky for each pixel. auto is 8 in one picture, and 2 in motion",
        )
        .within(1.0, 256.0)
        .or_words(&["auto"])
        .shown_when("matte", &["false"]),
        Param::new(
            "shutter",
            "Shutter",
            Type::Number(Unit::Percent),
            "0%",
            "Motion blur: for what share of a frame's time the shutter is open. A film camera has 50%",
        )
        .within(0.0, 1.0),
        Param::new("bonds", "Bonds", Type::Switch, "false", "Draw the bonds and the anchors that hold"),
    ],
    outputs: &[],
    work: Work::Sink(write),
};

/// The limit on an image's side is the job's, so that is checked only when the node cooks.
fn check_size(text: &str) -> Result<()> {
    let no_limit = Limits { image_size: usize::MAX, ..Limits::default() };
    parse_size(text, &no_limit)?;
    Ok(())
}

fn settings(cook: &Cook) -> Result<Settings> {
    const BLACK: Color = Color([0.0; 3]);

    let params = cook.params;
    let size = parse_size(params.text("size"), &cook.context.limits)?;
    let view = View::parse(params.text("camera"))?;
    let is_look_at_given = params.optional_number("look_at").is_some();
    // A matte hides the parameters for the background, the ground and the colours, and ignores them.
    let matte = params.switch("matte");
    let background = if matte { Some(BLACK) } else { parse_background(params.text("background"))? };
    let color_by = params.text("color_by");
    Ok(Settings {
        size,
        view,
        look_at: is_look_at_given.then(|| params.vector("look_at")),
        fov: params.number("fov"),
        turntable: params.switch("turntable"),
        background,
        ground: params.switch("ground") && !matte,
        frame: params.optional_number("frame").map(|frame| frame as u32),
        sheet: params.optional_number("sheet").map(|count| count as usize),
        color_by: if matte || color_by.is_empty() { None } else { Some(ColorBy::parse(color_by)) },
        labels: params.switch("labels"),
        bonds: params.switch("bonds"),
        matte,
        samples: params.optional_number("samples").map(|count| count as usize),
        shutter: params.number("shutter"),
    })
}

fn parse_background(text: &str) -> Result<Option<Color>> {
    if text == "transparent" { Ok(None) } else { Ok(Some(Color::parse(text)?)) }
}

fn write(cook: &mut Cook, staging: &mut Staging) -> Result<()> {
    let settings = settings(cook)?;
    let path = cook.params.required_path("path");
    let cracked = settings.color_by.as_ref().is_some_and(ColorBy::shows_cracks);
    let mut input = cook.data("input")?.clone();
    // Pieces are numbered and labelled on the model at rest.
    let shows_pieces = settings.labels || cook.params.text("color_by") == "piece";
    if let Data::Mesh(mesh) = &input
        && !shows_pieces
        && let Some(clip) = rig_clip(mesh, cook.timeline, &cook.context)?
    {
        input = Data::Clip(clip);
    }
    let subject = match &input {
        Data::Mesh(mesh) => Subject::Mesh(mesh),
        Data::Clip(clip) => Subject::Clip { clip: &**clip, cracked, with_bonds: settings.bonds },
    };
    if settings.turntable {
        cook.context.limits.check_frames(cook.timeline.frame_count())?;
    }
    let destination = Destination { path, staging, context: &cook.context };
    let rendered = render(subject, cook.timeline, &settings, destination)?;
    staging.note_earlier_files(&Pattern(path), &cook.context);
    let camera = json!({
        "position": rendered.camera.position.to_array(),
        "look_at": rendered.camera.look_at.to_array(),
        "fov": rendered.camera.fov,
    });
    cook.fact("camera", camera);
    cook.fact("size", settings.size.to_vec());
    cook.fact("frames", rendered.frames);
    Ok(())
}
