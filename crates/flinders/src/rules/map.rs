//! Declares Map, which gives grey levels over a surface. It also reads the parameters of other rules and nodes that
//! take a map, and decodes the images for both.

use std::path::Path;
use std::sync::Arc;

use flinders_files::{images, read_file};
use flinders_geom::mask::{Decode, Grey, Mask};
use flinders_graph::{Cook, Kind, Output, Param, Pick, Type, Work};
use flinders_job::{Context, Key, Result};
use flinders_mesh::names;
use flinders_sim::rules::{Map, MapType};
use flinders_sim::{Given, Rule};
use flinders_value::{Amount, Choice, Random, Unit, choice};

use super::{SEED, amount, vector};

pub(crate) static KIND: Kind = Kind {
    name: "map",
    label: "Map",
    help: "Grey levels over a surface, for Fragment's `mask`",
    params: &[
        Param::new(
            "type",
            "Type",
            Type::Choice(MapType::OPTIONS),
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

fn build(cook: &Cook) -> Result<Rule> {
    let params = cook.params;
    let image = match params.path("path") {
        Some(path) => Some(read_image(path, &cook.context)?),
        None => None,
    };
    let rule = Map {
        kind: params.input("type"),
        image,
        uv_set: params.input("uv_set"),
        decode: texture_decoder(&cook.context),
        attribute: params.text("attribute").to_owned(),
        size: params.input("size"),
        seed: params.input("seed"),
        radius: params.input("radius"),
        centre: params.optional_input("centre"),
    };
    Ok(rule.into())
}

choice! {
    /// A map that can be asked for by one word. It has the default settings of the Map rule.
    enum Preset {
        Checker = ("checker", "Checker"),
        Noise = ("noise", "Noise"),
        Radial = ("radial", "Radial"),
        Texture = ("texture", "Material texture"),
        Color = ("color", "Painted colour"),
    }
}

/// The name of each preset, for the declaration of a parameter that takes a map.
pub(crate) const WORDS: &[&str] = &{
    let mut words = [""; Preset::OPTIONS.len()];
    let mut index = 0;
    while index < words.len() {
        let (name, _label) = Preset::OPTIONS[index];
        words[index] = name;
        index += 1;
    }
    words
};

impl Preset {
    fn mask(self, cook: &Cook) -> Mask {
        const SIZE: f64 = 0.2;
        const RADIUS: f64 = 0.5;
        match self {
            Self::Checker => Mask::Checker(Amount::share(SIZE)),
            Self::Noise => Mask::Noise(Amount::share(SIZE), Random::new(cook.params.whole("seed") as u64)),
            Self::Radial => Mask::Radial(Amount::share(RADIUS), None),
            Self::Texture => Mask::Texture(texture_decoder(&cook.context)),
            Self::Color => Mask::Attribute(names::color(0)),
        }
    }
}

/// The value of the parameter `key`, which takes a map: the path of an image, one of [`WORDS`], or a wire from a Map
/// rule. It is `None` if the parameter is not set.
pub(crate) fn mask(cook: &Cook, key: &str) -> Result<Option<Given<Mask>>> {
    const FIRST_UV_SET: usize = 0;
    let params = cook.params;
    if let Some(path) = params.path(key) {
        let image = read_image(path, &cook.context)?;
        return Ok(Some(Given::Here(Mask::Image(image, FIRST_UV_SET))));
    }
    let word = params.text(key);
    if let Some(preset) = Preset::ALL.iter().find(|preset| preset.name() == word) {
        return Ok(Some(Given::Here(preset.mask(cook))));
    }
    Ok(params.streams(key).pop().map(Given::Stream))
}

fn read_image(path: &Path, context: &Context) -> Result<Arc<Grey>> {
    let bytes = read_file(path)?;
    decode_image(&bytes, context).map_err(|error| error.in_file(path))
}

/// A function that decodes a material's texture. Which textures are needed is known only when a mask meets its mesh.
fn texture_decoder(context: &Context) -> Arc<Decode> {
    let context = context.clone();
    Arc::new(move |image| {
        decode_image(&image.bytes, &context)
            .map_err(|error| error.about(format_args!("the texture `{}`", image.name)))
    })
}

/// The grey levels of an image file's `bytes`. The limits are part of the key, because they may refuse the image.
fn decode_image(bytes: &[u8], context: &Context) -> Result<Arc<Grey>> {
    let key = Key::of_bytes(bytes).with(context.limits);
    let size_in_bytes = |grey: &Grey| size_of_val(&grey.levels[..]);
    context.cached(key, size_in_bytes, || images::levels(bytes, &context.limits))
}
