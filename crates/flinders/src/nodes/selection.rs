//! The Selection node, which evaluates an expression for each face, and names the faces for which it is true.

use flinders_geom::Groups;
use flinders_geom::measure::{Measures, face_area, face_centre};
use flinders_graph::{Cook, Data, Kind, Param, Type, Work};
use flinders_job::{Context, Result, bail};
use flinders_mesh::{Attribute, FaceSet, Mesh, by_chunks, names};
use flinders_value::expr::{self, Datum, Expr, Measure};
use flinders_value::{Random, Unit};
use glam::{DVec3, DVec4};

use super::{INPUT, MESH};

pub(crate) static KIND: Kind = Kind {
    name: "selection",
    label: "Selection",
    help: "Names the faces for which an expression is true",
    params: &[
        INPUT,
        Param::new(
            "name",
            "Name",
            Type::Text,
            "selection",
            "What to call them. It replaces a selection of that name",
        ),
        Param::required(
            "expression",
            "Expression",
            Type::Condition,
            "Such as piece >= 3 and area < 1cm2, or part = \"Lid\"",
        ),
    ],
    outputs: MESH,
    work: Work::Node(cook),
};

fn cook(cook: &mut Cook) -> Result<Data> {
    let mut mesh = cook.mesh("input");
    let name = cook.params.text("name");
    let variables = variables(&mesh);
    let types: Vec<_> = variables.iter().map(|variable| (variable.name, variable.ty)).collect();
    let text = cook.params.text("expression");
    let condition = Expr::compile(text, &types, cook.timeline.fps, &cook.context.limits)?;
    if condition.result() != expr::Type::Bool {
        bail!("the expression gives {}, not true or false", condition.result().describe());
    }

    let faces = matching_faces(&mesh, &condition, &variables, Random::new(0).named(name), &cook.context)?;
    let count = faces.count_ones(..);
    if count == 0 {
        cook.context.note("empty_selection", format!("no face matches the selection `{name}`"));
    }
    cook.fact("faces", count);
    mesh.selections.set(name, faces);
    Ok(Data::Mesh(mesh))
}

/// Something that an expression can ask about a face.
struct Variable<'a> {
    name: &'a str,
    ty: expr::Type,
    source: Source<'a>,
}

/// Where the value of a variable comes from.
#[derive(Clone, Copy)]
enum Source<'a> {
    Number(fn(&Mesh, usize) -> f64),
    Vector(fn(&Mesh, usize) -> DVec3),
    PartName,
    MaterialName,
    /// A measure of the piece that the face belongs to.
    Piece(fn(&Measures) -> f64),
    /// The mean over the face's corners.
    Attribute(&'a Attribute),
}

/// The variables that `mesh` has. Of two with one name, an expression gets the first.
fn variables(mesh: &Mesh) -> Vec<Variable<'_>> {
    use expr::Type;
    let variable = |name, ty, source| Variable { name, ty, source };
    let mut variables = vec![
        variable("face", Type::PLAIN, Source::Number(|_, face| face as f64)),
        variable("area", Type::number(Unit::Area), Source::Number(face_area)),
        variable("centre", Type::vector(Unit::Length), Source::Vector(face_centre)),
        variable("center", Type::vector(Unit::Length), Source::Vector(face_centre)),
        variable("normal", Type::Vector(Measure::Bare), Source::Vector(Mesh::face_normal)),
        variable(names::PART, Type::Text, Source::PartName),
        variable(names::MATERIAL, Type::Text, Source::MaterialName),
    ];
    if mesh.labels(names::PIECE).is_some() {
        variables.extend([
            variable("piece_faces", Type::PLAIN, Source::Piece(|piece| piece.faces as f64)),
            variable("piece_area", Type::number(Unit::Area), Source::Piece(|piece| piece.area)),
            variable("piece_size", Type::number(Unit::Length), Source::Piece(|piece| piece.bounds.size())),
            variable("piece_volume", Type::number(Unit::Volume), Source::Piece(|piece| piece.volume)),
        ]);
    }
    for attribute in &mesh.attributes {
        let ty = if attribute.width == 1 { Type::PLAIN } else { Type::Vector(Measure::Bare) };
        variables.push(variable(&attribute.name, ty, Source::Attribute(attribute)));
    }
    variables
}

/// Reads the variables of a mesh's faces.
struct FaceReader<'a> {
    mesh: &'a Mesh,
    /// It is empty unless the pieces have been measured.
    pieces: Vec<Measures>,
    /// For each face, its index in `pieces`.
    piece_of_face: Vec<u32>,
}

impl<'a> FaceReader<'a> {
    fn measure_pieces(&mut self) {
        let Some(labels) = self.mesh.labels(names::PIECE) else { return };
        let (faces_by_piece, _labels) = Groups::by_label(labels);
        self.pieces = Measures::of_groups(self.mesh, &faces_by_piece);
        self.piece_of_face = faces_by_piece.labels(labels.len());
    }

    fn read(&self, source: Source, face: usize) -> Datum<'a> {
        let mesh = self.mesh;
        match source {
            Source::Number(of_face) => Datum::number(of_face(mesh, face)),
            Source::Vector(of_face) => Datum::Lanes(of_face(mesh, face)),
            Source::PartName => {
                let part = self.label(names::PART, face).and_then(|index| mesh.parts.get(index));
                Datum::Text(part.map_or("", String::as_str))
            }
            Source::MaterialName => {
                let material = self.label(names::MATERIAL, face).and_then(|index| mesh.materials.get(index));
                Datum::Text(material.map_or("", |material| &material.name))
            }
            Source::Piece(of_piece) => {
                Datum::number(of_piece(&self.pieces[self.piece_of_face[face] as usize]))
            }
            Source::Attribute(attribute) => {
                let corners = mesh.topology.range(face);
                let count = corners.len() as f64;
                let sum: DVec4 =
                    corners.map(|corner| attribute.at_corner(&mesh.topology, face, corner)).sum();
                let mean = sum / count;
                if attribute.width == 1 { Datum::number(mean.x) } else { Datum::Lanes(mean.truncate()) }
            }
        }
    }

    /// The face's index into the mesh's parts or materials, if it has one.
    fn label(&self, name: &str, face: usize) -> Option<usize> {
        usize::try_from(self.mesh.labels(name)?[face]).ok()
    }
}

/// The faces for which `condition`, which was compiled with `variables`, is true.
fn matching_faces(
    mesh: &Mesh,
    condition: &Expr,
    variables: &[Variable],
    random: Random,
    context: &Context,
) -> Result<FaceSet> {
    let mut reader = FaceReader { mesh, pieces: Vec::new(), piece_of_face: Vec::new() };
    let mut numbered = variables.iter().enumerate();
    if numbered.any(|(index, variable)| matches!(variable.source, Source::Piece(_)) && condition.uses(index))
    {
        reader.measure_pieces();
    }
    let matches = |face: usize| {
        let read_variable = |index: usize| reader.read(variables[index].source, face);
        condition.evaluate(random.with(face as u64), read_variable).x != 0.0
    };
    let chunks = by_chunks(mesh.face_count(), |faces| -> Result<Vec<u32>> {
        context.check()?;
        Ok(faces.filter(|&face| matches(face)).map(|face| face as u32).collect())
    });
    let mut matching = FaceSet::with_capacity(mesh.face_count());
    for chunk in chunks {
        matching.extend(chunk?.into_iter().map(|face| face as usize));
    }
    Ok(matching)
}
