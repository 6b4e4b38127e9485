//! Writes materials as UsdPreviewSurface networks. Each map is a chain of shaders into one input of the surface: a
//! reader of UVs, perhaps a transform, and a texture.

use std::collections::HashMap;
use std::sync::Arc;

use flinders_job::Result;
use flinders_mesh::math::with_v_flipped;
use flinders_mesh::{Alpha, Image, Map, Material, Slot, Wrap, names};
use glam::DAffine2;

use super::text::{SiblingNames, float, floats, line_to};
use crate::usd::preview_surface::{CHANNEL_OUTPUTS, DISPLAY_COLOR, INPUTS};

/// Stores an image beside the layer or in its package, and gives its relative path, unless it can't be written.
pub(super) type StoreImage<'a> = &'a mut dyn FnMut(&Arc<Image>) -> Result<Option<String>>;

/// The Material prims of a layer.
#[derive(Default)]
pub(super) struct Materials {
    /// The children of the scope `/World/Materials`.
    pub text: String,
    names: SiblingNames,
    path_by_address: HashMap<usize, String>,
}

impl Materials {
    /// Adds a prim for `material`, unless it has one. With `has_colors`, it takes its colour from those of the mesh, unless
    /// it has a texture for that.
    pub fn add(&mut self, material: &Arc<Material>, has_colors: bool, store_image: StoreImage) -> Result<()> {
        let address = Arc::as_ptr(material).addr();
        if self.path_by_address.contains_key(&address) {
            return Ok(());
        }
        let name = self.names.claim(&material.name);
        let path = format!("/World/Materials/{name}");
        line_to!(self.text, "def Material \"{name}\"\n{{");
        write_network(&mut self.text, material, has_colors, &path, store_image)?;
        line_to!(self.text, "}}");
        self.path_by_address.insert(address, path);
        Ok(())
    }

    /// The path of a material that has been added.
    pub fn prim_path(&self, material: &Arc<Material>) -> &str {
        &self.path_by_address[&Arc::as_ptr(material).addr()]
    }
}

/// The name of the primvar for a UV set: `st`, `st1` and so on.
pub(super) fn uv_primvar(attribute_name: &str) -> String {
    attribute_name.replacen("uv", "st", 1)
}

/// An input of the surface shader, with the value that its texture, if any, is multiplied by.
#[derive(Clone, Copy)]
enum Input {
    Color([f64; 3]),
    Scalar(f64),
    Normal,
}

impl Input {
    fn of(material: &Material, slot: Slot) -> Self {
        match slot {
            Slot::Color => Self::Color(material.color),
            Slot::Emission => Self::Color(material.emission),
            Slot::Opacity => Self::Scalar(material.plain_opacity()),
            Slot::Metal => Self::Scalar(material.metal),
            Slot::Roughness => Self::Scalar(material.roughness),
            Slot::Normal => Self::Normal,
        }
    }

    fn type_name(self) -> &'static str {
        match self {
            Self::Color(_) => "color3f",
            Self::Scalar(_) => "float",
            Self::Normal => "normal3f",
        }
    }

    /// Its value when it has no texture. The normal then keeps its default.
    fn constant(self) -> Option<String> {
        match self {
            Self::Color(color) => Some(floats(&color)),
            Self::Scalar(level) => Some(float(level)),
            Self::Normal => None,
        }
    }

    fn sampling(self, map: &Map) -> Sampling {
        let raw = Sampling {
            color_space: "raw",
            scale: [1.0; 4],
            bias: "(0, 0, 0, 0)",
            output_type: "float3",
            output: "rgb",
        };
        match self {
            Self::Color([red, green, blue]) => {
                Sampling { color_space: "sRGB", scale: [red, green, blue, 1.0], ..raw }
            }
            Self::Scalar(level) => {
                let output = CHANNEL_OUTPUTS[map.channel.unwrap_or(0)];
                Sampling { scale: [level; 4], output_type: "float", output, ..raw }
            }
            // This takes the image's range of 0 to 1 to that of a unit vector.
            Self::Normal => Sampling { scale: [2.0, 2.0, 2.0, 1.0], bias: "(-1, -1, -1, 0)", ..raw },
        }
    }
}

/// How a UsdUVTexture turns a texel into the value of an input.
struct Sampling {
    color_space: &'static str,
    scale: [f64; 4],
    bias: &'static str,
    output_type: &'static str,
    output: &'static str,
}

/// Writes the contents of the Material prim at `path`.
fn write_network(
    text: &mut String,
    material: &Material,
    has_colors: bool,
    path: &str,
    store_image: StoreImage,
) -> Result<()> {
    line_to!(text, "token outputs:surface.connect = <{path}/surface.outputs:surface>");
    open_shader(text, "surface", "UsdPreviewSurface");
    line_to!(text, "token outputs:surface");
    let mut map_shaders = String::new();
    for (slot, name) in INPUTS {
        if slot == Slot::Opacity && material.is_opaque() {
            continue;
        }
        let input = Input::of(material, slot);
        let type_name = input.type_name();
        if let Some(map) = material.map(slot)
            && let Some(file) = store_image(&map.image)?
        {
            let sampling = input.sampling(map);
            line_to!(text, "{type_name} inputs:{name}.connect = <{path}/{name}.outputs:{}>", sampling.output);
            let uv_source = write_uv_shaders(&mut map_shaders, name, map, path);
            write_texture_shader(&mut map_shaders, name, map, &file, &uv_source, &sampling);
        } else if slot == Slot::Color && has_colors {
            line_to!(text, "{type_name} inputs:{name}.connect = <{path}/{name}.outputs:result>");
            open_shader(&mut map_shaders, name, "UsdPrimvarReader_float3");
            line_to!(map_shaders, r#"string inputs:varname = "{DISPLAY_COLOR}""#);
            line_to!(map_shaders, "float3 inputs:fallback = {}", floats(&material.color));
            line_to!(map_shaders, "float3 outputs:result\n}}");
        } else if let Some(constant) = input.constant() {
            line_to!(text, "{type_name} inputs:{name} = {constant}");
        }
    }
    if let Some(transmission) = material.transmission {
        line_to!(text, "float inputs:ior = {}", float(transmission.ior));
    }
    if let Alpha::Mask(cutoff) = material.alpha {
        line_to!(text, "float inputs:opacityThreshold = {}", float(cutoff));
    }
    line_to!(text, "}}");
    text.push_str(&map_shaders);
    Ok(())
}

fn open_shader(text: &mut String, name: &str, id: &str) {
    line_to!(text, "def Shader \"{name}\"\n{{");
    line_to!(text, r#"uniform token info:id = "{id}""#);
}

/// Writes the shaders that give the UVs for the map of `input`, and returns the path of their output.
fn write_uv_shaders(text: &mut String, input: &str, map: &Map, material_path: &str) -> String {
    open_shader(text, &format!("{input}_uv"), "UsdPrimvarReader_float2");
    line_to!(text, r#"string inputs:varname = "{}""#, uv_primvar(&names::uv(map.uv_set)));
    line_to!(text, "float2 outputs:result\n}}");
    let reader_output = format!("{material_path}/{input}_uv.outputs:result");
    if map.transform == DAffine2::IDENTITY {
        return reader_output;
    }

    let (scale, angle, translation) = with_v_flipped(map.transform).to_scale_angle_translation();
    open_shader(text, &format!("{input}_transform"), "UsdTransform2d");
    line_to!(text, "float2 inputs:in.connect = <{reader_output}>");
    line_to!(text, "float2 inputs:scale = {}", floats(&scale.to_array()));
    line_to!(text, "float inputs:rotation = {}", float(angle.to_degrees()));
    line_to!(text, "float2 inputs:translation = {}", floats(&translation.to_array()));
    line_to!(text, "float2 outputs:result\n}}");
    format!("{material_path}/{input}_transform.outputs:result")
}

fn write_texture_shader(
    text: &mut String,
    name: &str,
    map: &Map,
    file: &str,
    uv_source: &str,
    sampling: &Sampling,
) {
    let [wrap_s, wrap_t] = map.wrap.map(|wrap| match wrap {
        Wrap::Repeat => "repeat",
        Wrap::Clamp => "clamp",
        Wrap::Mirror => "mirror",
    });
    open_shader(text, name, "UsdUVTexture");
    line_to!(text, "asset inputs:file = @./{file}@");
    line_to!(text, "float2 inputs:st.connect = <{uv_source}>");
    line_to!(text, r#"token inputs:sourceColorSpace = "{}""#, sampling.color_space);
    line_to!(text, r#"token inputs:wrapS = "{wrap_s}""#);
    line_to!(text, r#"token inputs:wrapT = "{wrap_t}""#);
    line_to!(text, "float4 inputs:scale = {}", floats(&sampling.scale));
    line_to!(text, "float4 inputs:bias = {}", sampling.bias);
    line_to!(text, "{} outputs:{}\n}}", sampling.output_type, sampling.output);
}
