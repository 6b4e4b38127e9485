//! The materials of the outside, the side walls and the back.

use std::sync::Arc;

use flinders_geom::shell::Shells;
use flinders_mesh::{Material, Mesh};
use flinders_value::Notes;

/// Which material some faces get.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MaterialChoice {
    /// That of the face that each came from.
    Keep,
    /// Counted from 1.
    Id(usize),
    Name(String),
}

/// A source's materials with those that were asked for and missing, and the index for each side.
#[derive(Clone)]
pub(super) struct Palette {
    materials: Arc<Vec<Arc<Material>>>,
    of_side: [Option<i32>; 3],
}

impl Palette {
    /// A palette for each set of choices. They share one list, so that a material made for both is made once.
    pub fn resolve(source: &Mesh, sets: [&[MaterialChoice; 3]; 2], notes: &mut Notes) -> [Self; 2] {
        let mut mesh = Mesh { materials: source.materials.clone(), ..Mesh::default() };
        let mut index = |choice: &MaterialChoice| {
            let (name, asked) = match choice {
                MaterialChoice::Keep => return None,
                MaterialChoice::Id(id) if *id <= source.materials.len() => return Some(*id as i32 - 1),
                MaterialChoice::Id(id) => (format!("material_{id}"), id.to_string()),
                MaterialChoice::Name(name) => (name.clone(), format!("`{name}`")),
            };
            let known = mesh.materials.iter().position(|material| material.name == name);
            Some(known.map(|index| index as i32).unwrap_or_else(|| {
                notes.add(
                    "new_material",
                    format!("material {asked} doesn't exist yet; made a plain one, `{name}`"),
                );
                mesh.add_material(Arc::new(Material::plain(name)))
            }))
        };
        let indices = sets.map(|choices| choices.each_ref().map(&mut index));
        indices.map(|of_side| Self { materials: mesh.materials.clone(), of_side })
    }

    pub fn paint(&self, shells: &mut Shells) {
        if self.of_side != [None; 3] {
            shells.mesh.materials = self.materials.clone();
            shells.mesh.assign_materials(|face| self.of_side[shells.sides[face] as usize]);
        }
    }

    pub fn keeps_outside(&self) -> bool {
        self.of_side[0].is_none()
    }
}
