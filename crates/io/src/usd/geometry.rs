//! A Mesh prim's polygons and primvars.

use std::sync::Arc;

use flinders_job::{Result, bail};
use flinders_mesh::{Attribute, Domain, Meaning, Mesh, Values, names};

use super::fault;
use super::values::{Moment, word};
use crate::reading::Reading;
use crate::scene::{Polygons, check_finite};

/// Also gives the file's number of each face.
pub(super) fn read(at: &Moment, reading: &mut Reading) -> Result<(Mesh, Vec<u32>)> {
    let (points, sizes, corners) = (
        at.numbers("points")?,
        at.numbers("faceVertexCounts")?.indices(),
        at.numbers("faceVertexIndices")?.indices(),
    );
    if sizes.iter().map(|&size| u64::from(size)).sum::<u64>() != corners.len() as u64 {
        bail!("its faceVertexCounts do not add up to its {} faceVertexIndices", corners.len());
    }
    let runs = sizes.iter().scan(0, |start, size| Some(std::mem::replace(start, *start + size)..*start));
    let polygons = Polygons::new(runs, at.word("orientation")? == "leftHanded", reading);
    let positions: Vec<_> = (0..points.len()).filter_map(|row| points.vector(row)).collect();
    let topology =
        polygons.topology(polygons.index("points", positions.len(), |corner| corners.get(corner).copied())?);
    let mut mesh = Mesh::new(positions, topology);
    let face_of: Vec<u32> =
        sizes.iter().zip(0..).flat_map(|(&size, face)| std::iter::repeat_n(face, size as usize)).collect();

    let mut properties: Vec<String> =
        at.prim.property_names().map_err(fault)?.iter().map(ToString::to_string).collect();
    properties
        .retain(|name| (name == "normals" || name.starts_with("primvars:")) && !name.ends_with(":indices"));
    // The usual UVs come first, and `primvars:normals` after the `normals` that it overrides.
    properties.sort_by_key(|name| (name != "primvars:st", name.clone()));
    for property in &properties {
        let (numbers, attribute, own) = (
            at.numbers(property)?,
            at.prim.attribute(property.as_str()),
            property.trim_start_matches("primvars:"),
        );
        let is_uv = attribute
            .type_name()
            .map_err(fault)?
            .is_some_and(|kind| kind.to_string().starts_with("texCoord2"))
            || (own == "st" && numbers.width == 2);
        let (name, meaning) = match (own, numbers.width) {
            _ if numbers.len() == 0 || own.starts_with("skel:") => continue,
            (_, 2) if is_uv => (names::uv(mesh.attributes_meaning(Meaning::Uv).count()), Meaning::Uv),
            ("normals", 3) => (names::NORMAL.into(), Meaning::Normal),
            ("displayColor", 3) => (names::color(0), Meaning::Color),
            (names::PIECE, 1) => (own.into(), Meaning::Category),
            (_, 1..=4) => (names::custom(own), Meaning::Plain),
            _ => continue,
        };
        let spread = attribute
            .get_metadata("interpolation")
            .map_err(fault)?
            .and_then(word)
            .unwrap_or(if property == "normals" { "vertex" } else { "constant" }.into());
        let element = |corner: usize| match spread.as_str() {
            "constant" => 0,
            "uniform" => face_of[corner],
            "faceVarying" => corner as u32,
            _ => corners[corner],
        };
        let rows =
            Some(at.numbers(&format!("{property}:indices"))?.indices()).filter(|rows| !rows.is_empty());
        let row = |corner: usize| {
            rows.as_ref().map_or(Some(element(corner)), |rows| rows.get(element(corner) as usize).copied())
        };
        let index = polygons.index(&format!("`{own}`"), numbers.len(), row)?;
        if meaning == Meaning::Category {
            let labels = (0..mesh.face_count())
                .map(|face| numbers.values[index[mesh.topology.start(face)] as usize].max(-1.0) as i32);
            mesh.set_attribute(Attribute::labels(name, labels.collect::<Vec<_>>()));
            continue;
        }
        let (width, floats): (usize, Vec<f64>) = match meaning {
            Meaning::Uv => (2, numbers.values.chunks_exact(2).flat_map(|uv| [uv[0], 1.0 - uv[1]]).collect()),
            Meaning::Color => {
                (4, numbers.values.chunks_exact(3).flat_map(|rgb| [rgb[0], rgb[1], rgb[2], 1.0]).collect())
            }
            _ => (numbers.width, numbers.values),
        };
        let values = Values::Float(Arc::new(floats.into_iter().map(|value| value as f32).collect()));
        mesh.set_attribute(Attribute {
            index: Some(Arc::new(index)),
            ..Attribute::new(name, Domain::Corner, meaning, width, values)
        });
    }
    if at.prim.attribute("points").value_might_be_time_varying().map_err(fault)? {
        reading.ignored.add("the motion of single points");
    }
    check_finite(&mesh).map(|()| (mesh, polygons.faces))
}
