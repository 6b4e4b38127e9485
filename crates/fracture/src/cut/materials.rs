//! The materials of a shell's outside, side walls and back.

use std::sync::Arc;

use flinders_geom::shell::{Shells, Side};
use flinders_job::{Context, Key, Result};
use flinders_mesh::{Material, Mesh};
use serde::Serialize;

/// Something for each side of a shell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Serialize)]
pub struct SideMaterials<T> {
    /// The source's own faces.
    pub outside: T,
    /// The side walls.
    pub edge: T,
    pub back: T,
}

impl<T> SideMaterials<T> {
    /// Converts each, in the order of the fields.
    pub fn try_map<U>(&self, mut convert: impl FnMut(&T) -> Result<U>) -> Result<SideMaterials<U>> {
        Ok(SideMaterials {
            outside: convert(&self.outside)?,
            edge: convert(&self.edge)?,
            back: convert(&self.back)?,
        })
    }
}

/// A material as the user names it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum MaterialRef {
    /// Counted from 1. With 0, each face keeps the material of the face that it came from.
    Id(usize),
    Name(String),
}

/// The materials that shells are given.
#[derive(Clone)]
pub(super) struct Palette {
    /// The source's, and after them those that were asked for and missing.
    materials: Arc<Vec<Arc<Material>>>,
    /// An index into `materials`, or none to keep each face's.
    indices: SideMaterials<Option<i32>>,
}

impl Palette {
    pub fn new(source: &Mesh, wanted: &SideMaterials<MaterialRef>, context: &Context) -> Result<Self> {
        // A mesh without faces, for its list of materials.
        let mut extended = Mesh { materials: source.materials.clone(), ..Mesh::default() };
        let indices = wanted.try_map(|material| match material {
            MaterialRef::Id(0) => Ok(None),
            MaterialRef::Id(id) if *id <= source.materials.len() => Ok(Some(*id as i32 - 1)),
            MaterialRef::Id(id) => {
                find_or_add(&mut extended, &format!("material_{id}"), &id.to_string(), context).map(Some)
            }
            MaterialRef::Name(name) => {
                find_or_add(&mut extended, name, &format!("`{name}`"), context).map(Some)
            }
        })?;
        Ok(Self { materials: extended.materials, indices })
    }

    /// Gives each face of `shells` the material of its side.
    pub fn paint(&self, shells: &mut Shells) {
        if self.indices == SideMaterials::default() {
            return;
        }
        shells.mesh.materials = self.materials.clone();
        shells.mesh.assign_materials(|face| match shells.sides[face] {
            Side::Outside => self.indices.outside,
            Side::Edge => self.indices.edge,
            Side::Back => self.indices.back,
        });
    }

    pub fn keeps_outside(&self) -> bool {
        self.indices.outside.is_none()
    }
}

/// The index of the material called `name`. A missing one is added, with a note that calls it `asked_as`.
fn find_or_add(mesh: &mut Mesh, name: &str, asked_as: &str, context: &Context) -> Result<i32> {
    if let Some(index) = mesh.materials.iter().position(|material| material.name == name) {
        return Ok(index as i32);
    }
    context
        .note("new_material", format!("material {asked_as} doesn't exist yet; made a plain one, `{name}`"));
    // Through the cache, so that every palette shares it and a file holds it once.
    let key = Key::default().with(("plain material", name));
    Ok(mesh.add_material(context.cached(key, |_| 0, || Ok(Material::plain(name)))?))
}
