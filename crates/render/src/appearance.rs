//! The attributes and materials that shading reads from a set of shapes, looked up and decoded once.

use std::sync::Arc;

use flinders_job::{Context, Result};
use flinders_mesh::{Attribute, Material, Shapes, Slot, names};

use crate::false_color::FalseColor;
use crate::texture::{Texture, TextureCache};

/// The linear colour of faces with neither a material nor vertex colours.
const CLAY: [f64; 3] = [0.62, 0.55, 0.46];
const SLOT_COUNT: usize = 6;

/// A material with its textures decoded.
pub(crate) struct DecodedMaterial {
    pub material: Arc<Material>,
    textures: [Option<Texture>; SLOT_COUNT],
}

impl DecodedMaterial {
    fn new(material: Arc<Material>, cache: &mut TextureCache, context: &Context) -> Result<Self> {
        let mut textures: [Option<Texture>; SLOT_COUNT] = Default::default();
        for (slot, map) in &material.maps {
            textures[*slot as usize] = cache.get(map, context)?;
        }
        Ok(Self { material, textures })
    }

    pub fn texture(&self, slot: Slot) -> Option<&Texture> {
        self.textures[slot as usize].as_ref()
    }
}

pub(crate) struct Appearance {
    pub set: Arc<Shapes>,
    /// No material lets light through, so a shadow ray need not look at any.
    pub is_opaque: bool,
    /// The piece of each face, if the picture shows pieces.
    pub pieces: Option<Arc<Vec<i32>>>,
    /// What the picture is coloured by, if that is on the mesh.
    pub false_color_attribute: Option<Attribute>,
    pub normals: Option<Attribute>,
    pub vertex_colors: Option<Attribute>,
    pub uv_sets: Vec<Attribute>,
    /// For each face, an index into `materials`, or −1.
    material_labels: Option<Arc<Vec<i32>>>,
    materials: Vec<DecodedMaterial>,
    default_material: DecodedMaterial,
}

impl Appearance {
    pub fn new(
        set: &Arc<Shapes>,
        false_color: &FalseColor,
        textures: &mut TextureCache,
        context: &Context,
    ) -> Result<Self> {
        context.check()?;
        let mesh = &set.mesh;
        let pieces = false_color.pieces(mesh);
        context.check()?;
        let mut materials = Vec::with_capacity(mesh.materials.len());
        for material in mesh.materials.iter() {
            materials.push(DecodedMaterial::new(material.clone(), textures, context)?);
        }
        let vertex_colors = mesh.attribute(&names::color(0)).cloned();
        // Vertex colours multiply the material's, so white shows them as they are.
        let default_color = if vertex_colors.is_some() { [1.0; 3] } else { CLAY };
        let default_material = Arc::new(Material { color: default_color, ..Material::plain("") });
        Ok(Self {
            set: set.clone(),
            is_opaque: mesh.materials.iter().all(|material| material.is_opaque()),
            false_color_attribute: false_color.attribute(mesh, pieces.as_ref()),
            pieces,
            normals: mesh.attribute(names::NORMAL).cloned(),
            vertex_colors,
            uv_sets: (0..).map_while(|uv_set| mesh.attribute(&names::uv(uv_set)).cloned()).collect(),
            material_labels: mesh.labels(names::MATERIAL).cloned(),
            materials,
            default_material: DecodedMaterial::new(default_material, textures, context)?,
        })
    }

    #[inline]
    pub fn material(&self, face: usize) -> &DecodedMaterial {
        if let Some(labels) = &self.material_labels
            && let Ok(index) = usize::try_from(labels[face])
            && let Some(material) = self.materials.get(index)
        {
            return material;
        }
        &self.default_material
    }
}
