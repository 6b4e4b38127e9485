//! Selection.

use flinders_geom::Groups;
use flinders_geom::measure::{Measures, face_area, face_centre};
use flinders_graph::{Cook, Data, Kind, Param, Type, Work};
use flinders_job::{Result, bail};
use flinders_mesh::{Attribute, FaceSet, Mesh, indices_where, names};
use flinders_value::expr::{self, Datum, Expr, Measure};
use flinders_value::{Random, Unit};
use glam::DVec4;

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

/// Something that an expression can ask about a face.
#[derive(Clone, Copy)]
enum Variable<'a> {
    Number(fn(&Mesh, usize) -> f64),
    Vector(fn(&Mesh, usize) -> glam::DVec3),
    Part,
    Material,
    OfPiece(fn(&Measures) -> f64),
    Attribute(&'a Attribute),
}

fn variables(mesh: &Mesh) -> Vec<(&str, expr::Type, Variable<'_>)> {
    use expr::Type;
    let mut all = vec![
        ("face", Type::PLAIN, Variable::Number(|_, face| face as f64)),
        ("area", Type::number(Unit::Area), Variable::Number(face_area)),
        ("centre", Type::vector(Unit::Length), Variable::Vector(face_centre)),
        ("center", Type::vector(Unit::Length), Variable::Vector(face_centre)),
        ("normal", Type::Vector(Measure::Bare), Variable::Vector(Mesh::face_normal)),
        (names::PART, Type::Text, Variable::Part),
        (names::MATERIAL, Type::Text, Variable::Material),
    ];
    if mesh.labels(names::PIECE).is_some() {
        all.extend([
            ("piece_faces", Type::PLAIN, Variable::OfPiece(|piece| piece.faces as f64)),
            ("piece_area", Type::number(Unit::Area), Variable::OfPiece(|piece| piece.area)),
            ("piece_size", Type::number(Unit::Length), Variable::OfPiece(|piece| piece.bounds.size())),
            ("piece_volume", Type::number(Unit::Volume), Variable::OfPiece(|piece| piece.volume)),
        ]);
    }
    let ty =
        |attribute: &Attribute| if attribute.width == 1 { Type::PLAIN } else { Type::Vector(Measure::Bare) };
    all.extend(
        mesh.attributes
            .iter()
            .map(|attribute| (attribute.name.as_str(), ty(attribute), Variable::Attribute(attribute))),
    );
    all
}

fn cook(cook: &mut Cook) -> Result<Data> {
    let (mesh, name) = (cook.mesh("input"), cook.params.text("name"));
    let variables = variables(&mesh);
    let types: Vec<_> = variables.iter().map(|variable| (variable.0, variable.1)).collect();
    let expr =
        Expr::compile(cook.params.text("expression"), &types, cook.timeline.fps, &cook.context.limits)?;
    if expr.result() != expr::Type::Bool {
        bail!("the expression gives {}, not true or false", expr.result().describe());
    }
    let asks_of_pieces = variables
        .iter()
        .enumerate()
        .any(|(at, variable)| matches!(variable.2, Variable::OfPiece(_)) && expr.uses(at));
    let groups =
        Groups::by_label(mesh.labels(names::PIECE).filter(|_| asks_of_pieces).map_or(&[], |labels| labels)).0;
    let (pieces, piece_of) = (Measures::of_groups(&mesh, &groups), groups.labels(groups.items.len()));

    let label = |name: &str, face: usize| mesh.labels(name).map_or(-1, |labels| labels[face]) as usize;
    let value = |variable: Variable, face: usize| match variable {
        Variable::Number(of) => Datum::number(of(&mesh, face)),
        Variable::Vector(of) => Datum::Lanes(of(&mesh, face)),
        Variable::Part => Datum::Text(mesh.parts.get(label(names::PART, face)).map_or("", String::as_str)),
        Variable::Material => Datum::Text(
            mesh.materials.get(label(names::MATERIAL, face)).map_or("", |material| &material.name),
        ),
        Variable::OfPiece(of) => Datum::number(of(&pieces[piece_of[face] as usize])),
        Variable::Attribute(attribute) => {
            let corners = mesh.topology.range(face);
            let mean = corners
                .clone()
                .map(|corner| attribute.at_corner(&mesh.topology, face, corner))
                .sum::<DVec4>()
                / corners.len() as f64;
            if attribute.width == 1 { Datum::number(mean.x) } else { Datum::Lanes(mean.truncate()) }
        }
    };
    let random = Random::new(0).named(name);
    let chosen = indices_where(mesh.face_count(), |face| {
        expr.evaluate(random.with(face as u64), |at| value(variables[at].2, face)).x != 0.0
    });
    if chosen.is_empty() {
        cook.context.note("empty_selection", format!("no face matches the selection `{name}`"));
    }
    cook.fact("faces", chosen.len());
    let (mut result, mut faces) = (mesh.clone(), FaceSet::with_capacity(mesh.face_count()));
    faces.extend(chosen.into_iter().map(|face| face as usize));
    result.selections.set(name, faces);
    Ok(Data::Mesh(result))
}
