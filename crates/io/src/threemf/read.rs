//! Builds the scene of a 3MF archive.

use std::collections::BTreeMap;
use std::sync::Arc;

use flinders_job::{Error, Result, bail};
use flinders_mesh::{Alpha, Attribute, Map, Material, Meaning, Mesh, NONE, Slot, Space, Topology, names};
use flinders_value::Color;
use glam::DAffine3;

use super::parse::{Model, Object, Resource, Use};
use crate::archive::Archive;
use crate::reading::Reading;
use crate::scene::{Joint, Placed, Scene, check_finite};

/// A model file and an ID in it.
type Place = (String, u32);

struct Reader<'a, 'b> {
    archive: Archive<'a>,
    reading: &'a mut Reading<'b>,
    models: BTreeMap<String, Arc<Model>>,
    /// The triangles and the parts that each object comes to; nothing while it is being counted.
    sizes: BTreeMap<Place, Option<[usize; 2]>>,
    meshes: BTreeMap<Place, Arc<Mesh>>,
    materials: BTreeMap<(Place, u32), Arc<Material>>,
    scene: Scene,
}

fn linear([red, green, blue, alpha]: [f64; 4]) -> [f64; 4] {
    let [red, green, blue] = Color([red, green, blue]).linear();
    [red, green, blue, alpha]
}

impl Reader<'_, '_> {
    fn model(&mut self, path: &str) -> Result<Arc<Model>> {
        if !self.models.contains_key(path) {
            let model = Model::parse(self.archive.stream(path)?, &self.reading.context.limits)
                .map_err(|error| error.about(path))?;
            self.models.insert(path.to_owned(), Arc::new(model));
        }
        Ok(self.models[path].clone())
    }

    fn find(&mut self, from: &str, used: &Use) -> Result<(Place, Arc<Model>)> {
        let path = used.path.as_deref().unwrap_or(from);
        let model = self.model(path)?;
        if !model.objects.contains_key(&used.id) {
            bail!("{path}: there is no object {}", used.id);
        }
        Ok(((path.to_owned(), used.id), model))
    }

    /// Counts before anything is copied, and each object once.
    fn size(&mut self, from: &str, uses: &[Use], depth: usize) -> Result<[usize; 2]> {
        self.reading.context.limits.check_nesting(depth)?;
        let mut total = [0usize; 2];
        for used in uses {
            let (place, model) = self.find(from, used)?;
            let size = match self.sizes.get(&place) {
                Some(None) => bail!("object {} is part of a cycle of components", used.id),
                Some(&Some(size)) => size,
                None => {
                    self.sizes.insert(place.clone(), None);
                    let object = &model.objects[&used.id];
                    let [triangles, parts] = self.size(&place.0, &object.components, depth + 1)?;
                    *self
                        .sizes
                        .entry(place)
                        .or_default()
                        .insert([triangles.saturating_add(object.corners.len() / 3), parts.saturating_add(1)])
                }
            };
            total = [0, 1].map(|k| total[k].saturating_add(size[k]));
        }
        Ok(total)
    }

    fn material(&mut self, place: Place, index: u32, model: &Model) -> Result<Option<Arc<Material>>> {
        let resource = model.resources.get(&place.1);
        let key = (place, if matches!(resource, Some(Resource::Materials(_))) { index } else { 0 });
        if let Some(known) = self.materials.get(&key) {
            return Ok(Some(known.clone()));
        }
        let material = match resource {
            Some(Resource::Materials(all)) => {
                let Some((name, color)) = all.get(index as usize) else {
                    bail!("the index of material {index} is out of range")
                };
                let [red, green, blue, opacity] = linear(*color);
                Material {
                    color: [red, green, blue],
                    opacity,
                    alpha: if opacity < 1.0 { Alpha::Blend } else { Alpha::Opaque },
                    ..Material::plain(name)
                }
            }
            Some(Resource::Uvs(texture, _)) => {
                let Some(Resource::Texture(path, wrap)) = model.resources.get(texture) else {
                    bail!("there is no texture {texture}")
                };
                let name = std::path::Path::new(path).file_stem().unwrap_or_default().to_string_lossy();
                let image = self.reading.image(&name, path, self.archive.read(path).unwrap_or_default())?;
                let maps = image
                    .into_iter()
                    .map(|image| (Slot::Color, Map { wrap: *wrap, ..Map::new(image) }))
                    .collect();
                Material { color: [1.0; 3], maps, ..Material::plain(name) }
            }
            Some(Resource::Colors(_)) => Material { color: [1.0; 3], ..Material::plain("colours") },
            _ => {
                self.reading.ignored.add("mixed or unknown materials");
                return Ok(None);
            }
        };
        Ok(Some(self.materials.entry(key).or_insert(Arc::new(material)).clone()))
    }

    fn mesh(&mut self, path: &str, model: &Model, object: &Object) -> Result<Mesh> {
        let mut mesh = Mesh::new(object.points.clone(), Topology::triangles(object.corners.clone()));
        let (mut known, mut labels) = (BTreeMap::new(), Vec::new());
        for &[group, first, ..] in &object.properties {
            let key = (
                group,
                if matches!(model.resources.get(&group), Some(Resource::Materials(_))) { first } else { 0 },
            );
            if let std::collections::btree_map::Entry::Vacant(unknown) = known.entry(key) {
                let material =
                    if group == NONE { None } else { self.material((path.to_owned(), group), first, model)? };
                unknown.insert(material.map_or(-1, |material| mesh.add_material(material)));
            }
            labels.push(known[&key]);
        }
        if !mesh.materials.is_empty() {
            mesh.set_attribute(Attribute::labels(names::MATERIAL, labels));
        }
        for (name, meaning, width) in [(names::color(0), Meaning::Color, 4), (names::uv(0), Meaning::Uv, 2)] {
            let (mut rows, mut starts) = (vec![meaning.missing() as f32; width], BTreeMap::new());
            for &(group, _) in known.keys() {
                let start = (rows.len() / width) as u32;
                match (model.resources.get(&group), meaning) {
                    (Some(Resource::Colors(all)), Meaning::Color) => {
                        rows.extend(all.iter().flat_map(|&color| linear(color)).map(|level| level as f32))
                    }
                    (Some(Resource::Uvs(_, all)), Meaning::Uv) => rows.extend(all.as_flattened()),
                    _ => continue,
                }
                starts.insert(group, start..(rows.len() / width) as u32);
            }
            let row = |group: u32, own: u32| {
                starts.get(&group).map_or(Some(0), |rows| rows.clone().nth(own as usize))
            };
            if !starts.is_empty() {
                let index: Option<Vec<u32>> = object
                    .properties
                    .iter()
                    .flat_map(|&[group, a, b, c]| [a, b, c].map(|own| row(group, own)))
                    .collect();
                let index = index.ok_or_else(|| {
                    Error::new(format!("an index of a triangle's `{name}` is out of range"))
                })?;
                mesh.set_attribute(Attribute::table(name, meaning, width, rows, Arc::new(index)));
            }
        }
        check_finite(&mesh).map(|()| mesh)
    }

    fn place(&mut self, from: &str, used: &Use, outer: DAffine3, outer_name: Option<&str>) -> Result<()> {
        let ((place, model), matrix) = (self.find(from, used)?, outer * used.matrix);
        let object = &model.objects[&used.id];
        let name = object.name.as_deref().filter(|name| !name.is_empty()).or(outer_name);
        if !object.corners.is_empty() {
            if !self.meshes.contains_key(&place) {
                let mesh = self
                    .mesh(&place.0, &model, object)
                    .map_err(|error| error.about(format_args!("object {}", used.id)))?;
                self.meshes.insert(place.clone(), Arc::new(mesh));
            }
            self.scene.placed.push(Placed {
                joint: self.scene.joints.0.len(),
                matrix: DAffine3::IDENTITY,
                mesh: self.meshes[&place].clone(),
            });
            self.scene.joints.0.push(Joint {
                name: name.map_or_else(|| format!("object_{}", used.id), str::to_owned),
                rest: matrix,
                ..Joint::default()
            });
        }
        object.components.iter().try_for_each(|component| self.place(&place.0, component, matrix, name))
    }
}

/// The path of the model that the archive's relationships name; or else of its first.
fn root(archive: &mut Archive) -> Result<String> {
    let links = String::from_utf8_lossy(&archive.read("_rels/.rels").unwrap_or_default()).into_owned();
    let link = links.split('<').find(|tag| tag.contains("/3dmodel\"") || tag.contains("/3dmodel'"));
    let target =
        link.and_then(|link| link.split_once("Target=")?.1.split(['"', '\'']).nth(1)).map(str::to_owned);
    let first = || archive.names().into_iter().find(|name| name.to_lowercase().ends_with(".model"));
    target.or_else(first).ok_or_else(|| {
        Error::new("this ZIP archive is neither 3MF nor USDZ; unpack it, and give the model in it")
    })
}

pub(crate) fn read(bytes: &[u8], reading: &mut Reading) -> Result<Scene> {
    let mut archive = Archive::open(bytes, &reading.context.limits)?;
    let (root, (models, sizes, meshes, materials, scene)) = (root(&mut archive)?, Default::default());
    let mut reader = Reader { archive, reading, models, sizes, meshes, materials, scene };
    let model = reader.model(&root)?;
    let [triangles, objects] = reader.size(&root, &model.items, 1)?;
    reader.reading.context.limits.check_faces(triangles.max(objects))?;
    model.items.iter().try_for_each(|item| reader.place(&root, item, DAffine3::IDENTITY, None))?;
    reader.reading.stated = model.unit.map(|unit| Space { unit, ..super::SPACE });
    if reader.models.values().any(|model| model.has_beams) {
        reader.reading.ignored.add("beam lattices");
    }
    Ok(reader.scene)
}
