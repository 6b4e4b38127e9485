//! A caller's mesh, and how it becomes one of ours.

use std::sync::Arc;

use flinders_geom::weld::weld;
use flinders_job::{Context, Result, bail};
use flinders_mesh::{Attribute, Domain, Material, Meaning, Topology, Values, names};
use glam::Vec3;

/// Triangles as a renderer holds them. Vertices at one position count as one point, so seams do no harm.
///
/// Lengths are metres, and Y is up. Seen from outside, a triangle's corners run anticlockwise.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mesh<'a> {
    /// One for each vertex.
    pub positions: &'a [[f32; 3]],
    /// The three vertices of each.
    pub triangles: &'a [[u32; 3]],
    /// One for each vertex, or none. The pieces have normals if the mesh has.
    pub normals: &'a [[f32; 3]],
    /// Likewise.
    pub uvs: &'a [[f32; 2]],
    /// The number of each triangle's material. Without any, all have the material 0.
    pub materials: &'a [u16],
}

impl<'a> Mesh<'a> {
    /// A mesh without normals, UVs or materials.
    pub fn new(positions: &'a [[f32; 3]], triangles: &'a [[u32; 3]]) -> Self {
        Self { positions, triangles, ..Self::default() }
    }

    pub(super) fn material_count(&self) -> usize {
        self.materials.iter().max().map_or(1, |&last| usize::from(last) + 1)
    }

    pub(super) fn built(&self, context: &Context) -> Result<flinders_mesh::Mesh> {
        if self.triangles.is_empty() {
            bail!("the mesh has no triangles");
        }
        if let Some(vertex) =
            self.triangles.as_flattened().iter().find(|&&own| own as usize >= self.positions.len())
        {
            bail!("a triangle has the vertex {vertex}, but there are only {}", self.positions.len());
        }
        if !self.materials.is_empty() && self.materials.len() != self.triangles.len() {
            bail!("`materials` needs a number for each triangle");
        }
        let positions = self.positions.iter().map(|&position| Vec3::from(position).as_dvec3());
        let topology = Topology::triangles(self.triangles.as_flattened().to_vec());
        let mut mesh = flinders_mesh::Mesh::new(positions.collect(), topology);
        mesh.check_positions()?;

        let normals =
            self.normals.iter().flat_map(|&normal| Vec3::from(normal).normalize_or_zero().to_array());
        add_column(&mut mesh, names::NORMAL, Meaning::Normal, 3, normals.collect())?;
        add_column(&mut mesh, &names::uv(0), Meaning::Uv, 2, self.uvs.as_flattened().to_vec())?;
        let material = |number: usize| Arc::new(Material::plain(number.to_string()));
        mesh.materials = Arc::new((0..self.material_count()).map(material).collect());
        mesh.assign_materials(|face| Some(self.materials.get(face).copied().unwrap_or(0).into()));
        mesh.set_part("mesh");
        weld(&mesh.without_loose_points(), 0.0, |_| 0, context)
    }
}

fn add_column(
    mesh: &mut flinders_mesh::Mesh,
    name: &str,
    meaning: Meaning,
    width: usize,
    values: Vec<f32>,
) -> Result<()> {
    if values.is_empty() {
        return Ok(());
    }
    if values.len() != width * mesh.positions.len() || !values.iter().all(|value| value.is_finite()) {
        bail!("`{name}s` needs {width} finite numbers for each vertex");
    }
    let on_points = Attribute::new(name, Domain::Point, meaning, width, Values::Float(values.into()));
    mesh.set_attribute(on_points.on_corners(&mesh.topology));
    Ok(())
}
