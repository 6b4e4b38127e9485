//! Render.

use flinders_graph::{Cook, Data, Kind, Param, Pick, Type, Work};
use flinders_io::Staging;
use flinders_job::{Limits, Result};
use flinders_mesh::{Filmed, Footage};
use flinders_render::{ColorBy, Destination, Settings, View, parse_size, render};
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
        Param::new("size", "Size", Type::Text, "960x540", "Width and height, in pixels").checked_by(|text| {
            parse_size(text, &Limits { image_size: usize::MAX, ..Limits::default() }).map(drop)
        }),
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
            "piece, part, fragment, sensor, birth, role, or an attribute, in place of the materials",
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
    ],
    outputs: &[],
    work: Work::Sink(write),
};

fn settings(cook: &Cook) -> Result<Settings> {
    let (params, matte) = (cook.params, cook.params.switch("matte"));
    Ok(Settings {
        size: parse_size(params.text("size"), &cook.context.limits)?,
        view: View::parse(params.text("camera"))?,
        look_at: params.optional_number("look_at").map(|_| params.vector("look_at")),
        fov: params.number("fov"),
        turntable: params.switch("turntable"),
        background: match params.text("background") {
            _ if matte => Some(Color([0.0; 3])),
            "transparent" => None,
            color => Some(Color::parse(color)?),
        },
        ground: params.switch("ground") && !matte,
        frame: params.optional_number("frame").map(|frame| frame as u32),
        sheet: params.optional_number("sheet").map(|count| count as usize),
        color_by: Some(params.text("color_by")).filter(|name| !name.is_empty() && !matte).map(ColorBy::parse),
        labels: params.switch("labels"),
        matte,
        samples: params.optional_number("samples").map(|count| count as usize),
    })
}

fn write(cook: &mut Cook, staging: &mut Staging) -> Result<()> {
    let (settings, path) = (settings(cook)?, cook.params.required_path("path"));
    let footage: &dyn Footage = match cook.data("input")? {
        Data::Mesh(mesh) => mesh,
        Data::Clip(clip) => {
            &Filmed { clip: &**clip, cracked: settings.color_by.as_ref().is_some_and(ColorBy::shows_cracks) }
        }
        Data::Footage(footage) => &**footage,
    };
    if settings.turntable {
        cook.context.limits.check_frames(cook.timeline.frame_count())?;
    }
    let to = Destination { path, staging, context: &cook.context };
    let rendered = render(footage, cook.timeline, &settings, to)?;
    let camera = rendered.camera;
    cook.fact("camera", json!({ "position": camera.position.to_array(), "look_at": camera.look_at.to_array(), "fov": camera.fov }));
    cook.fact("size", settings.size.to_vec());
    cook.fact("frames", rendered.frames);
    Ok(())
}
