//! Colours that stand for a label or a value, in place of the materials.

use std::sync::Arc;

use flinders_geom::pieces::piece_labels;
use flinders_geom::shell::Side;
use flinders_job::text::suggestion;
use flinders_job::{Result, bail};
use flinders_mesh::{Attribute, Domain, Instance, Mesh, Values, names};
use flinders_value::Color;
use glam::{DVec3, Vec3A};

use crate::Settings;
use crate::framing::Action;
use crate::scene::Hit;
use crate::surface::narrow;

#[derive(Clone, Debug, PartialEq)]
pub enum ColorBy {
    Piece,
    Part,
    Fragment,
    Sensor,
    Birth,
    Role,
    Attribute(String),
}

impl ColorBy {
    const NAMED: [(&str, Self); 6] = [
        ("piece", Self::Piece),
        ("part", Self::Part),
        ("fragment", Self::Fragment),
        ("sensor", Self::Sensor),
        ("birth", Self::Birth),
        ("role", Self::Role),
    ];

    pub fn parse(text: &str) -> Self {
        Self::NAMED
            .into_iter()
            .find(|named| named.0 == text)
            .map_or_else(|| Self::Attribute(text.to_owned()), |named| named.1)
    }

    /// Whether fragments must show as such before they have broken off.
    pub fn shows_cracks(&self) -> bool {
        matches!(self, Self::Fragment | Self::Sensor | Self::Birth)
    }
}

pub(crate) enum Legend {
    Range { title: String, least: f64, most: f64 },
    Swatches(Vec<(&'static str, Color)>),
}

const ROLES: [u32; 3] = [0xd9d4c7, 0xe8643c, 0x3f7fc4];
const NO_VALUE: u32 = 0x9a9a9a;

/// From dark blue through green to yellow, lighter all the way, so that it also reads without colour vision.
pub(crate) fn ramp(share: f64) -> Color {
    let stops = [0x35246e, 0x2c64a8, 0x1fa39a, 0x7fcf52, 0xfbe43c].map(|hex| DVec3::from(Color::hex(hex).0));
    let along = share.clamp(0.0, 1.0) * 4.0;
    let from = (along as usize).min(3);
    Color(stops[from].lerp(stops[from + 1], along - from as f64).to_array())
}

pub(crate) struct Paint {
    by: Option<ColorBy>,
    needs_pieces: bool,
    /// For values, as against labels: the least and the most.
    range: Option<(f64, f64)>,
}

fn magnitude(attribute: &Attribute, value: glam::DVec4) -> f64 {
    if attribute.width == 1 { value.x } else { value.truncate().length() }
}

impl Paint {
    pub fn new(settings: &Settings, action: &Action) -> Result<Self> {
        let mut sets: Vec<_> = action.cast.iter().map(|instance| &instance.shape.set).collect();
        sets.dedup_by(|a, b| Arc::ptr_eq(a, b));
        let meshes = || sets.iter().map(|set| &set.mesh);
        let needs_pieces = settings.labels || settings.color_by == Some(ColorBy::Piece);
        if needs_pieces && action.cast.len() > 1 && meshes().any(|mesh| mesh.labels(names::PIECE).is_none()) {
            bail!("these objects have no piece numbers; put a Separate Pieces node before the simulation");
        }
        let span = |values: &mut dyn Iterator<Item = f64>| {
            values
                .filter(|value| value.is_finite())
                .map(|value| (value, value))
                .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
        };
        let range = match &settings.color_by {
            _ if action.is_empty() => None,
            Some(ColorBy::Sensor | ColorBy::Birth)
                if action.cast.iter().all(|instance| instance.sensor.is_none()) =>
            {
                bail!(
                    "only a simulation has sensors and births; use `fragment --preview`, or render a graph"
                );
            }
            Some(ColorBy::Sensor) => Some((0.0, 1.0)),
            Some(ColorBy::Birth) => {
                span(&mut action.cast.iter().filter_map(|instance| instance.birth)).or(Some((0.0, 0.0)))
            }
            Some(ColorBy::Role) if meshes().all(|mesh| mesh.select(&[Side::Edge.name().into()]).is_err()) => {
                bail!("only fragments have roles; use `fragment --preview`, or render a graph");
            }
            Some(ColorBy::Attribute(name)) => {
                let found: Vec<&Attribute> = meshes().filter_map(|mesh| mesh.attribute(name)).collect();
                if found.is_empty() {
                    let known =
                        meshes().flat_map(|mesh| &mesh.attributes).map(|attribute| attribute.name.as_str());
                    bail!(
                        "there is no attribute `{name}` to colour by{}",
                        suggestion(name, known.chain(ColorBy::NAMED.map(|named| named.0)))
                    );
                }
                let is_label = matches!(found[0].values, Values::Int(_)) && found[0].domain == Domain::Face;
                let mut values =
                    found.iter().flat_map(|one| (0..one.row_count()).map(|row| magnitude(one, one.row(row))));
                span(&mut values).filter(|_| !is_label)
            }
            _ => None,
        };
        Ok(Self { by: settings.color_by.clone(), needs_pieces, range })
    }

    /// The piece of each face, if the picture shows pieces. They are numbered as Separate Pieces numbers them.
    pub fn pieces(&self, mesh: &Mesh) -> Option<Arc<Vec<i32>>> {
        self.needs_pieces.then(|| piece_labels(mesh))
    }

    /// What the picture is coloured by, where that is a property of the mesh.
    pub fn attribute(&self, mesh: &Mesh, pieces: Option<&Arc<Vec<i32>>>) -> Option<Attribute> {
        match self.by.as_ref()? {
            ColorBy::Piece => Some(Attribute::labels("", pieces?.clone())),
            ColorBy::Part => mesh.attribute(names::PART).cloned(),
            ColorBy::Attribute(name) => mesh.attribute(name).cloned(),
            ColorBy::Role => {
                let mut sides = vec![0; mesh.face_count()];
                for side in Side::ALL {
                    mesh.select(&[side.name().into()])
                        .iter()
                        .flat_map(|faces| faces.ones())
                        .for_each(|face| sides[face] = side as i32);
                }
                Some(Attribute::labels("", sides))
            }
            _ => None,
        }
    }

    /// The linear colour at a hit, unless the materials decide.
    pub fn color(&self, hit: &Hit) -> Option<Vec3A> {
        let Instance { id, sensor, birth, .. } = *hit.placed.instance;
        let own =
            hit.placed.skin.painted.as_ref().map(|attribute| magnitude(attribute, hit.value(attribute)));
        let value = match self.by.as_ref()? {
            ColorBy::Fragment => Some(id as f64),
            ColorBy::Sensor => sensor,
            ColorBy::Birth => birth,
            // The objects of an animated file are its parts.
            ColorBy::Part => own.or(Some(id as f64)),
            _ => own,
        };
        let color = match (value.filter(|value| value.is_finite()), self.range) {
            (Some(side), _) if self.by == Some(ColorBy::Role) => Color::hex(ROLES[side as usize]),
            (Some(value), Some((least, most))) => {
                ramp(if most > least { (value - least) / (most - least) } else { 0.5 })
            }
            (Some(label), None) if label != -1.0 => Color::distinct(label),
            _ => Color::hex(NO_VALUE),
        };
        Some(narrow(color.linear()))
    }

    pub fn legend(&self) -> Option<Legend> {
        let title = match self.by.as_ref()? {
            ColorBy::Role => {
                return Some(Legend::Swatches(
                    Side::ALL.map(|side| (side.name(), Color::hex(ROLES[side as usize]))).into(),
                ));
            }
            ColorBy::Birth => "birth (s)",
            ColorBy::Attribute(name) => name,
            _ => "sensor",
        };
        self.range.map(|(least, most)| Legend::Range { title: title.to_owned(), least, most })
    }
}
