//! Writes one object as a prim, with its colliders and its extras, such as its mass and its neighbours.

use flinders_job::{Context, Result};
use flinders_mesh::Mesh;
use glam::DVec3;

use super::geometry::{BINDING_METADATA, write_bindings, write_faces, write_primvars};
use super::material::Materials;
use super::skel::Skin;
use super::text::{array, float, line_to};
use crate::extras::Extras;
use crate::precision::keep_points_apart;

/// An object of a static scene or of an animation.
pub(super) struct Object {
    pub name: String,
    pub mesh: Mesh,
    /// The point of the mesh that is the prim's origin.
    pub pivot: DVec3,
    /// The lines that give the prim's transform and visibility.
    pub placement: String,
    /// Its keys move it, and so no simulator may.
    pub is_animated: bool,
    /// For what deforms.
    pub skin: Option<Skin>,
}

/// A prim that is no mesh.
pub(super) struct OtherPrim {
    pub type_name: &'static str,
    pub name: String,
    pub properties: String,
    /// The shapes that it shows, as its children.
    pub prototypes: Vec<Object>,
}

impl Object {
    /// The text of its prim, which is called `prim_name`.
    pub fn prim_text(
        &self,
        prim_name: &str,
        extras: Option<&Extras>,
        materials: &Materials,
        context: &Context,
    ) -> Result<String> {
        let mut text = String::new();
        if let Some(skin) = &self.skin {
            line_to!(text, "def Xform \"{prim_name}\"\n{{\n{}", self.placement);
            skin.open_prims(&mut text, prim_name, self.pivot, context)?;
            write_faces(&mut text, &self.mesh, DVec3::ZERO, context)?;
            write_primvars(&mut text, &self.mesh, context)?;
            write_bindings(&mut text, &self.mesh, materials, context)?;
            return Ok(text + "}\n}\n}\n");
        }
        let open_mesh = format!("def Mesh \"{prim_name}\" {BINDING_METADATA}\n{{\n");
        let colliders = extras.map_or(&[][..], |extras| &extras.colliders);
        // One mesh must not hold another, so an object with colliders is an Xform that holds them all.
        if colliders.is_empty() {
            text += &open_mesh;
        } else {
            line_to!(text, "def Xform \"{prim_name}\" (");
            line_to!(text, r#"prepend apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsMassAPI"]"#);
            line_to!(text, ")\n{{");
            line_to!(text, "bool physics:kinematicEnabled = {}", u8::from(self.is_animated));
            // A mass of 0 leaves it to the simulator.
            line_to!(
                text,
                "float physics:mass = {}",
                float(extras.and_then(|extras| extras.mass).unwrap_or(0.0))
            );
        }
        text += &self.placement;
        if let Some(extras) = extras {
            write_extras(&mut text, extras, context)?;
        }
        if colliders.is_empty() {
            self.write_mesh(&mut text, materials, context)?;
        } else {
            text += &open_mesh;
            self.write_mesh(&mut text, materials, context)?;
            line_to!(text, "}}");
            for (index, hull) in colliders.iter().enumerate() {
                write_collider(&mut text, index, hull, context)?;
            }
        }
        line_to!(text, "}}");
        // The text of every prim is held until the layer is joined.
        text.shrink_to_fit();
        Ok(text)
    }

    fn write_mesh(&self, text: &mut String, materials: &Materials, context: &Context) -> Result<()> {
        let mut mesh = self.mesh.clone();
        // Rounding to 32 bits must not join two points. All of them are in the one object, number 0.
        keep_points_apart(&mut mesh, |_| (0, self.pivot));
        write_faces(text, &mesh, self.pivot, context)?;
        write_primvars(text, &mesh, context)?;
        write_bindings(text, &mesh, materials, context)
    }
}

fn write_extras(text: &mut String, extras: &Extras, context: &Context) -> Result<()> {
    for (name, value) in extras.numbers() {
        line_to!(text, "custom double flinders:{name} = {value:?}");
    }
    if !extras.neighbours.is_empty() {
        let ids = extras.neighbours.iter().map(|neighbour| neighbour.id);
        let areas = extras.neighbours.iter().map(|neighbour| float(neighbour.shared_area));
        line_to!(text, "custom int[] flinders:neighbours = {}", array(ids, context)?);
        line_to!(text, "custom float[] flinders:sharedAreas = {}", array(areas, context)?);
    }
    Ok(())
}

fn write_collider(text: &mut String, index: usize, hull: &Mesh, context: &Context) -> Result<()> {
    line_to!(text, r#"def Mesh "collider_{index}" ("#);
    line_to!(text, r#"prepend apiSchemas = ["PhysicsCollisionAPI", "PhysicsMeshCollisionAPI"]"#);
    line_to!(text, ")\n{{");
    line_to!(text, r#"uniform token purpose = "guide""#);
    line_to!(text, r#"uniform token physics:approximation = "convexHull""#);
    // A hull has the pivot as its origin already.
    write_faces(text, hull, DVec3::ZERO, context)?;
    line_to!(text, "}}");
    Ok(())
}
