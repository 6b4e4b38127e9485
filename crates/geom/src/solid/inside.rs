//! The faces inside a solid: which they are, and how they look.

use std::sync::Arc;

use flinders_mesh::{Attribute, CutStyle, FaceSet, Material, Meaning, Mesh, Role, names, tabulate};
use glam::{DMat3, DVec2, DVec3, DVec4};

/// The name of the selection of the cut faces.
pub const INSIDE: &str = "inside";
/// The name of the selection of the faces around the cavity of a hollow solid.
pub const INNER: &str = "inner";
/// The name of the selection of the small flakes along the cracks.
pub const CHIPS: &str = "chips";
/// The name of the selection of the pins that join slices.
pub const DOWELS: &str = "dowels";

/// A scratch attribute that is 1 on the faces that any level has cut, and 0 on the others.
const CUT: &str = "cut";

/// How new faces inside a solid look.
#[derive(Clone, Default)]
pub struct InsideLook {
    /// Without one, they keep that of an outer face beside them.
    pub material: Option<Arc<Material>>,
    /// The length of a texture's side on them. Without one, it is as on the outside.
    pub uv_size: Option<f64>,
    /// The material is a solid one, whose texture lies still in space and runs along this unit vector.
    pub grain: Option<DVec3>,
    /// What outer faces get that have no material.
    pub outside: Option<OutsideLook>,
}

#[derive(Clone)]
pub struct OutsideLook {
    pub material: Arc<Material>,
    /// The length of a texture's side.
    pub uv_size: f64,
    /// If the texture shows bricks in running bond: how many lie along it, and how many courses.
    pub bricks: Option<DVec2>,
}

/// The index of `material` in `mesh`, to which it is added if it is new.
fn index_of(mesh: &mut Mesh, material: &Arc<Material>) -> i32 {
    let known = mesh.materials.iter().position(|own| Arc::ptr_eq(own, material));
    known.map_or_else(|| mesh.add_material(material.clone()), |index| index as i32)
}

/// Gives `faces` UVs by box mapping: each is projected along the nearest of three axes, the first of which is `grain`.
fn project_uvs(mesh: &mut Mesh, faces: &FaceSet, grain: DVec3, uv_size: f64) {
    let across = grain.cross(DVec3::AXES[grain.abs().min_position()]).normalize();
    let frame = DMat3::from_cols(grain, across, grain.cross(across));
    let style = CutStyle { grain: Some(grain), ..CutStyle::default() };
    set_uvs(mesh, faces, |mesh, face| {
        let in_frame = frame.transpose() * mesh.face_normal(face);
        let axis = in_frame.abs().max_position();
        let axes = style.axes(frame.col(axis) * in_frame[axis].signum());
        move |point: DVec3| DVec2::from(axes.map(|axis| point.dot(axis))) / uv_size
    });
}

/// Gives each of `faces` the UVs of its own projection.
pub(crate) fn set_uvs<P: Fn(DVec3) -> DVec2>(
    mesh: &mut Mesh,
    faces: &FaceSet,
    projection_of: impl Fn(&Mesh, usize) -> P,
) {
    let Some(uvs) = mesh.attribute(&names::uv(0)).map(|uvs| uvs.on_corners(&mesh.topology)) else { return };
    let old_rows = uvs.row_count();
    let mut index = uvs.index.as_deref().cloned().unwrap_or_default();
    let mut added = Vec::new();
    for face in faces.ones() {
        let project = projection_of(mesh, face);
        for corner in mesh.topology.range(face) {
            index[corner] = (old_rows + added.len()) as u32;
            added.push(project(mesh.corner_position(corner)).extend(0.0).extend(0.0));
        }
    }
    // A texture repeats, so whole turns can be left out, and the UVs of a far model stay precise.
    let origin = added.first().map_or(DVec4::ZERO, |first| (first / 64.0).trunc() * 64.0);
    let row = |row: usize| if row < old_rows { uvs.row(row) } else { added[row - old_rows] - origin };
    mesh.set_attribute(Attribute {
        index: Some(Arc::new(index)),
        ..uvs.with_rows(old_rows + added.len(), row)
    });
    // They followed the old UVs.
    mesh.remove_attribute(names::TANGENT);
}

impl InsideLook {
    pub(crate) fn style(&self) -> CutStyle {
        CutStyle { uv_size: self.uv_size, is_smooth: false, grain: self.grain }
    }

    /// Gives the outside look to the faces that have no material and are not among those `inside`.
    fn paint_bare_faces(&self, mesh: &mut Mesh, inside: &FaceSet) {
        let Some(OutsideLook { material, uv_size, .. }) = &self.outside else { return };
        let materials = mesh.labels(names::MATERIAL);
        let is_bare =
            |&face: &usize| !inside.contains(face) && materials.is_none_or(|materials| materials[face] < 0);
        let bare: FaceSet = (0..mesh.face_count()).filter(is_bare).collect();
        if !bare.is_clear() && mesh.attribute(&names::color(0)).is_none() {
            project_uvs(mesh, &bare, self.grain.unwrap_or(DVec3::X), *uv_size);
            let index = index_of(mesh, material);
            mesh.assign_materials(|face| bare.contains(face).then_some(index));
        }
    }

    /// Gives `faces` the material, if there is one. Their vertex colours become white, so that they do not tint it.
    pub(crate) fn paint(&self, mesh: &mut Mesh, faces: &FaceSet) {
        let Some(material) = &self.material else { return };
        let index = index_of(mesh, material);
        mesh.assign_materials(|face| faces.contains(face).then_some(index));

        let colors: Vec<Attribute> = mesh.attributes_meaning(Meaning::Color).cloned().collect();
        for color in colors {
            let color = color.on_corners(&mesh.topology);
            let white_row = color.row_count();
            let mut rows = color.index.as_deref().cloned().unwrap_or_default();
            for face in faces.ones() {
                rows[mesh.topology.range(face)].fill(white_row as u32);
            }
            let table = color
                .with_rows(white_row + 1, |row| if row == white_row { DVec4::ONE } else { color.row(row) });
            mesh.set_attribute(Attribute { index: Some(Arc::new(rows)), ..table });
        }
    }
}

/// The faces of the selection `name`, or none if there is no such selection.
pub(crate) fn selection(mesh: &Mesh, name: &str) -> FaceSet {
    mesh.select(&[name.into()]).unwrap_or_else(|_| FaceSet::with_capacity(mesh.face_count()))
}

/// Adds the faces that have the role of a cut to those that earlier levels have cut.
pub(crate) fn record_cut_faces(mesh: &mut Mesh, roles: &[Role]) {
    let earlier = mesh.scratch_labels(CUT);
    let marks = tabulate(roles.len(), |face| {
        let was_cut = earlier.is_some_and(|marks| marks[face] == 1);
        i32::from(was_cut || roles[face] == Role::Cut)
    });
    mesh.set_scratch(Attribute::labels(CUT, marks));
}

/// Adds the recorded cut faces to the selection [`INSIDE`], and gives `look` to them and to those of [`INNER`].
pub(crate) fn finish_cut_faces(mesh: &mut Mesh, look: &InsideLook) {
    let marks = mesh.scratch_labels(CUT).cloned().unwrap_or_default();
    mesh.remove_scratch(CUT);
    mesh.remove_attribute(names::FUSED_SHELL);
    let mut cut = FaceSet::with_capacity(marks.len());
    cut.extend((0..marks.len()).filter(|&face| marks[face] == 1));

    let mut inside = selection(mesh, INSIDE);
    inside.union_with(&cut);
    mesh.selections.set(INSIDE, inside);
    let mut inner = selection(mesh, INNER);
    if !inner.is_clear() {
        // A cut face has taken the selections of a face beside it.
        inner.difference_with(&cut);
        cut.union_with(&inner);
        if let Some((grain, uv_size)) = look.grain.zip(look.uv_size) {
            project_uvs(mesh, &inner, grain, uv_size);
        }
        mesh.selections.set(INNER, inner);
    }
    look.paint_bare_faces(mesh, &cut);
    look.paint(mesh, &cut);
}
