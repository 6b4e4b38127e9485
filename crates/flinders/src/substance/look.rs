//! The materials of a substance.

use std::sync::Arc;

use flinders_files::images::jpeg;
use flinders_geom::measure::Measures;
use flinders_geom::solid::{InsideLook, OutsideLook};
use flinders_job::{Context, Key, Result};
use flinders_mesh::{Image, Map, Material, Mesh, Slot, Transmission, names};
use flinders_value::{Choice, Color};
use glam::DVec3;

use super::library::Substance;
use super::texture::{BRICKS, Figure, Paint, Pixels};

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Inside,
    Outside,
}

/// A texture's `true_size`, within what suits the pieces. A much smaller one would repeat on each, and a much larger one
/// would show its pixels.
pub(crate) fn texture_size(true_size: f64, mesh: &Mesh, count: usize) -> f64 {
    let piece_size = (Measures::of(mesh).area / 2.0 / count as f64).sqrt().max(f64::MIN_POSITIVE);
    true_size.clamp(2.5 * piece_size, 8.0 * piece_size)
}

impl Substance {
    /// How the pieces of `mesh` look. `color` replaces that of their cut faces, and `uv_size` is the length of a texture.
    pub fn look(
        &self,
        mesh: &Mesh,
        color: Option<Color>,
        uv_size: f64,
        grain: DVec3,
        context: &Context,
    ) -> Result<InsideLook> {
        let outside = self.outside_look(mesh, uv_size, context)?;
        let mut material = self.material(Side::Inside, color, context)?;
        // Clear cut faces would only show the back of an opaque outside.
        if outside.is_none() && mesh.materials.iter().all(|own| own.is_opaque()) {
            material.transmission = None;
        }
        Ok(InsideLook {
            material: Some(Arc::new(material)),
            uv_size: Some(uv_size),
            grain: Some(grain),
            outside,
        })
    }

    /// How the faces of `mesh` look that have no material, if there are any.
    pub fn outside_look(&self, mesh: &Mesh, uv_size: f64, context: &Context) -> Result<Option<OutsideLook>> {
        if mesh
            .labels(names::MATERIAL)
            .map_or(mesh.face_count() == 0, |labels| labels.iter().all(|&label| label >= 0))
        {
            return Ok(None);
        }
        let has_bricks = self.values.choice::<Figure>("outside_figure") == Figure::Bricks;
        let material = Arc::new(self.material(Side::Outside, None, context)?);
        Ok(Some(OutsideLook { material, uv_size, bricks: has_bricks.then(|| BRICKS.as_dvec2()) }))
    }

    /// Its material for one `side`. With a `color`, that replaces its own, and the accent changes alike.
    fn material(&self, side: Side, color: Option<Color>, context: &Context) -> Result<Material> {
        let (prefix, name) = match side {
            Side::Inside => ("inside", format!("{}_inside", self.name)),
            Side::Outside => ("outside", self.name.clone()),
        };
        let values = &self.values;
        let number = |key: &str| values.number(&format!("{prefix}_{key}"));
        let parsed = |key: &str| Color::parse(values.text(&format!("{prefix}_{key}")));
        let mut paint = Paint {
            figure: values.choice(&format!("{prefix}_figure")),
            color: parsed("color")?.0,
            accent: parsed("accent")?.0,
            relief: number("relief"),
        };
        if let Some(Color(color)) = color {
            paint.accent = [0, 1, 2].map(|k| paint.accent[k] * color[k] / paint.color[k].max(0.05));
            paint.color = color;
        }

        let share = number("transmission");
        let transmission =
            (share > 0.0).then(|| Transmission { share, ior: values.number("ior"), is_solid: true });
        let plain = Material { roughness: number("roughness"), transmission, ..Material::plain(&name) };
        if paint.figure == Figure::Plain {
            return Ok(Material { color: Color(paint.color).linear(), ..plain });
        }
        let key = Key::default().with((
            "substance",
            &name,
            paint.figure.name(),
            paint.color,
            paint.accent,
            paint.relief,
        ));
        let bytes = |maps: &Vec<(Slot, Map)>| maps.iter().map(|(_, map)| map.image.bytes.len()).sum();
        let maps = context.cached(key, bytes, || maps(&name, &paint, context))?;
        Ok(Material { color: [1.0; 3], maps: maps.to_vec(), ..plain })
    }
}

fn maps(name: &str, paint: &Paint, context: &Context) -> Result<Vec<(Slot, Map)>> {
    let Pixels { color, normal, roughness } = paint.pixels(context)?;
    let encode = |purpose: &str, pixels: &[[u8; 3]]| -> Result<Arc<Image>> {
        Ok(Arc::new(jpeg(&format!("{name}_{purpose}"), pixels)?))
    };
    let (color, normal) = rayon::join(|| encode("color", &color), || encode("normal", &normal));
    Ok(vec![
        (Slot::Color, Map::new(color?)),
        (Slot::Normal, Map::new(normal?)),
        (Slot::Roughness, Map::new(encode("roughness", &roughness)?)),
    ])
}
