//! False colours, which show a label or a value in place of the materials.

use std::sync::Arc;

use flinders_geom::pieces::piece_labels;
use flinders_geom::shell::Side;
use flinders_job::text::suggestion;
use flinders_job::{Context, Result, bail};
use flinders_mesh::{Attribute, Domain, Mesh, Values, names};
use flinders_value::Color;
use glam::{DVec4, Vec3A};

use crate::framing::Framing;
use crate::legend::{Legend, Swatch, ValueRange, ramp};
use crate::settings::{ColorBy, Settings};
use crate::subject::Instance;
use crate::vector::to_f32;

/// The colour of each `Side`, in its order.
const SIDE_COLORS: [u32; 3] = [0xd9d4c7, 0xe8643c, 0x3f7fc4];
const NO_VALUE_COLOR: u32 = 0x9a9a9a;
const NO_LABEL: f64 = -1.0;

pub(crate) struct FalseColor {
    /// Without it, the materials decide.
    color_by: Option<ColorBy>,
    needs_pieces: bool,
    /// Values have a range, and are shown on a ramp. Labels have none, and get a distinct colour each.
    range: Option<ValueRange>,
}

impl FalseColor {
    /// It fails if the subject lacks what `settings` ask to show.
    pub fn new(settings: &Settings, framing: &Framing, context: &Context) -> Result<Self> {
        let instances = &framing.instances;
        let mut meshes: Vec<&Mesh> = instances.iter().map(|instance| &instance.shape.set.mesh).collect();
        meshes.dedup_by(|a, b| std::ptr::eq(*a, *b));

        let needs_pieces = settings.labels || settings.color_by == Some(ColorBy::Piece);
        if needs_pieces
            && instances.len() > 1
            && meshes.iter().any(|mesh| mesh.labels(names::PIECE).is_none())
        {
            bail!("these objects have no piece numbers; put a Separate Pieces node before the simulation");
        }
        // A model's own attribute of that name wins.
        let mut color_by = settings.color_by.clone();
        if color_by == Some(ColorBy::Stress) && meshes.iter().any(|mesh| mesh.attribute("stress").is_some()) {
            color_by = Some(ColorBy::Attribute("stress".to_owned()));
        }
        let range = match &color_by {
            Some(color_by) if !framing.is_empty() => value_range(color_by, instances, &meshes, context)?,
            _ => None,
        };
        Ok(Self { color_by, needs_pieces, range })
    }

    /// The piece of each face, if the picture shows pieces. They are numbered as Separate Pieces numbers them.
    pub fn pieces(&self, mesh: &Mesh) -> Option<Arc<Vec<i32>>> {
        self.needs_pieces.then(|| piece_labels(mesh))
    }

    /// What the picture is coloured by, if that is a property of the mesh and not of an instance.
    pub fn attribute(&self, mesh: &Mesh, pieces: Option<&Arc<Vec<i32>>>) -> Option<Attribute> {
        match self.color_by.as_ref()? {
            ColorBy::Piece => Some(Attribute::labels("", pieces?.clone())),
            ColorBy::Part => mesh.attribute(names::PART).cloned(),
            ColorBy::Attribute(name) => mesh.attribute(name).cloned(),
            ColorBy::Role => Some(Attribute::labels("", side_labels(mesh))),
            ColorBy::Fragment | ColorBy::Sensor | ColorBy::Birth | ColorBy::Stress => None,
        }
    }

    /// The linear colour at a point of `instance`, unless the materials decide. `mesh_value` is the [`magnitude`]
    /// of [`attribute`](Self::attribute) there.
    pub fn color(&self, instance: &Instance, mesh_value: Option<f64>) -> Option<Vec3A> {
        let color_by = self.color_by.as_ref()?;
        let value = match color_by {
            ColorBy::Fragment => Some(instance.id as f64),
            ColorBy::Sensor => instance.sensor,
            ColorBy::Birth => instance.birth,
            ColorBy::Stress => instance.stress.map(|share| f64::from(share).min(1.0)),
            // The objects of an animated file are its parts.
            ColorBy::Part => mesh_value.or(Some(instance.id as f64)),
            ColorBy::Piece | ColorBy::Role | ColorBy::Attribute(_) => mesh_value,
        };
        let color = match (value.filter(|value| value.is_finite()), self.range) {
            (Some(side), _) if *color_by == ColorBy::Role => Color::hex(SIDE_COLORS[side as usize]),
            (Some(value), Some(range)) => ramp(range.share(value)),
            (Some(label), None) if label != NO_LABEL => Color::distinct(label),
            _ => Color::hex(NO_VALUE_COLOR),
        };
        Some(to_f32(color.linear()))
    }

    pub fn legend(&self) -> Option<Legend> {
        let title = match self.color_by.as_ref()? {
            ColorBy::Piece | ColorBy::Part | ColorBy::Fragment => return None,
            ColorBy::Role => {
                let swatch =
                    |side: Side| Swatch { name: side.name(), color: Color::hex(SIDE_COLORS[side as usize]) };
                return Some(Legend::Swatches(Side::ALL.map(swatch).into()));
            }
            ColorBy::Sensor => "sensor",
            ColorBy::Birth => "birth (s)",
            ColorBy::Stress => "stress / strength",
            ColorBy::Attribute(name) => name,
        };
        Some(Legend::Ramp { title: title.to_owned(), range: self.range? })
    }
}

/// The one number that stands for a `value` of `attribute`: itself, or the length of a vector.
pub(crate) fn magnitude(attribute: &Attribute, value: DVec4) -> f64 {
    if attribute.width == 1 { value.x } else { value.truncate().length() }
}

/// The index of each face's `Side`. A face in none of their selections counts as the first.
fn side_labels(mesh: &Mesh) -> Vec<i32> {
    let mut labels = vec![0; mesh.face_count()];
    for side in Side::ALL {
        let Ok(faces) = mesh.select(&[side.name().into()]) else { continue };
        for face in faces.ones() {
            labels[face] = side as i32;
        }
    }
    labels
}

/// The range of the values that `color_by` names, or none if they are labels.
fn value_range(
    color_by: &ColorBy,
    instances: &[Instance],
    meshes: &[&Mesh],
    context: &Context,
) -> Result<Option<ValueRange>> {
    match color_by {
        ColorBy::Piece | ColorBy::Part | ColorBy::Fragment => Ok(None),
        ColorBy::Sensor | ColorBy::Birth if instances.iter().all(|instance| instance.sensor.is_none()) => {
            bail!("only a simulation has sensors and births; use `fragment --preview`, or render a graph")
        }
        ColorBy::Stress if instances.iter().all(|instance| instance.stress.is_none()) => {
            bail!(
                "only pieces whose bonds carry load have a stress; use `smash`, or Bonds with model = \"stress\""
            )
        }
        ColorBy::Sensor | ColorBy::Stress => Ok(Some(ValueRange { least: 0.0, most: 1.0 })),
        ColorBy::Birth => {
            let range = finite_range(instances.iter().filter_map(|instance| instance.birth), context)?;
            Ok(range.or(Some(ValueRange { least: 0.0, most: 0.0 })))
        }
        ColorBy::Role => {
            if meshes.iter().all(|mesh| mesh.select(&[Side::Edge.name().into()]).is_err()) {
                bail!("only fragments have roles; use `fragment --preview`, or render a graph");
            }
            Ok(None)
        }
        ColorBy::Attribute(name) => attribute_range(name, meshes, context),
    }
}

fn attribute_range(name: &str, meshes: &[&Mesh], context: &Context) -> Result<Option<ValueRange>> {
    let attributes: Vec<&Attribute> = meshes.iter().filter_map(|mesh| mesh.attribute(name)).collect();
    let Some(first) = attributes.first() else {
        let known = meshes.iter().flat_map(|mesh| &mesh.attributes).map(|attribute| attribute.name.as_str());
        let keywords = ColorBy::KEYWORDS.map(|(keyword, _)| keyword);
        bail!("there is no attribute `{name}` to colour by{}", suggestion(name, known.chain(keywords)));
    };
    let holds_labels = matches!(first.values, Values::Int(_)) && first.domain == Domain::Face;
    if holds_labels {
        return Ok(None);
    }
    finite_range(attributes.into_iter().flat_map(magnitudes), context)
}

fn magnitudes(attribute: &Attribute) -> impl Iterator<Item = f64> {
    (0..attribute.row_count()).map(|row| magnitude(attribute, attribute.row(row)))
}

/// The range of those `values` that are finite, if any is.
fn finite_range(values: impl Iterator<Item = f64>, context: &Context) -> Result<Option<ValueRange>> {
    let mut least = f64::INFINITY;
    let mut most = f64::NEG_INFINITY;
    for (index, value) in values.enumerate() {
        context.check_at(index)?;
        if value.is_finite() {
            least = least.min(value);
            most = most.max(value);
        }
    }
    Ok((least <= most).then_some(ValueRange { least, most }))
}
