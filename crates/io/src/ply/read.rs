//! Makes a mesh of a PLY file's `vertex` and `face` elements.

use std::sync::Arc;

use flinders_job::{Result, bail};
use flinders_mesh::{
    Attribute, Domain, Map, Material, Meaning, Mesh, Slot, Topology, Values, by_chunks, names, tabulate,
};
use flinders_value::linear_from_srgb;
use glam::{DVec3, DVec4};

use super::body::{Body, Table};
use super::header::{Header, Scalar};
use crate::reading::Reading;
use crate::scan;

pub(crate) fn read(bytes: &[u8], reading: &mut Reading) -> Result<Mesh> {
    let file = scan::decode_text(bytes);
    let header = Header::parse(&file)?;
    let body = Body::new(&file, &header)?;
    let (mut vertices, mut faces) = (None, None);
    for table in body.tables(&header)? {
        match table.element.name.as_str() {
            "vertex" if vertices.is_none() => vertices = Some(Columns::new(table)),
            "face" if faces.is_none() => faces = Some(Columns::new(table)),
            "tristrips" => bail!("its faces are triangle strips, which flinders does not read from PLY"),
            name => reading.ignored.count(table.element.count, &format!("`{name}` record")),
        }
    }
    let Some(mut vertices) = vertices else { bail!("the header declares no `vertex` element") };
    let mut mesh = Mesh::new(vertices.positions()?, Topology::default());
    if let Some(mut faces) = faces.filter(|faces| faces.len() > 0) {
        reading.context.limits.check_faces(faces.len())?;
        mesh.topology = faces.topology(mesh.positions.len())?;
        vertices.directions_and_uvs(&mut mesh)?;
        faces.corner_uvs(&mut mesh)?;
        materials(&header, &mut faces, &mut mesh, reading)?;
        vertices.rest(Domain::Point, &mut mesh, reading)?;
        faces.rest(Domain::Face, &mut mesh, reading)?;
    }
    mesh.set_part(&reading.stem());
    Ok(mesh)
}

/// A material for each texture that the header names, as MeshLab writes them.
fn materials(header: &Header, faces: &mut Columns, mesh: &mut Mesh, reading: &mut Reading) -> Result<()> {
    for name in &header.textures {
        let image = reading.texture(reading.folder(), name)?;
        let plain = Material::plain(image.as_ref().map_or("material", |image| &image.name));
        let textured = image.map(|image| Material {
            color: [1.0; 3],
            maps: vec![(Slot::Color, Map::new(image))],
            ..plain.clone()
        });
        mesh.add_material(Arc::new(textured.unwrap_or(plain)));
    }
    if let Some(last) = header.textures.len().checked_sub(1) {
        let choice = faces.take(["texnumber"]);
        mesh.assign_materials(|face| {
            Some(choice.map_or(0, |[at]| (faces.table.value(face, at) as i32).clamp(-1, last as i32)))
        });
    }
    Ok(())
}

/// A table, and which of its properties have found their use.
struct Columns<'a> {
    table: Table<'a>,
    taken: Vec<bool>,
}

impl<'a> Columns<'a> {
    fn new(table: Table<'a>) -> Self {
        Self { taken: vec![false; table.element.properties.len()], table }
    }

    fn len(&self) -> usize {
        self.table.element.count
    }

    fn find(&self, name: &str, is_list: bool) -> Option<usize> {
        let properties = &self.table.element.properties;
        properties.iter().position(|property| {
            property.name.eq_ignore_ascii_case(name) && property.list.is_some() == is_list
        })
    }

    /// The scalar properties with these names, if all are there.
    fn take<const N: usize>(&mut self, names: [&str; N]) -> Option<[usize; N]> {
        let found: [usize; N] =
            names.iter().map(|name| self.find(name, false)).collect::<Option<Vec<_>>>()?.try_into().ok()?;
        found.iter().for_each(|&at| self.taken[at] = true);
        Some(found)
    }

    fn take_list(&mut self, name: &str) -> Option<usize> {
        self.find(name, true).inspect(|&at| self.taken[at] = true)
    }

    /// Fails at the first record for which `is_good` is false.
    fn check(
        &self,
        property: usize,
        is_good: impl Fn(usize) -> bool + Sync + Send,
        cause: impl Fn(usize) -> String,
    ) -> Result<()> {
        match by_chunks(self.len(), |mut records| records.find(|&record| !is_good(record)))
            .into_iter()
            .flatten()
            .next()
        {
            Some(record) => {
                let cause = format!("{} {record} {}", self.table.element.name, cause(record));
                Err(self.table.body.fault(self.table.cell(record, property), cause))
            }
            None => Ok(()),
        }
    }

    fn check_finite(&self, properties: &[usize]) -> Result<()> {
        let is_finite =
            |record: usize| properties.iter().all(|&at| (self.table.value(record, at) as f32).is_finite());
        self.check(properties[0], is_finite, |_| "has a value that is NaN or infinite".into())
    }

    fn positions(&mut self) -> Result<Vec<DVec3>> {
        let Some(axes) = self.take(["x", "y", "z"]) else { bail!("the vertices have no `x`, `y` and `z`") };
        let are_floats = axes
            .iter()
            .zip(axes[0]..)
            .all(|(&axis, next)| axis == next && self.table.element.properties[axis].scalar == Scalar::F32);
        let positions = match self.table.triples(axes[0], 0).filter(|_| are_floats) {
            Some(words) => tabulate(self.len(), |vertex| {
                DVec3::from_array(words(vertex).map(|bits| f32::from_bits(bits).into()))
            }),
            None => tabulate(self.len(), |vertex| {
                DVec3::from_array(axes.map(|axis| self.table.value(vertex, axis)))
            }),
        };
        self.check(
            axes[0],
            |vertex| positions[vertex].is_finite(),
            |_| "has a coordinate that is NaN or infinite".into(),
        )?;
        Ok(positions)
    }

    /// The short way, for sound triangles with 32-bit indices.
    fn triangles(&self, list: usize, point_count: usize) -> Option<Vec<u32>> {
        let property = &self.table.element.properties[list];
        let fits =
            matches!(property.scalar, Scalar::I32 | Scalar::U32) && self.table.list(0, list).len() == 3;
        let corners = tabulate(self.len(), self.table.triples(list, property.list?.size()).filter(|_| fits)?)
            .into_flattened();
        let most =
            by_chunks(corners.len(), |range| corners[range].iter().fold(0, |most, &point| point.max(most)));
        most.into_iter().all(|most| (most as usize) < point_count).then_some(corners)
    }

    fn topology(&mut self, point_count: usize) -> Result<Topology> {
        let Some(list) = self.take_list("vertex_indices").or_else(|| self.take_list("vertex_index")) else {
            bail!("the faces have no list `vertex_indices`");
        };
        if let Some(corners) = self.triangles(list, point_count) {
            return Ok(Topology::triangles(corners));
        }
        let is_index = |index: f64| f64::from(index as u32) == index && (index as usize) < point_count;
        let chunks = by_chunks(self.len(), |faces| {
            let (mut sizes, mut corners, mut is_good) =
                (Vec::with_capacity(faces.len()), Vec::with_capacity(3 * faces.len()), true);
            for indices in faces.map(|face| self.table.list(face, list)) {
                sizes.push(indices.len() as u32);
                is_good &= indices.len() >= 3;
                corners
                    .extend(indices.inspect(|&index| is_good &= is_index(index)).map(|index| index as u32));
            }
            (sizes, corners, is_good)
        });
        if chunks.iter().any(|chunk| !chunk.2) {
            let wrong_index = |face: usize| self.table.list(face, list).find(|&index| !is_index(index));
            self.check(
                list,
                |face| self.table.list(face, list).len() >= 3 && wrong_index(face).is_none(),
                |face| match wrong_index(face) {
                    Some(index) => format!(
                        "has the index {index}, which is out of range: there are {point_count} vertices"
                    ),
                    None => "has fewer than three vertices".into(),
                },
            )?;
        }
        let corners = chunks.iter().map(|chunk| &chunk.1[..]).collect::<Vec<_>>().concat();
        Ok(Topology::polygons(chunks.iter().flat_map(|chunk| chunk.0.iter().copied()), corners))
    }

    fn floats(&self, width: usize, row: impl Fn(usize) -> DVec4 + Sync + Send) -> Values {
        Values::Float(Arc::default()).like(self.len(), width, row)
    }

    fn directions_and_uvs(&mut self, mesh: &mut Mesh) -> Result<()> {
        let mut add = |name: String, meaning, width, values| {
            mesh.set_attribute(
                Attribute::new(name, Domain::Point, meaning, width, values).on_corners(&mesh.topology),
            );
        };
        if let Some(axes) = self.take(["nx", "ny", "nz"]) {
            let normal =
                |vertex| DVec3::from_array(axes.map(|axis| self.table.value(vertex, axis))).extend(0.0);
            add(names::NORMAL.into(), Meaning::Normal, 3, self.floats(3, normal));
        }
        let mut found = [["s", "t"], ["u", "v"], ["texture_u", "texture_v"]]
            .into_iter()
            .find_map(|names| self.take(names));
        for set in 0.. {
            let Some([u, v]) = found else { break };
            self.check_finite(&[u, v])?;
            let uv =
                |vertex| DVec4::new(self.table.value(vertex, u), 1.0 - self.table.value(vertex, v), 0.0, 0.0);
            add(names::uv(set), Meaning::Uv, 2, self.floats(2, uv));
            found = self.take([&format!("s{}", set + 1), &format!("t{}", set + 1)]);
        }
        Ok(())
    }

    fn corner_uvs(&mut self, mesh: &mut Mesh) -> Result<()> {
        let Some(list) = self.take_list("texcoord") else { return Ok(()) };
        let is_good = |face: usize| {
            let mut values = self.table.list(face, list);
            [0, 2 * mesh.topology.range(face).len()].contains(&values.len())
                && values.all(|value| (value as f32).is_finite())
        };
        self.check(list, is_good, |_| "does not have two finite `texcoord` values for each vertex".into())?;
        let of_face = |face: usize| {
            self.table
                .list(face, list)
                .chain(std::iter::repeat(0.0))
                .take(2 * mesh.topology.range(face).len())
        };
        let rows = (0..self.len())
            .flat_map(of_face)
            .enumerate()
            .map(|(at, value)| if at % 2 == 0 { value } else { 1.0 - value } as f32);
        let index = Arc::new((0..mesh.count(Domain::Corner) as u32).collect());
        mesh.set_attribute(Attribute::table(names::uv(0), Meaning::Uv, 2, rows.collect(), index));
        Ok(())
    }

    fn color(&mut self, domain: Domain, mesh: &mut Mesh) -> Result<()> {
        let spellings =
            [["red", "green", "blue"], ["r", "g", "b"], ["diffuse_red", "diffuse_green", "diffuse_blue"]];
        let Some(channels) = spellings.into_iter().find_map(|names| self.take(names)) else { return Ok(()) };
        let alpha = self.take(["alpha"]).map(|[alpha]| alpha);
        self.check_finite(&channels.into_iter().chain(alpha).collect::<Vec<_>>())?;
        let level = |record: usize, at: usize| {
            let full = match self.table.element.properties[at].scalar {
                Scalar::F32 | Scalar::F64 => 1.0,
                Scalar::U16 => 65_535.0,
                _ => 255.0,
            };
            (self.table.value(record, at) / full).clamp(0.0, 1.0)
        };
        let values = self.floats(4, |record| {
            let color = DVec3::from_array(channels.map(|at| linear_from_srgb(level(record, at))));
            color.extend(alpha.map_or(1.0, |at| level(record, at)))
        });
        let name = names::color(mesh.attributes_meaning(Meaning::Color).count());
        mesh.set_attribute(Attribute::new(name, domain, Meaning::Color, 4, values));
        Ok(())
    }

    /// Colours, piece numbers, and each other property as an attribute of its own.
    fn rest(&mut self, domain: Domain, mesh: &mut Mesh, reading: &mut Reading) -> Result<()> {
        self.color(domain, mesh)?;
        if let Some([piece]) = self.take([names::PIECE]) {
            let record = |face: usize| {
                if domain == Domain::Face { face } else { mesh.topology.face(face)[0] as usize }
            };
            let labels =
                tabulate(mesh.face_count(), |face| (self.table.value(record(face), piece) as i32).max(-1));
            mesh.set_attribute(Attribute::labels(names::PIECE, labels));
        }
        for (at, property) in
            self.table.element.properties.iter().enumerate().filter(|(at, _)| !self.taken[*at])
        {
            let like = match (property.list, property.scalar) {
                (Some(_), _) => {
                    reading.ignored.add(format!("the list `{}`", property.name));
                    continue;
                }
                (_, Scalar::F32) => Values::Float(Arc::default()),
                (_, Scalar::F64 | Scalar::U32) => Values::Double(Arc::default()),
                _ => Values::Int(Arc::default()),
            };
            let mut name = names::custom(&property.name);
            if mesh.attribute(&name).is_some() {
                name = format!("{}_{name}", self.table.element.name);
            }
            let values = like.like(self.len(), 1, |record| DVec4::splat(self.table.value(record, at)));
            mesh.set_attribute(Attribute::new(name, domain, Meaning::Plain, 1, values));
        }
        Ok(())
    }
}
