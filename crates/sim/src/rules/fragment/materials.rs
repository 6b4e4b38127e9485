//! The materials of the outside, the side walls and the back.

use std::sync::Arc;

use flinders_geom::shell::Shells;
use flinders_job::{Context, Key, Notes, Result};
use flinders_mesh::{Material, Mesh};

use crate::Input;
use crate::scope::Scope;

/// Which material some faces get.
#[derive(Clone, Debug)]
pub enum MaterialChoice {
    /// Counted from 1. 0 keeps that of the face that each came from.
    Id(Input),
    Name(String),
}

/// A choice as it was read for one source or fragment.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Chosen {
    Id(usize),
    Name(String),
}

impl MaterialChoice {
    pub(super) fn read(choices: &[Self; 3], scope: &Scope) -> Result<[Chosen; 3]> {
        let [outside, edge, back] = choices.each_ref().map(|choice| match choice {
            Self::Id(input) => scope.whole(input).map(Chosen::Id),
            Self::Name(name) => Ok(Chosen::Name(name.clone())),
        });
        Ok([outside?, edge?, back?])
    }

    pub(super) fn input(&self) -> Option<&Input> {
        if let Self::Id(input) = self { Some(input) } else { None }
    }
}

/// A source's materials with those that were asked for and missing, and the index for each side.
#[derive(Clone)]
pub(super) struct Palette {
    materials: Arc<Vec<Arc<Material>>>,
    of_side: [Option<i32>; 3],
}

impl Palette {
    /// A missing material is made once for all palettes, through the `cache`.
    pub fn new(source: &Mesh, chosen: &[Chosen; 3], context: &Context, notes: &mut Notes) -> Result<Self> {
        let (mut mesh, mut of_side) =
            (Mesh { materials: source.materials.clone(), ..Mesh::default() }, [None; 3]);
        for (index, chosen) in of_side.iter_mut().zip(chosen) {
            let (name, asked) = match chosen {
                Chosen::Id(id) if *id <= source.materials.len() => {
                    *index = id.checked_sub(1).map(|index| index as i32);
                    continue;
                }
                Chosen::Id(id) => (format!("material_{id}"), id.to_string()),
                Chosen::Name(name) => (name.clone(), format!("`{name}`")),
            };
            *index =
                mesh.materials.iter().position(|material| material.name == name).map(|index| index as i32);
            if index.is_none() {
                notes.add(
                    "new_material",
                    format!("material {asked} doesn't exist yet; made a plain one, `{name}`"),
                );
                let key = Key::default().and(("plain material", &name));
                *index = Some(mesh.add_material(context.cached(key, |_| 0, || Ok(Material::plain(name)))?));
            }
        }
        Ok(Self { materials: mesh.materials, of_side })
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
