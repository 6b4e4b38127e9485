//! Reads the polygons and the primvars of a Mesh prim. A primvar is USD's word for an attribute of the geometry.

use std::sync::Arc;

use flinders_job::{Context, Result, bail};
use flinders_mesh::{Attribute, Meaning, Mesh, names};

use super::error::invalid;
use super::values::{Numbers, PrimAtTime, text_of};
use crate::reading::Reading;
use crate::scene::{Polygons, Winding, check_finite};

pub(super) struct Geometry {
    pub mesh: Mesh,
    /// The file's index of each face of the mesh, which is how subsets refer to them.
    pub file_faces: Vec<u32>,
}

pub(super) fn read_geometry(at: &PrimAtTime, reading: &mut Reading) -> Result<Geometry> {
    let context = reading.context;
    let points = at.numbers("points")?;
    let faces = Faces::read(at, reading)?;
    let positions: Vec<_> = (0..points.row_count()).filter_map(|row| points.vector(row)).collect();
    let point_of = |corner: usize| faces.point_of_corner.get(corner).copied();
    let corners = faces.polygons.checked_rows("points", positions.len(), point_of, context)?;
    let mut mesh = Mesh::new(positions, faces.polygons.topology(corners));

    for property in primvar_properties(at)? {
        context.check()?;
        if let Some(attribute) = read_primvar(at, &property, &faces, &mesh, context)? {
            mesh.set_attribute(attribute);
        }
    }
    if at.prim.attribute("points").value_might_be_time_varying().map_err(invalid)? {
        reading.ignored.add("the motion of single points");
    }
    check_finite(&mesh)?;
    Ok(Geometry { mesh, file_faces: faces.polygons.faces })
}

/// A prim's faces, with the corners and the faces numbered as in the file.
struct Faces {
    polygons: Polygons,
    point_of_corner: Vec<u32>,
    face_of_corner: Vec<u32>,
}

impl Faces {
    fn read(at: &PrimAtTime, reading: &mut Reading) -> Result<Self> {
        let sizes = at.numbers("faceVertexCounts")?.indices();
        let point_of_corner = at.numbers("faceVertexIndices")?.indices();
        let corner_count = point_of_corner.len();
        if sizes.iter().map(|&size| u64::from(size)).sum::<u64>() != corner_count as u64 {
            bail!("its faceVertexCounts do not add up to its {corner_count} faceVertexIndices");
        }

        let is_left_handed = at.text("orientation")? == "leftHanded";
        let winding = if is_left_handed { Winding::Clockwise } else { Winding::Counterclockwise };
        let mut end = 0;
        let runs = sizes.iter().map(|&size| {
            end += size;
            end - size..end
        });
        let polygons = Polygons::new(runs, winding, reading)?;

        let mut face_of_corner = Vec::with_capacity(corner_count);
        for (face, &size) in sizes.iter().enumerate() {
            face_of_corner.extend(std::iter::repeat_n(face as u32, size as usize));
        }
        Ok(Self { polygons, point_of_corner, face_of_corner })
    }

    /// Which of a primvar's elements a corner has.
    fn element_of(&self, corner: usize, interpolation: Interpolation) -> u32 {
        match interpolation {
            Interpolation::Constant => 0,
            Interpolation::Uniform => self.face_of_corner[corner],
            Interpolation::Vertex => self.point_of_corner[corner],
            Interpolation::FaceVarying => corner as u32,
        }
    }
}

/// What a primvar has an element for: the whole mesh, each face, each point or each corner.
#[derive(Clone, Copy)]
enum Interpolation {
    Constant,
    Uniform,
    Vertex,
    FaceVarying,
}

impl Interpolation {
    fn of(at: &PrimAtTime, property: &str) -> Result<Self> {
        let stated = at.prim.attribute(property).get_metadata("interpolation").map_err(invalid)?;
        Ok(match stated.and_then(text_of).as_deref() {
            None if property == "normals" => Self::Vertex,
            None | Some("constant") => Self::Constant,
            Some("uniform") => Self::Uniform,
            Some("faceVarying") => Self::FaceVarying,
            // `vertex` and `varying` differ only on a subdivision surface.
            Some(_) => Self::Vertex,
        })
    }
}

/// The names of the properties that may become attributes, in the order in which they are read.
fn primvar_properties(at: &PrimAtTime) -> Result<Vec<String>> {
    let mut properties: Vec<String> =
        at.prim.property_names().map_err(invalid)?.iter().map(ToString::to_string).collect();
    properties
        .retain(|name| (name == "normals" || name.starts_with("primvars:")) && !name.ends_with(":indices"));
    // The usual UVs come first, and `primvars:normals` after the `normals` that it overrides.
    properties.sort_by_key(|name| (name != "primvars:st", name.clone()));
    Ok(properties)
}

/// The attribute that `mesh` gets for a property, if it has a use for it.
fn read_primvar(
    at: &PrimAtTime,
    property: &str,
    faces: &Faces,
    mesh: &Mesh,
    context: &Context,
) -> Result<Option<Attribute>> {
    let numbers = at.numbers(property)?;
    let primvar = property.trim_start_matches("primvars:");
    let type_name = at.prim.attribute(property).type_name().map_err(invalid)?;
    let is_uv = primvar == "st" || type_name.is_some_and(|name| name.to_string().starts_with("texCoord2"));
    // Those of `skel:` are skin weights, which are read apart.
    if numbers.row_count() == 0 || primvar.starts_with("skel:") {
        return Ok(None);
    }
    let (name, meaning) = match (primvar, numbers.width) {
        (_, 2) if is_uv => (names::uv(mesh.attributes_meaning(Meaning::Uv).count()), Meaning::Uv),
        ("normals", 3) => (names::NORMAL.into(), Meaning::Normal),
        ("displayColor", 3) => (names::color(0), Meaning::Color),
        (names::PIECE, 1) => (names::PIECE.into(), Meaning::Category),
        (_, 1..=4) => (names::custom(primvar), Meaning::Plain),
        _ => return Ok(None),
    };

    let interpolation = Interpolation::of(at, property)?;
    // An element is what the primvar has one value for: a corner, a point, a face or the mesh. A row is one of its values.
    let row_of_element = at.numbers(&format!("{property}:indices"))?.indices();
    let row_of = |corner: usize| {
        let element = faces.element_of(corner, interpolation);
        if row_of_element.is_empty() { Some(element) } else { row_of_element.get(element as usize).copied() }
    };
    let row_of_corner =
        faces.polygons.checked_rows(&format!("`{primvar}`"), numbers.row_count(), row_of, context)?;
    Ok(Some(to_attribute(name, meaning, &numbers, row_of_corner, mesh)))
}

fn to_attribute(
    name: String,
    meaning: Meaning,
    numbers: &Numbers,
    row_of_corner: Vec<u32>,
    mesh: &Mesh,
) -> Attribute {
    let values = &numbers.values;
    let (width, table) = match meaning {
        Meaning::Category => {
            const NO_PIECE: f64 = -1.0;
            let label = |face: usize| {
                let row = row_of_corner[mesh.topology.start(face)];
                values[row as usize].max(NO_PIECE) as i32
            };
            return Attribute::labels(name, Vec::from_iter((0..mesh.face_count()).map(label)));
        }
        Meaning::Uv => {
            // V runs up in USD, and down in a mesh.
            let (uvs, _) = values.as_chunks();
            (2, uvs.iter().flat_map(|&[u, v]| [u as f32, (1.0 - v) as f32]).collect())
        }
        Meaning::Color => {
            let (colors, _) = values.as_chunks();
            (4, colors.iter().flat_map(|&[r, g, b]| [r as f32, g as f32, b as f32, 1.0]).collect())
        }
        Meaning::Plain | Meaning::Normal | Meaning::Tangent => {
            (numbers.width, values.iter().map(|&value| value as f32).collect())
        }
    };
    Attribute::table(name, meaning, width, table, Arc::new(row_of_corner))
}
