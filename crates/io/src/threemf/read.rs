//! Builds the scene of a 3MF archive, by a depth-first walk from its build items through their components.
//!
//! Components can multiply an object without bound, so a first walk only counts what the second would place.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use flinders_job::{Result, bail};
use flinders_mesh::{Alpha, Attribute, Map, Material, Mesh, Slot, Space, Topology, names};
use glam::DAffine3;

use super::corners::{corner_colors, corner_uvs, linear};
use super::model::{Model, Object, Placement, Resource, ResourceId};
use super::package::root_model_path;
use super::paint;
use super::parse::parse;
use super::project::{ObjectSettings, Project};
use super::units::DEFAULT_SPACE;
use crate::archive::Archive;
use crate::reading::Reading;
use crate::scene::{Joint, Placed, Scene, check_finite};

const HELPERS: &str = "the slicer's modifiers, negative volumes and support volumes";

pub(crate) fn read(bytes: &[u8], reading: &mut Reading) -> Result<Scene> {
    let context = reading.context;
    let mut archive = Archive::open(bytes, &context.limits)?;
    let root = root_model_path(&mut archive, context)?;
    let project = Project::read(&mut archive, context)?;
    let mut reader = Reader {
        project,
        archive,
        reading,
        models: BTreeMap::new(),
        sizes: BTreeMap::new(),
        meshes: BTreeMap::new(),
        materials: BTreeMap::new(),
        scene: Scene::default(),
    };
    let model = reader.model(&root)?;
    let size = reader.total_size(&root, &model.build_items, 1)?;
    context.limits.check_faces(size.triangles.max(size.objects))?;
    for item in &model.build_items {
        let settings = reader.project.objects.get(&item.object).cloned().unwrap_or_default();
        reader.place(&root, item, DAffine3::IDENTITY, settings.name.as_deref(), &settings)?;
    }
    reader.reading.stated = model.unit.map(|unit| Space { unit, ..DEFAULT_SPACE });
    if reader.models.values().any(|model| model.has_beam_lattice) {
        reader.reading.ignored.add("beam lattices");
    }
    if reader.models.values().any(|model| model.has_split_paint) {
        reader.reading.ignored.add("the edges of paint within triangles");
    }
    Ok(reader.scene)
}

/// An object or another resource, anywhere in the archive.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Address {
    /// The path of its model file.
    file: String,
    id: ResourceId,
}

/// What an object comes to, with all its components.
#[derive(Clone, Copy, Default)]
struct Size {
    triangles: usize,
    objects: usize,
}

impl Size {
    fn plus(self, other: Self) -> Self {
        Self {
            triangles: self.triangles.saturating_add(other.triangles),
            objects: self.objects.saturating_add(other.objects),
        }
    }
}

#[derive(Clone, Copy)]
enum Counting {
    /// To meet such an object again is to have found a cycle.
    UnderWay,
    Done(Size),
}

/// The part of a triangle's properties that decides its material.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct MaterialKey {
    group: ResourceId,
    /// Which base material. It is 0 in a group of colours or UVs, which makes one material as a whole.
    index: u32,
}

/// The scene so far, and all that is worked out only once.
struct Reader<'a, 'b> {
    archive: Archive<'a>,
    project: Project,
    reading: &'a mut Reading<'b>,
    models: BTreeMap<String, Arc<Model>>,
    sizes: BTreeMap<Address, Counting>,
    meshes: BTreeMap<Address, Arc<Mesh>>,
    /// By the path of the model file, and the key within it.
    materials: BTreeMap<(String, MaterialKey), Arc<Material>>,
    scene: Scene,
}

impl Reader<'_, '_> {
    fn model(&mut self, file: &str) -> Result<Arc<Model>> {
        if let Some(model) = self.models.get(file) {
            return Ok(model.clone());
        }
        let source = self.archive.stream(file)?;
        let model = Arc::new(parse(source, self.reading.context).map_err(|error| error.about(file))?);
        self.models.insert(file.to_owned(), model.clone());
        Ok(model)
    }

    /// The object that a placement in `file` means, and the model that holds it.
    fn resolve(&mut self, file: &str, placement: &Placement) -> Result<(Address, Arc<Model>)> {
        self.reading.context.check()?;
        let file = placement.path.as_deref().unwrap_or(file);
        let model = self.model(file)?;
        if !model.objects.contains_key(&placement.object) {
            bail!("{file}: there is no object {}", placement.object);
        }
        Ok((Address { file: file.to_owned(), id: placement.object }, model))
    }

    /// What some placements in `file` come to. Each object is counted once, however often it is placed.
    fn total_size(&mut self, file: &str, placements: &[Placement], depth: usize) -> Result<Size> {
        self.reading.context.limits.check_nesting(depth)?;
        let mut total = Size::default();
        for placement in placements {
            let (address, model) = self.resolve(file, placement)?;
            let size = match self.sizes.get(&address) {
                Some(Counting::UnderWay) => bail!("object {} is part of a cycle of components", address.id),
                Some(&Counting::Done(size)) => size,
                None => {
                    self.sizes.insert(address.clone(), Counting::UnderWay);
                    let object = &model.objects[&address.id];
                    let own = Size { triangles: object.corners.len() / 3, objects: 1 };
                    let size = own.plus(self.total_size(&address.file, &object.components, depth + 1)?);
                    self.sizes.insert(address, Counting::Done(size));
                    size
                }
            };
            total = total.plus(size);
        }
        Ok(total)
    }

    /// Adds an object and its components to the scene. One without a name has that of its parent. `settings`
    /// are those of the build item.
    fn place(
        &mut self,
        file: &str,
        placement: &Placement,
        parent_matrix: DAffine3,
        parent_name: Option<&str>,
        settings: &ObjectSettings,
    ) -> Result<()> {
        let (address, model) = self.resolve(file, placement)?;
        let object = &model.objects[&address.id];
        let matrix = parent_matrix * placement.matrix;
        let name = object.name.as_deref().filter(|name| !name.is_empty()).or(parent_name);
        if !object.corners.is_empty() {
            let mut mesh = self.mesh(&address, &model)?;
            if !settings.helper_triangles.is_empty() {
                let is_kept = |face: usize| !settings.helper_triangles.iter().any(|run| run.contains(&face));
                mesh = Arc::new(mesh.filter(is_kept).without_loose_points());
                self.reading.ignored.add(HELPERS);
            }
            let joint = self.scene.joints.0.len();
            self.scene.placed.push(Placed { joint, matrix: DAffine3::IDENTITY, mesh, deformer: None });
            let name = name.map_or_else(|| format!("object_{}", address.id), str::to_owned);
            self.scene.joints.0.push(Joint { name, rest: matrix, ..Joint::default() });
        }
        for component in &object.components {
            if settings.helper_components.contains(&component.object) {
                self.reading.ignored.add(HELPERS);
                continue;
            }
            let own_name = settings.component_names.get(&component.object).map(String::as_str);
            self.place(&address.file, component, matrix, own_name.or(name), settings)?;
        }
        Ok(())
    }

    fn mesh(&mut self, address: &Address, model: &Model) -> Result<Arc<Mesh>> {
        if let Some(mesh) = self.meshes.get(address) {
            return Ok(mesh.clone());
        }
        let mesh = self.build_mesh(&address.file, model, &model.objects[&address.id]);
        let mesh = Arc::new(mesh.map_err(|error| error.about(format_args!("object {}", address.id)))?);
        self.meshes.insert(address.clone(), mesh.clone());
        Ok(mesh)
    }

    fn build_mesh(&mut self, file: &str, model: &Model, object: &Object) -> Result<Mesh> {
        let context = self.reading.context;
        let mut mesh = Mesh::new(object.points.clone(), Topology::triangles(object.corners.clone()));
        let mut label_of_key = BTreeMap::new();
        let mut labels = Vec::with_capacity(object.triangle_properties.len());
        for (triangle, properties) in object.triangle_properties.iter().enumerate() {
            context.check_at(triangle)?;
            let group = properties.group;
            let is_base_material = group == ResourceId::PAINT
                || matches!(model.resources.get(&group), Some(Resource::BaseMaterials(_)));
            let [first_index, ..] = properties.indices;
            let key = MaterialKey { group, index: if is_base_material { first_index } else { 0 } };
            let label = match label_of_key.get(&key) {
                Some(&label) => label,
                None => {
                    let material = self.material(file, model, key)?;
                    let label = material.map_or(-1, |material| mesh.add_material(material));
                    label_of_key.insert(key, label);
                    label
                }
            };
            labels.push(label);
        }
        if !mesh.materials.is_empty() {
            mesh.set_attribute(Attribute::labels(names::MATERIAL, labels));
        }

        mesh.attributes.extend(corner_colors(model, object, context)?);
        mesh.attributes.extend(corner_uvs(model, object, context)?);
        check_finite(&mesh)?;
        Ok(mesh)
    }

    fn material(&mut self, file: &str, model: &Model, key: MaterialKey) -> Result<Option<Arc<Material>>> {
        if key.group == ResourceId::NONE {
            return Ok(None);
        }
        let key_in_archive = (file.to_owned(), key);
        if let Some(material) = self.materials.get(&key_in_archive) {
            return Ok(Some(material.clone()));
        }
        let material = Arc::new(match model.resources.get(&key.group) {
            // A file can name that group too.
            _ if key.group == ResourceId::PAINT && key.index > 0 => Material {
                color: self.project.filament_color(key.index),
                ..Material::plain(paint::material_name(key.index))
            },
            Some(Resource::BaseMaterials(materials)) => {
                let Some(base) = materials.get(key.index as usize) else {
                    bail!("the index of material {} is out of range", key.index)
                };
                let [red, green, blue, opacity] = linear(base.color);
                // SolidWorks writes an alpha of 0 for what is opaque, and nobody prints what is invisible.
                let opacity = if opacity == 0.0 { 1.0 } else { opacity };
                let alpha = if opacity < 1.0 { Alpha::Blend } else { Alpha::Opaque };
                Material { color: [red, green, blue], opacity, alpha, ..Material::plain(&base.name) }
            }
            Some(Resource::Uvs { texture, .. }) => self.textured_material(model, *texture)?,
            Some(Resource::Colors(_)) => Material { color: [1.0; 3], ..Material::plain("colours") },
            Some(Resource::Texture { .. } | Resource::Mixed) | None => {
                self.reading.ignored.add("mixed or unknown materials");
                return Ok(None);
            }
        });
        self.materials.insert(key_in_archive, material.clone());
        Ok(Some(material))
    }

    fn textured_material(&mut self, model: &Model, texture: ResourceId) -> Result<Material> {
        let Some(Resource::Texture { path, wrap }) = model.resources.get(&texture) else {
            bail!("there is no texture {texture}")
        };
        let name = Path::new(path).file_stem().unwrap_or_default().to_string_lossy();
        // `image` makes a note of a texture that could not be read, and an error of a cancellation.
        let bytes = self.archive.read_with(path, self.reading.context).unwrap_or_default();
        let mut maps = Vec::new();
        if let Some(image) = self.reading.image(&name, path, bytes)? {
            maps.push((Slot::Color, Map { wrap: *wrap, ..Map::new(image) }));
        }
        Ok(Material { color: [1.0; 3], maps, ..Material::plain(name) })
    }
}
