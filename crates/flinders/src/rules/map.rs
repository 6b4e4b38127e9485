//! Map.

use std::path::Path;
use std::sync::Arc;

use flinders_geom::mask::{Decode, Grey, Mask};
use flinders_graph::{Cook, Kind, Output, Param, Pick, Type, Work};
use flinders_io::{images, read_file};
use flinders_job::{Context, Key, Result};
use flinders_mesh::names;
use flinders_sim::rules::Map;
use flinders_sim::{Given, Rule};
use flinders_value::{Amount, Random, Unit};

use super::{SEED, amount, vector};

const TYPE: Type = Type::Choice(&[
    ("image", "Image"),
    ("checker", "Checker"),
    ("noise", "Noise"),
    ("radial", "Radial"),
    ("texture", "Material texture"),
    ("attribute", "Attribute"),
]);

pub(crate) static KIND: Kind = Kind {
    name: "map",
    label: "Map",
    help: "Grey levels over a surface, for Fragment's `mask`",
    params: &[
        Param::new(
            "type",
            "Type",
            TYPE,
            "image",
            "An image through the UVs, a pattern in space, or what the mesh has itself",
        ),
        Param::new("path", "Path", Type::Path, "", "The image")
            .picks(Pick::Images)
            .shown_when("type", &["image"]),
        Param::new("uv_set", "UV set", Type::Whole, "0", "Counted from 0")
            .at_least(0.0)
            .shown_when("type", &["image"]),
        amount("size", "Size", Unit::Length, "20%", "Of a square or a cloud")
            .or_share_of("the source's size")
            .shown_when("type", &["checker", "noise"]),
        SEED.shown_when("type", &["noise"]),
        amount("radius", "Radius", Unit::Length, "50%", "Where it has faded to black")
            .or_share_of("the source's size")
            .shown_when("type", &["radial"]),
        vector("centre", "Centre", Unit::Length, "middle", "Where it is white")
            .or_words(&["middle"])
            .shown_when("type", &["radial"]),
        Param::new("attribute", "Attribute", Type::Text, "color", "Such as painted colour")
            .shown_when("type", &["attribute"]),
    ],
    outputs: &[Output::new("map", Type::Map, "For Fragment's `mask`")],
    work: Work::Rule(build),
};

/// The maps that a word stands for, each with the defaults of the rule.
pub(crate) const WORDS: &[&str] = &["checker", "noise", "radial", "texture", "color"];

fn decode(bytes: &[u8], context: &Context) -> Result<Arc<Grey>> {
    context.cached(
        Key::of_bytes(bytes).and(context.limits),
        |grey: &Grey| 2 * grey.levels.len(),
        || images::levels(bytes, &context.limits),
    )
}

fn decoder(cook: &Cook) -> Arc<Decode> {
    let context = cook.context.clone();
    Arc::new(move |image| {
        decode(&image.bytes, &context)
            .map_err(|error| error.about(format_args!("the texture `{}`", image.name)))
    })
}

fn read(path: &Path, cook: &Cook) -> Result<Arc<Grey>> {
    decode(&read_file(path)?, &cook.context).map_err(|error| error.in_file(path))
}

/// The value of a parameter that takes a map.
pub(crate) fn mask(cook: &Cook, key: &str) -> Result<Option<Given<Mask>>> {
    let params = cook.params;
    Ok(Some(Given::Here(match (params.path(key), params.text(key)) {
        (Some(path), _) => Mask::Image(read(path, cook)?, 0),
        (_, "checker") => Mask::Checker(Amount::share(0.2)),
        (_, "noise") => Mask::Noise(Amount::share(0.2), Random::new(params.whole("seed") as u64)),
        (_, "radial") => Mask::Radial(Amount::share(0.5), None),
        (_, "texture") => Mask::Texture(decoder(cook)),
        (_, "color") => Mask::Attribute(names::color(0)),
        _ => return Ok(params.streams(key).pop().map(Given::Stream)),
    })))
}

fn build(cook: &Cook) -> Result<Rule> {
    let params = cook.params;
    let rule = Map {
        kind: params.input("type"),
        image: params.path("path").map(|path| read(path, cook)).transpose()?,
        uv_set: params.input("uv_set"),
        decode: decoder(cook),
        attribute: params.text("attribute").to_owned(),
        size: params.input("size"),
        seed: params.input("seed"),
        radius: params.input("radius"),
        centre: params.optional_input("centre"),
    };
    Ok(rule.into())
}
