//! Reads the polygons and the primvars of a Mesh prim. A primvar is USD's word for an attribute of the geometry.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use flinders_job::{Result, bail};
use flinders_mesh::{Attribute, Meaning, Mesh, names};

use super::error::invalid;
use super::values::{Numbers, PrimAtTime, text_of};
use crate::reading::Reading;
use crate::scene::{Polygons, Winding, check_finite};
use crate::usd::preview_surface::DISPLAY_COLOR;

/// The constant primvars that a prim gets from its ancestors: the prim that has each, by the name of its property.
#[derive(Clone, Default)]
pub(super) struct InheritedPrimvars(pub Rc<BTreeMap<String, PrimAtTime>>);

impl InheritedPrimvars {
    /// Those that the children of `at` get. It has these `properties`.
    pub fn below(&self, at: &PrimAtTime, properties: &[String]) -> Result<Self> {
        let mut all = self.clone();
        for property in
            properties.iter().filter(|name| name.starts_with("primvars:") && !name.ends_with(":indices"))
        {
            if matches!(Interpolation::of(at, property)?, Interpolation::Constant) {
                Rc::make_mut(&mut all.0).insert(property.clone(), at.clone());
            }
        }
        Ok(all)
    }
}

/// What a mesh's materials ask of its primvars.
pub(super) struct Wanted<'a> {
    pub uvs: Vec<&'a str>,
    /// The one that becomes its colours.
    pub color: Option<&'a str>,
}

pub(super) struct Geometry {
    pub mesh: Mesh,
    /// The file's index of each face of the mesh, which is how subsets refer to them.
    pub file_faces: Vec<u32>,
    /// The primvar of each UV set.
    pub uv_primvars: Vec<String>,
}

impl Geometry {
    /// That of a Mesh prim.
    pub fn read(
        at: &PrimAtTime,
        inherited: &InheritedPrimvars,
        wanted: &Wanted,
        reading: &mut Reading,
    ) -> Result<Self> {
        let points = at.numbers("points")?;
        let faces = Faces::read(at, reading)?;
        let positions: Vec<_> = (0..points.row_count()).filter_map(|row| points.vector(row)).collect();
        let point_of = |corner: usize| faces.point_of_corner.get(corner).copied();
        let corners = faces.polygons.checked_rows("points", positions.len(), point_of, reading.context)?;
        if at.prim.attribute("points").value_might_be_time_varying().map_err(invalid)? {
            reading.ignored.add("the motion of single points");
        }
        Self::with_primvars(
            Mesh::new(positions, faces.polygons.topology(corners)),
            faces,
            at,
            inherited,
            wanted,
            reading,
        )
    }

    /// That of a prim such as a Cube, whose `mesh` is ours. Only its constant primvars fit that.
    pub fn generated(
        mesh: Mesh,
        at: &PrimAtTime,
        inherited: &InheritedPrimvars,
        wanted: &Wanted,
    ) -> Result<Self> {
        let mut geometry = Self { mesh, file_faces: Vec::new(), uv_primvars: Vec::new() };
        let constants = inherited.below(at, &at.property_names()?)?;
        let property = format!("primvars:{}", wanted.color.unwrap_or_default());
        if let Some(owner) = constants.0.get(&property) {
            let numbers = owner.numbers(&property)?;
            if numbers.width == 3 && numbers.row_count() > 0 {
                let rows = vec![0; geometry.mesh.topology.corners().len()];
                geometry.mesh.set_attribute(to_attribute(
                    names::color(0),
                    Meaning::Color,
                    &numbers,
                    rows,
                    &geometry.mesh,
                ));
            }
        }
        check_finite(&geometry.mesh)?;
        Ok(geometry)
    }

    fn with_primvars(
        mut mesh: Mesh,
        faces: Faces,
        at: &PrimAtTime,
        inherited: &InheritedPrimvars,
        wanted: &Wanted,
        reading: &mut Reading,
    ) -> Result<Self> {
        let mut uv_primvars = Vec::new();
        for (property, owner) in primvar_properties(at, inherited)? {
            reading.context.check()?;
            let Some(attribute) = read_primvar(&owner, &property, wanted, &faces, &mesh, reading)? else {
                continue;
            };
            if attribute.meaning == Meaning::Uv {
                uv_primvars.push(property.trim_start_matches("primvars:").to_owned());
            }
            mesh.set_attribute(attribute);
        }
        check_finite(&mesh)?;
        Ok(Self { mesh, file_faces: faces.polygons.faces, uv_primvars })
    }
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
        let holes: BTreeSet<u32> = at.numbers("holeIndices")?.indices().into_iter().collect();
        let mut end = 0;
        let runs = sizes.iter().map(|&size| {
            end += size;
            end - size..end
        });
        let polygons = Polygons::new(runs, |face| holes.contains(&(face as u32)), winding, reading)?;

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
        let stated = at.metadata(property, "interpolation")?;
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

/// The properties that may become attributes, each with the prim that has it, in the order in which they are read.
fn primvar_properties(at: &PrimAtTime, inherited: &InheritedPrimvars) -> Result<Vec<(String, PrimAtTime)>> {
    let mut owners = BTreeMap::clone(&inherited.0);
    for name in at.property_names()? {
        if (name == "normals" || name.starts_with("primvars:")) && !name.ends_with(":indices") {
            owners.insert(name, at.clone());
        }
    }
    let mut properties: Vec<_> = owners.into_iter().collect();
    // The usual UVs come first, and `primvars:normals` after the `normals` that it overrides.
    properties.sort_by_key(|(name, _)| name != "primvars:st");
    Ok(properties)
}

/// Whether a primvar has one of the names that programs give UVs of the plain type `float2`.
fn is_named_as_uvs(primvar: &str) -> bool {
    let stem = primvar.trim_end_matches(|last: char| last.is_ascii_digit() || last == '_').to_lowercase();
    ["st", "uv", "uvmap", "uvset", "map"].contains(&stem.as_str())
}

/// The attribute that `mesh` gets for a property, if it has a use for it.
fn read_primvar(
    at: &PrimAtTime,
    property: &str,
    wanted: &Wanted,
    faces: &Faces,
    mesh: &Mesh,
    reading: &mut Reading,
) -> Result<Option<Attribute>> {
    let numbers = at.numbers(property)?;
    let primvar = property.trim_start_matches("primvars:");
    let type_name = at.prim.attribute(property).type_name().map_err(invalid)?;
    let is_uv = wanted.uvs.contains(&primvar)
        || is_named_as_uvs(primvar)
        || type_name.is_some_and(|name| name.to_string().starts_with("texCoord2"));
    // Those of `skel:` are skin weights, which are read apart.
    if numbers.row_count() == 0 || primvar.starts_with("skel:") {
        return Ok(None);
    }
    let (name, meaning) = match (primvar, numbers.width) {
        (_, 2) if is_uv => (names::uv(mesh.attributes_meaning(Meaning::Uv).count()), Meaning::Uv),
        ("normals", 3) => (names::NORMAL.into(), Meaning::Normal),
        (_, 3 | 4) if wanted.color == Some(primvar) => (names::color(0), Meaning::Color),
        (DISPLAY_COLOR, _) => return Ok(None),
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
    // Viewers show such a mesh without the primvar.
    let Ok(row_of_corner) = faces.polygons.checked_rows("", numbers.row_count(), row_of, reading.context)
    else {
        reading.ignored.add(format!("the primvar `{primvar}`, which has too few values"));
        return reading.context.check().map(|()| None);
    };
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
            let with_alpha =
                |color: &[f64]| [0, 1, 2, 3].map(|lane| color.get(lane).map_or(1.0, |&level| level as f32));
            (4, values.chunks_exact(numbers.width).flat_map(with_alpha).collect())
        }
        Meaning::Plain | Meaning::Normal | Meaning::Tangent => {
            (numbers.width, values.iter().map(|&value| value as f32).collect())
        }
    };
    Attribute::table(name, meaning, width, table, Arc::new(row_of_corner))
}
