//! The pieces of a cut, as buffers for a renderer and a physics engine.

use std::ops::Range;

use flinders_geom::measure::face_volume;
use flinders_geom::solid::INSIDE;
use flinders_geom::{Groups, each_triangle};
use flinders_job::Note;
use flinders_mesh::{Attribute, Bounds, FaceSet, Slot, names};
use glam::DVec3;
use rustc_hash::FxHashMap;

use super::mesh::Mesh;

/// One piece, where it lies in the whole. Without normals and UVs, its triangles share all their vertices.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Piece {
    /// One for each vertex.
    pub positions: Vec<[f32; 3]>,
    /// The three vertices of each, in the order of the groups.
    pub triangles: Vec<[u32; 3]>,
    /// One for each vertex, if the mesh had any.
    pub normals: Vec<[f32; 3]>,
    /// Likewise.
    pub uvs: Vec<[f32; 2]>,
    /// The runs of triangles that are drawn alike.
    pub groups: Vec<Group>,
    /// The centre of its box.
    pub centre: [f32; 3],
    /// In cubic metres, if it is closed.
    pub volume: f32,
    /// In kilograms.
    pub mass: f32,
}

/// Some triangles of a piece that have one material.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Group {
    /// A range of the piece's triangles.
    pub triangles: Range<usize>,
    /// The number of one of the mesh's materials. Past those, it is one of [`Pieces::materials`].
    pub material: usize,
    /// They were made by the cut.
    pub is_inside: bool,
}

/// A material that a cut has made, such as the inside of a substance.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// The number by which groups name it.
    pub number: usize,
    /// Such as `concrete_inside`.
    pub name: String,
    /// Linear red, green and blue.
    pub color: [f32; 3],
    /// From 0 for a mirror, to 1.
    pub roughness: f32,
    /// An image file that the colour is multiplied by. V runs down it, as in glTF.
    pub color_map: Option<Vec<u8>>,
    /// An image file of normals.
    pub normal_map: Option<Vec<u8>>,
}

/// The result of a cut.
#[derive(Clone, Debug)]
pub struct Pieces {
    /// In the order of their numbers.
    pub pieces: Vec<Piece>,
    /// The materials that are new.
    pub materials: Vec<Material>,
    /// Warnings, such as that holes were capped.
    pub notes: Vec<Note>,
    /// All of them at full precision, and the faces of each in that.
    pub(super) mesh: flinders_mesh::Mesh,
    pub(super) faces: Groups,
}

impl Pieces {
    pub(super) fn of(mesh: flinders_mesh::Mesh, source: &Mesh, notes: Vec<Note>) -> Self {
        let (faces, _numbers) = Groups::by_label(mesh.labels(names::PIECE).map_or(&[], |labels| labels));
        let wanted = |name: &str, is_given: bool| mesh.attribute(name).filter(|_| is_given);
        let reader = PieceReader {
            mesh: &mesh,
            normals: wanted(names::NORMAL, !source.normals.is_empty()),
            uvs: wanted(&names::uv(0), !source.uvs.is_empty()),
            inside: mesh.select(&[INSIDE.to_owned()]).unwrap_or_default(),
        };
        let pieces = faces.map(|_, faces| reader.piece(faces));
        let new_materials = mesh.materials.iter().enumerate().skip(source.material_count());
        let materials = new_materials.map(|(number, material)| Material::of(number, material)).collect();
        Self { pieces, materials, notes, mesh, faces }
    }
}

impl Material {
    fn of(number: usize, material: &flinders_mesh::Material) -> Self {
        let image = |slot: Slot| material.map(slot).map(|map| map.image.bytes.clone());
        Self {
            number,
            name: material.name.clone(),
            color: material.color.map(|level| level as f32),
            roughness: material.roughness as f32,
            color_map: image(Slot::Color),
            normal_map: image(Slot::Normal),
        }
    }
}

struct PieceReader<'a> {
    mesh: &'a flinders_mesh::Mesh,
    normals: Option<&'a Attribute>,
    uvs: Option<&'a Attribute>,
    inside: FaceSet,
}

/// The vertex for each point with each normal and UV, by their bits.
type Vertices = FxHashMap<(u32, [u32; 3], [u32; 2]), u32>;

impl PieceReader<'_> {
    fn piece(&self, faces: &[u32]) -> Piece {
        let mesh = self.mesh;
        let materials = mesh.labels(names::MATERIAL);
        let look_of =
            |face: usize| (self.inside.contains(face), materials.map_or(0, |own| own[face].max(0) as usize));
        let mut faces: Vec<usize> = faces.iter().map(|&face| face as usize).collect();
        faces.sort_by_key(|&face| look_of(face));

        let mut piece = Piece::default();
        let mut vertices = Vertices::default();
        for run in faces.chunk_by(|&a, &b| look_of(a) == look_of(b)) {
            let start = piece.triangles.len();
            for &face in run {
                each_triangle(mesh, face, |corners| {
                    let triangle = corners.map(|corner| self.vertex(face, corner, &mut vertices, &mut piece));
                    piece.triangles.push(triangle);
                });
            }
            let (is_inside, material) = look_of(run[0]);
            piece.groups.push(Group { triangles: start..piece.triangles.len(), material, is_inside });
        }

        let centre = Bounds::of(faces.iter().flat_map(|&face| mesh.face_positions(face))).centre();
        let volume: f64 = faces.iter().map(|&face| face_volume(mesh, face, centre)).sum();
        let mass = volume * mesh.density_of(faces[0]).unwrap_or(flinders_mesh::Mesh::USUAL_DENSITY);
        Piece { centre: centre.as_vec3().into(), volume: volume as f32, mass: mass as f32, ..piece }
    }

    fn vertex(&self, face: usize, corner: usize, vertices: &mut Vertices, piece: &mut Piece) -> u32 {
        let mesh = self.mesh;
        let value = |attribute: &Attribute| attribute.at_corner(&mesh.topology, face, corner).truncate();
        // Zero stands for the normal of the face.
        let or_flat = |normal: DVec3| if normal == DVec3::ZERO { mesh.face_normal(face) } else { normal };
        let normal = self.normals.map(|normals| or_flat(value(normals)).as_vec3().to_array());
        let uv = self.uvs.map(|uvs| value(uvs).truncate().as_vec2().to_array());
        let point = mesh.topology.corners()[corner];
        let key =
            (point, normal.unwrap_or_default().map(f32::to_bits), uv.unwrap_or_default().map(f32::to_bits));
        *vertices.entry(key).or_insert_with(|| {
            piece.positions.push(mesh.positions[point as usize].as_vec3().into());
            piece.normals.extend(normal);
            piece.uvs.extend(uv);
            piece.positions.len() as u32 - 1
        })
    }
}
