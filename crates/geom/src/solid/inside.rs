//! The faces inside a solid: which they are, and how they look.

use std::sync::Arc;

use flinders_mesh::{Attribute, FaceSet, Material, Meaning, Mesh, Role, tabulate};
use glam::DVec4;

/// The name of the selection of the cut faces.
pub const INSIDE: &str = "inside";
/// The name of the selection of the faces around the cavity of a hollow solid.
pub const INNER: &str = "inner";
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
}

impl InsideLook {
    /// Gives `faces` the material, if there is one. Their vertex colours become white, so that they do not tint it.
    pub(crate) fn paint(&self, mesh: &mut Mesh, faces: &FaceSet) {
        let Some(material) = &self.material else { return };
        let known = mesh.materials.iter().position(|own| Arc::ptr_eq(own, material));
        let index = known.map_or_else(|| mesh.add_material(material.clone()), |index| index as i32);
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
        mesh.selections.set(INNER, inner);
    }
    look.paint(mesh, &cut);
}
